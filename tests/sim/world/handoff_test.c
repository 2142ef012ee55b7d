// Hand-offs between two worlds, against one world that does the same with no cluster.
#include <criterion/criterion.h>
#include <string.h>

#include "sim/cluster/outbox.h"
#include "sim/cluster/regions.h"
#include "sim/handoff/node_commands.h"
#include "sim/state/row_ids.h"
#include "sim/world/changes.h"
#include "tests/support/expect.h"
#include "tests/support/random.h"
#include "tests/support/test_world.h"

static bool try_order(test_world *node, ep_node_command command, ep_error *error)
{
    ep_arena arena = {0};
    uint64_t hash = ep_world_hash(node->world);
    bool is_applied = ep_world_apply_node_command(node->world, &command, &(ep_notice){0}, &arena, error);
    ep_arena_free(&arena);
    EXPECT(is_applied || ep_world_hash(node->world) == hash);
    return is_applied;
}

static void order(test_world *node, ep_node_command command)
{
    ep_error error;
    REQUIRE(try_order(node, command, &error), "%s", error.message);
}

/// The founder is "earth", and "moon" has the Moon.
static test_world *node_from(test_world *start, const char *name)
{
    bool is_founder = strcmp(name, "earth") == 0;
    test_world *node = restored(start);
    order(node,
          (ep_node_command){EP_NODE_JOIN, name, .cluster = "x", .block = is_founder ? 1 : 2, .is_founder = is_founder});
    order(node, (ep_node_command){EP_NODE_ASSIGN, "earth", .region = EP_HOME_REGION});
    order(node, (ep_node_command){EP_NODE_ASSIGN, "moon", .region = MOON_FRAME});
    return node;
}

/// Has all leave that should, and returns the command that takes the last letter in.
static ep_node_command send(test_world *from, const char *to)
{
    order(from, (ep_node_command){EP_NODE_DEPART, to});
    uint64_t seq = ep_ledger_count(from->world, EP_LEDGER_SENT, to);
    return (ep_node_command){EP_NODE_RECEIVE, ep_node_name(from->world), .seq = seq,
                             .letter = text("%s", ep_letter_in_outbox(from->world, to, seq))};
}

static void expect_same_entities(test_world *node, test_world *alone)
{
    EXPECT_EQUAL(ep_world_stats(node->world).entities, ep_world_stats(alone->world).entities);
    for (ep_id id = ep_world_next_entity(alone->world, 0); id != 0; id = ep_world_next_entity(alone->world, id)) {
        EXPECT(ep_world_has_entity(node->world, id));
        const char *field = ep_world_difference(node->world, alone->world, id);
        REQUIRE(field == NULL, "entity %d differs in its %s", (int)id, field);
        EXPECT(ep_world_entity_hash(node->world, id) == ep_world_entity_hash(alone->world, id));
    }
}

/// In the Moon's sphere: a carrier with a crewed tender in its hangar, and a shuttle whose autopilot is changing its
/// orbit.
static test_world *busy_ships(void)
{
    test_world *place = open_test_world("%s", "");
    SPAWN(place, "'name': 'carrier', 'class': 'carrier', 'frame': 'Moon', 'orbit': {'altitude': 1e6}, 'owner': 'ada', "
                 "'access': ['bo'], 'data': 1, 'server_data': 2");
    SPAWN(place, "'name': 'tender', 'class': 'shuttle', 'frame': 'carrier/interior'");
    SPAWN(place, "'name': 'ada', 'class': 'character', 'owner': 'ada', 'frame': 'tender/interior'");
    SPAWN(place, "'class': 'crate', 'frame': 'tender/interior', 'position': [1, -1, -7]");
    call(place, "maneuver.add", "'entity': 'carrier', 'trigger': {'time': 3}, 'delta_v': {'prograde': 1}");
    call(place, "maneuver.add", "'entity': 'carrier', 'trigger': {'time': 900}, 'delta_v': {'prograde': 1}");
    call(place, "character.control", "'entity': 'ada', 'move': [0.2, 0, 0]");
    SPAWN(place, "'name': 'lander', 'class': 'shuttle', 'frame': 'Moon', 'orbit': {'altitude': 1e5}");
    call(place, "autopilot.set", "'entity': 'lander', 'mode': 'orbit', 'altitude': 3e5");
    run_to(place, 1);
    return place;
}

Test(handoff, what_arrives_late_is_bit_for_bit_what_one_server_would_have)
{
    test_world *alone = busy_ships();
    test_world *earth = node_from(alone, "earth");
    test_world *moon = node_from(alone, "moon");
    ep_node_command arrival = send(earth, "moon");
    EXPECT_EQUAL(ep_world_stats(earth->world).entities, 0);
    run_to(alone, 5);
    run_to(moon, 5);
    order(moon, arrival);
    expect_same_entities(moon, alone);
    moon = test_world_around(ep_world_copy(moon->world));
    run_to(alone, 1000);
    run_to(moon, 1000);
    expect_same_entities(moon, alone);
}

