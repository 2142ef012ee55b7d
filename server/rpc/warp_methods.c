// The methods that set the rate of the clock.
#include "server/rpc/methods.h"
#include "server/session/warp.h"
#include "sim/base/error.h"
#include "sim/base/instant.h"

typedef struct warp_params {
    double rate;
    const double *until;
    const char *entity;
} warp_params;

static const ep_field SET_FIELDS[] = {
    EP_FIELD(warp_params, rate, "World seconds in a wall-clock second. 0 pauses.", .required = true,
             .max = EP_MAX_WARP),
    EP_FIELD(warp_params, until, "Go back to 1 at this world time.", .max = EP_MAX_TIME),
    EP_FIELD(warp_params, entity, "Go back to 1 ten seconds before its next burn, change of sphere or descent.",
             EP_AN_ENTITY),
};
static const ep_schema SET = EP_SCHEMA(warp_params, SET_FIELDS);

static const ep_field REQUEST_FIELDS[] = {
    EP_FIELD(warp_params, rate, "The fastest that you will have the clock run. The world's `max_warp` bounds it.",
             .required = true, .min = 1, .max = EP_MAX_WARP),
};
static const ep_schema REQUEST = EP_SCHEMA(warp_params, REQUEST_FIELDS);

static cJSON *review(ep_context *context)
{
    ep_review_warp(context);
    cJSON *result = cJSON_CreateObject();
    ep_json_set_number(result, "rate", context->warp);
    ep_json_set_number(result, "tick", (double)ep_world_tick(context->world));
    return result;
}

static cJSON *set_warp(const ep_call *call)
{
    const warp_params *params = call->params;
    ep_warp_order order = {.rate = params->rate, .until = EP_NEVER};
    if (params->entity != NULL && ep_viewer_of(call->session) != NULL) {
        ep_error_set(call->error, EP_FORBIDDEN, "entity", "only an admin may warp to an entity's next event");
        return NULL;
    }
    if (params->entity != NULL && !ep_world_find_entity(call->world, params->entity, &order.entity, call->error)) {
        return NULL;
    }
    if (params->until != NULL) {
        order.until = ep_instant_ceiling(ep_instant_from_seconds(*params->until, ep_world_tick_hz(call->world)));
    }
    if (order.until <= ep_world_tick(call->world)) {
        ep_error_set(call->error, EP_TIME_PASSED, "until", "the world time is already %.15g",
                     ep_world_time(call->world));
        return NULL;
    }
    call->context->order = order;
    // Whoever pauses a world may be about to copy it.
    ep_promise_present(call->context);
    return review(call->context);
}

static bool may_players_choose(const ep_call *call)
{
    return ep_world_definition(call->world)->players.choose_warp && !ep_is_playback(call->context) &&
           call->context->node == NULL;
}

static cJSON *request_warp(const ep_call *call)
{
    if (!may_players_choose(call)) {
        ep_error_set(call->error, EP_FORBIDDEN, "", "in this world only an admin sets the warp");
        return NULL;
    }
    call->session->wanted_warp = ((const warp_params *)call->params)->rate;
    return review(call->context);
}

const ep_server_method ep_warp_methods[] = {
    {.name = "warp.set",
     .help = "Sets how fast the clock runs. Returns the `rate`, and the `tick` from which it holds.",
     .access = EP_ACCESS_ADMIN,
     .params = &SET,
     .answer = set_warp,
     .has_effects = true},
    {.name = "warp.request",
     .help = "Asks for a warp, where the world lets players choose. Returns the same.",
     .access = EP_ACCESS_PLAYER,
     .params = &REQUEST,
     .answer = request_warp,
     .is_offered = may_players_choose},
    {0},
};
