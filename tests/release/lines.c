#include "tests/release/lines.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <string.h>

line_stream open_lines(const server *host)
{
    return (line_stream){.socket = open_socket(host), .unread = ""};
}

void send_line(int socket, const char *line)
{
    // Otherwise a line would wait for the last to be acknowledged.
    EXPECT(setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)) == 0);
    send_text(socket, text("%s\n", line));
}

bool has_line(const line_stream *stream)
{
    return stream->unread[0] != '\0' || poll(&(struct pollfd){.fd = stream->socket, .events = POLLIN}, 1, 0) == 1;
}

cJSON *receive_line(line_stream *stream)
{
    if (strchr(stream->unread, '\n') == NULL) {
        stream->unread = text("%s%s", stream->unread, receive_until(stream->socket, "\n"));
    }
    const char *line = stream->unread;
    const char *end = strchr(line, '\n');
    REQUIRE(end != NULL, "the connection was closed");
    stream->unread = end + 1;
    return parsed(text("%.*s", (int)(end - line), line));
}
