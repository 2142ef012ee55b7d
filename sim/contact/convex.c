#include "sim/contact/convex.h"

/// Metres by which an axis must be better to be chosen over one before it, so that the choice does not flicker.
static const double FACE_BIAS = 0.001;
static const double EDGE_BIAS = 0.005;

/// A polytope or a box, in the axes of the scene and from a point near it.
typedef struct view {
    const ep_polytope *polytope;
    ep_axes axes;
    ep_vec3 vertices[EP_MAX_CONVEX_POINTS];
} view;

typedef struct face_gap {
    const ep_face *face;
    ep_vec3 normal;
    double separation;
} face_gap;

typedef struct polygon {
    int count;
    ep_vec3 corners[2 * EP_MAX_CONVEX_POINTS + 1];
} polygon;

static void look(view *seen, const ep_placed_shape *placed, ep_vec3 origin)
{
    seen->polytope = placed->shape.polytope != NULL ? placed->shape.polytope : &ep_cube;
    seen->axes = ep_axes_of(placed->orientation);
    ep_vec3 scale = placed->shape.polytope != NULL ? (ep_vec3){1, 1, 1} : placed->shape.half;
    ep_vec3 centre = ep_sub(placed->position, origin);
    for (int i = 0; i < seen->polytope->vertex_count; i++) {
        seen->vertices[i] =
            ep_add(centre, ep_out_of_axes(&seen->axes, ep_multiply(seen->polytope->vertices[i], scale)));
    }
}

EP_INLINE ep_vec3 corner_of(const ep_polytope *polytope, const ep_vec3 *vertices, const ep_face *face, int index)
{
    return vertices[polytope->corners[face->first + (index < face->count ? index : 0)]];
}

/// The face of `own` that the other is farthest beyond.
static face_gap best_face(const view *own, const view *other)
{
    face_gap best = {.face = own->polytope->faces, .separation = -INFINITY};
    for (const ep_face *face = own->polytope->faces; face < own->polytope->faces + own->polytope->face_count; face++) {
        ep_vec3 normal = ep_out_of_axes(&own->axes, face->normal);
        double lowest = INFINITY;
        for (int i = 0; i < other->polytope->vertex_count; i++) {
            lowest = ep_min(lowest, ep_dot(normal, other->vertices[i]));
        }
        double separation = lowest - ep_dot(normal, corner_of(own->polytope, own->vertices, face, 0));
        if (separation > best.separation) {
            best = (face_gap){.face = face, .normal = normal, .separation = separation};
        }
    }
    return best;
}

static void find_facing(polygon *found, const view *incident, ep_vec3 normal)
{
    const ep_polytope *polytope = incident->polytope;
    ep_vec3 local = ep_into_axes(&incident->axes, normal);
    const ep_face *best = polytope->faces;
    for (const ep_face *face = best + 1; face < polytope->faces + polytope->face_count; face++) {
        if (ep_dot(face->normal, local) < ep_dot(best->normal, local)) {
            best = face;
        }
    }
    found->count = best->count;
    for (int i = 0; i < best->count; i++) {
        found->corners[i] = corner_of(polytope, incident->vertices, best, i);
    }
}

/// Keeps the part of `whole` that is not beyond a plane. Returns whether any was.
static bool clip(polygon *kept, const polygon *whole, ep_vec3 point, ep_vec3 outward)
{
    bool is_cut = false;
    kept->count = 0;
    for (int i = 0; i < whole->count && kept->count + 2 <= (int)EP_COUNT(kept->corners); i++) {
        ep_vec3 from = whole->corners[i];
        ep_vec3 to = whole->corners[i + 1 < whole->count ? i + 1 : 0];
        double start = ep_dot(ep_sub(from, point), outward);
        double end = ep_dot(ep_sub(to, point), outward);
        is_cut |= start > 0;
        if (start <= 0) {
            kept->corners[kept->count++] = from;
        }
        if ((start <= 0) != (end <= 0)) {
            kept->corners[kept->count++] = ep_add_scaled(from, ep_sub(to, from), start / (start - end));
        }
    }
    return is_cut;
}

