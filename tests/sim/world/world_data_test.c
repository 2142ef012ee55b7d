// World data, and how it and timers are saved and rolled back.
#include "server/store/store.h"
#include "tests/support/program.h"
#include "tests/support/random_commands.h"
#include "tests/support/rows.h"
#include "tests/support/test_world.h"

static const char *value_of(test_world *place, const char *key)
{
    return printed(json_at(call(place, "data.get", "'key': '%s'", key), "value"));
}

static const char *all_records(test_world *place)
{
    return text("%s %s", printed(call(place, "data.list", " ")), printed(call(place, "timer.list", " ")));
}

static size_t count_changed_rows(test_world *place)
{
    ep_commit commit = {0};
    ep_world_save_changes(place->world, ep_commit_add_row, &commit);
    size_t count = commit.rows.count;
    ep_commit_clear(&commit);
    return count;
}

Test(world_data, a_key_holds_its_last_value_until_it_is_deleted)
{
    test_world *place = open_test_world(POINT_MASS);
    uint64_t unused = ep_world_hash(place->world);
    call(place, "data.set", "'key': 'a'");
    EXPECT(ep_world_hash(place->world) == unused);
    call(place, "data.set", "'key': 'a', 'value': {'y': 0.1, 'x': [false, null]}");
    uint64_t first = ep_world_hash(place->world);
    EXPECT_TEXT(value_of(place, "a"), "{\"x\":[false,null],\"y\":0.1}");
    call(place, "data.set", "'key': 'a', 'value': false");
    EXPECT_TEXT(value_of(place, "a"), "false");
    uint64_t second = ep_world_hash(place->world);
    call(place, "data.set", "'key': 'a', 'value': false, 'public': true");
    EXPECT(first != unused && second != first && ep_world_hash(place->world) != second);
    call(place, "data.set", "'key': 'a', 'value': null");
    EXPECT_TEXT(value_of(restored(place), "a"), "null");
    EXPECT_CONTAINS(refusal(place, "data.set", "'key': '', 'value': 1"), "key: it must not be empty");
    EXPECT_CONTAINS(refusal(place, "data.set", "'key': '%0257d', 'value': 1", 0), "the limit is 256");
    EXPECT_CONTAINS(refusal(place, "data.set", "'key': 'a', 'value': '%016383d'", 0), "the limit is 16384");
}

Test(world_data, a_checkpoint_has_only_the_rows_that_changed)
{
    test_world *place = open_test_world(POINT_MASS);
    for (int i = 0; i < 1000; i++) {
        call(place, "data.set", "'key': 'k%d', 'value': %d", i, i);
    }
    EXPECT_EQUAL(count_changed_rows(place), 1001);
    place = restored(place);
    EXPECT_EQUAL(count_changed_rows(place), 0);
    call(place, "data.set", "'key': 'k1', 'value': 'one'");
    call(place, "data.set", "'key': 'k1', 'value': 'uno'");
    call(place, "data.set", "'key': 'k2', 'value': 2");
    call(place, "data.set", "'key': 'k3'");
    EXPECT_EQUAL(count_changed_rows(place), 2);
    call(place, "data.set", "'key': 'brief', 'value': 1");
    call(place, "data.set", "'key': 'brief'");
    EXPECT_EQUAL(count_changed_rows(place), 1);
}

static bool set_key(ep_world *world, int number, const char *value, ep_error *error)
{
    ep_id_text key = ep_id_as_text((uint64_t)number);
    ep_command command = {.method = EP_DATA_SET, .params.data_set = {.key = key.text, .value = value}};
    return ep_world_apply(world, &command, NULL, error);
}

Test(world_data, a_full_world_refuses_more_but_lets_a_key_change)
{
    ep_error error;
    ep_world *world = open_test_world(POINT_MASS)->world;
    for (int i = 0; i < EP_MAX_TIMERS + 1; i++) {
        ep_id_text name = ep_id_as_text((uint64_t)i);
        ep_command set = {.method = EP_TIMER_SET, .params.timer_set = {.name = name.text, .after = &(double){1}}};
        EXPECT(ep_world_apply(world, &set, NULL, &error) == (i < EP_MAX_TIMERS));
    }
    EXPECT_TEXT(error.message, "a world holds at most 100000 timers");
    const char *large = text("\"%016382d\"", 0);
    int count = 0;
    while (set_key(world, count, large, &error)) {
        count++;
    }
    EXPECT_TEXT(error.message, "a world's data and timers may take at most 256 MiB");
    EXPECT_BETWEEN(count, 16300, 16384);
    EXPECT(set_key(world, 0, text("\"%016382d\"", 1), &error));
    EXPECT(set_key(world, 1, NULL, &error) && set_key(world, count, large, &error));
}

