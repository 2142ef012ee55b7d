// The living entities, by id and by name.
#pragma once

#include "sim/base/map.h"
#include "sim/state/entity.h"

typedef struct ep_roster_entry {
    ep_id id;
    ep_entity *entity; ///< NULL once it is gone.
} ep_roster_entry;

/// Empty when zeroed.
typedef struct ep_roster {
    EP_ARRAY(ep_roster_entry) entries; ///< In the order of their ids.
    size_t living;
    ep_map by_name;
    ep_map by_owner;
} ep_roster;

/// The entity's id must be the highest yet, and its name free.
void ep_roster_add(ep_roster *roster, ep_entity *entity);
void ep_roster_remove(ep_roster *roster, const ep_entity *entity);
// Whoever changes an entity's name or owner calls the first before, and the second after.
void ep_roster_unlist(ep_roster *roster, const ep_entity *entity);
void ep_roster_list(ep_roster *roster, ep_entity *entity);

/// What the account owns, in no order. It is lent until the roster changes.
ep_entities ep_roster_owned(const ep_roster *roster, const char *account);

void ep_roster_free(ep_roster *roster);

/// The index of the first entry whose id is above `after`.
size_t ep_roster_index_after(const ep_roster *roster, ep_id after);

/// NULL if there is none.
ep_entity *ep_roster_get(const ep_roster *roster, ep_id id);
/// The entity with the lowest id above `after`, or NULL.
ep_entity *ep_roster_next(const ep_roster *roster, ep_id after);

/// The entity with this id or name, or NULL.
ep_entity *ep_roster_lookup(const ep_roster *roster, const char *reference);
/// The same, but it blames `key` if there is none.
ep_entity *ep_roster_find(const ep_roster *roster, const char *reference, const char *key, ep_error *error);
