#include "sim/base/merge_patch.h"
#include "tests/support/random_commands.h"
#include "tests/support/test_world.h"

static const char *merged(const char *target, const char *patch)
{
    char *result = ep_merge_patch(target, patch);
    return result != NULL ? keep(result, free) : "refused";
}

Test(merge_patch, it_gives_the_results_of_the_examples_of_rfc_7386)
{
    static const char *const CASES[][3] = {
        {"{'a':'b'}", "{'a':'c'}", "{'a':'c'}"},
        {"{'a':'b'}", "{'b':'c'}", "{'a':'b','b':'c'}"},
        {"{'a':'b'}", "{'a':null}", "{}"},
        {"{'a':'b','b':'c'}", "{'a':null}", "{'b':'c'}"},
        {"{'a':['b']}", "{'a':'c'}", "{'a':'c'}"},
        {"{'a':'c'}", "{'a':['b']}", "{'a':['b']}"},
        {"{'a': {'b': 'c'} }", " {'a': { 'b': 'd', 'c': null}}", "{'a':{'b':'d'}}"},
        {"{'a':[{'b':'c'}]}", "{'a':[1]}", "{'a':[1]}"},
        {"['a','b']", "['c','d']", "['c','d']"},
        {"{'a':'b'}", "['c']", "['c']"},
        {"{'a':'foo'}", "null", "null"},
        {"{'a':'foo'}", "'bar'", "'bar'"},
        {"{'e':null}", "{'a':1}", "{'a':1,'e':null}"},
        {"[1,2]", "{'a':'b','c':null}", "{'a':'b'}"},
        {"{}", "{'a':{'bb':{'ccc':null}}}", "{'a':{'bb':{}}}"},
    };
    for (size_t i = 0; i < EP_COUNT(CASES); i++) {
        EXPECT_TEXT(merged(json_text("%s", CASES[i][0]), json_text("%s", CASES[i][1])), json_text("%s", CASES[i][2]));
    }
}

Test(merge_patch, text_that_is_cut_short_or_too_deep_is_refused)
{
    const char *whole = json_text("{'a\\'':{'\\u0001':[1,'}']},'b':2}");
    for (int length = 0; whole[length] != '\0'; length++) {
        in_case("%d bytes", length);
        EXPECT_TEXT(merged(text("%.*s", length, whole), "{}"), "refused");
        EXPECT_TEXT(merged("{}", text("%.*s", length, whole)), "refused");
    }
    const char *deep = "1";
    for (int depth = 0; depth < EP_MAX_DATA_DEPTH; depth++) {
        deep = text("{\"a\":%s}", deep);
    }
    EXPECT_TEXT(merged(NULL, deep), deep);
    EXPECT_TEXT(merged(NULL, text("{\"a\":%s}", deep)), "refused");
}

/// Its keys sort differently when they are escaped.
static cJSON *any_value(ep_random *random, int depth)
{
    if (depth == 0 || ep_random_bits(random) % 4 == 0) {
        return cJSON_Duplicate(parsed(ONE_OF(random, "null", "null", "0.10", "[{\"a\":null}]", "\"},\\\"\"", "true")),
                               true);
    }
    cJSON *object = cJSON_CreateObject();
    for (uint64_t left = ep_random_bits(random) % 6; left > 0; left--) {
        const char *key = ONE_OF(random, "", "a", "a!", "a\"", "a#", "\n", "\x01", "\x1f", "\\", "A", "é", "null");
        if (ep_json_get(object, key) == NULL) {
            ep_json_set(object, key, any_value(random, depth - 1));
        }
    }
    return object;
}

/// The RFC's own pseudocode, on trees. It takes `target`.
static cJSON *merge_trees(cJSON *target, const cJSON *patch)
{
    if (!cJSON_IsObject(patch) || !cJSON_IsObject(target)) {
        cJSON_Delete(target);
        target = cJSON_IsObject(patch) ? cJSON_CreateObject() : cJSON_Duplicate(patch, true);
    }
    for (const cJSON *member = cJSON_IsObject(patch) ? patch->child : NULL; member != NULL; member = member->next) {
        cJSON *old = cJSON_DetachItemFromObjectCaseSensitive(target, member->string);
        if (cJSON_IsNull(member)) {
            cJSON_Delete(old);
        } else {
            cJSON_AddItemToObject(target, member->string, merge_trees(old, member));
        }
    }
    return target;
}

Test(merge_patch, it_gives_the_text_that_merging_trees_and_sorting_them_does)
{
    ep_random random = {.seed = 7386};
    for (int i = 0; i < 3000; i++) {
        cJSON *target = any_value(&random, 3);
        cJSON *patch = keep_json(any_value(&random, 3));
        ep_json_sort(target);
        const char *actual = merged(printed(target), printed(patch));
        cJSON *wanted = keep_json(merge_trees(target, patch));
        ep_json_sort(wanted);
        EXPECT_TEXT(actual, printed(wanted));
    }
}

Test(merge_patch, an_entity_ends_as_if_its_data_had_been_set_whole)
{
    test_world *place = open_test_world(POINT_MASS);
    SPAWN(place, "'position': [7e6, 0, 0], 'data': {'hull': 100, 'shield': 5, 'cargo': {'ore': 1}}");
    test_world *plain = restored(place);
    call(place, "entity.set", "'entity': 1, 'merge': {'shield': null, 'cargo': {'ice': 2}}");
    call(plain, "entity.set", "'entity': 1, 'data': {'hull': 100, 'cargo': {'ore': 1, 'ice': 2}}");
    EXPECT(ep_world_hash(place->world) == ep_world_hash(plain->world));
    call(place, "entity.set", "'entity': 1, 'merge': {'log': '%09000d'}", 0);
    EXPECT_CONTAINS(refusal(place, "entity.set", "'entity': 1, 'name': 'a', 'merge': {'more': '%09000d'}", 0),
                    "limit_exceeded: merge: the data would be");
}
