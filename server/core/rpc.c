#include "server/core/rpc.h"

#include "proto/json/records.h"
#include "server/core/dispatch.h"
#include "server/core/replication.h"
#include "sim/base/error.h"

#include <string.h>

/// Until it has shown a token, a client gets only enough room for one.
enum {
    LONGEST_HELLO = 16384,
    LONGEST_BATCH = 1000
};

static int code_of(ep_reason reason)
{
    switch (reason) {
    case EP_PARSE_ERROR:
        return -32700;
    case EP_INVALID_REQUEST:
        return -32600;
    case EP_UNKNOWN_METHOD:
        return -32601;
    case EP_INVALID_PARAMS:
        return -32602;
    default:
        return -32000;
    }
}

/// It takes `result`, and is an error if that is NULL.
static cJSON *response(const cJSON *id, cJSON *result, const ep_error *error)
{
    cJSON *json = cJSON_CreateObject();
    ep_json_set_text(json, "jsonrpc", "2.0");
    ep_json_set(json, "id",
                cJSON_IsString(id) || ep_json_is_number(id) ? cJSON_Duplicate(id, false) : cJSON_CreateNull());
    if (result != NULL) {
        ep_json_set(json, "result", result);
        return json;
    }
    cJSON *failure = ep_json_set(json, "error", cJSON_CreateObject());
    ep_json_set_number(failure, "code", code_of(error->reason));
    ep_json_set(failure, "message", ep_message_json(error));
    cJSON *data = ep_json_set(failure, "data", cJSON_CreateObject());
    ep_json_set_text(data, "reason", ep_reason_name(error->reason));
    if (error->path[0] != '\0') {
        ep_json_set_text(data, "path", error->path);
    }
    return json;
}

static const char *flaw_of(const cJSON *request)
{
    const char *version = ep_json_get_text(request, "jsonrpc");
    const cJSON *id = ep_json_get(request, "id");
    if (!cJSON_IsObject(request)) {
        return "a request is an object";
    }
    if (version == NULL || strcmp(version, "2.0") != 0) {
        return "a request needs \"jsonrpc\": \"2.0\"";
    }
    if (ep_json_get_text(request, "method") == NULL) {
        return "a request needs a \"method\", as text";
    }
    return id == NULL || cJSON_IsString(id) || ep_json_is_number(id) || cJSON_IsNull(id) ? NULL
                                                                                         : "an id is text or a number";
}

/// The response, or NULL for a notification.
static cJSON *answer(ep_core *core, ep_session *session, const cJSON *request)
{
    const cJSON *id = ep_json_get(request, "id");
    const cJSON *params = ep_json_get(request, "params");
    ep_error error;
    if (flaw_of(request) != NULL) {
        ep_error_set(&error, EP_INVALID_REQUEST, "", "%s", flaw_of(request));
        return response(id, NULL, &error);
    }
    bool is_empty = cJSON_IsNull(params) || (cJSON_IsArray(params) && params->child == NULL);
    cJSON *result = ep_dispatch(core, session, ep_json_get_text(request, "method"), is_empty ? NULL : params, &error);
    if (id == NULL) {
        cJSON_Delete(result);
        return NULL;
    }
    return response(id, result, &error);
}

static cJSON *answer_batch(ep_core *core, ep_session *session, const cJSON *requests)
{
    int count = cJSON_GetArraySize(requests);
    if (count == 0 || count > LONGEST_BATCH) {
        ep_error error;
        ep_error_set(&error, EP_INVALID_REQUEST, "", "a batch holds from 1 to %d requests", LONGEST_BATCH);
        return response(NULL, NULL, &error);
    }
    // Each response becomes text at once, and a batch stops where its client would be dropped for the backlog.
    cJSON *responses = cJSON_CreateArray();
    size_t size = 0;
    for (const cJSON *request = requests->child; request != NULL && !session->is_closed; request = request->next) {
        cJSON *reply = answer(core, session, request);
        char *text = reply != NULL ? ep_json_finish(reply) : NULL;
        size += text != NULL ? strlen(text) : 0;
        cJSON_AddItemToArray(responses, text != NULL ? cJSON_CreateRaw(text) : NULL);
        free(text);
        if (size > EP_MAX_BACKLOG_BYTES) {
            ep_session_close(core, session);
        }
    }
    if (responses->child == NULL) {
        cJSON_Delete(responses);
        return NULL;
    }
    return responses;
}

static void send_reply(ep_core *core, ep_session *session, cJSON *reply)
{
    if (reply != NULL) {
        // While nothing can be stored no command is accepted, so a new reply promises nothing and need not wait.
        bool must_wait = session->is_greeted && ep_core_fault(core) == NULL;
        (must_wait ? ep_send_when_stored : ep_send_now)(core, session, ep_json_finish(reply));
    }
}

/// The id of a request that is JSON but was refused as a whole, such as for a repeated key.
static cJSON *salvage_id(ep_span line)
{
    ep_span rest = ep_json_trim(line);
    ep_span key;
    ep_span value;
    ep_error error;
    while (ep_json_next(&rest, &key, &value)) {
        if (key.end - key.start == 4 && memcmp(key.start, "\"id\"", 4) == 0) {
            return ep_json_parse_checked(value, &error);
        }
    }
    return NULL;
}

static void answer_line(ep_core *core, ep_session *session, ep_span line)
{
    if (ep_json_trim(line).start == line.end) {
        return;
    }
    ep_error error;
    cJSON *request = ep_json_parse(line.start, (size_t)(line.end - line.start), &error);
    cJSON *id = request == NULL && error.reason != EP_PARSE_ERROR ? salvage_id(line) : NULL;
    // A command's events are recorded with it, and its reply must wait for both, but goes out first.
    send_reply(core, session,
               request == NULL          ? response(id, NULL, &error)
               : cJSON_IsArray(request) ? answer_batch(core, session, request)
                                        : answer(core, session, request));
    ep_publish_events(core);
    cJSON_Delete(request);
    cJSON_Delete(id);
}

static void take_piece(ep_core *core, ep_session *session, const uint8_t *bytes, size_t size)
{
    size_t longest = session->is_greeted ? EP_MAX_REQUEST_BYTES : LONGEST_HELLO;
    if (!session->is_skipping && session->input.count + size > longest) {
        ep_error error;
        ep_error_set(&error, EP_LIMIT_EXCEEDED, "", "a message may be at most %zu bytes long%s", longest,
                     session->is_greeted ? "" : " before hello");
        send_reply(core, session, response(NULL, NULL, &error));
        session->is_skipping = true;
        session->input.count = 0;
    }
    ep_put_bytes(&session->input, bytes, session->is_skipping ? 0 : size);
}

void ep_rpc_receive(ep_core *core, ep_session *session, const uint8_t *bytes, size_t size)
{
    for (const uint8_t *end = bytes + size; bytes < end && !session->is_closed;) {
        const uint8_t *newline = memchr(bytes, '\n', (size_t)(end - bytes));
        take_piece(core, session, bytes, (size_t)((newline != NULL ? newline : end) - bytes));
        if (newline == NULL) {
            return;
        }
        if (session->input.count > 0) {
            const char *line = (const char *)session->input.items;
            answer_line(core, session, (ep_span){line, line + session->input.count});
        }
        session->input.count = 0;
        session->is_skipping = false;
        bytes = newline + 1;
    }
}
