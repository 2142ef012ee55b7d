#include "server/snapshot/priority.h"

#include "server/snapshot/encoder.h"
#include "sim/math/vector.h"

/// Seconds that it takes to look at one subscription, to send an entity, and to make and send a packet.
static const double COST_OF_LOOK = 0.02e-6;
static const double COST_OF_RECORD = 0.02e-6;
static const double COST_OF_PACKET = 4e-6;

/// The states of so many batches are likely to be in the processor's cache.
enum {
    RECENT_BATCHES = 4
};

static ep_members without(ep_members members, ep_members others)
{
    return members & (ep_members)~others;
}

static void flag(ep_snapshot_encoder *encoder, ep_roster roster, ep_members members)
{
    EP_EACH_PLACE (place, members) {
        EP_PUSH(&encoder->recipient->flagged, roster.members[place]->id);
    }
}

/// Only the world's thread can say who may see into a cabin.
static bool needs_visibility_check(const ep_pass *pass, const ep_entity_history *history)
{
    return history->host != 0 && history->host != pass->open_cabin && !pass->is_examined;
}

/// For when a flight has just arrived. Only that can ask for longer rings, so a silent client costs no memory.
static void check_rings(ep_snapshot_encoder *encoder, ep_roster roster, bool is_near)
{
    const ep_baselines *baselines = roster.baselines;
    // A delta needs its baseline's baseline too. The nearest go on using both for another round trip, and the others'
    // laps may grow by an eighth.
    uint32_t eighths = is_near ? 24 : 18;
    uint32_t most = (encoder->publication->batch - baselines->acked_at) * eighths / 8 + 1;
    EP_EACH_PLACE (place, most > EP_SHORTEST_RING ? baselines->has_baseline : 0) {
        ep_entity_history *history = roster.members[place];
        if (history->capacity >= most || history->capacity == EP_LONGEST_RING || history->count < history->capacity ||
            history->count == 0) {
            continue;
        }
        uint32_t length = ep_history_age_at(history, baselines->acked_at) * eighths / 8 + 1;
        if (length > history->capacity) {
            EP_PUSH(&encoder->worker->short_rings, (ep_short_ring){.history = history, .length = length});
        }
    }
}

static void settle(ep_snapshot_encoder *encoder, ep_roster roster, bool is_near)
{
    if (ep_settle_flight(roster.baselines, &encoder->recipient->link)) {
        check_rings(encoder, roster, is_near);
    }
}

/// A change of frame or motion is repeated until it is acknowledged, since a client that misses one goes far wrong.
static void repeat_changes(ep_snapshot_encoder *encoder, ep_roster roster, ep_members members)
{
    ep_members repeated = 0;
    EP_EACH_PLACE (place, members & roster.baselines->flight) {
        repeated |= roster.members[place]->generation_at > roster.baselines->acked_at ? ep_member_at(place) : 0;
    }
    if (repeated != 0) {
        ep_encoder_send_aside(encoder, roster, repeated);
    }
}

/// Sends some members of those that may be sent. The rest of those have not changed, and `barred` have to wait.
static void send_members(ep_snapshot_encoder *encoder, ep_roster roster, ep_members chosen, ep_members unchanged,
                         ep_members barred)
{
    repeat_changes(encoder, roster, unchanged);
    flag(encoder, roster, ep_encoder_send(encoder, roster, chosen));
    roster.baselines->owed |= barred;
}

/// One that moves is in every snapshot. Its copy is seldom right for long, and when it is it costs little.
static void serve_near_set(ep_snapshot_encoder *encoder, ep_near_set *set)
{
    ep_roster roster = {.members = set->members, .handles = set->handles, .baselines = &set->baselines};
    settle(encoder, roster, true);
    ep_members barred = 0;
    ep_members changed = set->baselines.owed;
    ep_members with_news = 0;
    EP_EACH_PLACE (place, set->held) {
        const ep_entity_history *history = set->members[place];
        barred |= history->is_gone || needs_visibility_check(encoder->pass, history) ? ep_member_at(place) : 0;
        changed |= history->changed_at > set->baselines.sent_at ? ep_member_at(place) : 0;
        with_news |= history->news_at > set->baselines.sent_at ? ep_member_at(place) : 0;
    }
    flag(encoder, roster, barred | (encoder->pass->is_examined ? 0 : with_news));
    send_members(encoder, roster, without(changed, barred), without(set->held, changed | barred), changed & barred);
}

