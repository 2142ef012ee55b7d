#include "sim/rules/coast.h"

#include "sim/base/assert.h"
#include "sim/rules/activity.h"
#include "sim/rules/coast_floor.h"
#include "sim/rules/engine.h"
#include "sim/rules/maneuver.h"
#include "sim/rules/membership.h"

static bool sinks_between(const ep_state *state, const ep_entity *entity, ep_instant from, ep_instant until)
{
    const ep_course *course = &entity->course;
    double floor = ep_coast_floor(entity);
    int hz = ep_state_hz(state);
    return floor > 0 && ep_conic_wait_until_within(&course->conic, ep_seconds_between(course->epoch, from, hz),
                                                   floor) <= ep_seconds_between(from, until, hz);
}

static void change_motion(ep_state *state, ep_entity *entity, ep_motion motion, ep_instant at)
{
    ep_set_course(state, entity, motion, entity->course.frame, at, ep_point_at(state, entity, at));
    ep_rearm(state, entity, at);
}

void ep_coast(ep_state *state, ep_entity *entity)
{
    assert(entity->motion == EP_MOTION_COASTING);
    ep_instant from = ep_at_tick(state->tick - 1);
    for (;;) {
        ep_instant when;
        ep_maneuver *next = ep_next_maneuver(state, entity, &when);
        bool is_due = !ep_instant_before(ep_now(state), when);
        ep_instant until = is_due ? ep_later(from, when) : ep_now(state);
        if (sinks_between(state, entity, from, until)) {
            change_motion(state, entity, EP_MOTION_FLYING, from);
            return;
        }
        if (!is_due) {
            return;
        }
        ep_fire(state, entity, next, until);
        from = until;
    }
}

void ep_choose_motion(ep_state *state, ep_entity *entity)
{
    ep_instant now = ep_now(state);
    if (entity->motion == EP_MOTION_COASTING && (ep_is_powered(entity) || sinks_between(state, entity, now, now))) {
        change_motion(state, entity, EP_MOTION_FLYING, now);
    } else if (entity->motion == EP_MOTION_FLYING && !ep_is_powered(entity) &&
               ep_length(entity->course.point.position) >= ep_coast_floor(entity)) {
        change_motion(state, entity, EP_MOTION_COASTING, now);
        ep_linger_in_company(state, entity);
    }
}
