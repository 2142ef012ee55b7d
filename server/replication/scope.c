#include "server/replication/scope.h"

#include "server/replication/reliable.h"
#include "server/session/meter.h"
#include "server/snapshot/relevance.h"
#include "sim/world/authority.h"
#include <string.h>

/// Seconds between checks that all which a client holds is still within its sensors' range.
static const double SENSING_INTERVAL = 0.25;
/// Seconds for which a client's passes are all examined, after one had something in a cabin other than its own.
static const double EXAMINED_SECONDS = 2;
static const double COST_OF_EXAMINING = 0.1e-6;
/// Bytes of an entity's first record, as a rule.
static const double FIRST_RECORD = 50;
static const double FIRST_EXACT_RECORD = 110;

typedef enum admission {
    HIDDEN,
    NOT_YET, ///< Nothing is placed in a cabin before the client has said that it has the hull.
    ADMITTED,
} admission;

static bool enter(ep_scope_keeper *keeper, ep_newcomer newcomer);

/// An entity may have gone into a closed cabin, or out of range, since the last search. This may add ghosts.
static admission admission_of(ep_scope_keeper *keeper, const ep_entity_history *history, uint8_t period)
{
    const ep_world *world = keeper->context->world;
    ep_id cabin = history->host;
    if (cabin == 0) {
        return !keeper->has_sensors || ep_world_shows_entity(world, keeper->account, history->id) ? ADMITTED : HIDDEN;
    }
    if (cabin != keeper->open_cabin && !ep_world_shows_entity(world, keeper->account, history->id)) {
        return HIDDEN;
    }
    if (cabin != keeper->own_cabin || cabin != keeper->open_cabin) {
        keeper->client_state->examined_until = keeper->context->now + EXAMINED_SECONDS;
    }
    if (cabin == keeper->open_cabin) {
        return ADMITTED;
    }
    ep_ghost *host = ep_ghosts_find(&keeper->recipient->ghosts, cabin);
    if (host == NULL) {
        enter(keeper, (ep_newcomer){.id = cabin & EP_NEWCOMER_IDS, .period = period});
        return NOT_YET;
    }
    ep_recall_hosts(keeper->recipient, host);
    ep_settle_flight(&keeper->recipient->link, host);
    if (host->acked == 0) {
        return NOT_YET;
    }
    if (ep_world_opens_cabin(world, keeper->account, cabin)) {
        keeper->open_cabin = cabin;
    }
    return ADMITTED;
}

void ep_examine(ep_scope_keeper *keeper, uint16_t index)
{
    ep_context *context = keeper->context;
    ep_ghost_table *ghosts = &keeper->recipient->ghosts;
    ep_entity_history *history = ghosts->items[index].history;
    if (history == NULL || ghosts->items[index].is_leaving) {
        return;
    }
    ep_count_work(context, COST_OF_EXAMINING);
    if (!ep_history_update(&keeper->client_state->replicator->histories, history, context->world)) {
        ep_send_leave(context, keeper->session, &ghosts->items[index]);
        return;
    }
    admission verdict = admission_of(keeper, history, ghosts->items[index].period);
    ep_ghost *ghost = &ghosts->items[index];
    ghost->is_withheld = verdict != ADMITTED;
    if (verdict == HIDDEN) {
        ep_let_ghost_linger(keeper->recipient, ghost, context->now);
    }
    if (verdict == ADMITTED && !ep_is_of_generation(history, ghost->sent)) {
        ep_define_frame(context, keeper->session, history->frame);
    }
    if (verdict == ADMITTED && ghost->version != history->version &&
        keeper->client_state->notice_budget > -keeper->most_debt) {
        ep_send_facts(context, keeper->session, ghost);
    }
}

