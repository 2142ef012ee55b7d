// When a trigger comes true: solved for on a conic, and watched for in flight.
#pragma once

#include "sim/state/entity.h"

/// Whether the armed trigger is a point of an orbit, rather than a time or the edge of a sphere.
bool ep_trigger_is_on_orbit(const ep_armed_trigger *armed);

/// Whether the armed trigger applies in `frame`, rather than waiting for another body's.
bool ep_trigger_applies_in(const ep_armed_trigger *armed, const ep_frame *frame);

/// The first arrival at a point of the orbit strictly after `from`. One within 1e-9 rad counts as passed.
bool ep_trigger_solve(const ep_armed_trigger *armed, const ep_course *course, int tick_hz, ep_instant from,
                      ep_instant *arrival, ep_error *error);

/// How far from `before` to `after` a step of flight passes a point of the orbit, in (0, 1], or else 0.
double ep_trigger_crossing(const ep_armed_trigger *armed, const ep_body *centre, ep_point before, ep_point after);

/// Whether a change of frame is the entry or exit that the armed trigger waits for.
bool ep_trigger_is_met_by(const ep_armed_trigger *armed, const ep_frame *from, const ep_frame *to);
