// Raising events, and putting them in order.
#include "sim/base/assert.h"
#include "sim/base/text.h"
#include "sim/state/signature.h"
#include "sim/state/state.h"

#include <string.h>

const char *ep_event_name(ep_event_kind kind)
{
    static const char *const NAMES[EP_EVENT_KIND_COUNT] = {
        [EP_EVENT_BURN] = "burn",
        [EP_EVENT_BURN_STARTED] = "burn_started",
        [EP_EVENT_MANEUVER_FAILED] = "maneuver_failed",
        [EP_EVENT_FRAME_CHANGED] = "frame_changed",
        [EP_EVENT_LANDED] = "landed",
        [EP_EVENT_LIFTED_OFF] = "lifted_off",
        [EP_EVENT_COLLISION] = "collision",
        [EP_EVENT_DESTROYED] = "destroyed",
        [EP_EVENT_REMOVED] = "removed",
        [EP_EVENT_COMMAND_FAILED] = "command_failed",
        [EP_EVENT_DOCKED] = "docked",
        [EP_EVENT_UNDOCKED] = "undocked",
        [EP_EVENT_DOOR_OPENED] = "door_opened",
        [EP_EVENT_DOOR_CLOSED] = "door_closed",
        [EP_EVENT_SAT_DOWN] = "sat_down",
        [EP_EVENT_STOOD_UP] = "stood_up",
        [EP_EVENT_PICKED_UP] = "picked_up",
        [EP_EVENT_DROPPED] = "dropped",
        [EP_EVENT_TELEPORTED] = "teleported",
        [EP_EVENT_PLAYER_JOINED] = "player_joined",
        [EP_EVENT_PLAYER_LEFT] = "player_left",
        [EP_EVENT_PATCHED] = "patched",
        [EP_EVENT_PART_ARRIVED] = "part_arrived",
        [EP_EVENT_PART_BLOCKED] = "part_blocked",
        [EP_EVENT_ZONE_ENTERED] = "zone_entered",
        [EP_EVENT_ZONE_LEFT] = "zone_left",
        [EP_EVENT_SCRIPT_FAILED] = "script_failed",
        [EP_EVENT_SHOT] = "shot",
        [EP_EVENT_SHOT_CROSSED] = "shot_crossed",
        [EP_EVENT_HIT] = "hit",
        [EP_EVENT_TIMER] = "timer",
        [EP_EVENT_CUSTOM] = "custom",
        [EP_EVENT_ARRIVED] = "arrived",
        [EP_EVENT_AUTOPILOT_FAILED] = "autopilot_failed",
        [EP_EVENT_REPLAY_GRANTED] = "replay_granted",
        [EP_EVENT_NODE_LEFT] = "node_left",
        [EP_EVENT_NODE_ENTERED] = "node_entered",
    };
    return (unsigned)kind < EP_EVENT_KIND_COUNT ? NAMES[kind] : "unknown";
}

const char *ep_event_text(ep_state *state, const char *text)
{
    assert(state->events.count > 0);
    char *copy = ep_text_copy(text);
    if (copy != NULL) {
        EP_PUSH(&state->event_texts, (ep_kept_text){.text = copy, .event = state->events.count - 1});
    }
    return copy;
}

void ep_drop_events(ep_state *state, size_t kept)
{
    state->events.count = kept;
    while (state->event_texts.count > 0 && state->event_texts.items[state->event_texts.count - 1].event >= kept) {
        free(state->event_texts.items[--state->event_texts.count].text);
    }
}

static void note_who_may_see(const ep_state *state, const ep_entity *entity, ep_event *event)
{
    if (entity->cold->owner != NULL) {
        memcpy(event->owner, entity->cold->owner, strlen(entity->cold->owner) + 1);
    }
    if (ep_has_sensors(state->players)) {
        ep_signature signature = ep_signature_of(entity);
        event->signature = signature.strength;
        event->extent = signature.extent;
    }
}

ep_event *ep_raise(ep_state *state, ep_event_kind kind, const ep_entity *entity, ep_instant at)
{
    // The text of those that were taken has had to last until now.
    ep_drop_events(state, state->events.count);
    EP_PUSH(&state->events, (ep_event){.kind = kind, .seq = ++state->events_raised, .at = at});
    ep_event *event = &state->events.items[state->events.count - 1];
    if (entity != NULL) {
        ep_point point = ep_point_at(state, entity, at);
        event->entity = entity->id;
        event->position = point.position;
        event->velocity = point.velocity;
        memcpy(event->frame, entity->course.frame->id, sizeof event->frame);
        note_who_may_see(state, entity, event);
    }
    return event;
}

void ep_raise_about(ep_state *state, ep_event_kind kind, const ep_entity *entity, const ep_entity *other,
                    const char *part)
{
    ep_event *event = ep_raise(state, kind, entity, ep_now(state));
    event->other = other != NULL ? other->id : 0;
    event->part = part;
}

void ep_raise_collision(ep_state *state, const ep_entity *entity, const ep_blow *blow)
{
    ep_event *event = ep_raise(state, EP_EVENT_COLLISION, entity, ep_now(state));
    event->other = blow->other;
    event->speed = blow->speed;
    event->point = blow->point;
    event->normal = blow->normal;
}

void ep_destroy(ep_state *state, ep_entity *entity, double speed)
{
    if (!entity->is_destroyed) {
        entity->is_destroyed = true;
        ep_raise(state, EP_EVENT_DESTROYED, entity, ep_now(state))->speed = speed;
    }
}

static int compare_events(const void *left, const void *right)
{
    const ep_event *a = left;
    const ep_event *b = right;
    return ep_instant_equal(a->at, b->at) ? EP_ORDER(a->seq, b->seq) : ep_instant_before(a->at, b->at) ? -1 : 1;
}

void ep_order_events(ep_state *state, size_t first)
{
    size_t count = state->events.count - first;
    if (count > 1) {
        qsort(state->events.items + first, count, sizeof(ep_event), compare_events);
        for (size_t i = 0; i < count; i++) {
            state->events.items[first + i].seq = state->events_raised - count + 1 + i;
        }
    }
}
