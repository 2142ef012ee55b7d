#include "sim/universe/body.h"

ep_body *ep_body_of(const ep_frame *frame)
{
    while (frame != NULL && ep_centre_of(frame) == NULL) {
        frame = frame->parent;
    }
    return frame != NULL ? frame->source : NULL;
}

const char *ep_body_label(const ep_body *body)
{
    return body->def->name != NULL ? body->def->name : body->inertial.id;
}

double ep_body_top(const ep_body *body)
{
    return body->def->radius + ep_max(body->air_ceiling, body->terrain.highest);
}

double ep_body_spin(const ep_body *body)
{
    return body->def->rotation_period != 0 ? EP_TAU / body->def->rotation_period : 0;
}

ep_vec3 ep_body_wind(const ep_body *body, ep_vec3 position)
{
    return ep_cross(ep_scale(EP_UP, ep_body_spin(body)), position);
}

double ep_body_air(const ep_body *body, double distance)
{
    const ep_atmosphere_def *air = body->def->atmosphere;
    double altitude = distance - body->def->radius;
    if (air == NULL || altitude >= body->air_ceiling) {
        return 0;
    }
    // Air thickens below the datum too, but not without bound.
    return air->density * ep_exp(ep_min(-altitude / air->scale_height, 10));
}

ep_pose ep_body_inertial_pose(void *source, ep_instant at)
{
    const ep_body *body = source;
    ep_point point = ep_clock_solve(body->clock, &body->orbit, ep_at_tick(0), at);
    return (ep_pose){.position = point.position, .velocity = point.velocity, .orientation = body->tilt};
}

ep_pose ep_body_fixed_pose(void *source, ep_instant at)
{
    const ep_body *body = source;
    double degrees = body->def->prime_meridian_deg;
    double period = body->def->rotation_period;
    if (period != 0) {
        // Whole turns go before the part of a second is added, so the ground moves as smoothly in any year.
        int hz = body->clock->tick_hz;
        int64_t seconds = at.tick / hz;
        double rest = ep_seconds_between(ep_at_tick(seconds * hz), at, hz);
        degrees += 360 * ((fmod((double)seconds, period) + rest) / period);
    }
    return (ep_pose){.orientation = ep_turn_deg(EP_UP, degrees), .angular_velocity = {0, ep_body_spin(body), 0}};
}
