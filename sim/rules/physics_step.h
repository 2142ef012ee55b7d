// Contact worlds: one for each surface frame or interior in which something is moving.
#pragma once

#include "sim/state/state.h"

/// The steps that each takes in a tick.
int ep_contact_steps(const ep_state *state);

/// Gathers and solves one step of a frame's contact world, and adds the results to the workspace's. It writes only to
/// the workspace, the frame and the props and characters in that, and reads no other frame's. So threads that have a
/// workspace each may solve different frames at once. If it `may_share`, nobody else is using the workspace's threads.
void ep_solve_contact_world(ep_state *state, struct ep_workspace *workspace, ep_frame *frame, int step, bool may_share);

/// Takes the workspace's results, in order: it moves each thing, and raises its events.
void ep_commit_contact_worlds(ep_state *state, struct ep_workspace *workspace);

/// Sets a resting prop or character moving.
void ep_wake(ep_state *state, ep_entity *entity);

/// Stops a loose prop or character where it is, with a motion that contact cannot change.
void ep_hold_still(ep_state *state, ep_entity *entity, ep_motion motion);

/// Wakes whatever could be touching a ball in a frame.
void ep_wake_near(ep_state *state, ep_frame *frame, ep_vec3 position, double radius);

/// Wakes whatever could be resting on an entity.
void ep_wake_around(ep_state *state, const ep_entity *entity);

/// A character's orientation once it has turned toward upright for so long.
ep_quat ep_righted(ep_quat orientation, ep_vec3 up, double seconds);
