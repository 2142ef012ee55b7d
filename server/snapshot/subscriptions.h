// The groups that one client holds members of, and what it has been told of them.
#pragma once

#include "server/snapshot/baselines.h"
#include "server/snapshot/history.h"
#include "sim/base/hash.h"

/// The entities that a client can hold. So an index of a subscription fits 16 bits, with some left over.
#define EP_MAX_HELD 60000
#define EP_NO_SUBSCRIPTION UINT16_MAX

typedef struct ep_subscription {
    ep_group *group; ///< NULL if this place is free.
    union {
        uint32_t *handles;  ///< By place, for a group that is shared.
        uint32_t handle;    ///< For one that is not.
        uint32_t next_free; ///< An index plus one, or 0.
    };
    ep_baselines baselines;
    uint32_t noted_at; ///< The batch up to which its members' news has been put among the untold.
    ep_members held;
    ep_members near;     ///< They are sent among the nearest instead.
    ep_members withheld; ///< They are hidden, or the client is not ready for their cabin.
    ep_members leaving;
    ep_members untold_facts, untold_parts;
} ep_subscription;

/// A subscription keeps its index until the table shrinks. Empty when zeroed.
typedef struct ep_subscriptions {
    ep_subscription *items;
    uint16_t *dues;   ///< The beat at which each is next due. They are apart, since every pass goes through them all.
    uint8_t *periods; ///< The beats between each one's turns, while the budget allows.
    uint16_t *sizes;  ///< The bytes that each one's last turn took.
    uint16_t *places; ///< A hash table by group, of indices plus one.
    uint32_t count;   ///< With the free ones among them.
    uint32_t capacity, place_count;
    uint32_t used;
    uint32_t first_free; ///< An index plus one, or 0.
} ep_subscriptions;

static inline const uint32_t *ep_handles_of(const ep_subscription *subscription)
{
    return subscription->group->is_shared ? subscription->handles : &subscription->handle;
}

/// The members that its turns are for.
static inline ep_members ep_far_members(const ep_subscription *subscription)
{
    return subscription->held & (ep_members) ~(subscription->near | subscription->leaving);
}

static inline size_t ep_spread_group(const ep_group *group)
{
    return ep_spread_id((uintptr_t)group / _Alignof(max_align_t));
}

/// The place that has this group, or else the empty one where it would go. There must be some.
static inline size_t ep_subscription_place(const ep_subscriptions *all, const ep_group *group)
{
    size_t last = all->place_count - 1;
    size_t place = ep_spread_group(group) & last;
    while (all->places[place] != 0 && all->items[all->places[place] - 1].group != group) {
        place = (place + 1) & last;
    }
    return place;
}

/// Its index, or EP_NO_SUBSCRIPTION.
static inline uint16_t ep_subscription_find(const ep_subscriptions *all, const ep_group *group)
{
    return all->used > 0 ? (uint16_t)(all->places[ep_subscription_place(all, group)] - 1) : EP_NO_SUBSCRIPTION;
}

/// Adds one with no members, in this batch, and returns its index. The others may move.
uint16_t ep_subscription_add(ep_subscriptions *all, ep_group *group, uint32_t batch);
void ep_subscription_remove(ep_subscriptions *all, uint16_t index);
/// Gives back the room of the free ones, if they are most. That changes the indices, and then it returns true.
bool ep_subscriptions_shrink(ep_subscriptions *all);
/// Leaves it empty.
void ep_subscriptions_clear(ep_subscriptions *all);

/// Puts among the untold what its members' histories have that is new, up to this batch. None of those may change again
/// in that batch.
void ep_note_news(ep_subscription *subscription, uint32_t batch);
