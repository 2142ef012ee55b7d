// What an autopilot has been asked to do, and how far it has got. All of it is saved.
#pragma once

#include "epicycle/command.h"
#include "epicycle/limits.h"
#include "sim/guidance/ascent.h"
#include "sim/guidance/hop.h"

/// These numbers are saved.
typedef enum ep_stage {
    EP_STAGE_QUEUED,  ///< Behind the maneuvers that were there first.
    EP_STAGE_WAITING, ///< For a time at which to plan again.
    EP_STAGE_BURNING, ///< For its own maneuver to be flown.
    EP_STAGE_LEAVING, ///< A port, a hangar or the side of a hull.
    EP_STAGE_PARTING, ///< To a place from which no burn leads into that hull.
    EP_STAGE_CLIMBING,
    EP_STAGE_FALLING,
    EP_STAGE_BRAKING,
    EP_STAGE_HOPPING,
    EP_STAGE_CLOSING, ///< On the outer end of the route.
    EP_STAGE_ENTERING,
    EP_STAGE_KEEPING,
    EP_STAGE_HOMING,
    EP_STAGE_COUNT,
} ep_stage;

enum {
    EP_MOST_WAYPOINTS = 5
};

/// Straight legs between a place on or in a hull and the clear space around it, in that hull's axes.
typedef struct ep_route {
    ep_id hull;
    ep_vec3 points[EP_MOST_WAYPOINTS]; ///< The innermost first.
    size_t count, next;
    ep_quat orientation; ///< Of the ship, all the way.
    double keep_out;     ///< The two cannot touch while their centres are farther apart than this.
    bool is_inertial;    ///< Its one point is in the frame's axes instead, and does not turn with the hull.
    size_t port, berth;  ///< The ship's and the hull's, for a docking.
} ep_route;

/// What was last seen of the target, in the frame that the autopilot names.
typedef struct ep_track_record {
    ep_point point;
    int64_t tick;
    double keep_out; ///< Of the target and the ship together.
} ep_track_record;

typedef struct ep_autopilot {
    // The order.
    ep_autopilot_mode mode;
    char frame[EP_FRAME_ID_SIZE]; ///< Of the body to orbit or land on, or of the track. Empty until it is known.
    ep_id target;
    bool needs_sensor; ///< In a world with sensors, it knows of the target only by the ship's own.
    double altitude;
    ep_plane_goal plane;
    ep_vec3 place; ///< A direction in the body's fixed frame, or an offset in the target's axes.
    bool has_place;
    double yaw_deg;
    double tolerance; ///< Metres from the place within which a landing has arrived.
    size_t port;      ///< The index of the target's port plus one, or 0 for any.

    // Its progress.
    ep_stage stage;
    int64_t wake;     ///< The tick at which it next acts, unless the ship is disturbed.
    ep_instant epoch; ///< Of the ship's course when it last acted, by which it knows that.
    int64_t deadline; ///< For a stage that is flown.
    uint64_t plans;
    uint64_t hasty_plans; ///< In a row, each within a second of the one before.
    int64_t planned_at;
    double needed;   ///< The change of speed that the last plan counted on.
    double strength; ///< And the ship's thrust over its dry mass, which damage and cargo change.
    ep_id maneuver;
    ep_id neighbour; ///< The hull that it has left.
    ep_track_record track;
    double arrival;  ///< The world time at which a transfer ends, or 0.
    ep_vec3 meeting; ///< Where the target was then to be.
    ep_ascent ascent;
    ep_landing_site site;
    double gate; ///< The radius at which braking ends, or 0 until there is a descent.
    int64_t next_trim;
    int64_t next_watch; ///< From then on it watches for the moment to brake.
    ep_vec3 trim;       ///< The velocity still to be gained.
    ep_hop hop;
    ep_route route;
} ep_autopilot;

enum {
    EP_AUTOPILOT_NUMBERS = 64
};

/// Lists every real number in it, for saving and checking them. Returns how many there are.
size_t ep_autopilot_numbers(ep_autopilot *pilot, double *numbers[EP_AUTOPILOT_NUMBERS]);

/// Whether its numbers are finite and moderate, and its route is one that can be followed.
bool ep_autopilot_is_valid(const ep_autopilot *pilot);

extern const char *const ep_autopilot_mode_names[];
extern const char *const ep_stage_names[EP_STAGE_COUNT];
