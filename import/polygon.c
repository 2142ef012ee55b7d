#include "import/polygon.h"

/// A point this near to a line is on it.
static const double TOLERANCE = 0.1 / EP_STEPS_PER_METRE;

static ep_vec3 normal_of(const ep_points *polygon)
{
    const ep_vec3 *at = polygon->items;
    ep_vec3 sum = EP_ZERO;
    for (size_t i = 2; i < polygon->count; i++) {
        sum = ep_add(sum, ep_cross(ep_sub(at[i - 1], at[0]), ep_sub(at[i], at[0])));
    }
    return ep_unit(sum);
}

/// How far `point` is to the left of the line, as seen from the side that `normal` points to.
static double left_of(ep_vec3 from, ep_vec3 to, ep_vec3 point, ep_vec3 normal)
{
    return ep_dot(ep_cross(ep_unit(ep_sub(to, from)), ep_sub(point, from)), normal);
}

/// An ear is a convex corner whose triangle has no other point in it or on its edges.
static bool is_ear(const ep_points *polygon, const ep_vec3 ear[3], ep_vec3 normal)
{
    if (left_of(ear[2], ear[0], ear[1], normal) <= TOLERANCE) {
        return false;
    }
    EP_EACH (point, polygon) {
        bool is_inside = true;
        for (int i = 0; is_inside && i < 3; i++) {
            is_inside = ep_compare_points(point, &ear[i]) != 0 &&
                        left_of(ear[i], ear[(i + 1) % 3], *point, normal) > -TOLERANCE;
        }
        if (is_inside) {
            return false;
        }
    }
    return true;
}

void ep_triangulate(ep_points *polygon, ep_points *corners)
{
    ep_vec3 normal = normal_of(polygon);
    size_t misses = 0;
    for (size_t i = 0; polygon->count >= 3; i %= polygon->count) {
        ep_vec3 *at = polygon->items;
        size_t count = polygon->count;
        const ep_vec3 ear[3] = {at[(i + count - 1) % count], at[i], at[(i + 1) % count]};
        // A polygon that crosses itself may have no ear. What is left of it is then cut anyhow.
        bool has_no_ear = misses >= count;
        if (count > 3 && !has_no_ear && !is_ear(polygon, ear, normal)) {
            misses++;
            i++;
            continue;
        }
        for (int corner = 0; corner < 3; corner++) {
            EP_PUSH(corners, ear[corner]);
        }
        memmove(&at[i], &at[i + 1], (--polygon->count - i) * sizeof *at);
        if (!has_no_ear) {
            misses = 0;
        }
        // Passing over the next corner makes rings of small triangles, and not a fan of slivers.
        i++;
    }
}
