// Commands, which are the only way to change a world. docs/methods.md explains each member.
//
// An entity is named by its id in decimal or by its name, and a frame by its id or its name. A zeroed member takes
// its default. Where zero is itself a value that can be given, the member is a pointer.
#pragma once

#include "epicycle/types.h"

/// One of the three sizes, and at most one of the two anomalies.
typedef struct ep_orbit_def {
    const double *semi_major_axis, *periapsis, *altitude;
    double eccentricity;
    double inclination_deg, ascending_node_deg, periapsis_argument_deg;
    const double *true_anomaly_deg, *mean_anomaly_deg;
    double period;       ///< Bodies only.
    const double *epoch; ///< The world time at which the phase holds.
} ep_orbit_def;

/// A place on the ground: a pad, or a latitude and a longitude.
typedef struct ep_surface_def {
    const char *body;
    const char *pad;
    double latitude_deg, longitude_deg;
    double yaw_deg;
} ep_surface_def;

/// An item of a list of accounts or methods.
typedef struct ep_name {
    const char *name;
} ep_name;

/// The game's own JSON text, which the world stores and never reads.
typedef struct ep_game_data {
    const char *data;        ///< For all who see the entity.
    const char *owner_data;  ///< For its owner and admins.
    const char *server_data; ///< For admins.
} ep_game_data;

/// Where something is put, and how it moves.
typedef struct ep_placement {
    const char *frame;
    const ep_vec3 *position, *velocity;
    const ep_orbit_def *orbit;
    const ep_surface_def *surface;
    const ep_quat *orientation;
    const ep_vec3 *rotation_deg;
    const ep_vec3 *angular_velocity;
} ep_placement;

typedef struct ep_spawn {
    const char *name, *class_name;
    ep_placement where;
    const double *propellant;
    const char *owner;
    const ep_name *access;
    size_t access_count;
    ep_game_data game;
} ep_spawn;

typedef struct ep_teleport {
    const char *entity;
    ep_placement where;
} ep_teleport;

/// What is left out stays as it was. Empty text clears a name or an owner.
typedef struct ep_entity_set {
    const char *entity;
    const char *name, *owner;
    const ep_name *access;
    size_t access_count;
    const double *propellant, *extra_mass;
    ep_game_data game;
    const char *merge; ///< JSON text, to merge into its `data` as RFC 7386 says.
    const double *thrust_scale, *torque_scale;
} ep_entity_set;

typedef struct ep_player {
    const char *account;
    bool forget;           ///< On leaving, remove their entity whatever the world says.
    const ep_spawn *spawn; ///< On spawning, what to use in place of the world's.
} ep_player;

/// Where the server keeps a hull's nose pointing. For EP_HOLD_SURFACE_UP it is the roof that points.
typedef enum ep_hold {
    EP_HOLD_UNCHANGED,
    EP_HOLD_NONE,
    EP_HOLD_PROGRADE,
    EP_HOLD_RETROGRADE,
    EP_HOLD_NORMAL,
    EP_HOLD_ANTINORMAL,
    EP_HOLD_RADIAL_OUT,
    EP_HOLD_RADIAL_IN,
    EP_HOLD_TARGET,
    EP_HOLD_SURFACE_UP,
    EP_HOLD_COUNT,
} ep_hold;

/// What is left out stays as it was.
typedef struct ep_control {
    const char *entity;
    const ep_vec3 *thrust, *torque;
    const bool *assist;
    ep_hold hold;
    const char *target; ///< An entity or a body. Empty text clears it.
} ep_control;

/// A point on a path that needs no number to say where it is.
typedef enum ep_landmark {
    EP_AT_NO_LANDMARK,
    EP_AT_PERIAPSIS,
    EP_AT_APOAPSIS,
    EP_AT_ASCENDING_NODE,
    EP_AT_DESCENDING_NODE,
    EP_AT_SPHERE_ENTRY,
    EP_AT_SPHERE_EXIT,
    EP_AT_COUNT,
} ep_landmark;

typedef enum ep_direction {
    EP_EITHER_WAY,
    EP_RISING,
    EP_FALLING,
    EP_DIRECTION_COUNT,
} ep_direction;

/// Exactly one of the first four members.
typedef struct ep_trigger {
    ep_landmark at;
    const double *time, *true_anomaly_deg, *altitude;
    ep_direction direction; ///< For an altitude.
    const char *body;       ///< The trigger waits for this body's sphere.
} ep_trigger;

