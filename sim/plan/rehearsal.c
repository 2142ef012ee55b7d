#include "sim/plan/rehearsal.h"

#include "sim/base/text.h"

#include <stdarg.h>
#include <stdio.h>

ep_forecast ep_rehearse_coast(const ep_state *state, const ep_class_def *class, const ep_course *course,
                              ep_instant from, ep_instant until, int *work)
{
    ep_state then = {.universe = state->universe, .tick = from.tick};
    ep_entity ship = {.id = 1,
                      .class = class,
                      .cold = &ep_no_cold,
                      .motion = EP_MOTION_COASTING,
                      .course = *course,
                      .attitude.orientation = EP_IDENTITY};
    ep_forecast_options options = {0};
    options.work = work;
    if (until.tick != EP_NEVER) {
        options.duration = ep_max(ep_seconds_between(ep_now(&then), until, ep_state_hz(state)), 1e-9);
    }
    return ep_forecast_of(&then, &ship, options);
}

void ep_warn(ep_plan *plan, ep_warning_kind kind, double time, const char *format, ...)
{
    for (size_t i = 0; i < plan->warning_count; i++) {
        if (plan->warnings[i].kind == kind) {
            return;
        }
    }
    ep_plan_warning *warning = &plan->warnings[plan->warning_count++];
    *warning = (ep_plan_warning){.kind = kind, .time = time};
    va_list values;
    va_start(values, format);
    (void)vsnprintf(warning->message, sizeof warning->message, format, values);
    va_end(values);
}

const char *ep_sphere_label(const ep_frame *frame)
{
    return ep_body_of(frame) != NULL ? ep_body_label(ep_body_of(frame)) : "interstellar space";
}

void ep_warn_of_aftermath(const ep_state *state, const ep_class_def *class, const ep_course *course, ep_plan *plan)
{
    if (!ep_course_is_conic(course)) {
        return;
    }
    int hz = ep_state_hz(state);
    int work = EP_MAX_PLAN_WORK;
    ep_forecast forecast = ep_rehearse_coast(state, class, course, course->epoch, EP_NEVER_INSTANT, &work);
    const ep_leg *first = forecast.legs.items;
    const ep_leg *last = ep_last_leg(&forecast);
    if (last != first) {
        ep_warn(plan, EP_WARNING_SPHERE, ep_instant_seconds(first->end, hz), "afterwards the ship passes into %s%s",
                ep_body_of(first[1].course.frame) != NULL ? "the sphere of " : "",
                ep_sphere_label(first[1].course.frame));
    }
    if (last->reason == EP_END_DESCENT) {
        ep_warn(plan, EP_WARNING_DESCENT, ep_instant_seconds(last->end, hz),
                "afterwards the ship meets the air or the ground of %s", ep_sphere_label(last->course.frame));
    } else if (last == first && last->reason == EP_END_LIMIT) {
        ep_warn(plan, EP_WARNING_UNCHECKED, ep_instant_seconds(last->end, hz),
                "one query can follow the last orbit no further");
    }
    free(forecast.legs.items);
}
