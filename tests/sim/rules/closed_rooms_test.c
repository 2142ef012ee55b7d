// Characters run, jump and push props through random closed rooms of boxes, convex hulls and meshes.
#include <stdlib.h>

#include "sim/base/hash.h"
#include "sim/rules/scene_builder.h"
#include "sim/world/internal.h"
#include "tests/support/room_fixture.h"

enum {
    SEEDS = 24,
    WALKERS = 3,
    PROPS = 4,
    OBSTACLES = 7,
    SECONDS = 20
};

/// The room is 8 m square, and its floor is at y = 0.
static const double HALF = 4;

static ep_vec3 within(ep_random *random, ep_vec3 half)
{
    double x = ep_random_between(random, -half.x, half.x);
    double y = ep_random_between(random, -half.y, half.y);
    return vec(x, y, ep_random_between(random, -half.z, half.z));
}

static const char *corners_of(ep_vec3 half)
{
    const char *list = "";
    for (int i = 0; i < 8; i++) {
        list = text("%s%s%s", list, i > 0 ? ", " : "",
                    vector_text(ep_multiply(half, vec(i & 1 ? 1 : -1, i & 2 ? 1 : -1, i & 4 ? 1 : -1))));
    }
    return list;
}

/// One mesh with no thickness, or six thin boxes, or six thin convex hulls.
static const char *shell(int kind, double height)
{
    ep_vec3 half = vec(HALF, height / 2, HALF);
    if (kind == 0) {
        return text("{'position': [0, %.17g, 0], 'vertices': [%s], 'triangles': [[0, 1, 3], [0, 3, 2], [4, 5, 7], [4, "
                    "7, 6], [0, 1, 5], "
                    "[0, 5, 4], [2, 3, 7], [2, 7, 6], [0, 2, 6], [0, 6, 4], [1, 3, 7], [1, 7, 5]]}",
                    half.y, corners_of(half));
    }
    const char *walls = "";
    for (int i = 0; i < 6; i++) {
        ep_vec3 axis = ep_axis(i / 2);
        ep_vec3 wall = ep_add_scaled(ep_flatten(ep_add(half, vec(0.1, 0.1, 0.1)), axis), axis, 0.05);
        ep_vec3 middle = ep_add_scaled(vec(0, half.y, 0), axis, (i % 2 ? 1 : -1) * (ep_dot(half, axis) + 0.05));
        walls = text("%s%s{'position': %s, %s}", walls, i > 0 ? ", " : "", vector_text(middle),
                     kind == 1 ? text("'size': %s", vector_text(ep_scale(wall, 2)))
                               : text("'points': [%s]", corners_of(wall)));
    }
    return walls;
}

static const char *obstacle(ep_random *random, int kind, double height)
{
    ep_vec3 position = ep_add(within(random, vec(HALF, height / 2, HALF)), vec(0, height / 4, 0));
    ep_vec3 turn = within(random, vec(90, 180, 30));
    const char *points = vector_text(within(random, vec(1.3, 0.8, 1.3)));
    for (int i = 0; i < 7; i++) {
        points = text("%s, %s", points, vector_text(within(random, vec(1.3, 0.8, 1.3))));
    }
    const char *shapes[] = {
        text("'size': %s", vector_text(ep_add(vec(1.1, 0.55, 1.1), within(random, vec(1, 0.5, 1))))),
        text("'points': [%s]", points),
        text("'vertices': [%s], 'triangles': [[0, 1, 2], [1, 2, 3], [2, 3, 4]]", points)};
    return text("{'position': %s, 'rotation_deg': %s, %s}", vector_text(position), vector_text(turn), shapes[kind]);
}

static const ep_entity *obstacle_to(test_world *place, ep_placed_shape placed, ep_id ignored)
{
    ep_state *state = &place->world->state;
    return ep_obstacle_in(state, ep_state_frame(state, "i:1"), &placed, ignored);
}

static void put_somewhere_clear(test_world *place, ep_random *random, const char *class, ep_vec3 half)
{
    ep_placed_shape box = {.shape.half = half, .orientation = EP_IDENTITY};
    do {
        box.position = ep_add(within(random, vec(HALF - 0.5, 0, HALF - 0.5)), vec(0, half.y + 0.01, 0));
    } while (obstacle_to(place, box, 0) != NULL);
    put_aboard(place, class, box.position, "");
}

