// The method that says how the server is doing.
#include "epicycle/version.h"
#include "proto/json/records.h"
#include "server/rpc/methods.h"
#include "server/session/status.h"

static cJSON *get_server(const ep_call *call)
{
    const ep_context *context = call->context;
    cJSON *result = ep_moment_json(call->world);
    ep_json_set_text(result, "version", EP_VERSION);
    ep_json_set_number(result, "uptime", context->now - context->metrics.started_at);
    ep_json_set_number(result, "warp", context->warp);
    ep_json_set_number(result, "warp_achieved", ep_warp_achieved(context));
    ep_json_set_number(result, "entities", (double)ep_world_stats(call->world).entities);
    ep_json_set_number(result, "connections", (double)context->session_count);
    ep_json_set_number(result, "players", (double)context->player_count);
    ep_json_set_number(result, "save_bytes", (double)context->metrics.save_bytes);
    ep_json_set_text(result, "problem", ep_status_of(context, context->now).readiness_error);
    return result;
}

const ep_server_method ep_status_methods[] = {
    {.name = "server.get",
     .help = "Returns `tick`, `time` and `hash`, the `version`, `uptime`, `warp` and `warp_achieved`, counts of "
             "`entities`, "
             "`connections` and `players`, `save_bytes`, and any `problem`.",
     .access = EP_ACCESS_ADMIN,
     .params = &ep_no_params,
     .answer = get_server},
    {0},
};
