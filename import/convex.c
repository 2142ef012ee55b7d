#include "import/convex.h"

#include "epicycle/limits.h"
#include "sim/base/text.h"

#include <libqhull_r/libqhull_r.h>

/// A hull that is thinner than this is a surface that rounding has crumpled.
static const double THINNEST = 1e-3;

/// How far a point is outside the facet's plane.
static double height_over(const facetT *facet, ep_vec3 point)
{
    return ep_dot((ep_vec3){facet->normal[0], facet->normal[1], facet->normal[2]}, point) + facet->offset;
}

// Qhull's lists end in an item that is not used.

static bool is_flat(const qhT *qh, const ep_points *vertices)
{
    for (const facetT *facet = qh->facet_list; facet->next != NULL; facet = facet->next) {
        double depth = 0;
        EP_EACH (vertex, vertices) {
            depth = ep_max(depth, -height_over(facet, *vertex));
        }
        if (depth < THINNEST) {
            return true;
        }
    }
    return false;
}

static ep_vec3 vector_of(const coordT *point)
{
    return (ep_vec3){point[0], point[1], point[2]};
}

/// The mean, by volume, of the tetrahedra from a point inside to each facet.
static ep_vec3 centroid_of(const qhT *qh)
{
    ep_vec3 inside = vector_of(qh->interior_point);
    ep_vec3 moment = EP_ZERO;
    double total = 0;
    for (const facetT *facet = qh->facet_list; facet->next != NULL; facet = facet->next) {
        ep_vec3 edges[3];
        for (int i = 0; i < 3; i++) {
            const vertexT *vertex = facet->vertices->e[i].p;
            edges[i] = ep_sub(vector_of(vertex->point), inside);
        }
        double volume = fabs(ep_dot(ep_cross(edges[0], edges[1]), edges[2]));
        moment = ep_add_scaled(moment, ep_add(ep_add(edges[0], edges[1]), edges[2]), volume / 4);
        total += volume;
    }
    return ep_add_scaled(inside, moment, 1 / total);
}

static ep_convex read_hull(const qhT *qh, const ep_points *all)
{
    ep_convex hull = {.origin_depth = INFINITY, .centroid = centroid_of(qh)};
    for (const vertexT *vertex = qh->vertex_list; vertex->next != NULL; vertex = vertex->next) {
        EP_PUSH(&hull.points, vector_of(vertex->point));
    }
    EP_SORT(&hull.points, ep_compare_points);
    for (const facetT *facet = qh->facet_list; facet->next != NULL; facet = facet->next) {
        hull.origin_depth = ep_min(hull.origin_depth, -facet->offset);
        EP_EACH (point, all) {
            hull.loss = ep_max(hull.loss, height_over(facet, *point));
        }
    }
    if (is_flat(qh, &hull.points)) {
        hull.points.count = 0;
    }
    return hull;
}

/// Starts from four points and adds at most `added` more, each time the one that is farthest outside.
static ep_convex grow_hull(const ep_points *points, int added)
{
    coordT *coordinates = ep_allocate(3 * points->count * sizeof *coordinates);
    for (size_t i = 0; i < points->count; i++) {
        coordinates[3 * i] = points->items[i].x;
        coordinates[3 * i + 1] = points->items[i].y;
        coordinates[3 * i + 2] = points->items[i].z;
    }
    // Qt makes triangles, Q9 takes the farthest point first, W passes over what only rounding has put outside, and TA
    // stops.
    char options[64];
    ep_format(options, sizeof options, "qhull Qt Q9 Qs W%g TA%d", 2 / EP_STEPS_PER_METRE, added);
    // Qhull writes pages about flat input.
    char *complaints = NULL;
    size_t complaints_size;
    FILE *log = open_memstream(&complaints, &complaints_size);
    qhT *qh = EP_NEW(qhT);
    qh_zero(qh, log);
    ep_convex hull = {0};
    if (qh_new_qhull(qh, 3, (int)points->count, coordinates, False, options, NULL, log) == 0) {
        hull = read_hull(qh, points);
    }
    int blocks_left;
    int bytes_left;
    qh_freeqhull(qh, !qh_ALL);
    qh_memfreeshort(qh, &blocks_left, &bytes_left);
    if (log != NULL) {
        (void)fclose(log);
    }
    free(complaints);
    free(qh);
    free(coordinates);
    return hull;
}

ep_convex ep_convex_around(const ep_points *points)
{
    ep_points welded = ep_welded(points);
    ep_convex hull = welded.count >= 4 ? grow_hull(&welded, EP_MAX_CONVEX_POINTS - 4) : (ep_convex){0};
    free(welded.items);
    return hull;
}
