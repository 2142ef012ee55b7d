// What the parts of the loop share, for the files of this folder.
#pragma once

#include "server/io/server.h"

#include <uv.h>

/// One connection, whatever carries it. Neither function may call back into the core before it returns.
typedef struct ep_link_ops {
    void (*send)(void *link, const uint8_t *bytes, size_t size);
    void (*close)(void *link);
} ep_link_ops;

typedef struct ep_connection {
    const ep_link_ops *ops; ///< NULL if the number is free.
    void *link;
} ep_connection;

typedef struct ep_adapter {
    uv_loop_t loop;
    ep_core *core;
    ep_store *store;
    EP_ARRAY(ep_connection) connections;

    uv_tcp_t listener;
    uv_udp_t datagrams;
    uv_timer_t timer;
    uv_idle_t idle; ///< Stands in for the timer when the core wants to go on at once.
    uv_signal_t signals[2];
    struct lws_context *web;
    struct lws_vhost *site;

    uv_work_t write;
    const ep_batch *batch;
    bool is_written;
    ep_error write_error;

    bool has_stopped;
    char buffer[1 << 16]; ///< For every read, since the core keeps none of it.
} ep_adapter;

/// Stamps a happening with the time, hands it to the core, and carries out the effects.
void ep_tell(ep_adapter *adapter, ep_happening happening);

/// Tells the core of a new connection, and sets its number first, since the core may close it at once.
void ep_connection_add(ep_adapter *adapter, ep_connection connection, size_t *number);
void ep_connection_remove(ep_adapter *adapter, size_t number);

/// Takes a connection from the listener. Its first byte will decide between JSON lines and HTTP.
void ep_stream_accept(ep_adapter *adapter);

bool ep_web_start(ep_adapter *adapter, ep_error *error);
/// Takes over a socket whose request has not been read yet.
void ep_web_adopt(ep_adapter *adapter, int socket);
/// Call it once to start closing, and again after the loop has drained.
void ep_web_stop(ep_adapter *adapter);
