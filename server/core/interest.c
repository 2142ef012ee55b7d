// Which entities a binary watch has in view, and how often each is due.
#include <string.h>

#include "server/core/feed.h"
#include "sim/base/hash.h"
#include "sim/base/text.h"
#include "sim/math/elementary.h"
#include "sim/world/glance.h"
#include "sim/world/view.h"

/// Within this many metres an entity is due in every round. Farther off it is due less often, up to the longest period.
static const double NEAR = 200;
enum {
    NEAREST = 28 ///< So many of those within NEAR come before the rest: enough to hold the nearest 20 between surveys.
};

/// How much farther than last time a survey looks, before it tries everywhere.
static const double LEEWAY = 1.15;

/// Seconds that a survey takes for each entity that it keeps, and for each of the first so many that it passes over.
static const double COST_OF_KEPT = 0.45e-6;
static const double COST_OF_PASSED = 0.02e-6;
static const double MOST_PASSED = 1000;
/// The shares of the server's time that one watch's surveys, and all of them, may take. Glimpses have as much again.
static const double OWN_SHARE = 0.02;
static const double ALL_SHARE = 0.05;
/// The part of the usual wait between glimpses in a crowd, where the nearest change quickly and are quickly found.
static const double CROWDED_WAIT = 0.5;

/// Makes it one of the nearest, if it is near and there is room.
static bool promote(ep_feed *feed, ep_known *known, double distance)
{
    bool is_promoted = distance <= NEAR && feed->nearest.count < NEAREST;
    if (is_promoted) {
        known->period = 0;
        EP_PUSH(&feed->nearest, ep_mention_of(&feed->entities, known));
    }
    return is_promoted;
}

static void schedule_other(ep_feed *feed, ep_known *known, double distance)
{
    bool was_waiting = known->bulletin == NULL && known->period > 0;
    known->period = (uint32_t)ep_clamp(ceil(distance / NEAR), 1, EP_LONGEST_PERIOD);
    uint16_t *due = ep_due_of(&feed->entities, known);
    if ((int16_t)(*due - feed->round) > (int16_t)known->period || known->bulletin == NULL) {
        // By id, so that what comes into view together is not due together.
        *due = (uint16_t)(feed->round + known->id % known->period);
    }
    if (known->bulletin == NULL && !was_waiting) {
        EP_PUSH(&feed->newcomers, ep_mention_of(&feed->entities, known));
    }
}

/// Keeps an entity in view, and with it every hull that it is aboard.
static void keep_in_view(ep_core *core, ep_feed *feed, ep_seen seen)
{
    ep_known *known = ep_acquaintance_find(&feed->entities, seen.id);
    known = known != NULL ? known : ep_acquaintance_add(&feed->entities, seen.id, (uint16_t)feed->round);
    if (known->survey == feed->survey) {
        return;
    }
    known->survey = feed->survey;
    known->seen_at = core->now;
    known->period = 0;
    if (!promote(feed, known, seen.distance)) {
        schedule_other(feed, known, seen.distance);
    }
    const ep_known *known_host = seen.host != 0 ? ep_acquaintance_find(&feed->entities, seen.host) : NULL;
    ep_glance host;
    if (seen.host != 0 && (known_host == NULL || known_host->survey != feed->survey) &&
        ep_world_glance(core->world, seen.host, &host)) {
        keep_in_view(core, feed, (ep_seen){seen.distance, seen.host, host.host});
    }
}

/// The entity whose interior has this frame id, or 0.
static ep_id host_in(const char *frame)
{
    ep_id id;
    return ep_text_after(frame, "i:") != NULL && ep_parse_id(frame + 2, &id) ? id : 0;
}

/// Leaves the nearest `room` in the core's list, and returns the estimated cost.
static double look_around(ep_core *core, const ep_watch *watch, size_t room, double *reach)
{
    EP_RESERVE(&core->seen, room);
    size_t count =
        ep_world_survey(core->world, &watch->view, *reach > 0 ? LEEWAY * *reach : INFINITY, core->seen.items, room);
    core->seen.count = count < room ? count : room;
    *reach = count > room ? core->seen.items[room - 1].distance : 0;
    ep_id own_hull = host_in(watch->view.frame);
    EP_EACH (seen, &core->seen) {
        // However large the client's own cabin is, all of it counts as near.
        seen->distance = own_hull != 0 && seen->host == own_hull ? ep_min(seen->distance, NEAR) : seen->distance;
    }
    return COST_OF_KEPT * (double)core->seen.count +
           COST_OF_PASSED * ep_min((double)(count - core->seen.count), MOST_PASSED);
}

/// What is already in view stays until it is a quarter past the limit.
static double survey(ep_core *core, ep_feed *feed, const ep_watch *watch)
{
    double cost = look_around(core, watch, watch->limit + watch->limit / 4, &feed->survey_reach);
    feed->survey++;
    feed->nearest.count = feed->newcomers.count = feed->next_newcomer = 0;
    for (size_t i = 0; i < core->seen.count; i++) {
        if (i < watch->limit || ep_acquaintance_find(&feed->entities, core->seen.items[i].id) != NULL) {
            keep_in_view(core, feed, core->seen.items[i]);
        }
    }
    return cost;
}

static double glimpse(ep_core *core, ep_feed *feed, const ep_watch *watch)
{
    double cost = look_around(core, watch, watch->limit < NEAREST ? watch->limit : NEAREST, &feed->glimpse_reach);
    size_t were_nearest = feed->nearest.count;
    feed->nearest.count = 0;
    for (size_t i = 0; i < were_nearest; i++) {
        schedule_other(feed, ep_acquaintance_get(&feed->entities, feed->nearest.items[i]), NEAR);
    }
    EP_EACH (seen, &core->seen) {
        ep_known *known = ep_acquaintance_find(&feed->entities, seen->id);
        if (known == NULL || known->survey != feed->survey) {
            keep_in_view(core, feed, *seen);
        } else if (known->period > 0 && !promote(feed, known, seen->distance)) {
            schedule_other(feed, known, seen->distance);
        }
    }
    return cost;
}

/// Uneven intervals part the surveys of clients that came together.
static double next_after(const ep_core *core, const ep_session *session, double cost)
{
    double jitter = 0.5 + ep_hash_fraction(ep_hash_mix(session->number, session->feed->round));
    return core->now + jitter * cost / ep_min(OWN_SHARE, ALL_SHARE / (double)core->session_count);
}

double ep_feed_survey(ep_core *core, ep_session *session, const ep_watch *watch)
{
    ep_feed *feed = session->feed;
    if (core->now < feed->survey_due && strcmp(feed->surveyed_from, watch->view.frame) == 0) {
        double cost = core->now >= feed->glimpse_due ? glimpse(core, feed, watch) : 0;
        double share = feed->nearest.count == NEAREST ? CROWDED_WAIT : 1;
        feed->glimpse_due = cost > 0 ? next_after(core, session, share * cost) : feed->glimpse_due;
        return cost;
    }
    double cost = survey(core, feed, watch);
    feed->survey_due = next_after(core, session, cost);
    memcpy(feed->surveyed_from, watch->view.frame, sizeof feed->surveyed_from);
    if (watch->view.is_map) {
        ep_define_map(core, session, watch->view.frame);
    }
    ep_define_frame(core, session, watch->outside);
    ep_see_off(core, session);
    return cost;
}
