#include "server/snapshot/relevance.h"

#include "sim/math/vector.h"

#include <math.h>
#include <string.h>

/// Something that is up to a metre in radius is due in every pass within this many metres, and a larger thing as much
/// farther as it is larger. Beyond that its period grows with its distance, up to the longest.
static const double NEAR = 200;

/// The radius, over the distance, from which something is large on screen.
static const double LARGE = 0.1;
/// How much farther than last time a search looks at first.
static const double LEEWAY = 1.15;
/// Of the budget, the most that the nearest take. Where it does not go round, fewer count as the nearest.
static const double NEAR_SHARE = 0.8;
/// From this rank on, one of the nearest stays so, but no other becomes so. Each change costs a record with no
/// baseline.
enum {
    JOINING_RANKS = 25
};

double ep_search_guess(const ep_recipient *recipient, bool is_nearest_only)
{
    return LEEWAY * (is_nearest_only ? recipient->nearest_reach : recipient->reach);
}

static uint8_t period_of(const ep_finding *found)
{
    // However large the client's own cabin is, all of it counts as near.
    double periods = found->is_in_cabin ? 0 : found->distance / (NEAR * ep_max(found->extent, 1));
    return (uint8_t)(1 + ep_clamp(periods, 0, EP_LONGEST_PERIOD - 1));
}

static bool is_large(const ep_finding *found)
{
    return found->extent > LARGE * found->distance;
}

/// Whether its rank is below this one, and it is not too small to see.
static bool is_near(const ep_findings *findings, size_t rank, size_t ranks)
{
    return rank < ranks && period_of(&findings->items[rank]) < EP_LONGEST_PERIOD;
}

/// How many of the nearest the budget has room for. The watched entity and one other always are.
static size_t room_for_nearest(const ep_recipient *recipient)
{
    double bytes = NEAR_SHARE * recipient->income;
    bool has_room = bytes >= EP_NEAREST * recipient->bytes_for_near;
    return has_room ? EP_NEAREST : (size_t)ep_max(bytes / recipient->bytes_for_near, 2);
}

static ep_newcomer newcomer_of(const ep_finding *found, bool is_among_nearest)
{
    return (ep_newcomer){.id = found->id & EP_NEWCOMER_IDS,
                         .is_near = is_among_nearest,
                         .is_large = is_large(found),
                         .period = period_of(found)};
}

enum {
    NEAR_SLOTS = 256
};

/// What a search makes of the nearest.
typedef struct reshuffle {
    uint8_t slots[NEAR_SLOTS]; ///< A hash table of those that they were, by their places in all the sets plus one.
    ep_members kept[EP_NEAR_SETS], large[EP_NEAR_SETS];
    struct joiner {
        ep_ghost ghost;
        bool is_large;
    } joiners[EP_NEAR_SETS * EP_GROUP_SIZE];
    size_t joiner_count;
} reshuffle;

static size_t slot_of(const ep_entity_history *history)
{
    return ep_spread_id((uintptr_t)history / EP_CACHE_LINE) % NEAR_SLOTS;
}

static void index_nearest(const ep_recipient *recipient, reshuffle *next)
{
    memset(next->slots, 0, sizeof next->slots);
    for (size_t i = 0; i < EP_NEAR_SETS; i++) {
        EP_EACH_PLACE (place, recipient->near[i].held) {
            size_t slot = slot_of(recipient->near[i].members[place]);
            while (next->slots[slot] != 0) {
                slot = (slot + 1) % NEAR_SLOTS;
            }
            next->slots[slot] = (uint8_t)(1 + i * EP_GROUP_SIZE + place);
        }
    }
}

/// False if it is not among the nearest.
static bool keep_near(const ep_recipient *recipient, const ep_finding *found, bool stays, reshuffle *next)
{
    const ep_entity_history *history = found->group != NULL ? found->group->members[found->place] : NULL;
    for (size_t slot = slot_of(history); next->slots[slot] != 0; slot = (slot + 1) % NEAR_SLOTS) {
        unsigned set = (next->slots[slot] - 1U) / EP_GROUP_SIZE;
        unsigned place = (next->slots[slot] - 1U) % EP_GROUP_SIZE;
        if (recipient->near[set].members[place] == history) {
            next->kept[set] = ep_members_with(next->kept[set], ep_member_at(place), stays);
            next->large[set] = ep_members_with(next->large[set], ep_member_at(place), is_large(found));
            return true;
        }
    }
    return false;
}

static void consider(ep_recipient *recipient, const ep_findings *findings, size_t rank, size_t room, reshuffle *next)
{
    const ep_finding *found = &findings->items[rank];
    if (keep_near(recipient, found, is_large(found) || is_near(findings, rank, room), next)) {
        return;
    }
    bool joins = is_large(found) || is_near(findings, rank, room < JOINING_RANKS ? room : JOINING_RANKS);
    ep_ghost ghost = ep_ghost_at(recipient, found->group, found->place);
    if (ghost.history == NULL) {
        if (rank < findings->limit) {
            EP_PUSH(&recipient->near_newcomers, newcomer_of(found, joins));
        }
        return;
    }
    ep_take_back(ep_subscription_of(recipient, ghost), ghost.member);
    if (period_of(found) < recipient->subscriptions.periods[ghost.index]) {
        ep_set_period(&recipient->lap, &recipient->subscriptions, ghost.index, period_of(found));
    }
    if (joins && next->joiner_count < EP_COUNT(next->joiners)) {
        next->joiners[next->joiner_count++] = (struct joiner){.ghost = ghost, .is_large = is_large(found)};
    }
}

