#include "server/io/directory_link.h"

#include "server/io/directory.h"
#include "sim/base/error.h"
#include "sim/base/text.h"
#include "sim/cluster/ledger.h"

#include <openssl/ssl.h>
#include <stdlib.h>

/// An exchange that has made no progress for this long is given up, with its connection.
enum {
    TIMEOUT_MS = 8000
};

typedef enum link_state {
    DOWN,
    CONNECTING,
    PREPARING,
    IDLE,
    EXCHANGING
} link_state;

struct ep_directory_link {
    ep_adapter *adapter;
    ep_event_sink *deliver;
    link_state state;
    PGconn *connection;
    uv_poll_t *poll;  ///< NULL while it is down.
    uv_timer_t timer; ///< Reports `failure`.
    ep_error failure;
    char *request;    ///< Or NULL if the core waits for nothing.
    PGresult *result; ///< The last of the query that is under way, or its first error.
    bool has_announced;
};

static void free_handle(uv_handle_t *handle)
{
    free(handle);
}

static void stop_polling(ep_directory_link *link)
{
    if (link->poll != NULL) {
        uv_close((uv_handle_t *)link->poll, free_handle);
        link->poll = NULL;
    }
}

static void disconnect(ep_directory_link *link)
{
    stop_polling(link);
    PQclear(link->result);
    PQfinish(link->connection);
    link->result = NULL;
    link->connection = NULL;
    link->state = DOWN;
}

/// A node is announced once it knows where the others are, or has failed to learn that.
static void answer(ep_directory_link *link, ep_io_event exchanged)
{
    uv_timer_stop(&link->timer);
    free(link->request);
    link->request = NULL;
    link->deliver(link->adapter, exchanged);
    if (!link->has_announced) {
        link->has_announced = true;
        link->adapter->hosting->announce(link->adapter->hosting->context);
    }
}

static void report_failure(uv_timer_t *timer)
{
    ep_directory_link *link = timer->data;
    ep_error failure = link->failure;
    disconnect(link);
    if (link->request != NULL) {
        answer(link, (ep_io_event){.kind = EP_EXCHANGED, .failure = &failure});
    } else {
        // The core then tries at once, and so finds out.
        link->deliver(link->adapter, (ep_io_event){.kind = EP_MAIL});
    }
}

static void fail(ep_directory_link *link)
{
    ep_directory_fail(link->connection, link->result, &link->failure);
    disconnect(link);
    uv_timer_start(&link->timer, report_failure, 0, 0);
}

static void allow_time(ep_directory_link *link)
{
    ep_error_set(&link->failure, EP_IO_ERROR, "", "PostgreSQL has not answered for %d s", TIMEOUT_MS / 1000);
    uv_update_time(&link->adapter->loop);
    uv_timer_start(&link->timer, report_failure, TIMEOUT_MS, 0);
}

static void on_ready(uv_poll_t *poll, int status, int events);

static void wait_for(ep_directory_link *link, int events)
{
    if (link->poll == NULL) {
        link->poll = EP_NEW(uv_poll_t);
        if (uv_poll_init_socket(&link->adapter->loop, link->poll, PQsocket(link->connection)) != 0) {
            free(link->poll);
            link->poll = NULL;
            fail(link);
            return;
        }
        link->poll->data = link;
    }
    uv_poll_start(link->poll, events, on_ready);
}

static void flush(ep_directory_link *link, bool is_sent)
{
    int left = is_sent ? PQflush(link->connection) : -1;
    if (left < 0) {
        fail(link);
    } else {
        wait_for(link, left > 0 ? UV_READABLE | UV_WRITABLE : UV_READABLE);
    }
}

static void send_request(ep_directory_link *link)
{
    const char *parameter = link->request;
    link->state = EXCHANGING;
    flush(link,
          PQsendQueryParams(link->connection, "SELECT epicycle.exchange($1)", 1, NULL, &parameter, NULL, NULL, 0));
}

/// A node's name has no quote in it.
static void prepare(ep_directory_link *link)
{
    ep_printable sql = ep_printable_of("SET default_transaction_isolation = 'read committed'; SET jit = off; "
                                       "SET plan_cache_mode = force_generic_plan; SET enable_seqscan = off; "
                                       "LISTEN \"epicycle:*\"; LISTEN \"epicycle:%s\"",
                                       ep_node_name(link->adapter->hosted->world));
    link->state = PREPARING;
    flush(link, PQsetnonblocking(link->connection, true) == 0 && PQsendQuery(link->connection, sql.text));
}

