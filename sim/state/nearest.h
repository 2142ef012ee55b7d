// Choosing the nearest few of many entities, without sorting them all.
#pragma once

#include "epicycle/types.h"
#include "sim/base/keyed_sort.h"

typedef struct ep_nearest {
    ep_keyed_list *ranking; ///< Of ids by distance. It starts empty.
    size_t limit;
    double horizon;                          ///< Nothing farther can be among the nearest.
    bool (*admits)(void *context, ep_id id); ///< Unless it is NULL, it may refuse any that is within the horizon.
    void *context;
} ep_nearest;

/// Leaves the nearest so far in the ranking, in order.
static inline void ep_nearest_settle(ep_nearest *nearest)
{
    ep_keyed_sort(nearest->ranking);
    if (nearest->limit > 0 && nearest->ranking->count >= nearest->limit) {
        nearest->ranking->count = nearest->limit;
        nearest->horizon = nearest->ranking->items[nearest->limit - 1].key;
    }
}

static inline void ep_nearest_offer(ep_nearest *nearest, ep_id id, double distance)
{
    if (nearest->limit > 0 && distance <= nearest->horizon &&
        (nearest->admits == NULL || nearest->admits(nearest->context, id))) {
        EP_PUSH(nearest->ranking, (ep_keyed_id){.key = distance, .id = id});
        if (nearest->ranking->count > nearest->limit + nearest->limit / 2) {
            ep_nearest_settle(nearest);
        }
    }
}
