#include "tests/release/recording.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/// Later rules may round otherwise. The first is a share of the value, and the second is for values near zero.
static const double RELATIVE_ROUNDING = 1e-10;
static const double ABSOLUTE_ROUNDING = 1e-7;

void enter_release(void)
{
    enter_sandbox();
    setenv("EPICYCLE_SECRET", "a secret for tests, which guards nothing", true);
}

server *serve_recorded_world(void)
{
    output_of("epicycle run '%s/world.json' --for 2 --save world.db", RECORDINGS);
    return start_server("--warp 0");
}

bool take_note(char **rest, note *taken)
{
    char *line = strsep(rest, "\n");
    if (line == NULL || *line == '\0') {
        return false;
    }
    taken->speaker = strsep(&line, " ");
    taken->arrow = strsep(&line, " ");
    taken->content = line;
    return true;
}

bool has_arrow(note line, const char *arrow)
{
    return strcmp(line.arrow, arrow) == 0;
}

const char *text_or_none(const cJSON *json, const char *path)
{
    const char *value = cJSON_GetStringValue(json_at(json, path));
    return value != NULL ? value : "";
}

/// The project's parser makes a raw node of each number.
static bool is_number(const cJSON *json)
{
    return cJSON_IsRaw(json) || cJSON_IsNumber(json);
}

static bool is_text(const cJSON *json, const char *wanted)
{
    return strcmp(text_or_none(json, ""), wanted) == 0;
}

/// It does not look inside objects and lists.
static bool is_alike(const cJSON *then, const cJSON *now)
{
    if (is_text(then, "<text>")) {
        return cJSON_IsString(now);
    }
    if (is_text(then, "<number>")) {
        return is_number(now);
    }
    if (is_number(then)) {
        return is_number(now) && fabs(now->valuedouble - then->valuedouble) <=
                                     ABSOLUTE_ROUNDING + RELATIVE_ROUNDING * fabs(then->valuedouble);
    }
    if (cJSON_IsArray(then)) {
        return cJSON_IsArray(now) &&
               (cJSON_GetArraySize(now) == cJSON_GetArraySize(then) || is_text(json_at(then, "-1"), "<more>"));
    }
    return cJSON_IsObject(then) ? cJSON_IsObject(now) : cJSON_Compare(then, now, true);
}

void expect_still_there(const char *path, const cJSON *then, const cJSON *now)
{
    REQUIRE(then != NULL, "%s was not recorded", path);
    REQUIRE(now != NULL && is_alike(then, now), "%s was %.900s, and is %.900s", path, printed(then), printed(now));
    int index = 0;
    for (const cJSON *inner = then->child; inner != NULL && !is_text(inner, "<more>"); inner = inner->next, index++) {
        const char *key = cJSON_IsObject(then) ? inner->string : text("%d", index);
        expect_still_there(text("%s.%s", path, key), inner, json_at(now, key));
    }
}
