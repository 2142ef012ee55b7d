#include "server/session/warp.h"

#include <math.h>

#include "epicycle/plan.h"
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
static double wanted_rate(const ep_context *context)
{
    const ep_players_def *rules = &ep_world_definition(context->world)->players;
    if (context->order.rate != 1 || !rules->choose_warp || context->player_count == 0 || context->node != NULL) {
        return context->order.rate;
    }
    double lowest = rules->max_warp > 0 ? rules->max_warp : EP_DEFAULT_PLAYER_WARP;
    EP_EACH (session, &context->sessions) {
        if (is_player(*session)) {
            lowest = fmin(lowest, (*session)->wanted_warp);
        }
    }
    return lowest;
}

void ep_repace(ep_context *context)
{
    bool is_held = ep_save_fault(context) != NULL || context->playback.is_stalled || context->has_time_ended;
    ep_pacing_change(&context->pacing, context->now, ep_world_tick(context->world), is_held ? 0 : context->warp);
}

void ep_review_warp(ep_context *context)
{
    context->order.is_stale = true;
    if (wanted_rate(context) != context->warp) {
        context->warp = wanted_rate(context);
        ep_repace(context);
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
static void heed(ep_context *context, ep_id entity, ep_warp_warning *warning)
{
    if (!ep_world_has_entity(context->world, entity)) {
        return;
    }
    ep_id vessel = vessel_of(context->world, entity);
    uint32_t revision = ep_world_revision(context->world, vessel);
    if (vessel != warning->vessel || revision != warning->revision || ep_generation(context) != warning->generation ||
        warning->tick <= ep_world_tick(context->world)) {
        *warning = (ep_warp_warning){.vessel = vessel, .revision = revision, .generation = ep_generation(context)};
        foresee(context->world, fmin(WARNING + FORESIGHT * fmax(context->warp, 1), EP_MAX_TIME), warning);
    }
    if (warning->tick < context->order.drop || (warning->tick == context->order.drop && warning->is_final)) {
        context->order.drop = warning->tick;
        context->order.is_final = warning->is_final;
    }
}

int64_t ep_warp_limit(ep_context *context)
{
    ep_warp_order *order = &context->order;
    if (context->warp == 1) {
        return EP_NEVER;
    }
    if (order->is_stale) {
        order->is_stale = false;
        order->drop = order->until;
        order->is_final = true;
        heed(context, order->entity, &order->warning);
        for (size_t number = 0; order->rate == 1 && number < context->sessions.count; number++) {
            ep_session *session = context->sessions.items[number];
            if (is_player(session)) {
                double counted = ep_work_counted(context);
                heed(context, ep_world_player_entity(context->world, session->claims.account), &session->warning);
                ep_charge_since(context, session, counted);
            }
        }
    }
    return order->drop;
}

int64_t ep_next_warp_check(const ep_context *context)
{
    if (context->warp == 1) {
        return EP_NEVER;
    }
    return context->order.is_stale ? ep_world_tick(context->world) + 1 : context->order.drop;
}

void ep_end_warp_if_due(ep_context *context, int64_t limit)
{
    if (!context->has_time_ended && !ep_is_playback(context) &&
        ep_world_tick(context->world) >= ep_last_tick(context->pacing.tick_hz)) {
        ep_log_line(context, "the world has come to the end of its time, at %g s, and stands still", EP_MAX_TIME);
        context->has_time_ended = true;
        ep_repace(context);
    }
    if (ep_world_tick(context->world) < limit) {
        return;
    }
    if (context->order.is_final) {
        context->order = (ep_warp_order){.rate = 1, .until = EP_NEVER};
        EP_EACH (session, &context->sessions) {
            if (*session != NULL) {
                (*session)->wanted_warp = 1;
            }
        }
    }
    ep_review_warp(context);
}
