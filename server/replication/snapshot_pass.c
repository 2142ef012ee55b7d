#include "server/replication/snapshot_pass.h"

#include "proto/wire/delta_codec.h"
#include "server/replication/event_budget.h"
#include "server/replication/follow.h"
#include "server/replication/interest.h"
#include "server/replication/reliable.h"
#include "server/replication/scope.h"
#include "server/session/meter.h"
#include "server/session/udp.h"
#include "sim/base/interior_id.h"
#include "sim/world/authority.h"

#include <string.h>

/// How many times its part of the budget one pass may take.
static const double BURST = 1.4;
/// Seconds of the budget that can be saved up for packets, and that notices can save up or owe.
static const double SAVINGS = 0.25;
static const double NOTICE_BURST = 0.25;
/// Of what the nearest leave, the least that goes to notices while any wait. They also get whatever is not used.
static const double NOTICE_SHARE = 0.6;
/// Seconds for which an entity stays with the client after it was last in view, so that an edge does not flap.
static const double LINGER = 1;
/// In a crowd, what is not near enters only in one pass of so many, and once some of a search's newcomers have, the
/// rest wait until many are paid for. What leaves waits up to this many seconds to go with them. That is because a
/// write to the stream takes as long as twenty notices.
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

/// In bytes a second.
static double rate_of(const ep_recipient *recipient, const ep_watch *watch)
{
    return watch->budget * (1 - recipient->link.backoff);
}

/// Returns the bytes that did not fit.
static double top_up(ep_session *session, const ep_watch *watch, double now)
{
    static const double SMOOTHING = 1.0 / 16;
    ep_client_state *client_state = session->client_state;
    ep_recipient *recipient = &client_state->recipient;
    double most = rate_of(recipient, watch) * BURST / watch->rate;
    double income = rate_of(recipient, watch) * (now - client_state->budget_refilled_at);
    client_state->budget_refilled_at = now;
    // A burst of shots and hits is paid off gradually, so that snapshots never stop for it.
    double repaid = ep_min(session->combat_bytes_owed, EP_COMBAT_SHARE * income);
    session->combat_bytes_owed -= repaid;
    income = ep_min(income - repaid, most + SAVINGS * rate_of(recipient, watch));
    recipient->income += (ep_min(income, most) - recipient->income) * (recipient->income > 0 ? SMOOTHING : 1);
    double all = recipient->byte_budget + recipient->savings + income;
    recipient->most_savings = SAVINGS * rate_of(recipient, watch);
    recipient->byte_budget = ep_min(all, most);
    recipient->savings = ep_min(all - recipient->byte_budget, recipient->most_savings);
    double surplus = all - recipient->byte_budget - recipient->savings;
    recipient->lap.room += surplus;
    return surplus;
}

/// Moves some of the budget to the notices while they need it, up to `most`, and back afterwards.
static void fund_notices(ep_client_state *client_state, double surplus, double most)
{
    ep_recipient *recipient = &client_state->recipient;
    bool are_waiting = recipient->newcomers.count > 0 || recipient->near_newcomers.count > 0;
    double wanted = (are_waiting ? most : 0) - client_state->notice_budget;
    double given = ep_clamp(wanted, 0, surplus);
    double left = ep_max(ep_min(recipient->income, recipient->byte_budget) - recipient->near_bytes, 0);
    double taken = ep_min(wanted - given, NOTICE_SHARE * left);
    recipient->byte_budget -= taken;
    client_state->notice_budget += given + taken;
}

/// A fresh history, which may be NULL, tells whether the watch's entity has changed its frame, without asking the
/// world.
static void follow(ep_context *context, ep_watch *watch, const ep_entity_history *own)
{
    if (own == NULL || own->changed_at == 0 || own->is_gone || own->host != 0 ||
        strcmp(own->frame, watch->outside) != 0 || strcmp(watch->view.frame, watch->outside) != 0) {
        ep_follow(context->world, watch);
    }
}

/// All that is in the viewer's own cabin may be sent, once the client has the hull.
static ep_id own_open_cabin(const ep_scope_keeper *keeper)
{
    ep_ghost host = ep_ghost_find(keeper->recipient, &keeper->client_state->replicator->histories, keeper->own_cabin);
    bool is_open = host.history != NULL && ep_has_arrived(keeper->recipient, host) &&
                   ep_world_opens_cabin(keeper->context->world, keeper->account, keeper->own_cabin);
    return is_open ? keeper->own_cabin : 0;
}

