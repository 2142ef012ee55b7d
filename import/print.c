#include "import/print.h"

#include <stdio.h>

static bool is_list_of_objects(const cJSON *json)
{
    return cJSON_IsArray(json) && cJSON_IsObject(json->child);
}

static bool needs_lines(const cJSON *json)
{
    for (const cJSON *member = json->child; cJSON_IsObject(json) && member != NULL; member = member->next) {
        if (needs_lines(member)) {
            return true;
        }
    }
    return is_list_of_objects(json);
}

/// It deletes `json`.
static void print_flat(cJSON *json)
{
    char *text = ep_json_finish(json);
    printf("%s", text);
    free(text);
}

static void print_lines(const cJSON *json, int indent)
{
    bool is_object = cJSON_IsObject(json);
    printf(is_object ? "{" : "[");
    for (const cJSON *member = json->child; member != NULL; member = member->next) {
        printf("\n%*s", indent + 2, "");
        if (is_object) {
            print_flat(ep_json_text(member->string));
            printf(": ");
        }
        if (needs_lines(member)) {
            print_lines(member, indent + 2);
        } else {
            print_flat(cJSON_Duplicate(member, true));
        }
        printf("%s", member->next != NULL ? "," : "");
    }
    printf("\n%*s%s", indent, "", is_object ? "}" : "]");
}

void ep_print_class(const cJSON *class)
{
    print_lines(class, 0);
    printf("\n");
}
