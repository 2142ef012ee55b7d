// The histories of all the entities that any client holds, and the groups that they are in.
//
// While a batch is under way nothing is added or freed, so workers may look histories up.
#pragma once

#include "server/snapshot/history.h"
#include "sim/base/hash.h"

typedef struct ep_history_place {
    ep_id id; ///< 0 if the place is empty.
    ep_entity_history *history;
} ep_history_place;

typedef EP_ARRAY(ep_entity_history *) ep_history_list;

/// A group that may sleep is *stirred* when the world revises its member. Clients wake it when they see that.
#define EP_REMEMBERED_STIRS 32

/// Empty when zeroed.
typedef struct ep_history_table {
    ep_history_place *places; ///< A hash table by id.
    size_t place_count, count;
    ep_history_list unsettled; ///< Those that move, or have been revised since they were read.
    ep_history_list forsaken;  ///< Those that have lost their last reader.
    size_t ring_bytes;
    uint32_t batch;              ///< That is being prepared.
    uint32_t epoch, swept_epoch; ///< It rises when any history may be wrong.

    size_t next_to_check; ///< The place from which the steady ones are next checked for their age.
    int64_t checked_at;
    uint64_t stir_count;
    const ep_group *stirs[EP_REMEMBERED_STIRS]; ///< The latest, by their numbers. They may have been freed since.
} ep_history_table;

/// The place that has this id, or else the empty one where it would go. There must be some.
static inline ep_history_place *ep_history_place_of(const ep_history_table *histories, ep_id id)
{
    size_t last = histories->place_count - 1;
    size_t place = ep_spread_id(id) & last;
    while (histories->places[place].id != 0 && histories->places[place].id != id) {
        place = (place + 1) & last;
    }
    return &histories->places[place];
}

/// NULL if there is none.
static inline ep_entity_history *ep_history_find(const ep_history_table *histories, ep_id id)
{
    return histories->count > 0 ? ep_history_place_of(histories, id)->history : NULL;
}

/// Starts to fetch what finding it will read.
static inline void ep_history_foresee(const ep_history_table *histories, ep_id id)
{
    if (histories->count > 0) {
        ep_prefetch(&histories->places[ep_spread_id(id) & (histories->place_count - 1)]);
    }
}

/// The entity's history, which lasts at least until each who acquired it has released it. Update it before use.
ep_entity_history *ep_history_acquire(ep_history_table *histories, ep_id id);
void ep_history_release(ep_history_table *histories, ep_entity_history *history);
/// Frees those that nobody reads. No batch may be under way.
void ep_histories_collect(ep_history_table *histories);

/// Starts a batch, and notes which entities the world has changed since the last.
void ep_histories_begin(ep_history_table *histories, ep_world *world, uint32_t batch);
/// For when it is another world.
void ep_histories_distrust(ep_history_table *histories);
/// Brings one up to the world's present. False if the entity is gone.
bool ep_history_update(ep_history_table *histories, ep_entity_history *history, ep_world *world);
/// The same for all that have ever been read.
void ep_histories_update(ep_history_table *histories, ep_world *world);

/// An empty group with room for so many members.
ep_group *ep_group_create(size_t size);
/// Takes a history out of its group, which goes if it is left empty, and gives it the next place in a new one.
void ep_history_regroup(ep_entity_history *history, ep_group *group);
