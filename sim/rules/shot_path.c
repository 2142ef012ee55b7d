#include "sim/rules/shot_path.h"

#include "sim/rules/gravity.h"
#include "sim/rules/ground_sweep.h"
#include "sim/state/hitboxes.h"

enum {
    LEGS_A_SECOND = 4
};

ep_frame *ep_leave_volumes(ep_frame *frame, ep_instant at, ep_pose *pose)
{
    while (ep_host_of(frame) != NULL && !ep_model_holds(ep_model_of(ep_host_of(frame)->class), pose->position, 0)) {
        *pose = ep_reframe(*pose, frame, frame->parent, at);
        frame = frame->parent;
    }
    return frame;
}

ep_shot_course ep_shot_course_from(ep_state *state, ep_frame *frame, ep_instant at, ep_point point)
{
    ep_pose pose = ep_pose_of(point);
    frame = ep_leave_volumes(frame, at, &pose);
    ep_shot_course course = {.epoch = at};
    if (ep_host_of(frame) != NULL) {
        ep_pull pull = ep_pull_in(frame);
        course.host = ep_host_of(frame)->id;
        course.gravity = pull.uniform.acceleration;
        course.spin = pull.spin.y;
    } else {
        pose = ep_reframe(pose, frame, ep_sphere_of(frame), at);
        course.sphere = ep_shot_sphere_index(&state->shots, ep_sphere_of(frame));
    }
    course.point = (ep_point){.position = pose.position, .velocity = ep_limited(pose.velocity, 2 * EP_MAX_SPEED)};
    return course;
}

ep_frame *ep_shot_frame(const ep_state *state, const ep_shot_course *course)
{
    if (course->host == 0) {
        return state->shots.spheres.items[course->sphere].frame;
    }
    ep_entity *host = ep_entities_get(&state->entities, course->host);
    return host != NULL && host->class->interior != NULL ? &host->interior->frame : NULL;
}

ep_point ep_shot_aboard(const ep_shot_course *course, double seconds)
{
    // In a spun ring it flies straight, while the ring turns under it.
    ep_vec3 spin = ep_scale(EP_UP, course->spin);
    ep_quat turn = ep_spin(EP_IDENTITY, spin, -seconds);
    ep_vec3 velocity = ep_add(course->point.velocity, ep_cross(spin, course->point.position));
    ep_vec3 position = ep_rotate(turn, ep_add_scaled(course->point.position, velocity, seconds));
    velocity = ep_sub(ep_rotate(turn, velocity), ep_cross(spin, position));
    return (ep_point){.position = ep_add_scaled(position, course->gravity, seconds * seconds / 2),
                      .velocity = ep_add_scaled(velocity, course->gravity, seconds)};
}

static ep_vec3 fixed_position(ep_body *body, const ep_shot_leg *leg, double seconds)
{
    ep_quat axes =
        ep_spin(ep_body_fixed_pose(body, leg->start).orientation, ep_scale(EP_UP, ep_body_spin(body)), seconds);
    return ep_unrotate(axes, ep_leg_position(leg, seconds));
}

/// Terrain is costly, so it is swept once for the whole leg.
static double landing_of(const ep_state *state, ep_body *body, const ep_shot_leg *leg)
{
    double seconds = ep_seconds_between(leg->start, ep_at_tick(leg->last_tick), ep_state_hz(state));
    double travel = (ep_length(leg->velocity) + ep_length(leg->half_gravity) * seconds) * seconds;
    if (body->parent == NULL || ep_length(leg->position) - travel > body->def->radius + body->terrain.highest) {
        return INFINITY;
    }
    ep_arc arc = {.start = fixed_position(body, leg, 0),
                  .middle = fixed_position(body, leg, seconds / 2),
                  .end = fixed_position(body, leg, seconds)};
    double touch = ep_sweep_ground(state->universe, body, &arc);
    return isfinite(touch) ? touch * seconds : INFINITY;
}

void ep_start_leg(const ep_state *state, ep_shot *shot, ep_frame *frame)
{
    int64_t ticks = (ep_state_hz(state) + LEGS_A_SECOND - 1) / LEGS_A_SECOND;
    ep_instant epoch = shot->course.epoch;
    int64_t first = epoch.tick + (state->tick - 1 - epoch.tick) / ticks * ticks;
    ep_shot_leg *leg = &shot->leg;
    *leg = (ep_shot_leg){.last_tick = first + ticks,
                         .patches = state->patches,
                         .start = ep_later(epoch, ep_at_tick(first)),
                         .landing = INFINITY};
    ep_point point = shot->course.point;
    if (first > epoch.tick) {
        ep_course course = ep_course_falling(frame, epoch, point);
        point = ep_course_at(&course, ep_state_clock(state), leg->start);
    }
    leg->position = point.position;
    leg->velocity = point.velocity;
    ep_body *centre = ep_centre_of(frame);
    if (centre != NULL) {
        leg->half_gravity = ep_scale(ep_body_gravity(centre, point.position), 0.5);
        leg->landing = landing_of(state, centre, leg);
    }
}

void ep_announce_shot(ep_state *state, ep_event_kind kind, const ep_shot *shot, const ep_shot_course *course,
                      const ep_frame *frame)
{
    const ep_entity *shooter = ep_entities_get(&state->entities, shot->shooter);
    ep_event *event = ep_raise(state, kind, shooter, ep_now(state));
    event->at = course->epoch;
    if (shooter == NULL) {
        event->signature = 1;
    }
    memcpy(event->frame, frame->id, sizeof event->frame);
    event->entity = shot->shooter;
    event->shot = shot->id;
    event->weapon = ep_event_text(state, shot->weapon);
    event->position = course->point.position;
    event->velocity = course->point.velocity;
    event->gravity = course->gravity;
    event->spin = ep_scale(EP_UP, course->spin);
    event->until = ep_instant_seconds(shot->expiry, ep_state_hz(state));
}