static test_world *random_room(ep_random *random, int seed, double height)
{
    const char *colliders = shell(seed % 3, height);
    for (int i = 0; i < OBSTACLES; i++) {
        colliders = text("%s, %s", colliders, obstacle(random, i % 3, height));
    }
    test_world *place = open_test_world(
        "'tick_hz': %d, " POINT_MASS ", 'classes': [{'name': 'cell', 'size': [30, 30, 30], "
        "'interior': {'colliders': [%s]}}, {'name': 'rock', 'kind': 'prop', 'mass': 15, 'points': [%s, [0, 0.45, 0]]}]",
        seed % 4 == 3 ? 20 : 64, colliders, corners_of(vec(0.3, 0.2, 0.25)));
    SPAWN(place, "'class': 'cell', 'frame': 'u:1,2,3'");
    for (int i = 0; i < WALKERS + PROPS; i++) {
        put_somewhere_clear(place, random,
                            i < WALKERS ? "character"
                            : i % 2     ? "crate"
                                        : "rock",
                            i < WALKERS ? vec(0.3, 0.9, 0.3) : vec(0.45, 0.45, 0.45));
    }
    return place;
}

/// A character's body from the knees up, grown by `margin`.
static ep_placed_shape body_at(ep_vec3 position, double margin)
{
    return (ep_placed_shape){.shape = {.half = {0, 0.42, 0}, .radius = 0.3 + margin},
                             .position = ep_add(position, vec(0, 0.18, 0)),
                             .orientation = EP_IDENTITY};
}

static void expect_all_inside(test_world *place, double height)
{
    ep_state *state = &place->world->state;
    ep_scene_builder walls = {.state = state};
    ep_add_hull(&walls, ep_entities_get(&state->entities, 1), EP_REST_POSE);
    for (ep_id id = 2; id < 2 + WALKERS + PROPS; id++) {
        ep_vec3 position = ep_entities_get(&state->entities, id)->course.point.position;
        ep_placed_shape body = body_at(position, EP_CONTACT_MARGIN - 1e-4);
        REQUIRE(fabs(position.x) < HALF && fabs(position.z) < HALF && position.y > 0 && position.y < height,
                "entity %d is at %s", (int)id, vector_text(position));
        REQUIRE(id >= 2 + WALKERS || ep_scene_obstacle(&walls.scene, &body, 0) == NULL,
                "character %d is in a wall at %s, at %g s", (int)id, vector_text(position),
                ep_world_time(place->world));
    }
    ep_scene_builder_free(&walls);
}

/// Whether all of a character would pass along the next half metre, a little off the ground.
static bool has_space(test_world *place, ep_vec3 position, ep_vec3 way)
{
    for (int i = 1; i <= 10; i++) {
        ep_placed_shape whole = {.shape = {.half = {0, 0.6, 0}, .radius = i < 3 ? 0.315 : 0.33},
                                 .position = ep_add_scaled(position, way, 0.05 * i),
                                 .orientation = EP_IDENTITY};
        whole.position.y += 0.04;
        if (obstacle_to(place, whole, 2) != NULL) {
            return false;
        }
    }
    return true;
}

/// Returns in how many directions the first character had space to walk. Each is tried in a copy of the world.
static int expect_not_stuck(test_world *place)
{
    int tried = 0;
    for (int i = 0; i < WALKERS; i++) {
        WALK(place, text("%d", 2 + i), "'move': [0, 0, 0], 'run': false");
    }
    run_for(place, 3);
    ep_vec3 start = position_of(place, "2");
    for (int yaw = 0; yaw < 360; yaw += 45) {
        if (has_space(place, start, ep_rotate(ep_turn_deg(EP_UP, yaw), EP_FORWARD))) {
            test_world *copy = restored(place);
            WALK(copy, "2", "'move': [0, 0, -1], 'yaw_deg': %d", yaw);
            run_for(copy, 0.5);
            REQUIRE(ep_distance(position_of(copy, "2"), start) > 0.25, "it is stuck at %s, facing %d",
                    vector_text(start), yaw);
            tried++;
        }
    }
    return tried;
}

/// ROOM_SEEDS in the environment asks for a longer run.
Test(closed_rooms, nobody_leaves_enters_a_wall_or_is_stuck_where_there_is_space)
{
    const char *asked = getenv("ROOM_SEEDS");
    int seeds = asked != NULL ? (int)strtol(asked, NULL, 10) : SEEDS;
    int tried = 0;
    for (int seed = 0; seed < seeds; seed++) {
        size_t kept = count_kept();
        in_case("seed %d", seed);
        ep_random random = {(uint64_t)seed};
        double height = ep_random_between(&random, 2, 3.5);
        test_world *place = random_room(&random, seed, height);
        int hz = ep_world_tick_hz(place->world);
        for (int tick = 0; tick < SECONDS * hz; tick++) {
            if (tick % (hz / 4) == 0) {
                uint64_t bits = ep_random_bits(&random);
                WALK(place, text("%d", 2 + (int)(bits % WALKERS)),
                     "'move': [0, 0, -1], 'yaw_deg': %g, 'run': %s, 'jump': %s", ep_random_between(&random, -180, 180),
                     bits & 256 ? "true" : "false", bits & 512 ? "true" : "false");
            }
            run_ticks(place, 1);
            expect_all_inside(place, height);
        }
        tried += expect_not_stuck(place);
        release_kept(kept);
    }
    EXPECT(tried > seeds);
}
