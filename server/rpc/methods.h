// The table of all server methods.
#pragma once

#include "server/rpc/call.h"

// Tables that each end in a zeroed entry.
extern const ep_server_method ep_session_methods[], ep_query_methods[], ep_spatial_methods[], ep_list_methods[],
    ep_data_methods[], ep_terrain_methods[], ep_planning_methods[], ep_warp_methods[], ep_account_methods[],
    ep_subscription_methods[], ep_batch_methods[], ep_status_methods[], ep_save_methods[], ep_playback_methods[],
    ep_script_methods[], ep_cluster_methods[];

/// The method at `index` of all of the tables, or NULL past the end.
const ep_server_method *ep_server_method_at(size_t index);

/// The method with this name, or NULL with a hint at the nearest, commands included.
const ep_server_method *ep_server_method_named(const char *method, ep_error *error);

/// Whether a method only reads the world, and needs nothing of the server or a connection.
bool ep_is_world_query(const ep_server_method *type);
