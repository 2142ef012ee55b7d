// Starting the loop, loading the world beside it, and stopping.
#include "server/io/adapter.h"
#include "server/io/agones.h"
#include "server/io/certificate.h"
#include "server/io/directory_link.h"
#include "server/io/pages.h"
#include "server/io/reload.h"
#include "sim/base/error.h"
#include "sim/world/threads.h"

#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static void on_connection(uv_stream_t *listener, int status)
{
    const ep_adapter *adapter = listener->data;
    if (status == 0 && !adapter->has_stopped) {
        ep_stream_accept(listener->data);
    }
}

static void on_signal(uv_signal_t *handle, int number)
{
    (void)number;
    ep_adapter *adapter = handle->data;
    adapter->wants_stop = true;
    ep_deliver(adapter, (ep_io_event){.kind = EP_STOP});
}

static void on_hangup(uv_signal_t *handle, int number)
{
    (void)number;
    ep_adapter *adapter = handle->data;
    adapter->wants_reload = true;
    if (adapter->core != NULL) {
        ep_keep_keys_fresh(adapter);
    }
}

/// No retry can mend a save that has been taken away, so the server stops at once and closes it.
static void watch_save(ep_adapter *adapter)
{
    if (adapter->core != NULL && adapter->commit == NULL &&
        !ep_store_check_files(adapter->hosted->store, &adapter->job_error)) {
        adapter->has_lost_save = adapter->has_stopped = true;
        uv_stop(&adapter->loop);
    }
}

static void supervise(uv_timer_t *timer)
{
    ep_adapter *adapter = timer->data;
    watch_save(adapter);
    if (adapter->core != NULL) {
        ep_keep_keys_fresh(adapter);
    }
    double idle = adapter->hosting->idle;
    bool is_done = adapter->sidecar != NULL ? ep_sidecar_service(adapter->sidecar)
                                            : idle > 0 && ep_adapter_status(adapter).idle >= idle;
    if (is_done && !adapter->wants_stop) {
        ep_log_info(adapter->hosting->log, "stopping, after %g s without a player", idle);
        on_signal(&adapter->signals[0], 0);
    }
}

static void load(uv_work_t *work)
{
    ep_adapter *adapter = work->data;
    adapter->has_worked = adapter->hosting->load(adapter->hosting->context, &adapter->job_error);
}

static double thread_seconds(void)
{
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (double)used.tv_sec + 1e-9 * (double)used.tv_nsec;
}

static void on_loaded(uv_work_t *work, int status)
{
    (void)status;
    ep_adapter *adapter = work->data;
    if (!adapter->has_worked) {
        uv_stop(&adapter->loop);
        return;
    }
    ep_core_settings settings = adapter->hosted->settings;
    settings.udp_port = settings.udp_port != 0 ? settings.udp_port : adapter->hosting->ports.number;
    settings.stopwatch = ep_seconds_now;
    settings.work_clock = thread_seconds;
    settings.workers = adapter->workers != NULL ? adapter->hosting->threads - 1 : 0;
    adapter->directory = settings.epoch != 0 ? ep_directory_link_create(adapter) : NULL;
    if (adapter->workers != NULL) {
        ep_world_use_threads(adapter->hosted->world, (ep_thread_pool){.for_each = ep_workers_for_each,
                                                                      .context = adapter->workers,
                                                                      .threads = adapter->hosting->threads});
    }
    adapter->core = ep_core_create(adapter->hosted->world, &settings, ep_seconds_now());
    for (size_t number = 0; number < adapter->connections.count; number++) {
        if (adapter->connections.items[number].ops != NULL) {
            ep_deliver_with_peer(adapter, EP_OPENED, number, 0);
        }
    }
    if (adapter->directory == NULL) {
        adapter->hosting->announce(adapter->hosting->context);
    }
    ep_deliver(adapter, (ep_io_event){.kind = adapter->wants_stop ? EP_STOP : EP_TIMER});
}

/// Applies `visit` to each handle that the adapter itself holds.
static void visit_handles(ep_adapter *adapter, void (*visit)(uv_handle_t *handle, void *adapter))
{
    void *handles[] = {&adapter->listener,   &adapter->datagrams,  &adapter->timer,      &adapter->supervisor,
                       &adapter->idle,       &adapter->signals[0], &adapter->signals[1], &adapter->signals[2],
                       &adapter->read_pause, &adapter->news,       &adapter->writer};
    for (size_t i = 0; i < EP_COUNT(handles); i++) {
        visit(handles[i], adapter);
    }
}

static void close_handle(uv_handle_t *handle, void *adapter)
{
    (void)adapter;
    uv_close(handle, NULL);
}

