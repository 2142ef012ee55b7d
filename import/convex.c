#include "import/convex.h"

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

static ep_convex read_hull(const qhT *qh, const ep_points *all)
{
    ep_convex hull = {.origin_depth = INFINITY};
    for (const vertexT *vertex = qh->vertex_list; vertex->next != NULL; vertex = vertex->next) {
        EP_PUSH(&hull.points, (ep_vec3){vertex->point[0], vertex->point[1], vertex->point[2]});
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
    // Q9 takes the farthest point first, W passes over what only rounding has put outside, and TA stops.
    char options[64];
    ep_format(options, sizeof options, "qhull Q9 Qs W%g TA%d", 2 / EP_STEPS_PER_METRE, added);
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
    ep_convex hull = welded.count >= 4 ? grow_hull(&welded, EP_MOST_CONVEX_POINTS - 4) : (ep_convex){0};
    free(welded.items);
    return hull;
}
