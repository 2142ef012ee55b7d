// A transaction that is rolled back leaves no trace, and one that is committed is just its commands.
#include "proto/json/codec.h"
#include "proto/json/world_file.h"
#include "server/journal/commit.h"
#include "sim/state/row_ids.h"
#include "sim/world/changes.h"
#include "tests/support/program.h"
#include "tests/support/random.h"
#include "tests/support/random_commands.h"
#include "tests/support/random_from_schema.h"

#include <string.h>

static const char *any_patch(ep_random *random, test_world *place)
{
    cJSON *class =
        call(place, "class.get", "'class': '%s'", ONE_OF(random, "shuttle", "crate", "carrier", "character"));
    cJSON_ReplaceItemInObject(class, "mass", ep_json_number(between(random, 50, 9000)));
    cJSON_ReplaceItemInObject(class, "gear",
                              ep_json_vector(ep_scale(vector_at(class, "gear"), between(random, 1, 1.1))));
    return ONE_OF(
        random, text("'class.set', 'params': {'class': %s}", printed(class)),
        "'class.set', 'params': {'class': {'name': 'buoy', 'ports': [{'name': 'top'}]}}",
        "'class.set', 'params': {'class': {'name': 'buoy'}}",
        "'entity.spawn', 'params': {'class': 'buoy', 'frame': 'Moon', 'orbit': {'altitude': 6e4}}",
        text("'pad.set', 'params': {'body': 'Moon', 'pad': {'name': 'a', 'height': %g}}", between(random, -900, 12000)),
        text("'world.set', 'params': {'players': {'remove_absent': true, 'spawn': %s}}",
             "{'class': 'character', 'frame': 'big/interior'}"),
        text("'player.%s', 'params': {'account': '%s'}", ONE_OF(random, "spawn", "join", "leave"),
             ONE_OF(random, "ada", "di")),
        text("'entity.set', 'params': {'entity': '%s', 'name': '%s'}", ONE_OF(random, "6", "7", "8"),
             ONE_OF(random, "", "box", "bin")),
        "'body.add', 'params': {'parent': 'Mars', 'body': {'gm': 1e3, 'radius': 100, 'orbit': {'altitude': 4e7}}}");
}

/// Straight to the world, since the test's own helpers take events.
static bool apply(test_world *place, const char *command)
{
    const cJSON *json = parsed(json_text("{'method': %s}", command));
    ep_command decoded = {0};
    ep_arena arena = {0};
    ep_error error;
    REQUIRE(ep_read_command(text_at(json, "method"), printed(json_at(json, "params")), &decoded, &arena, &error), "%s",
            error.message);
    bool is_applied = ep_world_apply(place->world, &decoded, NULL, &error);
    ep_arena_free(&arena);
    return is_applied;
}

static const char *definition_of(const test_world *place)
{
    return keep(ep_write_definition(ep_world_definition(place->world)), free);
}

/// The rows that a checkpoint would write must name each entity once, and none that was never made.
static void expect_sound_changes(test_world *place)
{
    ep_commit commit = {0};
    ep_checkpoint end = ep_world_save_changes(place->world, ep_commit_add_row, &commit);
    EP_EACH (row, &commit.rows) {
        EXPECT(row->id <= end.entities_made || !ep_is_entity_row(row->id));
        for (const ep_row *earlier = commit.rows.items; earlier < row; earlier++) {
            EXPECT(earlier->id != row->id);
        }
    }
    ep_commit_clear(&commit);
}

/// Returns how many of the commands were accepted.
static int try_transaction(test_world *place, test_world *plain, ep_random *random)
{
    const char *commands[12];
    size_t count = 1 + ep_random_bits(random) % EP_COUNT(commands);
    for (size_t i = 0; i < count; i++) {
        commands[i] = between(random, 0, 1) < 0.15 ? any_patch(random, plain) : unwise_command(random);
    }
    bool commits = between(random, 0, 1) < 0.25;
    schema_fuzzer fuzzer = {.random = {.seed = ep_random_bits(random)}, .wildness = 0.05, .world = place->world};
    int accepted = 0;
    ep_world_begin(place->world);
    for (size_t i = 0; i < count; i++) {
        accepted += apply(place, commands[i]);
        if (commits) {
            apply(plain, commands[i]);
        } else {
            accepted += wreak(&fuzzer, any_method(&fuzzer));
        }
        if (i % 3 == 0) {
            ep_world_hash(place->world);
        }
    }
    (commits ? ep_world_commit : ep_world_rollback)(place->world);
    ep_arena_free(&fuzzer.arena);
    return accepted;
}

Test(transactions, one_that_is_rolled_back_leaves_the_hash_the_events_and_all_later_history_as_if_it_had_never_been)
{
    int accepted = 0;
    for (int seed = 0; seed < rounds(24, 2000); seed++) {
        size_t kept = count_kept();
        ep_random random = {.seed = (uint64_t)seed};
        test_world *place = open_test_world(" ");
        test_world *plain = open_test_world(" ");
        gather_crew(place, (uint64_t)seed);
        gather_crew(plain, (uint64_t)seed);
        for (int turn = 0; turn < 20; turn++) {
            in_case("seed %d, turn %d", seed, turn);
            accepted += try_transaction(place, plain, &random);
            EXPECT(ep_world_hash(place->world) == ep_world_hash(plain->world));
            int64_t ticks = (int64_t)between(&random, 0, 40);
            run_ticks(place, ticks);
            run_ticks(plain, ticks);
            expect_same_history(place, plain);
            if (turn % 4 == 0) {
                expect_sound_changes(place);
            }
        }
        EXPECT_TEXT(definition_of(place), definition_of(plain));
        expect_same_history(restored(place), plain);
        release_kept(kept);
    }
    EXPECT_BETWEEN(accepted, 2000, INFINITY);
}

Test(transactions, a_batch_can_use_the_ids_that_it_has_made)
{
    test_world *place = open_test_world(" ");
    const cJSON *result =
        call(place, "batch",
             "'commands': [{'method': 'entity.spawn', 'params': {'class': 'shuttle', 'frame': 'Mars', 'orbit': "
             "{'altitude': 5e5}}},"
             "{'method': 'entity.spawn', 'params': {'class': 'character', 'frame': 'made:0/interior', 'data': "
             "'made:0', 'owner': 'made:0'}},"
             "{'method': 'maneuver.add', 'params': {'entity': 'made:0', 'trigger': {'time': 9}, 'delta_v': [1, 0, 0]}},"
             "{'method': 'maneuver.cancel', 'params': {'entity': 'made:0', 'id': 'made:2'}}]");
    EXPECT_TEXT(printed(json_at(result, "ids")), "[\"1\",\"2\",\"1\",null]");
    EXPECT_TEXT(frame_of(place, "2"), "i:1");
    EXPECT_TEXT(entity(place, "2").game.data, "\"made:0\"");
    EXPECT_TEXT(entity(place, "2").owner, "made:0");
    static const char *const WRONG[] = {"made:1", "made:0", "made:-1", "made:", "made:0x"};
    for (size_t i = 0; i < EP_COUNT(WRONG); i++) {
        EXPECT_CONTAINS(refusal(place, "batch",
                                "'commands': [{'method': 'entity.set', 'params': {'entity': '1', 'data': 1}}, "
                                "{'method': 'entity.remove', 'params': {'entity': '%s'}}]",
                                WRONG[i]),
                        "commands[1].params.entity");
    }
}
