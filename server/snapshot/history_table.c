#include "server/snapshot/history_table.h"

#include "sim/base/assert.h"
#include "sim/math/vector.h"

#include <math.h>

/// All rings together grow no further. Past that, more records go without a baseline.
enum {
    MOST_RING_BYTES = 256 << 20
};

static void tell_group(const ep_entity_history *history)
{
    ep_group *group = history->group;
    ep_members member = ep_member_at(history->place);
    group->changed_at = history->changed_at > group->changed_at ? history->changed_at : group->changed_at;
    group->news_at = history->news_at > group->news_at ? history->news_at : group->news_at;
    group->aboard = ep_members_with(group->aboard, member, history->host != 0);
    group->gone = ep_members_with(group->gone, member, history->is_gone);
    group->may_sleep =
        !group->is_shared && !history->is_gone && history->is_steady && history->record.motion == EP_MOTION_COASTING;
}

ep_group *ep_group_create(size_t size)
{
    ep_group *group = ep_allocate(sizeof *group + size * sizeof(ep_entity_history *));
    group->is_shared = size > 1;
    return group;
}

static void leave_group(const ep_entity_history *history)
{
    ep_group *group = history->group;
    group->present &= (ep_members)~ep_member_at(history->place);
    if (group->present == 0) {
        free(group);
    }
}

void ep_history_regroup(ep_entity_history *history, ep_group *group)
{
    if (history->group != NULL) {
        leave_group(history);
    }
    history->group = group;
    history->place = (uint8_t)__builtin_popcount(group->present);
    group->members[history->place] = history;
    group->present |= ep_member_at(history->place);
    tell_group(history);
}

static void add_places(ep_history_table *histories)
{
    ep_history_place *old = histories->places;
    size_t old_count = histories->place_count;
    histories->place_count = old_count > 0 ? 2 * old_count : 64;
    histories->places = ep_allocate(histories->place_count * sizeof *old);
    for (size_t i = 0; i < old_count; i++) {
        if (old[i].id != 0) {
            *ep_history_place_of(histories, old[i].id) = old[i];
        }
    }
    free(old);
}

ep_entity_history *ep_history_acquire(ep_history_table *histories, ep_id id)
{
    if (2 * histories->count >= histories->place_count) {
        add_places(histories);
    }
    ep_history_place *place = ep_history_place_of(histories, id);
    if (place->id == 0) {
        ep_entity_history *history = aligned_alloc(_Alignof(ep_entity_history), sizeof *history);
        assert(history != NULL);
        *history = (ep_entity_history){.id = id, .is_revised = true, .watched_at = -INFINITY};
        ep_history_regroup(history, ep_group_create(1));
        *place = (ep_history_place){.id = id, .history = history};
        histories->count++;
    }
    place->history->readers++;
    return place->history;
}

void ep_history_release(ep_history_table *histories, ep_entity_history *history)
{
    if (--history->readers == 0 && !history->is_forsaken) {
        history->is_forsaken = true;
        EP_PUSH(&histories->forsaken, history);
    }
}

static void list_as_unsettled(ep_history_table *histories, ep_entity_history *history, bool is_unsettled)
{
    if (is_unsettled && history->unsettled == 0) {
        EP_PUSH(&histories->unsettled, history);
        history->unsettled = (uint32_t)histories->unsettled.count;
    } else if (!is_unsettled && history->unsettled != 0) {
        ep_entity_history *last = histories->unsettled.items[--histories->unsettled.count];
        histories->unsettled.items[history->unsettled - 1] = last;
        last->unsettled = history->unsettled;
        history->unsettled = 0;
    }
}

static void free_history(ep_history_table *histories, ep_entity_history *history)
{
    ep_history_place *places = histories->places;
    size_t last = histories->place_count - 1;
    size_t hole = (size_t)(ep_history_place_of(histories, history->id) - places);
    for (size_t place = (hole + 1) & last; places[place].id != 0; place = (place + 1) & last) {
        if (ep_has_passed_over(hole, ep_spread_id(places[place].id), place, last)) {
            places[hole] = places[place];
            hole = place;
        }
    }
    places[hole] = (ep_history_place){0};
    histories->count--;
    histories->ring_bytes -= history->added_ring_bytes;
    list_as_unsettled(histories, history, false);
    leave_group(history);
    free(history->ring);
    free(history->shared_facts);
    free(history);
}

