#include "sim/state/course.h"

#include "sim/orbit/elements.h"

/// Metres. Nearer than this to a point mass, a position has no usable direction.
static const double CENTRE = 1e-6;

ep_course ep_course_falling(ep_frame *frame, ep_instant epoch, ep_point point)
{
    ep_course course = ep_course_straight(frame, epoch, point);
    const ep_body *centre = ep_centre_of(frame);
    if (centre != NULL) {
        point.position = ep_length(point.position) > CENTRE ? point.position : ep_scale(EP_RIGHT, CENTRE);
        course.conic = ep_conic_through(centre->def->gm, point);
    }
    return course;
}

ep_point ep_course_beyond(const ep_course *course, ep_clock *clock, ep_instant at)
{
    if (ep_course_is_conic(course)) {
        return ep_clock_solve(clock, &course->conic, course->epoch, at);
    }
    double seconds = ep_seconds_between(course->epoch, at, clock->tick_hz);
    return (ep_point){.position = ep_add_scaled(course->point.position, course->point.velocity, seconds),
                      .velocity = course->point.velocity};
}

bool ep_course_orbit(const ep_course *course, ep_vec3 position, ep_orbit *orbit)
{
    *orbit = ep_course_is_conic(course) ? ep_elements_of(&course->conic, position) : (ep_orbit){0};
    return ep_course_is_conic(course);
}
