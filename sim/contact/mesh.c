#include "sim/contact/mesh.h"

#include "sim/base/keyed_sort.h"
#include "sim/math/vector.h"

#include <assert.h>

/// Each round joins a polygon to at most one other, so this many could make one of a million triangles.
enum {
    MOST_ROUNDS = 20
};

/// A side is named by its polygon's index times EP_POLYGON_CORNERS, plus the index of the corner that it starts from.
static int corner_of(const ep_polygons *all, uint64_t side, int steps)
{
    assert(all->items != NULL);
    const ep_polygon *polygon = &all->items[side / EP_POLYGON_CORNERS];
    return polygon->corners[((int)(side % EP_POLYGON_CORNERS) + steps) % polygon->count];
}

/// Finds the normal of the plane that fits a loop best, by Newell's method, and returns whether the loop lies in it.
static bool is_flat(const ep_vec3 *vertices, const int *loop, int count, ep_vec3 *normal)
{
    ep_vec3 origin = vertices[loop[0]];
    ep_vec3 area = EP_ZERO;
    for (int i = 2; i < count; i++) {
        area = ep_add(area, ep_cross(ep_sub(vertices[loop[i - 1]], origin), ep_sub(vertices[loop[i]], origin)));
    }
    *normal = ep_unit(area);
    double lowest = 0;
    double highest = 0;
    for (int i = 1; i < count; i++) {
        double height = ep_dot(ep_sub(vertices[loop[i]], origin), *normal);
        lowest = ep_min(lowest, height);
        highest = ep_max(highest, height);
    }
    return highest - lowest <= 2 * EP_FLAT;
}

/// Fills in the union of the polygons of two sides that run between the same vertices, if that is flat and convex.
static bool unite(const ep_polygons *all, const ep_vec3 *vertices, const uint64_t sides[2], ep_polygon *joined)
{
    assert(all->items != NULL);
    int loop[2 * EP_POLYGON_CORNERS] = {0};
    int count = 0;
    for (int i = 0; i < 2; i++) {
        for (int steps = 1; steps < all->items[sides[i] / EP_POLYGON_CORNERS].count; steps++) {
            loop[count++] = corner_of(all, sides[i], steps);
        }
    }
    *joined = (ep_polygon){0};
    if (ep_dot(all->items[sides[0] / EP_POLYGON_CORNERS].normal, all->items[sides[1] / EP_POLYGON_CORNERS].normal) <
            0.999 ||
        !is_flat(vertices, loop, count, &joined->normal)) {
        return false;
    }
    for (int i = 0; i < count; i++) {
        ep_vec3 before = vertices[loop[(i + count - 1) % count]];
        ep_vec3 chord = ep_unit(ep_sub(vertices[loop[(i + 1) % count]], before));
        double bulge = ep_dot(ep_cross(ep_sub(vertices[loop[i]], before), chord), joined->normal);
        bool is_corner = bulge > 2 * EP_FLAT;
        if (bulge < -2 * EP_FLAT || (is_corner && joined->count == EP_POLYGON_CORNERS)) {
            return false;
        }
        if (is_corner) {
            joined->corners[joined->count++] = loop[i];
        }
    }
    return joined->count >= 3;
}

/// Lists each pair of sides that run between the same vertices in opposite ways, as the high and low halves of an id.
/// The longest come first, so that a grid's triangles become its squares.
static void find_shared_sides(const ep_polygons *all, const ep_vec3 *vertices, ep_keyed_list *sides,
                              ep_keyed_list *shared)
{
    sides->count = shared->count = 0;
    for (uint64_t side = 0; side < all->count * EP_POLYGON_CORNERS; side++) {
        if ((int)(side % EP_POLYGON_CORNERS) < all->items[side / EP_POLYGON_CORNERS].count) {
            double from = corner_of(all, side, 0);
            double to = corner_of(all, side, 1);
            EP_PUSH(sides, (ep_keyed_id){.key = ep_min(from, to) * 0x1p24 + ep_max(from, to), .id = side});
        }
    }
    ep_keyed_sort(sides);
    for (size_t i = 1; i < sides->count; i++) {
        uint64_t one = sides->items[i - 1].id;
        uint64_t other = sides->items[i].id;
        if (sides->items[i - 1].key == sides->items[i].key && corner_of(all, one, 0) == corner_of(all, other, 1)) {
            // Lengths that differ only by rounding must tie, or the squares would pair off unevenly.
            double millimetres =
                floor(1e3 * ep_distance(vertices[corner_of(all, one, 0)], vertices[corner_of(all, one, 1)]) + 0.25);
            EP_PUSH(shared, (ep_keyed_id){.key = -millimetres, .id = one << 32 | other});
        }
    }
    ep_keyed_sort(shared);
}

/// Returns whether it joined any.
static bool join_pairs(ep_polygons *all, const ep_vec3 *vertices, const ep_keyed_list *shared)
{
    assert(all->items != NULL);
    bool *is_joined = ep_allocate(all->count + 1);
    EP_EACH (pair, shared) {
        const uint64_t sides[] = {pair->id >> 32, pair->id & UINT32_MAX};
        size_t one = (size_t)(sides[0] / EP_POLYGON_CORNERS);
        size_t other = (size_t)(sides[1] / EP_POLYGON_CORNERS);
        ep_polygon joined;
        if (!is_joined[one] && !is_joined[other] && one != other && unite(all, vertices, sides, &joined)) {
            is_joined[one] = is_joined[other] = true;
            all->items[one] = joined;
            all->items[other].count = 0;
        }
    }
    free(is_joined);
    size_t before = all->count;
    all->count = 0;
    for (size_t i = 0; i < before; i++) {
        if (all->items[i].count > 0) {
            all->items[all->count++] = all->items[i];
        }
    }
    return all->count < before;
}

ep_polygons ep_merge_triangles(const ep_vec3 *vertices, const ep_triangle *triangles, size_t count)
{
    ep_polygons all = {0};
    for (const ep_triangle *triangle = triangles; triangle < triangles + count; triangle++) {
        const int *corners = triangle->corners;
        ep_vec3 across = ep_cross(ep_sub(vertices[corners[1]], vertices[corners[0]]),
                                  ep_sub(vertices[corners[2]], vertices[corners[0]]));
        if (ep_length(across) > 1e-10) {
            EP_PUSH(&all, (ep_polygon){
                              .corners = {corners[0], corners[1], corners[2]}, .count = 3, .normal = ep_unit(across)});
        }
    }
    if (all.items == NULL) {
        return all;
    }
    ep_keyed_list sides = {0};
    ep_keyed_list shared = {0};
    for (int round = 0; round < MOST_ROUNDS; round++) {
        find_shared_sides(&all, vertices, &sides, &shared);
        if (!join_pairs(&all, vertices, &shared)) {
            break;
        }
    }
    ep_keyed_list_free(&sides);
    ep_keyed_list_free(&shared);
    return all;
}
