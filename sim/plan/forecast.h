// A ship's future, found by running the world's own rules on a copy of it.
#pragma once

#include "epicycle/plan.h"
#include "sim/lookup/lookup.h"

typedef struct ep_leg {
    ep_course course;
    ep_instant start, end;
    ep_segment_end reason;
    ep_id maneuver;
} ep_leg;

/// Its frames last until the universe is next trimmed.
typedef struct ep_forecast {
    EP_ARRAY(ep_leg) legs; ///< At least one. Its owner frees them.
    size_t first_free;     ///< The first leg after the last burn.
    bool is_queue_done;
} ep_forecast;

typedef struct ep_forecast_options {
    double duration;             ///< 0 to go on until the path settles.
    int *work;                   ///< Looks that may still be spent, shared by all the forecasts of one query.
    const ep_maneuver *proposed; ///< Flown as if they had been added to the queue.
    size_t proposed_count;
} ep_forecast_options;

ep_forecast ep_forecast_of(const ep_state *state, const ep_entity *entity, ep_forecast_options options);

/// Starts a query about the future of the entity that `reference` names, checking its duration too.
const ep_entity *ep_find_traveller(ep_world *world, const char *reference, double duration, ep_error *error);

/// `ep_world_get_path` as it would be with up to `EP_MAX_PLAN_BURNS` more burns queued. Their segments name no
/// maneuver.
bool ep_world_preview_path(ep_world *world, const char *entity, double duration, const ep_maneuver_add *burns,
                           size_t burn_count, ep_path *path, ep_error *error);

static inline const ep_leg *ep_last_leg(const ep_forecast *forecast)
{
    return &forecast->legs.items[forecast->legs.count - 1];
}

/// The leg in force at an instant, after any burn then. Past the end it is the last.
const ep_leg *ep_leg_at(const ep_forecast *forecast, ep_instant at);

/// Where a leg is at an instant, in any frame.
ep_point ep_leg_point(const ep_state *state, const ep_leg *leg, ep_frame *frame, ep_instant at);

/// The closest approach of two forecasts from `from` on, over the span that both cover.
ep_approach ep_approach_of(const ep_state *state, const ep_forecast *own, const ep_forecast *other, ep_instant from);

/// The forecast of an entity or a body, for `duration`.
ep_forecast ep_forecast_target(const ep_state *state, ep_target target, double duration, int *work);
