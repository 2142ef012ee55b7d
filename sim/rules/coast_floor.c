#include "sim/rules/coast_floor.h"

#include "sim/rules/engine.h"
#include "sim/rules/membership.h"

double ep_floor_for(const ep_class_def *class, const ep_frame *frame)
{
    // With room to spare, so that it is already flying when it comes to the highest ground, or to what stands there.
    const ep_body *body = ep_centre_of(frame);
    return body != NULL && body->def->radius > 0 ? ep_body_top(body) + 2 * ep_class_reach(class) + EP_NEAR_GROUND : 0;
}

double ep_coast_floor(const ep_entity *entity)
{
    const ep_body *body = ep_centre_of(entity->course.frame);
    double floor = ep_floor_for(entity->class, entity->course.frame);
    return body != NULL && ep_can_hover(entity, body) ? ep_max(floor, ep_hover_ceiling(body)) : floor;
}
