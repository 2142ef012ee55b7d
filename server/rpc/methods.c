#include "server/rpc/methods.h"
#include "sim/base/error.h"
#include "sim/base/text.h"
#include <string.h>

const ep_server_method *ep_server_method_at(size_t index)
{
    static const ep_server_method *const TABLES[] = {
        ep_session_methods, ep_query_methods,        ep_spatial_methods,  ep_list_methods,
        ep_data_methods,    ep_terrain_methods,      ep_planning_methods, ep_warp_methods,
        ep_account_methods, ep_subscription_methods, ep_batch_methods,    ep_status_methods,
        ep_save_methods,    ep_playback_methods,     ep_script_methods,   ep_cluster_methods};
    for (size_t table = 0; table < EP_COUNT(TABLES); table++) {
        for (const ep_server_method *type = TABLES[table]; type->name != NULL; type++) {
            if (index-- == 0) {
                return type;
            }
        }
    }
    return NULL;
}

const ep_server_method *ep_server_method_named(const char *method, ep_error *error)
{
    for (size_t i = 0; ep_server_method_at(i) != NULL; i++) {
        if (strcmp(ep_server_method_at(i)->name, method) == 0) {
            return ep_server_method_at(i);
        }
    }
    ep_suggestion suggestion = {.word = method};
    for (size_t i = 0; ep_server_method_at(i) != NULL; i++) {
        ep_suggest(&suggestion, ep_server_method_at(i)->name);
    }
    for (int i = 0; i < EP_METHOD_COUNT; i++) {
        ep_suggest(&suggestion, ep_command_types[i].name);
    }
    ep_error_set(error, EP_UNKNOWN_METHOD, "", "no method \"%.100s\"%s", method, suggestion.hint);
    return NULL;
}

bool ep_is_world_query(const ep_server_method *type)
{
    static const ep_server_method *const TABLES[] = {ep_query_methods, ep_spatial_methods, ep_list_methods,
                                                     ep_data_methods,  ep_terrain_methods, ep_planning_methods};
    for (size_t table = 0; table < EP_COUNT(TABLES); table++) {
        for (const ep_server_method *query = TABLES[table]; query->name != NULL; query++) {
            if (query == type) {
                return true;
            }
        }
    }
    return false;
}
