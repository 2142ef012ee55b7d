// What a kind of entity is made of. docs/world-keys.md explains each member.
//
// A zeroed member takes its default. Positions are in the hull's own axes, from its centre.
#pragma once

#include "epicycle/types.h"

typedef enum ep_class_kind {
    EP_CLASS_HULL,
    EP_CLASS_PROP,
    EP_CLASS_CHARACTER,
    EP_CLASS_STRUCTURE, ///< A hull that never moves.
} ep_class_kind;

typedef enum ep_prop_shape {
    EP_SHAPE_BOX,
    EP_SHAPE_SPHERE,
    EP_SHAPE_CAPSULE,
} ep_prop_shape;

/// Indices of vertices.
typedef struct ep_triangle {
    int corners[3];
} ep_triangle;

/// A box. As a collider it may instead be the convex hull of `points`, or a mesh of `vertices` and `triangles`.
typedef struct ep_box_def {
    ep_vec3 position, size, rotation_deg;
    int copies; ///< Each is turned about the hull's +Y from the one before.
    double turn_deg;
    const ep_quat *orientation; ///< In place of `rotation_deg`.
    const ep_vec3 *points;
    size_t point_count;
    const ep_vec3 *vertices;
    size_t vertex_count;
    const ep_triangle *triangles;
    size_t triangle_count;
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

/// A pose of a part's origin in its hull.
typedef struct ep_stop_def {
    const char *name;
    ep_vec3 position, rotation_deg;
    const ep_quat *orientation;
} ep_stop_def;

/// A lift, a door, a ramp or a turret. It starts at its first stop.
typedef struct ep_part_def {
    const char *name;
    const ep_box_def *colliders; ///< In its own axes.
    size_t collider_count;
    const ep_stop_def *stops;
    size_t stop_count;
    double speed, turn_speed_deg;
} ep_part_def;

/// A box, or a ball if it has a radius.
typedef struct ep_zone_def {
    const char *name;
    ep_vec3 position, size, rotation_deg;
    const ep_quat *orientation;
    double radius;
} ep_zone_def;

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
    const ep_part_def *parts;
    size_t part_count;
} ep_interior_def;

typedef struct ep_gait_def {
    double walk_speed, run_speed, jump_speed, step_height;
} ep_gait_def;

/// It points along its own -Z, or a character's look.
typedef struct ep_weapon_def {
    const char *name;
    ep_vec3 position, rotation_deg;
    double speed; ///< 0 for a beam, which hits at once.
    double range, interval;
    const double *arc_deg;
    const double *mass; ///< Of one shot.
    int ammunition;     ///< 0 if it is no limit.
    const char *seat;   ///< Whoever sits there aims it.
    const char *part;   ///< It turns with the aim.
} ep_weapon_def;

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
    const ep_vec3 *points; ///< A prop's shape is their convex hull.
    size_t point_count;
    const ep_zone_def *zones;
    size_t zone_count;
    const char *model, *data; ///< For clients: the path of a file, and JSON.
    const double *sensor_range, *signature;
    const ep_weapon_def *weapons;
    size_t weapon_count;
} ep_class_def;
