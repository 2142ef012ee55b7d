// A course: a position and a velocity at an epoch, and the path that gravity alone makes of them.
//
// It is always evaluated from its epoch, never from an earlier answer, so stepping and jumping agree bit for bit.
#pragma once

#include "sim/universe/body.h"

typedef struct ep_course {
    ep_frame *frame;
    ep_instant epoch;
    ep_point point;
    ep_conic conic; ///< Derived. Its `gm` is 0 where the path is taken to be straight.
} ep_course;

/// A course that follows the frame's gravity, if the frame is one in which things orbit.
ep_course ep_course_falling(ep_frame *frame, ep_instant epoch, ep_point point);

static inline ep_course ep_course_straight(ep_frame *frame, ep_instant epoch, ep_point point)
{
    return (ep_course){.frame = frame, .epoch = epoch, .point = point};
}

static inline bool ep_course_is_conic(const ep_course *course)
{
    return course->conic.gm > 0;
}

/// For an instant that is not the epoch.
ep_point ep_course_beyond(const ep_course *course, ep_clock *clock, ep_instant at);

EP_INLINE ep_point ep_course_at(const ep_course *course, ep_clock *clock, ep_instant at)
{
    return ep_instant_equal(at, course->epoch) ? course->point : ep_course_beyond(course, clock, at);
}

/// The elements of the course at an instant, where it is at `position`. False if it is no conic.
bool ep_course_orbit(const ep_course *course, ep_vec3 position, ep_orbit *orbit);
