// What is sent on connections' streams, and the bounds on how much of it may wait.
#pragma once

#include "server/session/session.h"

/// A JSON-RPC notification, for the caller to free. It takes `params`.
char *ep_notification(const char *method, cJSON *params);

/// Sends a line of JSON now, and frees it.
void ep_send_now(ep_context *context, ep_session *session, char *line);

/// The same, but once all that has happened so far is stored. Lines that are sent this way keep their order.
void ep_send_when_stored(ep_context *context, ep_session *session, char *line);

/// Either of those for text whose writing has been counted already. It leaves `text` empty.
void ep_send_text(ep_context *context, ep_session *session, ep_bytes *text, bool must_be_stored);
/// Sends now a line that is three texts in a row, and returns its bytes. It counts no work.
size_t ep_send_joined(ep_context *context, ep_session *session, const char *start, const char *middle, const char *end);

/// Sends lines when they are stored, and holds each until it has gone. They leave in one write.
void ep_send_shared(ep_context *context, ep_session *session, ep_shared_line *const *lines, size_t count);

/// Sends a line when it is stored, and counts it against its sender until it has left.
void ep_send_mail(ep_context *context, ep_session *session, char *line, ep_share *sender);

void ep_note_drained(ep_context *context, ep_session *session, size_t size);

/// Sends whatever no longer has to wait, and closes a session that has ended and has nothing more coming.
void ep_session_release(ep_context *context, ep_session *session);
/// The same for all that wait for a commit which has now been stored.
void ep_release_all(ep_context *context);

/// Drops the session if it has read nothing for too long. Returns when to ask again.
double ep_check_stall(ep_context *context, ep_session *session);

/// Drops whoever holds the most, for as long as all together hold too much.
void ep_limit_total_backlog(ep_context *context);
