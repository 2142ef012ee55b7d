#include "server/core/warp.h"

#include <math.h>

#include "epicycle/plan.h"
#include "server/core/methods.h"
#include "server/core/playback.h"
#include "sim/base/error.h"
#include "sim/base/instant.h"
#include "sim/base/text.h"
#include "sim/universe/schemas.h"
#include "sim/world/authority.h"

/// World seconds before an event at which a warp ends.
static const double WARNING = 10;

static bool is_player(const ep_session *session)
{
    return session != NULL && session->account != NULL && session->claims.role == EP_ROLE_PLAYER;
}

/// An admin's rate rules, unless it is 1.
static double wanted_rate(const ep_core *core)
{
    double lowest = INFINITY;
    EP_EACH (session, &core->sessions) {
        lowest = is_player(*session) ? fmin(lowest, (*session)->wanted_warp) : lowest;
    }
    return core->order.rate == 1 && isfinite(lowest) ? lowest : core->order.rate;
}

void ep_repace(ep_core *core)
{
    bool is_held = ep_core_fault(core) != NULL || core->playback.is_stalled;
    ep_pacing_change(&core->pacing, core->now, ep_world_tick(core->world), is_held ? 0 : core->warp);
}

void ep_review_warp(ep_core *core)
{
    core->order.is_stale = true;
    if (wanted_rate(core) != core->warp) {
        core->warp = wanted_rate(core);
        ep_repace(core);
    }
}

/// The entity, or the ship that it is aboard.
static ep_id vessel_of(ep_world *world, ep_id id)
{
    ep_entity_info info;
    ep_error error;
    while (ep_world_get_entity(world, id, NULL, &info, &error) && ep_text_after(info.frame, "i:") != NULL) {
        ep_parse_id(info.frame + 2, &id);
    }
    return id;
}

/// The tick of the warning for the entity's next burn, change of sphere or descent. One that is already nearer than
/// the warning is being warped through on purpose. `is_final` is false if the prediction just ran out there.
static int64_t next_warning(ep_world *world, ep_id id, ep_path *path, bool *is_final)
{
    ep_error error;
    bool has_path =
        id != 0 && ep_world_get_path(world, ep_id_as_text(vessel_of(world, id)).text, EP_MAX_TIME, path, &error);
    for (size_t i = 0; has_path && i < path->count; i++) {
        const ep_segment *segment = &path->segments[i];
        bool is_between_stars = ep_text_after(segment->frame, "u:") != NULL && i + 1 < path->count &&
                                ep_text_after(segment[1].frame, "u:") != NULL;
        bool is_event = segment->end == EP_END_BURN || segment->end == EP_END_DESCENT ||
                        (segment->end == EP_END_FRAME_CHANGE && !is_between_stars);
        int64_t tick = ep_instant_from_seconds(fmax(segment->end_time - WARNING, 0), ep_world_tick_hz(world)).tick;
        if ((is_event || segment->end == EP_END_LIMIT) && tick > ep_world_tick(world)) {
            *is_final = is_event;
            return tick;
        }
    }
    return EP_NEVER;
}

static void heed(ep_core *core, ep_id id, ep_path *path)
{
    bool is_final = false;
    int64_t tick = next_warning(core->world, id, path, &is_final);
    if (tick < core->order.drop) {
        core->order.drop = tick;
        core->order.is_final = is_final;
    }
}

int64_t ep_warp_limit(ep_core *core)
{
    ep_warp_order *order = &core->order;
    if (core->warp <= 1) {
        return EP_NEVER;
    }
    if (order->is_stale) {
        ep_path *path = EP_NEW(ep_path);
        *order = (ep_warp_order){order->rate, order->until, order->entity, order->until, .is_final = true};
        heed(core, order->entity, path);
        EP_EACH (session, &core->sessions) {
            if (order->rate == 1 && is_player(*session)) {
                heed(core, ep_world_player_entity(core->world, (*session)->claims.account), path);
            }
        }
        free(path);
    }
    return order->drop;
}

void ep_end_warp_if_due(ep_core *core)
{
    if (ep_world_tick(core->world) < ep_warp_limit(core)) {
        return;
    }
    if (core->order.is_final) {
        core->order = (ep_warp_order){1, EP_NEVER};
        EP_EACH (session, &core->sessions) {
            if (*session != NULL) {
                (*session)->wanted_warp = 1;
            }
        }
    }
    ep_review_warp(core);
}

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
             EP_ANY_NAME),
};
static const ep_schema SET = EP_SCHEMA(warp_params, SET_FIELDS);

static const ep_field REQUEST_FIELDS[] = {
    EP_FIELD(warp_params, rate, "The fastest that you will have the clock run.", .required = true, .min = 1,
             .max = EP_MAX_WARP),
};
static const ep_schema REQUEST = EP_SCHEMA(warp_params, REQUEST_FIELDS);

static cJSON *review(ep_core *core)
{
    ep_review_warp(core);
    cJSON *result = cJSON_CreateObject();
    ep_json_set_number(result, "rate", core->warp);
    ep_json_set_number(result, "tick", (double)ep_world_tick(core->world));
    return result;
}

static cJSON *set_warp(const ep_call *call)
{
    const warp_params *params = call->params;
    ep_warp_order order = {params->rate, EP_NEVER};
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
    call->core->order = order;
    return review(call->core);
}

static cJSON *request_warp(const ep_call *call)
{
    if (!ep_world_definition(call->world)->players.choose_warp || ep_is_playback(call->core)) {
        ep_error_set(call->error, EP_FORBIDDEN, "", "in this world only an admin sets the warp");
        return NULL;
    }
    call->session->wanted_warp = ((const warp_params *)call->params)->rate;
    return review(call->core);
}

const ep_query_type ep_warp_methods[] = {
    {"warp.set", "Sets how fast the clock runs. Returns the `rate`, and the `tick` from which it holds.",
     EP_ACCESS_ADMIN, &SET, set_warp},
    {"warp.request", "Asks for a warp, where the world lets players choose. Returns the same.", EP_ACCESS_PLAYER,
     &REQUEST, request_warp},
    {0},
};
