#include "proto/client/succession.h"

#include "sim/math/vector.h"

#include <string.h>

/// Wall seconds: a little more than the picture runs behind.
static const double FILLING_TIME = 0.15;
/// Metres. A greater difference is a teleport, and is not smoothed.
static const double MOST_ERROR = 20;

void ep_succession_begin(ep_succession *succession, const ep_replica *shown)
{
    ep_replica_destroy(succession->successor);
    ep_replica *next = ep_replica_create(shown->tick_hz, shown->now);
    // All nodes share one clock, so the estimate of it is kept.
    next->clock = shown->clock;
    next->head = (ep_packet_head){
        .tick = shown->head.tick, .warp = shown->head.warp, .round_trip_ms = shown->head.round_trip_ms};
    next->head_at = shown->head_at;
    next->is_unseen = shown->is_unseen;
    *succession = (ep_succession){.successor = next, .passed_input = shown->head.input};
}

void ep_succession_keep_up(ep_succession *succession, const ep_replica *shown)
{
    ep_replica *next = succession->successor;
    ep_replica_set_now(next, shown->now);
    EP_EACH (pending, &shown->inputs) {
        if (ep_is_newer(pending->number, succession->passed_input)) {
            succession->passed_input = pending->number;
            ep_replica_input(next, &pending->input);
        }
    }
    if (succession->first_packet_at == 0 && next->received != 0) {
        succession->first_packet_at = next->now;
    }
}

bool ep_succession_is_ready(const ep_succession *succession)
{
    return succession->first_packet_at != 0 && succession->successor->now >= succession->first_packet_at + FILLING_TIME;
}

static void smooth_entities(ep_replica *next, const ep_replica *shown)
{
    EP_EACH (item, &next->entities) {
        ep_replica_entity *entity = *item;
        ep_sighting before;
        ep_sighting after;
        entity->error_frame = NULL;
        if (ep_replica_get(next, entity->id, NULL, &after) && ep_replica_get(shown, entity->id, after.frame, &before) &&
            ep_distance(before.pose.position, after.pose.position) < MOST_ERROR) {
            entity->error_frame = ep_map_get(&next->frames_by_id, after.frame);
            entity->error = ep_sub(before.pose.position, after.pose.position);
            entity->error_at = next->now;
        }
    }
}

/// Asking about an entity puts it last among the successor's corrections.
static void smooth_predictions(ep_replica *next, ep_replica *shown)
{
    for (size_t i = 0; i < shown->predictor.corrections.count; i++) {
        ep_id id = shown->predictor.corrections.items[i].entity;
        ep_sighting before;
        ep_sighting after;
        if (ep_replica_predict(shown, id, &before) && ep_replica_predict(next, id, &after) &&
            strcmp(before.frame, after.frame) == 0 &&
            ep_distance(before.pose.position, after.pose.position) < MOST_ERROR) {
            next->predictor.corrections.items[next->predictor.corrections.count - 1] =
                (ep_correction){.entity = id,
                                .shown = after,
                                .error = ep_sub(before.pose.position, after.pose.position),
                                .at = next->now};
        }
    }
}

void ep_succession_finish(ep_succession *succession, ep_replica *shown)
{
    ep_replica *next = succession->successor;
    ep_succession_keep_up(succession, shown);
    smooth_entities(next, shown);
    smooth_predictions(next, shown);
    ep_replica past = *shown;
    *shown = *next;
    *next = past;
    ep_replica_destroy(next);
    *succession = (ep_succession){0};
}
