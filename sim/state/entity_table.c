#include "sim/state/entity_table.h"

#include "sim/base/assert.h"
#include "sim/base/error.h"
#include "sim/base/text.h"

/// A hint is not worth a scan of a whole crowded world.
enum {
    MOST_SUGGESTIONS = 1000
};

size_t ep_entities_index_after(const ep_entity_table *entities, ep_id after)
{
    // Ids are distinct and rise from 1, so an index trails its id by no more than the number of those that are missing.
    size_t high = entities->entries.count;
    ep_id missing = high > 0 ? entities->entries.items[high - 1].id - high : 0;
    if (after < high) {
        high = (size_t)after;
    }
    size_t low = after <= missing ? 0 : after - missing < high ? (size_t)(after - missing) : high;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (entities->entries.items[middle].id <= after) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

typedef struct owner_index {
    char *account;
    ep_entities entities;
} owner_index;

void ep_entities_index_labels(ep_entity_table *entities, ep_entity *entity)
{
    ep_access_index_add(&entities->by_access, entity);
    if (entity->name != NULL) {
        ep_map_add(&entities->by_name, entity->name, entity);
    }
    if (entity->cold->owner != NULL) {
        owner_index *owned = ep_map_get(&entities->by_owner, entity->cold->owner);
        if (owned == NULL) {
            owned = EP_NEW(owner_index);
            owned->account = ep_text_copy(entity->cold->owner);
            ep_map_add(&entities->by_owner, owned->account, owned);
        }
        ep_edit_cold(entity)->index_among_owned = owned->entities.count;
        EP_PUSH(&owned->entities, entity);
    }
}

void ep_entities_unindex_labels(ep_entity_table *entities, const ep_entity *entity)
{
    ep_access_index_remove(&entities->by_access, entity);
    if (entity->name != NULL) {
        ep_map_remove(&entities->by_name, entity->name);
    }
    if (entity->cold->owner != NULL) {
        owner_index *owned = ep_map_get(&entities->by_owner, entity->cold->owner);
        ep_entity *last = owned->entities.items[--owned->entities.count];
        ep_edit_cold(last)->index_among_owned = entity->cold->index_among_owned;
        owned->entities.items[last->cold->index_among_owned] = last;
        if (owned->entities.count == 0) {
            ep_map_remove(&entities->by_owner, owned->account);
            free(owned->entities.items);
            free(owned->account);
            free(owned);
        }
    }
}

ep_entities ep_entities_owned(const ep_entity_table *entities, const char *account)
{
    const owner_index *owned = ep_map_get(&entities->by_owner, account);
    return owned != NULL ? owned->entities : (ep_entities){0};
}

void ep_entities_add(ep_entity_table *entities, ep_entity *entity)
{
    // Nearly always it goes last. A rollback brings an older id back, whose entry may still be there.
    size_t index = ep_entities_index_after(entities, entity->id - 1);
    if (index == entities->entries.count || entities->entries.items[index].id != entity->id) {
        EP_PUSH(&entities->entries, (ep_entity_entry){0});
        ep_entity_entry *place = &entities->entries.items[index];
        memmove(place + 1, place, (entities->entries.count - 1 - index) * sizeof *place);
        *place = (ep_entity_entry){.id = entity->id};
    }
    assert(entities->entries.items[index].entity == NULL);
    entities->entries.items[index].entity = entity;
    entities->living++;
    ep_entities_index_labels(entities, entity);
}

static void close_gaps(ep_entity_table *entities)
{
    size_t kept = 0;
    EP_EACH (entry, &entities->entries) {
        if (entry->entity != NULL) {
            entities->entries.items[kept++] = *entry;
        }
    }
    entities->entries.count = kept;
}

void ep_entities_remove(ep_entity_table *entities, const ep_entity *entity)
{
    entities->entries.items[ep_entities_index_after(entities, entity->id - 1)].entity = NULL;
    ep_entities_unindex_labels(entities, entity);
    if (2 * --entities->living < entities->entries.count) {
        close_gaps(entities);
    }
}

void ep_entities_free(ep_entity_table *entities)
{
    free(entities->entries.items);
    ep_map_free(&entities->by_name);
    ep_map_free(&entities->by_owner);
    ep_access_index_free(&entities->by_access);
}

ep_entity *ep_entities_get(const ep_entity_table *entities, ep_id id)
{
    size_t index = ep_entities_index_after(entities, id);
    return index > 0 && entities->entries.items[index - 1].id == id ? entities->entries.items[index - 1].entity : NULL;
}

ep_entity *ep_entities_next(const ep_entity_table *entities, ep_id after)
{
    for (size_t i = ep_entities_index_after(entities, after); i < entities->entries.count; i++) {
        if (entities->entries.items[i].entity != NULL) {
            return entities->entries.items[i].entity;
        }
    }
    return NULL;
}

ep_entity *ep_entities_lookup(const ep_entity_table *entities, const char *reference)
{
    ep_id id;
    return ep_parse_id(reference, &id) ? ep_entities_get(entities, id) : ep_map_get(&entities->by_name, reference);
}

void ep_suggest_entities(const ep_entity_table *entities, ep_suggestion *suggestion)
{
    for (size_t i = 0; i < entities->entries.count && i < MOST_SUGGESTIONS; i++) {
        const ep_entity *entity = entities->entries.items[i].entity;
        if (entity != NULL && entity->name != NULL) {
            ep_suggest(suggestion, entity->name);
        }
    }
}

ep_entity *ep_entities_find(const ep_entity_table *entities, const char *reference, const char *key, ep_error *error)
{
    ep_entity *entity = ep_entities_lookup(entities, reference);
    if (entity == NULL) {
        ep_suggestion suggestion = {.word = reference};
        ep_suggest_entities(entities, &suggestion);
        ep_error_set(error, EP_UNKNOWN_ENTITY, key, "no entity \"%s\"%s", reference, suggestion.hint);
    }
    return entity;
}