static bool open_handles(ep_adapter *adapter, ep_ports ports, ep_error *error)
{
    uv_loop_t *loop = &adapter->loop;
    uv_tcp_init(loop, &adapter->listener);
    uv_poll_init_socket(loop, &adapter->datagrams, ports.datagrams);
    uv_timer_init(loop, &adapter->timer);
    uv_timer_init(loop, &adapter->supervisor);
    uv_idle_init(loop, &adapter->idle);
    uv_idle_init(loop, &adapter->writer);
    uv_timer_init(loop, &adapter->read_pause);
    uv_async_init(loop, &adapter->news, ep_take_from_workers);
    ep_receiver_init(&adapter->receiver, ports.datagrams);
    for (size_t i = 0; i < EP_COUNT(adapter->signals); i++) {
        uv_signal_init(loop, &adapter->signals[i]);
    }
    visit_handles(adapter, uv_handle_set_data);
    adapter->job.data = adapter;
    int status = uv_tcp_open(&adapter->listener, ports.listener);

    status = status != 0 ? status : uv_listen((uv_stream_t *)&adapter->listener, SOMAXCONN, on_connection);
    status = status != 0 ? status : uv_signal_start(&adapter->signals[0], on_signal, SIGINT);
    status = status != 0 ? status : uv_signal_start(&adapter->signals[1], on_signal, SIGTERM);
    status = status != 0 ? status : uv_signal_start(&adapter->signals[2], on_hangup, SIGHUP);
    return status == 0 || EP_FAIL(error, EP_IO_ERROR, "", "cannot serve on %s: %s", ports.address, uv_strerror(status));
}

static void close_all(ep_adapter *adapter)
{
    adapter->has_stopped = true;
    uv_timer_stop(&adapter->supervisor);
    ep_directory_link_close(adapter->directory);
    if (adapter->core != NULL) {
        ep_world_use_threads(adapter->hosted->world, (ep_thread_pool){0});
    }
    ep_workers_stop(adapter->workers);
    adapter->workers = NULL;
    // One more turn lets the last replies out.
    uv_run(&adapter->loop, UV_RUN_NOWAIT);
    EP_EACH (connection, &adapter->connections) {
        if (connection->ops != NULL) {
            connection->ops->close(connection->link, NULL);
        }
    }
    // A WebSocket takes a turn for each message that it still has, and two for its Close frame.
    for (int turn = 0; turn < 16; turn++) {
        uv_run(&adapter->loop, UV_RUN_NOWAIT);
    }
    visit_handles(adapter, close_handle);
    // Closing the handles gave the signals back their default, and the save is not yet closed.
    (void)signal(SIGINT, SIG_IGN);
    (void)signal(SIGTERM, SIG_IGN);
    (void)signal(SIGHUP, SIG_IGN);
    ep_web_stop(adapter);
    uv_run(&adapter->loop, UV_RUN_DEFAULT);
    ep_web_stop(adapter);
    uv_loop_close(&adapter->loop);
    ep_receiver_free(&adapter->receiver);
    ep_store_close(adapter->fetcher.reader);
    close(adapter->hosting->ports.datagrams);
    free(adapter->connections.items);
    free(adapter->unhurried.items);
    EP_EACH (buffer, &adapter->spare_buffers) {
        free(*buffer);
    }
    free(adapter->spare_buffers.items);
    free(adapter->sidecar);
    SSL_CTX_free(adapter->certificate);
    ep_pages_stop(adapter);
}

static bool run_loop(ep_adapter *adapter, ep_error *error)
{
    enum {
        SUPERVISION_MS = 100
    };
    adapter->sidecar = adapter->hosting->agones_port != 0 ? ep_sidecar_create(adapter) : NULL;
    uv_timer_start(&adapter->supervisor, supervise, 0, SUPERVISION_MS);
    uv_queue_work(&adapter->loop, &adapter->job, load, on_loaded);
    uv_run(&adapter->loop, UV_RUN_DEFAULT);
    if (adapter->core == NULL) {
        *error = adapter->job_error;
        return false;
    }
    if (ep_core_dismissal(adapter->core) != NULL) {
        return EP_FAIL(error, EP_REFUSED, "", "stopped, because %s", ep_core_dismissal(adapter->core)->message);
    }
    if (adapter->has_lost_save) {
        return EP_FAIL(error, EP_CANNOT_SAVE, "", "stopped, because %s", adapter->job_error.message);
    }
    return ep_core_fault(adapter->core) == NULL ||
           EP_FAIL(error, EP_CANNOT_SAVE, "", "stopped without saving the last moments: %s",
                   adapter->job_error.message);
}

bool ep_serve(const ep_hosting *hosting, const ep_hosted *hosted, ep_error *error)
{
    ep_adapter *adapter = EP_NEW(ep_adapter);
    int status = uv_loop_init(&adapter->loop);
    if (status != 0) {
        free(adapter);
        return EP_FAIL(error, EP_IO_ERROR, "", "cannot start the event loop: %s", uv_strerror(status));
    }
    // A client that has gone, or a limit on the size of files, must be an error and not the end of the process.
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN);
    adapter->hosting = hosting;
    adapter->hosted = hosted;
    ep_note_key_files(adapter);
    bool is_well = open_handles(adapter, hosting->ports, error) && ep_datagrams_start(adapter, error) &&
                   ep_web_start(adapter, error) && run_loop(adapter, error);
    close_all(adapter);
    if (adapter->core != NULL) {
        ep_core_destroy(adapter->core);
    }
    free(adapter);
    return is_well;
}
