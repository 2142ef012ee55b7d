// What shots leave undone must change no bit.
#include "sim/base/text.h"
#include "sim/lookup/lookup.h"
#include "sim/rules/ground_sweep.h"
#include "tests/support/random.h"
#include "tests/support/test_world.h"

enum {
    SHIPS = 100,
    SOLDIERS = 80,
    TICKS = 100
};

#define CLASSES                                                                                                        \
    "'classes': [{'name': 'fighter', 'mass': 2e4, 'size': [16, 6, 20], 'thrust': [4e5, 4e5, 4e5], 'weapons': "         \
    "[{'name': 'gun', 'position': [0, 0, -11], 'speed': 500, 'range': 600, 'interval': 0.1}]}, "                       \
    "{'name': 'soldier', 'kind': 'character', 'mass': 80, 'weapons': [{'name': 'gun', 'position': [0, 0.4, -1.5], "    \
    "'speed': 200, 'range': 150, 'interval': 0.1}]}]"

static void muster(test_world *place, ep_random *random)
{
    for (int i = 0; i < SHIPS; i++) {
        ep_vec3 at = any_vector(random, 150, 400);
        ep_vec3 drift = any_vector(random, 1, 100);
        ep_quat turn = any_rotation(random);
        SPAWN(place,
              "'class': 'fighter', 'frame': 'Moon', 'position': [%f, %f, %f], 'velocity': [%f, %f, %f], "
              "'orientation': {'w': %f, 'x': %f, 'y': %f, 'z': %f}",
              2e6 + at.x, at.y, at.z, drift.x, drift.y, drift.z - 1600, turn.w, turn.x, turn.y, turn.z);
        call(place, "entity.control", "'entity': '%d', 'thrust': [%d, 0, 0]", i + 1, i % 2);
    }
    for (int i = 0; i < SOLDIERS; i++) {
        int row = i / 9;
        SPAWN(place, "'class': 'soldier', 'surface': {'body': 'Moon', 'latitude_deg': %f, 'longitude_deg': %f}",
              6e-5 * row, 6e-5 * (i % 9));
    }
}

static void apply(ep_world *world, ep_command command)
{
    ep_error error;
    REQUIRE(ep_world_apply(world, &command, NULL, &error), "%s", error.message);
}

static void fire(ep_world *world, ep_id shooter, double yaw_deg)
{
    ep_id_text id = ep_id_as_text(shooter);
    if (shooter > SHIPS) {
        apply(world, (ep_command){EP_CHARACTER_CONTROL,
                                  .params.character_control = {id.text, &(ep_vec3){0, 0, -1}, .yaw_deg = &yaw_deg}});
    }
    apply(world, (ep_command){EP_WEAPON_FIRE, .params.weapon_fire = {.entity = id.text, .weapon = "gun"}});
}

/// A world that has just been copied traces every shot, sweeps its leg afresh, and has no hitboxes left for a ray.
Test(shot_shortcuts, a_battle_goes_just_as_it_would_from_a_copy_at_every_step)
{
    ep_random random = {11};
    test_world *place = open_test_world(CLASSES);
    muster(place, &random);
    ep_world *world = place->world;
    ep_world *copy = ep_world_copy(world);
    int hits[2] = {0};
    ep_world_take_events(world, &(size_t){0});
    for (int64_t tick = 1; tick <= TICKS; tick++) {
        in_case("tick %d", (int)tick);
        ep_world_advance(world, tick, SIZE_MAX);
        ep_world_advance(copy, tick, SIZE_MAX);
        size_t count;
        size_t wanted_count;
        const ep_event *events = ep_world_take_events(world, &count);
        const ep_event *wanted = ep_world_take_events(copy, &wanted_count);
        EXPECT_EQUAL(count, wanted_count);
        for (size_t i = 0; i < count; i++) {
            EXPECT(events[i].entity == wanted[i].entity && events[i].at.fraction == wanted[i].at.fraction);
            EXPECT_VECTOR(events[i].point, wanted[i].point, 0);
            hits[events[i].entity > SHIPS] += events[i].kind == EP_EVENT_HIT && events[i].entity != 0;
        }
        ep_world *next = ep_world_copy(copy);
        ep_world_destroy(copy);
        copy = next;
        for (ep_id shooter = 1 + (ep_id)tick % 8; shooter <= SHIPS + SOLDIERS; shooter += 8) {
            double yaw_deg = between(&random, -180, 180);
            if (ep_world_has_entity(world, shooter)) {
                fire(world, shooter, yaw_deg);
                fire(copy, shooter, yaw_deg);
            }
        }
        EXPECT(ep_world_hash(world) == ep_world_hash(copy));
    }
    ep_world_destroy(copy);
    EXPECT_BETWEEN(hits[0], 20, INFINITY);
    EXPECT_BETWEEN(hits[1], 100, INFINITY);
}

Test(shot_shortcuts, the_ground_is_met_at_the_same_point_however_the_sweep_is_divided)
{
    ep_random random = {12};
    test_world *place = open_test_world(" ");
    ep_universe *universe = &place->world->universe;
    const ep_body *moon = ep_centre_of(ep_frame_by_id(universe, MOON_FRAME));
    int touches = 0;
    for (int i = 0; i < 500; i++) {
        ep_vec3 up = any_direction(&random);
        double height = ep_terrain_height(&moon->terrain, up) + scaled_between(&random, 0.5, 30);
        ep_vec3 start = ep_scale(up, moon->def->radius + height);
        ep_vec3 shift = ep_flatten(any_vector(&random, 30, 300), up);
        ep_arc arc = {start, ep_add_scaled(start, shift, 0.5), ep_add(start, ep_add_scaled(shift, up, -1))};
        ep_sweep_progress progress = {0};
        double touch = INFINITY;
        while (progress.swept < 1) {
            progress.wanted = progress.swept + between(&random, 0, 0.3);
            touch = ep_sweep_ground_on(universe, moon, &arc, &progress);
            EXPECT(progress.swept == 1 || progress.swept > progress.wanted);
        }
        EXPECT(touch == ep_sweep_ground(universe, moon, &arc));
        touches += isfinite(touch);
    }
    EXPECT_BETWEEN(touches, 50, 450);
}
