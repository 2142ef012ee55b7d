#include "server/rpc/rpc.h"

#include "proto/json/records.h"
#include "server/rpc/dispatch.h"
#include "server/session/meter.h"
#include "server/session/output.h"
#include "server/session/permissions.h"
#include "server/session/private_replay.h"
#include "server/session/referral.h"
#include "server/session/request_queue.h"
#include "sim/base/error.h"

#include <string.h>

enum {
    LONGEST_LIST = 1000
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

/// Appends a response up to its result or its error.
static void begin_response(ep_answer *answer, const cJSON *id)
{
    if (answer->is_list) {
        ep_json_append(&answer->text, answer->text.count > 0 ? "," : "[", NULL);
    }
    ep_json_append(&answer->text, "{\"jsonrpc\":\"2.0\",\"id\":",
                   cJSON_IsString(id) || ep_json_is_number(id) ? cJSON_Duplicate(id, false) : cJSON_CreateNull());
}

static void add_error(ep_answer *answer, const cJSON *id, const ep_error *error)
{
    cJSON *failure = cJSON_CreateObject();
    ep_json_set_number(failure, "code", code_of(error->reason));
    ep_json_set(failure, "message", ep_message_json(error));
    cJSON *data = ep_json_set(failure, "data", cJSON_CreateObject());
    ep_json_set_text(data, "reason", ep_reason_name(error->reason));
    if (error->path[0] != '\0') {
        ep_json_set_text(data, "path", error->path);
    }
    if (error->reason == EP_MOVED) {
        ep_json_set_text(data, "server", ep_moved_to(error));
    }
    begin_response(answer, id);
    ep_json_append(&answer->text, ",\"error\":", failure);
    ep_json_append(&answer->text, "}", NULL);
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

/// Answers the session's `request`, or starts the job that will. A notification gets no response.
static void take_up(const ep_services *services, ep_session *session)
{
    ep_answer *answer = &session->answer;
    const cJSON *id = ep_json_get(answer->request, "id");
    const cJSON *params = ep_json_get(answer->request, "params");
    bool is_empty = cJSON_IsNull(params) || (cJSON_IsArray(params) && params->child == NULL);
    ep_error error;
    cJSON *result = ep_dispatch(services, session, ep_json_get_text(answer->request, "method"),
                                is_empty ? NULL : params, &answer->job, &error);
    if (id == NULL) {
        cJSON_Delete(result);
        ep_job_free(answer->job);
        answer->job = NULL;
    } else if (result == NULL && answer->job == NULL) {
        add_error(answer, id, &error);
    } else {
        answer->job_start = answer->text.count;
        begin_response(answer, id);
        ep_json_append(&answer->text, ",\"result\":", result);
        ep_json_append(&answer->text, answer->job == NULL ? "}" : "", NULL);
    }
}

static void step_job(const ep_services *services, ep_session *session)
{
    ep_answer *answer = &session->answer;
    ep_error error;
    bool is_outdated = answer->job->generation != ep_generation(services->context);
    ep_job_status status =
        is_outdated ? EP_JOB_DONE : answer->job->step(answer->job, services->context->world, &answer->text, &error);
    if (status == EP_JOB_GOING_ON) {
        return;
    }
    ep_job_free(answer->job);
    answer->job = NULL;
    if (is_outdated) {
        // What it had read of the world's definition is gone.
        answer->text.count = answer->job_start;
        take_up(services, session);
    } else if (status == EP_JOB_FAILED) {
        answer->text.count = answer->job_start;
        add_error(answer, ep_json_get(answer->request, "id"), &error);
    } else {
        ep_json_append(&answer->text, "}", NULL);
    }
}

/// The id of a request that is JSON but was refused as a whole, such as for a repeated key.
static cJSON *salvage_id(ep_span text)
{
    ep_span rest = ep_json_trim(text);
    ep_span key;
    ep_span value;
    while (*ep_json_trim(text).start == '{' && ep_json_next(&rest, &key, &value)) {
        if (key.end - key.start == 4 && memcmp(key.start, "\"id\"", 4) == 0 && ep_json_count_values(value) == 1) {
            return ep_json_parse_checked(value, &(ep_error){0});
        }
    }
    return NULL;
}

/// A tree cannot be made in steps, so its size is bounded.
static cJSON *parse_request(const ep_session *session, ep_span text, ep_error *error)
{
    size_t most = session->claims.role == EP_ROLE_ADMIN ? EP_MAX_ADMIN_REQUEST_VALUES : EP_MAX_PLAYER_REQUEST_VALUES;
    if ((size_t)(text.end - text.start) > most && ep_json_count_values(text) > most) {
        ep_error_set(error, EP_LIMIT_EXCEEDED, "", "a request may hold at most %zu values", most);
        return NULL;
    }
    return ep_json_parse_checked(text, error);
}

/// What is no request at all still counts as one.
static void refuse(const ep_services *services, ep_session *session, const cJSON *id, const ep_error *error)
{
    ep_check_rate(services->context, session, 1, &(ep_error){0});
    add_error(&session->answer, id, error);
}

static void begin_request(const ep_services *services, ep_session *session, ep_span text)
{
    ep_error error;
    ep_count_work(services->context, EP_COST_OF_REQUEST);
    cJSON *request = session->answer.request = parse_request(session, text, &error);
    if (request == NULL) {
        cJSON *id = salvage_id(text);
        refuse(services, session, id, &error);
        cJSON_Delete(id);
    } else if (flaw_of(request) != NULL) {
        ep_error_set(&error, EP_INVALID_REQUEST, "", "%s", flaw_of(request));
        refuse(services, session, ep_json_get(request, "id"), &error);
    } else {
        take_up(services, session);
    }
}

static bool check_list(ep_span rest, ep_error *error)
{
    ep_span key;
    ep_span value;
    int count = 0;
    while (count <= LONGEST_LIST && ep_json_next(&rest, &key, &value)) {
        count++;
    }
    return (count > 0 && count <= LONGEST_LIST) ||
           EP_FAIL(error, EP_INVALID_REQUEST, "", "a batch holds from 1 to %d requests", LONGEST_LIST);
}

static bool check_line(const ep_session *session, ep_span line, ep_error *error)
{
    const char *fault;
    if (line.start == line.end || (size_t)(line.end - line.start) > ep_longest_line(session)) {
        return EP_FAIL(error, EP_LIMIT_EXCEEDED, "", "a message may be at most %zu bytes long%s",
                       ep_longest_line(session), session->is_authenticated ? "" : " before hello");
    }
    if (!ep_json_check(line, &fault, error)) {
        return EP_FAIL(error, error->reason, "", "%s, at byte %zu", error->message, (size_t)(fault - line.start) + 1);
    }
    return *ep_json_trim(line).start != '[' || check_list(ep_json_trim(line), error);
}

static void begin_line(const ep_services *services, ep_session *session)
{
    ep_span line = ep_next_line(session);
    ep_span value = ep_json_trim(line);
    ep_error error;
    session->answer = (ep_answer){.is_begun = true, .line_size = (size_t)(line.end - line.start)};
    ep_count_work(services->context, EP_COST_OF_REQUEST + EP_COST_OF_BYTE_PARSED * (double)session->answer.line_size);
    if (!check_line(session, line, &error)) {
        refuse(services, session, NULL, &error);
    } else if (*value.start == '[') {
        session->answer.is_list = true;
        session->answer.rest = (size_t)(value.start - line.start);
    } else {
        begin_request(services, session, value);
    }
}

/// The requests of the list that have not been taken up yet, as `ep_json_next` wants them.
static ep_span rest_of_list(const ep_session *session)
{
    const char *line = (const char *)session->input.bytes.items + session->input.first;
    return (ep_span){line + session->answer.rest, line + session->answer.line_size};
}

/// False if the list has no more.
static bool begin_next_of_list(const ep_services *services, ep_session *session)
{
    ep_span rest = rest_of_list(session);
    ep_span key;
    ep_span value;
    if (!ep_json_next(&rest, &key, &value)) {
        return false;
    }
    session->answer.rest = session->answer.line_size - (size_t)(rest.end - rest.start);
    begin_request(services, session, value);
    return true;
}

static void finish_line(const ep_services *services, ep_session *session)
{
    ep_answer *answer = &session->answer;
    if (answer->text.count > 0 && !session->is_gone) {
        ep_json_append(&answer->text, answer->is_list ? "]" : "", NULL);
        // While nothing can be stored no command is accepted, so a new reply promises nothing and need not wait.
        ep_send_text(services->context, session, &answer->text,
                     session->is_authenticated && ep_save_fault(services->context) == NULL);
    }
    ep_drop_line(session, answer->line_size);
    free(answer->text.items);
    *answer = (ep_answer){0};
}

/// The line that had the hello goes to the session's private replay, with all that follows it.
static void relay_requests(ep_context *context, ep_session *session)
{
    const ep_input_queue *input = &session->input;
    ep_relay_input(context, session, input->bytes.items + input->first, input->bytes.count - input->first);
    ep_session_abandon_work(context, session);
}

void ep_rpc_step(const ep_services *services, ep_session *session)
{
    ep_answer *answer = &session->answer;
    size_t written = answer->text.count;
    bool has_more = true;
    if (!answer->is_begun) {
        begin_line(services, session);
    } else if (answer->job != NULL) {
        step_job(services, session);
    } else {
        has_more = begin_next_of_list(services, session);
    }
    ep_count_work(services->context, EP_COST_OF_BYTE_WRITTEN * fmax((double)answer->text.count - (double)written, 0));
    if (session->private_replay != NULL) {
        relay_requests(services->context, session);
        return;
    }
    if (answer->job != NULL) {
        return;
    }
    cJSON_Delete(answer->request);
    answer->request = NULL;
    if (!answer->is_list || !has_more) {
        finish_line(services, session);
    } else if (answer->text.count > EP_MAX_BACKLOG_BYTES) {
        ep_session_close(services->context, session, "its list of requests has too long an answer");
    }
}

void ep_rpc_abandon_job(ep_session *session)
{
    ep_answer *answer = &session->answer;
    if (answer->job == NULL) {
        return;
    }
    ep_job_free(answer->job);
    cJSON_Delete(answer->request);
    answer->job = NULL;
    answer->request = NULL;
    if (!answer->is_list) {
        ep_drop_line(session, answer->line_size);
        free(answer->text.items);
        *answer = (ep_answer){0};
    }
}
