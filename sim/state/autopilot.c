#include "sim/state/autopilot.h"

#include "sim/base/memory.h"

const char *const ep_autopilot_mode_names[] = {"", "none", "orbit", "land", "dock", "approach", "ram", NULL};

const char *const ep_stage_names[EP_STAGE_COUNT] = {
    [EP_STAGE_QUEUED] = "queued",   [EP_STAGE_WAITING] = "waiting",   [EP_STAGE_BURNING] = "burning",
    [EP_STAGE_LEAVING] = "leaving", [EP_STAGE_PARTING] = "parting",   [EP_STAGE_CLIMBING] = "climbing",
    [EP_STAGE_FALLING] = "falling", [EP_STAGE_BRAKING] = "braking",   [EP_STAGE_HOPPING] = "hopping",
    [EP_STAGE_CLOSING] = "closing", [EP_STAGE_ENTERING] = "entering", [EP_STAGE_KEEPING] = "keeping",
    [EP_STAGE_HOMING] = "homing",
};

size_t ep_autopilot_numbers(ep_autopilot *pilot, double *numbers[EP_AUTOPILOT_NUMBERS])
{
    ep_route *route = &pilot->route;
    // This order is saved.
    double *const scalars[] = {
        &pilot->altitude,       &pilot->plane.inclination_deg,
        &pilot->yaw_deg,        &pilot->tolerance,
        &pilot->epoch.fraction, &pilot->track.keep_out,
        &pilot->needed,         &pilot->strength,
        &pilot->arrival,        &pilot->ascent.plane.inclination_deg,
        &pilot->ascent.start,   &pilot->ascent.apoapsis,
        &pilot->ascent.shape,   &pilot->site.contact,
        &pilot->site.sink,      &pilot->gate,
        &pilot->hop.height,     &pilot->hop.speed,
        &route->keep_out,       &route->orientation.w,
        &route->orientation.x,  &route->orientation.y,
        &route->orientation.z,
    };
    ep_vec3 *const vectors[] = {
        &pilot->plane.pole,
        &pilot->place,
        &pilot->track.point.position,
        &pilot->track.point.velocity,
        &pilot->meeting,
        &pilot->ascent.plane.pole,
        &pilot->site.up,
        &pilot->trim,
    };
    _Static_assert(EP_COUNT(scalars) + 3 * (EP_COUNT(vectors) + EP_MOST_WAYPOINTS) <= EP_AUTOPILOT_NUMBERS, "no room");
    size_t count = 0;
    for (size_t i = 0; i < EP_COUNT(scalars); i++) {
        numbers[count++] = scalars[i];
    }
    for (size_t i = 0; i < EP_COUNT(vectors) + route->count; i++) {
        ep_vec3 *vector = i < EP_COUNT(vectors) ? vectors[i] : &route->points[i - EP_COUNT(vectors)];
        numbers[count++] = &vector->x;
        numbers[count++] = &vector->y;
        numbers[count++] = &vector->z;
    }
    return count;
}

bool ep_autopilot_is_valid(const ep_autopilot *pilot)
{
    static const double HUGE_NUMBER = 1e40;
    double *numbers[EP_AUTOPILOT_NUMBERS];
    size_t count = ep_autopilot_numbers((ep_autopilot *)pilot, numbers);
    for (size_t i = 0; i < count; i++) {
        if (!(fabs(*numbers[i]) <= HUGE_NUMBER)) {
            return false;
        }
    }
    bool follows_route = pilot->stage == EP_STAGE_LEAVING || pilot->stage == EP_STAGE_PARTING ||
                         (pilot->stage >= EP_STAGE_CLOSING && pilot->stage <= EP_STAGE_KEEPING);
    bool has_target = pilot->mode >= EP_AUTOPILOT_DOCK || (pilot->mode == EP_AUTOPILOT_LAND && !pilot->has_place);
    return pilot->mode > EP_AUTOPILOT_NONE && has_target == (pilot->target != 0) &&
           (has_target || pilot->stage < EP_STAGE_CLOSING) &&
           (!follows_route || pilot->route.next < pilot->route.count);
}
