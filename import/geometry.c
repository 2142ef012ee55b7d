#include "import/geometry.h"

ep_affine ep_affine_compose(const ep_affine *outer, const ep_affine *inner)
{
    return (ep_affine){.x = ep_affine_direction(outer, inner->x),
                       .y = ep_affine_direction(outer, inner->y),
                       .z = ep_affine_direction(outer, inner->z),
                       .origin = ep_affine_point(outer, inner->origin)};
}

ep_affine ep_affine_onto_axes(ep_vec3 right, ep_vec3 up, ep_vec3 back, double scale)
{
    return (ep_affine){.x = ep_scale((ep_vec3){right.x, up.x, back.x}, scale),
                       .y = ep_scale((ep_vec3){right.y, up.y, back.y}, scale),
                       .z = ep_scale((ep_vec3){right.z, up.z, back.z}, scale)};
}

/// Files hold single precision, in which a right angle leaves a little where there should be nothing.
static ep_vec3 clean_direction(ep_vec3 v)
{
    static const double NOISE = 2e-6;
    v = ep_unit(v);
    return ep_unit((ep_vec3){fabs(v.x) < NOISE ? 0 : v.x, fabs(v.y) < NOISE ? 0 : v.y, fabs(v.z) < NOISE ? 0 : v.z});
}

ep_quat ep_orientation_from(ep_vec3 up, ep_vec3 back)
{
    back = clean_direction(back);
    up = ep_flatten(clean_direction(up), back);
    return ep_is_zero(back) || ep_length(up) < 1e-6 ? EP_IDENTITY : ep_quat_from_axes(ep_unit(up), back);
}

ep_range ep_range_with(ep_range range, ep_vec3 point)
{
    return (ep_range){.low = ep_least(range.low, point), .high = ep_most(range.high, point)};
}

ep_range ep_range_of(const ep_points *points)
{
    ep_range range = EP_EMPTY_RANGE;
    EP_EACH (point, points) {
        range = ep_range_with(range, *point);
    }
    return range;
}

double ep_rounded(double value)
{
    return round(value * EP_STEPS_PER_METRE) / EP_STEPS_PER_METRE + 0.0;
}

ep_vec3 ep_rounded_vector(ep_vec3 v)
{
    return (ep_vec3){ep_rounded(v.x), ep_rounded(v.y), ep_rounded(v.z)};
}

int ep_compare_points(const void *a, const void *b)
{
    const ep_vec3 *one = a;
    const ep_vec3 *other = b;
    if (one->x != other->x) {
        return EP_ORDER(one->x, other->x);
    }
    return one->y != other->y ? EP_ORDER(one->y, other->y) : EP_ORDER(one->z, other->z);
}

ep_points ep_welded(const ep_points *points)
{
    ep_points welded = {0};
    EP_EACH (point, points) {
        EP_PUSH(&welded, ep_rounded_vector(*point));
    }
    EP_SORT(&welded, ep_compare_points);
    size_t kept = 0;
    EP_EACH (point, &welded) {
        if (kept == 0 || ep_compare_points(point, &welded.items[kept - 1]) != 0) {
            welded.items[kept++] = *point;
        }
    }
    welded.count = kept;
    return welded;
}
