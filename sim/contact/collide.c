#include "sim/contact/collide.h"

#include "sim/base/assert.h"
#include "sim/contact/boxes.h"
#include "sim/contact/convex.h"

enum {
    BISECTIONS = 24,
    ADVANCES = 16
};

/// A cosine. Directions as near as this are taken to be the same.
static const double ALIGNED = 0.999;

EP_INLINE ep_line line_of(const ep_placed_shape *round)
{
    return (ep_line){.middle = round->position,
                     .half = ep_scale(ep_axes_of(round->orientation).y, round->shape.half.y)};
}

static void collide_rounds(ep_manifold *manifold, const ep_placed_shape *first, const ep_placed_shape *second,
                           double margin)
{
    ep_line a = line_of(first);
    ep_line b = line_of(second);
    ep_vec3 nearest = ep_line_nearest_to(a, b);
    ep_vec3 gap = ep_sub(ep_line_nearest(b, nearest), nearest);
    double radii = first->shape.radius + second->shape.radius;
    ep_manifold_start(manifold, ep_length(gap) > 1e-9 ? ep_unit(gap) : ep_rotate(first->orientation, EP_RIGHT),
                      ep_length(gap) - radii);
    if (manifold->separation > margin) {
        return;
    }

    // Capsules side by side touch along a line, and need both of its ends to lie still.
    ep_vec3 ends[] = {ep_line_nearest(a, ep_sub(b.middle, b.half)), ep_line_nearest(a, ep_add(b.middle, b.half))};
    bool is_beside =
        fabs(ep_dot(ep_unit(a.half), ep_unit(b.half))) > ALIGNED && ep_distance(ends[0], ends[1]) > EP_CONTACT_MARGIN;
    for (int i = 0; i <= is_beside; i++) {
        ep_vec3 point = is_beside ? ends[i] : nearest;
        double separation = ep_dot(ep_sub(ep_line_nearest(b, point), point), manifold->normal) - radii;
        ep_manifold_add(manifold, ep_add_scaled(point, manifold->normal, first->shape.radius + separation / 2),
                        separation, margin);
    }
}

/// The distance of a point outside a box at the origin, negative within it, and the direction in which that grows.
EP_INLINE double distance_from_box(ep_vec3 half, ep_vec3 point, ep_vec3 *outward)
{
    ep_vec3 beyond = ep_sub(ep_sizes_of(point), half);
    ep_vec3 outside = {ep_max(beyond.x, 0), ep_max(beyond.y, 0), ep_max(beyond.z, 0)};
    // Over a face the direction is an axis, which takes no square root.
    bool is_past_edge = (beyond.x > 0) + (beyond.y > 0) + (beyond.z > 0) > 1;
    ep_vec3 way = is_past_edge ? ep_unit(outside) : ep_axis(ep_largest_axis(beyond));
    *outward = (ep_vec3){copysign(way.x, point.x), copysign(way.y, point.y), copysign(way.z, point.z)};
    return ep_dot(beyond, way);
}

/// Whether the distance from the box falls along the line, at this part of it.
EP_INLINE bool nears_box(ep_vec3 half, ep_line line, double part)
{
    ep_vec3 point = ep_add_scaled(line.middle, line.half, part);
    ep_vec3 beyond = ep_sub(ep_sizes_of(point), half);
    ep_vec3 outside = {ep_max(beyond.x, 0), ep_max(beyond.y, 0), ep_max(beyond.z, 0)};
    ep_vec3 way = ep_is_zero(outside) ? ep_axis(ep_largest_axis(beyond)) : outside;
    ep_vec3 outward = {copysign(way.x, point.x), copysign(way.y, point.y), copysign(way.z, point.z)};
    return ep_dot(outward, line.half) < 0;
}

/// The distance is convex along the line, so its slope changes sign at most once.
EP_INLINE ep_vec3 nearest_to_box(ep_vec3 half, ep_line line)
{
    double low = nears_box(half, line, 1) ? 1 : -1;
    double high = nears_box(half, line, -1) ? 1 : -1;
    for (int i = 0; i < BISECTIONS && low < high; i++) {
        double middle = (low + high) / 2;
        if (nears_box(half, line, middle)) {
            low = middle;
        } else {
            high = middle;
        }
    }
    return ep_add_scaled(line.middle, line.half, (low + high) / 2);
}

