// Whose turn it is. The nearest come first in every round, and the rest go round and round as the budget allows.
#include "server/core/round.h"

#include "sim/math/elementary.h"

/// Of a round's budget: the least that the nearest leave, and the share of what is left that newcomers leave.
static const double AFTER_NEAREST = 0.25;
static const double AFTER_NEWCOMERS = 0.75;

/// Seconds that it takes to look at one entity, and to do the rest of a round.
static const double COST_OF_LOOK = 0.3e-6;
static const double COST_OF_ROUND = 8e-6;

/// Seconds of the budget that can be saved up.
static const double BURST = 0.1;

/// A voyage can pass through any number of sectors, so the definitions start afresh after this many.
enum {
    MOST_FRAMES = 50000,
    HANDFUL = 32 ///< Entities whose memory is fetched together, before any of them is served.
};

/// Starts to bring all that serving them takes into the processor's cache. Each pass needs what the last has fetched.
/// An index may be out of date, which only wastes the effort.
static void prefetch(const ep_acquaintance *all, const ep_mention *some, size_t count)
{
    const ep_known *farther[HANDFUL];
    size_t farther_count = 0;
    count = count < HANDFUL ? count : HANDFUL;
    for (size_t i = 0; i < count; i++) {
        ep_acquaintance_prefetch(all, some[i].index);
    }
    for (size_t i = 0; i < count; i++) {
        const ep_known *known = some[i].index < all->count ? &all->items[some[i].index] : NULL;
        if (known != NULL && known->bulletin != NULL && known->right_until == 0) {
            ep_bulletin_prefetch(known->bulletin);
            // The nearest are sent unchecked, and mostly from the cache of deltas.
            farther[farther_count] = known;
            farther_count += known->period > 0;
        }
    }
    for (size_t i = 0; i < farther_count; i++) {
        ep_bulletin_prefetch_states(farther[i]->bulletin, farther[i]->told.sent, farther[i]->told.earlier);
    }
}

static void offer(ep_round *round, ep_mention mention)
{
    ep_known *known = ep_acquaintance_get(&round->feed->entities, mention);
    if (known != NULL) {
        ep_round_offer(round, known);
    }
}

/// The first is never left out. The rest take turns if they do not all fit.
static void serve_nearest(ep_round *round, double reserve)
{
    ep_feed *feed = round->feed;
    size_t count = feed->nearest.count;
    prefetch(&feed->entities, feed->nearest.items, count);
    if (count > 0 && ep_round_room(round) > 0) {
        offer(round, feed->nearest.items[0]);
    }
    for (size_t i = 1; i < count && ep_round_room(round) > reserve; i++) {
        feed->next_near = feed->next_near + 1 < count ? feed->next_near + 1 : 1;
        offer(round, feed->nearest.items[feed->next_near]);
    }
}

/// One whose hull the client does not have yet is passed over, and tried again when the others have had their turn.
static void serve_newcomers(ep_round *round, double reserve)
{
    ep_feed *feed = round->feed;
    for (; feed->next_newcomer < feed->newcomers.count && ep_round_room(round) > reserve; feed->next_newcomer++) {
        offer(round, feed->newcomers.items[feed->next_newcomer]);
    }
    if (feed->next_newcomer == feed->newcomers.count) {
        size_t kept = 0;
        EP_EACH (mention, &feed->newcomers) {
            const ep_known *known = ep_acquaintance_get(&feed->entities, *mention);
            feed->newcomers.items[kept] = *mention;
            kept += known != NULL && known->bulletin == NULL;
        }
        feed->newcomers.count = kept;
        feed->next_newcomer = 0;
    }
}

typedef uint16_t eight_rounds __attribute__((vector_size(16)));

/// One that is not due is a negative number of rounds late.
static bool are_eight_waiting(const uint16_t *dues, uint16_t round)
{
    eight_rounds late;
    uint64_t halves[2];
    memcpy(&late, dues, sizeof late);
    late = round - late;
    memcpy(halves, &late, sizeof halves);
    return (~(halves[0] & halves[1]) & 0x8000800080008000) == 0;
}

/// Fills `due` with the indices, and no ids, of up to a handful from `*next` to `end` that are due, and moves past
/// them.
static size_t gather_due(const ep_feed *feed, size_t *next, size_t end, ep_mention due[HANDFUL])
{
    const uint16_t *dues = feed->entities.dues;
    uint16_t round = (uint16_t)feed->round;
    size_t count = 0;
    size_t index = *next;
    while (index < end && count < HANDFUL) {
        // Of what is far off, few are due in any one round.
        size_t stop = index + 8 < end ? index + 8 : end;
        index = stop == index + 8 && are_eight_waiting(&dues[index], round) ? stop : index;
        for (; index < stop && count < HANDFUL; index++) {
            due[count] = (ep_mention){.index = index};
            count += (int16_t)(round - dues[index]) >= 0;
        }
    }
    *next = index;
    return count;
}

static void serve_other(ep_round *round, ep_known *known)
{
    ep_feed *feed = round->feed;
    *ep_due_of(&feed->entities, known) =
        (uint16_t)(feed->round + (known->period > 0 ? known->period : EP_LONGEST_PERIOD));
    if (known->period > 0 && known->bulletin != NULL && known->survey == feed->survey) {
        ep_round_offer(round, known);
    }
}

/// Serves those from `next` to `end`, and says whether the budget lasted.
static bool serve_stretch(ep_round *round, size_t next, size_t end)
{
    ep_feed *feed = round->feed;
    while (next < end) {
        ep_mention due[HANDFUL];
        size_t count = gather_due(feed, &next, end, due);
        prefetch(&feed->entities, due, count);
        for (size_t i = 0; i < count; i++) {
            if (ep_round_room(round) <= 0) {
                feed->next_other = due[i].index;
                return false;
            }
            serve_other(round, &feed->entities.items[due[i].index]);
        }
    }
    return true;
}

static void serve_others(ep_round *round)
{
    size_t count = round->feed->entities.count;
    size_t first = round->feed->next_other < count ? round->feed->next_other : 0;
    if (serve_stretch(round, first, count)) {
        serve_stretch(round, 0, first);
    }
}

static void top_up(ep_feed *feed, const ep_watch *watch, double now)
{
    double rate = watch->budget * (1 - feed->flow.backoff);
    feed->allowance = ep_min(feed->allowance + rate * (now - feed->allowed_at), rate * ep_max(BURST, 1 / watch->rate));
    feed->allowed_at = now;
}

double ep_feed_round(ep_core *core, ep_session *session, const ep_watch *watch)
{
    ep_feed *feed = session->feed;
    ep_feed_take_stock(feed, core->now);
    top_up(feed, watch, core->now);
    core->gauges.packets_lost += feed->flow.lost;
    feed->flow.lost = 0;
    if (feed->frames.count > MOST_FRAMES) {
        ep_feed_reset(core, session);
    }
    double cost = ep_feed_survey(core, session, watch);
    feed->round++;
    ep_round round;
    ep_round_start(&round, core, session, watch);
    serve_nearest(&round, AFTER_NEAREST * ep_max(ep_round_room(&round), 0));
    serve_newcomers(&round, AFTER_NEWCOMERS * ep_max(ep_round_room(&round), 0));
    serve_others(&round);
    if (feed->next_newcomer > 0) {
        serve_newcomers(&round, 0);
    }
    ep_round_finish(&round);
    if (watch->predicts && feed->allowance > 0) {
        ep_send_excerpt(core, session, watch->view.entity);
    }
    return cost + COST_OF_ROUND + COST_OF_LOOK * (double)round.looks;
}
