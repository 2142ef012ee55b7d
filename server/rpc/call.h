// A call of a server method: one that is no command, since it asks about the world or changes only the server.
#pragma once

#include "server/replication/client_state.h"
#include "server/replication/event_ring.h"
#include "server/session/session.h"
#include "sim/world/commands.h"

/// What of the server its methods can reach.
typedef struct ep_services {
    ep_context *context;
    ep_replicator *replicator;
    const ep_event_ring *events;
} ep_services;

typedef struct ep_call {
    ep_context *context;
    ep_replicator *replicator;
    const ep_event_ring *events;
    ep_world *world;
    ep_session *session;
    const struct ep_server_method *type;
    void *params;      ///< Decoded by the method's schema.
    const cJSON *json; ///< The same, as they came.
    ep_error *error;
    ep_job **job; ///< Where a method with a long result leaves the job that writes it.
} ep_call;

typedef struct ep_server_method {
    const char *name;
    const char *help;
    ep_access access;
    const ep_schema *params;
    /// The result, or NULL with the call's error or its job set.
    cJSON *(*answer)(const ep_call *call);
    /// NULL, or whether the world as it is lets this caller use it at all. Only `method.list` asks.
    bool (*is_offered)(const ep_call *call);
    bool is_costly;   ///< It can take milliseconds.
    bool has_effects; ///< It is carried out even for a client that has gone.
} ep_server_method;

extern const ep_schema ep_no_params;
