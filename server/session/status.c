// How the server is doing, for probes and for an operator.
#include "epicycle/version.h"
#include "proto/json/records.h"
#include "server/rpc/methods.h"
#include "server/session/saving.h"

/// Seconds for which a disk may hold the clock before the server is not ready, and then not well.
static const double SLOW_DISK = 5;
static const double STUCK_DISK = 30;

ep_status ep_core_status(const ep_core *core, double now)
{
    static const char STUCK[] = "the clock stands still, because the disk does not answer";
    double waited = core->saving.is_with_store ? now - core->saving.handed_at : 0;
    ep_status status = {.players = core->player_count, .idle = core->player_count == 0 ? now - core->idle_since : 0};
    status.liveness_error = waited > STUCK_DISK ? STUCK : NULL;
    if (ep_core_fault(core) != NULL) {
        status.readiness_error = ep_core_fault(core)->message;
    } else if (core->is_stopping || core->is_draining) {
        status.readiness_error = "the server is stopping";
    } else if (core->has_time_ended) {
        status.readiness_error = "the world has come to the end of its time; `epicycle fork` can go back to before";
    } else if (waited > SLOW_DISK) {
        status.readiness_error = STUCK;
    }
    return status;
}

static cJSON *get_server(const ep_call *call)
{
    const ep_core *core = call->core;
    cJSON *result = ep_moment_json(call->world);
    ep_json_set_text(result, "version", EP_VERSION);
    ep_json_set_number(result, "uptime", core->now - core->metrics.started_at);
    ep_json_set_number(result, "warp", core->warp);
    ep_json_set_number(result, "warp_achieved", ep_warp_achieved(core));
    ep_json_set_number(result, "entities", (double)ep_world_stats(call->world).entities);
    ep_json_set_number(result, "connections", (double)core->session_count);
    ep_json_set_number(result, "players", (double)core->player_count);
    ep_json_set_number(result, "save_bytes", (double)core->metrics.save_bytes);
    ep_json_set_text(result, "problem", ep_core_status(core, core->now).readiness_error);
    return result;
}

const ep_server_method ep_status_methods[] = {
    {"server.get",
     "Returns `tick`, `time` and `hash`, the `version`, `uptime`, `warp` and `warp_achieved`, counts of `entities`, "
     "`connections` and `players`, `save_bytes`, and any `problem`.",
     EP_ACCESS_ADMIN, &ep_no_params, get_server},
    {0},
};
