// What a world reports as it runs.
#pragma once

#include "epicycle/command.h"

typedef enum ep_event_kind {
    EP_EVENT_BURN, ///< An impulse, or the end of a finite burn.
    EP_EVENT_BURN_STARTED,
    EP_EVENT_MANEUVER_FAILED,
    EP_EVENT_FRAME_CHANGED,
    EP_EVENT_LANDED,
    EP_EVENT_LIFTED_OFF,
    EP_EVENT_COLLISION,
    EP_EVENT_DESTROYED,
    EP_EVENT_REMOVED,
    EP_EVENT_COMMAND_FAILED,
    EP_EVENT_DOCKED,
    EP_EVENT_UNDOCKED,
    EP_EVENT_DOOR_OPENED,
    EP_EVENT_DOOR_CLOSED,
    EP_EVENT_SAT_DOWN,
    EP_EVENT_STOOD_UP,
    EP_EVENT_PICKED_UP,
    EP_EVENT_DROPPED,
    EP_EVENT_TELEPORTED,
    EP_EVENT_PLAYER_JOINED,
    EP_EVENT_PLAYER_LEFT,
    EP_EVENT_PATCHED,
    EP_EVENT_PART_ARRIVED,
    EP_EVENT_PART_BLOCKED,
    EP_EVENT_ZONE_ENTERED,
    EP_EVENT_ZONE_LEFT,
    EP_EVENT_TIMER,
    EP_EVENT_CUSTOM,
    EP_EVENT_SCRIPT_FAILED,
    EP_EVENT_SHOT,
    EP_EVENT_SHOT_CROSSED, ///< Into another frame. It has the same members as EP_EVENT_SHOT.
    EP_EVENT_HIT,
    EP_EVENT_REPLAY_GRANTED,
    EP_EVENT_ARRIVED,
    EP_EVENT_AUTOPILOT_FAILED,
    EP_EVENT_NODE_LEFT,    ///< For the node of a cluster that `name` gives.
    EP_EVENT_NODE_ENTERED, ///< From that node.
    EP_EVENT_KIND_COUNT,
} ep_event_kind;

typedef struct ep_event {
    ep_event_kind kind;
    uint64_t seq; ///< Counts from 1 over the world's whole life.
    ep_instant at;

    // The entity, just after the event. A failed command has none, and one with `to` has only its id.
    ep_id entity;
    char frame[EP_FRAME_ID_SIZE];
    ep_vec3 position, velocity;

    char from[EP_FRAME_ID_SIZE];         ///< The frame that was left.
    ep_id other;                         ///< The entity that was hit, docked to, sat in or carried.
    const char *part;                    ///< The name of the door, seat, port, part or zone.
    char account[EP_MAX_NAME_BYTES + 1]; ///< Of a player who joined or left.
    ep_id maneuver;
    ep_vec3 delta_v;
    double speed;          ///< Of a landing or a collision, against what was met.
    ep_method method;      ///< Of the command that failed, or of the patch.
    ep_error error;        ///< Why a maneuver or a command failed.
    ep_vec3 point, normal; ///< Of a collision, in `frame`. The normal points at the entity.
    const char *stop;      ///< That a part has reached, or was going to.

    const char *name, *data; ///< Of a timer or a custom event. The data is JSON text, or NULL.
    const char *to;          ///< The accounts that a custom event is for, each followed by a newline, or NULL.
    const char *traceback;   ///< Of a script's failure, whose `name` is that of its handler.

    // A shot's `entity` is its shooter, and `frame`, `position` and `velocity` are its own. A beam ends at `point`.
    // A hit's `entity` is the victim, or 0 for the ground, and its `position` is its `point`.
    ep_id shot;
    const char *weapon;
    double until;          ///< The world time at which a shot expires, or 0 for a beam.
    ep_vec3 gravity, spin; ///< Of the interior that a shot is in.

    double seconds; ///< Of a replay that was granted to `account`, whose viewpoint is `entity`.

    // For deciding who may be told, since the entity may be gone by then. They are no part of the event's record.
    char owner[EP_MAX_NAME_BYTES + 1]; ///< The entity's, or empty.
    double signature, extent;          ///< The entity's, in a world with sensors.
    ep_vec3 point_if_missed;           ///< Of a beam, for whoever may not know of the `other` entity that it hit.

    ep_autopilot_mode mode; ///< Of an autopilot that has arrived or failed.
} ep_event;

/// The stable name of a kind, such as "frame_changed".
EP_API const char *ep_event_name(ep_event_kind kind);
