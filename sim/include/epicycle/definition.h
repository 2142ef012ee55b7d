// What a world is made of: the world file, as structs. docs/world-keys.md explains each key.
//
// A zeroed member takes its default. Where zero is itself a value that can be given, the member is a pointer.
#pragma once

#include "epicycle/class.h"
#include "epicycle/command.h"

/// Density falls by a factor of e with each scale height, and is zero above the ceiling.
typedef struct ep_atmosphere_def {
    double density; ///< At the body's radius.
    double scale_height;
    double ceiling;
} ep_atmosphere_def;

/// A level disc of ground.
typedef struct ep_pad_def {
    const char *name;
    double latitude_deg, longitude_deg;
    double radius;
    const double *height;
} ep_pad_def;

typedef struct ep_body_def {
    const char *name;
    double gm, radius;
    ep_orbit_def orbit;
    double rotation_period; ///< Negative for a retrograde spin.
    double tilt_deg, tilt_node_deg, prime_meridian_deg;
    const ep_atmosphere_def *atmosphere;
    bool giant;    ///< It has no ground: whatever sinks to its radius is destroyed.
    double relief; ///< The terrain stays within this height of the radius.
    const double *sea_level;
    const ep_pad_def *pads;
    size_t pad_count;
    const struct ep_body_def *bodies;
    size_t body_count;
} ep_body_def;

typedef struct ep_system_def {
    const char *id, *name;
    const char *about;
    double gm;
    double radius; ///< 0 for a point mass.
    double reach;
    const ep_vec3 *position; ///< From Sol's place.
    const ep_body_def *bodies;
    size_t body_count;
} ep_system_def;

/// What becomes of the controls of a player's ships when they leave.
typedef enum ep_on_disconnect {
    EP_DISCONNECT_NEUTRAL,
    EP_DISCONNECT_HOVER,
    EP_DISCONNECT_UNCHANGED,
} ep_on_disconnect;

typedef struct ep_players_def {
    const ep_spawn *spawn; ///< What a player with no entity of their own is given.
    ep_on_disconnect on_disconnect;
    bool remove_absent;
    bool guests;
    bool finite_burns;
    bool choose_warp;
    const ep_name *denied;
    size_t denied_count;
    double max_warp, max_delta_v;
    double sensor_range; ///< 0 if the world has no sensors, and distance hides nothing.
    bool private_plans;
    const double *max_rewind; ///< Seconds of lag compensation.
} ep_players_def;

/// What has been built on a planet or a moon that the seed gives.
typedef struct ep_generated_body_def {
    const char *body; ///< The id of its frame.
    const ep_pad_def *pads;
    size_t pad_count;
} ep_generated_body_def;

typedef struct ep_world_def {
    const char *about;
    int tick_hz;
    const char *seed;
    int generator;
    const ep_system_def *systems;
    size_t system_count;
    const ep_class_def *classes;
    size_t class_count;
    ep_players_def players;
    const ep_command *commands;
    size_t command_count;
    const ep_generated_body_def *generated_bodies;
    size_t generated_body_count;
    const ep_script_def *script;
} ep_world_def;
