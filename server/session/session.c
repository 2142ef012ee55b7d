#include "server/session/session.h"

#include "server/replication/priority.h"
#include "sim/base/error.h"
#include "sim/base/text.h"
#include "sim/world/authority.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void ep_emit(ep_core *core, ep_effect effect)
{
    core->metrics.datagrams_out += effect.kind == EP_SEND_DATAGRAM ? effect.size : 0;
    effect.bytes = ep_arena_copy(&core->effect_bytes, effect.bytes, effect.size);
    EP_PUSH(&core->effects, effect);
}

__attribute__((format(printf, 2, 0))) static void log_line(ep_core *core, const char *format, va_list arguments)
{
    ep_printable line;
    (void)vsnprintf(line.text, sizeof line.text, format, arguments);
    ep_make_printable(line.text);
    ep_emit(core, (ep_effect){.kind = EP_LOG, .bytes = (const uint8_t *)line.text, .size = strlen(line.text) + 1});
}

void ep_log_line(ep_core *core, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    log_line(core, format, arguments);
    va_end(arguments);
}

void ep_complain(ep_core *core, ep_complaint kind, const char *format, ...)
{
    static const double INTERVAL = 30;
    if (core->now >= core->complaints_resume_at[kind]) {
        core->complaints_resume_at[kind] = core->now + INTERVAL;
        va_list arguments;
        va_start(arguments, format);
        log_line(core, format, arguments);
        va_end(arguments);
    }
}

bool ep_submit(ep_core *core, const char *account, const ep_command *command, ep_id *created, ep_error *error)
{
    if (!ep_world_apply_for(core->world, account, command, created, error)) {
        return false;
    }
    ep_record_command(&core->saving.recorder, command);
    core->order.is_stale = true;
    return true;
}

ep_session *ep_session_at(const ep_core *core, size_t number)
{
    ep_session *session = number < core->sessions.count ? core->sessions.items[number] : NULL;
    return session != NULL && !session->is_closed ? session : NULL;
}

static size_t size_of(const ep_job *job)
{
    return job != NULL ? job->size : 0;
}

/// A session that is closing counts for nothing, since its memory is about to go.
void ep_session_recount(ep_core *core, ep_session *session)
{
    size_t output = ep_output_bytes(session) + session->answer.text.count + size_of(session->answer.job) +
                    session->draft.text.count + size_of(session->draft.job);
    size_t input = session->input.bytes.capacity;
    if (session->is_closed) {
        output = input = 0;
    }
    session->share->output_bytes += output - session->counted_output;
    core->backlog += output + input - session->counted_output - session->counted_input;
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

static void leave_share(ep_core *core, const ep_session *session, ep_share *share)
{
    share->output_bytes -= session->counted_output;
    share->strangers -= session->is_counted_as_stranger;
    share->guests -= session->is_counted_as_guest;
    if (share->served == session) {
        share->served = NULL;
    }
    ep_share_release(&core->shares, share);
}

void ep_session_charge_to(ep_core *core, ep_session *session, const char *key)
{
    ep_share *share = ep_share_take(&core->shares, key);
    if (session->share != NULL) {
        leave_share(core, session, session->share);
    }
    join_share(session, share);
}

void ep_session_charge_to_peer(ep_core *core, ep_session *session)
{
    // No account starts as a guest's does, so this key is no account's.
    char key[sizeof EP_GUEST_PREFIX + EP_PEER_SIZE];
    ep_format(key, sizeof key, EP_GUEST_PREFIX "%s", session->peer);
    ep_session_charge_to(core, session, session->peer[0] != '\0' ? key : NULL);
}

void ep_session_renew(ep_core *core, ep_session *session, const char *peer)
{
    if (!session->is_authenticated) {
        session->opened = core->now;
        peer = peer != NULL ? peer : "";
        if (session->share == NULL || strcmp(session->peer, peer) != 0) {
            ep_format(session->peer, sizeof session->peer, "%s", peer);
            ep_session_charge_to_peer(core, session);
        }
    }
}

/// Of the address that has most connections with no hello, the oldest of those.
static ep_session *least_welcome(const ep_core *core)
{
    ep_session *worst = NULL;
    for (size_t number = 0; number < core->sessions.count; number++) {
        ep_session *session = ep_session_at(core, number);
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

void ep_session_open(ep_core *core, size_t number, const char *peer)
{
    while (core->sessions.count <= number) {
        EP_PUSH(&core->sessions, NULL);
    }
    ep_session *session = EP_NEW(ep_session);
    *session = (ep_session){.number = number, .udp.heard = -INFINITY};
    core->sessions.items[number] = session;
    core->session_count++;
    core->open_count++;
    ep_session_renew(core, session, peer);
    ep_want_session_work(core, core->now + EP_HELLO_TIMEOUT_SECONDS);
    if (core->is_stopping) {
        ep_session_close(core, session, NULL);
    } else if (core->open_count > core->settings.most_connections) {
        ep_session *loser = least_welcome(core);
        ep_complain(core, EP_CONNECTIONS_FULL,
                    "all %zu connections are in use, so the oldest that have not said hello are being closed%s%s",
                    core->settings.most_connections, loser->peer[0] != '\0' ? "; most are from " : "", loser->peer);
        core->metrics.dropped++;
        ep_session_close(core, loser, "the server is full");
    }
}

void ep_want_turn(ep_core *core, ep_session *session)
{
    if (!session->is_waiting && !session->is_closed) {
        ep_list_add(&core->turns.waiting, &session->among_waiting);
        session->is_waiting = true;
    }
}

void ep_want_no_turn(ep_core *core, ep_session *session)
{
    if (session->is_waiting) {
        ep_list_remove(&core->turns.waiting, &session->among_waiting);
        session->is_waiting = false;
    }
}

static void mark_closed(ep_core *core, ep_session *session)
{
    if (!session->is_closed) {
        session->is_closed = true;
        core->open_count--;
        ep_want_no_turn(core, session);
        EP_EACH (held, &session->held) {
            free(held->line);
        }
        session->held.count = session->held_bytes = 0;
        if (session->share->served == session) {
            session->share->served = NULL;
        }
        ep_session_recount(core, session);
    }
}

void ep_session_close(ep_core *core, ep_session *session, const char *why)
{
    if (!session->is_closed) {
        mark_closed(core, session);
        ep_emit(core, (ep_effect){.kind = EP_CLOSE,
                                  .connection = session->number,
                                  .bytes = (const uint8_t *)why,
                                  .size = why != NULL ? strlen(why) + 1 : 0});
    }
}

void ep_session_abandon_work(ep_core *core, ep_session *session)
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
    ep_session_recount(core, session);
}

void ep_session_forget(ep_core *core, size_t number)
{
    ep_session *session = core->sessions.items[number];
    mark_closed(core, session);
    ep_session_abandon_work(core, session);
    EP_EACH (mail, &session->mail) {
        mail->sender->mailed_bytes -= mail->size;
        ep_share_release(&core->shares, mail->sender);
    }
    leave_share(core, session, session->share);
    free(session->mail.items);
    free(session->held.items);
    free(session->watches.items);
    ep_client_state_free(session->client_state, &core->histories);
    free(session);
    core->sessions.items[number] = NULL;
    core->session_count--;
}
