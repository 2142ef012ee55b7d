// Whose turn it is. The nearest come first in every pass, and the rest take turns as the budget allows.
#include "server/replication/snapshot_pass.h"

#include "server/replication/acks.h"
#include "server/replication/event_budget.h"
#include "server/replication/interest.h"
#include "server/replication/priority.h"
#include "server/replication/reliable.h"
#include "sim/math/elementary.h"

/// Of a pass's budget: the least that the nearest leave, and the share of what is left that newcomers leave.
static const double AFTER_NEAREST = 0.25;
static const double AFTER_NEWCOMERS = 0.75;

/// Seconds that it takes to look at one entity, and to do the rest of a pass.
static const double COST_OF_LOOK = 0.3e-6;
static const double COST_OF_PASS = 8e-6;

/// Seconds of the budget that can be saved up.
static const double BURST = 0.1;

/// A voyage can pass through any number of sectors, so the definitions start afresh after this many.
enum {
    MOST_FRAMES = 50000,
    PREFETCH_BATCH = 32 ///< Entities whose memory is fetched together, before any of them is served.
};

/// Starts to bring all that serving them takes into the processor's cache. Each pass needs what the last has fetched.
/// An index may be out of date, which only wastes the effort.
static void prefetch(const ep_ghost_table *all, const ep_ghost_ref *some, size_t count)
{
    const ep_ghost *farther[PREFETCH_BATCH];
    size_t farther_count = 0;
    count = count < PREFETCH_BATCH ? count : PREFETCH_BATCH;
    for (size_t i = 0; i < count; i++) {
        ep_ghosts_prefetch(all, some[i].index);
    }
    for (size_t i = 0; i < count; i++) {
        const ep_ghost *ghost = some[i].index < all->count ? &all->items[some[i].index] : NULL;
        if (ghost != NULL && ghost->history != NULL && ghost->right_until == 0) {
            ep_history_prefetch(ghost->history);
            // The nearest are sent unchecked, and mostly from the cache of deltas.
            farther[farther_count] = ghost;
            farther_count += ghost->period > 0;
        }
    }
    for (size_t i = 0; i < farther_count; i++) {
        ep_history_prefetch_states(farther[i]->history, farther[i]->acks.sent, farther[i]->acks.earlier);
    }
}

static void offer(ep_snapshot_pass *pass, ep_ghost_ref ref)
{
    ep_ghost *ghost = ep_ghosts_get(&pass->client_state->entities, ref);
    if (ghost != NULL) {
        ep_pass_offer(pass, ghost);
    }
}

/// The first is never left out. The rest take turns if they do not all fit.
static void serve_nearest(ep_snapshot_pass *pass, double reserve)
{
    ep_client_state *client_state = pass->client_state;
    size_t count = client_state->nearest.count;
    prefetch(&client_state->entities, client_state->nearest.items, count);
    if (count > 0 && ep_pass_room(pass) > 0) {
        offer(pass, client_state->nearest.items[0]);
    }
    for (size_t i = 1; i < count && ep_pass_room(pass) > reserve; i++) {
        client_state->next_near = client_state->next_near + 1 < count ? client_state->next_near + 1 : 1;
        offer(pass, client_state->nearest.items[client_state->next_near]);
    }
}

/// One whose hull the client does not have yet is passed over, and tried again when the others have had their turn.
static void serve_newcomers(ep_snapshot_pass *pass, double reserve)
{
    ep_client_state *client_state = pass->client_state;
    for (; client_state->next_newcomer < client_state->newcomers.count && ep_pass_room(pass) > reserve;
         client_state->next_newcomer++) {
        offer(pass, client_state->newcomers.items[client_state->next_newcomer]);
    }
    if (client_state->next_newcomer == client_state->newcomers.count) {
        size_t kept = 0;
        EP_EACH (ref, &client_state->newcomers) {
            const ep_ghost *ghost = ep_ghosts_get(&client_state->entities, *ref);
            client_state->newcomers.items[kept] = *ref;
            kept += ghost != NULL && ghost->history == NULL;
        }
        client_state->newcomers.count = kept;
        client_state->next_newcomer = 0;
    }
}

typedef uint16_t eight_passes __attribute__((vector_size(16)));

/// One that is not due is a negative number of passes late.
static bool are_eight_waiting(const uint16_t *dues, uint16_t pass)
{
    eight_passes late;
    uint64_t halves[2];
    memcpy(&late, dues, sizeof late);
    late = pass - late;
    memcpy(halves, &late, sizeof halves);
    return (~(halves[0] & halves[1]) & 0x8000800080008000) == 0;
}