/// Returns whether the other's face had to be clipped.
static bool add_face_points(ep_manifold *manifold, const view *reference, const view *incident, face_gap gap,
                            double margin)
{
    polygon sides[2];
    bool is_cut = false;
    find_facing(&sides[0], incident, gap.normal);
    for (int i = 0; i < gap.face->count; i++) {
        ep_vec3 from = corner_of(reference->polytope, reference->vertices, gap.face, i);
        ep_vec3 to = corner_of(reference->polytope, reference->vertices, gap.face, i + 1);
        is_cut |= clip(&sides[(i + 1) % 2], &sides[i % 2], from, ep_cross(ep_sub(to, from), gap.normal));
    }
    const polygon *kept = &sides[gap.face->count % 2];
    ep_manifold_point points[EP_COUNT(kept->corners)];
    for (int i = 0; i < kept->count; i++) {
        double height = ep_dot(
            ep_sub(kept->corners[i], corner_of(reference->polytope, reference->vertices, gap.face, 0)), gap.normal);
        points[i] = (ep_manifold_point){.position = ep_add_scaled(kept->corners[i], gap.normal, -height / 2),
                                        .separation = height};
    }
    ep_manifold_add_best(manifold, points, kept->count, EP_MANIFOLD_POINTS, margin);
    return is_cut;
}

EP_INLINE ep_line line_of(const ep_vec3 *vertices, const ep_edge *edge)
{
    ep_vec3 from = vertices[edge->ends[0]];
    ep_vec3 to = vertices[edge->ends[1]];
    return (ep_line){.middle = ep_combine(from, 0.5, to, 0.5), .half = ep_scale(ep_sub(to, from), 0.5)};
}

/// 1 if the edge is the farthest part of its polytope along `axis`, -1 if it is the farthest against it, or else 0.
EP_INLINE int side_of(const view *own, const ep_edge *edge, ep_vec3 axis)
{
    double one = ep_dot(axis, ep_sub(own->vertices[edge->wings[0]], own->vertices[edge->ends[0]]));
    double other = ep_dot(axis, ep_sub(own->vertices[edge->wings[1]], own->vertices[edge->ends[0]]));
    return (one < 0 && other < 0) - (one > 0 && other > 0);
}

/// Replaces the manifold with that of the two edges that have the widest gap, if that is over `least`.
static void try_edges(ep_manifold *manifold, const view *a, const view *b, double least, double margin)
{
    for (const ep_edge *first = a->polytope->edges; first < a->polytope->edges + a->polytope->edge_count; first++) {
        ep_line own = line_of(a->vertices, first);
        for (const ep_edge *second = b->polytope->edges; second < b->polytope->edges + b->polytope->edge_count;
             second++) {
            ep_line other = line_of(b->vertices, second);
            ep_vec3 axis = ep_cross(own.half, other.half);
            int side = side_of(a, first, axis);
            if (side == 0 || side_of(b, second, axis) != -side ||
                ep_dot(axis, axis) < 1e-10 * ep_dot(own.half, own.half) * ep_dot(other.half, other.half)) {
                continue;
            }
            ep_vec3 normal = ep_scale(ep_unit(axis), side);
            double separation = ep_dot(normal, ep_sub(other.middle, own.middle));
            if (separation > least) {
                ep_vec3 point = ep_line_nearest_to(own, other);
                least = separation;
                ep_manifold_start(manifold, normal, separation);
                ep_manifold_add(manifold, ep_combine(point, 0.5, ep_line_nearest(other, point), 0.5), separation,
                                margin);
            }
        }
    }
}

void ep_collide_polytopes(ep_manifold *manifold, const ep_placed_shape *first, const ep_placed_shape *second,
                          double margin)
{
    view a;
    view b;
    look(&a, first, first->position);
    look(&b, second, first->position);
    face_gap of_a = best_face(&a, &b);
    face_gap of_b = best_face(&b, &a);
    // The larger is preferred, since the other's face is then more often within its own, and needs no clipping.
    double bias = ep_shape_reach(second->shape) > ep_shape_reach(first->shape) ? -FACE_BIAS : FACE_BIAS;
    bool is_on_b = of_b.separation > of_a.separation + bias;
    face_gap gap = is_on_b ? of_b : of_a;
    ep_manifold_start(manifold, ep_scale(gap.normal, is_on_b ? -1 : 1), gap.separation);
    if (gap.separation <= margin && add_face_points(manifold, is_on_b ? &b : &a, is_on_b ? &a : &b, gap, margin)) {
        try_edges(manifold, &a, &b, gap.separation + (manifold->count > 0 ? EDGE_BIAS : 0), margin);
    }
    for (int i = 0; i < manifold->count; i++) {
        manifold->points[i].position = ep_add(manifold->points[i].position, first->position);
    }
}