static bool is_worth_a_write(const ep_scope_keeper *keeper)
{
    static const double BYTES_OF_NEWCOMER = 400;
    const ep_recipient *recipient = keeper->recipient;
    double wanted = ep_min(BYTES_OF_NEWCOMER * (double)recipient->newcomers.count, keeper->most_debt * 3 / 4);
    return recipient->has_fresh_newcomers || keeper->client_state->notice_budget >= wanted;
}

static void change_scope(ep_scope_keeper *keeper, ep_pass_conditions conditions)
{
    ep_recipient *recipient = keeper->recipient;
    bool is_its_turn =
        !conditions.is_published || (keeper->client_state->passes++ + keeper->session->number) % CROWDED_ENTRIES == 0;
    bool enters_all = conditions.has_time && is_its_turn && recipient->newcomers.count > 0 &&
                      (!conditions.is_published || is_worth_a_write(keeper));
    ep_drop_unsensed(keeper);
    if (recipient->leavers.count > 0 && (is_its_turn || keeper->has_sensors)) {
        ep_drop_leavers(keeper, conditions.is_published && !enters_all ? CROWDED_LINGER : LINGER);
    }
    ep_enter_newcomers(keeper, &recipient->near_newcomers, keeper->most_debt);
    if (enters_all && recipient->near_newcomers.count < EP_NEAREST / 2) {
        // With no debt at all one may go ahead of its pay, or a lone newcomer would wait for that.
        static const double ANY_DEBT = 1;
        size_t waiting = recipient->newcomers.count;
        ep_enter_newcomers(keeper, &recipient->newcomers, ANY_DEBT);
        recipient->has_fresh_newcomers &= recipient->newcomers.count == waiting;
    }
}

/// What befalls the watched entity is told in the same pass, and not in the one after an encoder has noticed it.
static void examine_own(ep_scope_keeper *keeper, ep_entity_history *own)
{
    uint32_t last = keeper->recipient->last_batch;
    if (own != NULL && (own->generation_at > last || own->news_at > last || own->host != 0)) {
        ep_examine(keeper, own->id);
    }
    for (int depth = 0; own != NULL && depth <= EP_MAX_NESTING; depth++) {
        own->watched_at = keeper->context->now;
        own = own->host != 0 ? ep_history_find(&keeper->client_state->replicator->histories, own->host) : NULL;
    }
}

static void examine_due(ep_scope_keeper *keeper, ep_pass *pass)
{
    ep_recipient *recipient = keeper->recipient;
    ep_replicator *replicator = keeper->client_state->replicator;
    EP_EACH_NEAR_SET (set, recipient) {
        EP_EACH_PLACE (place, set->held) {
            ep_examine(keeper, set->members[place]->id);
        }
    }
    ep_gather_due(&recipient->lap, &recipient->subscriptions, &replicator->histories, &replicator->indices);
    EP_EACH (index, &replicator->indices) {
        ep_examine_subscription(keeper, *index);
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
    const ep_history_table *histories = &client_state->replicator->histories;
    if (recipient->watched != watch->view.entity) {
        ep_change_watched(recipient, histories, watch->view.entity);
    }
    ep_entity_history *own = ep_history_find(histories, recipient->watched);
    follow(context, watch, conditions.is_published ? own : NULL);
    ep_lap_begin_pass(&recipient->lap, &recipient->subscriptions, (uint32_t)(uint64_t)ep_beat_of(watch, context->now));
    ep_scope_keeper keeper = {.context = context,
                              .session = session,
                              .client_state = client_state,
                              .recipient = recipient,
                              .account = watch->view.account,
                              .has_sensors = ep_world_has_sensors(context->world, watch->view.account),
                              .most_debt = NOTICE_BURST * rate_of(recipient, watch),
                              .own_cabin = ep_interior_host(watch->view.frame)};
    if (!conditions.is_published || context->now < client_state->examined_until) {
        ep_apply_acks(client_state);
    }
    pass->open_cabin = keeper.open_cabin = own_open_cabin(&keeper);
    ep_update_interest(context, session, watch, conditions.has_time, &pass->pick);
    fund_notices(client_state, top_up(session, watch, context->now),
                 ep_max(keeper.most_debt, watch->budget / watch->rate));
    change_scope(&keeper, conditions);

    examine_own(&keeper, own);
    EP_EACH (id, &recipient->flagged) {
        ep_examine(&keeper, *id);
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
    lend_path(context, session, pass);
    client_state->acks.count = 0;
    ep_count_work(context, client_state->notices != notices ? COST_OF_WRITE : 0);
    ep_share_charge(session->share, context->now, COST_OF_PASS + recipient->cost);
    recipient->cost = 0;
}