/// The parts of a line, from -1 to 1, between which it is over the faces of this axis. False if it never is.
EP_INLINE bool over_face(ep_vec3 half, ep_line line, int axis, double parts[2])
{
    parts[0] = -1;
    parts[1] = 1;
    for (int i = 1; i < 3; i++) {
        double middle = ep_part(line.middle, (axis + i) % 3);
        double rate = ep_part(line.half, (axis + i) % 3);
        double limit = copysign(ep_part(half, (axis + i) % 3), rate);
        if (rate != 0) {
            parts[0] = ep_max(parts[0], (-limit - middle) / rate);
            parts[1] = ep_min(parts[1], (limit - middle) / rate);
        } else if (fabs(middle) > fabs(limit)) {
            return false;
        }
    }
    return (parts[1] - parts[0]) * ep_length(line.half) > EP_CONTACT_MARGIN;
}

/// For a line that runs into a box: the shortest way to take all of it out, and how far that is, negative.
EP_INLINE double way_out(ep_vec3 half, ep_line line, ep_vec3 *outward)
{
    ep_vec3 gaps = ep_sub(ep_sizes_of(line.middle), ep_add(half, ep_sizes_of(line.half)));
    int axis = ep_largest_axis(gaps);
    *outward = ep_scale(ep_axis(axis), copysign(1, ep_part(line.middle, axis)));
    return ep_part(gaps, axis);
}

/// All in the box's own coordinates.
EP_INLINE void collide_in_box(ep_manifold *manifold, ep_vec3 half, ep_line line, double radius, double margin,
                              double aligned)
{
    manifold->count = 0;
    ep_vec3 nearest = nearest_to_box(half, line);
    double distance = distance_from_box(half, nearest, &manifold->normal);
    manifold->separation = (distance < 0 ? way_out(half, line, &manifold->normal) : distance) - radius;
    int axis = ep_largest_axis(ep_sizes_of(manifold->normal));
    double parts[2];
    if (fabs(ep_part(manifold->normal, axis)) < aligned || !over_face(half, line, axis, parts)) {
        ep_manifold_add(manifold, ep_add_scaled(nearest, manifold->normal, -radius - manifold->separation / 2),
                        manifold->separation, margin);
        return;
    }
    manifold->normal = ep_scale(ep_axis(axis), copysign(1, ep_part(manifold->normal, axis)));
    for (int i = 0; i < 2; i++) {
        ep_vec3 point = ep_add_scaled(line.middle, line.half, parts[i]);
        double separation = ep_dot(point, manifold->normal) - ep_part(half, axis) - radius;
        ep_manifold_add(manifold, ep_add_scaled(point, manifold->normal, -radius - separation / 2), separation, margin);
    }
}

/// The line of a round shape, in the coordinates of a box or a polytope.
EP_INLINE ep_line line_in(const ep_placed_shape *box, const ep_placed_shape *round)
{
    ep_line line = line_of(round);
    line.middle = ep_sub(line.middle, box->position);
    return ep_is_unturned(box) ? line
                               : (ep_line){.middle = ep_unrotate(box->orientation, line.middle),
                                           .half = ep_unrotate(box->orientation, line.half)};
}

/// The box may be a polytope.
static void collide_box_and_round(ep_manifold *manifold, const ep_placed_shape *box, const ep_placed_shape *round,
                                  double margin, double sense, double aligned)
{
    ep_line line = line_in(box, round);
    bool is_turned = !ep_is_unturned(box);
    if (box->shape.polytope != NULL) {
        ep_collide_polytope_and_round(manifold, box->shape.polytope, line, round->shape.radius, margin, aligned);
    } else {
        collide_in_box(manifold, box->shape.half, line, round->shape.radius, margin, aligned);
    }
    manifold->normal = ep_scale(is_turned ? ep_rotate(box->orientation, manifold->normal) : manifold->normal, sense);
    for (int i = 0; i < manifold->count; i++) {
        ep_vec3 *position = &manifold->points[i].position;
        *position = ep_add(box->position, is_turned ? ep_rotate(box->orientation, *position) : *position);
    }
}

EP_INLINE void collide(ep_manifold *manifold, const ep_placed_shape *first, const ep_placed_shape *second,
                       double margin)
{
    if (ep_is_box(first->shape) && ep_is_box(second->shape)) {
        ep_collide_boxes(manifold, first, second, margin);
    } else if (!ep_is_round(first->shape) && !ep_is_round(second->shape)) {
        ep_collide_polytopes(manifold, first, second, margin);
    } else if (!ep_is_round(first->shape)) {
        collide_box_and_round(manifold, first, second, margin, 1, ALIGNED);
    } else if (!ep_is_round(second->shape)) {
        collide_box_and_round(manifold, second, first, margin, -1, ALIGNED);
    } else {
        collide_rounds(manifold, first, second, margin);
    }
}

