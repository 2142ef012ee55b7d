// A convex piece lies wholly behind the plane at its nearest point, so any move that stays before those planes is safe.
// They are too strict at an edge, so they are found again from where the move ended.
#include "sim/contact/slide.h"

#include "sim/contact/collide.h"

#include <assert.h>

enum {
    ROUNDS = 4,
    PASSES = 24
};

/// Metres that are kept clear, so that rounding never makes an overlap.
static const double SKIN = 0.002;

/// Metres of error that are not worth another pass.
static const double CLOSE_ENOUGH = 1e-6;

/// Metres per second at which a capsule that was put inside something comes out.
static const double RECOVERY_SPEED = 3;

/// When there is no room, it takes the place of the farthest.
static void keep_plane(ep_slider *slider, ep_plane plane)
{
    if (slider->count < EP_MOST_PLANES) {
        slider->planes[slider->count++] = plane;
        return;
    }
    ep_plane *farthest = slider->planes;
    for (ep_plane *other = farthest + 1; other < slider->planes + EP_MOST_PLANES; other++) {
        farthest = other->gap > farthest->gap ? other : farthest;
    }
    *farthest = plane.gap < farthest->gap ? plane : *farthest;
}

/// Of the pieces that are within `reach`.
static void find_planes(ep_slider *slider, double reach)
{
    slider->count = 0;
    EP_EACH (piece, &slider->pieces) {
        ep_placed_shape own = slider->placed;
        ep_vec3 shift = ep_shift_at(piece->body, own.position, slider->seconds);
        if (slider->has_started) {
            own.position = ep_sub(own.position, shift);
            shift = EP_ZERO;
        }
        double margin = reach + SKIN + (ep_is_zero(shift) ? 0 : ep_length(shift));
        ep_vec3 normal;
        double gap = ep_part_from_round(&piece->placed, &own, margin, &normal);
        if (gap <= margin) {
            keep_plane(slider,
                       (ep_plane){.normal = normal, .gap = gap, .approach = ep_dot(shift, normal), .piece = piece});
        }
    }
}

/// The move nearest to `shift` that clears every plane, by projected Gauss-Seidel.
static ep_vec3 solve_planes(ep_slider *slider, ep_vec3 shift, bool on_foot, double recovery)
{
    double error = INFINITY;
    for (int pass = 0; pass < PASSES && error > CLOSE_ENOUGH; pass++) {
        error = 0;
        for (ep_plane *plane = slider->planes; plane < slider->planes + slider->count; plane++) {
            bool is_wall = on_foot && ep_dot(plane->normal, slider->up) < EP_STEEPEST;
            ep_vec3 way = is_wall ? ep_flatten(plane->normal, slider->up) : plane->normal;
            double effect = ep_dot(way, plane->normal);
            if (effect > 1e-3) {
                // One that has used up some of the skin is left there, since it may be held from the other side too.
                double lack = ep_min(SKIN - plane->gap, plane->gap < SKIN / 4 ? recovery : 0) + plane->approach -
                              ep_dot(shift, plane->normal);
                double more = ep_max(lack / effect, -plane->push);
                plane->push += more;
                shift = ep_add_scaled(shift, way, more);
                error += fabs(more);
            }
        }
    }
    return shift;
}

/// The part of a move that takes the capsule into nothing that stands still, however badly the planes were solved.
static double safe_part(const ep_slider *slider, ep_vec3 shift)
{
    double part = 1;
    for (const ep_plane *plane = slider->planes; plane < slider->planes + slider->count; plane++) {
        double closing = -ep_dot(shift, plane->normal);
        double room = ep_max(plane->gap - SKIN / 2, 0);
        if (plane->approach == 0 && closing > room + 1e-12) {
            part = ep_min(part, room / closing);
        }
    }
    return part;
}

void ep_slide(ep_slider *slider, ep_vec3 shift, bool on_foot)
{
    ep_vec3 target = ep_add(slider->placed.position, shift);
    if (slider->pieces.count == 0) {
        slider->placed.position = ep_add(slider->placed.position, ep_sub(target, slider->placed.position));
        slider->has_started = true;
        return;
    }
    for (int round = 0; round < ROUNDS; round++) {
        ep_vec3 wanted = ep_sub(target, slider->placed.position);
        double reach = ep_length(wanted) + EP_CONTACT_MARGIN;
        find_planes(slider, reach);
        ep_vec3 solved =
            solve_planes(slider, wanted, on_foot, slider->has_started ? 0 : RECOVERY_SPEED * slider->seconds);
        if (slider->count == 0) {
            slider->placed.position = ep_add(slider->placed.position, wanted);
            slider->has_started = true;
            return;
        }
        if (ep_length(solved) > reach) {
            // It is pushed toward what was too far to count.
            find_planes(slider, ep_length(solved));
        }
        solved = ep_scale(solved, safe_part(slider, solved));
        slider->placed.position = ep_add(slider->placed.position, solved);
        slider->has_started = true;
        if (ep_distance(solved, wanted) < CLOSE_ENOUGH || (round > 0 && ep_length(solved) < SKIN / 20)) {
            return;
        }
        // What pushed it out of an overlap, or moved against it, is not to be undone.
        if (round == 0 && ep_dot(solved, wanted) <= 0 && ep_length(solved) > SKIN) {
            return;
        }
    }
}

double ep_slide_upright(ep_slider *slider, double rise)
{
    assert(slider->has_started);
    if (fabs(rise) > 1e-9) {
        // Its planes are not cleared, which would take longer than finding them.
        ep_slider upright;
        upright.placed = slider->placed;
        upright.up = slider->up;
        upright.pieces = slider->pieces;
        upright.seconds = slider->seconds;
        upright.has_started = true;
        find_planes(&upright, fabs(rise));
        rise *= safe_part(&upright, ep_scale(slider->up, rise));
        slider->placed.position = ep_add_scaled(slider->placed.position, slider->up, rise);
    }
    return rise;
}

ep_vec3 ep_support_of(ep_slider *slider)
{
    static const double TOUCHING = 0.01;
    find_planes(slider, TOUCHING);
    for (int i = 0; i < slider->count; i++) {
        slider->planes[i].gap = SKIN;
        slider->planes[i].approach = 0;
    }
    return ep_unit(ep_add(solve_planes(slider, ep_scale(slider->up, -1), false, 0), slider->up));
}
