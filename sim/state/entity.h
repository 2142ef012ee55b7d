// An entity: what is saved of it, what is derived from that, and its state at any instant.
#pragma once

#include "sim/state/class.h"
#include "sim/state/course.h"
#include "sim/state/hold.h"

/// The landmarks keep their `ep_landmark` values. These numbers are saved.
typedef enum ep_trigger_kind {
    EP_BY_TIME,
    EP_BY_PERIAPSIS = EP_AT_PERIAPSIS,
    EP_BY_APOAPSIS = EP_AT_APOAPSIS,
    EP_BY_ASCENDING_NODE = EP_AT_ASCENDING_NODE,
    EP_BY_DESCENDING_NODE = EP_AT_DESCENDING_NODE,
    EP_BY_SPHERE_ENTRY = EP_AT_SPHERE_ENTRY,
    EP_BY_SPHERE_EXIT = EP_AT_SPHERE_EXIT,
    EP_BY_ANOMALY,
    EP_BY_ALTITUDE,
    EP_BY_COUNT,
} ep_trigger_kind;

/// A checked trigger.
typedef struct ep_cue {
    ep_trigger_kind kind;
    double value; ///< The time, anomaly or altitude.
    ep_direction direction;
    char *body; ///< A frame id, owned, or NULL.
} ep_cue;

typedef struct ep_maneuver {
    ep_id id;
    ep_cue cue;
    ep_vec3 delta_v;
    bool is_orbital; ///< `delta_v` holds prograde, normal and radial.
    bool is_finite;
    ep_instant due; ///< Never, unless it is timed or has been solved for.
} ep_maneuver;

/// A finite burn under way. Its maneuver stays in the queue until it is done.
typedef struct ep_burn {
    ep_id maneuver; ///< 0 if there is none.
    ep_vec3 direction;
    double remaining;
    int64_t ignition;
    bool is_lit;
} ep_burn;

typedef struct ep_entity {
    // Saved: fields.c declares each of these once.
    ep_id id;
    const ep_class_def *class;
    char *name, *owner, *data;
    ep_motion motion;
    ep_course course; ///< A conic only while coasting.
    ep_instant attitude_epoch;
    ep_attitude attitude;
    bool is_locked; ///< The hull has reached its hold, and its attitude now follows from its course.
    double propellant;
    ep_vec3 thrust, torque;
    bool assist;
    ep_hold hold;
    ep_id target_entity;
    char *target_body;
    EP_ARRAY(ep_maneuver) maneuvers; ///< In the order of their ids.
    ep_burn burn;

    // Derived, or of use only within one tick.
    ep_link in_frame;
    size_t slot; ///< Its place in the schedule plus one, or 0.
    uint64_t hash;
    bool is_unhashed, is_unsaved;
    bool is_destroyed;
    double touchdown_speed;
} ep_entity;

void ep_entity_free(ep_entity *entity);

/// A copy that is in no frame's list and no schedule.
ep_entity *ep_entity_clone(const ep_entity *entity);

static inline ep_entity *ep_entity_of(ep_link *member)
{
    return EP_CONTAINER(member, ep_entity, in_frame);
}

static inline double ep_entity_mass(const ep_entity *entity)
{
    return entity->class->mass + entity->propellant;
}

/// The course of an entity with this motion.
ep_course ep_course_for(ep_motion motion, ep_frame *frame, ep_instant epoch, ep_point point);

/// What a coasting hull's hold steers by, at a point of its course.
ep_bearings ep_entity_bearings(const ep_entity *entity, ep_point point);

ep_pose ep_entity_pose(const ep_entity *entity, ep_clock *clock, ep_instant at);

static inline ep_point ep_point_of(ep_pose pose)
{
    return (ep_point){pose.position, pose.velocity};
}

static inline ep_pose ep_pose_of(ep_point point)
{
    return (ep_pose){.position = point.position, .velocity = point.velocity, .orientation = EP_IDENTITY};
}

/// The maneuver with this id, or NULL.
ep_maneuver *ep_entity_maneuver(const ep_entity *entity, ep_id id);
