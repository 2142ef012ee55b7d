#include "import/box.h"

/// Rounding moves each corner a little, and with it the axes that are found from them.
static const double TOLERANCE = 5 / EP_STEPS_PER_METRE;

static bool has_corner(const ep_points *points, const ep_fitted_box *box, int corner)
{
    ep_vec3 side = {corner & 1 ? 0.5 : -0.5, corner & 2 ? 0.5 : -0.5, corner & 4 ? 0.5 : -0.5};
    ep_vec3 wanted = ep_add(box->position, ep_rotate(box->orientation, ep_multiply(side, box->size)));
    EP_EACH (point, points) {
        if (ep_distance(*point, wanted) < TOLERANCE) {
            return true;
        }
    }
    return false;
}

static ep_fitted_box bounds_along(const ep_points *points, const ep_points *welded, ep_quat orientation)
{
    ep_range range = EP_EMPTY_RANGE;
    EP_EACH (point, points) {
        range = ep_range_with(range, ep_unrotate(orientation, *point));
    }
    ep_fitted_box box = {.position = ep_rotate(orientation, ep_range_centre(range)),
                         .size = ep_range_size(range),
                         .orientation = orientation,
                         .is_exact = welded->count == 8};
    for (int corner = 0; box.is_exact && corner < 8; corner++) {
        box.is_exact = has_corner(welded, &box, corner);
    }
    return box;
}

/// Of the 24 ways to name a box's axes, the one that is turned least. `long_edge` and `edge` are two of its edges.
static ep_quat upright(ep_vec3 long_edge, ep_vec3 edge)
{
    ep_vec3 first = ep_unit(long_edge);
    ep_vec3 second = ep_unit(ep_flatten(edge, first));
    const ep_vec3 axes[] = {first, second, ep_cross(first, second)};
    size_t up = 0;
    for (size_t i = 1; i < 3; i++) {
        if (fabs(axes[i].y) > fabs(axes[up].y)) {
            up = i;
        }
    }
    ep_vec3 one = axes[(up + 1) % 3];
    ep_vec3 other = axes[(up + 2) % 3];
    ep_vec3 back = fabs(one.z) > fabs(other.z) ? one : other;
    return ep_orientation_from(ep_scale(axes[up], copysign(1, axes[up].y)), ep_scale(back, copysign(1, back.z)));
}

/// The point that was rounded to `rounded`.
static ep_vec3 original_of(const ep_points *points, ep_vec3 rounded)
{
    EP_EACH (point, points) {
        if (ep_distance(ep_rounded_vector(*point), rounded) == 0) {
            return *point;
        }
    }
    return rounded;
}

ep_fitted_box ep_fit_box(const ep_points *points, ep_quat orientation)
{
    ep_points welded = ep_welded(points);
    ep_fitted_box box = bounds_along(points, &welded, orientation);
    // A rotation that was applied to the mesh shows only in its edges, so try each pair from one corner.
    for (size_t pair = 0; welded.count == 8 && !box.is_exact && pair < 49; pair++) {
        ep_vec3 corner = original_of(points, welded.items[7]);
        ep_vec3 one = ep_sub(original_of(points, welded.items[pair / 7]), corner);
        ep_vec3 other = ep_sub(original_of(points, welded.items[pair % 7]), corner);
        ep_fitted_box turned = bounds_along(points, &welded, upright(one, other));
        if (turned.is_exact) {
            box = turned;
        }
    }
    free(welded.items);
    return box;
}
