#include "server/snapshot/ghost.h"

#include "sim/base/assert.h"

#include <math.h>

typedef struct near_place {
    ep_near_set *set; ///< NULL if it is not among the nearest.
    ep_members member;
} near_place;

static near_place find_among_nearest(ep_recipient *recipient, ep_ghost ghost)
{
    if ((ep_subscription_of(recipient, ghost)->near & ghost.member) == 0) {
        return (near_place){0};
    }
    EP_EACH_NEAR_SET (set, recipient) {
        EP_EACH_PLACE (place, set->held) {
            if (set->members[place] == ghost.history) {
                return (near_place){.set = set, .member = ep_member_at(place)};
            }
        }
    }
    assert(false);
    return (near_place){0};
}

void ep_join_nearest(ep_recipient *recipient, ep_ghost ghost, bool is_large, uint32_t batch)
{
    ep_subscription *subscription = ep_subscription_of(recipient, ghost);
    if (((subscription->near | subscription->withheld | subscription->leaving) & ghost.member) != 0) {
        return;
    }
    EP_EACH_NEAR_SET (set, recipient) {
        EP_EACH_PLACE (place, (ep_members)~set->held) {
            if (set->held == 0) {
                // Its history may not have been read yet in this batch, and what that finds is still to be sent.
                set->baselines = ep_no_baselines(batch - 1);
            }
            set->held |= ep_member_at(place);
            set->large |= is_large ? ep_member_at(place) : 0;
            set->members[place] = ghost.history;
            set->handles[place] = ep_handle_of(recipient, ghost);
            subscription->near |= ghost.member;
            ep_settle_flight(&subscription->baselines, &recipient->link);
            ep_hand_over(&subscription->baselines, ghost.member, &set->baselines, ep_member_at(place),
                         ghost.history->changed_at);
            return;
        }
    }
}

void ep_leave_nearest(ep_recipient *recipient, ep_near_set *set, ep_members members)
{
    EP_EACH_PLACE (place, members) {
        ep_ghost ghost = ep_ghost_of(recipient, set->members[place]);
        ep_subscription *subscription = ep_subscription_of(recipient, ghost);
        subscription->near &= (ep_members)~ghost.member;
        ep_wake_subscription(&recipient->lap, &recipient->subscriptions, ghost.index);
        ep_hand_over(&set->baselines, ep_member_at(place), &subscription->baselines, ghost.member,
                     set->members[place]->changed_at);
    }
    set->held &= (ep_members)~members;
    set->large &= set->held;
}

static void ensure_far(ep_recipient *recipient, ep_ghost ghost)
{
    near_place near = find_among_nearest(recipient, ghost);
    if (near.set != NULL) {
        ep_leave_nearest(recipient, near.set, near.member);
    }
}

bool ep_has_arrived(ep_recipient *recipient, ep_ghost ghost)
{
    near_place near = find_among_nearest(recipient, ghost);
    ep_baselines *baselines =
        near.set != NULL ? &near.set->baselines : &ep_subscription_of(recipient, ghost)->baselines;
    ep_members member = near.set != NULL ? near.member : ghost.member;
    // Later flights are left to the encoder, which learns from them how long the rings have to be.
    if ((baselines->has_arrived & member) == 0) {
        ep_settle_flight(baselines, &recipient->link);
    }
    return (baselines->has_arrived & member) != 0;
}

void ep_change_watched(ep_recipient *recipient, const ep_history_table *histories, ep_id watched)
{
    ep_ghost old = ep_ghost_find(recipient, histories, recipient->watched);
    recipient->watched = watched;
    // It may have been sent exactly, and such records are no baselines.
    if (old.history != NULL) {
        ensure_far(recipient, old);
        ep_baselines *baselines = &ep_subscription_of(recipient, old)->baselines;
        baselines->owed |= baselines->flight & old.member;
        baselines->flight &= (ep_members)~old.member;
        baselines->has_baseline &= (ep_members)~old.member;
    }
}

void ep_withhold(ep_recipient *recipient, ep_ghost ghost, bool is_withheld)
{
    ep_subscription *subscription = ep_subscription_of(recipient, ghost);
    if (is_withheld) {
        ensure_far(recipient, ghost);
        subscription->withheld |= ghost.member;
        subscription->baselines.owed |= ghost.member;
        ep_wake_subscription(&recipient->lap, &recipient->subscriptions, ghost.index);
    } else {
        subscription->withheld &= (ep_members)~ghost.member;
    }
}