/// A vector in the frame's axes, or else parts along the orbit's.
typedef struct ep_delta_v {
    const ep_vec3 *vector;
    double prograde, normal, radial;
} ep_delta_v;

typedef struct ep_maneuver_add {
    const char *entity;
    ep_trigger trigger;
    ep_delta_v delta_v;
    bool finite; ///< Flown with the engine, rather than applied as an impulse.
} ep_maneuver_add;

/// What is left out stays as it was.
typedef struct ep_maneuver_edit {
    const char *entity;
    ep_id id;
    const ep_trigger *trigger;
    const ep_delta_v *delta_v;
    const bool *finite;
} ep_maneuver_edit;

typedef struct ep_maneuver_cancel {
    const char *entity;
    ep_id id; ///< 0 for all of them.
} ep_maneuver_cancel;

/// What is left out stays as it was.
typedef struct ep_character_control {
    const char *entity;
    const ep_vec3 *move;
    const bool *run;
    bool jump;
    const double *yaw_deg, *pitch_deg;
    double roll_deg; ///< Of a weightless character, whenever one of the other two angles is given.
} ep_character_control;

typedef struct ep_sit {
    const char *entity;
    const char *seat; ///< By default, the nearest that is free.
} ep_sit;

/// For a command that needs nothing but its entity.
typedef struct ep_subject {
    const char *entity;
} ep_subject;

typedef struct ep_pick_up {
    const char *entity, *prop;
} ep_pick_up;

typedef struct ep_drop {
    const char *entity;
    double speed; ///< Of a throw, the way that the character looks.
} ep_drop;

typedef struct ep_bolt {
    const char *entity;
    bool bolted;
} ep_bolt;

typedef struct ep_push {
    const char *entity;
    ep_vec3 impulse; ///< In the axes of the entity's frame.
    ep_vec3 point;   ///< In its own axes, from its centre.
} ep_push;

typedef struct ep_door_set {
    const char *entity, *door;
    bool open;
} ep_door_set;

typedef struct ep_part_move {
    const char *entity, *part, *stop;
} ep_part_move;

/// A port that is left out is the nearest that is free.
typedef struct ep_dock {
    const char *entity, *target;
    const char *port, *target_port;
} ep_dock;

/// What a beam struck, as whoever judged it found. With neither an entity nor ground, it struck nothing.
typedef struct ep_beam_outcome {
    const char *entity, *ground, *part;
    double distance;
    ep_vec3 point, normal; ///< In the entity's axes, or the body's fixed ones.
} ep_beam_outcome;

typedef struct ep_weapon_fire {
    const char *entity, *weapon;
    const ep_vec3 *direction; ///< In the entity's axes.
    const double *seen_at;    ///< Only a server reads it, to find the outcome.
    const char *account;
    const ep_beam_outcome *outcome;
} ep_weapon_fire;

typedef struct ep_weapon_reload {
    const char *entity, *weapon;
    const double *ammunition; ///< By default, all that it holds.
} ep_weapon_reload;

/// These numbers are saved.
typedef enum ep_autopilot_mode {
    EP_AUTOPILOT_UNSET,
    EP_AUTOPILOT_NONE,
    EP_AUTOPILOT_ORBIT,
    EP_AUTOPILOT_LAND,
    EP_AUTOPILOT_DOCK,
    EP_AUTOPILOT_APPROACH,
    EP_AUTOPILOT_RAM,
    EP_AUTOPILOT_MODE_COUNT,
} ep_autopilot_mode;

/// Only the members that the mode uses may be given.
typedef struct ep_autopilot_set {
    const char *entity;
    ep_autopilot_mode mode;
    const double *altitude, *inclination_deg;
    const ep_surface_def *surface;
    const char *target;
    const char *port;      ///< The target's.
    const ep_vec3 *offset; ///< In the target's axes.
} ep_autopilot_set;

typedef struct ep_data_set {
    const char *key;
    const char *value; ///< JSON text. NULL deletes the key.
    bool is_public;
} ep_data_set;

/// At most one of `time` and `after`. With neither, it first fires after one period.
typedef struct ep_timer_set {
    const char *name;
    const double *time, *after, *every;
    const char *data; ///< JSON text.
} ep_timer_set;

