// A core's part in a cluster. It talks to the directory only through effects and I/O events.
#pragma once

#include "server/session/membership.h"

/// For a world that has joined its cluster.
ep_node *ep_node_create(const ep_context *context);
/// It may be NULL.
void ep_node_destroy(ep_node *node);
/// Does all that is due, and returns when to ask again. Call it after each I/O event, before any commit is sealed, and
/// then publish the world's events.
double ep_keep_node(ep_context *context);