ep_manifold ep_collide(const ep_placed_shape *first, const ep_placed_shape *second, double margin)
{
    ep_manifold manifold;
    collide(&manifold, first, second, margin);
    return manifold;
}

double ep_part_from_round(const ep_placed_shape *first, const ep_placed_shape *round, double margin, ep_vec3 *normal)
{
    ep_manifold manifold;
    if (ep_is_round(first->shape)) {
        collide_rounds(&manifold, first, round, margin);
        *normal = manifold.normal;
        return manifold.separation;
    }
    // The face of its box that the round shape is farthest beyond settles most cases.
    ep_line line = line_in(first, round);
    ep_vec3 gaps = ep_sub(ep_sizes_of(line.middle), ep_add(first->shape.half, ep_sizes_of(line.half)));
    double gap = ep_max(gaps.x, ep_max(gaps.y, gaps.z));
    if (gap - round->shape.radius > margin) {
        return gap - round->shape.radius;
    }
    ep_vec3 face = ep_axis(ep_largest_axis(gaps));
    face = ep_scale(face, copysign(1, ep_dot(face, line.middle)));
    double rate = ep_dot(face, line.half);
    ep_vec3 nearest = ep_add_scaled(line.middle, line.half, (rate < 0) - (rate > 0));
    if (first->shape.polytope == NULL && gap > 0 && ep_is_over_face(first->shape.half, face, nearest)) {
        *normal = ep_is_unturned(first) ? face : ep_rotate(first->orientation, face);
        return gap - round->shape.radius;
    }
    collide_box_and_round(&manifold, first, round, margin, 1, 1);
    *normal = manifold.normal;
    return manifold.separation;
}

/// Whether the round shape stays beyond one face of the box.
EP_INLINE bool is_clear_of_box(const ep_placed_shape *box, const ep_placed_shape *round, ep_vec3 shift, double margin)
{
    ep_line line = line_of(round);
    ep_vec3 middle = ep_add_scaled(ep_sub(line.middle, box->position), shift, 0.5);
    if (!ep_is_unturned(box)) {
        ep_axes axes = ep_axes_of(box->orientation);
        middle = ep_into_axes(&axes, middle);
        line.half = ep_into_axes(&axes, line.half);
        shift = ep_into_axes(&axes, shift);
    }
    ep_vec3 reach = ep_add_scaled(ep_add(box->shape.half, ep_sizes_of(line.half)), ep_sizes_of(shift), 0.5);
    ep_vec3 gaps = ep_sub(ep_sizes_of(middle), reach);
    return ep_max(gaps.x, ep_max(gaps.y, gaps.z)) > round->shape.radius + margin;
}

/// Whether they stay apart as they are seen along the first one's line.
EP_INLINE bool is_clear_of_round(const ep_placed_shape *first, const ep_placed_shape *second, ep_vec3 shift,
                                 double margin)
{
    ep_vec3 along = ep_axes_of(first->orientation).y;
    ep_vec3 way = ep_flatten(ep_sub(second->position, first->position), along);
    double distance = ep_length(way);
    double gap = distance - first->shape.radius - second->shape.radius - margin;
    return gap * distance > fabs(ep_dot(line_of(second).half, way)) + ep_max(-ep_dot(shift, way), 0);
}

bool ep_are_clearly_apart(const ep_placed_shape *first, const ep_placed_shape *second, ep_vec3 shift, double margin)
{
    // A polytope is taken as its box.
    if (!ep_is_round(first->shape)) {
        return ep_is_round(second->shape) && is_clear_of_box(first, second, shift, margin);
    }
    return !ep_is_round(second->shape) ? is_clear_of_box(second, first, ep_scale(shift, -1), margin)
                                       : is_clear_of_round(first, second, shift, margin);
}

double ep_collide_moving(ep_manifold *manifold, const ep_placed_shape *first, const ep_placed_shape *second,
                         ep_vec3 shift, double margin)
{
    assert(margin >= 0);
    // Nothing can touch before the gap along a parting normal has closed, so each advance is safe.
    double part = 0;
    collide(manifold, first, second, margin);
    for (int i = 0; i < ADVANCES && manifold->separation > margin; i++) {
        double closing = -ep_dot(shift, manifold->normal);
        if (closing * (1 - part) < manifold->separation) {
            break;
        }
        part += manifold->separation / closing;
        ep_placed_shape moved = {.shape = second->shape,
                                 .position = ep_add_scaled(second->position, shift, part),
                                 .orientation = second->orientation};
        collide(manifold, first, &moved, margin);
    }
    return part;
}
