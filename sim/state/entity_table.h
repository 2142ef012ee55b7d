// The living entities, by id and by name.
#pragma once

#include "sim/base/map.h"
#include "sim/base/text.h"
#include "sim/state/access_index.h"

typedef struct ep_entity_entry {
    ep_id id;
    ep_entity *entity; ///< NULL once it is gone.
} ep_entity_entry;

/// Empty when zeroed.
typedef struct ep_entity_table {
    EP_ARRAY(ep_entity_entry) entries; ///< In the order of their ids.
    size_t living;
    ep_map by_name;
    ep_map by_owner;
    ep_access_index by_access;
} ep_entity_table;

/// The entity's id and its name must be free.
void ep_entities_add(ep_entity_table *entities, ep_entity *entity);
void ep_entities_remove(ep_entity_table *entities, const ep_entity *entity);
// Whoever changes an entity's name, owner or access list calls the first before, and the second after.
void ep_entities_unindex_labels(ep_entity_table *entities, const ep_entity *entity);
void ep_entities_index_labels(ep_entity_table *entities, ep_entity *entity);

/// What the account owns, in no order. It is lent until the entity table changes.
ep_entities ep_entities_owned(const ep_entity_table *entities, const char *account);

void ep_entities_free(ep_entity_table *entities);

/// The index of the first entry whose id is above `after`.
size_t ep_entities_index_after(const ep_entity_table *entities, ep_id after);

/// NULL if there is none.
ep_entity *ep_entities_get(const ep_entity_table *entities, ep_id id);
/// The entity with the lowest id above `after`, or NULL.
ep_entity *ep_entities_next(const ep_entity_table *entities, ep_id after);

/// The entity with this id or name, or NULL.
ep_entity *ep_entities_lookup(const ep_entity_table *entities, const char *reference);
/// The same, but it blames `key` if there is none.
ep_entity *ep_entities_find(const ep_entity_table *entities, const char *reference, const char *key, ep_error *error);

/// Offers the names of the oldest entities.
void ep_suggest_entities(const ep_entity_table *entities, ep_suggestion *suggestion);
