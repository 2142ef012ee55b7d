#include "sim/contact/neighbours.h"

#include "sim/contact/collide.h"

/// Metres per second by which legs can change a velocity once the pairs are found.
static const double LEEWAY = 2;

void ep_neighbours_free(ep_neighbours *near)
{
    ep_broad_phase_free(&near->broad);
    free(near->pieces.items);
    free(near->ends.items);
    free(near->ground.items);
    ep_keyed_list_free(&near->obstacles);
}

static ep_bounds swept(ep_bounds bounds, ep_vec3 shift, double margin)
{
    ep_vec3 skin = {margin, margin, margin};
    return (ep_bounds){.low = ep_sub(ep_add(bounds.low, ep_least(shift, EP_ZERO)), skin),
                       .high = ep_add(ep_add(bounds.high, ep_most(shift, EP_ZERO)), skin)};
}

/// With room for a step up and a step down.
EP_INLINE ep_bounds bounds_of_walker(const ep_rigid_body *rigid, ep_vec3 shift, double margin)
{
    const ep_placed_shape *placed = &rigid->placed;
    double skin = placed->shape.radius + margin;
    ep_vec3 middle = ep_add_scaled(ep_add_scaled(placed->position, rigid->up, -0.5 * rigid->legs.step), shift, 0.5);
    ep_vec3 half = ep_add_scaled((ep_vec3){skin, skin, skin}, ep_sizes_of(ep_axes_of(placed->orientation).y),
                                 placed->shape.half.y + 1.5 * rigid->legs.step);
    half = ep_add_scaled(half, ep_sizes_of(shift), 0.5);
    return (ep_bounds){.low = ep_sub(middle, half), .high = ep_add(middle, half)};
}

static ep_bounds bounds_of(const ep_rigid_body *rigid, double seconds)
{
    ep_vec3 shift = ep_scale(rigid->velocity, seconds);
    if (rigid->geometry != NULL) {
        return swept(ep_body_bounds(rigid), shift,
                     EP_CONTACT_MARGIN +
                         ep_min(ep_length(rigid->angular_velocity) * seconds, 2) * rigid->geometry->extent);
    }
    if (rigid->legs.length > 0) {
        return bounds_of_walker(rigid, shift, ep_max(EP_CONTACT_MARGIN, LEEWAY * seconds));
    }
    return ep_shape_bounds(&rigid->placed, shift, EP_CONTACT_MARGIN + ep_swing_of(rigid, seconds));
}

void ep_pair_bodies(ep_neighbours *near, const ep_scene *scene, double seconds)
{
    ep_broad_phase *broad = &near->broad;
    EP_RESERVE(&broad->proxies, scene->bodies.count + 1);
    broad->proxies.count = scene->bodies.count;
    near->has_static_bodies = false;
    for (size_t i = 0; i < scene->bodies.count; i++) {
        const ep_rigid_body *rigid = &scene->bodies.items[i];
        broad->proxies.items[i] = (ep_proxy){.bounds = bounds_of(rigid, seconds),
                                             .index = i,
                                             .is_passive = !ep_is_dynamic(rigid),
                                             .filter = rigid->filter};
        near->has_static_bodies |= !ep_is_dynamic(rigid);
    }
    ep_find_pairs(broad);
}

/// A piece that moves may come into the bounds from outside them.
static void gather(ep_pieces *pieces, const ep_rigid_body *rigid, ep_bounds bounds, const ep_rigid_body *obstacle,
                   double seconds)
{
    bounds = swept(bounds, ep_scale(ep_shift_at(obstacle, rigid->placed.position, seconds), -1), EP_CONTACT_MARGIN);
    ep_gather_pieces(obstacle, &bounds, pieces);
}

void ep_find_pieces(ep_neighbours *near, const ep_scene *scene, double seconds)
{
    const ep_rigid_body *bodies = scene->bodies.items;
    near->obstacles.count = near->pieces.count = 0;
    EP_EACH (pair, &near->broad.pairs) {
        size_t own = ep_is_dynamic(&bodies[pair->first]) ? pair->first : pair->second;
        size_t other = pair->first + pair->second - own;
        if (bodies[own].is_awake && !ep_is_dynamic(&bodies[other])) {
            EP_PUSH(&near->obstacles, (ep_keyed_id){.key = (double)own, .id = other});
        }
    }
    ep_keyed_sort(&near->obstacles);
    EP_RESERVE(&near->pieces, 1);
    EP_RESERVE(&near->ends, scene->bodies.count + 1);
    near->ends.count = scene->bodies.count;
    size_t next = 0;
    for (size_t i = 0; i < scene->bodies.count; i++) {
        for (; next < near->obstacles.count && near->obstacles.items[next].key == (double)i; next++) {
            gather(&near->pieces, &bodies[i], near->broad.proxies.items[i].bounds,
                   &bodies[near->obstacles.items[next].id], seconds);
        }
        near->ends.items[i] = near->pieces.count;
    }
}

ep_piece_span ep_pieces_along(ep_neighbours *near, const ep_scene *scene, size_t body, ep_vec3 moved, double seconds)
{
    if (!near->has_static_bodies) {
        return ep_pieces_near(near, body);
    }
    const ep_rigid_body *rigid = &scene->bodies.items[body];
    ep_bounds bounds = bounds_of_walker(rigid, moved, 0);
    const ep_bounds *foreseen = &near->broad.proxies.items[body].bounds;
    if (ep_is_zero(ep_most(ep_most(ep_sub(foreseen->low, bounds.low), ep_sub(bounds.high, foreseen->high)), EP_ZERO))) {
        return ep_pieces_near(near, body);
    }
    size_t start = near->pieces.count = near->ends.items[scene->bodies.count - 1];
    bounds = swept(bounds, EP_ZERO, EP_CONTACT_MARGIN);
    EP_EACH (proxy, &near->broad.proxies) {
        const ep_rigid_body *other = &scene->bodies.items[proxy->index];
        if (proxy->is_passive && ep_bounds_overlap(&proxy->bounds, &bounds) &&
            !ep_filter_passes_through(rigid->filter, other->filter)) {
            gather(&near->pieces, rigid, bounds, other, seconds);
        }
    }
    return (ep_piece_span){.items = near->pieces.items + start, .count = near->pieces.count - start};
}
