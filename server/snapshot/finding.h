// One entity that a search has found.
#pragma once

#include "server/snapshot/history.h"
#include "sim/query/view.h"

typedef struct ep_finding {
    double distance;
    ep_id id;
    const ep_group *group; ///< NULL if it has no history, and so no client holds it.
    float extent;
    uint8_t place;
    bool is_in_cabin; ///< The viewer's own.
} ep_finding;

/// `history` is the entity's, or NULL. `cabin` is the host of the viewer's, or 0.
static inline ep_finding ep_finding_of(const ep_seen *seen, const ep_entity_history *history, ep_id cabin)
{
    return (ep_finding){.distance = seen->distance,
                        .id = seen->id,
                        .group = history != NULL ? history->group : NULL,
                        .extent = seen->extent,
                        .place = history != NULL ? history->place : 0,
                        .is_in_cabin = cabin != 0 && seen->host == cabin};
}

typedef EP_ARRAY(ep_finding) ep_finding_list;
