// Which entities a binary watch has in view, and how often each is due.
#include <string.h>

#include "server/core/feed.h"
#include "sim/base/text.h"
#include "sim/math/elementary.h"
#include "sim/math/vector.h"

/// Within this many metres an entity is due in every round. Farther off it is due less often, down to the least share.
static const double NEAR = 200;
static const double LEAST_SHARE = 1.0 / 32;
/// Seconds that a survey takes for each entity in view, and the shares of the server's time that one watch's surveys
/// and all of them may take.
static const double COST_IN_VIEW = 0.5e-6;
static const double OWN_SHARE = 0.02;
static const double ALL_SHARE = 0.25;

ep_id ep_host_in(const char *frame)
{
    ep_id id;
    return ep_text_after(frame, "i:") != NULL && ep_parse_id(frame + 2, &id) ? id : 0;
}

/// Keeps an entity in view, and with it every hull that it is aboard.
static void keep_in_view(ep_core *core, ep_feed *feed, ep_seen seen, bool is_in_own_cabin)
{
    ep_known *known = ep_feed_find(feed, seen.id);
    known = known != NULL ? known : ep_feed_add(feed, seen.id);
    if (known->survey == feed->survey) {
        return;
    }
    known->survey = feed->survey;
    known->seen_at = core->now;
    known->distance = seen.distance;
    known->share = is_in_own_cabin || seen.distance <= NEAR ? 1 : ep_max(NEAR / seen.distance, LEAST_SHARE);
    const ep_known *known_host = seen.host != 0 ? ep_feed_find(feed, seen.host) : NULL;
    ep_entity_info host;
    ep_error error;
    if (seen.host != 0 && (known_host == NULL || known_host->survey != feed->survey) &&
        ep_world_get_entity(core->world, seen.host, NULL, &host, &error)) {
        keep_in_view(core, feed, (ep_seen){seen.distance, seen.host, ep_host_in(host.frame)}, is_in_own_cabin);
    }
}

/// What is already in view stays until it is a quarter past the limit.
static size_t look_around(ep_core *core, ep_feed *feed, const ep_watch *watch)
{
    size_t room = watch->limit + watch->limit / 4;
    size_t entities = ep_world_stats(core->world).entities;
    room = room < entities ? room : entities;
    ep_seen *seen = ep_allocate(room * sizeof *seen);
    size_t count = ep_world_survey(core->world, &watch->view, seen, room);
    ep_id own_hull = ep_host_in(watch->view.frame);
    for (size_t i = 0; i < count && i < room; i++) {
        if (i < watch->limit || ep_feed_find(feed, seen[i].id) != NULL) {
            keep_in_view(core, feed, seen[i], own_hull != 0 && seen[i].host == own_hull);
        }
    }
    free(seen);
    return count;
}

double ep_feed_survey(ep_core *core, ep_session *session, const ep_watch *watch)
{
    ep_feed *feed = session->feed;
    if (core->now < feed->survey_due && strcmp(feed->surveyed_from, watch->view.frame) == 0) {
        return 0;
    }
    feed->survey++;
    double cost = COST_IN_VIEW * (double)look_around(core, feed, watch);
    feed->survey_due = core->now + cost / ep_min(OWN_SHARE, ALL_SHARE / (double)core->session_count);
    memcpy(feed->surveyed_from, watch->view.frame, sizeof feed->surveyed_from);
    if (watch->view.is_map) {
        ep_define_map(core, session, watch->view.frame);
    }
    ep_define_frame(core, session, watch->outside);
    ep_see_off(core, session);
    return cost;
}
