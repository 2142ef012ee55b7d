// Whose turn it is. The nearest come first in every round, and the rest go round and round as the budget allows.
#include "server/core/feed.h"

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
    AHEAD = 6 ///< Entities whose memory is fetched while those before them are served.
};

static void offer_id(ep_courier *run, ep_id id)
{
    ep_known *known = ep_acquaintance_find(&run->session->feed->entities, id);
    if (known != NULL) {
        ep_courier_offer(run, known);
    }
}

/// The first is never left out. The rest take turns if they do not all fit.
static void serve_nearest(ep_courier *run, double reserve)
{
    ep_feed *feed = run->session->feed;
    size_t count = feed->nearest.count;
    if (count > 0 && ep_courier_room(run) > 0) {
        offer_id(run, feed->nearest.items[0]);
    }
    for (size_t i = 1; i < count && ep_courier_room(run) > reserve; i++) {
        feed->next_near = feed->next_near + 1 < count ? feed->next_near + 1 : 1;
        offer_id(run, feed->nearest.items[feed->next_near]);
    }
}

/// One whose hull the client does not have yet is passed over, and tried again when the others have had their turn.
static void serve_newcomers(ep_courier *run, double reserve)
{
    ep_feed *feed = run->session->feed;
    ep_ids *waiting = &feed->newcomers;
    for (; feed->next_newcomer < waiting->count && ep_courier_room(run) > reserve; feed->next_newcomer++) {
        offer_id(run, waiting->items[feed->next_newcomer]);
    }
    if (feed->next_newcomer == waiting->count) {
        size_t kept = 0;
        EP_EACH (id, waiting) {
            const ep_known *known = ep_acquaintance_find(&feed->entities, *id);
            waiting->items[kept] = *id;
            kept += known != NULL && known->told == NULL;
        }
        waiting->count = kept;
        feed->next_newcomer = 0;
    }
}

static bool is_due(const ep_feed *feed, size_t index)
{
    return (int32_t)(feed->round - feed->entities.dues[index]) >= 0;
}

static void serve_other(ep_courier *run, size_t index)
{
    ep_feed *feed = run->session->feed;
    ep_known *known = &feed->entities.items[index];
    if (index + AHEAD < feed->entities.count && is_due(feed, index + AHEAD) && known[AHEAD].right_until == 0) {
        ep_told_prefetch(known[AHEAD].told);
    }
    feed->entities.dues[index] = feed->round + (known->period > 0 ? known->period : EP_LONGEST_PERIOD);
    if (known->period > 0 && known->told != NULL && known->survey == feed->survey) {
        ep_courier_offer(run, known);
    }
}

static void serve_others(ep_courier *run)
{
    ep_feed *feed = run->session->feed;
    size_t count = feed->entities.count;
    size_t next = feed->next_other;
    bool has_room = ep_courier_room(run) > 0;
    for (size_t i = 0; i < count && has_room; i++) {
        next = next + 1 < count ? next + 1 : 0;
        if (is_due(feed, next)) {
            serve_other(run, next);
            has_room = ep_courier_room(run) > 0;
        }
    }
    feed->next_other = next;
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
    ep_courier run = {core, session, watch, ep_world_tick(core->world), ep_world_tick_hz(core->world)};
    serve_nearest(&run, AFTER_NEAREST * ep_max(ep_courier_room(&run), 0));
    serve_newcomers(&run, AFTER_NEWCOMERS * ep_max(ep_courier_room(&run), 0));
    serve_others(&run);
    if (feed->next_newcomer > 0) {
        serve_newcomers(&run, 0);
    }
    ep_courier_finish(&run);
    if (watch->predicts && feed->allowance > 0) {
        ep_send_excerpt(core, session, watch->view.entity);
    }
    return cost + COST_OF_ROUND + COST_OF_LOOK * (double)run.looks;
}
