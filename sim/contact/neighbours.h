// What each body that is awake could touch in a step.
#pragma once

#include "sim/contact/broad.h"
#include "sim/contact/pieces.h"

/// Empty when zeroed.
typedef struct ep_neighbours {
    ep_broad_phase broad;
    ep_pieces pieces;      ///< Of static bodies, for each body in turn.
    EP_ARRAY(size_t) ends; ///< For each body, where its pieces end.
    ep_keyed_list obstacles;
    bool has_static_bodies;
} ep_neighbours;

void ep_neighbours_free(ep_neighbours *near);

/// Fills in the broad phase's pairs.
void ep_pair_bodies(ep_neighbours *near, const ep_scene *scene, double seconds);

/// Then, once it is known which bodies are awake, their pieces.
void ep_find_pieces(ep_neighbours *near, const ep_scene *scene, double seconds);

static inline ep_piece_span ep_pieces_near(const ep_neighbours *near, size_t body)
{
    size_t start = body > 0 ? near->ends.items[body - 1] : 0;
    return (ep_piece_span){.items = near->pieces.items + start, .count = near->ends.items[body] - start};
}

/// The same for a body that goes `moved`, which may be farther than was foreseen. It lasts until the next such call.
ep_piece_span ep_pieces_along(ep_neighbours *near, const ep_scene *scene, size_t body, ep_vec3 moved, double seconds);
