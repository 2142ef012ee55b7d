// Flying a plan by the world's own rules before it is offered, and warning of what it meets.
#pragma once

#include "sim/plan/forecast.h"

/// The path of a ship of this class that has nothing queued, and is on `course` from `from` on. It goes as far as
/// `until`, or if that is never, until it settles.
ep_forecast ep_rehearse_coast(const ep_state *state, const ep_class_def *class, const ep_course *course,
                              ep_instant from, ep_instant until, int *work);

/// Adds a warning, unless the plan has one of that kind.
__attribute__((format(printf, 4, 5))) void ep_warn(ep_plan *plan, ep_warning_kind kind, double time, const char *format,
                                                   ...);

/// Warns if the `course` on which a plan leaves the ship comes down, or changes sphere, within one orbit.
void ep_warn_of_aftermath(const ep_state *state, const ep_class_def *class, const ep_course *course, ep_plan *plan);

/// The name of the body whose sphere `frame` is, or words for the space between the stars.
const char *ep_sphere_label(const ep_frame *frame);
