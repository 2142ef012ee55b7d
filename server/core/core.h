// The server's core. It takes timestamped I/O events and answers with effects, and has no socket and no clock.
//
// libuv drives it in production and a script in tests. Every timeout and every limit on a client is decided here.
#pragma once

#include "server/session/io.h"
#include "server/session/status.h"

typedef struct ep_core ep_core;

/// Borrows `world`, whose present is in the save. libsodium must be initialised.
ep_core *ep_core_create(ep_world *world, const ep_core_settings *settings, double now);
void ep_core_destroy(ep_core *core);

ep_core_output ep_core_handle(ep_core *core, const ep_io_event *event);

#define EP_MOST_FORESEEN 16

/// Starts to fetch what handling these datagrams will read. To fetch it all together takes little longer than for one.
void ep_core_foresee(const ep_core *core, const ep_io_event *datagrams, size_t count);

/// Why the world cannot be saved just now, or NULL if all is well.
const ep_error *ep_core_fault(const ep_core *core);
/// Why a node's directory has made it stop, or NULL.
const ep_error *ep_core_dismissal(const ep_core *core);
/// Whether HOST:PORT is the address of a node of its cluster.
bool ep_core_has_member_at(const ep_core *core, const char *server);

ep_status ep_core_status(const ep_core *core, double now);
/// In Prometheus's text format, for the caller to free.
char *ep_core_metrics(const ep_core *core);
