#include "server/replication/scope.h"

#include "server/replication/reliable.h"
#include "server/session/meter.h"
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

static ep_history_table *histories_of(const ep_scope_keeper *keeper)
{
    return &keeper->client_state->replicator->histories;
}

static ep_ghost find(const ep_scope_keeper *keeper, ep_id id)
{
    return ep_ghost_find(keeper->recipient, histories_of(keeper), id);
}

/// Keeps a hull from leaving, with those that it is aboard, since the client would put ashore what it has in there.
/// One that was leaving has not been examined lately, so it is withheld until it has been.
static void recall_hosts(const ep_scope_keeper *keeper, ep_ghost host)
{
    for (int depth = 0; host.history != NULL && depth <= EP_MAX_NESTING; depth++) {
        if (ep_is_leaving(keeper->recipient, host)) {
            ep_take_back(ep_subscription_of(keeper->recipient, host), host.member);
            ep_withhold(keeper->recipient, host, true);
        }
        host = find(keeper, host.history->host);
    }
}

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
    ep_ghost host = find(keeper, cabin);
    if (host.history == NULL) {
        enter(keeper, (ep_newcomer){.id = cabin & EP_NEWCOMER_IDS, .period = period});
        return NOT_YET;
    }
    recall_hosts(keeper, host);
    if (!ep_has_arrived(keeper->recipient, host)) {
        return NOT_YET;
    }
    if (ep_world_opens_cabin(world, keeper->account, cabin)) {
        keeper->open_cabin = cabin;
    }
    return ADMITTED;
}

/// The index may be EP_NO_SUBSCRIPTION.
static void note_news(const ep_scope_keeper *keeper, uint16_t index)
{
    ep_subscription *subscription = index != EP_NO_SUBSCRIPTION ? &keeper->recipient->subscriptions.items[index] : NULL;
    if (subscription != NULL && subscription->group->news_at > subscription->noted_at) {
        EP_EACH_PLACE (place, subscription->held) {
            ep_history_update(histories_of(keeper), subscription->group->members[place], keeper->context->world);
        }
        ep_note_news(subscription, histories_of(keeper)->batch);
    }
}

static void tell_news(const ep_scope_keeper *keeper, ep_ghost ghost)
{
    ep_subscription *subscription = ep_subscription_of(keeper->recipient, ghost);
    note_news(keeper, ghost.index);
    if (keeper->client_state->notice_budget <= -keeper->most_debt) {
        return;
    }
    if ((subscription->untold_facts & ghost.member) != 0) {
        ep_send_entity(keeper->context, keeper->session, ghost.history, ep_handle_of(keeper->recipient, ghost));
    }
    if ((subscription->untold_parts & ghost.member) != 0) {
        ep_send_parts(keeper->context, keeper->session, ghost.history);
    }
    subscription->untold_facts &= (ep_members)~ghost.member;
    subscription->untold_parts &= (ep_members)~ghost.member;
}

/// Otherwise it has had a record in its present frame.
static bool may_lack_frame(const ep_recipient *recipient, ep_ghost ghost)
{
    const ep_subscription *subscription = ep_subscription_of(recipient, ghost);
    return ((subscription->near | subscription->baselines.owed) & ghost.member) != 0 ||
           ghost.history->generation_at > subscription->baselines.sent_at;
}

static void examine(ep_scope_keeper *keeper, ep_ghost ghost)
{
    ep_context *context = keeper->context;
    ep_recipient *recipient = keeper->recipient;
    ep_count_work(context, COST_OF_EXAMINING);
    if (!ep_history_update(histories_of(keeper), ghost.history, context->world)) {
        ep_send_leave(context, keeper->session, ghost);
        return;
    }
    admission verdict = admission_of(keeper, ghost.history, recipient->subscriptions.periods[ghost.index]);
    ep_withhold(recipient, ghost, verdict != ADMITTED);
    if (verdict == HIDDEN) {
        ep_let_linger(recipient, ghost, context->now);
    } else if (verdict == ADMITTED) {
        if (may_lack_frame(recipient, ghost)) {
            ep_define_frame(context, keeper->session, ghost.history->frame);
        }
        tell_news(keeper, ghost);
    }
}

