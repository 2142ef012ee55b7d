// Lifts, doors and turrets.
#include "sim/world/authority.h"
#include "tests/support/room_fixture.h"

/// A roof 3 m up covers the second lift.
#define WORKS                                                                                                          \
    "{'name': 'works', 'size': [80, 30, 80], 'interior': {'colliders': [{'position': [0, -0.5, 0], 'size': [80, 1, "   \
    "80]}, "                                                                                                           \
    "{'position': [10, 3.1, 0], 'size': [4, 0.2, 4]}], 'parts': ["                                                     \
    "{'name': 'lift', 'colliders': [{'size': [3, 0.2, 3]}], 'speed': 2, 'stops': [{'name': 'low'}, "                   \
    "{'name': 'high', 'position': [0, 6, 0]}, {'name': 'aside', 'position': [0, 0, 8]}]}, "                            \
    "{'name': 'press', 'colliders': [{'size': [3, 0.2, 3]}], 'stops': [{'name': 'low', 'position': [10, 0, 0]}, "      \
    "{'name': 'high', 'position': [10, 6, 0]}]}, "                                                                     \
    "{'name': 'gate', 'colliders': [{'size': [2, 3, 0.1]}], 'stops': [{'name': 'open', 'position': [-13, 1.5, 0]}, "   \
    "{'name': 'shut', 'position': [-10, 1.5, 0]}]}, "                                                                  \
    "{'name': 'table', 'colliders': [{'size': [6, 0.2, 6]}], 'turn_speed_deg': 30, 'stops': [{'name': 'ahead', "       \
    "'position': [0, 0, -20]}, {'name': 'left', 'position': [0, 0, -20], 'rotation_deg': [0, 90, 0]}]}]}}"

#define MOVE(place, part, stop) call(place, "part.move", "'entity': '1', 'part': '%s', 'stop': '%s'", part, stop)

static test_world *open_works(ep_vec3 character)
{
    test_world *place = open_test_world("'tick_hz': 64, " POINT_MASS ", 'classes': [" WORKS "]");
    SPAWN(place, "'class': 'works', 'frame': 'u:1,2,3'");
    put_aboard(place, "character", character, ", 'owner': 'ada'");
    run_to(place, 2);
    return place;
}

Test(parts, a_lift_takes_its_time_carries_its_riders_and_then_costs_nothing)
{
    test_world *place = open_works(vec(0.8, 1, 0));
    put_aboard(place, "crate", vec(-0.8, 0.5, 0), "");
    MOVE(place, "lift", "high");
    run_every_way(place, 3.5);
    EXPECT_VECTOR(position_of(place, "2"), vec(0.8, 4, 0), 1e-6);
    EXPECT_TEXT(text_at(call(place, "entity.get", "'entity': '1'"), "parts.0.state"), "moving");
    cJSON *arrival = await_event(place, "part_arrived", 2);
    EXPECT_EQUAL(number_at(arrival, "time"), 5);
    EXPECT_TEXT(text_at(arrival, "stop"), "high");
    run_for(place, 3);
    EXPECT_VECTOR(position_of(place, "2"), vec(0.8, 7, 0), 1e-6);
    EXPECT_VECTOR(position_of(place, "3"), vec(-0.8, 6.5, 0), 0.02);
    uint64_t looks = ep_world_stats(place->world).looks;
    run_for(place, 100);
    EXPECT_EQUAL(ep_world_stats(place->world).looks, looks);
    MOVE(place, "lift", "aside");
    run_for(place, 6);
    EXPECT_VECTOR(position_of(place, "2"), vec(0.8, 1, 8), 0.03);
    EXPECT_EQUAL(count_events(place, "part_blocked"), 0);
}

Test(parts, a_turntable_carries_a_rider_round_and_turns_it)
{
    test_world *place = open_works(vec(2, 1, -20));
    MOVE(place, "table", "left");
    run_for(place, 4);
    EXPECT_VECTOR(position_of(place, "2"), vec(0, 1, -22), 1e-3);
    EXPECT_NEAR(entity(place, "2").character.yaw_deg, 90, 1e-6);
}

Test(parts, one_stops_for_whoever_is_in_its_way_or_would_be_crushed_and_can_be_sent_on)
{
    test_world *place = open_works(vec(-10, 0.9, 0));
    MOVE(place, "gate", "shut");
    EXPECT_NEAR(number_at(await_event(place, "part_blocked", 3), "time"), 2 + 1.7, 0.05);
    EXPECT_VECTOR(position_of(place, "2"), vec(-10, 0.9, 0), 0.02);
    call(place, "entity.teleport", "'entity': '2', 'frame': 'i:1', 'position': [10, 1, 0]");
    MOVE(place, "gate", "shut");
    await_event(place, "part_arrived", 1.4);

    MOVE(place, "press", "high");
    await_event(place, "part_blocked", 2);
    EXPECT_NEAR(position_of(place, "2").y, 3 - 0.9, 0.02);

    MOVE(place, "lift", "high");
    await_event(place, "part_arrived", 4);
    call(place, "entity.teleport", "'entity': '2', 'frame': 'i:1', 'position': [0, 0.9, 0]");
    MOVE(place, "lift", "low");
    await_event(place, "part_blocked", 3);
    EXPECT_NEAR(number_at(call(place, "entity.get", "'entity': '1'"), "parts.0.from.position.1"), 1.9, 0.04);
    EXPECT_VECTOR(position_of(place, "2"), vec(0, 0.9, 0), 1e-6);
}

