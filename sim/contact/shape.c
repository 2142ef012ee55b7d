#include "sim/contact/shape.h"
#include "sim/base/assert.h"
#include "sim/contact/mesh.h"

ep_vec3 ep_shape_inertia(ep_shape shape)
{
    if (shape.polytope != NULL) {
        return ep_polytope_inertia(shape.polytope);
    }
    ep_vec3 square = ep_multiply(shape.half, shape.half);
    if (ep_is_box(shape)) {
        return ep_scale((ep_vec3){square.y + square.z, square.x + square.z, square.x + square.y}, 1.0 / 3);
    }
    // A cylinder, and two half balls that together have this share of the mass.
    double r = shape.radius;
    double ends = 2 * r / (2 * r + 3 * shape.half.y);
    double across = (1 - ends) * (r * r / 4 + square.y / 3) + ends * (0.4 * r * r + square.y + 0.75 * r * shape.half.y);
    return (ep_vec3){across, r * r * (0.5 - 0.1 * ends), across};
}

ep_placed_shape ep_place_shape(const ep_placed_shape *placed, const ep_pose *pose)
{
    return (ep_placed_shape){.shape = placed->shape,
                             .position = ep_add(pose->position, ep_rotate(pose->orientation, placed->position)),
                             .orientation = ep_compose(pose->orientation, placed->orientation)};
}

ep_bounds ep_bounds_seen_from(ep_bounds bounds, const ep_pose *pose)
{
    ep_placed_shape box = ep_box_of_bounds(bounds);
    box.position = ep_unrotate(pose->orientation, ep_sub(box.position, pose->position));
    box.orientation = ep_inverse(pose->orientation);
    return ep_shape_bounds(&box, EP_ZERO, 0);
}

double ep_shape_extent(const ep_placed_shape *placed, ep_vec3 direction)
{
    const ep_polytope *polytope = placed->shape.polytope;
    ep_vec3 local = ep_unrotate(placed->orientation, direction);
    if (polytope == NULL) {
        ep_vec3 parts = ep_multiply(local, placed->shape.half);
        return fabs(parts.x) + fabs(parts.y) + fabs(parts.z) + placed->shape.radius;
    }
    double extent = -INFINITY;
    for (int i = 0; i < polytope->vertex_count; i++) {
        extent = ep_max(extent, ep_dot(polytope->vertices[i], local));
    }
    return extent;
}

ep_vec3 ep_face_toward(const ep_placed_shape *placed, ep_vec3 direction)
{
    if (ep_is_round(placed->shape)) {
        return direction;
    }
    const ep_polytope *polytope = placed->shape.polytope;
    ep_vec3 local = ep_unrotate(placed->orientation, direction);
    if (polytope == NULL) {
        return ep_rotate(placed->orientation, ep_axis_toward(local));
    }
    const ep_face *best = polytope->faces;
    for (const ep_face *face = best + 1; face < polytope->faces + polytope->face_count; face++) {
        if (ep_dot(face->normal, local) > ep_dot(best->normal, local)) {
            best = face;
        }
    }
    return ep_rotate(placed->orientation, best->normal);
}

bool ep_box_contains(const ep_placed_shape *box, ep_vec3 point, double margin)
{
    assert(ep_is_box(box->shape));
    ep_vec3 local = ep_unrotate(box->orientation, ep_sub(point, box->position));
    ep_vec3 half = box->shape.half;
    return fabs(local.x) <= half.x + margin && fabs(local.y) <= half.y + margin && fabs(local.z) <= half.z + margin;
}

EP_INLINE bool enters_box(ep_ray *ray, ep_vec3 half)
{
    double entry = -1;
    double exit = ray->length;
    ep_vec3 normal = EP_ZERO;
    EP_UNROLLED (int axis = 0; axis < 3; axis++) {
        double start = ep_part(ray->origin, axis);
        double rate = ep_part(ray->direction, axis);
        double face = copysign(ep_part(half, axis), rate);
        if (rate == 0) {
            exit = fabs(start) <= fabs(face) ? exit : -1;
            continue;
        }
        if ((-face - start) / rate > entry) {
            entry = (-face - start) / rate;
            normal = ep_scale(ep_axis(axis), rate > 0 ? -1 : 1);
        }
        exit = ep_min(exit, (face - start) / rate);
    }
    if (entry < 0 || entry > exit) {
        return false;
    }
    ray->length = entry;
    ray->normal = normal;
    return true;
}

