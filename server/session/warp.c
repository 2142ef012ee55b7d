#include "server/session/warp.h"

#include <math.h>

#include "epicycle/plan.h"
#include "server/core/playback.h"
#include "server/rpc/methods.h"
#include "server/session/meter.h"
#include "server/session/saving.h"
#include "sim/base/error.h"
#include "sim/base/instant.h"
#include "sim/base/text.h"
#include "sim/query/entities.h"
#include "sim/query/net_state.h"
#include "sim/universe/schemas.h"
#include "sim/world/authority.h"

/// World seconds before an event at which a warp ends.
static const double WARNING = 10;

/// Wall seconds of the warp that a prediction looks ahead. It is made again when the clock gets there.
static const double FORESIGHT = 5;

static bool is_player(const ep_session *session)
{
    return session != NULL && session->account != NULL && session->claims.role == EP_ROLE_PLAYER;
}

/// An admin's rate rules, unless it is 1.
static double wanted_rate(const ep_core *core)
{
    const ep_players_def *rules = &ep_world_definition(core->world)->players;
    if (core->order.rate != 1 || !rules->choose_warp || core->player_count == 0) {
        return core->order.rate;
    }
    double lowest = rules->max_warp > 0 ? rules->max_warp : EP_DEFAULT_PLAYER_WARP;
    EP_EACH (session, &core->sessions) {
        lowest = is_player(*session) ? fmin(lowest, (*session)->wanted_warp) : lowest;
    }
    return lowest;
}

void ep_repace(ep_core *core)
{
    bool is_held = ep_core_fault(core) != NULL || core->playback.is_stalled || core->has_time_ended;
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
static ep_id vessel_of(const ep_world *world, ep_id id)
{
    while (ep_world_host_of(world, id) != 0) {
        id = ep_world_host_of(world, id);
    }
    return id;
}

/// Sets the tick of the warning for the vessel's next burn, change of sphere or descent. One that is already nearer
/// than the warning is being warped through on purpose.
static void foresee(ep_world *world, double duration, ep_warp_warning *warning)
{
    ep_path *path = EP_NEW(ep_path);
    ep_world_path_of(world, warning->vessel, duration, path);
    warning->tick = EP_NEVER;
    for (size_t i = 0; i < path->count && warning->tick == EP_NEVER; i++) {
        const ep_segment *segment = &path->segments[i];
        bool is_between_stars = ep_text_after(segment->frame, "u:") != NULL && i + 1 < path->count &&
                                ep_text_after(segment[1].frame, "u:") != NULL;
        warning->is_final = segment->end == EP_END_BURN || segment->end == EP_END_DESCENT ||
                            (segment->end == EP_END_FRAME_CHANGE && !is_between_stars);
        bool runs_out = segment->end == EP_END_LIMIT || segment->end == EP_END_DURATION;
        // Where it runs out, the clock stops a tick sooner, so that an event just beyond still has its warning ahead.
        int64_t tick =
            ep_instant_from_seconds(fmax(segment->end_time - WARNING, 0), ep_world_tick_hz(world)).tick - runs_out;
        if ((warning->is_final || runs_out) && tick > ep_world_tick(world)) {
            warning->tick = tick;
        }
    }
    free(path);
}

/// Predicts only if the vessel has changed, so a command costs the others nothing.
static void heed(ep_core *core, ep_id entity, ep_warp_warning *warning)
{
    if (!ep_world_has_entity(core->world, entity)) {
        return;
    }
    ep_id vessel = vessel_of(core->world, entity);
    uint32_t revision = ep_world_revisions(core->world)[vessel % EP_REVISIONS];
    if (vessel != warning->vessel || revision != warning->revision || core->generation != warning->generation ||
        warning->tick <= ep_world_tick(core->world)) {
        *warning = (ep_warp_warning){.vessel = vessel, .revision = revision, .generation = core->generation};
        foresee(core->world, fmin(WARNING + FORESIGHT * fmax(core->warp, 1), EP_MAX_TIME), warning);
    }
    if (warning->tick < core->order.drop || (warning->tick == core->order.drop && warning->is_final)) {
        core->order.drop = warning->tick;
        core->order.is_final = warning->is_final;
    }
}

int64_t ep_warp_limit(ep_core *core)
{
    ep_warp_order *order = &core->order;
    if (core->warp == 1) {
        return EP_NEVER;
    }
    if (order->is_stale) {
        order->is_stale = false;
        order->drop = order->until;
        order->is_final = true;
        heed(core, order->entity, &order->warning);
        for (size_t number = 0; order->rate == 1 && number < core->sessions.count; number++) {
            ep_session *session = core->sessions.items[number];
            if (is_player(session)) {
                double counted = ep_work_counted(core);
                heed(core, ep_world_player_entity(core->world, session->claims.account), &session->warning);
                ep_charge_since(core, session, counted);
            }
        }
    }
    return order->drop;
}

int64_t ep_next_warp_check(const ep_core *core)
{
    if (core->warp == 1) {
        return EP_NEVER;
    }
    return core->order.is_stale ? ep_world_tick(core->world) + 1 : core->order.drop;
}

void ep_end_warp_if_due(ep_core *core, int64_t limit)
{
    if (!core->has_time_ended && !ep_is_playback(core) &&
        ep_world_tick(core->world) >= ep_last_tick(core->pacing.tick_hz)) {
        ep_log_line(core, "the world has come to the end of its time, at %g s, and stands still", EP_MAX_TIME);
        core->has_time_ended = true;
        ep_repace(core);
    }
    if (ep_world_tick(core->world) < limit) {
        return;
    }
    if (core->order.is_final) {
        core->order = (ep_warp_order){.rate = 1, .until = EP_NEVER};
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
             EP_AN_ENTITY),
};
static const ep_schema SET = EP_SCHEMA(warp_params, SET_FIELDS);

static const ep_field REQUEST_FIELDS[] = {
    EP_FIELD(warp_params, rate, "The fastest that you will have the clock run. The world's `max_warp` bounds it.",
             .required = true, .min = 1, .max = EP_MAX_WARP),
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
    // Whoever pauses a world may be about to copy it.
    ep_promise_present(call->core);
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

const ep_server_method ep_warp_methods[] = {
    {"warp.set", "Sets how fast the clock runs. Returns the `rate`, and the `tick` from which it holds.",
     EP_ACCESS_ADMIN, &SET, set_warp},
    {"warp.request", "Asks for a warp, where the world lets players choose. Returns the same.", EP_ACCESS_PLAYER,
     &REQUEST, request_warp},
    {0},
};
