#include "sim/contact/boxes.h"

/// Metres by which an axis must be better to be chosen over one before it, so that the choice does not flicker.
static const double FACE_BIAS = 0.001;
static const double EDGE_BIAS = 0.005;

/// Metres by which a face is widened for clipping, so that boxes stacked flush touch at four corners and not eight.
static const double OVERHANG = 0.002;

typedef struct box {
    ep_vec3 centre, axes[3];
    double half[3];
} box;

typedef struct parting {
    ep_vec3 normal; ///< From the first box to the second.
    double separation;
    int first_axis, second_axis; ///< -1 where the normal is the other box's face.
} parting;

typedef struct polygon {
    int count;
    ep_vec3 corners[2 * EP_MANIFOLD_POINTS];
} polygon;

static box box_of(const ep_figure *figure)
{
    box made = {figure->position};
    for (int i = 0; i < 3; i++) {
        made.axes[i] = ep_rotate(figure->orientation, ep_axis(i));
        made.half[i] = ep_part(figure->shape.half, i);
    }
    return made;
}

static double extent_of(const box *solid, ep_vec3 direction)
{
    return solid->half[0] * fabs(ep_dot(solid->axes[0], direction)) +
           solid->half[1] * fabs(ep_dot(solid->axes[1], direction)) +
           solid->half[2] * fabs(ep_dot(solid->axes[2], direction));
}

static void try_axis(parting *best, const box *a, const box *b, parting axis)
{
    double distance = ep_dot(ep_sub(b->centre, a->centre), axis.normal);
    axis.separation = fabs(distance) - extent_of(a, axis.normal) - extent_of(b, axis.normal);
    axis.normal = ep_scale(axis.normal, distance < 0 ? -1 : 1);
    *best = axis.separation > best->separation ? axis : *best;
}

static parting best_face(const box *a, const box *b)
{
    parting of_a = {.separation = -INFINITY};
    parting of_b = of_a;
    for (int i = 0; i < 3; i++) {
        try_axis(&of_a, a, b, (parting){a->axes[i], 0, i, -1});
        try_axis(&of_b, a, b, (parting){b->axes[i], 0, -1, i});
    }
    return of_b.separation > of_a.separation + FACE_BIAS ? of_b : of_a;
}

static parting best_edges(const box *a, const box *b)
{
    parting best = {.separation = -INFINITY};
    for (int i = 0; i < 9; i++) {
        ep_vec3 across = ep_cross(a->axes[i / 3], b->axes[i % 3]);
        if (ep_dot(across, across) > 1e-6) {
            try_axis(&best, a, b, (parting){ep_unit(across), 0, i / 3, i % 3});
        }
    }
    return best;
}

/// The step from a box's centre along one of its axes that goes the way of `direction`.
static ep_vec3 half_toward(const box *solid, int axis, ep_vec3 direction)
{
    return ep_scale(solid->axes[axis],
                    ep_dot(solid->axes[axis], direction) < 0 ? -solid->half[axis] : solid->half[axis]);
}

static polygon face_toward(const box *solid, ep_vec3 direction)
{
    int axis = 0;
    for (int i = 1; i < 3; i++) {
        axis = fabs(ep_dot(solid->axes[i], direction)) > fabs(ep_dot(solid->axes[axis], direction)) ? i : axis;
    }
    ep_vec3 centre = ep_add(solid->centre, half_toward(solid, axis, direction));
    ep_vec3 u = ep_scale(solid->axes[(axis + 1) % 3], solid->half[(axis + 1) % 3]);
    ep_vec3 v = ep_scale(solid->axes[(axis + 2) % 3], solid->half[(axis + 2) % 3]);
    return (polygon){4,
                     {ep_add(centre, ep_add(u, v)), ep_add(centre, ep_sub(u, v)), ep_sub(centre, ep_add(u, v)),
                      ep_sub(centre, ep_sub(u, v))}};
}

/// Keeps the part of `face` that is no farther than `limit` from `origin` along `direction`.
static void clip(polygon *face, ep_vec3 origin, ep_vec3 direction, double limit)
{
    polygon whole = *face;
    face->count = 0;
    for (int i = 0; i < whole.count && i < EP_MANIFOLD_POINTS; i++) {
        ep_vec3 from = whole.corners[i];
        ep_vec3 to = whole.corners[(i + 1) % whole.count];
        double start = ep_dot(ep_sub(from, origin), direction) - limit;
        double end = ep_dot(ep_sub(to, origin), direction) - limit;
        if (start <= 0) {
            face->corners[face->count++] = from;
        }
        if ((start <= 0) != (end <= 0)) {
            face->corners[face->count++] = ep_add_scaled(from, ep_sub(to, from), start / (start - end));
        }
    }
}

static ep_manifold face_contact(const box *a, const box *b, parting axis, double margin)
{
    bool is_on_a = axis.first_axis >= 0;
    const box *reference = is_on_a ? a : b;
    int index = is_on_a ? axis.first_axis : axis.second_axis;
    ep_vec3 outward = ep_scale(axis.normal, is_on_a ? 1 : -1);
    polygon face = face_toward(is_on_a ? b : a, ep_scale(outward, -1));
    for (int i = 0; i < 4; i++) {
        int side = (index + 1 + i / 2) % 3;
        clip(&face, reference->centre, ep_scale(reference->axes[side], i % 2 ? -1 : 1),
             reference->half[side] + OVERHANG);
    }
    ep_manifold manifold = {axis.normal, axis.separation};
    for (int i = 0; i < face.count; i++) {
        double separation = ep_dot(ep_sub(face.corners[i], reference->centre), outward) - reference->half[index];
        ep_manifold_add(&manifold, ep_add_scaled(face.corners[i], outward, -separation / 2), separation, margin);
    }
    return manifold;
}

static ep_line edge_toward(const box *solid, int axis, ep_vec3 direction)
{
    ep_vec3 offset =
        ep_add(half_toward(solid, (axis + 1) % 3, direction), half_toward(solid, (axis + 2) % 3, direction));
    return (ep_line){ep_add(solid->centre, offset), ep_scale(solid->axes[axis], solid->half[axis])};
}

static ep_manifold edge_contact(const box *a, const box *b, parting axis, double margin)
{
    ep_manifold manifold = {axis.normal, axis.separation};
    ep_line other = edge_toward(b, axis.second_axis, ep_scale(axis.normal, -1));
    ep_vec3 point = ep_line_nearest_to(edge_toward(a, axis.first_axis, axis.normal), other);
    ep_manifold_add(&manifold, ep_combine(point, 0.5, ep_line_nearest(other, point), 0.5), axis.separation, margin);
    return manifold;
}

ep_manifold ep_collide_boxes(const ep_figure *first, const ep_figure *second, double margin)
{
    box a = box_of(first);
    box b = box_of(second);
    parting face = best_face(&a, &b);
    if (face.separation > margin) {
        return (ep_manifold){face.normal, face.separation};
    }
    parting edges = best_edges(&a, &b);
    if (edges.separation > face.separation + EDGE_BIAS) {
        return edge_contact(&a, &b, edges, margin);
    }
    return face_contact(&a, &b, face, margin);
}
