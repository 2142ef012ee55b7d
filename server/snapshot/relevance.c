#include "server/snapshot/relevance.h"

#include "sim/base/hash.h"
#include "sim/math/vector.h"

#include <math.h>
#include <string.h>

/// Something that is up to a metre in radius is due in every pass within this many metres, and a larger thing as much
/// farther as it is larger. Beyond that its period grows with its distance, up to the longest.
static const double NEAR = 200;
enum {
    LONGEST_PERIOD = 32
};
/// The radius, over the distance, from which something is large on screen.
static const double LARGE = 0.1;
/// How much farther than last time a search looks at first.
static const double LEEWAY = 1.15;

double ep_search_guess(const ep_recipient *recipient, bool is_nearest_only)
{
    return LEEWAY * (is_nearest_only ? recipient->nearest_reach : recipient->reach);
}

static ep_newcomer rating_of(const ep_findings *findings, const ep_seen *seen)
{
    // However large the client's own cabin is, all of it counts as near.
    bool is_in_cabin = findings->cabin != 0 && seen->host == findings->cabin;
    double periods = is_in_cabin ? 0 : seen->distance / (NEAR * ep_max(seen->extent, 1));
    return (ep_newcomer){.id = seen->id & EP_NEWCOMER_IDS,
                         .is_large = seen->extent > LARGE * seen->distance,
                         .period = (uint8_t)(1 + ep_clamp(periods, 0, LONGEST_PERIOD - 1))};
}

/// By id, so that what comes into view together is not due together.
static void reschedule(ep_recipient *recipient, const ep_ghost *ghost, bool is_afresh)
{
    uint32_t period = ghost->period;
    uint16_t *due = &recipient->ghosts.dues[ep_index_of(&recipient->ghosts, ghost)];
    if (is_afresh || (int16_t)(*due - recipient->pass) > (int32_t)period) {
        *due = (uint16_t)(recipient->pass + ghost->history->id % period);
    }
}

static bool join_nearest(ep_recipient *recipient, ep_ghost *ghost)
{
    bool has_room = recipient->nearest_count < EP_MOST_NEAR;
    if (has_room) {
        ghost->period = 0;
        recipient->nearest[recipient->nearest_count++] = ep_index_of(&recipient->ghosts, ghost);
    }
    return has_room;
}

/// A period of 0 asks for a place among the nearest.
static void schedule(ep_recipient *recipient, ep_ghost *ghost, ep_newcomer rating, bool is_afresh)
{
    ghost->is_large = rating.is_large;
    ghost->is_leaving = false;
    if (rating.period > 0 || !join_nearest(recipient, ghost)) {
        ghost->period = rating.period > 0 ? rating.period : 1;
        reschedule(recipient, ghost, is_afresh);
    }
}

void ep_schedule_newcomer(ep_recipient *recipient, ep_ghost *ghost, ep_newcomer newcomer)
{
    uint16_t index = ep_index_of(&recipient->ghosts, ghost);
    recipient->ghosts.dues[index] = recipient->pass;
    schedule(recipient, ghost, newcomer, true);
    // Its first record goes in the next pass, whatever its period.
    recipient->ghosts.dues[index]++;
    EP_PUSH(&recipient->entered, index);
}

void ep_let_ghost_linger(ep_recipient *recipient, ep_ghost *ghost, double now)
{
    if (!ghost->is_leaving) {
        ghost->is_leaving = true;
        EP_PUSH(&recipient->leavers, (ep_leaver){.since = now, .index = ep_index_of(&recipient->ghosts, ghost)});
    }
}

void ep_recall_hosts(ep_recipient *recipient, ep_ghost *host)
{
    for (int depth = 0; host != NULL && depth <= EP_MAX_NESTING; depth++) {
        host->is_leaving = false;
        host = host->history->host != 0 ? ep_ghosts_find(&recipient->ghosts, host->history->host) : NULL;
    }
}

void ep_drop_ghost(ep_recipient *recipient, ep_ghost *ghost, ep_history_table *histories)
{
    for (size_t i = 0; ghost->period == 0 && i < recipient->nearest_count; i++) {
        if (recipient->nearest[i] == ep_index_of(&recipient->ghosts, ghost)) {
            recipient->nearest[i] = recipient->nearest[--recipient->nearest_count];
        }
    }
    ep_ghosts_remove(&recipient->ghosts, ghost, histories);
}

/// Keeps a ghost in view, and with it every hull that it is aboard.
static void keep(ep_recipient *recipient, ep_ghost *ghost, ep_newcomer rating, uint8_t *marks)
{
    while (ghost != NULL && !marks[ep_index_of(&recipient->ghosts, ghost)]) {
        marks[ep_index_of(&recipient->ghosts, ghost)] = true;
        schedule(recipient, ghost, rating, false);
        ghost = ghost->history->host != 0 ? ep_ghosts_find(&recipient->ghosts, ghost->history->host) : NULL;
    }
}

