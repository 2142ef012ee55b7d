// Questions about a world's present, none of which change it.
//
// Text and other pointers in an answer last until the next call on the same world.
#pragma once

#include "epicycle/world.h"

typedef struct ep_controls {
    ep_vec3 thrust, torque;
    bool assist;
    ep_hold hold;
    ep_id target_entity;
    const char *target_body; ///< A frame id.
} ep_controls;

typedef struct ep_character_info {
    ep_vec3 move;
    bool run;
    double yaw_deg, pitch_deg; ///< In the character's own frame.
    bool is_grounded;
    const ep_seat_def *seat; ///< NULL unless it is seated.
    ep_id carrying;
} ep_character_info;

typedef enum ep_part_phase {
    EP_PART_AT_STOP,
    EP_PART_MOVING,
    EP_PART_BLOCKED,
    EP_PART_AIMED, ///< A turret's, which stands as its weapon points.
    EP_PART_PHASE_COUNT,
} ep_part_phase;

/// A part that is not at rest at its first stop. One that moves goes steadily from its pose here to the stop's.
typedef struct ep_part_state {
    size_t part, stop; ///< Indices in the class.
    ep_part_phase phase;
    ep_vec3 position; ///< Where it set off, or was blocked.
    ep_quat orientation;
    int64_t since, ticks; ///< The tick at which it was there, and how many it takes to go on.
} ep_part_state;

typedef struct ep_weapon_state {
    ep_instant ready; ///< It can fire from then on.
    int spent;        ///< Of its ammunition.
    ep_vec3 aim;      ///< A turret's, in the hull's axes, or zero at rest.
} ep_weapon_state;

typedef struct ep_autopilot_info {
    ep_autopilot_mode mode; ///< EP_AUTOPILOT_UNSET if there is none.
    const char *stage;      ///< Such as "climbing".
    ep_id target;
} ep_autopilot_info;

typedef struct ep_entity_info {
    ep_id id;
    const char *name, *class_name, *owner;
    const char *access; ///< Accounts, each followed by a newline, or NULL.
    ep_game_data game;
    double extra_mass;
    char frame[EP_FRAME_ID_SIZE];
    ep_motion motion;
    ep_pose pose;
    bool has_orbit; ///< Only in the inertial frame of a system or a body.
    ep_orbit orbit;
    double propellant; ///< NaN if it is no limit.
    ep_controls controls;
    const ep_class_def *class_def;
    uint64_t open_doors;          ///< A bit for each of the class's doors.
    const char *port, *host_port; ///< NULL unless it is docked.
    ep_character_info character;
    const ep_part_state *parts;
    size_t part_count;
    double thrust_scale, torque_scale;
    /// By their indices in the class. Those past the count have never been used, and are all zeros.
    const ep_weapon_state *weapons;
    size_t weapon_count;
    int tick_hz;
    ep_autopilot_info autopilot;
} ep_entity_info;

/// The class with its defaults filled in.
EP_API const ep_class_def *ep_world_get_class(const ep_world *world, const char *name, ep_error *error);

/// The id of the entity that `reference` names.
EP_API bool ep_world_find_entity(const ep_world *world, const char *reference, ep_id *id, ep_error *error);
EP_API bool ep_world_has_entity(const ep_world *world, ep_id id);
/// The lowest id above `after`, or 0 if there is none.
EP_API ep_id ep_world_next_entity(const ep_world *world, ep_id after);
/// Describes an entity in `frame`, or in its own if that is NULL.
EP_API bool ep_world_get_entity(ep_world *world, ep_id id, const char *frame, ep_entity_info *info, ep_error *error);

/// Entities match if they have each of the members that is not NULL.
typedef struct ep_filter {
    const char *frame; ///< This frame or any below it.
    const char *class_name, *owner;
    ep_id after;        ///< Only higher ids.
    const char *viewer; ///< Only what this account may see.
} ep_filter;

/// Fills `ids` with the lowest that match. `count` is its capacity going in.
EP_API bool ep_world_list_entities(ep_world *world, const ep_filter *filter, ep_id *ids, size_t *count,
                                   ep_error *error);

typedef struct ep_maneuver_info {
    ep_id id;
    ep_trigger trigger;
    ep_delta_v delta_v;
    bool finite;
    double due;       ///< The time at which it will fire, or NaN while that is unknown.
    double remaining; ///< Metres per second, of a finite burn that is under way. Otherwise NaN.
} ep_maneuver_info;

/// Describes the maneuver at `index` in an entity's queue. False past the end.
EP_API bool ep_world_get_maneuver(const ep_world *world, ep_id entity, size_t index, ep_maneuver_info *info);

