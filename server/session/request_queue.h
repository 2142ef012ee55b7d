// Cutting a connection's stream into lines, which wait for its turn.
#pragma once

#include "server/session/session.h"

/// Takes bytes up to the end of the next line, and returns how many. `line` is that line if it is complete, and is
/// otherwise empty. It is not in the queue until `ep_queue_line`, and lasts until the next call.
size_t ep_take_bytes(ep_session *session, const uint8_t *bytes, size_t size, ep_span *line);
void ep_queue_line(ep_session *session);
void ep_discard_line(ep_session *session);

/// Until it has shown a token, a client gets only enough room for one.
size_t ep_longest_line(const ep_session *session);

/// The first in the queue, without its newline. It is empty for one that was too long.
ep_span ep_next_line(const ep_session *session);
void ep_drop_line(ep_session *session, size_t size);

/// Whether so much is queued that no more should be read.
bool ep_is_queue_full(const ep_session *session);