/// Sets the index of the ghost of each that was seen. For many it is quicker to go through the ghosts in order, and
/// look each up among those, since a client's table is seldom in the processor's cache.
static void match_ghosts(const ep_ghost_table *ghosts, const ep_findings *findings, ep_matching_room *room)
{
    EP_RESERVE(&room->matches, findings->count);
    if (4 * findings->count < ghosts->count || findings->count == 0) {
        for (size_t rank = 0; rank < findings->count; rank++) {
            const ep_ghost *ghost = ep_ghosts_find(ghosts, findings->seen[rank].id);
            room->matches.items[rank] = ghost != NULL ? ep_index_of(ghosts, ghost) : EP_NO_GHOST;
        }
        return;
    }
    size_t last = 15;
    while (last < 4 * findings->count) {
        last = 2 * last + 1;
    }
    EP_RESERVE(&room->ranks, last + 1);
    uint16_t *ranks = memset(room->ranks.items, 0, (last + 1) * sizeof *ranks);
    for (size_t rank = 0; rank < findings->count; rank++) {
        size_t place = ep_spread_id(findings->seen[rank].id) & last;
        while (ranks[place] != 0) {
            place = (place + 1) & last;
        }
        ranks[place] = (uint16_t)(rank + 1);
        room->matches.items[rank] = EP_NO_GHOST;
    }
    EP_EACH (ghost, ghosts) {
        if (ghost->history == NULL) {
            continue;
        }
        size_t place = ep_spread_id(ghost->history->id) & last;
        while (ranks[place] != 0 && findings->seen[ranks[place] - 1].id != ghost->history->id) {
            place = (place + 1) & last;
        }
        if (ranks[place] != 0) {
            room->matches.items[ranks[place] - 1] = ep_index_of(ghosts, ghost);
        }
    }
}

static void take_seen(ep_recipient *recipient, const ep_findings *findings, ep_matching_room *room)
{
    match_ghosts(&recipient->ghosts, findings, room);
    for (size_t rank = 0; rank < findings->count; rank++) {
        ep_newcomer rating = rating_of(findings, &findings->seen[rank]);
        // Rank makes something near, unless it is too small to see.
        if ((rank < EP_NEAREST && rating.period < LONGEST_PERIOD) || rating.is_large) {
            rating.period = 0;
        }
        uint16_t index = room->matches.items[rank];
        if (index != EP_NO_GHOST) {
            keep(recipient, &recipient->ghosts.items[index], rating, room->marks.items);
        } else if (rank < findings->limit) {
            EP_PUSH(rank < EP_NEAREST ? &recipient->near_newcomers : &recipient->newcomers, rating);
        }
    }
}

static void mark_hosts(ep_recipient *recipient, ep_ghost *ghost, uint8_t *marks)
{
    ep_recall_hosts(recipient, ghost);
    while (ghost != NULL && !marks[ep_index_of(&recipient->ghosts, ghost)]) {
        marks[ep_index_of(&recipient->ghosts, ghost)] = true;
        ghost = ghost->history->host != 0 ? ep_ghosts_find(&recipient->ghosts, ghost->history->host) : NULL;
    }
}

static void find_leavers(ep_recipient *recipient, const ep_findings *findings, uint8_t *marks)
{
    const ep_ghost_table *ghosts = &recipient->ghosts;
    for (size_t i = 0; !findings->has_all_cabins && i < ghosts->count; i++) {
        ep_ghost *ghost = &ghosts->items[i];
        if (!marks[i] && ghost->history != NULL && ghost->history->host != 0 && !ghost->is_leaving) {
            mark_hosts(recipient, ghost, marks);
        }
    }
    size_t kept = 0;
    EP_EACH (leaver, &recipient->leavers) {
        recipient->leavers.items[kept] = *leaver;
        kept += ghosts->items[leaver->index].is_leaving;
    }
    recipient->leavers.count = kept;
    for (size_t i = 0; i < ghosts->count; i++) {
        if (!marks[i] && ghosts->items[i].history != NULL) {
            ep_let_ghost_linger(recipient, &ghosts->items[i], findings->now);
        }
    }
}

static double reach_of(const ep_findings *findings, bool is_nearest_only)
{
    size_t size = ep_search_size(findings->limit, is_nearest_only);
    return findings->count >= size ? ep_max(findings->seen[size - 1].distance, 0) : 0;
}

void ep_take_findings(ep_recipient *recipient, const ep_findings *findings, ep_matching_room *room)
{
    ep_bytes *marks = &room->marks;
    EP_RESERVE(marks, recipient->ghosts.count + 1);
    memset(marks->items, 0, recipient->ghosts.count);
    uint16_t were_nearest[EP_MOST_NEAR];
    size_t were_count = recipient->nearest_count;
    memcpy(were_nearest, recipient->nearest, sizeof were_nearest);
    recipient->nearest_count = 0;
    recipient->near_newcomers.count = 0;
    if (!findings->is_nearest_only) {
        recipient->newcomers.count = 0;
    }

    take_seen(recipient, findings, room);
    for (size_t i = 0; i < were_count; i++) {
        ep_ghost *ghost = &recipient->ghosts.items[were_nearest[i]];
        // A search for the nearest says nothing of what is large and farther off.
        bool stays = marks->items[were_nearest[i]] ||
                     (ghost->is_large && findings->is_nearest_only && join_nearest(recipient, ghost));
        if (!stays) {
            ghost->period = 1;
        }
        if (ghost->period > 0) {
            reschedule(recipient, ghost, true);
        }
    }
    recipient->nearest_reach = reach_of(findings, true);
    if (!findings->is_nearest_only) {
        find_leavers(recipient, findings, marks->items);
        recipient->reach = reach_of(findings, false);
    }
}

void ep_matching_room_free(ep_matching_room *room)
{
    free(room->marks.items);
    free(room->matches.items);
    free(room->ranks.items);
}
