#include "sim/contact/pieces.h"

static ep_pose pose_of(const ep_rigid_body *rigid)
{
    return (ep_pose){.position = rigid->placed.position, .orientation = rigid->placed.orientation};
}

/// As the hull around an interior is.
static bool is_at_origin(const ep_rigid_body *rigid)
{
    ep_quat turn = rigid->placed.orientation;
    return ep_is_zero(rigid->placed.position) && ep_is_zero((ep_vec3){turn.x, turn.y, turn.z});
}

ep_bounds ep_body_bounds(const ep_rigid_body *rigid)
{
    if (rigid->geometry == NULL) {
        return ep_shape_bounds(&rigid->placed, EP_ZERO, 0);
    }
    ep_bounds own = rigid->geometry->tree.nodes[0].bounds;
    if (is_at_origin(rigid)) {
        return own;
    }
    ep_placed_shape box = ep_box_of_bounds(own);
    ep_pose pose = pose_of(rigid);
    box = ep_place_shape(&box, &pose);
    return ep_shape_bounds(&box, EP_ZERO, 0);
}

void ep_gather_pieces(const ep_rigid_body *rigid, const ep_bounds *bounds, ep_pieces *pieces)
{
    if (rigid->geometry == NULL) {
        EP_PUSH(pieces, (ep_piece){.placed = rigid->placed, .body = rigid});
        return;
    }
    bool is_placed = !is_at_origin(rigid);
    ep_pose pose = pose_of(rigid);
    ep_bounds local = is_placed ? ep_bounds_seen_from(*bounds, &pose) : *bounds;
    for (uint32_t cursor = 0, item; ep_tree_next(&rigid->geometry->tree, &local, &cursor, &item);) {
        const ep_collider *collider = &rigid->geometry->colliders[item];
        if (ep_is_solid(collider, rigid->open_doors)) {
            EP_PUSH(pieces,
                    (ep_piece){.placed = is_placed ? ep_place_shape(&collider->placed, &pose) : collider->placed,
                               .body = rigid});
        }
    }
}

bool ep_cast_at_body(ep_ray *ray, const ep_rigid_body *rigid)
{
    if (rigid->geometry == NULL) {
        return ep_cast_ray(ray, &rigid->placed);
    }
    ep_quat turn = rigid->placed.orientation;
    ep_ray local = {.origin = ep_unrotate(turn, ep_sub(ray->origin, rigid->placed.position)),
                    .direction = ep_unrotate(turn, ray->direction),
                    .length = ray->length};
    bool is_hit = false;
    for (uint32_t cursor = 0, item; ep_tree_next_along(&rigid->geometry->tree, &local, &cursor, &item);) {
        const ep_collider *collider = &rigid->geometry->colliders[item];
        is_hit |= ep_is_solid(collider, rigid->open_doors) && ep_cast_ray(&local, &collider->placed);
    }
    if (is_hit) {
        ray->length = local.length;
        ray->normal = ep_rotate(turn, local.normal);
    }
    return is_hit;
}
