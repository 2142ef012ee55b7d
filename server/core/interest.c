// Which entities a binary watch has in view, and how often each is due.
#include <string.h>

#include "server/core/feed.h"
#include "sim/base/hash.h"
#include "sim/base/text.h"
#include "sim/math/elementary.h"

/// Within this many metres an entity is due in every round. Farther off it is due less often, up to the longest period.
static const double NEAR = 200;
enum {

    NEAREST = 32 ///< So many of those within NEAR come before the rest: enough to hold the nearest 20 between surveys.
};

/// Seconds that a survey takes for each entity that it keeps, and for each of the first so many that it passes over.
static const double COST_OF_KEPT = 0.25e-6;
static const double COST_OF_PASSED = 0.025e-6;
static const double MOST_PASSED = 4000;
/// The shares of the server's time that one watch's surveys, and all of them, may take.
static const double OWN_SHARE = 0.02;
static const double ALL_SHARE = 0.12;

static void schedule(ep_feed *feed, ep_known *known, double distance)
{
    if (distance <= NEAR && feed->nearest.count < NEAREST) {
        known->period = 0;
        EP_PUSH(&feed->nearest, known->id);
        return;
    }
    known->period = (uint32_t)ep_clamp(ceil(distance / NEAR), 1, EP_LONGEST_PERIOD);
    uint32_t *due = ep_due_of(&feed->entities, known);
    if ((int32_t)(*due - feed->round) > (int32_t)known->period || known->told == NULL) {
        // By id, so that what comes into view together is not due together.
        *due = feed->round + (uint32_t)(known->id % known->period);
    }
    if (known->told == NULL) {
        EP_PUSH(&feed->newcomers, known->id);
    }
}

/// Keeps an entity in view, and with it every hull that it is aboard.
static void keep_in_view(ep_core *core, ep_feed *feed, ep_seen seen)
{
    ep_known *known = ep_acquaintance_find(&feed->entities, seen.id);
    known = known != NULL ? known : ep_acquaintance_add(&feed->entities, seen.id);
    if (known->survey == feed->survey) {
        return;
    }
    known->survey = feed->survey;
    known->seen_at = core->now;
    schedule(feed, known, seen.distance);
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

/// What is already in view stays until it is a quarter past the limit. Returns the estimated cost.
static double look_around(ep_core *core, ep_feed *feed, const ep_watch *watch)
{
    size_t room = watch->limit + watch->limit / 4;
    EP_RESERVE(&core->seen, room);
    size_t count = ep_world_survey(core->world, &watch->view, core->seen.items, room);
    size_t kept = count < room ? count : room;
    ep_id own_hull = host_in(watch->view.frame);
    feed->nearest.count = feed->newcomers.count = feed->next_newcomer = 0;
    for (size_t i = 0; i < kept; i++) {
        ep_seen seen = core->seen.items[i];
        // However large the client's own cabin is, all of it counts as near.
        seen.distance = own_hull != 0 && seen.host == own_hull ? ep_min(seen.distance, NEAR) : seen.distance;
        if (i < watch->limit || ep_acquaintance_find(&feed->entities, seen.id) != NULL) {
            keep_in_view(core, feed, seen);
        }
    }
    return COST_OF_KEPT * (double)kept + COST_OF_PASSED * ep_min((double)(count - kept), MOST_PASSED);
}

double ep_feed_survey(ep_core *core, ep_session *session, const ep_watch *watch)
{
    ep_feed *feed = session->feed;
    if (core->now < feed->survey_due && strcmp(feed->surveyed_from, watch->view.frame) == 0) {
        return 0;
    }
    feed->survey++;
    double cost = look_around(core, feed, watch);
    // Uneven intervals part the surveys of clients that came together.
    double jitter = 0.5 + ep_hash_fraction(ep_hash_mix(session->number, feed->survey));
    feed->survey_due = core->now + jitter * cost / ep_min(OWN_SHARE, ALL_SHARE / (double)core->session_count);
    memcpy(feed->surveyed_from, watch->view.frame, sizeof feed->surveyed_from);
    if (watch->view.is_map) {
        ep_define_map(core, session, watch->view.frame);
    }
    ep_define_frame(core, session, watch->outside);
    ep_see_off(core, session);
    return cost;
}
