#include "sim/state/roster.h"

#include "sim/base/assert.h"
#include "sim/base/error.h"
#include "sim/base/text.h"

/// A hint is not worth a scan of a whole crowded world.
enum {
    MOST_SUGGESTIONS = 1000
};

size_t ep_roster_index_after(const ep_roster *roster, ep_id after)
{
    // Ids are distinct and rise from 1, so an index trails its id by no more than the number of those that are missing.
    size_t high = roster->entries.count;
    ep_id missing = high > 0 ? roster->entries.items[high - 1].id - high : 0;
    high = after < high ? (size_t)after : high;
    size_t low = after <= missing ? 0 : after - missing < high ? (size_t)(after - missing) : high;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (roster->entries.items[middle].id <= after) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

typedef struct estate {
    char *account;
    ep_entities entities;
} estate;

void ep_roster_list(ep_roster *roster, ep_entity *entity)
{
    if (entity->name != NULL) {
        ep_map_add(&roster->by_name, entity->name, entity);
    }
    if (entity->annex->owner != NULL) {
        estate *owned = ep_map_get(&roster->by_owner, entity->annex->owner);
        if (owned == NULL) {
            owned = EP_NEW(estate);
            owned->account = ep_text_copy(entity->annex->owner);
            ep_map_add(&roster->by_owner, owned->account, owned);
        }
        ep_edit_annex(entity)->estate_index = owned->entities.count;
        EP_PUSH(&owned->entities, entity);
    }
}

void ep_roster_unlist(ep_roster *roster, const ep_entity *entity)
{
    if (entity->name != NULL) {
        ep_map_remove(&roster->by_name, entity->name);
    }
    if (entity->annex->owner != NULL) {
        estate *owned = ep_map_get(&roster->by_owner, entity->annex->owner);
        ep_entity *last = owned->entities.items[--owned->entities.count];
        ep_edit_annex(last)->estate_index = entity->annex->estate_index;
        owned->entities.items[last->annex->estate_index] = last;
        if (owned->entities.count == 0) {
            ep_map_remove(&roster->by_owner, owned->account);
            free(owned->entities.items);
            free(owned->account);
            free(owned);
        }
    }
}

ep_entities ep_roster_owned(const ep_roster *roster, const char *account)
{
    const estate *owned = ep_map_get(&roster->by_owner, account);
    return owned != NULL ? owned->entities : (ep_entities){0};
}

void ep_roster_add(ep_roster *roster, ep_entity *entity)
{
    assert(roster->entries.count == 0 || roster->entries.items[roster->entries.count - 1].id < entity->id);
    EP_PUSH(&roster->entries, (ep_roster_entry){entity->id, entity});
    roster->living++;
    ep_roster_list(roster, entity);
}

static void close_gaps(ep_roster *roster)
{
    size_t kept = 0;
    EP_EACH (entry, &roster->entries) {
        if (entry->entity != NULL) {
            roster->entries.items[kept++] = *entry;
        }
    }
    roster->entries.count = kept;
}

void ep_roster_remove(ep_roster *roster, const ep_entity *entity)
{
    roster->entries.items[ep_roster_index_after(roster, entity->id - 1)].entity = NULL;
    ep_roster_unlist(roster, entity);
    if (2 * --roster->living < roster->entries.count) {
        close_gaps(roster);
    }
}

void ep_roster_free(ep_roster *roster)
{
    free(roster->entries.items);
    ep_map_free(&roster->by_name);
    ep_map_free(&roster->by_owner);
}

ep_entity *ep_roster_get(const ep_roster *roster, ep_id id)
{
    size_t index = ep_roster_index_after(roster, id);
    return index > 0 && roster->entries.items[index - 1].id == id ? roster->entries.items[index - 1].entity : NULL;
}

ep_entity *ep_roster_next(const ep_roster *roster, ep_id after)
{
    for (size_t i = ep_roster_index_after(roster, after); i < roster->entries.count; i++) {
        if (roster->entries.items[i].entity != NULL) {
            return roster->entries.items[i].entity;
        }
    }
    return NULL;
}

ep_entity *ep_roster_lookup(const ep_roster *roster, const char *reference)
{
    ep_id id;
    return ep_parse_id(reference, &id) ? ep_roster_get(roster, id) : ep_map_get(&roster->by_name, reference);
}

ep_entity *ep_roster_find(const ep_roster *roster, const char *reference, const char *key, ep_error *error)
{
    ep_entity *entity = ep_roster_lookup(roster, reference);
    if (entity == NULL) {
        ep_suggestion suggestion = {.word = reference};
        for (size_t i = 0; i < roster->entries.count && i < MOST_SUGGESTIONS; i++) {
            const ep_entity *other = roster->entries.items[i].entity;
            if (other != NULL && other->name != NULL) {
                ep_suggest(&suggestion, other->name);
            }
        }
        ep_error_set(error, EP_UNKNOWN_ENTITY, key, "no entity \"%s\"%s", reference, suggestion.hint);
    }
    return entity;
}
