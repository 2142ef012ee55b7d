#include "proto/json/compare.h"

#include "sim/base/text.h"

#include <string.h>

typedef struct comparison {
    ep_difference_visitor *visit;
    void *context;
    char path[256];
    size_t count;
} comparison;

static void compare(comparison *job, const cJSON *one, const cJSON *other);

/// `key` is NULL for an item of a list.
static void descend(comparison *job, const char *key, size_t index, const cJSON *one, const cJSON *other)
{
    size_t length = strlen(job->path);
    if (key != NULL) {
        ep_format(job->path + length, sizeof job->path - length, "%s%s", length > 0 ? "." : "", key);
    } else {
        ep_format(job->path + length, sizeof job->path - length, "[%zu]", index);
    }
    compare(job, one, other);
    job->path[length] = '\0';
}

static void compare_members(comparison *job, const cJSON *one, const cJSON *other)
{
    for (const cJSON *member = one->child; member != NULL; member = member->next) {
        descend(job, member->string, 0, member, ep_json_get(other, member->string));
    }
    for (const cJSON *member = other->child; member != NULL; member = member->next) {
        if (ep_json_get(one, member->string) == NULL) {
            descend(job, member->string, 0, NULL, member);
        }
    }
}

static void compare_items(comparison *job, const cJSON *one, const cJSON *other)
{
    for (size_t index = 0; one != NULL || other != NULL; index++) {
        descend(job, NULL, index, one, other);
        one = one != NULL ? one->next : NULL;
        other = other != NULL ? other->next : NULL;
    }
}

/// A raw node is a number, or the text of a game's own data.
static bool is_equal(const cJSON *one, const cJSON *other)
{
    if (one == NULL || other == NULL || (one->type & 0xff) != (other->type & 0xff)) {
        return false;
    }
    const char *texts[] = {ep_json_raw_text(one), ep_json_raw_text(other)};
    return texts[0] == NULL || strcmp(texts[0], texts[1]) == 0 ||
           (cJSON_IsRaw(one) && one->valuedouble == other->valuedouble &&
            (one->valuedouble != 0 ||
             (strspn(texts[0], "-0.") == strlen(texts[0]) && strspn(texts[1], "-0.") == strlen(texts[1]))));
}

static void compare(comparison *job, const cJSON *one, const cJSON *other)
{
    bool are_both = one != NULL && other != NULL;
    if (are_both && cJSON_IsObject(one) && cJSON_IsObject(other)) {
        compare_members(job, one, other);
    } else if (are_both && cJSON_IsArray(one) && cJSON_IsArray(other)) {
        compare_items(job, one->child, other->child);
    } else if (!is_equal(one, other)) {
        job->visit(job->context, job->path, one, other);
        job->count++;
    }
}

size_t ep_json_compare(const cJSON *one, const cJSON *other, ep_difference_visitor *visit, void *context)
{
    comparison job = {.visit = visit, .context = context};
    compare(&job, one, other);
    return job.count;
}
