#include "sim/rules/hits.h"

#include "sim/rules/activity.h"
#include "sim/rules/maneuver.h"
#include "sim/rules/physics_step.h"

void ep_raise_hit(ep_state *state, const ep_hit *hit)
{
    const ep_strike *strike = &hit->strike;
    const ep_entity *victim = ep_entities_get(&state->entities, strike->victim);
    const ep_frame *frame = victim != NULL ? victim->course.frame : &strike->ground->fixed;
    ep_pose pose = EP_REST_POSE;
    if (victim != NULL && victim->interior != NULL && ep_frame_is_within(hit->from, &victim->interior->frame)) {
        // What goes on in a cabin stays there.
        frame = &victim->interior->frame;
    } else if (victim != NULL) {
        int hz = ep_state_hz(state);
        pose =
            ep_pose_before(ep_steady_pose_of(state, victim, 1.0 / hz), ep_seconds_between(hit->at, ep_now(state), hz));
    }
    ep_event *event = ep_raise(state, EP_EVENT_HIT, victim, ep_now(state));
    event->at = hit->at;
    memcpy(event->frame, frame->id, sizeof event->frame);
    ep_format(event->account, sizeof event->account, "%s", hit->account != NULL ? hit->account : "");
    event->entity = strike->victim;
    event->other = hit->shooter;
    event->shot = hit->shot;
    event->weapon = ep_event_text(state, hit->weapon);
    event->part = ep_event_text(state, strike->part);
    event->position = event->point = ep_add(pose.position, ep_rotate(pose.orientation, strike->point));
    event->normal = ep_rotate(pose.orientation, strike->normal);
    event->speed = ep_length(strike->velocity);
}

void ep_push_victim(ep_state *state, const ep_strike *strike, double mass)
{
    ep_entity *prop = ep_entities_get(&state->entities, strike->victim);
    if (prop == NULL || prop->class->kind != EP_CLASS_PROP || mass == 0 ||
        !(ep_is_loose(prop) || ep_is_in_space(prop))) {
        return;
    }
    double inverse_mass = 1 / ep_entity_mass(prop);
    ep_vec3 direction = ep_unit(strike->velocity);
    ep_vec3 lever = ep_cross(strike->point, direction);
    ep_vec3 turn = ep_scale(ep_multiply(lever, ep_model_of(prop->class)->inverse_inertia), inverse_mass);
    double impulse = ep_length(strike->velocity) / (1 / mass + inverse_mass + ep_dot(lever, turn));
    ep_pose pose = ep_pose_now(state, prop);
    pose.velocity = ep_add_scaled(pose.velocity, ep_rotate(pose.orientation, direction), impulse * inverse_mass);
    pose.angular_velocity = ep_add_scaled(pose.angular_velocity, ep_rotate(pose.orientation, turn), impulse);
    ep_set_pose(state, prop, prop->motion, prop->course.frame, pose);
    ep_wake(state, prop);
    ep_rearm(state, prop, ep_now(state));
    ep_linger_in_company(state, prop);
    ep_schedule_now(state, prop);
}