typedef struct ep_timer_cancel {
    const char *name;
} ep_timer_cancel;

typedef struct ep_event_emit {
    const char *name;
    const char *data; ///< JSON text.
    const char *entity;
    const ep_name *to;
    size_t to_count;
    const char *region; ///< A star or a body. In a cluster, the event is raised on the node that hosts it.
} ep_event_emit;

typedef struct ep_replay_grant {
    const char *account;
    const char *entity; ///< The viewpoint. By its id, it may be one that is gone.
    double seconds;     ///< 0 is the default.
} ep_replay_grant;

// Patches change the world's definition. epicycle/definition.h has what they point to.
typedef struct ep_class_set {
    const struct ep_class_def *class_def;
} ep_class_set;

typedef struct ep_pad_set {
    const char *body;
    const struct ep_pad_def *pad;
} ep_pad_set;

typedef struct ep_body_add {
    const char *parent;
    const struct ep_body_def *body;
} ep_body_add;

typedef struct ep_world_set {
    const struct ep_players_def *players;
} ep_world_set;

/// A file of a script, besides its main one.
typedef struct ep_module_def {
    const char *name; ///< As `require` takes it.
    const char *source;
} ep_module_def;

/// A game's rules, in Lua. A world only keeps the text, and the server runs it.
typedef struct ep_script_def {
    const char *source;
    const char *name; ///< Of its file, for errors.
    const ep_module_def *modules;
    size_t module_count;
} ep_script_def;

typedef struct ep_script_fail {
    const char *handler, *message, *traceback;
} ep_script_fail;

typedef enum ep_method {
    EP_ENTITY_SPAWN,
    EP_ENTITY_REMOVE,
    EP_ENTITY_CONTROL,
    EP_MANEUVER_ADD,
    EP_MANEUVER_EDIT,
    EP_MANEUVER_CANCEL,
    EP_ENTITY_PUSH,
    EP_CHARACTER_CONTROL,
    EP_CHARACTER_SIT,
    EP_CHARACTER_STAND,
    EP_CHARACTER_PICK_UP,
    EP_CHARACTER_DROP,
    EP_PROP_BOLT,
    EP_DOOR_SET,
    EP_HULL_DOCK,
    EP_HULL_UNDOCK,
    EP_ENTITY_SET,
    EP_ENTITY_TELEPORT,
    EP_ENTITY_DESTROY,
    EP_PLAYER_SPAWN,
    EP_PLAYER_JOIN,
    EP_PLAYER_LEAVE,
    EP_CLASS_SET,
    EP_PAD_SET,
    EP_BODY_ADD,
    EP_WORLD_SET,
    EP_PART_MOVE,
    EP_DATA_SET,
    EP_TIMER_SET,
    EP_TIMER_CANCEL,
    EP_EVENT_EMIT,
    EP_SCRIPT_SET,
    EP_SCRIPT_FAIL,
    EP_REPLAY_GRANT,
    EP_WEAPON_FIRE,
    EP_WEAPON_RELOAD,
    EP_AUTOPILOT_SET,
    EP_METHOD_COUNT,
} ep_method;

typedef struct ep_command {
    ep_method method;
    const double *at; ///< In a world's definition, the time at which the command applies.
    union {
        ep_spawn spawn;
        ep_subject subject; ///< To remove, destroy, stand up or undock.
        ep_control control;
        ep_maneuver_add maneuver_add;
        ep_maneuver_edit maneuver_edit;
        ep_maneuver_cancel maneuver_cancel;
        ep_push push;
        ep_character_control character_control;
        ep_sit sit;
        ep_pick_up pick_up;
        ep_drop drop;
        ep_bolt bolt;
        ep_door_set door_set;
        ep_dock dock;
        ep_entity_set set;
        ep_teleport teleport;
        ep_player player;
        ep_class_set class_set;
        ep_pad_set pad_set;
        ep_body_add body_add;
        ep_world_set world_set;
        ep_part_move part_move;
        ep_data_set data_set;
        ep_timer_set timer_set;
        ep_timer_cancel timer_cancel;
        ep_event_emit event_emit;
        ep_replay_grant replay_grant;
        ep_script_def script;
        ep_script_fail script_fail;
        ep_autopilot_set autopilot_set;
        ep_weapon_fire weapon_fire;
        ep_weapon_reload weapon_reload;
    } params;
} ep_command;