static ep_roster roster_of(ep_subscription *subscription)
{
    return (ep_roster){.members = subscription->group->members,
                       .handles = ep_handles_of(subscription),
                       .baselines = &subscription->baselines};
}

/// Those of a subscription's members that may not be sent until the world's thread has seen to them.
static ep_members barred_among(const ep_snapshot_encoder *encoder, const ep_subscription *subscription,
                               ep_members members)
{
    const ep_group *group = subscription->group;
    ep_members barred = members & (subscription->withheld | group->gone);
    EP_EACH_PLACE (place, members & group->aboard) {
        barred |= needs_visibility_check(encoder->pass, group->members[place]) ? ep_member_at(place) : 0;
    }
    return barred;
}

/// If the client's copy of any member has gone wrong, all that have changed are sent, and so keep one baseline.
static void take_turn(ep_snapshot_encoder *encoder, ep_subscription *subscription)
{
    const ep_group *group = subscription->group;
    const ep_publication *publication = encoder->publication;
    ep_baselines *baselines = &subscription->baselines;
    ep_roster roster = roster_of(subscription);
    ep_members members = ep_far_members(subscription);
    ep_members barred = barred_among(encoder, subscription, members);
    if (group->news_at > subscription->noted_at) {
        ep_note_news(subscription, publication->batch);
    }
    if (!encoder->pass->is_examined) {
        flag(encoder, roster,
             barred | without(subscription->untold_facts | subscription->untold_parts, subscription->leaving));
    }
    settle(encoder, roster, false);
    ep_members allowed = without(members, barred);
    ep_members changed = 0;
    bool is_needed = (baselines->owed & allowed) != 0;
    if (group->changed_at > baselines->sent_at && members != 0) {
        ep_group_change *change =
            ep_change_of(&encoder->worker->delta_cache, group, publication->batch, baselines->sent_at);
        changed = change->changed;
        if (publication->batch - baselines->acked_at > RECENT_BATCHES) {
            ep_encoder_foresee(encoder, roster, changed & allowed);
        }
        is_needed = is_needed || ep_is_any_astray(change, allowed, publication->tick_hz);
    }
    ep_members chosen = (changed | baselines->owed) & allowed;
    if (chosen == 0 || is_needed) {
        send_members(encoder, roster, chosen, without(allowed, chosen), changed & barred);
    } else {
        repeat_changes(encoder, roster, without(allowed, chosen));
    }
}

/// Their first records have been paid for with their notices.
static void serve_entered(ep_snapshot_encoder *encoder)
{
    ep_recipient *recipient = encoder->recipient;
    EP_EACH (id, &recipient->entered) {
        ep_ghost ghost = ep_ghost_find(recipient, encoder->publication->histories, *id);
        ep_subscription *subscription = ghost.history != NULL ? ep_subscription_of(recipient, ghost) : NULL;
        if (subscription == NULL || (ep_far_members(subscription) & subscription->baselines.owed & ghost.member) == 0) {
            continue;
        }
        if (subscription->held == ghost.member) {
            take_turn(encoder, subscription);
        } else if (barred_among(encoder, subscription, ghost.member) == 0) {
            ep_encoder_send_aside(encoder, roster_of(subscription), ghost.member);
        }
    }
    recipient->entered.count = 0;
}

/// Returns how many of those that are due had their turn.
static size_t serve_others(ep_snapshot_encoder *encoder)
{
    ep_recipient *recipient = encoder->recipient;
    ep_subscriptions *all = &recipient->subscriptions;

    const ep_pass *pass = encoder->pass;
    size_t at_start = encoder->written;
    size_t served = 0;
    for (; served < pass->due_count && ep_encoder_budget(encoder) > 0; served++) {
        uint16_t index = pass->due[served];
        // One that would overdraw the pass's budget might well need a packet of its own.
        if (encoder->written > at_start && all->sizes[index] > ep_encoder_budget(encoder)) {
            break;
        }
        size_t before = encoder->written;
        if (all->items[index].group != NULL) {
            take_turn(encoder, &all->items[index]);
        }
        ep_end_turn(&recipient->lap, all, index, encoder->written - before);
    }
    return served;
}

