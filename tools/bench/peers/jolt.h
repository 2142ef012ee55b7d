// Jolt, behind what the rows ask of it: cabins of boxes, and a ship with walkers. Each is a physics system of its
// own, on one thread.
#pragma once

#include <stddef.h>

#include "epicycle/class.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct jolt_box {
    ep_vec3 position, size;
    double mass; ///< 0 for a wall.
    double friction, restitution;
} jolt_box;

typedef struct jolt_cabins jolt_cabins;

/// With no cabin yet, but all that they share.
jolt_cabins *jolt_cabins_create(void);
/// Its boxes never sleep.
void jolt_cabins_add(jolt_cabins *cabins, const jolt_box *boxes, size_t count);
void jolt_cabins_step(jolt_cabins *cabins, double seconds);
ep_vec3 jolt_cabins_position(const jolt_cabins *cabins, size_t cabin, size_t box);
void jolt_cabins_destroy(jolt_cabins *cabins);

/// Only one, or one set of cabins, may exist at a time.
typedef struct jolt_ship jolt_ship;

/// With the class's colliders, its doors closed and its parts at their first stops. None of them may be turned, and
/// the gravity must be the default.
jolt_ship *jolt_ship_create(const ep_class_def *hull);
/// It never sleeps.
void jolt_ship_add_crate(jolt_ship *ship, const ep_class_def *crate, ep_vec3 position);
void jolt_ship_add_walker(jolt_ship *ship, const ep_class_def *character, ep_vec3 centre);
/// It walks that way from now on.
void jolt_ship_steer(jolt_ship *ship, size_t walker, double yaw_deg);
void jolt_ship_step(jolt_ship *ship, double seconds);
ep_vec3 jolt_ship_crate(const jolt_ship *ship, size_t crate);
ep_vec3 jolt_ship_walker(const jolt_ship *ship, size_t walker);
void jolt_ship_destroy(jolt_ship *ship);

#ifdef __cplusplus
}
#endif
