#include "server/cluster/shared_clock.h"

#include "proto/json/value.h"
#include "server/session/warp.h"
#include "sim/base/instant.h"

#include <math.h>

/// Wall seconds between turns of a paused world that is behind the tick at which the others stopped.
static const double CATCH_UP_INTERVAL = 0.001;

double ep_watch_shared_clock(ep_context *context)
{
    ep_node *node = context->node;
    int64_t tick = ep_world_tick(context->world);
    if (context->order.rate != node->rate || context->order.until != node->until) {
        // The directory ends a warp at its time by itself.
        bool has_run_out = node->until <= tick && context->order.rate == 1 && context->order.until == EP_NEVER;
        node->must_set_clock |= !has_run_out;
        node->wants_exchange |= !has_run_out;
        node->rate = context->order.rate;
        node->until = context->order.until;
    }
    bool is_behind = context->pacing.rate == 0 && context->pacing.anchor_tick > tick;
    return is_behind ? context->now + CATCH_UP_INTERVAL : INFINITY;
}

void ep_write_clock_order(ep_context *context, cJSON *request)
{
    ep_node *node = context->node;
    node->is_setting_clock = node->must_set_clock;
    node->must_set_clock = false;
    if (node->is_setting_clock) {
        cJSON *clock = ep_json_set(request, "clock", cJSON_CreateObject());
        ep_json_set_number(clock, "rate", node->rate);
        ep_json_set_number(clock, "until", node->until != EP_NEVER ? (double)node->until : NAN);
    }
}

/// The directory read its clock at some moment of the exchange, so the pacing moves only if it is outside what that
/// allows.
static void align(ep_context *context, double tick, bool is_new_rate)
{
    ep_pacing *pacing = &context->pacing;
    double ticks_a_second = pacing->rate * pacing->tick_hz;
    double own = (double)pacing->anchor_tick + (context->now - pacing->anchor) * ticks_a_second;
    double latest = tick + (context->now - context->node->exchanged_at) * ticks_a_second;
    if (is_new_rate || own < tick || own > latest) {
        double wanted = fmin(is_new_rate || own < tick ? tick : latest, (double)ep_last_tick(pacing->tick_hz));
        pacing->anchor_tick = (int64_t)wanted;
        pacing->anchor = context->now - (ticks_a_second > 0 ? fmod(wanted, 1) / ticks_a_second : 0);
    }
}

void ep_follow_shared_clock(ep_context *context, const cJSON *clock)
{
    ep_node *node = context->node;
    double tick = ep_json_get_number(clock, "tick");
    double rate = ep_json_get_number(clock, "rate");
    double end = ep_json_get_number(clock, "until");
    int64_t until = end >= 0 && end < 0x1p62 ? (int64_t)end : EP_NEVER;
    node->must_set_clock |= clock == NULL && node->is_setting_clock;
    if (node->must_set_clock || !(tick >= 0 && rate >= 0 && rate <= EP_MAX_WARP) ||
        until <= ep_world_tick(context->world)) {
        return;
    }
    bool is_new_rate = rate != node->rate;
    if (is_new_rate || until != node->until) {
        node->rate = rate;
        node->until = until;
        context->order = (ep_warp_order){.rate = rate, .until = until};
        ep_review_warp(context);
    }
    if (ep_save_fault(context) == NULL && !context->has_time_ended) {
        align(context, tick, is_new_rate);
    }
}