void ep_histories_collect(ep_history_table *histories)
{
    EP_EACH (history, &histories->forsaken) {
        (*history)->is_forsaken = false;
        if ((*history)->readers == 0) {
            free_history(histories, *history);
        }
    }
    histories->forsaken.count = 0;
    if (histories->count == 0) {
        free(histories->places);
        free(histories->unsettled.items);
        free(histories->forsaken.items);
        *histories = (ep_history_table){0};
    }
}

void ep_histories_distrust(ep_history_table *histories)
{
    histories->epoch++;
    histories->stir_count += EP_REMEMBERED_STIRS + 1;
}

void ep_histories_begin(ep_history_table *histories, ep_world *world, uint32_t batch)
{
    histories->batch = batch;
    ep_revised revised = ep_world_take_revised(world);
    if (!revised.is_complete) {
        ep_histories_distrust(histories);
    }
    for (size_t i = 0; i < revised.count; i++) {
        ep_entity_history *history = ep_history_find(histories, revised.ids[i]);
        if (history != NULL && history->changed_at != 0) {
            if (history->group->may_sleep) {
                histories->stirs[histories->stir_count++ % EP_REMEMBERED_STIRS] = history->group;
            }
            history->is_revised = true;
            history->group->may_sleep = false;
            list_as_unsettled(histories, history, true);
        }
    }
}

static bool is_current(const ep_history_table *histories, const ep_entity_history *history, const ep_world *world)
{
    int64_t age = ep_world_tick(world) - history->record.tick;
    return !history->is_revised && history->epoch == histories->epoch &&
           (age == 0 || history->is_gone ||
            (history->is_steady && age < (int64_t)EP_TRUST_SECONDS * ep_world_tick_hz(world)));
}

bool ep_history_update(ep_history_table *histories, ep_entity_history *history, ep_world *world)
{
    if (is_current(histories, history, world)) {
        return !history->is_gone;
    }
    if (history->epoch != histories->epoch) {
        free(history->shared_facts);
        history->shared_facts = NULL;
    }
    if (ep_history_needs_room(history) && histories->ring_bytes < MOST_RING_BYTES) {
        size_t added = ep_history_lengthen(history);
        history->added_ring_bytes += (uint32_t)added;
        histories->ring_bytes += added;
    }
    ep_history_read(history, world, histories->batch);
    history->is_revised = false;
    history->epoch = histories->epoch;
    list_as_unsettled(histories, history, !history->is_gone && !history->is_steady);
    tell_group(history);
    return !history->is_gone;
}

/// How many places to go through for histories that are trusted no longer: all of them, a few times in that while.
static size_t places_to_check(const ep_history_table *histories, const ep_world *world)
{
    static const double ROUNDS = 4;
    static const double MOST_AT_ONCE = 1.0 / 64;
    if (histories->swept_epoch != histories->epoch) {
        return histories->place_count;
    }
    double seconds = (double)(ep_world_tick(world) - histories->checked_at) / ep_world_tick_hz(world);
    return (size_t)ceil((double)histories->place_count *
                        ep_clamp(ROUNDS * seconds / EP_TRUST_SECONDS, 0, MOST_AT_ONCE));
}

/// Each step fetches what the one before it has led to, for a history that is nearer its turn.
static void prefetch_before(ep_entity_history *const *list, size_t index, const ep_world *world)
{
    if (index >= 6) {
        ep_prefetch_all(list[index - 6], sizeof(ep_entity_history));
        const ep_entity_history *sooner = list[index - 4];
        ep_world_prefetch_entity(world, sooner->id);
        if (sooner->capacity > 0) {
            ep_prefetch_all(&sooner->ring[(sooner->newest + 1U) & (sooner->capacity - 1U)], 2 * (size_t)EP_CACHE_LINE);
        }
        ep_world_prefetch_details(world, list[index - 2]->id);
    }
}

void ep_histories_update(ep_history_table *histories, ep_world *world)
{

    for (size_t left = places_to_check(histories, world); left > 0; left--) {
        ep_entity_history *history =
            histories->places[histories->next_to_check++ & (histories->place_count - 1)].history;
        if (history != NULL && history->changed_at != 0) {
            ep_history_update(histories, history, world);
        }
    }
    histories->swept_epoch = histories->epoch;
    histories->checked_at = ep_world_tick(world);
    // From the end, since one that settles gives its place to the last.
    for (size_t left = histories->unsettled.count; left > 0; left--) {
        prefetch_before(histories->unsettled.items, left - 1, world);
        ep_history_update(histories, histories->unsettled.items[left - 1], world);
    }
}
