// What a kind of entity is made of. docs/world-keys.md explains each member.
//
// A zeroed member takes its default. Positions are in the hull's own axes, from its centre.
#pragma once

#include "epicycle/types.h"

typedef enum ep_class_kind {
    EP_CLASS_HULL,
    EP_CLASS_PROP,
    EP_CLASS_CHARACTER,
} ep_class_kind;

typedef enum ep_prop_shape {
    EP_SHAPE_BOX,
    EP_SHAPE_SPHERE,
    EP_SHAPE_CAPSULE,
} ep_prop_shape;

typedef struct ep_box_def {
    ep_vec3 position, size, rotation_deg;
    int copies; ///< Each is turned about the hull's +Y from the one before.
    double turn_deg;
} ep_box_def;

typedef struct ep_door_def {
    const char *name;
    ep_box_def closed;
    const ep_box_def *open; ///< What it is when open, such as a ramp.
    bool starts_open;
} ep_door_def;

typedef struct ep_seat_def {
    const char *name;
    ep_vec3 position; ///< On the floor.
    double yaw_deg;
    bool pilot;
} ep_seat_def;

typedef struct ep_spawn_point_def {
    ep_vec3 position; ///< On the floor.
    double yaw_deg;
    bool for_hulls;
} ep_spawn_point_def;

/// A port faces along its own -Z. Two dock face to face, with their +Y alike.
typedef struct ep_port_def {
    const char *name;
    ep_vec3 position, rotation_deg;
} ep_port_def;

typedef struct ep_interior_def {
    const ep_box_def *volume;
    size_t volume_count;
    const ep_box_def *colliders;
    size_t collider_count;
    const ep_door_def *doors;
    size_t door_count;
    const ep_seat_def *seats;
    size_t seat_count;
    const ep_spawn_point_def *spawn_points;
    size_t spawn_point_count;
    const ep_vec3 *gravity;
    bool spun; ///< Its gravity comes from the hull's spin about +Y.
} ep_interior_def;

typedef struct ep_gait_def {
    double walk_speed, run_speed, jump_speed, step_height;
} ep_gait_def;

typedef struct ep_class_def {
    const char *name;
    ep_class_kind kind;
    double mass; ///< Without propellant.
    double propellant;
    double exhaust_velocity; ///< 0 if propellant is no limit.
    ep_vec3 size;
    ep_vec3 thrust, torque; ///< The most along, or about, each of the hull's axes.
    double drag_area;
    const ep_vec3 *gear; ///< The half-width, drop and half-length of four feet.
    double landing_speed, crash_speed;
    double spin; ///< About +Y, when it is spawned.
    const ep_interior_def *interior;
    const ep_port_def *ports;
    size_t port_count;
    ep_prop_shape shape;
    const double *friction;
    double restitution;
    ep_gait_def gait;
} ep_class_def;
