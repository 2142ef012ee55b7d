#include "server/io/agones.h"

#include "proto/json/value.h"
#include "server/io/web.h"
#include "sim/base/text.h"

#include <math.h>
#include <string.h>

/// Seconds. By default Agones replaces a server that misses three periods of 5 s.
static const double HEALTH_INTERVAL = 2;
static const double POLL_INTERVAL = 1;
/// A change of state is only queued. It is asked for again if it has not shown after this long.
static const double LANDING_TIME = 3;
static const double RETRY_INTERVAL = 0.5;
enum {
    TIMEOUT_SECONDS = 2
};

typedef enum request_kind {
    HEALTH,
    DESCRIBE,
    READY,
    ALLOCATE,
    COUNT,
    SHUT_DOWN,
    REQUEST_KINDS
} request_kind;

static const char *const ROUTES[REQUEST_KINDS][2] = {
    [HEALTH] = {"POST", "/health"},
    [DESCRIBE] = {"GET", "/gameserver"},
    [READY] = {"POST", "/ready"},
    [ALLOCATE] = {"POST", "/allocate"},
    [COUNT] = {"PATCH", "/v1beta1/counters/players"},
    [SHUT_DOWN] = {"POST", "/shutdown"},
};

/// Each kind has at most one request under way, so that a slow one holds up no other.
typedef struct request {
    struct ep_sidecar *sidecar;
    request_kind kind;
    bool is_running;
    double due;
    char body[48];
    unsigned status;
    size_t size;
    char reply[1 << 16];
} request;

/// The state of the game server, as far as it matters here.
typedef enum server_state {
    STARTING,
    AVAILABLE, ///< Ready, on its way there, or reserved.
    ALLOCATED,
    ENDING,
} server_state;

struct ep_sidecar {
    ep_adapter *adapter;
    request errands[REQUEST_KINDS];
    double port;
    server_state reported;
    bool owes_ready; ///< It has been allocated for players, and has not asked to be ready since.
    bool is_advertised, is_shut_down, is_silent;
    double allocated_at;
    size_t counting, counted;
};

ep_sidecar *ep_sidecar_create(ep_adapter *adapter)
{
    ep_sidecar *sidecar = EP_NEW(ep_sidecar);
    sidecar->adapter = adapter;
    sidecar->counted = SIZE_MAX;
    for (request_kind kind = 0; kind < REQUEST_KINDS; kind++) {
        sidecar->errands[kind].sidecar = sidecar;
        sidecar->errands[kind].kind = kind;
    }
    return sidecar;
}

static server_state state_named(const char *name)
{
    static const struct {
        const char *name;
        server_state state;
    } STATES[] = {{"RequestReady", AVAILABLE}, {"Ready", AVAILABLE}, {"Reserved", AVAILABLE},
                  {"Allocated", ALLOCATED},    {"Shutdown", ENDING}, {"Unhealthy", ENDING}};
    for (size_t i = 0; name != NULL && i < EP_COUNT(STATES); i++) {
        if (strcmp(STATES[i].name, name) == 0) {
            return STATES[i].state;
        }
    }
    return STARTING;
}

/// A port whose protocol is TCPUDP is listed twice, with one number.
static void read_description(ep_sidecar *sidecar, const request *done)
{
    ep_error error;
    cJSON *json = ep_json_parse(done->reply, done->size, &error);
    const cJSON *status = ep_json_get(json, "status");
    server_state state = state_named(ep_json_get_text(status, "state"));
    double port = ep_json_get_number(cJSON_GetArrayItem(ep_json_get(status, "ports"), 0), "port");
    sidecar->port = port >= 1 && port <= UINT16_MAX ? port : sidecar->adapter->hosting->ports.number;
    if (state != sidecar->reported) {
        // Whatever was asked for has landed, or been overtaken.
        sidecar->errands[READY].due = sidecar->errands[ALLOCATE].due = 0;
        sidecar->allocated_at = ep_seconds_now();
    }
    sidecar->reported = state;
    cJSON_Delete(json);
}

static void note_success(ep_sidecar *sidecar, request *done)
{
    const double pauses[REQUEST_KINDS] = {
        [HEALTH] = HEALTH_INTERVAL, [DESCRIBE] = POLL_INTERVAL, [READY] = LANDING_TIME, [ALLOCATE] = LANDING_TIME};
    done->due = ep_seconds_now() + pauses[done->kind];
    sidecar->is_shut_down |= done->kind == SHUT_DOWN;
    if (done->kind == DESCRIBE) {
        read_description(sidecar, done);
    } else if (done->kind == READY || done->kind == ALLOCATE) {
        sidecar->owes_ready = done->kind == ALLOCATE;
        sidecar->errands[DESCRIBE].due = 0;
    } else if (done->kind == COUNT) {
        sidecar->counted = sidecar->counting;
    }
}

/// A game server that declares no counter refuses the count, which is no reason to send it again.
static void finish(request *done)
{
    ep_sidecar *sidecar = done->sidecar;
    if (!done->is_running) {
        return;
    }
    done->is_running = false;
    done->due = ep_seconds_now() + RETRY_INTERVAL;
    if (done->status == HTTP_STATUS_OK || (done->kind == COUNT && done->status != 0)) {
        note_success(sidecar, done);
    }
    if (done->kind == HEALTH && sidecar->is_silent != (done->status != HTTP_STATUS_OK) &&
        !sidecar->adapter->has_stopped) {
        sidecar->is_silent = !sidecar->is_silent;
        ep_log_info(sidecar->adapter->hosting->log, "the Agones sidecar %s",
                    sidecar->is_silent ? "does not answer; trying on" : "answers");
    }
}