Test(handoff, a_docked_ship_crosses_with_its_host)
{
    test_world *alone = open_test_world("%s", "");
    SPAWN(alone, "'name': 'station', 'class': 'station', 'frame': 'Earth', 'orbit': {'altitude': 1e6}");
    SPAWN(alone, "'name': 'ship', 'class': 'shuttle', 'frame': 'station/interior', 'position': [0, 300, 0]");
    call(alone, "autopilot.set", "'entity': 'ship', 'mode': 'dock', 'target': 'station'");
    await_event(alone, "docked", 3600);
    call(alone, "entity.teleport", "'entity': 'station', 'frame': 'Moon', 'orbit': {'altitude': 1e6}");
    test_world *moon = node_from(alone, "moon");
    order(moon, send(node_from(alone, "earth"), "moon"));
    run_for(alone, 60);
    run_for(moon, 60);
    EXPECT_EQUAL(entity(moon, "ship").motion, EP_MOTION_DOCKED);
    expect_same_entities(moon, alone);
}

Test(handoff, a_letter_is_taken_only_once_in_its_turn_and_at_its_tick)
{
    test_world *start = busy_ships();
    test_world *earth = node_from(start, "earth");
    test_world *moon = node_from(start, "moon");
    run_to(earth, 2);
    ep_node_command arrival = send(earth, "moon");
    ep_error error;
    EXPECT(!try_order(moon, arrival, &error) && error.reason == EP_TOO_SOON);
    run_to(moon, 4);
    arrival.seq = 2;
    EXPECT(!try_order(moon, arrival, &error));
    arrival.seq = 1;
    order(moon, arrival);
    EXPECT(!try_order(moon, arrival, &error));
    EXPECT_CONTAINS(error.message, "the next letter from \"earth\" is 2");
    run_ticks(moon, 1);
    // The carrier's first burn was on the way.
    EXPECT_NEAR(number_at(await_event(moon, "burn", 0), "time"), 3, 0);
    EXPECT_EQUAL(count_events(moon, "node_entered"), 2);
}

Test(handoff, ids_stay_apart_and_a_name_stays_with_whoever_had_it)
{
    test_world *start = open_test_world("%s", "");
    test_world *earth = node_from(start, "earth");
    test_world *moon = node_from(start, "moon");
    static const char BURN[] = "'entity': '%s', 'trigger': {'time': 99}, 'delta_v': [1, 0, 0]";
    const char *native = text_at(SPAWN(moon, "'name': 'twin', 'frame': 'Moon', 'orbit': {'altitude': 1e5}"), "id");
    const char *guest = text_at(SPAWN(earth, "'name': 'twin', 'frame': 'Moon', 'orbit': {'altitude': 2e5}"), "id");
    EXPECT(strcmp(native, guest) != 0);
    call(earth, "maneuver.add", BURN, guest);
    call(earth, "maneuver.add", BURN, guest);
    order(moon, send(earth, "moon"));
    EXPECT_TEXT(text_at(call(moon, "entity.get", "'entity': 'twin'"), "id"), native);
    EXPECT_TEXT(text_at(call(moon, "maneuver.add", BURN, guest), "id"), "3");
    EXPECT(ep_world_hash(restored(moon)->world) == ep_world_hash(moon->world));
}

Test(handoff, a_timed_command_takes_effect_on_one_node_and_a_failed_batch_sends_nothing)
{
    test_world *start = open_test_world(
        "'commands': [{'at': 1, 'method': 'entity.spawn', 'params': {'name': 'late', 'orbit': {'altitude': 1e10}}},"
        "{'at': 2, 'method': 'entity.set', 'params': {'entity': 'late', 'data': 7}}]");
    test_world *earth = node_from(start, "earth");
    test_world *moon = node_from(start, "moon");
    run_to(earth, 3);
    run_to(moon, 3);
    EXPECT_TEXT(entity(earth, "late").game.data, "7");
    EXPECT_EQUAL(ep_world_stats(moon->world).entities + (size_t)count_events(moon, "command_failed"), 0);
    refusal(earth, "batch",
            "'commands': [{'method': 'event.emit', 'params': {'name': 'a', 'region': 'Moon'}}, {'method': "
            "'entity.remove', 'params': {'entity': 'none'}}]");
    EXPECT_EQUAL(ep_ledger_count(earth->world, EP_LEDGER_SENT, "moon"), 0);
    call(start, "event.emit", "'name': 'a', 'region': 'Moon'");
    EXPECT_EQUAL(count_events(start, "custom"), 1);
}

Test(handoff, a_damaged_letter_is_refused_or_leaves_a_world_that_loads)
{
    test_world *start = busy_ships();
    ep_node_command arrival = send(node_from(start, "earth"), "moon");
    const char *whole = arrival.letter;
    test_world *moon = node_from(start, "moon");
    ep_random random = {23};
    int refusals = 0;
    for (int i = 0; i < 150; i++) {
        char *letter = text("%s", whole);
        letter[(size_t)between(&random, 0, (double)strlen(letter))] = "0123456789abcdef"[i % 17];
        arrival.letter = letter;
        if (try_order(moon, arrival, &(ep_error){0})) {
            restored(moon);
            moon = node_from(start, "moon");
        } else {
            refusals++;
        }
    }
    EXPECT_BETWEEN(refusals, 10, 149);
}
