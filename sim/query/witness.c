#include "sim/query/witness.h"

#include "sim/base/interior_id.h"
#include "sim/lookup/privacy.h"
#include "sim/lookup/sensors.h"

bool ep_is_shot(ep_event_kind kind)
{
    return kind == EP_EVENT_SHOT || kind == EP_EVENT_SHOT_CROSSED;
}

bool ep_is_combat(ep_event_kind kind)
{
    return ep_is_shot(kind) || kind == EP_EVENT_HIT;
}

static bool is_about_autopilot(ep_event_kind kind)
{
    return kind == EP_EVENT_ARRIVED || kind == EP_EVENT_AUTOPILOT_FAILED;
}

static bool tells_of_plan(ep_event_kind kind)
{
    return kind == EP_EVENT_BURN || kind == EP_EVENT_BURN_STARTED || kind == EP_EVENT_MANEUVER_FAILED ||
           is_about_autopilot(kind);
}

static bool is_about_zone(ep_event_kind kind)
{
    return kind == EP_EVENT_ZONE_ENTERED || kind == EP_EVENT_ZONE_LEFT;
}

ep_vec3 ep_top_position(const ep_state *state, ep_frame *frame, ep_vec3 position)
{
    for (; frame->depth > 1; frame = frame->parent) {
        bool is_posed = frame->is_posed && ep_instant_equal(frame->posed_at, ep_now(state));
        if (!is_posed) {
            ep_frame_pose(frame, ep_now(state));
        }
        position = ep_add(frame->pose.position, ep_rotate(frame->pose.orientation, position));
    }
    return position;
}

/// A surface frame may have gone with the last thing that was in it, and is then made again.
static ep_frame *frame_named(ep_world *world, const char *id)
{
    ep_frame *frame = id[0] != '\0' ? ep_state_frame(&world->state, id) : NULL;
    if (frame == NULL && id[0] != '\0' && !ep_is_interior_id(id)) {
        frame = ep_frame_named(world, id, "", &(ep_error){0});
    }
    return frame;
}

/// Whether things in it stand still, rather than fall.
static bool is_fixed(const ep_frame *frame)
{
    return ep_has_contact(frame) || frame->kind == EP_FRAME_BODY_FIXED;
}

/// In the event's own frame.
static ep_vec3 position_by_now(const ep_state *state, const ep_located_event *located)
{
    const ep_event *event = located->event;
    if (is_fixed(located->frame) || ep_instant_equal(event->at, ep_now(state))) {
        return event->position;
    }
    ep_course course = ep_course_falling(located->frame, event->at,
                                         (ep_point){.position = event->position, .velocity = event->velocity});
    return ep_course_at(&course, ep_state_clock(state), ep_now(state)).position;
}

static bool is_outdoors(const ep_frame *frame)
{
    return frame != NULL && frame->kind != EP_FRAME_INTERIOR;
}

static bool is_outdoors_or_gone(const ep_entity *entity)
{
    return entity == NULL || is_outdoors(entity->course.frame);
}

ep_located_event ep_locate_event(ep_world *world, const ep_event *event)
{
    const ep_state *state = &world->state;
    ep_located_event located = {.event = event,
                                .kind = event->kind,
                                .entity = ep_entities_get(&state->entities, event->entity),
                                .other = ep_entities_get(&state->entities, event->other),
                                .frame = frame_named(world, event->frame),
                                .from = frame_named(world, event->from)};
    // A wall may be hit far from its hull's centre, and a shot crosses far from its shooter.
    bool has_own_place = ep_is_combat(event->kind) && located.frame != NULL &&
                         (is_fixed(located.frame) || event->kind == EP_EVENT_SHOT_CROSSED);
    if (located.entity != NULL && !has_own_place) {
        ep_frame *frame = located.entity->course.frame;
        located.top = ep_top_frame(frame);
        located.position = ep_top_position(state, frame, ep_point_at(state, located.entity, ep_now(state)).position);
    } else if (located.frame != NULL) {
        located.top = ep_top_frame(located.frame);
        located.position = ep_top_position(state, located.frame, position_by_now(state, &located));
    }
    located.is_public = !ep_has_sensors(state->players) && is_outdoors(located.frame) &&
                        is_outdoors_or_gone(located.other) &&
                        (!ep_is_shot(event->kind) || is_outdoors_or_gone(located.entity)) &&
                        !(tells_of_plan(event->kind) && state->players->private_plans);
    return located;
}

static bool is_open(const ep_state *state, const char *account, ep_frame *frame)
{
    return frame != NULL && ep_is_open_to(state, account, frame);
}

