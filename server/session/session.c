#include "server/session/session.h"

#include "sim/base/assert.h"
#include "sim/base/text.h"

#include <math.h>
#include <string.h>

ep_session *ep_session_at(const ep_context *context, size_t number)
{
    ep_session *session = number < context->sessions.count ? context->sessions.items[number] : NULL;
    return session != NULL && !session->is_closed ? session : NULL;
}

static size_t size_of(const ep_job *job)
{
    return job != NULL ? job->size : 0;
}

/// A session that is closing counts for nothing, since its memory is about to go.
void ep_session_recount(ep_context *context, ep_session *session)
{
    size_t output = ep_output_bytes(session) + session->answer.text.count + size_of(session->answer.job) +
                    session->draft.text.count + size_of(session->draft.job);
    size_t input = session->input.bytes.capacity;
    if (session->is_closed) {
        output = input = 0;
    }
    session->share->output_bytes += output - session->counted_output;
    context->backlog += output + input - session->counted_output - session->counted_input;
    session->counted_output = output;
    session->counted_input = input;
}

static void join_share(ep_session *session, ep_share *share)
{
    session->share = share;
    share->output_bytes += session->counted_output;
    share->strangers += !session->is_authenticated;
    share->guests += session->is_authenticated && session->is_guest;
    session->is_counted_as_stranger = !session->is_authenticated;
    session->is_counted_as_guest = session->is_authenticated && session->is_guest;
}

static void leave_share(ep_context *context, const ep_session *session, ep_share *share)
{
    share->output_bytes -= session->counted_output;
    share->strangers -= session->is_counted_as_stranger;
    share->guests -= session->is_counted_as_guest;
    if (share->served == session) {
        share->served = NULL;
    }
    ep_share_release(&context->shares, share);
}

void ep_session_charge_to(ep_context *context, ep_session *session, const char *key)
{
    ep_share *share = ep_share_take(&context->shares, key);
    if (session->share != NULL) {
        leave_share(context, session, session->share);
    }
    join_share(session, share);
}

ep_share_key ep_share_key_of_peer(const ep_session *session, bool for_guests)
{
    // No account starts as a guest's does, so these keys are no account's.
    ep_share_key key;
    ep_format(key.text, sizeof key.text, EP_GUEST_PREFIX "%c%s", for_guests ? '@' : '?', session->peer);
    return key;
}

void ep_session_charge_to_peer(ep_context *context, ep_session *session)
{
    ep_share_key key = ep_share_key_of_peer(session, session->is_authenticated);
    ep_session_charge_to(context, session, session->peer[0] != '\0' ? key.text : NULL);
}

void ep_session_renew(ep_context *context, ep_session *session, const char *peer)
{
    if (!session->is_authenticated) {
        session->opened = context->now;
        if (peer == NULL) {
            peer = "";
        }
        if (session->share == NULL || strcmp(session->peer, peer) != 0) {
            ep_format(session->peer, sizeof session->peer, "%s", peer);
            ep_session_charge_to_peer(context, session);
        }
    }
}

/// Of the address that has most connections with no hello, the oldest of those.
static ep_session *least_welcome(const ep_context *context)
{
    ep_session *worst = NULL;
    for (size_t number = 0; number < context->sessions.count; number++) {
        ep_session *session = ep_session_at(context, number);
        if (session == NULL || session->is_authenticated) {
            continue;
        }
        int order = worst != NULL ? EP_ORDER(session->share->strangers, worst->share->strangers) : 1;
        if (order > 0 || (order == 0 && session->opened < worst->opened)) {
            worst = session;
        }
    }
    return worst;
}

