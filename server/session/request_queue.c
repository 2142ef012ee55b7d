#include "server/session/request_queue.h"

enum {
    LONGEST_HELLO = 16384,
    MOST_QUEUED = 256 << 10,
    USUAL_ROOM = 4096 ///< An empty queue keeps no more than this.
};

size_t ep_longest_line(const ep_session *session)
{
    if (!session->is_authenticated) {
        return LONGEST_HELLO;
    }
    return session->claims.role == EP_ROLE_ADMIN ? EP_MAX_ADMIN_REQUEST_BYTES : EP_MAX_REQUEST_BYTES;
}

bool ep_is_queue_full(const ep_session *session)
{
    return session->input.partial - session->input.first > (session->is_authenticated ? MOST_QUEUED : LONGEST_HELLO);
}

void ep_queue_line(ep_session *session)
{
    EP_PUSH(&session->input.bytes, '\n');
    session->input.partial = session->input.bytes.count;
}

static void give_back_room(ep_input_queue *input)
{
    if (input->bytes.count == 0 && input->bytes.capacity > USUAL_ROOM) {
        free(input->bytes.items);
        input->bytes = (ep_bytes){0};
    }
}

void ep_discard_line(ep_session *session)
{
    session->input.bytes.count = session->input.partial;
    give_back_room(&session->input);
}

size_t ep_take_bytes(ep_session *session, const uint8_t *bytes, size_t size, ep_span *line)
{
    ep_input_queue *input = &session->input;
    const uint8_t *newline = memchr(bytes, '\n', size);
    size_t piece = newline != NULL ? (size_t)(newline - bytes) : size;
    // A hello may be among the lines that wait.
    size_t longest =
        !session->is_authenticated && ep_has_requests(session) ? EP_MAX_REQUEST_BYTES : ep_longest_line(session);
    if (!input->is_skipping && input->bytes.count - input->partial + piece > longest) {
        ep_discard_line(session);
        ep_queue_line(session);
        input->is_skipping = true;
    }
    ep_put_bytes(&input->bytes, bytes, input->is_skipping ? 0 : piece);
    *line = (ep_span){0};
    if (newline == NULL) {
        return size;
    }
    input->is_skipping = false;
    if (input->bytes.count > input->partial) {
        const char *text = (const char *)input->bytes.items;
        *line = (ep_span){text + input->partial, text + input->bytes.count};
    }
    if (ep_json_trim(*line).start == line->end) {
        *line = (ep_span){0};
        ep_discard_line(session);
    }
    return piece + 1;
}

ep_span ep_next_line(const ep_session *session)
{
    const char *start = (const char *)session->input.bytes.items + session->input.first;
    return (ep_span){start, memchr(start, '\n', session->input.partial - session->input.first)};
}

void ep_drop_line(ep_session *session, size_t size)
{
    ep_input_queue *input = &session->input;
    input->first += size + 1;
    // Moving the rest only when that is the lesser part keeps the cost in proportion to the bytes.
    if (2 * input->first >= input->bytes.count) {
        ep_bytes_drop(&input->bytes, input->first);
        input->partial -= input->first;
        input->first = 0;
        give_back_room(input);
    }
}
