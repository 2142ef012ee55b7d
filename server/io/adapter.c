// Telling the core what happens, and carrying out what it answers.
#include "server/io/adapter.h"
#include "server/io/directory_link.h"
#include "sim/base/assert.h"

#include <math.h>

/// Sends those at the start of the effects, and returns how many they were.
static size_t send_datagrams(const ep_adapter *adapter, const ep_effect *effects, size_t most)
{
    ep_datagram_ref datagrams[EP_DATAGRAMS_AT_ONCE];
    size_t count = 0;
    for (; count < most && count < EP_DATAGRAMS_AT_ONCE && effects[count].kind == EP_SEND_DATAGRAM; count++) {
        const ep_effect *effect = &effects[count];
        datagrams[count] = (ep_datagram_ref){.address = &effect->address, .bytes = effect->bytes, .size = effect->size};
    }
    ep_send_datagrams(adapter->hosting->ports.datagrams, datagrams, count);
    return count;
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

static void carry_out_on_stream(const ep_connection *connection, const ep_effect *effect, bool is_last,
                                bool may_all_wait)
{
    if (effect->kind == EP_SEND) {
        bool has_more = !is_last && effect[1].kind == EP_SEND && effect[1].connection == effect->connection;
        connection->ops->send(connection->link, effect->bytes, effect->size,
                              has_more                           ? EP_WITH_NEXT
                              : effect->can_wait && may_all_wait ? EP_SOON
                                                                 : EP_NOW);
    } else if (effect->kind == EP_CLOSE) {
        connection->ops->close(connection->link, effect->size > 0 ? (const char *)effect->bytes : NULL);
    } else {
        connection->ops->pause(connection->link, effect->kind == EP_PAUSE);
    }
}

/// Writes to the streams of a crowd take tens of milliseconds together, so they are spread over turns of the loop.
enum {
    MANY_EFFECTS = 256
};

/// Carries out the first of the `left` effects, or more, and returns how many.
static size_t carry_out(ep_adapter *adapter, const ep_effect *effect, size_t left)
{
    switch (effect->kind) {
    case EP_SEND:
    case EP_CLOSE:
    case EP_PAUSE:
    case EP_RESUME:
        carry_out_on_stream(&adapter->connections.items[effect->connection], effect, left == 1, left > MANY_EFFECTS);
        break;
    case EP_SEND_DATAGRAM:
        return send_datagrams(adapter, effect, left);
    case EP_ENCODE:
        ep_workers_encode(adapter->workers, effect->batch);
        break;
    case EP_KEY:
        ep_receiver_set_key(&adapter->receiver, effect->connection, (const void *)effect->bytes);
        break;
    case EP_PERSIST:
        adapter->commit = effect->commit;
        uv_queue_work(&adapter->loop, &adapter->job, write_commit, on_commit_written);
        break;
    case EP_FETCH:
        start_fetch(adapter, effect->playback_buffer);
        break;
    case EP_EXCHANGE:
        ep_directory_link_send(adapter->directory, (const char *)effect->bytes, ep_deliver);
        break;
    case EP_LOG:
        ep_log_info(adapter->hosting->log, "%s", (const char *)effect->bytes);
        break;
    case EP_STOPPED:
        adapter->has_stopped = true;
        uv_stop(&adapter->loop);
        break;
    }
    return 1;
}

void ep_deliver(ep_adapter *adapter, ep_io_event event)
{
    if (adapter->core == NULL || adapter->has_stopped) {
        return;
    }
    if (!adapter->is_amid_run) {
        uv_timeval64_t unix_time;
        uv_gettimeofday(&unix_time);
        adapter->stamp = ep_seconds_now();
        adapter->unix_stamp = (double)unix_time.tv_sec + unix_time.tv_usec * 1e-6;
    }
    adapter->is_amid_run = event.has_more;
    event.now = adapter->stamp;
    event.unix_time = adapter->unix_stamp;
    ep_core_output output = ep_core_handle(adapter->core, &event);
    for (size_t done = 0; done < output.count;) {
        done += carry_out(adapter, &output.effects[done], output.count - done);
    }
    if (!event.has_more) {
        set_deadline(adapter, output.deadline);
    }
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
    ep_receiver_set_key(&adapter->receiver, number, NULL);
    ep_deliver(adapter, (ep_io_event){.kind = EP_CLOSED, .connection = number});
}