typedef struct ep_frame_info {
    char id[EP_FRAME_ID_SIZE];
    char parent[EP_FRAME_ID_SIZE]; ///< Empty for the root.
    ep_frame_kind kind;
    ep_pose pose; ///< In the parent.
    /// The star or body, for its inertial and fixed frames, or else NULL.
    const ep_body_def *body;
    double sphere;          ///< The radius of that body's sphere of influence, or the system's reach.
    double orbit_gm;        ///< For a body's inertial frame: the gm that gives it its period.
    ep_vec3 sector, offset; ///< For a child of the root: its position exactly, as whole sectors of 2^40 m and the rest.
} ep_frame_info;

/// Describes a frame at any instant, past or future.
EP_API bool ep_world_get_frame(ep_world *world, const char *frame, ep_instant at, ep_frame_info *info, ep_error *error);

/// The frame id of the body at `index` among those that orbit in `frame`. False past the end.
EP_API bool ep_world_get_satellite(ep_world *world, const char *frame, size_t index, char id[EP_FRAME_ID_SIZE]);

/// Describes the same state in another frame.
EP_API bool ep_world_reframe(ep_world *world, ep_pose *pose, const char *from, const char *to, ep_instant at,
                             ep_error *error);

typedef struct ep_system_info {
    char frame[EP_FRAME_ID_SIZE];
    char name[EP_MAX_NAME_BYTES + 1];
    double gm, radius, reach;
    ep_vec3 position; ///< In the frame of the search.
    double distance;
} ep_system_info;

/// Fills `systems` with those within `radius` of a point, nearest first. `count` is its capacity going in.
EP_API bool ep_world_systems_near(ep_world *world, const char *frame, ep_vec3 position, double radius,
                                  ep_system_info *systems, size_t *count, ep_error *error);

typedef struct ep_ground {
    double radius;  ///< The body's.
    double height;  ///< Above that radius. Over a sea it is the sea's level.
    double depth;   ///< Of the sea, or 0 on land.
    ep_vec3 normal; ///< In the body's fixed frame.
} ep_ground;

/// The ground in each of `count` directions of the body's fixed frame.
EP_API bool ep_world_get_ground(ep_world *world, const char *body, const ep_vec3 *directions, ep_ground *grounds,
                                size_t count, ep_error *error);

typedef struct ep_ray_query {
    const char *frame;
    ep_vec3 origin, direction;
    double range;       ///< By default, 100 m.
    const char *ignore; ///< An entity to pass through.
    const char *viewer; ///< Pass through what this account may not see.
    bool through_frames;
} ep_ray_query;

typedef struct ep_ray_hit {
    bool is_hit;
    ep_id entity; ///< 0 for the ground.
    double distance;
    ep_vec3 position, normal;
} ep_ray_hit;

/// The first thing that a ray meets. Unless it goes through frames, that is among what is in its own, with that one's
/// ground or walls.
EP_API bool ep_world_cast_ray(ep_world *world, const ep_ray_query *ray, ep_ray_hit *hit, ep_error *error);

typedef struct ep_near_query {
    const char *frame, *entity; ///< Exactly one. Positions are in the frame, or in the entity's own axes.
    ep_vec3 position;
    double radius;
    const char *viewer; ///< Only what this account may see.
} ep_near_query;

typedef struct ep_neighbour {
    ep_id id;
    double distance;
    ep_vec3 position;
} ep_neighbour;

/// Fills `found` with the entities of any frame whose centres are within the radius, nearest first. `count` is its
/// capacity going in.
EP_API bool ep_world_entities_near(ep_world *world, const ep_near_query *query, ep_neighbour *found, size_t *count,
                                   ep_error *error);

typedef struct ep_data_info {
    const char *key;
    const char *value; ///< JSON text.
    bool is_public;
} ep_data_info;

/// A key of world data. False if it is absent.
EP_API bool ep_world_get_data(const ep_world *world, const char *key, ep_data_info *info);

/// Keys and the names of timers are in the order of their bytes.
typedef struct ep_key_filter {
    const char *prefix, *after; ///< Either may be NULL.
    bool only_public;           ///< No timer is.
} ep_key_filter;

/// The first key that matches. False if there is none.
EP_API bool ep_world_next_data(const ep_world *world, const ep_key_filter *filter, ep_data_info *info);

typedef struct ep_timer_info {
    const char *name;
    const char *data; ///< JSON text, or NULL.
    double time;      ///< At which it next fires.
    double every;     ///< 0 if it fires once.
} ep_timer_info;

/// The first timer that matches. False if there is none.
EP_API bool ep_world_next_timer(const ep_world *world, const ep_key_filter *filter, ep_timer_info *info);
