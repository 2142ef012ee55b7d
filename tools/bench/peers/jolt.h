// Jolt, behind what the rows ask of it: cabins of boxes, each a physics system of its own, on one thread.
#pragma once

#include <stddef.h>

#include "epicycle/types.h"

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

#ifdef __cplusplus
}
#endif
