// From the ground, or from a fall, to a low orbit.
//
// The climb pitches over as its apoapsis rises, by a curve whose shape is chosen by rehearsal. It then coasts, and
// inserts itself into orbit by velocity-to-be-gained.
#pragma once

#include "sim/guidance/orbit_change.h"

typedef struct ep_ascent {
    ep_plane_goal plane;
    double start;    ///< The radius at which it set off.
    double apoapsis; ///< The radius that it climbs to.
    double shape;    ///< The pitch from the vertical is 90 degrees times the share of the climb to this power.
    bool is_inserting;
} ep_ascent;

typedef struct ep_ascent_step {
    ep_vec3 acceleration;
    ep_vec3 aim;  ///< Where the engine should point, even while it is off.
    bool is_low;  ///< So near its start that it must stay upright.
    bool is_done; ///< It is in orbit, or on a coast with time for an ordinary burn at the top.
} ep_ascent_step;

typedef struct ep_ascent_plan {
    ep_ascent ascent;
    double delta_v; ///< Up to `end`. Infinite if every climb meets the ground.
    double seconds;
    ep_point end;
} ep_ascent_plan;

/// The lowest orbit that is well clear of the air and the ground.
double ep_parking_radius(const ep_craft *craft);

ep_ascent_step ep_steer_ascent(const ep_craft *craft, ep_ascent *ascent, ep_point point);

/// The cheapest of several climbs, each rehearsed through the air and over the terrain. `craft` and `point` may be
/// those of a later time.
ep_ascent_plan ep_plan_ascent(const ep_craft *craft, ep_point point, double apoapsis, ep_plane_goal plane);

/// The cost of a circular orbit at the top of the coast that a climb ends on.
double ep_cost_to_circularise(const ep_craft *craft, ep_point end);

/// Seconds until the ground beneath `position` is best placed for a launch into the plane of `pole`.
double ep_wait_for_launch(const ep_craft *craft, ep_vec3 position, ep_vec3 pole);
