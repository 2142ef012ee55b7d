#include "sim/contact/boxes.h"
#include "sim/base/assert.h"

/// Metres by which an axis must be better to be chosen over one before it, so that the choice does not flicker.
static const double FACE_BIAS = 0.001;
static const double EDGE_BIAS = 0.005;

/// Metres by which a face is widened for clipping, so that boxes stacked flush touch at four corners and not eight.
static const double OVERHANG = 0.002;

/// The square of a sine. Edges that are nearer to parallel give no direction.
static const double PARALLEL = 1e-6;

typedef struct box {
    ep_vec3 centre, axes[3];
    double half[3];
} box;

typedef struct face_gap {
    ep_vec3 normal; ///< From the first box to the second.
    double separation;
    int axis;
    bool is_on_a;
} face_gap;

typedef struct edge_gap {
    double separation;
    int first_axis, second_axis;
    bool is_found;
} edge_gap;

/// The second box as the first sees it.
typedef struct view {
    double offset[3];
    double cosines[3][3], sizes[3][3]; ///< Between an axis of the first and one of the second, and without signs.
} view;

/// A corner in the axes of a face: along its two sides, and out of it.
typedef struct corner {
    double along[2], height;
} corner;

typedef struct polygon {
    int count;
    corner corners[2 * EP_MANIFOLD_POINTS];
} polygon;

static const int NEXT[] = {1, 2, 0};
static const int LAST[] = {2, 0, 1};

EP_INLINE box box_of(const ep_placed_shape *placed)
{
    ep_axes axes = ep_axes_of(placed->orientation);
    ep_vec3 half = placed->shape.half;
    return (box){.centre = placed->position, .axes = {axes.x, axes.y, axes.z}, .half = {half.x, half.y, half.z}};
}

static void look(view *seen, const box *a, const box *b)
{
    EP_UNROLLED (int i = 0; i < 3; i++) {
        seen->offset[i] = ep_dot(ep_sub(b->centre, a->centre), a->axes[i]);
        EP_UNROLLED (int j = 0; j < 3; j++) {
            seen->cosines[i][j] = ep_dot(a->axes[i], b->axes[j]);
            seen->sizes[i][j] = fabs(seen->cosines[i][j]);
        }
    }
}

EP_INLINE ep_vec3 from_a_to_b(const box *a, const box *b, ep_vec3 direction)
{
    return ep_scale(direction, ep_dot(ep_sub(b->centre, a->centre), direction) < 0 ? -1 : 1);
}

static int widest_of(const double gaps[3])
{
    int axis = gaps[1] > gaps[0];
    return gaps[2] > gaps[axis] ? 2 : axis;
}

EP_INLINE face_gap best_face(const box *a, const box *b, const view *seen)
{
    const double(*sizes)[3] = seen->sizes;
    double of_a[3];
    double of_b[3];
    EP_UNROLLED (int i = 0; i < 3; i++) {
        of_a[i] = fabs(seen->offset[i]) - a->half[i] -
                  (b->half[0] * sizes[i][0] + b->half[1] * sizes[i][1] + b->half[2] * sizes[i][2]);
        of_b[i] = fabs(ep_dot(ep_sub(b->centre, a->centre), b->axes[i])) - b->half[i] -
                  (a->half[0] * sizes[0][i] + a->half[1] * sizes[1][i] + a->half[2] * sizes[2][i]);
    }
    int i = widest_of(of_a);
    int j = widest_of(of_b);
    // The larger box is preferred, since the other's face is then more often within its own, and needs no clipping.
    double bias = b->half[0] + b->half[1] + b->half[2] > a->half[0] + a->half[1] + a->half[2] ? -FACE_BIAS : FACE_BIAS;
    return of_b[j] > of_a[i] + bias
               ? (face_gap){.normal = from_a_to_b(a, b, b->axes[j]), .separation = of_b[j], .axis = j, .is_on_a = false}
               : (face_gap){.normal = from_a_to_b(a, b, a->axes[i]), .separation = of_a[i], .axis = i, .is_on_a = true};
}

