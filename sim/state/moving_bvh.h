// Proxies that move in nearly straight lines, in trees of moving boxes.
//
// A box is split only when a search first enters it, so the cost of a new tree is spread over its searches, and the
// parts that nobody looks at cost next to nothing. Boxes divide by velocity too, so a convoy stays in tight ones.
#pragma once

#include "sim/base/memory.h"
#include "sim/orbit/conic.h"

/// Times are seconds since the tree began.
typedef struct ep_proxy_sphere {
    ep_point point; ///< At time 0.
    double radius;
    double pull; ///< The proxy grows as far as this acceleration could carry it, from `lead` seconds before time 0.
    ep_id id;
    size_t serial; ///< How many were added before it.
} ep_proxy_sphere;

typedef struct ep_bvh_node {
    ep_point middle, half;
    double radius, pull; ///< The greatest of its proxies'.
    size_t first, count;
    size_t parts; ///< The index of the first of its two parts, or 0 if it is whole.
} ep_bvh_node;

/// Empty when zeroed.
typedef struct ep_moving_bvh {
    double lead;
    double lifetime; ///< For which the boxes are shaped. They hold their proxies for longer, but ever more loosely.
    size_t work;     ///< Boxes and proxies that searches have looked at.
    EP_ARRAY(ep_proxy_sphere) proxies;
    EP_ARRAY(bool) is_gone; ///< By serial. Whoever owns the tree sets these.
    EP_ARRAY(ep_bvh_node) boxes;
    EP_ARRAY(size_t) roots; ///< Boxes that between them hold all but the newest proxies.
} ep_moving_bvh;

/// `distance` is how near their centres come, and `radius` is the proxy's by the end. Returns true to end a search.
typedef bool ep_proxy_visitor(void *context, const ep_proxy_sphere *proxy, double distance, double radius);

/// A proxy that moves in a straight line between two times.
typedef struct ep_sweep {
    ep_point point; ///< At time 0.
    double from, until;
    double radius; ///< The visitor may shrink it.
    ep_proxy_visitor *visit;
    void *context;
    bool favours_newest; ///< Try the latest proxies first, rather than the largest tree.
} ep_sweep;

/// Empties the tree, and keeps its memory.
void ep_bvh_restart(ep_moving_bvh *bvh, double lead, double lifetime);
void ep_bvh_free(ep_moving_bvh *bvh);

/// Returns the proxy's serial.
size_t ep_bvh_add(ep_moving_bvh *bvh, ep_proxy_sphere proxy);

/// Visits the proxies that the sweep touches, the nearer boxes first. Says whether the visitor ended the search.
bool ep_bvh_sweep(ep_moving_bvh *bvh, const ep_sweep *sweep);
