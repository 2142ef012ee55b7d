// A ghost: one entity as one client holds it. It is only a way into the client's subscription to the entity's group.
#pragma once

#include "server/snapshot/history_table.h"
#include "server/snapshot/recipient.h"

typedef struct ep_ghost {
    ep_entity_history *history; ///< NULL if the client does not hold it.
    uint16_t index;             ///< Of the subscription.
    ep_members member;
} ep_ghost;

static inline ep_subscription *ep_subscription_of(const ep_recipient *recipient, ep_ghost ghost)
{
    return &recipient->subscriptions.items[ghost.index];
}

/// The member at a place of a group, which may be NULL.
static inline ep_ghost ep_ghost_at(const ep_recipient *recipient, const ep_group *group, unsigned place)
{
    uint16_t index = group != NULL ? ep_subscription_find(&recipient->subscriptions, group) : EP_NO_SUBSCRIPTION;
    if (index == EP_NO_SUBSCRIPTION || (recipient->subscriptions.items[index].held & ep_member_at(place)) == 0) {
        return (ep_ghost){0};
    }
    return (ep_ghost){.history = group->members[place], .index = index, .member = ep_member_at(place)};
}

/// `history` may be NULL.
static inline ep_ghost ep_ghost_of(const ep_recipient *recipient, const ep_entity_history *history)
{
    return history != NULL ? ep_ghost_at(recipient, history->group, history->place) : (ep_ghost){0};
}

static inline ep_ghost ep_ghost_find(const ep_recipient *recipient, const ep_history_table *histories, ep_id id)
{
    return ep_ghost_of(recipient, id != 0 ? ep_history_find(histories, id) : NULL);
}

static inline uint32_t ep_handle_of(const ep_recipient *recipient, ep_ghost ghost)
{
    return ep_handles_of(ep_subscription_of(recipient, ghost))[ghost.history->place];
}

static inline bool ep_is_leaving(const ep_recipient *recipient, ep_ghost ghost)
{
    return (ep_subscription_of(recipient, ghost)->leaving & ghost.member) != 0;
}

/// Takes over an acquired history that the client does not hold yet, and has it sent in the next pass. The news of the
/// rest of its group must have been noted.
ep_ghost ep_ghost_add(ep_recipient *recipient, ep_entity_history *history, ep_newcomer newcomer, uint32_t handle,
                      uint32_t batch);
void ep_ghost_drop(ep_recipient *recipient, ep_ghost ghost, ep_history_table *histories);
void ep_ghosts_drop_all(ep_recipient *recipient, ep_history_table *histories);
/// Moves it to the subscription to a new group, in which its history is about to have this place. Every history must be
/// up to date.
void ep_ghost_move(ep_recipient *recipient, ep_ghost ghost, ep_group *group, unsigned place, uint32_t batch);

/// Whether the client has said that it has a record of it.
bool ep_has_arrived(ep_recipient *recipient, ep_ghost ghost);
/// Has the client watch from another entity, or from none.
void ep_change_watched(ep_recipient *recipient, const ep_history_table *histories, ep_id watched);

/// Makes it one of the nearest, unless there is no room or it may not be sent.
void ep_join_nearest(ep_recipient *recipient, ep_ghost ghost, bool is_large, uint32_t batch);
/// Has these take turns with their groups again.
void ep_leave_nearest(ep_recipient *recipient, ep_near_set *set, ep_members members);

/// One that is withheld is not sent. It is owed once it is admitted again.
void ep_withhold(ep_recipient *recipient, ep_ghost ghost, bool is_withheld);
/// It is sent no more, and is dropped unless it comes back into view soon.
void ep_let_linger(ep_recipient *recipient, ep_ghost ghost, double now);
/// For members of a subscription that are in view again, if they were leaving.
static inline void ep_take_back(ep_subscription *subscription, ep_members members)
{
    subscription->baselines.owed |= subscription->leaving & members;
    subscription->leaving &= (ep_members)~members;
}
