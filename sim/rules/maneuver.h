// The queue of maneuvers: arming the first, firing each at its instant, and failing those that cannot happen.
//
// A timed maneuver fires at its time, wherever it is in the queue. Any other waits until it is the first.
#pragma once

#include "sim/state/state.h"

/// When `maneuver` would be due if it were armed at `at`. It fails if the trigger can never come true.
bool ep_maneuver_solve(const ep_state *state, const ep_entity *entity, const ep_maneuver *maneuver, ep_instant at,
                       ep_instant *due, ep_error *error);

/// Arms the first maneuver afresh. Call it after each change to the course or to the head of the queue.
void ep_rearm(ep_state *state, ep_entity *entity, ep_instant at);

/// The maneuver that acts first, and when, or NULL and never.
ep_maneuver *ep_next_maneuver(const ep_state *state, const ep_entity *entity, ep_instant *when);

/// Applies an impulse, or begins a finite burn, or raises the reason why it cannot.
void ep_fire(ep_state *state, ep_entity *entity, ep_maneuver *maneuver, ep_instant at);

/// Fires whatever is due by the present tick boundary, at that boundary.
void ep_fire_due(ep_state *state, ep_entity *entity);

/// Takes a maneuver out of the queue, which ends its burn, and arms the next.
void ep_drop_maneuver(ep_state *state, ep_entity *entity, ep_maneuver *maneuver, ep_instant at);

void ep_clear_maneuvers(ep_state *state, ep_entity *entity);

/// Ends the finite burn under way: as done, or with `failure` if that is not NULL.
void ep_end_burn(ep_state *state, ep_entity *entity, const ep_error *failure);

/// Whether the entity has the propellant for this change of speed.
bool ep_check_propellant(const ep_entity *entity, double delta_v, ep_error *error);
/// Refuses a burn by an entity whose thrust is scaled to 0, or a finite one if its torque is.
bool ep_check_engines(const ep_entity *entity, bool is_finite, ep_error *error);

/// The force times time that this change of speed takes, as the ship grows lighter.
double ep_impulse_for(const ep_entity *entity, double delta_v);

/// Seconds before it lights at which a finite burn starts to turn the hull. They are enough for half a turn.
double ep_burn_notice(const ep_entity *entity);
