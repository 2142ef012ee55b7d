// The methods about a save that is being played back.
#include "server/rpc/playback_methods.h"
#include "server/rpc/methods.h"
#include "sim/base/error.h"
#include "sim/base/instant.h"

#include <inttypes.h>
#include <math.h>

static double seconds_at(const ep_context *context, int64_t tick)
{
    return ep_instant_seconds(ep_at_tick(tick), ep_world_tick_hz(context->world));
}

cJSON *ep_playback_json(const ep_context *context)
{
    cJSON *result = cJSON_CreateObject();
    ep_json_set_number(result, "start", seconds_at(context, context->playback.first_tick));
    ep_json_set_number(result, "end", seconds_at(context, context->playback.last_tick));
    ep_json_set_number(result, "time", ep_world_time(context->world));
    ep_json_set_number(result, "rate", context->warp);
    return result;
}

static bool check_playback(const ep_call *call)
{
    return ep_is_playback(call->context) ||
           EP_FAIL(call->error, EP_WRONG_STATE, "", "this server is live; `epicycle replay FILE --serve` plays a save");
}

static cJSON *get_replay(const ep_call *call)
{
    return check_playback(call) ? ep_playback_json(call->context) : NULL;
}

typedef struct seek_params {
    const double *time;
} seek_params;

static const ep_field FIELDS[] = {
    EP_FIELD(seek_params, time, "Outside the history, its nearest end. In a gap, the end of that.", .required = true,
             EP_PLUS_OR_MINUS(EP_MAX_TIME)),
};
static const ep_schema SEEK = EP_SCHEMA(seek_params, FIELDS);

/// The reply waits for the jump, just as a command's does for its commit.
static cJSON *seek(const ep_call *call)
{
    if (!check_playback(call)) {
        return NULL;
    }
    double time = fmax(*((const seek_params *)call->params)->time, 0);
    call->context->playback.wanted = EP_SEEK;
    call->context->playback.wanted_tick =
        ep_instant_ceiling(ep_instant_from_seconds(time, ep_world_tick_hz(call->world)));
    call->context->saving.promised_count = ++call->context->saving.sealed_count;
    return cJSON_CreateObject();
}

const ep_server_method ep_playback_methods[] = {
    {.name = "replay.get",
     .help = "In a replay, returns the `start` and `end` of the history, and the clock's `time` and `rate`.",
     .access = EP_ACCESS_ANYONE,
     .params = &ep_no_params,
     .answer = get_replay},
    {.name = "replay.seek",
     .help = "In a replay, moves the clock either way. The reply comes after `replay.jumped`.",
     .access = EP_ACCESS_ADMIN,
     .params = &SEEK,
     .answer = seek,
     .has_effects = true},
    {0},
};
