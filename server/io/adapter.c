// Telling the core what happens, and carrying out what it answers.
#include "server/io/adapter.h"
#include "sim/base/assert.h"

#include <math.h>

static void send_datagram(const ep_adapter *adapter, const ep_effect *effect)
{
    sendto(adapter->hosting->ports.datagrams, effect->bytes, effect->size, MSG_DONTWAIT,
           (const struct sockaddr *)&effect->address, sizeof effect->address);
}

static void on_timer(uv_timer_t *timer)
{
    ep_deliver(timer->data, (ep_io_event){.kind = EP_TIMER});
}

static void on_idle(uv_idle_t *idle)
{
    ep_deliver(idle->data, (ep_io_event){.kind = EP_TIMER});
}

static void set_deadline(ep_adapter *adapter, double deadline)
{
    double wait = deadline - ep_seconds_now();
    uv_timer_stop(&adapter->timer);
    if (wait <= 0) {
        uv_idle_start(&adapter->idle, on_idle);
        return;
    }
    uv_idle_stop(&adapter->idle);
    uv_update_time(&adapter->loop);
    uv_timer_start(&adapter->timer, on_timer, (uint64_t)ceil(1000 * fmin(wait, 3600)), 0);
}

/// Runs on a thread of libuv's pool. The core lends one commit at a time, so the store has one user.
static void write_commit(uv_work_t *work)
{
    ep_adapter *adapter = work->data;
    adapter->has_worked = ep_store_write(adapter->hosted->store, adapter->commit, &adapter->job_error);
}

static void on_commit_written(uv_work_t *work, int status)
{
    (void)status;
    ep_adapter *adapter = work->data;
    adapter->commit = NULL;
    ep_deliver(adapter, (ep_io_event){.kind = EP_STORED,
                                      .size = ep_store_size(adapter->hosted->store),
                                      .failure = adapter->has_worked ? NULL : &adapter->job_error});
}

/// A live server's store belongs to its commits, so playback reads through another.
static void fetch(uv_work_t *work)
{
    ep_adapter *adapter = work->data;
    ep_fetcher *fetcher = &adapter->fetcher;
    ep_store *store = adapter->hosted->store;
    if (adapter->hosted->settings.playback_buffer == NULL) {
        if (fetcher->reader == NULL) {
            fetcher->reader = ep_store_open_reader(store, &fetcher->error);
        }
        store = fetcher->reader;
    }
    fetcher->has_worked = store != NULL && ep_store_fetch(store, fetcher->filling, &fetcher->error);
}

static void on_fetched(uv_work_t *work, int status);

static void start_fetch(ep_adapter *adapter, ep_playback_buffer *playback_buffer)
{
    ep_fetcher *fetcher = &adapter->fetcher;
    if (fetcher->filling != NULL) {
        assert(fetcher->waiting == NULL);
        fetcher->waiting = playback_buffer;
        return;
    }
    fetcher->filling = playback_buffer;
    fetcher->job.data = adapter;
    uv_queue_work(&adapter->loop, &fetcher->job, fetch, on_fetched);
}

static void on_fetched(uv_work_t *work, int status)
{
    (void)status;
    ep_adapter *adapter = work->data;
    ep_fetcher *fetcher = &adapter->fetcher;
    ep_error error = fetcher->error;
    ep_io_event fetched = {
        .kind = EP_FETCHED, .playback_buffer = fetcher->filling, .failure = fetcher->has_worked ? NULL : &error};
    ep_playback_buffer *waiting = fetcher->waiting;
    fetcher->filling = fetcher->waiting = NULL;
    if (waiting != NULL && !adapter->has_stopped) {
        start_fetch(adapter, waiting);
    }
    ep_deliver(adapter, fetched);
}

static void carry_out_on_stream(const ep_connection *connection, const ep_effect *effect, bool is_last)
{
    if (effect->kind == EP_SEND) {
        bool has_more = !is_last && effect[1].kind == EP_SEND && effect[1].connection == effect->connection;
        connection->ops->send(connection->link, effect->bytes, effect->size, has_more);
    } else if (effect->kind == EP_CLOSE) {
        connection->ops->close(connection->link, effect->size > 0 ? (const char *)effect->bytes : NULL);
    } else {
        connection->ops->pause(connection->link, effect->kind == EP_PAUSE);
    }
}

static void carry_out(ep_adapter *adapter, const ep_effect *effect, bool is_last)
{
    switch (effect->kind) {
    case EP_SEND:
    case EP_CLOSE:
    case EP_PAUSE:
    case EP_RESUME:
        carry_out_on_stream(&adapter->connections.items[effect->connection], effect, is_last);
        break;
    case EP_SEND_DATAGRAM:
        send_datagram(adapter, effect);
        break;
    case EP_PERSIST:
        adapter->commit = effect->commit;
        uv_queue_work(&adapter->loop, &adapter->job, write_commit, on_commit_written);
        break;
    case EP_FETCH:
        start_fetch(adapter, effect->playback_buffer);
        break;
    case EP_LOG:
        ep_log_info(adapter->hosting->log, "%s", (const char *)effect->bytes);
        break;
    case EP_STOPPED:
        adapter->has_stopped = true;
        uv_stop(&adapter->loop);
        break;
    }
}

void ep_deliver(ep_adapter *adapter, ep_io_event event)
{
    if (adapter->core == NULL || adapter->has_stopped) {
        return;
    }
    uv_timeval64_t unix_time;
    uv_gettimeofday(&unix_time);
    event.now = ep_seconds_now();
    event.unix_time = (double)unix_time.tv_sec + unix_time.tv_usec * 1e-6;
    ep_core_output output = ep_core_handle(adapter->core, &event);
    for (size_t i = 0; i < output.count; i++) {
        carry_out(adapter, &output.effects[i], i + 1 == output.count);
    }
    set_deadline(adapter, output.deadline);
}

ep_status ep_adapter_status(const ep_adapter *adapter)
{
    return adapter->core != NULL ? ep_core_status(adapter->core, ep_seconds_now())
                                 : (ep_status){.readiness_error = "the world is loading"};
}

void ep_connection_add(ep_adapter *adapter, ep_connection connection, size_t *number)
{
    for (*number = 0; *number < adapter->connections.count && adapter->connections.items[*number].ops != NULL;) {
        (*number)++;
    }
    if (*number == adapter->connections.count) {
        EP_PUSH(&adapter->connections, connection);
    }
    adapter->connections.items[*number] = connection;
    ep_deliver_with_peer(adapter, EP_OPENED, *number, 0);
}

void ep_deliver_with_peer(ep_adapter *adapter, ep_io_event_kind kind, size_t number, size_t size)
{
    const char *peer = adapter->connections.items[number].peer.name;
    ep_deliver(adapter,
               (ep_io_event){.kind = kind, .connection = number, .size = size, .peer = peer[0] != '\0' ? peer : NULL});
}

void ep_connection_remove(ep_adapter *adapter, size_t number)
{
    adapter->connections.items[number] = (ep_connection){0};
    ep_deliver(adapter, (ep_io_event){.kind = EP_CLOSED, .connection = number});
}
