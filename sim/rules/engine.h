// What the engines do: the throttle that the pilot, flight assist or a finite burn sets, and what it costs.
#pragma once

#include "sim/state/state.h"

/// Metres above a body's highest ground within which flight assist flies by the ground.
#define EP_ASSIST_HEIGHT 20000.0

/// How a hull moves over the ground and what pulls on it there, in its own axes.
typedef struct ep_hover {
    ep_vec3 drift, pull;
} ep_hover;

/// The hover of a hull at a pose in axes whose +Y is the body's pole, given its velocity over the ground.
ep_hover ep_hover_at(const ep_body *body, ep_vec3 position, ep_vec3 ground_velocity, ep_quat orientation);

/// Whether flight assist flies this entity by the ground when it is low enough over `body`.
bool ep_can_hover(const ep_entity *entity, const ep_body *body);
double ep_hover_ceiling(const ep_body *body);

/// The force in the hull's axes that the controls ask for. `hover` is NULL unless assist flies by the ground.
ep_vec3 ep_asked_force(const ep_entity *entity, const ep_hover *hover, int tick_hz);

/// Whether the controls or a burn have the engines running, wherever the ship is.
bool ep_is_powered(const ep_entity *entity);

/// Lights a finite burn once its time has come and the hull points its way.
void ep_ignite(ep_state *state, ep_entity *entity);

/// Runs the engines of a flying hull for the tick that starts at `pose`. Returns their mean acceleration in its axes.
ep_vec3 ep_run_engines(ep_state *state, ep_entity *entity, ep_pose pose);

/// Ends a finite burn that is done, dry, grounded or disabled.
void ep_check_burn(ep_state *state, ep_entity *entity);