static void start(ep_sidecar *sidecar, request_kind kind)
{
    request *job = &sidecar->errands[kind];
    if (job->is_running || ep_seconds_now() < job->due) {
        return;
    }
    job->is_running = true;
    job->status = 0;
    job->size = 0;
    if (kind == COUNT) {
        sidecar->counting = ep_adapter_status(sidecar->adapter).players;
    }
    ep_format(job->body, sizeof job->body, kind == COUNT ? "{\"count\":\"%zu\"}" : "{}", sidecar->counting);
    struct lws *socket =
        lws_client_connect_via_info(&(struct lws_client_connect_info){.context = sidecar->adapter->web,
                                                                      .vhost = sidecar->adapter->sidecar_site,
                                                                      .address = "127.0.0.1",
                                                                      .host = "localhost",
                                                                      .port = sidecar->adapter->hosting->agones_port,
                                                                      .method = ROUTES[kind][0],
                                                                      .path = ROUTES[kind][1],
                                                                      .protocol = EP_SIDECAR_PROTOCOL,
                                                                      .alpn = "http/1.1",
                                                                      .opaque_user_data = job});
    if (socket == NULL) {
        finish(job);
    } else {
        lws_set_timer_usecs(socket, TIMEOUT_SECONDS * LWS_USEC_PER_SEC);
    }
}

/// Asks for whatever would bring the reported state into line with the players. With no idle time a server goes back to
/// being ready when they have left. With one, it ends.
static void reconcile(ep_sidecar *sidecar, ep_status status)
{
    double idle = sidecar->adapter->hosting->idle;
    bool is_allocated = sidecar->reported == ALLOCATED;
    bool is_well = status.readiness_error == NULL;
    if (status.players > 0) {
        sidecar->owes_ready |= is_allocated;
        if (!is_allocated) {
            start(sidecar, ALLOCATE);
        }
    } else if (is_well && (sidecar->reported == STARTING || (is_allocated && idle == 0 && sidecar->owes_ready))) {
        start(sidecar, READY);
    } else if (is_allocated && idle > 0 && fmin(status.idle, ep_seconds_now() - sidecar->allocated_at) >= idle) {
        start(sidecar, SHUT_DOWN);
    }
}

bool ep_sidecar_service(ep_sidecar *sidecar)
{
    ep_adapter *adapter = sidecar->adapter;
    ep_status status = ep_adapter_status(adapter);
    if (sidecar->is_shut_down) {
        return true;
    }
    if (status.liveness_error == NULL) {
        start(sidecar, HEALTH);
    }
    start(sidecar, DESCRIBE);
    if (adapter->core == NULL || sidecar->port == 0) {
        return false;
    }
    if (!sidecar->is_advertised && adapter->hosted->settings.udp_port == 0) {
        ep_deliver(adapter, (ep_io_event){.kind = EP_ADVERTISE, .size = (size_t)sidecar->port});
    }
    sidecar->is_advertised = true;
    if (sidecar->reported != STARTING && status.players != sidecar->counted) {
        start(sidecar, COUNT);
    }
    if (sidecar->reported != ENDING) {
        reconcile(sidecar, status);
    }
    return false;
}

static int add_headers(struct lws *socket, const request *job, uint8_t **next, size_t room)
{
    static const char TYPE[] = "application/json";
    uint8_t *end = *next + room;
    if (job->kind == DESCRIBE) {
        return 0;
    }
    lws_client_http_body_pending(socket, 1);
    lws_callback_on_writable(socket);
    return lws_add_http_header_by_token(socket, WSI_TOKEN_HTTP_CONTENT_TYPE, (const uint8_t *)TYPE, sizeof TYPE - 1,
                                        next, end) != 0 ||
           lws_add_http_header_content_length(socket, strlen(job->body), next, end) != 0;
}

static int read_some(struct lws *socket)
{
    char buffer[LWS_PRE + 4096];
    return lws_http_client_read(socket, &(char *){buffer + LWS_PRE}, &(int){sizeof buffer - LWS_PRE}) < 0 ? -1 : 0;
}

int ep_on_sidecar(struct lws *socket, enum lws_callback_reasons reason, void *user, void *in, size_t size)
{
    (void)user;
    request *job = socket != NULL ? lws_get_opaque_user_data(socket) : NULL;
    switch (job != NULL ? reason : LWS_CALLBACK_USER) {
    case LWS_CALLBACK_CLIENT_APPEND_HANDSHAKE_HEADER:
        return add_headers(socket, job, in, size);
    case LWS_CALLBACK_CLIENT_HTTP_WRITEABLE:
        lws_client_http_body_pending(socket, 0);
        return ep_web_write(socket, job->body, strlen(job->body), LWS_WRITE_HTTP_FINAL) ? 0 : -1;
    case LWS_CALLBACK_ESTABLISHED_CLIENT_HTTP:
        job->status = lws_http_client_http_response(socket);
        return 0;
    case LWS_CALLBACK_RECEIVE_CLIENT_HTTP:
        return read_some(socket);
    case LWS_CALLBACK_RECEIVE_CLIENT_HTTP_READ:
        size = size < sizeof job->reply - job->size ? size : sizeof job->reply - job->size;
        memcpy(job->reply + job->size, in, size);
        job->size += size;
        return 0;
    case LWS_CALLBACK_TIMER:
    case LWS_CALLBACK_COMPLETED_CLIENT_HTTP:
    case LWS_CALLBACK_CLIENT_CONNECTION_ERROR:
    case LWS_CALLBACK_CLOSED_CLIENT_HTTP:
        lws_set_opaque_user_data(socket, NULL);
        lws_set_timeout(socket, PENDING_TIMEOUT_CLOSE_SEND, LWS_TO_KILL_ASYNC);
        finish(job);
        return 0;
    default:
        return 0;
    }
}