/// libpq may close its socket at any step, and go on with another.
static void go_on_connecting(ep_directory_link *link)
{
    stop_polling(link);
    PostgresPollingStatusType status = PQconnectPoll(link->connection);
    if (status == PGRES_POLLING_OK) {
        prepare(link);
    } else if (status == PGRES_POLLING_FAILED) {
        fail(link);
    } else {
        wait_for(link, status == PGRES_POLLING_READING ? UV_READABLE : UV_WRITABLE);
    }
}

static bool is_failure(const PGresult *result)
{
    return PQresultStatus(result) != PGRES_COMMAND_OK && PQresultStatus(result) != PGRES_TUPLES_OK;
}

/// Whether the query has ended.
static bool collect_results(ep_directory_link *link)
{
    while (!PQisBusy(link->connection)) {
        PGresult *next = PQgetResult(link->connection);
        if (next == NULL) {
            return true;
        }
        if (link->result != NULL && is_failure(link->result)) {
            PQclear(next);
        } else {
            PQclear(link->result);
            link->result = next;
        }
    }
    return false;
}

static void finish_query(ep_directory_link *link)
{
    if (is_failure(link->result)) {
        fail(link);
        return;
    }
    PGresult *result = link->result;
    link->result = NULL;
    if (link->state == PREPARING) {
        send_request(link);
    } else {
        link->state = IDLE;
        answer(link, (ep_io_event){.kind = EP_EXCHANGED,
                                   .bytes = (const uint8_t *)PQgetvalue(result, 0, 0),
                                   .size = (size_t)PQgetlength(result, 0, 0)});
    }
    PQclear(result);
}

static bool take_notifications(ep_directory_link *link)
{
    bool has_any = false;
    for (PGnotify *note = PQnotifies(link->connection); note != NULL; note = PQnotifies(link->connection)) {
        has_any = true;
        PQfreemem(note);
    }
    return has_any;
}

/// What TLS has decrypted and libpq has yet to take would never make the socket readable.
static bool read_all(PGconn *connection)
{
    bool is_read = PQconsumeInput(connection);
    while (is_read && PQsslStruct(connection, "OpenSSL") != NULL &&
           SSL_pending(PQsslStruct(connection, "OpenSSL")) > 0) {
        is_read = PQconsumeInput(connection);
    }
    return is_read;
}

/// After an error on the socket, libpq's own read finds the cause.
static void on_ready(uv_poll_t *poll, int status, int events)
{
    (void)status, (void)events;
    ep_directory_link *link = poll->data;
    if (link->state == CONNECTING) {
        go_on_connecting(link);
        return;
    }
    if (link->state != IDLE) {
        allow_time(link);
    }
    flush(link, read_all(link->connection));
    if (link->state == DOWN) {
        return;
    }
    bool has_ended = link->state != IDLE && collect_results(link);
    bool has_mail = take_notifications(link);
    if (has_ended) {
        finish_query(link);
    }
    if (has_mail) {
        link->deliver(link->adapter, (ep_io_event){.kind = EP_MAIL});
    }
}

void ep_directory_link_send(ep_directory_link *link, const char *request, ep_event_sink *deliver)
{
    link->deliver = deliver;
    link->request = ep_text_copy(request);
    allow_time(link);
    if (link->state == IDLE) {
        send_request(link);
        return;
    }
    link->connection = ep_directory_connect(link->adapter->hosting->directory, false);
    link->state = CONNECTING;
    if (PQstatus(link->connection) == CONNECTION_BAD) {
        fail(link);
    } else {
        wait_for(link, UV_WRITABLE);
    }
}

ep_directory_link *ep_directory_link_create(ep_adapter *adapter)
{
    ep_directory_link *link = EP_NEW(ep_directory_link);
    link->adapter = adapter;
    uv_timer_init(&adapter->loop, &link->timer);
    link->timer.data = link;
    return link;
}

static void free_link(uv_handle_t *timer)
{
    ep_directory_link *link = timer->data;
    free(link->request);
    free(link);
}

void ep_directory_link_close(ep_directory_link *link)
{
    if (link != NULL) {
        disconnect(link);
        uv_close((uv_handle_t *)&link->timer, free_link);
    }
}
