#include "server/replication/snapshot_pass.h"

#include "proto/wire/delta_codec.h"
#include "server/replication/event_budget.h"
#include "server/replication/follow.h"
#include "server/replication/interest.h"
#include "server/replication/reliable.h"
#include "server/replication/scope.h"
#include "server/session/meter.h"
#include "server/session/udp.h"
#include "server/snapshot/priority.h"
#include "sim/base/interior_id.h"
#include "sim/world/authority.h"

#include <string.h>

/// Seconds of the budget that can be saved up for packets, and that notices can save up or owe.
static const double BURST = 0.1;
static const double NOTICE_BURST = 0.25;
/// Of what the nearest leave, the least that goes to notices while any wait.
static const double NOTICE_SHARE = 0.5;
/// Notices also get what the others leave, if those take up to this many times as much as in the last pass.
static const double HEADROOM = 2;
/// Seconds for which an entity stays with the client after it was last in view, so that an edge does not flap.
static const double LINGER = 1;
/// In a crowd, what is not near enters only in one pass of so many. What leaves waits up to this many seconds to go
/// with that, since a write to the stream takes as long as twenty notices.
enum {
    CROWDED_ENTRIES = 4
};
static const double CROWDED_LINGER = 3;
static const double COST_OF_PASS = 1e-6;
static const double COST_OF_WRITE = 6e-6;
/// A voyage can pass through any number of sectors, so the definitions start afresh after this many.
enum {
    MOST_FRAMES = 50000
};

/// Returns the bytes that come in each second.
static double top_up(ep_session *session, const ep_watch *watch, double now)
{
    ep_client_state *client_state = session->client_state;
    ep_recipient *recipient = &client_state->recipient;
    double rate = watch->budget * (1 - recipient->link.backoff);
    double income = rate * (now - client_state->budget_refilled_at);
    // A burst of shots and hits is paid off gradually, so that snapshots never stop for it.
    double repaid = ep_min(session->combat_bytes_owed, EP_COMBAT_SHARE * income);
    session->combat_bytes_owed -= repaid;
    double budget = recipient->byte_budget + income - repaid;
    recipient->byte_budget = ep_min(budget, rate * ep_max(BURST, 1 / watch->rate));
    recipient->lap.unspent += budget - recipient->byte_budget;
    client_state->budget_refilled_at = now;
    return rate;
}

/// Moves some of the budget to the notices while they need it, and back afterwards.
static void fund_notices(ep_client_state *client_state, double most)
{
    ep_recipient *recipient = &client_state->recipient;
    bool are_waiting = recipient->newcomers.count > 0 || recipient->near_newcomers.count > 0;
    double room = ep_max(recipient->byte_budget - recipient->near_bytes, 0);
    double offered = ep_max(NOTICE_SHARE * room, room - HEADROOM * recipient->other_bytes);
    double moved = ep_min((are_waiting ? most : 0) - client_state->notice_budget, offered);
    recipient->byte_budget -= moved;
    client_state->notice_budget += moved;
}

/// NULL if the client does not hold it.
static const ep_ghost *own_ghost(ep_client_state *client_state, ep_id entity)
{
    const ep_ghost_table *ghosts = &client_state->recipient.ghosts;
    const ep_ghost *ghost = client_state->own < ghosts->count ? &ghosts->items[client_state->own] : NULL;
    if (ghost == NULL || ghost->history == NULL || ghost->history->id != entity) {
        ghost = ep_ghosts_find(ghosts, entity);
    }
    client_state->own = ghost != NULL ? ep_index_of(ghosts, ghost) : EP_NO_GHOST;
    return ghost;
}

/// A fresh history tells whether the watch's entity has changed its frame, without asking the world.
static void follow(ep_context *context, ep_client_state *client_state, ep_watch *watch, bool is_published)
{
    const ep_ghost *own = is_published ? own_ghost(client_state, watch->view.entity) : NULL;
    if (own == NULL || own->history->is_gone || own->history->host != 0 ||
        strcmp(own->history->frame, watch->outside) != 0 || strcmp(watch->view.frame, watch->outside) != 0) {
        ep_follow(context->world, watch);
    }
}

/// All that is in the viewer's own cabin may be sent, once the client has the hull.
static ep_id own_open_cabin(const ep_scope_keeper *keeper)
{
    const ep_ghost *host =
        keeper->own_cabin != 0 ? ep_ghosts_find(&keeper->recipient->ghosts, keeper->own_cabin) : NULL;
    bool is_open = host != NULL && host->acked != 0 &&
                   ep_world_opens_cabin(keeper->context->world, keeper->account, keeper->own_cabin);
    return is_open ? keeper->own_cabin : 0;
}

static void change_scope(ep_scope_keeper *keeper, ep_pass_conditions conditions)
{
    ep_recipient *recipient = keeper->recipient;
    bool is_its_turn = !conditions.is_published || (recipient->pass + keeper->session->number) % CROWDED_ENTRIES == 0;
    bool enters_all = conditions.has_time && is_its_turn && recipient->newcomers.count > 0;
    ep_drop_unsensed(keeper);
    if (recipient->leavers.count > 0 && (is_its_turn || keeper->has_sensors)) {
        ep_drop_leavers(keeper, conditions.is_published && !enters_all ? CROWDED_LINGER : LINGER);
    }
    ep_enter_newcomers(keeper, &recipient->near_newcomers, keeper->most_debt);
    if (enters_all && recipient->near_newcomers.count < EP_NEAREST / 2) {
        // With no debt at all one may go ahead of its pay, or a lone newcomer would wait for that.
        static const double ANY_DEBT = 1;
        ep_enter_newcomers(keeper, &recipient->newcomers, ANY_DEBT);
    }
}

