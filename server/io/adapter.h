// What the parts of the loop share, for the files of this folder.
#pragma once

#include "server/io/server.h"
#include "server/io/workers.h"

#include <uv.h>

typedef enum ep_urgency {
    EP_NOW,
    EP_WITH_NEXT, ///< Another message follows at once, and this one may wait for it.
    EP_SOON,      ///< It may wait for a few turns of the loop.
} ep_urgency;

/// One connection, whatever carries it. None of these may call back into the core before it returns.
typedef struct ep_link_ops {
    void (*send)(void *link, const uint8_t *bytes, size_t size, ep_urgency urgency);
    void (*pause)(void *link, bool is_paused);
    /// `why` is NULL unless the client is being dropped.
    void (*close)(void *link, const char *why);
} ep_link_ops;

typedef struct ep_connection {
    const ep_link_ops *ops; ///< NULL if the number is free.
    void *link;
    ep_peer peer;
} ep_connection;

/// Fills playback buffers on another thread, one at a time.
typedef struct ep_fetcher {
    uv_work_t job;
    ep_store *reader; ///< NULL until a live server has had a private replay.
    ep_playback_buffer *filling, *waiting;
    bool has_worked;
    ep_error error;
} ep_fetcher;

typedef struct ep_adapter {
    uv_loop_t loop;
    const ep_hosting *hosting;
    const ep_hosted *hosted;
    ep_core *core; ///< NULL until the world is loaded.
    EP_ARRAY(ep_connection) connections;
    EP_ARRAY(struct ep_stream *) unhurried; ///< Streams with bytes that are to leave soon. One that has closed is NULL.
    size_t next_unhurried;
    EP_ARRAY(uint8_t *) spare_buffers; ///< For streams that have something to send, which few have at any one time.
    uv_idle_t writer;                  ///< Runs while there are any.

    uv_tcp_t listener;
    uv_poll_t datagrams;
    uv_timer_t read_pause;
    ep_read_pacer read_pacer;
    ep_receiver receiver;
    ep_reader received;       ///< Taken from that, and not delivered yet.
    ep_workers *workers;      ///< NULL with one thread.
    uv_async_t news;          ///< From them.
    double stamp, unix_stamp; ///< Of the last I/O event.
    bool is_amid_run;
    uv_timer_t timer, supervisor;
    uv_idle_t idle; ///< Stands in for the timer when the core wants to go on at once.
    uv_signal_t signals[3];
    struct lws_context *web;
    struct lws_vhost *site, *secure_site;
    struct lws_vhost *sidecar_site; ///< For outgoing requests alone, so that no client can name their protocol.
    struct ssl_ctx_st *certificate;
    struct ep_viewer_file *viewer_files;
    uint64_t key_files_state; ///< A hash of what the system says of them.
    double key_files_due, refusals_resume_at;
    double handshakes_until; ///< Each TLS handshake puts this off, which bounds their rate.
    struct ep_sidecar *sidecar;
    struct ep_directory_link *directory; ///< NULL unless it is a node of a cluster.
    ep_fetcher fetcher;
    // Loading, and then one commit at a time, are on another thread.
    uv_work_t job;
    const ep_commit *commit; ///< NULL unless it is being written.
    bool has_worked;
    ep_error job_error;
    bool wants_stop, wants_reload, has_stopped, has_lost_save;
    char buffer[1 << 16]; ///< For every read, since the core keeps none of it.
} ep_adapter;

/// On a clock that never jumps.
static inline double ep_seconds_now(void)
{
    return (double)uv_hrtime() * 1e-9;
}

ep_status ep_adapter_status(const ep_adapter *adapter);
/// Stamps an I/O event with the time, hands it to the core, and carries out the effects.
void ep_deliver(ep_adapter *adapter, ep_io_event event);

/// Tells the core of a new connection, and sets its number first, since the core may close it at once.
void ep_connection_add(ep_adapter *adapter, ep_connection connection, size_t *number);
void ep_connection_remove(ep_adapter *adapter, size_t number);

/// Tells the core of something that a connection's peer goes with.
void ep_deliver_with_peer(ep_adapter *adapter, ep_io_event_kind kind, size_t number, size_t size);

/// Takes a connection from the listener. Its first byte will decide between JSON lines, HTTP and TLS.
void ep_stream_accept(ep_adapter *adapter);

/// Starts the workers, or else has the loop read the UDP socket.
bool ep_datagrams_start(ep_adapter *adapter, ep_error *error);
/// Tells the core of a batch that is done, and of the datagrams that have been received.
void ep_take_from_workers(uv_async_t *news);

bool ep_web_start(ep_adapter *adapter, ep_error *error);
/// Takes over the connection with this number, by a copy of its socket, whose request has not been read yet. It stays
/// one of the core's, so that the same timeout and the same limit hold. False if it cannot be had.
bool ep_web_adopt(ep_adapter *adapter, size_t number, int socket, bool is_secure);
/// Call it once to start closing, and again after the loop has drained.
void ep_web_stop(ep_adapter *adapter);
