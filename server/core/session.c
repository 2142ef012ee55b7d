#include "server/core/session.h"

#include "server/core/feed.h"
#include "server/core/saving.h"
#include "sim/base/error.h"
#include "sim/base/text.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void ep_emit(ep_core *core, ep_effect effect)
{
    core->gauges.stream_out += effect.kind == EP_SEND ? effect.size : 0;
    core->gauges.datagrams_out += effect.kind == EP_SEND_DATAGRAM ? effect.size : 0;
    effect.bytes = ep_arena_copy(&core->effect_bytes, effect.bytes, effect.size);
    EP_PUSH(&core->effects, effect);
}

void ep_log_line(ep_core *core, const char *format, ...)
{
    ep_printable line;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(line.text, sizeof line.text, format, arguments);
    va_end(arguments);
    ep_make_printable(line.text);
    ep_emit(core, (ep_effect){EP_LOG, .bytes = (const uint8_t *)line.text, .size = strlen(line.text) + 1});
}

bool ep_submit(ep_core *core, const ep_command *command, ep_id *created, ep_error *error)
{
    if (!ep_world_apply(core->world, command, created, error)) {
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

void ep_session_open(ep_core *core, size_t number)
{
    while (core->sessions.count <= number) {
        EP_PUSH(&core->sessions, NULL);
    }
    ep_session *session = EP_NEW(ep_session);
    *session = (ep_session){.number = number, .opened = core->now, .udp.heard = -INFINITY};
    core->sessions.items[number] = session;
    ep_want_chores(core, core->now + EP_HELLO_TIMEOUT_SECONDS);
    if (++core->session_count > EP_MAX_CONNECTIONS || core->is_stopping) {
        ep_session_close(core, session);
    }
}

void ep_session_close(ep_core *core, ep_session *session)
{
    if (!session->is_closed) {
        session->is_closed = true;
        ep_emit(core, (ep_effect){EP_CLOSE, session->number});
    }
}

void ep_session_forget(ep_core *core, size_t number)
{
    ep_session *session = core->sessions.items[number];
    EP_EACH (held, &session->held) {
        free(held->line);
    }
    free(session->held.items);
    free(session->input.items);
    free(session->watches.items);
    ep_feed_free(session->feed, &core->board);
    free(session);
    core->sessions.items[number] = NULL;
    core->session_count--;
}

static void limit_backlog(ep_core *core, ep_session *session)
{
    if (session->held_bytes + session->unsent_bytes > EP_MAX_BACKLOG_BYTES && !session->is_closed) {
        ep_log_line(core, "dropped the connection of \"%s\", which is %d MiB behind", session->claims.account,
                    EP_MAX_BACKLOG_BYTES >> 20);
        ep_session_close(core, session);
    }
}

void ep_send_now(ep_core *core, ep_session *session, char *line)
{
    // Checked first, so that one answer of any size can go to a client that keeps up.
    limit_backlog(core, session);
    if (!session->is_closed) {
        size_t size = strlen(line) + 1;
        line[size - 1] = '\n';
        session->unsent_bytes += size;
        ep_emit(core, (ep_effect){EP_SEND, session->number, (const uint8_t *)line, size});
    }
    free(line);
}

void ep_send_when_stored(ep_core *core, ep_session *session, char *line)
{
    uint64_t needs = ep_await_store(core);
    if (needs <= core->saving.stored_count && session->held.count == 0) {
        ep_send_now(core, session, line);
        return;
    }
    limit_backlog(core, session);
    session->held_bytes += strlen(line);
    EP_PUSH(&session->held, (ep_held){needs, line});
}

/// Only a JSON watch is sure to write to the stream, which is how a client that has really gone is noticed.
static bool has_json_watch(const ep_session *session)
{
    EP_EACH (watch, &session->watches) {
        if (!watch->is_binary) {
            return true;
        }
    }
    return false;
}

void ep_session_release(ep_core *core, ep_session *session)
{
    size_t sent = 0;
    for (; sent < session->held.count && session->held.items[sent].needs <= core->saving.stored_count; sent++) {
        session->held_bytes -= strlen(session->held.items[sent].line);
        ep_send_now(core, session, session->held.items[sent].line);
    }
    EP_DROP_FIRST(&session->held, sent);
    if (session->has_ended && session->held.count == 0 && session->unsent_bytes == 0 && !has_json_watch(session)) {
        ep_session_close(core, session);
    }
}

void ep_release_all(ep_core *core)
{
    EP_EACH (session, &core->sessions) {
        if (*session != NULL) {
            ep_session_release(core, *session);
        }
    }
    ep_want_chores(core, core->now);
}

char *ep_notification(const char *method, cJSON *params)
{
    cJSON *json = cJSON_CreateObject();
    ep_json_set_text(json, "jsonrpc", "2.0");
    ep_json_set_text(json, "method", method);
    ep_json_set(json, "params", params);
    return ep_json_finish(json);
}