/// Narrows the `parts` of a line, from -1 to 1, to where `excess` + part * `rate` is not over 0.
EP_INLINE void narrow(double parts[2], double excess, double rate)
{
    if (rate > 0) {
        parts[1] = ep_min(parts[1], -excess / rate);
    } else if (rate < 0) {
        parts[0] = ep_max(parts[0], -excess / rate);
    } else if (excess > 0) {
        parts[1] = -INFINITY;
    }
}

/// Narrows them to where the line is over a face. False if it never is.
static bool over_face(const ep_polytope *polytope, const ep_face *face, ep_line line, double parts[2])
{
    for (int i = 0; i < face->count; i++) {
        ep_vec3 from = corner_of(polytope, polytope->vertices, face, i);
        ep_vec3 outward = ep_cross(ep_sub(corner_of(polytope, polytope->vertices, face, i + 1), from), face->normal);
        narrow(parts, ep_dot(ep_sub(line.middle, from), outward), ep_dot(line.half, outward));
    }
    return parts[0] <= parts[1];
}

static bool runs_into(const ep_polytope *polytope, ep_line line)
{
    double parts[] = {-1, 1};
    for (const ep_face *face = polytope->faces; face < polytope->faces + polytope->face_count; face++) {
        narrow(parts, ep_dot(face->normal, line.middle) - face->offset - 1e-9, ep_dot(face->normal, line.half));
    }
    return parts[0] <= parts[1] && (!ep_is_flat(polytope) || over_face(polytope, polytope->faces, line, parts));
}

/// The step from the nearest point of any edge to the line, which it reaches at `point`.
static ep_vec3 gap_from_edges(const ep_polytope *polytope, ep_line line, ep_vec3 *point)
{
    ep_vec3 shortest = {INFINITY, 0, 0};
    for (const ep_edge *edge = polytope->edges; edge < polytope->edges + polytope->edge_count; edge++) {
        ep_line own = line_of(polytope->vertices, edge);
        ep_vec3 nearest = ep_line_nearest_to(line, own);
        ep_vec3 gap = ep_sub(nearest, ep_line_nearest(own, nearest));
        if (ep_dot(gap, gap) < ep_dot(shortest, shortest)) {
            shortest = gap;
            *point = nearest;
        }
    }
    return shortest;
}

void ep_collide_polytope_and_round(ep_manifold *manifold, const ep_polytope *polytope, ep_line line, double radius,
                                   double margin, double aligned)
{

    const ep_face *best = polytope->faces;
    double height = -INFINITY;
    for (const ep_face *face = polytope->faces; face < polytope->faces + polytope->face_count; face++) {
        double lowest = ep_dot(face->normal, line.middle) - fabs(ep_dot(face->normal, line.half)) - face->offset;
        if (lowest > height) {
            height = lowest;
            best = face;
        }
    }
    ep_manifold_start(manifold, best->normal, height - radius);
    if (manifold->separation > margin) {
        return;
    }
    double parts[] = {-1, 1};
    bool is_over = over_face(polytope, best, line, parts);
    double rate = ep_dot(best->normal, line.half);
    bool is_lowest_over = is_over && (rate == 0 || parts[rate < 0] == (rate < 0 ? 1 : -1));
    if (height > 0 ? !is_lowest_over : !runs_into(polytope, line)) {
        ep_vec3 point = line.middle;
        ep_vec3 gap = gap_from_edges(polytope, line, &point);
        ep_manifold_start(manifold, ep_length(gap) > 1e-9 ? ep_unit(gap) : best->normal, ep_length(gap) - radius);
        // One that lies along a face needs both of its ends to lie still.
        if (!is_over || ep_dot(manifold->normal, best->normal) < aligned) {
            ep_manifold_add(manifold, ep_add_scaled(point, manifold->normal, -radius - manifold->separation / 2),
                            manifold->separation, margin);
            return;
        }
        manifold->normal = best->normal;
    }
    if (!is_over) {
        parts[0] = parts[1] = rate < 0 ? 1 : -1;
    }
    bool is_long = (parts[1] - parts[0]) * ep_length(line.half) > 1e-3;
    for (int i = 0; i <= is_long; i++) {
        ep_vec3 point = ep_add_scaled(line.middle, line.half, parts[i]);
        double separation = ep_dot(best->normal, point) - best->offset - radius;
        ep_manifold_add(manifold, ep_add_scaled(point, best->normal, -radius - separation / 2), separation, margin);
    }
}
