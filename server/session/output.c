#include "server/session/output.h"

#include "server/session/meter.h"
#include "server/session/saving.h"
#include "sim/base/assert.h"

char *ep_notification(const char *method, cJSON *params)
{
    cJSON *json = cJSON_CreateObject();
    ep_json_set_text(json, "jsonrpc", "2.0");
    ep_json_set_text(json, "method", method);
    ep_json_set(json, "params", params);
    return ep_json_finish(json);
}

static void drop(ep_context *context, ep_session *session, const char *why)
{
    ep_complain(context, EP_CLIENT_DROPPED, "dropped a connection of \"%s\", with %zu KiB waiting, because %s",
                session->claims.account, (session->counted_output + session->counted_input) >> 10, why);
    context->metrics.dropped++;
    ep_session_close(context, session, why);
}

/// An admin may hold as much more as its own limit is over a share.
static size_t weight_of(const ep_session *session)
{
    size_t bytes = session->counted_output + session->counted_input;
    return session->claims.role == EP_ROLE_ADMIN ? bytes / (EP_MAX_BACKLOG_BYTES / EP_OUTPUT_SHARE_BYTES) : bytes;
}

void ep_limit_total_backlog(ep_context *context)
{
    while (context->backlog > context->settings.most_backlog) {
        ep_session *heaviest = NULL;
        for (size_t number = 0; number < context->sessions.count; number++) {
            ep_session *session = ep_session_at(context, number);
            if (session != NULL && (heaviest == NULL || weight_of(session) > weight_of(heaviest))) {
                heaviest = session;
            }
        }
        assert(heaviest != NULL);
        drop(context, heaviest, "too much waits for all clients together, and the most for it");
    }
}

double ep_check_stall(ep_context *context, ep_session *session)
{
    double limit = session->unsent_bytes > 0 ? session->drained_at + EP_MAX_STALL_SECONDS : INFINITY;
    if (context->now < limit) {
        return limit;
    }
    drop(context, session, "it has stopped reading");
    return INFINITY;
}

/// The bytes must last as long as the effects.
static void post(ep_context *context, ep_session *session, const char *bytes, size_t size, bool can_wait)
{
    if (session->unsent_bytes == 0) {
        session->drained_at = context->now;
        ep_want_session_work(context, session, context->now + EP_MAX_STALL_SECONDS);
    }
    session->unsent_bytes += size;
    context->metrics.stream_out += size;
    EP_PUSH(&context->effects, (ep_effect){.kind = EP_SEND,
                                           .connection = session->number,
                                           .bytes = (const uint8_t *)bytes,
                                           .size = size,
                                           .can_wait = can_wait});
}

/// Takes the line. The last byte of one that is not shared becomes its newline.
static void transmit(ep_context *context, ep_session *session, const ep_held *held)
{
    if (held->shared != NULL) {
        EP_PUSH(&context->sent_shared_lines, held->shared);
    } else {
        held->line[held->size - 1] = '\n';
        EP_PUSH(&context->sent_lines, held->line);
    }
    post(context, session, held->shared != NULL ? held->shared->text : held->line, held->size, held->shared != NULL);
}

/// The limits are checked first, so that one answer of any size can go to a client that keeps up.
static bool can_take_more(ep_context *context, ep_session *session)
{
    ep_limit_total_backlog(context);
    if (!session->is_closed && ep_output_bytes(session) > EP_MAX_BACKLOG_BYTES) {
        drop(context, session, "it is too far behind");
    }
    return !session->is_closed;
}

static void hold_or_transmit(ep_context *context, ep_session *session, const ep_held *held)
{
    if (held->needs > context->saving.stored_count || session->held.count > 0) {
        session->held_bytes += held->size;
        EP_PUSH(&session->held, *held);
        ep_agenda_add(&context->releases, session->number, (double)held->needs);
    } else {
        transmit(context, session, held);
    }
}

static void send_line(ep_context *context, ep_session *session, char *line, size_t size, bool must_be_stored)
{
    if (!can_take_more(context, session)) {
        free(line);
        return;
    }
    if (must_be_stored) {
        hold_or_transmit(context, session, &(ep_held){.needs = ep_await_store(context), .line = line, .size = size});
    } else {
        transmit(context, session, &(ep_held){.line = line, .size = size});
    }
    ep_session_recount(context, session);
}

