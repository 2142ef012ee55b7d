// What an autopilot sees as it acts, and the controls that it acts through. They are a pilot's own.
#pragma once

#include "sim/state/autopilot.h"
#include "sim/state/state.h"

typedef struct ep_cockpit {
    ep_state *state;
    ep_entity *ship;
    ep_autopilot *pilot; ///< The ship's, or one that it is about to be given.
    ep_frame *space;     ///< The inertial frame that all here is in.
    ep_pose pose;
    ep_craft craft;
    ep_entity *target;   ///< NULL while it is not sensed, so that nothing of it can leak.
    ep_pose target_pose; ///< While it is not sensed, where its last track leads.
    ep_vec3 target_acceleration;

    // The outcome, besides changes to `pilot`.
    bool has_burn;
    ep_next_burn burn;
    bool has_arrived;
    bool needs_plan;
    uint64_t steps;
    ep_error *error;
} ep_cockpit;

/// Fills in the rest from its state, ship, pilot and error. It fails if the target is lost.
bool ep_enter_cockpit(ep_cockpit *cockpit);

/// Adds the steps so far to the world's measure of work, and starts their count again.
void ep_charge_steps(ep_cockpit *cockpit);

/// Starts the track of the pilot's target from where it is now.
void ep_start_track(ep_state *state, const ep_entity *ship, ep_autopilot *pilot);

/// Fills in the error of a target that is needed and is not sensed, and is false.
bool ep_lose_target(const ep_cockpit *cockpit);

/// The two cannot touch while their centres are farther apart than this.
double ep_keep_out_radius(const ep_entity *ship, const ep_entity *hull);

/// Fills the empty `others` with the ships in flight here whose autopilots are between two stages, in no set order.
void ep_find_traffic(const ep_cockpit *cockpit, ep_stage first, ep_stage last, ep_entities *others);

/// A hull's acceleration if it keeps to its coast or its ground.
ep_vec3 ep_steady_acceleration(const ep_cockpit *cockpit, ep_entity *hull, ep_pose pose);

/// Whether it stands on a body, or is aboard something that does.
static inline bool ep_is_grounded(ep_entity *entity)
{
    return ep_outermost(entity)->course.frame->kind == EP_FRAME_SURFACE;
}

/// The tick that is at least one, and about so many seconds, ahead.
int64_t ep_tick_after(const ep_cockpit *cockpit, double seconds);

/// Starts a stage that is flown from the next tick on, and is taken to be stuck long after `seconds`.
void ep_begin_stage(ep_cockpit *cockpit, ep_stage stage, double seconds);

typedef struct ep_orders {
    ep_vec3 acceleration;
    ep_quat attitude;
    ep_vec3 spin;
    bool is_urgent; ///< It turns as fast as its torque allows.
} ep_orders;

/// Sets the controls for the next tick, and returns the acceleration that they will give.
ep_vec3 ep_set_helm(ep_cockpit *cockpit, ep_orders orders);

/// The ship's attitude, turned the shortest way to point one of its axes along a vector.
ep_quat ep_pointing(const ep_cockpit *cockpit, ep_vec3 axis, ep_vec3 along);

/// The axis along which it pushes hardest.
ep_vec3 ep_main_axis(const ep_craft *craft);

/// Shuts the engines down and stops any turn. Once it has, a ship that coasts or stands sleeps until `tick`.
void ep_idle_until(ep_cockpit *cockpit, int64_t tick);
