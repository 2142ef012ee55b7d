// The bundled world's own timed commands drive this. The test only watches, from the Sun's frame, on every tick.
#include <string.h>

#include "proto/worlds/bundled.h"
#include "sim/base/text.h"
#include "tests/support/test_world.h"

typedef struct trace {
    const char *name;
    int length; ///< Of the present unbroken run of ticks.
    char frame[EP_FRAME_ID_SIZE];
    ep_pose pose;
    ep_vec3 kick; ///< The change of velocity in the last tick.
    int frame_changes;
    double greatest_acceleration;
} trace;

/// A change of frame comes at the end of a tick that was otherwise like the one before. So the entity must be where
/// its velocities say, and have gained what it gained then.
static void expect_no_jump(const trace *before, ep_pose now, double seconds)
{
    EXPECT(before->length >= 2);
    EXPECT_VECTOR(ep_sub(now.position, before->pose.position),
                  ep_combine(before->pose.velocity, seconds / 2, now.velocity, seconds / 2), 1e-3);
    EXPECT_VECTOR(ep_sub(now.velocity, before->pose.velocity), before->kick, 1e-3);
}

static void record(test_world *place, trace *past)
{
    double seconds = 1.0 / ep_world_tick_hz(place->world);
    ep_pose now = pose_in(place, past->name, "Sun");
    ep_entity_info local = entity(place, past->name);
    in_case("%s at %.3f s", past->name, ep_world_time(place->world));
    if (past->length > 0) {
        ep_vec3 kick = ep_sub(now.velocity, past->pose.velocity);
        if (strcmp(local.frame, past->frame) != 0) {
            expect_no_jump(past, now, seconds);
            past->frame_changes++;
        }
        // However the velocity changes within a tick, the distance covered lies between what its two ends give.
        EXPECT_VECTOR(ep_sub(now.position, past->pose.position),
                      ep_combine(past->pose.velocity, seconds / 2, now.velocity, seconds / 2),
                      1e-3 + ep_length(kick) * seconds);
        past->greatest_acceleration = fmax(past->greatest_acceleration, ep_length(kick) / seconds);
        past->kick = kick;
    }
    past->length++;
    past->pose = now;
    memcpy(past->frame, local.frame, sizeof past->frame);
}

/// The next thing that the story needs, in order.
static bool is_beat(int beat, const ep_entity_info *ship, const ep_entity_info *ada)
{
    bool is_aboard = strcmp(ada->frame, "i:1") == 0;
    bool is_in_orbit = ship->motion == EP_MOTION_COASTING && ship->orbit.periapsis > EARTH_RADIUS + 2e5;
    bool is_under_way = ep_length(ship->controls.thrust) > 0 && ep_length(ship->pose.angular_velocity) > 0.3;
    bool is_walking = ada->character.is_grounded && ep_length(ada->pose.velocity) > 1;
    const bool beats[] = {
        ep_text_after(ada->frame, "sf:") != NULL && ada->motion == EP_MOTION_RESTING,
        !is_aboard && is_walking && ada->pose.velocity.y > 0.5,
        is_aboard && is_walking && ship->motion == EP_MOTION_LANDED,
        ada->character.seat != NULL && ada->character.seat->pilot && ship->motion == EP_MOTION_FLYING,
        ada->motion == EP_MOTION_SEATED && is_in_orbit,
        ada->motion == EP_MOTION_SEATED && is_under_way,
        is_aboard && is_walking && is_under_way,
        strcmp(ada->frame, EARTH_FRAME) == 0 && ada->motion == EP_MOTION_COASTING && is_in_orbit,
        is_aboard && ada->motion == EP_MOTION_RESTING,
        is_aboard && strcmp(ship->frame, "s:SOL") == 0,
    };
    return beats[beat];
}

static void play_at(int tick_hz)
{
    enum {
        BEATS = 10,
        LONG_COAST = 4000
    };
    const char *world = strchr(ep_embedded_named(ep_bundled_worlds, "frames_in_anger")->text, '{') + 1;
    test_world *place = open_test_world("'tick_hz': %d, %.*s", tick_hz, (int)(strrchr(world, '}') - world), world);
    trace traces[] = {{"ship"}, {"ada"}};
    for (int beat = 0; beat < BEATS;) {
        REQUIRE(ep_world_time(place->world) < 3 * DAY, "beat %d never came", beat);
        int64_t quiet = ep_world_next_tick(place->world) - ep_world_tick(place->world);
        if (quiet > LONG_COAST) {
            run_ticks(place, quiet - 4);
            traces[0].length = traces[1].length = 0;
        }
        run_ticks(place, 1);
        record(place, &traces[0]);
        record(place, &traces[1]);
        ep_entity_info ship = entity(place, "ship");
        ep_entity_info ada = entity(place, "ada");
        beat += is_beat(beat, &ship, &ada);
    }
    EXPECT_EQUAL(traces[0].frame_changes, 2);
    EXPECT_EQUAL(traces[1].frame_changes, 3);
    EXPECT_EQUAL(count_events(place, "command_failed") + count_events(place, "collision"), 0);
    // The ship has its engine on an empty tank, and gravity. Ada also has her limbs, which reach 3 m/s in a tick.
    EXPECT_BETWEEN(traces[0].greatest_acceleration, 30, 9e5 / 20000 + 9.81);
    EXPECT_BETWEEN(traces[1].greatest_acceleration, 30, 9e5 / 20000 + 9.81 + 3 * tick_hz);
}

Test(journeys, frames_in_anger_at_60_hz)
{
    play_at(60);
}

Test(journeys, frames_in_anger_at_64_hz)
{
    play_at(64);
}