/// The gap across two edges, times the sine of the angle between them.
EP_INLINE double gap_across(const box *a, const box *b, const view *seen, int i, int j)
{
    double distance =
        seen->offset[LAST[i]] * seen->cosines[NEXT[i]][j] - seen->offset[NEXT[i]] * seen->cosines[LAST[i]][j];
    return fabs(distance) - (a->half[NEXT[i]] * seen->sizes[LAST[i]][j] + a->half[LAST[i]] * seen->sizes[NEXT[i]][j]) -
           (b->half[NEXT[j]] * seen->sizes[i][LAST[j]] + b->half[LAST[j]] * seen->sizes[i][NEXT[j]]);
}

/// The edges with the widest gap, if that is over `least`.
EP_INLINE edge_gap best_edges(const box *a, const box *b, const view *seen, double least)
{
    edge_gap best = {.separation = least};
    EP_UNROLLED (int i = 0; i < 3; i++) {
        EP_UNROLLED (int j = 0; j < 3; j++) {
            double gap = gap_across(a, b, seen, i, j);
            double square = 1 - seen->cosines[i][j] * seen->cosines[i][j];
            // Squares that keep their signs are in the same order, and need no root.
            if (square > PARALLEL && gap * fabs(gap) > best.separation * fabs(best.separation) * square) {
                best =
                    (edge_gap){.separation = gap / sqrt(square), .first_axis = i, .second_axis = j, .is_found = true};
            }
        }
    }
    return best;
}

/// The step from a box's centre along one of its axes that goes the way of `direction`.
static ep_vec3 half_toward(const box *rigid, int axis, ep_vec3 direction)
{
    return ep_scale(rigid->axes[axis],
                    ep_dot(rigid->axes[axis], direction) < 0 ? -rigid->half[axis] : rigid->half[axis]);
}

EP_INLINE corner corner_at(ep_vec3 point)
{
    return (corner){.along = {point.x, point.y}, .height = point.z};
}

/// The face of a box that looks most nearly at another's face, which has these axes about `origin`.
static void find_facing(polygon *face, const box *rigid, const ep_axes *axes, ep_vec3 origin)
{
    const double slants[] = {fabs(ep_dot(rigid->axes[0], axes->z)), fabs(ep_dot(rigid->axes[1], axes->z)),
                             fabs(ep_dot(rigid->axes[2], axes->z))};
    int axis = widest_of(slants);
    ep_vec3 centre = ep_into_axes(axes, ep_sub(ep_sub(rigid->centre, origin), half_toward(rigid, axis, axes->z)));
    ep_vec3 u = ep_scale(ep_into_axes(axes, rigid->axes[NEXT[axis]]), rigid->half[NEXT[axis]]);
    ep_vec3 v = ep_scale(ep_into_axes(axes, rigid->axes[LAST[axis]]), rigid->half[LAST[axis]]);
    face->count = 4;
    face->corners[0] = corner_at(ep_add(centre, ep_add(u, v)));
    face->corners[1] = corner_at(ep_add(centre, ep_sub(u, v)));
    face->corners[2] = corner_at(ep_sub(centre, ep_add(u, v)));
    face->corners[3] = corner_at(ep_sub(centre, ep_sub(u, v)));
}

EP_INLINE corner between(const corner *from, const corner *to, double part)
{
    return (corner){.along = {from->along[0] + (to->along[0] - from->along[0]) * part,
                              from->along[1] + (to->along[1] - from->along[1]) * part},
                    .height = from->height + (to->height - from->height) * part};
}

/// Keeps the part of `whole` that is no farther than `limit` along one side, in the direction of `sign`.
static void clip(polygon *kept, const polygon *whole, int side, double sign, double limit)
{
    int count = 0;
    for (int i = 0; i < whole->count && i < EP_MANIFOLD_POINTS; i++) {
        const corner *from = &whole->corners[i];
        const corner *to = &whole->corners[i + 1 < whole->count ? i + 1 : 0];
        double start = sign * from->along[side] - limit;
        double end = sign * to->along[side] - limit;
        if (start <= 0) {
            kept->corners[count++] = *from;
        }
        if ((start <= 0) != (end <= 0)) {
            kept->corners[count++] = between(from, to, start / (start - end));
        }
    }
    kept->count = count;
}

