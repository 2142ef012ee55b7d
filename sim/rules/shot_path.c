#include "sim/rules/shot_path.h"

#include "sim/rules/gathering.h"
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

static double travel_of(const ep_shot_leg *leg)
{
    return (ep_length(leg->velocity) + ep_length(leg->half_gravity) * leg->seconds) * leg->seconds;
}

void ep_sweep_leg(const ep_state *state, ep_shot_leg *leg, ep_body *body, double seconds)
{
    // Terrain is costly, and a shot in a crowd does not get far.
    static const double FIRST_SHARE = 0.24;
    ep_arc arc = {.start = fixed_position(body, leg, 0),
                  .middle = fixed_position(body, leg, leg->seconds / 2),
                  .end = fixed_position(body, leg, leg->seconds)};
    ep_sweep_progress progress = {.swept = leg->swept, .wanted = ep_max(FIRST_SHARE, 1.5 * seconds / leg->seconds)};
    double touch = ep_sweep_ground_on(state->universe, body, &arc, &progress);
    leg->swept = progress.swept;
    leg->landing = isfinite(touch) ? touch * leg->seconds : INFINITY;
}

void ep_start_leg(const ep_state *state, ep_shot *shot, ep_frame *frame)
{
    int64_t ticks = (ep_state_hz(state) + LEGS_A_SECOND - 1) / LEGS_A_SECOND;
    ep_instant epoch = shot->course.epoch;
    int64_t first = epoch.tick + (state->tick - 1 - epoch.tick) / ticks * ticks;
    ep_shot_leg *leg = &shot->leg;
    *leg = (ep_shot_leg){.last_tick = first + ticks,
                         .patches = state->patches,
                         .sphere = shot->course.sphere,
                         .swept = 1,
                         .start = ep_later(epoch, ep_at_tick(first)),
                         .landing = INFINITY};
    ep_point point = shot->course.point;
    if (first > epoch.tick) {
        ep_course course = ep_course_falling(frame, epoch, point);
        point = ep_course_at(&course, ep_state_clock(state), leg->start);
    }
    leg->seconds = ep_seconds_between(leg->start, ep_at_tick(leg->last_tick), ep_state_hz(state));
    leg->position = point.position;
    leg->velocity = point.velocity;
    ep_body *centre = ep_centre_of(frame);
    if (centre == NULL) {
        return;
    }
    leg->half_gravity = ep_scale(ep_body_gravity(centre, point.position), 0.5);
    double distance = ep_length(leg->position);
    double travel = travel_of(leg);
    if (centre->parent != NULL && distance - travel <= centre->def->radius + centre->terrain.highest) {
        leg->swept = 0;
    } else if (ep_is_open_space(centre, distance - travel, distance + travel)) {
        leg->cruises_until = leg->last_tick < shot->expiry.tick ? leg->last_tick : shot->expiry.tick;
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
