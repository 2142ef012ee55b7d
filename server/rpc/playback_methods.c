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

static int64_t tick_at(const ep_call *call, double time)
{
    return ep_instant_ceiling(ep_instant_from_seconds(fmax(time, 0), ep_world_tick_hz(call->world)));
}

/// The reply waits for the jump, just as a command's does for its commit.
static cJSON *seek(const ep_call *call)
{
    if (!check_playback(call)) {
        return NULL;
    }
    call->context->playback.wanted = EP_SEEK;
    call->context->playback.wanted_tick = tick_at(call, *((const seek_params *)call->params)->time);
    call->context->saving.promised_count = ++call->context->saving.sealed_count;
    return cJSON_CreateObject();
}

static const ep_field OPEN_FIELDS[] = {
    EP_FIELD(seek_params, time, "Where it starts. By default, the start of the history.",
             EP_PLUS_OR_MINUS(EP_MAX_TIME)),
};
static const ep_schema OPEN = EP_SCHEMA(seek_params, OPEN_FIELDS);

static cJSON *open_replay(const ep_call *call)
{
    ep_context *context = call->context;
    if (context->settings.owner != NULL) {
        ep_error_set(call->error, EP_WRONG_STATE, "", "this connection has a clock of its own already");
        return NULL;
    }
    if (!ep_is_playback(context) && ep_viewer_of(call->session) != NULL) {
        ep_error_set(call->error, EP_FORBIDDEN, "", "on a live server only an admin may open a replay");
        return NULL;
    }
    const double *time = ((const seek_params *)call->params)->time;
    ep_account *account = call->session->account;
    account->ticket =
        (ep_ticket){.role = call->session->claims.role, .start_tick = time != NULL ? tick_at(call, *time) : 0};
    if (!ep_is_playback(context)) {
        ep_promise_present(context);
    }
    cJSON *result = cJSON_CreateObject();
    ep_json_set_text(result, "token", ep_ticket_issue(&account->ticket, account->name, context->now).text);
    return result;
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
    {.name = "replay.open",
     .help = "Returns a `token` with which a second connection gets a replay of its own, whose clock it may move. On a "
             "live "
             "server it is for admins.",
     .access = EP_ACCESS_ANYONE,
     .params = &OPEN,
     .answer = open_replay},
    {0},
};