static void examine_own(ep_scope_keeper *keeper, ep_id entity)
{
    if (own_ghost(keeper->client_state, entity) != NULL) {
        ep_examine(keeper, keeper->client_state->own);
    }
    const ep_ghost *ghost = own_ghost(keeper->client_state, entity);
    for (int depth = 0; ghost != NULL && depth <= EP_MAX_NESTING; depth++) {
        ghost->history->watched_at = keeper->context->now;
        ghost = ghost->history->host != 0 ? ep_ghosts_find(&keeper->recipient->ghosts, ghost->history->host) : NULL;
    }
}

static void examine_due(ep_scope_keeper *keeper, ep_pass *pass)
{
    ep_recipient *recipient = keeper->recipient;
    ep_replicator *replicator = keeper->client_state->replicator;
    // Examining one can drop it from the list, or add its hull.
    uint16_t nearest[EP_MOST_NEAR];
    size_t count = recipient->nearest_count;
    memcpy(nearest, recipient->nearest, sizeof nearest);
    for (size_t i = 0; i < count; i++) {
        ep_examine(keeper, nearest[i]);
    }
    pass->due_end = ep_gather_due(recipient, &replicator->indices);
    EP_EACH (index, &replicator->indices) {
        ep_examine(keeper, *index);
    }
    pass->is_examined = true;
    pass->due_count = replicator->indices.count;
    pass->due = ep_arena_copy(&replicator->arena, replicator->indices.items, pass->due_count * sizeof *pass->due);
}

/// A challenge may be sealed while the pass is with a worker, so the pass gets sequence numbers of its own. Those that
/// the last did not use are taken back.
static void lend_path(const ep_context *context, ep_session *session, ep_pass *pass)
{
    static const double LEAST_FULL_PACKET = 350;
    ep_client_state *client_state = session->client_state;
    ep_channel *channel = &session->udp.channel;
    if (client_state->reserved_sequence != 0 && channel->sent == client_state->reserved_sequence) {
        channel->sent = client_state->recipient.last_sequence;
    }
    client_state->reserved_sequence = 0;
    if (ep_udp_has_path(context, session)) {
        double bytes = ep_max(client_state->recipient.byte_budget, 0) +
                       EP_SLOT_ROOM * (double)client_state->recipient.entered.count;
        pass->address = session->udp.proven;
        pass->channel = *channel;
        channel->sent += 2 + (uint64_t)(bytes / LEAST_FULL_PACKET);
        pass->last_sequence = client_state->reserved_sequence = channel->sent;
    }
}

void ep_prepare_pass(ep_context *context, ep_session *session, ep_watch *watch, ep_pass_conditions conditions,
                     ep_pass *pass)
{
    ep_client_state *client_state = session->client_state;
    ep_recipient *recipient = &client_state->recipient;
    uint64_t notices = client_state->notices;
    if (client_state->wants_reset || recipient->frames_by_id.count > MOST_FRAMES) {
        ep_reset_replica(context, session);
    }
    follow(context, client_state, watch, conditions.is_published);
    ep_scope_keeper keeper = {.context = context,
                              .session = session,
                              .client_state = client_state,
                              .recipient = recipient,
                              .account = watch->view.account,
                              .has_sensors = ep_world_has_sensors(context->world, watch->view.account),
                              .most_debt = NOTICE_BURST * top_up(session, watch, context->now),
                              .own_cabin = ep_interior_host(watch->view.frame)};
    if (!conditions.is_published || context->now < client_state->examined_until) {
        ep_apply_acks(client_state);
    }
    pass->open_cabin = keeper.open_cabin = own_open_cabin(&keeper);
    ep_update_interest(context, session, watch, conditions.has_time, &pass->pick);
    fund_notices(client_state, ep_max(keeper.most_debt, watch->budget / watch->rate));
    change_scope(&keeper, conditions);

    examine_own(&keeper, watch->view.entity);
    EP_EACH (index, &recipient->flagged) {
        ep_examine(&keeper, *index);
    }
    recipient->flagged.count = 0;
    if (!conditions.is_published || keeper.has_sensors || context->now < client_state->examined_until) {
        examine_due(&keeper, pass);
    }
    if (watch->predicts && recipient->byte_budget > recipient->near_bytes) {
        ep_send_prediction_state(context, session, watch->view.entity);
    }

    pass->recipient = recipient;
    pass->acks = client_state->acks;
    pass->notices = client_state->notices;
    pass->input = client_state->input;
    pass->own = own_ghost(client_state, watch->view.entity) != NULL ? client_state->own : EP_NO_GHOST;
    lend_path(context, session, pass);
    client_state->acks.count = 0;
    ep_count_work(context, client_state->notices != notices ? COST_OF_WRITE : 0);
    ep_share_charge(session->share, context->now, COST_OF_PASS + recipient->cost);
    recipient->cost = 0;
}
