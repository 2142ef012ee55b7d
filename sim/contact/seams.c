#include "sim/contact/seams.h"

/// Cosines within which a normal is that of a face, and within which two faces are parallel.
static const double ON_FACE = 0.995;
static const double PARALLEL = 0.9999;

/// Metres by which a piece may stand proud of a plane and be flush with it, and a body may have sunk into one.
static const double FLUSH = 0.002;
static const double SUNK = 0.03;

static double top_of(const ep_placed_shape *placed, ep_vec3 direction)
{
    return ep_dot(placed->position, direction) + ep_shape_extent(placed, direction);
}

static void find_face(ep_touch *touch, const ep_placed_shape *placed)
{
    const ep_placed_shape *piece = &touch->piece->placed;
    ep_vec3 face = ep_face_toward(piece, ep_scale(touch->manifold.normal, -1));
    double aligned = ep_is_round(placed->shape) ? 1 - 1e-9 : ON_FACE;
    touch->offset = top_of(piece, face);
    bool is_on_face = !ep_is_round(piece->shape) && -ep_dot(face, touch->manifold.normal) > aligned &&
                      -top_of(placed, ep_scale(face, -1)) > touch->offset - SUNK;
    touch->face = is_on_face ? face : EP_ZERO;
}

/// Whether the body could reach the piece of `lower` only through the plane of the face of `upper`.
static bool covers(const ep_touch *upper, const ep_touch *lower)
{
    return !ep_is_zero(upper->face) && ep_dot(upper->face, lower->face) < PARALLEL &&
           top_of(&lower->piece->placed, upper->face) < upper->offset + FLUSH;
}

static bool is_covered(const ep_touch *touch, const ep_touches *touches)
{
    EP_EACH (other, touches) {
        // The two sides of a ridge cover each other, and both are real.
        if (other != touch && other->manifold.count > 0 && covers(other, touch) && !covers(touch, other)) {
            return true;
        }
    }
    return false;
}

static void merge_later(ep_touch *touch, ep_touch *end, int most)
{
    ep_manifold_point points[8 * EP_MANIFOLD_POINTS];
    ep_manifold *merged = &touch->manifold;
    int count = 0;
    for (ep_touch *other = touch; other < end; other++) {
        if (other->piece->body != touch->piece->body || ep_dot(other->face, touch->face) < PARALLEL) {
            continue;
        }
        if (count + other->manifold.count > (int)EP_COUNT(points)) {
            ep_manifold best = {0};
            ep_manifold_add_best(&best, points, count, EP_MANIFOLD_POINTS, INFINITY);
            count = best.count;
        }
        for (int i = 0; i < other->manifold.count; i++) {
            points[count++] = other->manifold.points[i];
        }
        other->manifold.count = 0;
    }
    merged->normal = ep_scale(touch->face, -1);
    ep_manifold_add_best(merged, points, count, most, INFINITY);
}

void ep_mend_seams(const ep_placed_shape *placed, ep_touches *touches)
{
    if (touches->count < 2) {
        return;
    }
    EP_EACH (touch, touches) {
        find_face(touch, placed);
    }
    EP_EACH (touch, touches) {
        if (is_covered(touch, touches)) {
            touch->manifold.count = 0;
        }
    }
    int most = ep_is_round(placed->shape) ? 2 : ep_is_box(placed->shape) ? 4 : EP_MANIFOLD_POINTS;
    EP_EACH (touch, touches) {
        if (touch->manifold.count > 0 && !ep_is_zero(touch->face)) {
            merge_later(touch, touches->items + touches->count, most);
        }
    }
}
