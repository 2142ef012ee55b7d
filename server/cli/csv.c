#include "server/cli/csv.h"

#include "server/cli/table.h"
#include "sim/base/text.h"

#include <stdio.h>
#include <string.h>

/// A vector's parts are headed x, y and z.
void ep_print_heading(ep_csv sheet)
{
    for (const char *const *column = sheet.columns; column != NULL && *column != NULL; column++) {
        size_t length = strcspn(*column, ".");
        const char *part = *column + length;
        printf("%.*s", (int)length, *column);
        if (*part == '.') {
            printf("_%c", ep_is_digit(part[1]) ? 'x' + part[1] - '0' : part[1]);
        }
        printf("%s", column[1] != NULL ? "," : "\r\n");
    }
}

static const cJSON *value_at(const cJSON *record, const char *column)
{
    char key[32];
    size_t length = strcspn(column, ".");
    ep_format(key, sizeof key, "%.*s", (int)length, column);
    const cJSON *value = ep_json_get(record, key);
    if (column[length] != '.') {
        return value;
    }
    return cJSON_IsArray(value) ? cJSON_GetArrayItem(value, column[length + 1] - '0')
                                : ep_json_get(value, column + length + 1);
}

/// A spreadsheet would run text that starts like a formula, and turn text that starts like a number into one. An
/// apostrophe in front stops both.
static void print_text(const char *text)
{
    char first = text[strspn(text, " ")];
    printf("\"%s", first != '\0' && strchr("=+-@'.0123456789\t\r\n", first) != NULL ? "'" : "");
    for (; *text != '\0'; text++) {
        printf(*text == '"' ? "\"%c" : "%c", *text);
    }
    printf("\"");
}

/// As JSON. Only a number could start like a formula, and that is left as one.
static void print_game_data(const cJSON *data)
{
    char *json = ep_json_finish(cJSON_Duplicate(data, true));
    if (ep_json_is_number(data)) {
        printf("%s", json);
    } else {
        print_text(json);
    }
    free(json);
}

static bool is_id(const char *column)
{
    return strcmp(column, "id") == 0 || strcmp(column, "entity") == 0 || strcmp(column, "other") == 0 ||
           strcmp(column, "maneuver") == 0;
}

static void print_cell(const char *column, const cJSON *value)
{
    if (strcmp(column, "data") == 0) {
        print_game_data(value);
    } else if (cJSON_IsString(value) && !is_id(column)) {
        print_text(value->valuestring);
    } else if (ep_json_raw_text(value) != NULL) {
        printf("%s", ep_json_raw_text(value));
    }
}

void ep_print_record(ep_csv sheet, cJSON *record)
{
    if (sheet.columns == NULL) {
        ep_print_json(record, "\n");
        return;
    }
    for (const char *const *column = sheet.columns; *column != NULL; column++) {
        const cJSON *value = value_at(record, *column);
        if (value != NULL) {
            print_cell(*column, value);
        }
        printf("%s", column[1] != NULL ? "," : "\r\n");
    }
    cJSON_Delete(record);
}