void ep_send_shared(ep_context *context, ep_session *session, ep_shared_line *const *lines, size_t count)
{
    if (!can_take_more(context, session)) {
        return;
    }
    uint64_t needs = ep_await_store(context);
    for (size_t i = 0; i < count; i++) {
        lines[i]->holders++;
        hold_or_transmit(context, session, &(ep_held){.needs = needs, .shared = lines[i], .size = lines[i]->size});
    }
    ep_session_recount(context, session);
}

static size_t count_line(ep_context *context, const char *line)
{
    size_t size = strlen(line) + 1;
    ep_count_work(context, EP_COST_OF_BYTE_WRITTEN * (double)size);
    return size;
}

void ep_send_now(ep_context *context, ep_session *session, char *line)
{
    send_line(context, session, line, count_line(context, line), false);
}

void ep_send_when_stored(ep_context *context, ep_session *session, char *line)
{
    send_line(context, session, line, count_line(context, line), true);
}

void ep_send_text(ep_context *context, ep_session *session, ep_bytes *text, bool must_be_stored)
{
    EP_PUSH(text, 0);
    ep_bytes line = *text;
    *text = (ep_bytes){0};
    ep_session_recount(context, session);
    send_line(context, session, (char *)line.items, line.count, must_be_stored);
}

size_t ep_send_joined(ep_context *context, ep_session *session, const char *start, const char *middle, const char *end)
{
    size_t sizes[] = {strlen(start), strlen(middle), strlen(end)};
    size_t size = sizes[0] + sizes[1] + sizes[2] + 1;
    if (can_take_more(context, session)) {
        char *line = ep_arena_allocate(&context->effect_bytes, size);
        memcpy(line, start, sizes[0]);
        memcpy(line + sizes[0], middle, sizes[1]);
        memcpy(line + sizes[0] + sizes[1], end, sizes[2]);
        line[size - 1] = '\n';
        post(context, session, line, size, false);
        ep_session_recount(context, session);
    }
    return size;
}

void ep_send_mail(ep_context *context, ep_session *session, char *line, ep_share *sender)
{
    size_t size = count_line(context, line);
    send_line(context, session, line, size, true);
    if (!session->is_closed) {
        sender->holders++;
        sender->mailed_bytes += size;
        EP_PUSH(&session->mail,
                (ep_mail){.sender = sender, .size = size, .end = session->drained_bytes + ep_output_bytes(session)});
    }
}

void ep_note_drained(ep_context *context, ep_session *session, size_t size)
{
    assert(size <= session->unsent_bytes);
    session->unsent_bytes -= size;
    session->drained_bytes += size;
    session->drained_at = context->now;
    size_t delivered = 0;
    for (; delivered < session->mail.count && session->mail.items[delivered].end <= session->drained_bytes;
         delivered++) {
        const ep_mail *mail = &session->mail.items[delivered];
        mail->sender->mailed_bytes -= mail->size;
        ep_share_release(&context->shares, mail->sender);
    }
    EP_DROP_FIRST(&session->mail, delivered);
    ep_session_recount(context, session);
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

void ep_session_release(ep_context *context, ep_session *session)
{
    if (session->is_closed) {
        return;
    }
    size_t sent = 0;
    for (; sent < session->held.count && session->held.items[sent].needs <= context->saving.stored_count; sent++) {
        const ep_held *held = &session->held.items[sent];
        session->held_bytes -= held->size;
        transmit(context, session, held);
    }
    EP_DROP_FIRST(&session->held, sent);
    // A rush of events, such as a crowd's arrival, must not leave every connection with room for them all.
    enum {
        KEPT_ROOM = 64
    };
    if (session->held.count == 0 && session->held.capacity > KEPT_ROOM) {
        free(session->held.items);
        session->held = (__typeof__(session->held)){0};
    }
    if (session->held.count > 0) {
        ep_agenda_add(&context->releases, session->number, (double)session->held.items[0].needs);
    }
    bool has_more_coming = ep_has_requests(session) || has_json_watch(session) || session->private_replay != NULL;
    if (session->has_ended && !has_more_coming && ep_output_bytes(session) == 0) {
        ep_session_close(context, session, NULL);
    }
}

void ep_release_all(ep_context *context)
{
    const ep_session_numbers *due = ep_agenda_take(&context->releases, (double)context->saving.stored_count);
    for (size_t i = 0; i < due->count; i++) {
        ep_session *session = ep_session_in(context, due, i);
        if (session == NULL) {
            continue;
        }
        ep_session_release(context, session);
        EP_EACH (watch, &session->watches) {
            ep_want_session_work(context, session, watch->due);
        }
    }
}
