// Entities leaving for another node, each with all that it holds.
//
// Their letter has the tick, the count of maneuvers, and then each entity's id, frame and saved state, by rising id. An
// id of 0 ends those, and their forwarding addresses follow.
#pragma once

#include "sim/base/bytes.h"
#include "sim/lookup/lookup.h"

/// Moves all that is in a node's regions from the world to the outbox.
void ep_send_entities(ep_world *world, const char *node);
/// Appends an entity as a letter has it.
void ep_put_entity(ep_state *state, const ep_entity *entity, ep_bytes *letter);
/// Sees an entity of a letter. Its frame is lent for the call.
typedef void ep_traveller_visitor(void *context, ep_id id, const char *frame);
/// Goes through the entities in the text of a letter, if it has any.
void ep_visit_travellers(const char *letter, ep_traveller_visitor *visit, void *context);
/// Frees entities with no event. The list must have all that any of them holds.
void ep_take_away(ep_state *state, const ep_entities *entities);
