// Laps: when each of a client's subscriptions has its turn.
//
// Time is counted in *beats*, of which a watch has one for each snapshot, and which are the same for all watches of one
// rate. A lap is as many beats as the budget needs for everything to be sent once. Turns come a lap apart, and not as
// soon as the budget allows, so clients whose laps are as long need the same deltas.
#pragma once

#include "server/snapshot/history_table.h"
#include "server/snapshot/subscriptions.h"

#define EP_LONGEST_PERIOD 32

typedef EP_ARRAY(uint16_t) ep_subscription_indices;

/// Empty when zeroed.
typedef struct ep_lap {
    uint32_t beat;
    uint32_t length;     ///< In beats. 0 is as 1.
    uint32_t next;       ///< The index at which the budget last ran out.
    uint32_t most_turns; ///< That the next pass is likely to get through, or 0 if the last got through all.
    uint64_t stirs_seen;
    uint32_t reviewed_at; ///< A beat.
    double fitting;       ///< The length that would just use the budget, smoothed.
    double room;          ///< The bytes that turns have had or could have had since, less the budget as it was then.
} ep_lap;

/// Moves on to a beat. The indices of the subscriptions may change.
void ep_lap_begin_pass(ep_lap *lap, ep_subscriptions *all, uint32_t beat);
/// Wakes what has been stirred, and lists the subscriptions that are due, starting where the budget last ran out.
void ep_gather_due(ep_lap *lap, ep_subscriptions *all, const ep_history_table *histories, ep_subscription_indices *due);
/// For a pass that got through so many of those that were due.
void ep_lap_end_pass(ep_lap *lap, const uint16_t *due, size_t due_count, size_t served);
/// Now and then, makes the lap the shortest that fits. `budget` is all that the client has left. While it has plenty,
/// a lap that is a little too short may stay.
void ep_lap_review(ep_lap *lap, ep_subscriptions *all, double budget, bool has_plenty);

static inline uint32_t ep_interval_of(const ep_lap *lap, const ep_subscriptions *all, uint16_t index)
{
    return all->periods[index] > lap->length ? all->periods[index] : lap->length;
}

/// Notes that a subscription has had its turn, which took so many bytes. The index may be free.
static inline void ep_end_turn(const ep_lap *lap, ep_subscriptions *all, uint16_t index, size_t bytes)
{
    // One that sleeps is still looked at so often, for what changes by itself, such as rounding that adds up.
    enum {
        SLEEP = 512
    };
    const ep_subscription *subscription = &all->items[index];
    ep_members pending = subscription->baselines.owed | subscription->baselines.flight | subscription->near |
                         subscription->leaving | subscription->untold_facts | subscription->untold_parts;
    bool sleeps = subscription->group == NULL || (subscription->group->may_sleep && pending == 0);
    all->dues[index] = (uint16_t)(lap->beat + (sleeps ? SLEEP : ep_interval_of(lap, all, index)));
    all->sizes[index] = (uint16_t)bytes;
}

/// Has it take a turn soon, in case it sleeps.
void ep_wake_subscription(const ep_lap *lap, ep_subscriptions *all, uint16_t index);

/// Gives a new subscription its period, and its first turn.
void ep_schedule_subscription(const ep_lap *lap, ep_subscriptions *all, uint16_t index, uint8_t period);
/// Changes the period, and brings the turn forward if that calls for it.
void ep_set_period(const ep_lap *lap, ep_subscriptions *all, uint16_t index, uint8_t period);
