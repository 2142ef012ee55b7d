#include <string.h>

#include "server/replication/interest.h"
#include "server/replication/reliable.h"
#include "sim/base/hash.h"
#include "sim/base/interior_id.h"
#include "sim/base/text.h"
#include "sim/math/elementary.h"
#include "sim/query/net_state.h"
#include "sim/query/view.h"

/// Within this many metres an entity is due in every pass. Farther off it is due less often, up to the longest period.
static const double NEAR = 200;
enum {
    NEAREST = 28 ///< So many of those within NEAR come before the rest: enough to hold the nearest 20 between interest
                 ///< queries.
};

/// How much farther than last time an interest query looks, before it tries everywhere.
static const double LEEWAY = 1.15;

/// Seconds that an interest query takes for each entity that it keeps, and for each of the first so many that it passes
/// over.
static const double COST_OF_KEPT = 0.45e-6;
static const double COST_OF_PASSED = 0.02e-6;
static const double MOST_PASSED = 1000;
/// The shares of the server's time that one watch's interest queries, and all of them, may take. Nearest queries have
/// as much again.
static const double OWN_SHARE = 0.02;
static const double ALL_SHARE = 0.05;
/// The part of the usual wait between nearest queries in a crowd, where the nearest change quickly and are quickly
/// found.
static const double CROWDED_WAIT = 0.5;

/// Makes it one of the nearest, if it is near and there is room.
static bool promote(ep_client_state *client_state, ep_ghost *ghost, double distance)
{
    bool is_promoted = distance <= NEAR && client_state->nearest.count < NEAREST;
    if (is_promoted) {
        ghost->period = 0;
        EP_PUSH(&client_state->nearest, ep_ghost_ref_of(&client_state->entities, ghost));
    }
    return is_promoted;
}

static void schedule_other(ep_client_state *client_state, ep_ghost *ghost, double distance)
{
    bool was_waiting = ghost->history == NULL && ghost->period > 0;
    ghost->period = (uint32_t)ep_clamp(ceil(distance / NEAR), 1, EP_LONGEST_PERIOD);
    uint16_t *due = ep_due_of(&client_state->entities, ghost);
    if ((int16_t)(*due - client_state->pass) > (int16_t)ghost->period || ghost->history == NULL) {
        // By id, so that what comes into view together is not due together.
        *due = (uint16_t)(client_state->pass + ghost->id % ghost->period);
    }
    if (ghost->history == NULL && !was_waiting) {
        EP_PUSH(&client_state->newcomers, ep_ghost_ref_of(&client_state->entities, ghost));
    }
}

/// Keeps an entity in view, and with it every hull that it is aboard.
static void keep_in_view(ep_context *context, ep_client_state *client_state, ep_seen seen)
{
    ep_ghost *ghost = ep_ghosts_find(&client_state->entities, seen.id);
    if (ghost == NULL) {
        ghost = ep_ghosts_add(&client_state->entities, seen.id, (uint16_t)client_state->pass);
    }
    if (ghost->interest_query == client_state->interest_query) {
        return;
    }
    ghost->interest_query = client_state->interest_query;
    ghost->seen_at = context->now;
    ghost->period = 0;
    if (!promote(client_state, ghost, seen.distance)) {
        schedule_other(client_state, ghost, seen.distance);
    }
    const ep_ghost *host_ghost = seen.host != 0 ? ep_ghosts_find(&client_state->entities, seen.host) : NULL;
    ep_net_state host;
    if (seen.host != 0 && (host_ghost == NULL || host_ghost->interest_query != client_state->interest_query) &&
        ep_world_net_state(context->world, seen.host, &host)) {
        keep_in_view(context, client_state, (ep_seen){.distance = seen.distance, .id = seen.host, .host = host.host});
    }
}