static void take_nearest(ep_recipient *recipient, const ep_findings *findings)
{
    reshuffle next;
    next.joiner_count = 0;
    index_nearest(recipient, &next);
    for (size_t i = 0; i < EP_NEAR_SETS; i++) {
        // A search for the nearest says nothing of what is large and farther off.
        next.kept[i] = next.large[i] = findings->is_nearest_only ? recipient->near[i].large : 0;
    }
    recipient->near_newcomers.count = 0;
    size_t room = room_for_nearest(recipient);
    size_t larges_left = EP_NEAR_SETS * EP_GROUP_SIZE - EP_NEAREST;
    for (size_t rank = 0; rank < findings->count && larges_left > 0; rank++) {
        if (rank < EP_NEAREST || is_large(&findings->items[rank])) {
            consider(recipient, findings, rank, room, &next);
            larges_left -= rank >= EP_NEAREST;
        }
    }
    for (size_t i = 0; i < EP_NEAR_SETS; i++) {
        ep_near_set *set = &recipient->near[i];
        ep_leave_nearest(recipient, set, set->held & (ep_members)~next.kept[i]);
        set->large = next.large[i] & set->held;
    }
    for (size_t i = 0; i < next.joiner_count; i++) {
        ep_join_nearest(recipient, next.joiners[i].ghost, next.joiners[i].is_large, findings->histories->batch);
    }
}

static void keep(ep_match *match, ep_members member, uint8_t period)
{
    match->period = match->kept == 0 || period < match->period ? period : match->period;
    match->kept |= member;
}

static void match_findings(ep_recipient *recipient, const ep_findings *findings, ep_match *matches)
{
    const ep_subscriptions *all = &recipient->subscriptions;
    ep_prefetch_all(all->places, all->place_count * sizeof *all->places);
    recipient->newcomers.count = 0;
    recipient->has_fresh_newcomers = true;
    for (size_t rank = 0; rank < findings->count; rank++) {
        const ep_finding *found = &findings->items[rank];
        uint16_t index = found->group != NULL ? ep_subscription_find(all, found->group) : EP_NO_SUBSCRIPTION;
        if (index != EP_NO_SUBSCRIPTION && (all->items[index].held & ep_member_at(found->place)) != 0) {
            keep(&matches[index], ep_member_at(found->place), period_of(found));
        } else if (rank >= EP_NEAREST && rank < findings->limit) {
            EP_PUSH(&recipient->newcomers, newcomer_of(found, false));
        }
    }
}

/// Whatever stays in view keeps every hull that it is aboard there too.
static void keep_hosts(const ep_recipient *recipient, const ep_findings *findings, ep_match *matches)
{
    const ep_subscriptions *all = &recipient->subscriptions;
    for (size_t index = 0; index < all->count; index++) {
        const ep_subscription *subscription = &all->items[index];
        if (subscription->group == NULL || subscription->group->aboard == 0) {
            continue;
        }
        ep_members unsought = findings->has_all_cabins ? 0 : subscription->held & (ep_members)~subscription->leaving;
        EP_EACH_PLACE (place, (matches[index].kept | unsought) & subscription->group->aboard) {
            uint8_t period = matches[index].kept != 0 ? matches[index].period : all->periods[index];
            ep_ghost ghost = ep_ghost_at(recipient, subscription->group, place);
            for (int depth = 0; ghost.history != NULL && depth <= EP_MAX_NESTING; depth++) {
                keep(&matches[ghost.index], ghost.member, period);
                ghost = ep_ghost_find(recipient, findings->histories, ghost.history->host);
            }
        }
    }
}

static void forget_returned_leavers(ep_recipient *recipient, const ep_history_table *histories)
{
    size_t kept = 0;
    EP_EACH (leaver, &recipient->leavers) {
        ep_ghost ghost = ep_ghost_find(recipient, histories, leaver->id);
        recipient->leavers.items[kept] = *leaver;
        kept += ghost.history != NULL && ep_is_leaving(recipient, ghost);
    }
    recipient->leavers.count = kept;
}

static void take_view(ep_recipient *recipient, const ep_findings *findings, ep_matches *room)
{
    ep_subscriptions *all = &recipient->subscriptions;
    EP_RESERVE(room, all->count + 1);
    ep_match *matches = memset(room->items, 0, all->count * sizeof *matches);
    match_findings(recipient, findings, matches);
    keep_hosts(recipient, findings, matches);
    for (size_t index = 0; index < all->count; index++) {
        ep_take_back(&all->items[index], matches[index].kept);
    }
    forget_returned_leavers(recipient, findings->histories);
    for (size_t i = 0; i < all->count; i++) {
        uint16_t index = (uint16_t)i;
        const ep_subscription *subscription = &all->items[index];
        EP_EACH_PLACE (place, subscription->held & (ep_members) ~(matches[index].kept | subscription->leaving)) {
            ep_ghost ghost = {
                .history = subscription->group->members[place], .index = index, .member = ep_member_at(place)};
            ep_let_linger(recipient, ghost, findings->now);
        }
        if (matches[index].kept != 0) {
            ep_set_period(&recipient->lap, all, index, matches[index].period);
        }
    }
}

static double reach_of(const ep_findings *findings, bool is_nearest_only)
{
    size_t size = ep_search_size(findings->limit, is_nearest_only);
    return findings->count >= size ? ep_max(findings->items[size - 1].distance, 0) : 0;
}

void ep_take_findings(ep_recipient *recipient, const ep_findings *findings, ep_matches *room)
{
    if (!findings->is_nearest_only) {
        take_view(recipient, findings, room);
        recipient->reach = reach_of(findings, false);
    }
    take_nearest(recipient, findings);
    recipient->nearest_reach = reach_of(findings, true);
}