Test(parts, a_player_works_one_only_from_beside_it_and_with_leave)
{
    test_world *place = open_works(vec(3, 0.9, 0));
    ep_command near = {.method = EP_PART_MOVE, .params.part_move = {"1", "lift", "high"}};
    ep_command far = {.method = EP_PART_MOVE, .params.part_move = {"1", "table", "left"}};
    ep_error error;
    EXPECT(ep_world_apply_for(place->world, "ada", &near, NULL, &error));
    EXPECT(!ep_world_apply_for(place->world, "ada", &far, NULL, &error) && error.reason == EP_FORBIDDEN);
    call(place, "entity.set", "'entity': '1', 'owner': 'bo'");
    EXPECT(!ep_world_apply_for(place->world, "ada", &near, NULL, &error) && error.reason == EP_FORBIDDEN);
    EXPECT_CONTAINS(refusal(place, "part.move", "'entity': '1', 'part': 'lift', 'stop': 'hihg'"), "no stop \"hihg\"");
}

Test(parts, a_batch_that_fails_leaves_a_part_where_it_was)
{
    test_world *place = open_works(vec(3, 0.9, 0));
    refusal(place, "batch",
            "'commands': [{'method': 'part.move', 'params': {'entity': '1', 'part': 'lift', 'stop': 'high'}}, "
            "{'method': 'entity.remove', 'params': {'entity': '99'}}]");
    run_for(place, 5);
    EXPECT_EQUAL(count_events(place, "part_arrived"), 0);
}

Test(parts, one_outside_its_hull_stops_for_whatever_floats_in_its_way)
{
    static const char *const CLASSES[] = {"crate", "character", "probe"};
    for (size_t i = 0; i < EP_COUNT(CLASSES); i++) {
        in_case("a %s", CLASSES[i]);
        test_world *place =
            open_test_world("'tick_hz': 64, " POINT_MASS
                            ", 'classes': [{'name': 'ram', 'mass': 1e6, 'interior': {'colliders': [{'size': [2, 0.2, "
                            "2]}], 'parts': [{'name': 'boom', 'colliders': [{'size': [1, 4, 4]}], 'speed': 2, 'stops': "
                            "[{'name': 'in', 'position': [3, 0, 0]}, {'name': 'out', 'position': [20, 0, 0]}]}]}}]");
        SPAWN(place, "'class': 'ram', 'frame': 'u:1,2,3'");
        SPAWN(place, "'class': '%s', 'frame': 'u:1,2,3', 'position': [12, 0, 0]", CLASSES[i]);
        // Neither lingers any more.
        run_to(place, 700);
        MOVE(place, "boom", "out");
        run_every_way(place, 710);
        EXPECT_EQUAL(count_events(place, "part_blocked"), 1);
        double touching = 12 - entity(place, "2").class_def->size.x / 2 - 0.5;
        EXPECT_BETWEEN(entity(place, "1").parts[0].position.x, touching - 0.04, touching + 0.01);
        EXPECT_VECTOR(position_of(place, "2"), vec(12, 0, 0), 0.1);
    }
}

Test(parts, a_lift_on_the_outside_of_a_tower_carries_its_riders_up_out_of_the_surface_frame)
{
    test_world *place = open_test_world(
        "'tick_hz': 64, " TERRA
        ", 'classes': [{'name': 'tower', 'kind': 'structure', 'interior': {'colliders': [{'size': [2, 2, 2]}], "
        "'parts': [{'name': 'lift', 'colliders': [{'size': [6, 0.2, 6]}], 'speed': 4, 'stops': [{'name': 'low', "
        "'position': [8, 0, 0]}, {'name': 'high', 'position': [8, 100, 0]}]}]}}]");
    SPAWN(place, "'class': 'tower', 'surface': {'body': 'Luna'}");
    put_aboard(place, "character", vec(9, 1, 0), "");
    put_aboard(place, "crate", vec(7, 0.5, 0), "");
    MOVE(place, "lift", "high");
    run_every_way(place, 24);
    EXPECT_EQUAL(count_events(place, "part_blocked"), 0);
    EXPECT_TEXT(frame_of(place, "3"), LUNA_FRAME);
    EXPECT_VECTOR(pose_in(place, "2", "i:1").position, vec(9, 97, 0), 0.1);
    EXPECT_VECTOR(pose_in(place, "3", "i:1").position, vec(7, 96.5, 0), 0.1);
}
