// Events by distance: shots and hits within the budget, and all others for a watch that chose a range.
#pragma once

#include "server/replication/event_batch.h"
#include "sim/state/point_tree.h"

/// The events of a batch that are in one system or sector.
typedef struct ep_event_tree {
    const ep_frame *top;
    size_t root;
} ep_event_tree;

/// Room that is kept from batch to batch. Empty when zeroed.
typedef struct ep_nearby_events {
    ep_point_trees points;
    EP_ARRAY(ep_event_tree) trees;
    EP_ARRAY(const ep_located_event *) by_top;
    ep_listener_list listeners;
    ep_keyed_list ranking;
} ep_nearby_events;

/// Picks them for each listener that is near any, and returns how many listeners searched. Whatever a connection is
/// party to must have been picked already, since that has the first call on its budget.
size_t ep_pick_nearby_events(ep_nearby_events *nearby, ep_event_batch *batch, ep_audience *audience,
                             ep_context *context);

void ep_nearby_events_free(ep_nearby_events *nearby);
