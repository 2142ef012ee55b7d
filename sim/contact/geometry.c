#include "sim/contact/geometry.h"

double ep_farthest_from_origin(const ep_placed_shape *placed)
{
    ep_vec3 centre = ep_unrotate(placed->orientation, placed->position);
    return ep_length(ep_add(ep_sizes_of(centre), placed->shape.half)) + placed->shape.radius;
}

ep_geometry ep_geometry_build(const ep_collider *colliders, size_t count, ep_arena *arena)
{
    ep_geometry geometry = {.colliders = ep_arena_copy(arena, colliders, count * sizeof *colliders), .count = count};
    ep_bounds *bounds = ep_allocate((count + 1) * sizeof *bounds);
    for (size_t i = 0; i < count; i++) {
        bounds[i] = ep_shape_bounds(&colliders[i].placed, EP_ZERO, 0);
        geometry.extent = ep_max(geometry.extent, ep_farthest_from_origin(&colliders[i].placed));
    }
    geometry.tree = ep_tree_build(bounds, count, arena);
    free(bounds);
    return geometry;
}