/// Leaves the nearest `room` in the shared list, and returns the estimated cost.
static double look_around(ep_context *context, ep_replicator *shared, const ep_watch *watch, size_t room, double *reach)
{
    EP_RESERVE(&shared->seen, room);
    size_t count = ep_world_nearest_in_view(context->world, &watch->view, *reach > 0 ? LEEWAY * *reach : INFINITY,
                                            shared->seen.items, room);
    shared->seen.count = count < room ? count : room;
    *reach = count >= room ? shared->seen.items[room - 1].distance : 0;
    ep_id own_hull = ep_interior_host(watch->view.frame);
    EP_EACH (seen, &shared->seen) {
        // However large the client's own cabin is, all of it counts as near.
        if (own_hull != 0 && seen->host == own_hull) {
            seen->distance = ep_min(seen->distance, NEAR);
        }
    }
    return COST_OF_KEPT * (double)shared->seen.count +
           COST_OF_PASSED * ep_min((double)(count - shared->seen.count), MOST_PASSED);
}

/// What is already in view stays until it is a quarter past the limit.
static double interest_query(ep_context *context, ep_client_state *client_state, const ep_watch *watch)
{
    double cost = look_around(context, client_state->replicator, watch, watch->limit + watch->limit / 4,
                              &client_state->interest_reach);
    client_state->interest_query++;
    client_state->nearest.count = client_state->newcomers.count = client_state->next_newcomer = 0;
    for (size_t i = 0; i < client_state->replicator->seen.count; i++) {
        if (i < watch->limit ||
            ep_ghosts_find(&client_state->entities, client_state->replicator->seen.items[i].id) != NULL) {
            keep_in_view(context, client_state, client_state->replicator->seen.items[i]);
        }
    }
    return cost;
}

static double nearest_query(ep_context *context, ep_client_state *client_state, const ep_watch *watch)
{
    double cost = look_around(context, client_state->replicator, watch, watch->limit < NEAREST ? watch->limit : NEAREST,
                              &client_state->nearest_reach);
    size_t were_nearest = client_state->nearest.count;
    client_state->nearest.count = 0;
    for (size_t i = 0; i < were_nearest; i++) {
        schedule_other(client_state, ep_ghosts_get(&client_state->entities, client_state->nearest.items[i]), NEAR);
    }
    EP_EACH (seen, &client_state->replicator->seen) {
        ep_ghost *ghost = ep_ghosts_find(&client_state->entities, seen->id);
        if (ghost == NULL || ghost->interest_query != client_state->interest_query) {
            keep_in_view(context, client_state, *seen);
        } else if (ghost->period > 0 && !promote(client_state, ghost, seen->distance)) {
            schedule_other(client_state, ghost, seen->distance);
        }
    }
    return cost;
}

/// Uneven intervals part the interest queries of clients that came together.
static double next_after(const ep_context *context, const ep_session *session, double cost)
{
    double jitter = 0.5 + ep_hash_fraction(ep_hash_mix(session->number, session->client_state->pass));
    return context->now + jitter * cost / ep_min(OWN_SHARE, ALL_SHARE / (double)context->session_count);
}

double ep_update_interest(ep_context *context, ep_session *session, const ep_watch *watch)
{
    ep_client_state *client_state = session->client_state;
    if (context->now < client_state->interest_query_due && strcmp(client_state->queried_from, watch->view.frame) == 0) {
        double cost = context->now >= client_state->nearest_query_due ? nearest_query(context, client_state, watch) : 0;
        double share = client_state->nearest.count == NEAREST ? CROWDED_WAIT : 1;
        if (cost > 0) {
            client_state->nearest_query_due = next_after(context, session, share * cost);
        }
        return cost;
    }
    double cost = interest_query(context, client_state, watch);
    client_state->interest_query_due = next_after(context, session, cost);
    memcpy(client_state->queried_from, watch->view.frame, sizeof client_state->queried_from);
    if (watch->view.is_map) {
        ep_define_map(context, session, watch->view.frame);
    }
    ep_define_frame(context, session, watch->outside);
    ep_send_leave(context, session);
    return cost;
}
