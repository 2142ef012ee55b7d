// What a contact world is made of. It is built afresh for each step, so all that lasts is its owner's to save.
#pragma once

#include "sim/base/memory.h"
#include "sim/contact/geometry.h"

/// The impulse at one point in the last step. Starting from it is what lets a stack stand.
typedef struct ep_contact {
    uint64_t other; ///< The key of what was touched.
    ep_vec3 anchor; ///< In the body's own axes.
    ep_vec3 impulse;
} ep_contact;

typedef EP_ARRAY(ep_contact) ep_contacts;

/// What legs stand on, or would come down on.
typedef struct ep_footing {
    double gap; ///< From the soles down to it, or infinity if there is none.
    ep_vec3 point, normal;
    ep_vec3 velocity;
    double spin;   ///< About the way up.
    ep_id owner;   ///< 0 for the heightfield.
    bool is_wedge; ///< No one surface could be stood on, but several hold the body between them.
} ep_footing;

/// The legs of a body that walks. Its shape floats a step's height above the soles, and so passes over steps.
typedef struct ep_legs {
    double length; ///< From the shape's centre down to the soles. 0 for a body that does not walk.
    double step;
    ep_vec3 stride;    ///< The velocity over the ground that is wanted.
    double jump_speed; ///< Leave the ground at this speed, unless it is 0.
    bool is_grounded;

    // Of use only within a step.
    bool touches_dynamic;
    ep_footing footing;
    double landing_speed;
    double extension; ///< How far the shape reaches down into the legs, which it does on ground too steep for them.
    ep_vec3 escape;   ///< The way out from under whatever is pressing on its head, or zero.
} ep_legs;

/// The hardest blow of a step.
typedef struct ep_blow {
    double speed;          ///< At which the two closed, or 0.
    double share;          ///< The part of that speed that this body lost, by the two masses.
    ep_vec3 point, normal; ///< The normal points at this body.
    ep_id other;           ///< 0 for the heightfield.
} ep_blow;

/// A collision filter. Two rigid bodies pass through each other if either is in a category that the other ignores.
typedef struct ep_filter_bits {
    uint8_t categories, ignored;
} ep_filter_bits;

static inline bool ep_filter_passes_through(ep_filter_bits a, ep_filter_bits b)
{
    return ((a.categories & b.ignored) | (b.categories & a.ignored)) != 0;
}

typedef struct ep_rigid_body {
    ep_id owner;
    uint64_t part; ///< Tells apart the rigid bodies of one owner.
    ep_placed_shape placed;
    const ep_geometry *geometry; ///< In place of the shape, for a hull or a part. Such a body is never dynamic.
    uint64_t open_doors;
    ep_vec3 velocity, angular_velocity;
    double friction, restitution;
    ep_filter_bits filter;

    // The rest is for a dynamic body, which can be pushed. Any other keeps its velocity.
    double inverse_mass;
    ep_vec3 inverse_inertia; ///< About its own axes.
    ep_vec3 up, acceleration;
    ep_contacts *contacts; ///< Read and rewritten by a step. May be NULL.
    ep_legs legs;
    double sleep_time; ///< Seconds for which it has hardly moved.
    bool is_awake;
    bool is_driven; ///< Something is trying to move it, so it must not sleep.

    // What a step did.
    bool was_stepped, was_pushed;
    ep_vec3 moved;
    ep_blow blow;
} ep_rigid_body;

static inline bool ep_is_dynamic(const ep_rigid_body *rigid)
{
    return rigid->inverse_mass > 0;
}

static inline bool ep_can_roll(const ep_rigid_body *rigid)
{
    return ep_is_round(rigid->placed.shape) && !ep_is_zero(rigid->inverse_inertia);
}

/// How much nearer its turning can bring its surface in one step.
static inline double ep_swing_of(const ep_rigid_body *rigid, double seconds)
{
    double spin = ep_dot(rigid->angular_velocity, rigid->angular_velocity);
    ep_vec3 half = rigid->placed.shape.half;
    return spin > 0 ? sqrt(ep_dot(half, half) * ep_min(spin * seconds * seconds, 1)) : 0;
}

static inline ep_vec3 ep_velocity_at(const ep_rigid_body *rigid, ep_vec3 point)
{
    return ep_add(rigid->velocity, ep_cross(rigid->angular_velocity, ep_sub(point, rigid->placed.position)));
}

/// How far a step takes the point of a body that keeps its velocity.
static inline ep_vec3 ep_shift_at(const ep_rigid_body *rigid, ep_vec3 point, double seconds)
{
    ep_vec3 shift = ep_scale(rigid->velocity, seconds);
    if (ep_is_zero(rigid->angular_velocity)) {
        return shift;
    }
    ep_vec3 arm = ep_sub(point, rigid->placed.position);
    return ep_add(shift, ep_sub(ep_rotate(ep_spin(EP_IDENTITY, rigid->angular_velocity, seconds), arm), arm));
}

static inline bool ep_walks(const ep_rigid_body *rigid)
{
    return rigid->is_awake && rigid->legs.length > 0;
}

static inline void ep_note_blow(ep_rigid_body *rigid, ep_blow blow)
{
    if (blow.speed * blow.share > rigid->blow.speed * rigid->blow.share) {
        rigid->blow = blow;
    }
}

/// Ground with no edge, below everything.
typedef struct ep_heightfield {
    const void *context; ///< NULL if there is none.
    /// Of the point, over the ground. `normal` may be NULL.
    double (*height)(const void *context, ep_vec3 point, ep_vec3 *normal);
} ep_heightfield;

/// Empty when zeroed. Its owner frees the rigid bodies.
typedef struct ep_scene {
    EP_ARRAY(ep_rigid_body) bodies;
    ep_heightfield heightfield;
} ep_scene;