void ep_session_open(ep_context *context, size_t number, const char *peer)
{
    while (context->sessions.count <= number) {
        EP_PUSH(&context->sessions, NULL);
    }
    ep_session *session = EP_NEW(ep_session);
    *session = (ep_session){.number = number, .udp.heard = -INFINITY};
    context->sessions.items[number] = session;
    context->session_count++;
    context->open_count++;
    ep_session_renew(context, session, peer);
    ep_want_session_work(context, session, context->now + EP_HELLO_TIMEOUT_SECONDS);
    if (context->is_stopping) {
        ep_session_close(context, session, NULL);
    } else if (context->open_count > context->settings.most_connections) {
        ep_session *loser = least_welcome(context);
        ep_complain(context, EP_CONNECTIONS_FULL,
                    "all %zu connections are in use, so the oldest that have not said hello are being closed%s%s",
                    context->settings.most_connections, loser->peer[0] != '\0' ? "; most are from " : "", loser->peer);
        context->metrics.dropped++;
        ep_session_close(context, loser, "the server is full");
    }
}

void ep_want_turn(ep_context *context, ep_session *session)
{
    if (!session->is_waiting && !session->is_closed) {
        ep_list_add(&context->waiting, &session->among_waiting);
        session->is_waiting = true;
    }
}

void ep_want_no_turn(ep_context *context, ep_session *session)
{
    if (session->is_waiting) {
        ep_list_remove(&context->waiting, &session->among_waiting);
        session->is_waiting = false;
    }
}

static void mark_closed(ep_context *context, ep_session *session)
{
    if (!session->is_closed) {
        session->is_closed = true;
        context->open_count--;
        ep_want_no_turn(context, session);
        EP_EACH (held, &session->held) {
            free(held->line);
            ep_shared_line_release(held->shared);
        }
        session->held.count = session->held_bytes = 0;
        if (session->share->served == session) {
            session->share->served = NULL;
        }
        ep_session_recount(context, session);
    }
}

void ep_session_close(ep_context *context, ep_session *session, const char *why)
{
    if (!session->is_closed) {
        mark_closed(context, session);
        ep_emit(context, (ep_effect){.kind = EP_CLOSE,
                                     .connection = session->number,
                                     .bytes = (const uint8_t *)why,
                                     .size = why != NULL ? strlen(why) + 1 : 0});
    }
}

void ep_session_abandon_work(ep_context *context, ep_session *session)
{
    free(session->input.bytes.items);
    free(session->answer.text.items);
    cJSON_Delete(session->answer.request);
    ep_job_free(session->answer.job);
    free(session->draft.text.items);
    ep_job_free(session->draft.job);
    session->input = (ep_input_queue){.is_paused = session->input.is_paused};
    session->answer = (ep_answer){0};
    session->draft = (ep_draft){0};
    session->wants_snapshot = false;
    if (session->share->served == session) {
        session->share->served = NULL;
    }
    ep_session_recount(context, session);
}

static const ep_session *session_ahead(const ep_context *context, const ep_session_numbers *list, size_t index)
{
    return index < list->count ? context->sessions.items[list->items[index]] : NULL;
}

ep_session *ep_session_in(const ep_context *context, const ep_session_numbers *list, size_t index)
{
    const ep_session *later = session_ahead(context, list, index + 4);
    const ep_session *sooner = session_ahead(context, list, index + 2);
    if (later != NULL) {
        ep_prefetch_all(later, EP_HOT_SESSION_BYTES);
    }
    if (sooner != NULL) {
        ep_prefetch(sooner->share);
        ep_prefetch_all(sooner->watches.items, sooner->watches.count > 0 ? sizeof(ep_watch) : 0);
    }
    return ep_session_at(context, list->items[index]);
}

void ep_session_forget(ep_context *context, size_t number)
{
    ep_session *session = context->sessions.items[number];
    mark_closed(context, session);
    ep_session_abandon_work(context, session);
    EP_EACH (mail, &session->mail) {
        mail->sender->mailed_bytes -= mail->size;
        ep_share_release(&context->shares, mail->sender);
    }
    leave_share(context, session, session->share);
    free(session->mail.items);
    free(session->held.items);
    free(session->watches.items);
    context->watch_changes += session->claims.account[0] != '\0';
    if (session->hears_all) {
        ep_list_remove(&context->subscribers, &session->among_subscribers);
    }
    assert(session->client_state == NULL);
    free(session);
    context->sessions.items[number] = NULL;
    context->session_count--;
}
