// How long a course is sure to stay in its frame. Every answer here may be too short, and never too long.
#pragma once

#include "sim/state/state.h"

/// Seconds from `now` in which no sphere, system or sector boundary can be crossed. Infinite if none ever can.
double ep_time_to_boundary(const ep_state *state, const ep_course *course, ep_instant now);

/// Seconds from `now` before a conic can be within `radius` of its centre.
double ep_time_to_radius(const ep_state *state, const ep_course *course, ep_instant now, double radius);

/// Whether a point this far from the centre could be inside the entry radius of `child`, wherever that is.
bool ep_is_in_band(const ep_body *child, double distance);

/// How far from its centre, along any axis, a sector is left.
#define EP_SECTOR_EXIT (EP_LEAVE_AT * EP_SECTOR_SIZE / 2)

/// The least time to cover `gap`, from a closing speed of at most `speed` that grows by at most `acceleration`.
double ep_time_to_cover(double gap, double speed, double acceleration);