/// With thousands of clients hardly any of this is still in the processor's cache, and to fetch it all together takes
/// little longer than to fetch one.
enum {
    FORESEEN = 64
};

static void prefetch_subscriptions(const ep_recipient *recipient, const ep_pass *pass)
{
    for (size_t i = 0; i < pass->due_count && i < FORESEEN; i++) {
        ep_prefetch(&recipient->subscriptions.items[pass->due[i]]);
        ep_prefetch(&recipient->subscriptions.periods[pass->due[i]]);
        ep_prefetch(&recipient->subscriptions.sizes[pass->due[i]]);
    }
}

static void prefetch_groups(const ep_recipient *recipient, const ep_pass *pass)
{
    for (size_t i = 0; i < pass->due_count && i < FORESEEN; i++) {
        const ep_subscription *subscription = &recipient->subscriptions.items[pass->due[i]];
        ep_prefetch(subscription->group);
        // Only a shared group's are apart, and such a one has mostly several members.
        if ((subscription->held & (subscription->held - 1)) != 0) {
            ep_prefetch_all(subscription->handles, EP_GROUP_SIZE * sizeof *subscription->handles + 1);
        }
    }
}

void ep_foresee_pass(const ep_recipient *recipient)
{
    enum {
        MOST_DUES = 2048
    };
    const ep_subscriptions *all = &recipient->subscriptions;
    ep_prefetch_all(all->dues, (all->count < MOST_DUES ? all->count : MOST_DUES) * sizeof *all->dues);
    ep_prefetch(recipient->link.packets.items);
    ep_prefetch(&recipient->link.arrivals[recipient->link.sent % EP_REMEMBERED_PACKETS / 64]);
    EP_EACH_NEAR_SET (set, recipient) {
        EP_EACH_PLACE (place, set->held) {
            ep_prefetch(set->members[place]);
        }
    }
}

static void settle_link(const ep_publication *publication, const ep_pass *pass, ep_snapshot_worker *worker)
{
    ep_link_state *link = &pass->recipient->link;
    for (size_t i = 0; i < pass->acks.count; i++) {
        ep_settle_packets(link, &pass->acks.items[i]);
    }
    ep_expire_packets(link, publication->now);
    worker->packets_lost += link->lost;
    link->lost = 0;
}

void ep_send_pass(const ep_publication *publication, ep_pass *pass, ep_snapshot_worker *worker)
{
    static const double SMOOTHING = 1.0 / 16;
    ep_recipient *recipient = pass->recipient;

    if (!pass->is_examined) {
        ep_gather_due(&recipient->lap, &recipient->subscriptions, publication->histories, &worker->due);
        pass->due = worker->due.items;
        pass->due_count = worker->due.count;
    }
    prefetch_subscriptions(recipient, pass);
    settle_link(publication, pass, worker);

    ep_snapshot_encoder encoder;
    ep_encoder_start(&encoder, publication, pass, worker);
    double at_start = ep_encoder_budget(&encoder);
    EP_EACH_NEAR_SET (set, recipient) {
        if (set->held != 0 && at_start > 0) {
            serve_near_set(&encoder, set);
        }
    }
    prefetch_groups(recipient, pass);
    double after_nearest = ep_encoder_budget(&encoder);
    serve_entered(&encoder);
    double before_others = ep_encoder_budget(&encoder);
    size_t served = serve_others(&encoder);
    double after_others = ep_encoder_budget(&encoder);
    ep_encoder_finish(&encoder);

    recipient->near_bytes = at_start - after_nearest + after_others - recipient->byte_budget;
    recipient->lap.room += before_others - after_others;
    if (at_start > 0) {
        double each = recipient->near_bytes / ep_max((double)ep_near_count(recipient), 1);
        recipient->bytes_for_near += SMOOTHING * (each - recipient->bytes_for_near);
    }
    ep_lap_end_pass(&recipient->lap, pass->due, pass->due_count, served);
    ep_lap_review(&recipient->lap, &recipient->subscriptions, recipient->byte_budget + recipient->savings,
                  recipient->savings > recipient->most_savings / 2);
    recipient->last_batch = publication->batch;
    recipient->last_sequence = pass->channel.sent;
    recipient->cost += COST_OF_LOOK * (double)served + COST_OF_RECORD * (double)encoder.records +
                       COST_OF_PACKET * (double)encoder.packets;
}