/// Fills `due` with the indices, and no ids, of up to a batch from `*next` to `end` that are due, and moves past
/// them.
static size_t gather_due(const ep_client_state *client_state, size_t *next, size_t end,
                         ep_ghost_ref due[PREFETCH_BATCH])
{
    const uint16_t *dues = client_state->entities.dues;
    uint16_t pass = (uint16_t)client_state->pass;
    size_t count = 0;
    size_t index = *next;
    while (index < end && count < PREFETCH_BATCH) {
        // Of what is far off, few are due in any one pass.
        size_t stop = index + 8 < end ? index + 8 : end;
        if (stop == index + 8 && are_eight_waiting(&dues[index], pass)) {
            index = stop;
        }
        for (; index < stop && count < PREFETCH_BATCH; index++) {
            due[count] = (ep_ghost_ref){.index = index};
            count += (int16_t)(pass - dues[index]) >= 0;
        }
    }
    *next = index;
    return count;
}

static void serve_other(ep_snapshot_pass *pass, ep_ghost *ghost)
{
    ep_client_state *client_state = pass->client_state;
    *ep_due_of(&client_state->entities, ghost) =
        (uint16_t)(client_state->pass + (ghost->period > 0 ? ghost->period : EP_LONGEST_PERIOD));
    if (ghost->period > 0 && ghost->history != NULL && ghost->interest_query == client_state->interest_query) {
        ep_pass_offer(pass, ghost);
    }
}

/// Serves those from `next` to `end`, and says whether the budget lasted.
static bool serve_stretch(ep_snapshot_pass *pass, size_t next, size_t end)
{
    ep_client_state *client_state = pass->client_state;
    while (next < end) {
        ep_ghost_ref due[PREFETCH_BATCH];
        size_t count = gather_due(client_state, &next, end, due);
        prefetch(&client_state->entities, due, count);
        for (size_t i = 0; i < count; i++) {
            if (ep_pass_room(pass) <= 0) {
                client_state->next_other = due[i].index;
                return false;
            }
            serve_other(pass, &client_state->entities.items[due[i].index]);
        }
    }
    return true;
}

static void serve_others(ep_snapshot_pass *pass)
{
    size_t count = pass->client_state->entities.count;
    size_t first = pass->client_state->next_other < count ? pass->client_state->next_other : 0;
    if (serve_stretch(pass, first, count)) {
        serve_stretch(pass, 0, first);
    }
}

static void top_up(ep_session *session, const ep_watch *watch, double now)
{
    ep_client_state *client_state = session->client_state;
    double rate = watch->budget * (1 - client_state->link.backoff);
    double income = rate * (now - client_state->budget_refilled_at);
    // A burst of shots and hits is paid off gradually, so that snapshots never stop for it.
    double repaid = ep_min(session->combat_bytes_owed, EP_COMBAT_SHARE * income);
    session->combat_bytes_owed -= repaid;
    client_state->byte_budget =
        ep_min(client_state->byte_budget + income - repaid, rate * ep_max(BURST, 1 / watch->rate));
    client_state->budget_refilled_at = now;
}

double ep_run_snapshot_pass(ep_context *context, ep_session *session, const ep_watch *watch)
{
    ep_client_state *client_state = session->client_state;
    ep_apply_acks(client_state, context->now);
    top_up(session, watch, context->now);
    context->metrics.packets_lost += client_state->link.lost;
    client_state->link.lost = 0;
    if (client_state->frames.count > MOST_FRAMES) {
        ep_reset_replica(context, session);
    }
    ep_drop_unsensed(context, session);
    double cost = ep_update_interest(context, session, watch);
    client_state->pass++;
    ep_snapshot_pass pass;
    ep_pass_start(&pass, context, session, watch);
    serve_nearest(&pass, AFTER_NEAREST * ep_max(ep_pass_room(&pass), 0));
    serve_newcomers(&pass, AFTER_NEWCOMERS * ep_max(ep_pass_room(&pass), 0));
    serve_others(&pass);
    if (client_state->next_newcomer > 0) {
        serve_newcomers(&pass, 0);
    }
    ep_pass_finish(&pass);
    if (watch->predicts && client_state->byte_budget > 0) {
        ep_send_prediction_state(context, session, watch->view.entity);
    }
    return cost + COST_OF_PASS + COST_OF_LOOK * (double)pass.looks;
}