/// False if it has to be tried again.
static bool enter(ep_scope_keeper *keeper, ep_newcomer newcomer)
{
    ep_client_state *client_state = keeper->client_state;
    ep_recipient *recipient = keeper->recipient;
    ep_history_table *histories = &client_state->replicator->histories;
    if (ep_ghosts_find(&recipient->ghosts, newcomer.id) != NULL) {
        return true;
    }
    ep_entity_history *history = ep_history_acquire(histories, newcomer.id);
    bool exists = ep_history_update(histories, history, keeper->context->world);
    admission verdict = exists ? admission_of(keeper, history, newcomer.period) : HIDDEN;
    ep_count_work(keeper->context, COST_OF_EXAMINING);
    if (client_state->handles == UINT32_MAX) {
        ep_session_close(keeper->context, keeper->session, "it has had all the handles that one connection can");
    }
    if (verdict != ADMITTED || recipient->ghosts.held == EP_MAX_GHOSTS || keeper->session->is_closed) {
        ep_history_release(histories, history);
        return verdict == HIDDEN;
    }
    ep_ghost *ghost = ep_ghosts_add(&recipient->ghosts, history);
    ep_schedule_newcomer(recipient, ghost, newcomer);
    ep_send_facts(keeper->context, keeper->session, ghost);
    ep_define_frame(keeper->context, keeper->session, history->frame);
    double record = history->is_exact ? FIRST_EXACT_RECORD : FIRST_RECORD;
    client_state->notice_budget -= record;
    recipient->byte_budget += record;
    return true;
}

void ep_enter_newcomers(ep_scope_keeper *keeper, ep_newcomers *newcomers, double most_debt)
{
    enum {
        MOST_PUT_OFF = 256,
        SHORT_LIST = 64
    };
    size_t kept = 0;
    size_t next = 0;
    for (; next < newcomers->count && kept < MOST_PUT_OFF && keeper->client_state->notice_budget > -most_debt; next++) {
        newcomers->items[kept] = newcomers->items[next];
        kept += !enter(keeper, newcomers->items[next]);
    }
    if (next > kept) {
        memmove(newcomers->items + kept, newcomers->items + next, (newcomers->count - next) * sizeof *newcomers->items);
        newcomers->count -= next - kept;
    }
    // The whole view waits here only once.
    if (newcomers->count == 0 && newcomers->capacity > SHORT_LIST) {
        free(newcomers->items);
        *newcomers = (ep_newcomers){0};
    }
}

/// What is gone, or lost from the account's sensors, leaves at once.
static bool may_linger(const ep_scope_keeper *keeper, ep_id id)
{
    return ep_world_shows_entity(keeper->context->world, keeper->has_sensors ? keeper->account : NULL, id);
}

void ep_drop_leavers(ep_scope_keeper *keeper, double linger)
{
    ep_recipient *recipient = keeper->recipient;
    size_t kept = 0;
    EP_EACH (leaver, &recipient->leavers) {
        ep_ghost *ghost = &recipient->ghosts.items[leaver->index];
        if (!ghost->is_leaving) {
            continue;
        }
        if (keeper->context->now >= leaver->since + linger ||
            (!leaver->is_checked && !may_linger(keeper, ghost->history->id))) {
            ep_send_leave(keeper->context, keeper->session, ghost);
        } else {
            leaver->is_checked = true;
            recipient->leavers.items[kept++] = *leaver;
        }
    }
    recipient->leavers.count = kept;
}

/// One that it holds, such as a trusted coast, is otherwise not examined until it is due.
void ep_drop_unsensed(ep_scope_keeper *keeper)
{
    if (!keeper->has_sensors || keeper->context->now < keeper->client_state->sensing_due) {
        return;
    }
    keeper->client_state->sensing_due = keeper->context->now + SENSING_INTERVAL;
    EP_EACH (ghost, &keeper->recipient->ghosts) {
        if (ghost->history != NULL && !may_linger(keeper, ghost->history->id)) {
            ep_send_leave(keeper->context, keeper->session, ghost);
        }
    }
}