/// The first multiple of `heading` that takes `start` to `radius` from the origin, or -1.
static double entry_to_ball(ep_vec3 start, ep_vec3 heading, double radius)
{
    double speed = ep_length(heading);
    double miss = ep_length(ep_flatten(start, ep_unit(heading)));
    return speed > 0 && miss <= radius
               ? (-ep_dot(start, ep_unit(heading)) - sqrt((radius - miss) * (radius + miss))) / speed
               : -1;
}

static ep_vec3 from_segment(ep_vec3 point, double half)
{
    return (ep_vec3){point.x, point.y - ep_clamp(point.y, -half, half), point.z};
}

static bool enters_capsule(ep_ray *ray, ep_shape shape)
{
    if (ep_length(from_segment(ray->origin, shape.half.y)) < shape.radius) {
        return false;
    }
    double side = entry_to_ball(ep_flatten(ray->origin, EP_UP), ep_flatten(ray->direction, EP_UP), shape.radius);
    const double entries[] = {fabs(ray->origin.y + side * ray->direction.y) <= shape.half.y ? side : -1,
                              entry_to_ball(ep_sub(ray->origin, shape.half), ray->direction, shape.radius),
                              entry_to_ball(ep_add(ray->origin, shape.half), ray->direction, shape.radius)};
    bool is_hit = false;
    for (int i = 0; i < 3; i++) {
        if (entries[i] >= 0 && entries[i] <= ray->length) {
            ray->length = entries[i];
            ray->normal = ep_unit(from_segment(ep_add_scaled(ray->origin, ray->direction, entries[i]), shape.half.y));
            is_hit = true;
        }
    }
    return is_hit;
}

/// A point that is a hair outside still counts, so that no ray passes between two polygons of a mesh.
static bool enters_polygon(ep_ray *ray, const ep_polytope *flat)
{
    // Merging may have moved the sides of each by twice what counts as flat.
    static const double HAIR = 4 * EP_FLAT;
    const ep_face *face = &flat->faces[ep_dot(flat->faces[0].normal, ray->direction) > 0];
    double rate = ep_dot(face->normal, ray->direction);
    double distance = rate < 0 ? (face->offset - ep_dot(face->normal, ray->origin)) / rate : -1;
    if (distance < 0 || distance > ray->length) {
        return false;
    }
    ep_vec3 point = ep_add_scaled(ray->origin, ray->direction, distance);
    for (int i = 0; i < flat->vertex_count; i++) {
        ep_vec3 side = ep_sub(flat->vertices[flat->edges[i].ends[1]], flat->vertices[i]);
        if (ep_dot(ep_cross(side, ep_sub(point, flat->vertices[i])), flat->faces[0].normal) < -HAIR * ep_length(side)) {
            return false;
        }
    }
    ray->length = distance;
    ray->normal = face->normal;
    return true;
}

static bool enters_polytope(ep_ray *ray, const ep_polytope *polytope)
{
    double entry = -1;
    double exit = ray->length;
    ep_vec3 normal = EP_ZERO;
    for (const ep_face *face = polytope->faces; face < polytope->faces + polytope->face_count; face++) {
        double depth = face->offset - ep_dot(face->normal, ray->origin);
        double rate = ep_dot(face->normal, ray->direction);
        if (rate < 0 && depth / rate > entry) {
            entry = depth / rate;
            normal = face->normal;
        } else if (rate > 0) {
            exit = ep_min(exit, depth / rate);
        } else if (rate == 0 && depth < 0) {
            return false;
        }
    }
    if (entry < 0 || entry > exit) {
        return false;
    }
    ray->length = entry;
    ray->normal = normal;
    return true;
}

static bool enters(ep_ray *ray, const ep_shape *shape)
{
    if (shape->polytope != NULL) {
        return ep_is_flat(shape->polytope) ? enters_polygon(ray, shape->polytope)
                                           : enters_polytope(ray, shape->polytope);
    }
    return ep_is_round(*shape) ? enters_capsule(ray, *shape) : enters_box(ray, shape->half);
}

bool ep_cast_ray(ep_ray *ray, const ep_placed_shape *placed)
{
    ep_ray local = {.origin = ep_unrotate(placed->orientation, ep_sub(ray->origin, placed->position)),
                    .direction = ep_unrotate(placed->orientation, ray->direction),
                    .length = ray->length};
    if (!enters(&local, &placed->shape)) {
        return false;
    }
    ray->length = local.length;
    ray->normal = ep_rotate(placed->orientation, local.normal);
    return true;
}
