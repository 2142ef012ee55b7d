// A world in the test's own process, driven by the same JSON that a client sends.
#pragma once

#include "epicycle/plan.h"
#include "server/core/state.h"
#include "tests/support/expect.h"
#include "tests/support/values.h"

#define EARTH_GM 3.986004418e14
#define EARTH_RADIUS 6371000.0
#define EARTH_FRAME "b:g:milky-way/s:SOL/b:2"
#define MOON_FRAME EARTH_FRAME ".0"
#define DAY 86400.0
#define YEAR (365.25 * DAY)

// The `systems` of worlds whose figures can be worked by hand: a point mass, and the same with ground and a moon.
#define POINT_MASS "'systems': [{'id': 'LAB', 'name': 'Terra', 'gm': 3.986004418e14}]"
#define TERRA_WITH(luna)                                                                                               \
    "'systems': [{'id': 'LAB', 'name': 'Terra', 'gm': 3.986004418e14, 'radius': 6371000, 'bodies': [{'name': 'Luna', " \
    "'gm': 4.9028e12, 'radius': 1737400, " luna "}]}]"
#define TERRA TERRA_WITH("'orbit': {'semi_major_axis': 3.844e8, 'mean_anomaly_deg': 120}")
#define LUNA_FRAME "b:g:milky-way/s:LAB/b:0"
#define LUNA_GM 4.9028e12
#define LUNA_RADIUS 1737400.0

typedef struct test_world {
    ep_world *world;
    ep_core *core;
    ep_session session; ///< An admin's.
    ep_share share;
    cJSON *events; ///< All so far.
    int events_awaited;
} test_world;

/// The format gives the members of a world file, without the braces.
PRINTF(1) test_world *open_test_world(const char *format, ...);
test_world *open_bundled(const char *name);
/// A station in low orbit, a courier that burns for the Moon at 28.7 s and is captured there, and a shuttle on its pad.
test_world *open_traffic(void);

test_world *test_world_around(ep_world *world);

/// Another test world that starts from a checkpoint of this one.
test_world *restored(test_world *original);

/// The result of a method that must succeed. The format gives the members of its params.
PRINTF(3) cJSON *call(test_world *place, const char *method, const char *format, ...);

/// The result of a method, or NULL and the error.
cJSON *try_call(test_world *place, const char *method, const char *members, ep_error *error);

/// "reason: path: message" of a method that must fail, and leave the hash as it was.
PRINTF(3) const char *refusal(test_world *place, const char *method, const char *format, ...);

#define SPAWN(place, ...) call(place, "entity.spawn", __VA_ARGS__)

/// Queues each maneuver of a plan, and returns the plan.
cJSON *adopt_plan(test_world *place, cJSON *plan);

int64_t tick_at(const test_world *place, double seconds);
void run_to(test_world *place, double seconds);
void run_for(test_world *place, double seconds);
void run_ticks(test_world *place, int64_t ticks);

/// Looks at every entity on every tick.
void step_to(test_world *place, double seconds);

/// Runs copies of `start` stepped, in strides that change at every turn, and saved and restored between strides. Then
/// it runs `start` in one jump, requires all to have the same history, and returns it.
test_world *run_every_way(test_world *start, double seconds);

/// The first event of this kind after the one that was last awaited. It runs up to that event, or fails the test
/// after `seconds` more.
cJSON *await_event(test_world *place, const char *kind, double seconds);

int count_events(const test_world *place, const char *kind);

/// In `frame`, or in its own if that is NULL.
ep_entity_info entity_in(test_world *place, const char *name, const char *frame);

static inline ep_entity_info entity(test_world *place, const char *name)
{
    return entity_in(place, name, NULL);
}

static inline ep_pose pose_in(test_world *place, const char *name, const char *frame)
{
    return entity_in(place, name, frame).pose;
}

const char *frame_of(test_world *place, const char *name);

/// The same events, and the same hash.
void expect_same_history(test_world *actual, test_world *wanted);