void ep_let_linger(ep_recipient *recipient, ep_ghost ghost, double now)
{
    if (!ep_is_leaving(recipient, ghost)) {
        ensure_far(recipient, ghost);
        ep_subscription_of(recipient, ghost)->leaving |= ghost.member;
        ep_wake_subscription(&recipient->lap, &recipient->subscriptions, ghost.index);
        EP_PUSH(&recipient->leavers, (ep_leaver){.id = ghost.history->id, .since = now});
    }
}

/// Adds a member to the subscription to a group, which is made if need be, and returns the index of that.
static uint16_t subscribe(ep_recipient *recipient, ep_group *group, unsigned place, uint32_t handle, uint8_t period,
                          uint32_t batch)
{
    ep_subscriptions *all = &recipient->subscriptions;
    uint16_t index = ep_subscription_find(all, group);
    if (index == EP_NO_SUBSCRIPTION) {
        index = ep_subscription_add(all, group, batch);
        ep_schedule_subscription(&recipient->lap, all, index, period);
    } else if (period < all->periods[index]) {
        ep_set_period(&recipient->lap, all, index, period);
    }
    ep_subscription *subscription = &all->items[index];
    subscription->held |= ep_member_at(place);
    *(group->is_shared ? &subscription->handles[place] : &subscription->handle) = handle;
    return index;
}

static void unsubscribe(ep_recipient *recipient, ep_ghost ghost)
{
    ep_subscription *subscription = ep_subscription_of(recipient, ghost);
    ep_members rest = subscription->held &= (ep_members)~ghost.member;
    subscription->near &= rest;
    subscription->withheld &= rest;
    subscription->leaving &= rest;
    subscription->untold_facts &= rest;
    subscription->untold_parts &= rest;
    ep_forget_baselines(&subscription->baselines, ghost.member);
    if (rest == 0) {
        ep_subscription_remove(&recipient->subscriptions, ghost.index);
    }
}

ep_ghost ep_ghost_add(ep_recipient *recipient, ep_entity_history *history, ep_newcomer newcomer, uint32_t handle,
                      uint32_t batch)
{
    ep_ghost ghost = {.history = history,
                      .index = subscribe(recipient, history->group, history->place, handle, newcomer.period, batch),
                      .member = ep_member_at(history->place)};
    ep_subscription_of(recipient, ghost)->baselines.owed |= ghost.member;
    if (newcomer.is_near) {
        ep_join_nearest(recipient, ghost, newcomer.is_large, batch);
    }
    EP_PUSH(&recipient->entered, history->id);
    recipient->held++;
    history->holders++;
    history->reach = recipient->reach > 0 ? recipient->reach : INFINITY;
    return ghost;
}

void ep_ghost_drop(ep_recipient *recipient, ep_ghost ghost, ep_history_table *histories)
{
    ensure_far(recipient, ghost);
    unsubscribe(recipient, ghost);
    recipient->held--;
    ghost.history->holders--;
    ep_history_release(histories, ghost.history);
}

void ep_ghosts_drop_all(ep_recipient *recipient, ep_history_table *histories)
{
    EP_EACH (subscription, &recipient->subscriptions) {
        EP_EACH_PLACE (place, subscription->held) {
            subscription->group->members[place]->holders--;
            ep_history_release(histories, subscription->group->members[place]);
        }
    }
    ep_subscriptions_clear(&recipient->subscriptions);
    memset(recipient->near, 0, sizeof recipient->near);
    recipient->held = 0;
}

void ep_ghost_move(ep_recipient *recipient, ep_ghost ghost, ep_group *group, unsigned place, uint32_t batch)
{
    uint16_t index = subscribe(recipient, group, place, ep_handle_of(recipient, ghost),
                               recipient->subscriptions.periods[ghost.index], batch);
    ep_subscription *from = ep_subscription_of(recipient, ghost);
    ep_subscription *to = &recipient->subscriptions.items[index];
    ep_members member = ep_member_at(place);
    if (from->group->news_at > from->noted_at) {
        ep_note_news(from, batch);
    }
    to->near |= (from->near & ghost.member) != 0 ? member : 0;
    to->withheld |= (from->withheld & ghost.member) != 0 ? member : 0;
    to->leaving |= (from->leaving & ghost.member) != 0 ? member : 0;
    to->untold_facts |= (from->untold_facts & ghost.member) != 0 ? member : 0;
    to->untold_parts |= (from->untold_parts & ghost.member) != 0 ? member : 0;
    ep_settle_flight(&from->baselines, &recipient->link);
    ep_hand_over(&from->baselines, ghost.member, &to->baselines, member, ghost.history->changed_at);
    // It must not wait for most of one lap and then for most of another.
    uint16_t *dues = recipient->subscriptions.dues;
    dues[index] = (int16_t)(dues[ghost.index] - dues[index]) < 0 ? dues[ghost.index] : dues[index];
    unsubscribe(recipient, ghost);
}
