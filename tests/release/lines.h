// A stream of JSON lines on a plain socket, with no client library between it and the test.
#pragma once

#include "tests/release/recording.h"

typedef struct line_stream {
    int socket;
    const char *unread; ///< What came after the last line that was taken.
} line_stream;

line_stream open_lines(const server *host);
void send_line(int socket, const char *line);

/// Whether a line has started to come, without waiting.
bool has_line(const line_stream *stream);
cJSON *receive_line(line_stream *stream);
