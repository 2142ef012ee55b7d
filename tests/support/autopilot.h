// Flying a ship by its autopilot, and reading how that ended.
#pragma once

#include "tests/support/test_world.h"

/// Classes that the bundled ones lack: a lander on chemical fuel, a tug with a port, and a missile with one engine.
#define AUTOPILOT_CLASSES                                                                                              \
    "'classes': [{'name': 'lander', 'mass': 4000, 'propellant': 11000, 'exhaust_velocity': 4400, 'size': [4, 5, 4], "  \
    "'thrust': [6000, 90000, 90000], 'torque': [20000, 20000, 20000], 'drag_area': 10, 'landing_speed': 3, "           \
    "'crash_speed': 10}, "                                                                                             \
    "{'name': 'tug', 'mass': 6000, 'propellant': 6000, 'exhaust_velocity': 20000, 'size': [3, 3, 8], "                 \
    "'thrust': [9000, 9000, 60000], 'torque': [15000, 15000, 8000], 'landing_speed': 2, 'crash_speed': 8, "            \
    "'ports': [{'name': 'nose', 'position': [0, 0, -4]}]}, "                                                           \
    "{'name': 'missile', 'mass': 100, 'propellant': 150, 'exhaust_velocity': 3000, 'size': [0.4, 0.4, 3], "            \
    "'thrust': [0, 0, 25000], 'torque': [4000, 4000, 200], 'crash_speed': 5}]"

/// The format gives the params of `autopilot.set` for the entity "ship".
#define ENGAGE(place, ...) call(place, "autopilot.set", "'entity': 'ship', " __VA_ARGS__)
#define REFUSAL_TO_ENGAGE(place, ...) refusal(place, "autopilot.set", "'entity': 'ship', " __VA_ARGS__)

/// Runs to the next `arrived`, `autopilot_failed` or `destroyed`, and returns it. NULL if none comes in time.
cJSON *await_outcome(test_world *place, double seconds);

/// The same, for one that must be `arrived`.
cJSON *await_arrival(test_world *place, double seconds);

/// What a ship has spent since it had so much propellant, by the rocket equation.
double delta_v_since(test_world *place, const char *name, double propellant);

/// Metres along the ground from an entity to a place.
double distance_to_place(test_world *place, const char *name, const char *body, double latitude_deg,
                         double longitude_deg);

#define LOW_ORBIT "'frame': 'Earth', 'orbit': {'altitude': 4e5}"

/// Sol, with those classes.
test_world *open_autopilot_world(void);

/// The same with a "target" in low orbit, and a "ship" at rest beside it.
test_world *open_beside(const char *target, const char *class, ep_vec3 offset);

/// That of the ship's record, or "off".
const char *autopilot_stage(test_world *place);

/// The next outcome must be a failure, with these words in its message.
void expect_autopilot_failure(test_world *place, double seconds, const char *reason, const char *words);
