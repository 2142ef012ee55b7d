#include "sim/rules/hull_pieces.h"

#include "sim/state/workspace.h"

static void list_bolted(const ep_entity *hull, ep_entities *props)
{
    if (hull->interior == NULL) {
        return;
    }
    EP_LIST_EACH (member, &ep_occupants_of(&hull->interior->frame)->members) {
        ep_entity *guest = ep_entity_of(member);
        if (guest->motion == EP_MOTION_BOLTED) {
            EP_PUSH(props, guest);
        } else if (ep_is_hull(guest)) {
            list_bolted(guest, props);
        }
    }
}

/// What is bolted aboard is as solid as the hull.
static void add_bolted(ep_scene_builder *builder, const ep_entity *hull, const ep_bounds *bounds)
{
    ep_entities *props = &builder->things;
    list_bolted(hull, props);
    size_t kept = 0;
    EP_EACH (prop, props) {
        ep_vec3 position = ep_pose_in(builder->state, *prop, &hull->interior->frame).position;
        ep_placed_shape ball = {
            .shape.radius = ep_entity_extent(*prop), .position = position, .orientation = EP_IDENTITY};
        ep_bounds own = ep_shape_bounds(&ball, EP_ZERO, 0);
        if (ep_bounds_overlap(&own, bounds)) {
            props->items[kept++] = *prop;
        }
    }
    props->count = kept;
    ep_sort_by_id(props);
    EP_EACH (prop, props) {
        EP_PUSH(&builder->scene.bodies,
                ep_rigid_body_of(*prop, ep_pose_in(builder->state, *prop, &hull->interior->frame)));
    }
}

const ep_pieces *ep_hull_pieces(ep_scene_builder *builder, const ep_entity *hull, ep_bounds bounds)
{
    ep_pieces *pieces = &builder->workspace->pieces;
    pieces->count = 0;
    ep_add_hull(builder, hull, EP_REST_POSE);
    add_bolted(builder, hull, &bounds);
    EP_EACH (rigid, &builder->scene.bodies) {
        ep_gather_pieces(rigid, &bounds, pieces);
    }
    return pieces;
}
