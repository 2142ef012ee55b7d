#include "sim/rules/safe_time.h"
#include "sim/base/assert.h"

#include <float.h>

/// Every boundary is taken to be nearer by this part of its distance, which is far more than rounding can move it.
static const double MARGIN = 1e-9;

typedef struct band {
    double inner, outer;
} band;

/// A course at one instant. Its point is solved for only if some boundary is near enough to need it.
typedef struct outlook {
    const ep_state *state;
    const ep_course *course;
    ep_instant now;
    double seconds; ///< Since the epoch.
    bool has_point;
    ep_point point;
} outlook;

static band band_of(const ep_body *child)
{
    double entry = EP_ENTER_AT * child->sphere;
    double outer = ep_conic_apoapsis(&child->orbit) + entry;
    return (band){.inner = child->orbit.periapsis - entry - MARGIN * outer, .outer = outer + MARGIN * outer};
}

bool ep_is_in_band(const ep_body *child, double distance)
{
    band limits = band_of(child);
    return distance >= limits.inner && distance <= limits.outer;
}

static outlook outlook_of(const ep_state *state, const ep_course *course, ep_instant now)
{
    return (outlook){.state = state,
                     .course = course,
                     .now = now,
                     .seconds = ep_seconds_between(course->epoch, now, ep_state_hz(state))};
}

/// Seconds by which rounding may blur the present, this far into the world's life.
static double blur(const outlook *view)
{
    return 8 * DBL_EPSILON * ep_instant_seconds(view->now, ep_state_hz(view->state));
}

static double shortened(const outlook *view, double wait)
{
    return ep_max(wait * (1 - MARGIN) - blur(view), 0);
}

double ep_time_to_cover(double gap, double speed, double acceleration)
{
    assert(gap >= 0 && speed >= 0 && acceleration >= 0);
    return 2 * gap / (speed + sqrt(speed * speed + 2 * acceleration * gap));
}

/// The gap to a child's sphere over an upper bound on the closing speed. The present speed would miss encounters.
static double time_to_close(outlook *view, ep_body *child)
{
    if (!view->has_point) {
        view->point = ep_course_at(view->course, ep_state_clock(view->state), view->now);
        view->has_point = true;
    }
    const ep_conic *own = &view->course->conic;
    const ep_conic *other = &child->orbit;
    ep_pose target = ep_frame_pose(&child->inertial, view->now);
    // The bounds hold for as long as the ship stays above this radius.
    double radius = ep_length(view->point.position);
    double lowest = ep_max(own->periapsis, radius / 2);
    double own_speed = ep_conic_speed_at(own, lowest) * (1 + MARGIN);
    double speed = own_speed + ep_conic_speed_at(other, other->periapsis);
    double gap = ep_distance(view->point.position, target.position) - EP_ENTER_AT * child->sphere -
                 MARGIN * (radius + ep_length(target.position)) - blur(view) * speed;
    if (!(gap > 0 && lowest > 0)) {
        return 0;
    }
    double pull = own->gm / (lowest * lowest) + other->gm / (other->periapsis * other->periapsis);
    double wait = ep_max(gap / speed, ep_time_to_cover(gap, ep_distance(view->point.velocity, target.velocity), pull));
    return lowest > own->periapsis ? ep_min(wait, lowest / own_speed) : wait;
}

static double time_to_child(outlook *view, ep_body *child)
{
    const ep_conic *conic = &view->course->conic;
    band limits = band_of(child);
    double wait = ep_max(ep_conic_wait_until_within(conic, view->seconds, limits.outer),
                         ep_conic_wait_until_beyond(conic, view->seconds, limits.inner));
    return wait * ep_state_hz(view->state) >= 2 ? wait : time_to_close(view, child);
}

static double time_in_sphere(outlook *view, const ep_body *centre)
{
    double exit = EP_LEAVE_AT * centre->sphere * (1 - MARGIN);
    double wait = ep_conic_wait_until_beyond(&view->course->conic, view->seconds, exit);
    for (size_t i = 0; i < centre->def->body_count; i++) {
        wait = ep_min(wait, time_to_child(view, &centre->children[i]));
    }
    return wait;
}

static double time_to_face(double position, double velocity)
{
    double gap = EP_SECTOR_EXIT * (1 - MARGIN) - (velocity > 0 ? position : -position);
    return velocity != 0 ? gap / fabs(velocity) : INFINITY;
}

/// When a straight path first comes within `radius` of the point at `offset` from it.
static double time_to_ball(ep_vec3 offset, ep_vec3 velocity, double radius)
{
    ep_vec3 heading = ep_unit(velocity);
    double along = ep_dot(offset, heading);
    double miss = ep_length(ep_flatten(offset, heading));
    if (ep_length(offset) <= radius) {
        return ep_is_zero(velocity) ? INFINITY : 0;
    }
    return along > 0 && miss < radius ? (along - sqrt((radius - miss) * (radius + miss))) / ep_length(velocity)
                                      : INFINITY;
}

static double time_in_sector(const outlook *view)
{
    ep_point point = ep_course_at(view->course, ep_state_clock(view->state), view->now);
    double wait = ep_min(
        time_to_face(point.position.x, point.velocity.x),
        ep_min(time_to_face(point.position.y, point.velocity.y), time_to_face(point.position.z, point.velocity.z)));
    ep_place centre = view->course->frame->place;
    ep_stars stars = {0};
    ep_universe_stars_near(view->state->universe, centre, EP_SECTOR_SIZE, &stars);
    EP_EACH (star, &stars) {
        ep_vec3 offset = ep_sub(ep_place_between(centre, star->place), point.position);
        // A centimetre covers the rounding of a sector's coordinates, around even the smallest system.
        wait = ep_min(wait, time_to_ball(offset, point.velocity, EP_ENTER_AT * star->reach * (1 + MARGIN) + 0.01));
    }
    free(stars.items);
    return wait;
}

double ep_time_to_boundary(const ep_state *state, const ep_course *course, ep_instant now)
{
    outlook view = outlook_of(state, course, now);
    const ep_body *centre = ep_centre_of(course->frame);
    return shortened(&view, centre != NULL ? time_in_sphere(&view, centre) : time_in_sector(&view));
}

double ep_time_to_radius(const ep_state *state, const ep_course *course, ep_instant now, double radius)
{
    outlook view = outlook_of(state, course, now);
    return shortened(&view, ep_conic_wait_until_within(&course->conic, view.seconds, radius * (1 + MARGIN)));
}