/// Whether the entity would be sensed where it is now, or would have been, if it were aboard nothing.
static bool is_sensed_alone(const ep_state *state, const ep_located_event *located, const char *account)
{
    const ep_event *event = located->event;
    ep_signature signature = {.strength = event->entity != 0 ? event->signature : 1, .extent = event->extent};
    return !ep_has_sensors(state->players) || strcmp(event->owner, account) == 0 ||
           (located->top != NULL &&
            ep_senses_at(state, account, ep_place_moved(located->top->place, located->position), signature));
}

static bool is_sensed(const ep_state *state, const ep_located_event *located, const char *account)
{
    if (!ep_has_sensors(state->players)) {
        return true;
    }
    if (located->entity != NULL) {
        return ep_senses(state, account, located->entity);
    }
    if (!is_outdoors(located->frame)) {
        return located->frame != NULL && ep_senses(state, account, ep_host_of(located->frame));
    }
    return is_sensed_alone(state, located, account);
}

static bool may_know_shooter(const ep_state *state, const ep_located_event *located, const char *account)
{
    if (located->entity != NULL) {
        return ep_is_shown_to(state, account, located->entity);
    }
    // One that is gone is known to have been where its shot started, but not where that crosses.
    return located->kind == EP_EVENT_SHOT || !ep_has_sensors(state->players);
}

static bool may_know_origin(const ep_state *state, const ep_located_event *located, const char *account)
{
    if (ep_is_shot(located->kind)) {
        return may_know_shooter(state, located, account);
    }
    if (!ep_has_sensors(state->players) || located->event->from[0] == '\0') {
        return true;
    }
    if (ep_is_interior_id(located->event->from)) {
        return located->from != NULL && ep_is_shown_to(state, account, ep_host_of(located->from));
    }
    // Whatever was teleported may have been anywhere.
    return located->kind != EP_EVENT_TELEPORTED ||
           (located->entity != NULL && ep_is_commanded_by(located->entity, account));
}

/// What goes into a closed cabin is seen to go only by those who saw it before.
static bool was_seen_leaving(const ep_state *state, const ep_located_event *located, const char *account)
{
    return is_open(state, account, located->from) && may_know_origin(state, located, account) &&
           (!is_outdoors(located->from) || is_sensed_alone(state, located, account));
}

static bool may_know_of(const ep_state *state, const ep_located_event *located, const char *account, ep_id viewer)
{
    const ep_event *event = located->event;
    const ep_entity *entity = located->entity;
    bool is_viewer = event->entity != 0 && event->entity == viewer;
    if (entity == NULL && (is_viewer || (ep_is_combat(event->kind) && strcmp(event->owner, account) == 0))) {
        return true;
    }
    // A docked hull is hit on the outside of the cabin that is its frame, but any hull may be hit on its own inside.
    if (entity != NULL && (ep_is_combat(event->kind) ? entity->course.frame == located->frame : is_viewer) &&
        ep_is_shown_to(state, account, entity)) {
        return true;
    }
    return (is_open(state, account, located->frame) || was_seen_leaving(state, located, account)) &&
           is_sensed(state, located, account);
}

static bool may_know_other(const ep_state *state, const ep_located_event *located, const char *account, ep_id viewer)
{
    const ep_event *event = located->event;
    if (event->other == 0 || event->other == viewer || strcmp(event->account, account) == 0) {
        return true;
    }
    if (located->other != NULL) {
        return ep_is_shown_to(state, account, located->other);
    }
    // Of what is gone, only one that touched the entity is known to have been near.
    return !ep_has_sensors(state->players) || !(ep_is_combat(event->kind) || is_about_zone(event->kind));
}

static bool may_know_plan(const ep_state *state, const ep_located_event *located, const char *account)
{
    if (!tells_of_plan(located->kind) || !state->players->private_plans) {
        return true;
    }
    return located->entity != NULL ? ep_are_plans_shown_to(state, account, located->entity)
                                   : strcmp(located->event->owner, account) == 0;
}

unsigned ep_event_secrets(const ep_world *world, const ep_located_event *located, const char *account, ep_id viewer)
{
    const ep_state *state = &world->state;
    if (account == NULL || located->is_public) {
        return 0;
    }
    if (!may_know_of(state, located, account, viewer)) {
        return EP_SECRET_ALL;
    }
    unsigned secrets = 0;
    if (!may_know_other(state, located, account, viewer)) {
        secrets |= is_about_zone(located->kind) ? EP_SECRET_ALL : EP_SECRET_OTHER;
    }
    if (!may_know_origin(state, located, account)) {
        secrets |= EP_SECRET_FROM;
    }
    if (!may_know_plan(state, located, account)) {
        secrets |= located->kind == EP_EVENT_MANEUVER_FAILED || is_about_autopilot(located->kind) ? EP_SECRET_ALL
                                                                                                  : EP_SECRET_PLAN;
    }
    return secrets >= EP_SECRET_ALL ? EP_SECRET_ALL : secrets;
}
