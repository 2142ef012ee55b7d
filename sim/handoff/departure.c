#include "sim/handoff/departure.h"

#include "sim/cluster/addresses.h"
#include "sim/cluster/outbox.h"
#include "sim/cluster/regions.h"
#include "sim/state/occupants.h"

#include <stdlib.h>
#include <string.h>

/// A letter is closed at this many entities, so that taking one in is a short step. What touches stays together.
enum {
    FULL_LETTER = 256
};

void ep_put_entity(ep_state *state, const ep_entity *entity, ep_bytes *letter)
{
    const ep_bytes *saved = ep_state_encode(state, entity);
    ep_put_varint(letter, entity->id);
    ep_put_text(letter, entity->course.frame->id);
    ep_put_varint(letter, saved->count);
    ep_put_bytes(letter, saved->items, saved->count);
}

void ep_visit_travellers(const char *letter, ep_traveller_visitor *visit, void *context)
{
    ep_bytes bytes = {0};
    ep_open_letter(letter, &bytes);
    ep_reader in = {.next = bytes.items, .left = bytes.count};
    if (ep_get_varint(&in) == EP_LETTER_ENTITIES) {
        // The tick, and the count of maneuvers.
        ep_get_varint(&in);
        ep_get_varint(&in);
        for (ep_id id = ep_get_varint(&in); id != 0; id = ep_get_varint(&in)) {
            char *frame = ep_get_text(&in);
            ep_get_bytes(&in, (size_t)ep_get_below(&in, in.left + 1));
            visit(context, id, frame != NULL ? frame : "");
            free(frame);
        }
    }
    free(bytes.items);
}

void ep_take_away(ep_state *state, const ep_entities *entities)
{
    // All leave their frames before any is freed, since one may be in another's interior.
    EP_EACH (entity, entities) {
        ep_state_lift(state, *entity);
    }
    EP_EACH (entity, entities) {
        ep_state_remove(state, *entity);
    }
}

static void gather(ep_entity *entity, ep_entities *party)
{
    EP_PUSH(party, entity);
    if (entity->interior != NULL) {
        EP_LIST_EACH (link, &ep_occupants_of(&entity->interior->frame)->members) {
            gather(ep_entity_of(link), party);
        }
    }
}

static void send_party(ep_world *world, const char *node, ep_entities *party)
{
    ep_state *state = &world->state;
    ep_bytes letter = ep_begin_letter(EP_LETTER_ENTITIES);
    ep_put_varint(&letter, (uint64_t)state->tick);
    ep_put_varint(&letter, state->maneuvers_made);
    ep_sort_by_id(party);
    EP_EACH (entity, party) {
        ep_put_entity(state, *entity, &letter);
    }
    ep_put_varint(&letter, 0);
    EP_EACH (entity, party) {
        ep_forward_entity(world, *entity, node, &letter);
    }
    ep_post_letter(world, node, &letter);
    ep_take_away(state, party);
    party->count = 0;
}

static int by_frame_and_id(const void *left, const void *right)
{
    const ep_entity *a = *(ep_entity *const *)left;
    const ep_entity *b = *(ep_entity *const *)right;
    int order = strcmp(a->course.frame->id, b->course.frame->id);
    return order != 0 ? order : EP_ORDER(a->id, b->id);
}

void ep_send_entities(ep_world *world, const char *node)
{
    ep_state *state = &world->state;
    ep_entities emigrants = {0};
    ep_entities party = {0};
    ep_list_emigrants(world, node, &emigrants);
    EP_SORT(&emigrants, by_frame_and_id);
    for (size_t i = 0; i < emigrants.count; i++) {
        ep_entity *entity = emigrants.items[i];
        const ep_frame *frame = entity->course.frame;
        ep_event *event = ep_raise(state, EP_EVENT_NODE_LEFT, entity, ep_now(state));
        event->name = ep_event_text(state, node);
        gather(entity, &party);
        bool is_last = i + 1 == emigrants.count;
        bool may_touch_next = !is_last && ep_has_contact(frame) && emigrants.items[i + 1]->course.frame == frame;
        if (is_last || (party.count >= FULL_LETTER && !may_touch_next)) {
            send_party(world, node, &party);
        }
    }
    free(emigrants.items);
    free(party.items);
}