/// Clips a quadrilateral to a rectangle. Returns `whole` itself if it is all within, or else one of the `spares`.
static const polygon *clip_to(const polygon *whole, const double limits[2], polygon spares[2])
{
    double reaches[4];
    EP_UNROLLED (int side = 0; side < 2; side++) {
        const corner *at = whole->corners;
        reaches[side] =
            ep_max(ep_max(at[0].along[side], at[1].along[side]), ep_max(at[2].along[side], at[3].along[side]));
        reaches[side + 2] =
            -ep_min(ep_min(at[0].along[side], at[1].along[side]), ep_min(at[2].along[side], at[3].along[side]));
    }
    const polygon *kept = whole;
    for (int i = 0; i < 4; i++) {
        if (reaches[i] > limits[i % 2]) {
            polygon *next = &spares[kept == spares];
            clip(next, kept, i % 2, i < 2 ? 1 : -1, limits[i % 2]);
            kept = next;
        }
    }
    return kept;
}

/// Returns whether the other box's face had to be clipped.
static bool add_face_points(ep_manifold *manifold, const box *a, const box *b, face_gap gap, double margin)
{
    bool is_on_a = gap.is_on_a;
    const box *reference = is_on_a ? a : b;
    int index = gap.axis;
    ep_axes axes = {reference->axes[NEXT[index]], reference->axes[LAST[index]], ep_scale(gap.normal, is_on_a ? 1 : -1)};
    ep_vec3 origin = ep_add_scaled(reference->centre, axes.z, reference->half[index]);
    const double limits[] = {reference->half[NEXT[index]] + OVERHANG, reference->half[LAST[index]] + OVERHANG};
    polygon whole;
    polygon spares[2];
    find_facing(&whole, is_on_a ? b : a, &axes, origin);
    const polygon *face = clip_to(&whole, limits, spares);
    for (const corner *at = face->corners; at < face->corners + face->count; at++) {
        ep_vec3 midway = ep_out_of_axes(&axes, (ep_vec3){at->along[0], at->along[1], at->height / 2});
        ep_manifold_add(manifold, ep_add(origin, midway), at->height, margin);
    }
    return face != &whole;
}

static ep_line edge_toward(const box *rigid, int axis, ep_vec3 direction)
{
    ep_vec3 offset =
        ep_add(half_toward(rigid, (axis + 1) % 3, direction), half_toward(rigid, (axis + 2) % 3, direction));
    return (ep_line){.middle = ep_add(rigid->centre, offset), .half = ep_scale(rigid->axes[axis], rigid->half[axis])};
}

static void meet_at_edges(ep_manifold *manifold, const box *a, const box *b, edge_gap axis, double margin)
{
    ep_vec3 normal = from_a_to_b(a, b, ep_unit(ep_cross(a->axes[axis.first_axis], b->axes[axis.second_axis])));
    ep_line other = edge_toward(b, axis.second_axis, ep_scale(normal, -1));
    ep_vec3 point = ep_line_nearest_to(edge_toward(a, axis.first_axis, normal), other);
    ep_manifold_start(manifold, normal, axis.separation);
    ep_manifold_add(manifold, ep_combine(point, 0.5, ep_line_nearest(other, point), 0.5), axis.separation, margin);
}

void ep_collide_boxes(ep_manifold *manifold, const ep_placed_shape *first, const ep_placed_shape *second, double margin)
{
    assert(ep_is_box(first->shape) && ep_is_box(second->shape));
    box a = box_of(first);
    box b = box_of(second);
    view seen;
    look(&seen, &a, &b);
    face_gap face = best_face(&a, &b, &seen);
    ep_manifold_start(manifold, face.normal, face.separation);
    // No pair of edges does better than a face that the other box stands wholly over.
    if (face.separation <= margin && add_face_points(manifold, &a, &b, face, margin)) {
        edge_gap edges = best_edges(&a, &b, &seen, face.separation + EDGE_BIAS);
        if (edges.is_found) {
            meet_at_edges(manifold, &a, &b, edges, margin);
        }
    }
}