/// What is in another's cabin is sent only in a pass that is examined, and by its next turn those may be over.
static void hasten_if_aboard(ep_recipient *recipient, ep_ghost ghost)
{
    const ep_subscription *subscription = ep_subscription_of(recipient, ghost);
    const ep_baselines *baselines = &subscription->baselines;
    bool may_go = (ep_far_members(subscription) & ~subscription->withheld & ghost.member) != 0;
    bool is_unsent = (baselines->owed & ghost.member) != 0 || ghost.history->changed_at > baselines->sent_at;
    if (ghost.history->host != 0 && may_go && is_unsent) {
        recipient->subscriptions.dues[ghost.index] = (uint16_t)recipient->lap.beat;
    }
}

void ep_examine(ep_scope_keeper *keeper, ep_id id)
{
    ep_ghost ghost = find(keeper, id);
    if (ghost.history == NULL || ep_is_leaving(keeper->recipient, ghost)) {
        return;
    }
    examine(keeper, ghost);
    if (!ghost.history->is_gone) {
        hasten_if_aboard(keeper->recipient, ghost);
    }
}

void ep_examine_subscription(ep_scope_keeper *keeper, uint16_t index)
{
    // The subscription may move meanwhile, and goes with its last member.
    const ep_subscription *subscription = &keeper->recipient->subscriptions.items[index];
    const ep_group *group = subscription->group;
    EP_EACH_PLACE (place, ep_far_members(subscription)) {
        examine(keeper, (ep_ghost){.history = group->members[place], .index = index, .member = ep_member_at(place)});
    }
}

/// False if it has to be tried again.
static bool enter(ep_scope_keeper *keeper, ep_newcomer newcomer)
{
    ep_client_state *client_state = keeper->client_state;
    ep_recipient *recipient = keeper->recipient;
    ep_history_table *histories = histories_of(keeper);
    if (find(keeper, newcomer.id).history != NULL) {
        return true;
    }
    ep_entity_history *history = ep_history_acquire(histories, newcomer.id);
    bool exists = ep_history_update(histories, history, keeper->context->world);
    admission verdict = exists ? admission_of(keeper, history, newcomer.period) : HIDDEN;
    ep_count_work(keeper->context, COST_OF_EXAMINING);
    if (client_state->handles == UINT32_MAX) {
        ep_session_close(keeper->context, keeper->session, "it has had all the handles that one connection can");
    }
    if (verdict != ADMITTED || recipient->held == EP_MAX_HELD || keeper->session->is_closed) {
        ep_history_release(histories, history);
        return verdict == HIDDEN;
    }
    uint32_t handle = (uint32_t)++client_state->handles;
    note_news(keeper, ep_subscription_find(&recipient->subscriptions, history->group));
    ep_ghost_add(recipient, history, newcomer, handle, histories->batch);
    ep_send_entity(keeper->context, keeper->session, history, handle);
    if (history->parts != 0) {
        ep_send_parts(keeper->context, keeper->session, history);
    }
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
        if (keeper->context->now < leaver->since + linger && (leaver->is_checked || may_linger(keeper, leaver->id))) {
            leaver->is_checked = true;
            recipient->leavers.items[kept++] = *leaver;
            continue;
        }
        ep_ghost ghost = find(keeper, leaver->id);
        if (ghost.history != NULL && ep_is_leaving(recipient, ghost)) {
            ep_send_leave(keeper->context, keeper->session, ghost);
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
    ep_count_work(keeper->context, COST_OF_EXAMINING * keeper->recipient->held);
    EP_EACH (subscription, &keeper->recipient->subscriptions) {
        const ep_group *group = subscription->group;
        EP_EACH_PLACE (place, subscription->held) {
            if (!may_linger(keeper, group->members[place]->id)) {
                ep_send_leave(keeper->context, keeper->session, ep_ghost_at(keeper->recipient, group, place));
            }
        }
    }
}
