// The methods that are no commands: they ask about the world, or change only the server.
#pragma once

#include "server/session/session.h"
#include "sim/world/commands.h"

typedef struct ep_call {
    ep_core *core;
    ep_world *world;
    ep_session *session;
    const struct ep_server_method *type;
    void *params; ///< Decoded by the method's schema.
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
    bool is_costly; ///< It can take milliseconds.
} ep_server_method;

extern const ep_schema ep_no_params;

// Tables that each end in a zeroed entry.
extern const ep_server_method ep_session_methods[], ep_query_methods[], ep_list_methods[], ep_terrain_methods[],
    ep_planning_methods[], ep_warp_methods[], ep_account_methods[], ep_subscription_methods[], ep_batch_methods[],
    ep_status_methods[], ep_save_methods[], ep_playback_methods[];

/// The method at `index` of all of the tables, or NULL past the end.
const ep_server_method *ep_server_method_at(size_t index);

/// The method with this name, or NULL with a hint at the nearest, commands included.
const ep_server_method *ep_server_method_named(const char *method, ep_error *error);
