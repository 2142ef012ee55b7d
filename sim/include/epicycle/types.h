// The small values that every part of Epicycle speaks in.
//
// Axes are right-handed, with +Y up, -Z forward and +X right. Units are metres, seconds, kilograms and radians, except
// that a name ending in `_deg` is in degrees.
#pragma once

#include "epicycle/limits.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// A DLL's exports are listed when it is linked, and a function needs no mark to be imported.
#ifdef _WIN32
#define EP_VISIBLE
#else
#define EP_VISIBLE __attribute__((visibility("default")))
#endif

#ifdef __cplusplus
#define EP_API extern "C" EP_VISIBLE
#else
#define EP_API EP_VISIBLE
#endif

/// Names an entity or a maneuver. Ids start at 1 and are never reused.
typedef uint64_t ep_id;

typedef struct ep_vec3 {
    double x, y, z;
} ep_vec3;

/// A Hamilton quaternion.
typedef struct ep_quat {
    double w, x, y, z;
} ep_quat;

/// Where something is and how it moves. All four are in the axes of one frame.
typedef struct ep_pose {
    ep_vec3 position;
    ep_vec3 velocity;
    ep_quat orientation;
    ep_vec3 angular_velocity;
} ep_pose;

/// A moment of world time: a tick, and how far into it, from 0 up to but not including 1.
typedef struct ep_instant {
    int64_t tick;
    double fraction;
} ep_instant;

typedef enum ep_frame_kind {
    EP_FRAME_UNIVERSE,
    EP_FRAME_SECTOR,
    EP_FRAME_SYSTEM,
    EP_FRAME_BODY,
    EP_FRAME_BODY_FIXED,
    EP_FRAME_SURFACE,
    EP_FRAME_INTERIOR,
    EP_FRAME_KIND_COUNT,
} ep_frame_kind;

typedef enum ep_motion {
    EP_MOTION_COASTING,
    EP_MOTION_FLYING,
    EP_MOTION_LANDED,
    EP_MOTION_DOCKED,
    // Props and characters in a surface frame or an interior.
    EP_MOTION_MOVING,
    EP_MOTION_RESTING,
    EP_MOTION_SEATED,
    EP_MOTION_CARRIED,
    EP_MOTION_BOLTED,
    EP_MOTION_COUNT,
} ep_motion;

/// Classical elements against a frame's XZ plane. What an orbit lacks is NaN: a parabola's semi-major axis, an
/// escape's apoapsis and period, a radial orbit's angles.
typedef struct ep_orbit {
    double semi_major_axis; ///< Negative for a hyperbola.
    double eccentricity;
    double inclination_deg;
    double ascending_node_deg;     ///< 0 for an equatorial orbit, which counts from +X.
    double periapsis_argument_deg; ///< 0 for a circular orbit, which counts from the node.
    double true_anomaly_deg;
    double periapsis; ///< A radius, like the apoapsis.
    double apoapsis;
    double period;
} ep_orbit;

/// Why something was refused. The names, which `ep_reason_name` gives, are stable.
typedef enum ep_reason {
    EP_OK,
    EP_INVALID_PARAMS,
    EP_UNKNOWN_ENTITY,
    EP_UNKNOWN_FRAME,
    EP_UNKNOWN_CLASS,
    EP_UNKNOWN_MANEUVER,
    EP_NAME_TAKEN,
    EP_TIME_PASSED,
    EP_UNREACHABLE,
    EP_NO_PROPELLANT,
    EP_NO_DIRECTION,
    EP_NO_ENGINE,
    EP_ON_THE_GROUND,
    EP_NO_SOLUTION,
    EP_WRONG_KIND,
    EP_WRONG_STATE,
    EP_OUT_OF_REACH,
    EP_OCCUPIED,
    EP_OBSTRUCTED,
    EP_LIMIT_EXCEEDED,
    EP_PARSE_ERROR,
    EP_INVALID_REQUEST,
    EP_UNKNOWN_METHOD,
    EP_HELLO_REQUIRED,
    EP_UNSUPPORTED_PROTOCOL,
    EP_BAD_TOKEN,
    EP_TOKEN_EXPIRED,
    EP_FORBIDDEN,
    EP_BANNED,
    EP_RATE_LIMITED,
    EP_KEY_REUSED,
    EP_READ_ONLY,
    EP_CANNOT_SAVE,
    EP_BAD_SAVE,
    EP_DIVERGED,
    EP_IO_ERROR,
    EP_REFUSED,
    EP_SCRIPT_FAILED,
    EP_UNKNOWN_ACTION,
    EP_TOO_SOON,
    EP_OVERRIDDEN,
    EP_MOVED, ///< It is on another node of a cluster. The last word of the message is that server's address.
    EP_REASON_COUNT,
} ep_reason;

/// Filled in by a function that returns false or NULL.
typedef struct ep_error {
    ep_reason reason;
    char path[128];    ///< The value at fault, such as `commands[2].params.frame`, or empty.
    char message[384]; ///< One line of UTF-8.
} ep_error;

EP_API const char *ep_reason_name(ep_reason reason);
EP_API const char *ep_frame_kind_name(ep_frame_kind kind);
EP_API const char *ep_motion_name(ep_motion motion);
