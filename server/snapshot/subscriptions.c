#include "server/snapshot/subscriptions.h"

#include "sim/base/assert.h"

static_assert(sizeof(ep_subscription) <= EP_CACHE_LINE, "a client that sees many strangers has one for each");

static void make_places(ep_subscriptions *all)
{
    free(all->places);
    for (all->place_count = 16; all->place_count <= 2 * all->used;) {
        all->place_count *= 2;
    }
    all->places = ep_allocate(all->place_count * sizeof *all->places);
    for (size_t i = 0; i < all->count; i++) {
        if (all->items[i].group != NULL) {
            all->places[ep_subscription_place(all, all->items[i].group)] = (uint16_t)(i + 1);
        }
    }
}

static void *moved_to(void *room, void *old, size_t size)
{
    assert(room != NULL);
    if (old != NULL) {
        memcpy(room, old, size);
    }
    free(old);
    return room;
}

/// With a quarter to spare, since doubling would waste too much for thousands of clients.
static void make_room(ep_subscriptions *all)
{
    all->capacity = all->count + all->count / 4 + 16;
    all->items = moved_to(aligned_alloc(EP_CACHE_LINE, (size_t)all->capacity * EP_CACHE_LINE), all->items,
                          all->count * sizeof *all->items);
    all->dues = moved_to(ep_allocate(all->capacity * sizeof *all->dues), all->dues, all->count * sizeof *all->dues);
    all->sizes = moved_to(ep_allocate(all->capacity * sizeof *all->sizes), all->sizes, all->count * sizeof *all->sizes);
    all->periods = moved_to(ep_allocate(all->capacity), all->periods, all->count);
}

uint16_t ep_subscription_add(ep_subscriptions *all, ep_group *group, uint32_t batch)
{
    assert(all->used <= EP_MAX_HELD);
    if (2 * all->used >= all->place_count) {
        make_places(all);
    }
    if (all->first_free == 0 && all->count == all->capacity) {
        make_room(all);
    }
    uint16_t index = (uint16_t)(all->first_free != 0 ? all->first_free - 1 : all->count++);
    all->first_free = all->first_free != 0 ? all->items[index].next_free : 0;
    all->items[index] = (ep_subscription){
        .group = group,
        .handles = group->is_shared ? ep_allocate(EP_GROUP_SIZE * sizeof(uint32_t)) : NULL,
        .baselines = ep_no_baselines(batch),
        .noted_at = batch,
    };
    all->places[ep_subscription_place(all, group)] = index + 1;
    all->used++;
    return index;
}

static void free_handles(const ep_subscription *subscription)
{
    if (subscription->group != NULL && subscription->group->is_shared) {
        free(subscription->handles);
    }
}

void ep_subscription_remove(ep_subscriptions *all, uint16_t index)
{
    size_t last = all->place_count - 1;
    size_t hole = ep_subscription_place(all, all->items[index].group);
    for (size_t place = (hole + 1) & last; all->places[place] != 0; place = (place + 1) & last) {
        if (ep_has_passed_over(hole, ep_spread_group(all->items[all->places[place] - 1].group), place, last)) {
            all->places[hole] = all->places[place];
            hole = place;
        }
    }
    all->places[hole] = 0;
    free_handles(&all->items[index]);
    all->items[index] = (ep_subscription){.next_free = all->first_free};
    all->sizes[index] = 0;
    all->first_free = index + 1U;
    all->used--;
}

bool ep_subscriptions_shrink(ep_subscriptions *all)
{
    enum {
        FEW = 32
    };
    if (all->count <= all->used + all->used / 2 + FEW) {
        return false;
    }
    uint32_t kept = 0;
    for (size_t i = 0; i < all->count; i++) {
        all->items[kept] = all->items[i];
        all->dues[kept] = all->dues[i];
        all->periods[kept] = all->periods[i];
        all->sizes[kept] = all->sizes[i];
        kept += all->items[i].group != NULL;
    }
    all->count = kept;
    all->first_free = 0;
    make_room(all);
    make_places(all);
    return true;
}

void ep_subscriptions_clear(ep_subscriptions *all)
{
    EP_EACH (subscription, all) {
        free_handles(subscription);
    }
    free(all->items);
    free(all->dues);
    free(all->periods);
    free(all->sizes);
    free(all->places);
    *all = (ep_subscriptions){0};
}

void ep_note_news(ep_subscription *subscription, uint32_t batch)
{
    EP_EACH_PLACE (place, subscription->held) {
        const ep_entity_history *history = subscription->group->members[place];
        subscription->untold_facts |= history->facts_at > subscription->noted_at ? ep_member_at(place) : 0;
        subscription->untold_parts |= history->parts_at > subscription->noted_at ? ep_member_at(place) : 0;
    }
    subscription->noted_at = batch;
}
