#include "server/cli/table.h"

#include "sim/base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static ep_printable cell_of(const cJSON *value)
{
    if (value == NULL || cJSON_IsNull(value)) {
        return ep_printable_of("-");
    }
    if (ep_json_is_number(value)) {
        return ep_printable_of("%.12g", value->valuedouble);
    }
    const cJSON *x = value->child;
    if (cJSON_IsArray(value) && cJSON_GetArraySize(value) == 3 && ep_json_is_number(x)) {
        return ep_printable_of("%s, %s, %s", cell_of(x).text, cell_of(x->next).text, cell_of(x->next->next).text);
    }
    char *json = ep_json_print(value);
    ep_printable shown = ep_printable_of("%s", cJSON_IsString(value) ? value->valuestring : json);
    free(json);
    return shown;
}

static void print_under(const char *prefix, const cJSON *object)
{
    for (const cJSON *member = object->child; member != NULL; member = member->next) {
        if (cJSON_IsObject(member) && member->child != NULL) {
            print_under(ep_printable_of("%s%s.", prefix, member->string).text, member);
        } else {
            printf("%-30s %s\n", ep_printable_of("%s%s", prefix, member->string).text, cell_of(member).text);
        }
    }
}

void ep_print_members(const cJSON *object)
{
    print_under("", object);
}

static int width_of(const cJSON *list, const char *key)
{
    size_t width = strlen(key);
    for (const cJSON *row = list->child; row != NULL; row = row->next) {
        size_t length = strlen(cell_of(ep_json_get(row, key)).text);
        if (length > width) {
            width = length;
        }
    }
    return (int)width;
}

/// The heading, if `row` is NULL.
static void print_row(const cJSON *columns, const cJSON *row)
{
    for (const cJSON *column = columns->child; column != NULL; column = column->next) {
        ep_printable shown = cell_of(ep_json_get(row, column->string));
        printf("%-*s%s", column->next != NULL ? column->valueint : 0, row != NULL ? shown.text : column->string,
               column->next != NULL ? "  " : "\n");
    }
}

void ep_print_rows(const cJSON *list)
{
    cJSON *columns = cJSON_CreateObject();
    for (const cJSON *member = list->child != NULL ? list->child->child : NULL; member != NULL; member = member->next) {
        cJSON_AddNumberToObject(columns, member->string, width_of(list, member->string));
    }
    print_row(columns, NULL);
    for (const cJSON *row = list->child; row != NULL; row = row->next) {
        print_row(columns, row);
    }
    cJSON_Delete(columns);
}

void ep_print_event_line(const cJSON *event)
{
    printf("%8.0f %14.3f s  %-16s", ep_json_get_number(event, "seq"), ep_json_get_number(event, "time"),
           cell_of(ep_json_get(event, "event")).text);
    for (const cJSON *member = event->child; member != NULL; member = member->next) {
        char word[32];
        ep_format(word, sizeof word, " %s ", member->string);
        if (strstr(" seq tick time event frame position velocity ", word) == NULL) {
            printf(" %s=%s", member->string, cell_of(member).text);
        }
    }
    printf("\n");
}

void ep_print_json(cJSON *json, const char *after)
{
    char *text = ep_json_finish(json);
    printf("%s%s", text, after);
    free(text);
}
