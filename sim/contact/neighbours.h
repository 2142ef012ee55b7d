// What each body that is awake could touch in a step.
#pragma once

#include "sim/contact/broad.h"
#include "sim/contact/pieces.h"

/// The heightfield beneath a body's centre, at the start of a step.
typedef struct ep_ground_sample {
    double height;
    ep_vec3 normal; ///< Zero if it has not been sampled.
} ep_ground_sample;

/// Empty when zeroed.
typedef struct ep_neighbours {
    ep_broad_phase broad;
    ep_pieces pieces;      ///< Of static bodies, for each body in turn.
    EP_ARRAY(size_t) ends; ///< For each body, where its pieces end.
    ep_keyed_list obstacles;
    bool has_static_bodies;
    /// For the first so many bodies. Whoever can sample many faster than one by one fills it in, and a step empties it.
    EP_ARRAY(ep_ground_sample) ground;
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

/// The scene has a heightfield, and the step has not yet moved the body.
static inline ep_ground_sample ep_ground_beneath(const ep_neighbours *near, const ep_scene *scene, size_t body)
{
    if (body < near->ground.count && !ep_is_zero(near->ground.items[body].normal)) {
        return near->ground.items[body];
    }
    ep_ground_sample sample;
    sample.height = scene->heightfield.height(scene->heightfield.context, scene->bodies.items[body].placed.position,
                                              &sample.normal);
    return sample;
}