/// A batch of random commands that ends in one that fails, unless it is to hold.
static const char *any_batch(ep_random *random, bool holds)
{
    const char *commands = text("{'method': %s}", bookkeeping_command(random));
    for (uint64_t more = ep_random_bits(random) % 8; more > 0; more--) {
        commands = text("%s, {'method': %s}", commands, bookkeeping_command(random));
    }
    if (ep_random_bits(random) % 8 == 0 && !holds) {
        commands = text("%s, {'method': 'body.add', 'params': {'parent': 'Terra', 'body': {'gm': 1, 'radius': 1, "
                        "'orbit': {'periapsis': 1e8}}}}, {'method': %s}",
                        commands, bookkeeping_command(random));
    }
    return text("'commands': [%s%s]", commands, holds ? "" : ", {'method': 'entity.remove', 'params': {'entity': 9}}");
}

static void write_checkpoint(ep_store *store, test_world *place, bool is_first)
{
    ep_error error;
    ep_recorder recorder = ep_recorder_start(place->world);
    ep_commit commit = is_first ? ep_recorder_seal_first(&recorder, 1) : ep_recorder_seal(&recorder, true);
    REQUIRE(ep_store_write(store, &commit, &error), "%s", error.message);
    ep_commit_clear(&commit);
}

Test(world_data, batches_that_fail_leave_no_trace_in_the_world_or_in_its_checkpoints, .init = enter_sandbox)
{
    ep_error error;
    ep_random random = {.seed = 19};
    test_world *place = open_test_world(POINT_MASS);
    test_world *plain = open_test_world(POINT_MASS);
    ep_store *store = ep_store_open("world.db", EP_STORE_CREATE, &error);
    write_checkpoint(store, place, true);
    for (int turn = 0; turn < rounds(400, 4000); turn++) {
        in_case("turn %d", turn);
        EXPECT_CONTAINS(refusal(place, "batch", "%s", any_batch(&random, false)), "unknown_entity");
        const char *batch = any_batch(&random, true);
        call(place, "batch", "%s", batch);
        call(plain, "batch", "%s", batch);
        run_ticks(place, turn % 9);
        run_ticks(plain, turn % 9);
        EXPECT(ep_world_hash(place->world) == ep_world_hash(plain->world));
        if (turn % 10 == 0) {
            write_checkpoint(store, place, false);
            ep_world *loaded = ep_store_load(store, EP_THE_END, &error);
            REQUIRE(loaded != NULL, "%s", error.message);
            EXPECT_TEXT(all_records(test_world_around(loaded)), all_records(plain));
        }
    }
    ep_store_close(store);
    expect_same_history(place, plain);
    EXPECT_BETWEEN(count_events(place, "timer"), 100, INFINITY);
}

Test(world_data, it_and_the_text_of_events_outlast_a_rebuilding_of_the_world)
{
    test_world *place = open_test_world(POINT_MASS);
    call(place, "batch",
         "'commands': [{'method': 'data.set', 'params': {'key': 'a', 'value': 1}}, "
         "{'method': 'timer.set', 'params': {'name': 'b', 'after': 1}}, "
         "{'method': 'event.emit', 'params': {'name': 'c', 'data': 'd'}}, "
         "{'method': 'body.add', 'params': {'parent': 'Terra', 'body': {'gm': 1, 'radius': 1, 'orbit': "
         "{'periapsis': 1e8}}}}]");
    EXPECT_TEXT(printed(json_at(await_event(place, "custom", 0), "data")), "\"d\"");
    EXPECT_TEXT(text_at(await_event(place, "timer", 2), "name"), "b");
    EXPECT_TEXT(value_of(place, "a"), "1");
}

Test(world_data, a_checkpoint_with_any_bit_of_its_rows_changed_is_refused)
{
    test_world *place = open_test_world(POINT_MASS);
    call(place, "data.set", "'key': 'a', 'value': [1], 'public': true");
    call(place, "data.set", "'key': 'c', 'value': 2");
    call(place, "timer.set", "'name': 'a', 'time': 0.1, 'every': 0.3, 'data': 3");
    run_to(place, 1);
    ep_bytes rows = {0};
    ep_checkpoint end = ep_world_save(place->world, put_row, &rows);
    for (size_t bit = 0; bit < 8 * rows.count; bit++) {
        ep_error error;
        rows.items[bit / 8] ^= (uint8_t)(1U << bit % 8);
        row_source source = {.in = {.next = rows.items, .left = rows.count}};
        REQUIRE(ep_world_restore(ep_world_definition(place->world), &end, get_row, &source, &error) == NULL,
                "bit %zu went unnoticed", bit);
        rows.items[bit / 8] ^= (uint8_t)(1U << bit % 8);
    }
    free(rows.items);
}
