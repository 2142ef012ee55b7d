// All that the client asks of the operating system, for POSIX and for Windows.
#pragma once

#include "proto/wire/endpoint.h"

/// Neither socket ever blocks. One that is not open is -1. Only 32 bits of a Windows handle are significant.
typedef struct ep_sockets {
    int stream, datagrams;
} ep_sockets;

#define EP_NO_SOCKETS ((ep_sockets){.stream = -1, .datagrams = -1})

/// It waits, both for the host's address and for the connection.
bool ep_sockets_connect(ep_sockets *sockets, const ep_endpoint *server, int timeout_ms, ep_error *error);
/// Opens the datagram socket, to a port of the host that the stream reached.
bool ep_sockets_add_datagrams(ep_sockets *sockets, uint16_t port);
void ep_sockets_close(ep_sockets *sockets);

/// Waits until either socket can be read or, if `has_output`, the stream can be written.
void ep_sockets_wait(const ep_sockets *sockets, bool has_output, int timeout_ms);

// Each gives the bytes moved: 0 if the socket is not ready, and -1 if it has ended.
ptrdiff_t ep_socket_send(int socket, const void *bytes, size_t size);
ptrdiff_t ep_socket_receive(int socket, void *bytes, size_t size);

/// Milliseconds on a clock that never jumps.
int64_t ep_milliseconds(void);
void ep_sleep(int milliseconds);

typedef struct ep_errand {
    void (*run)(struct ep_errand *errand);
} ep_errand;

/// Runs it on a thread that nobody waits for. False if none can be started.
bool ep_run_in_background(ep_errand *errand);
