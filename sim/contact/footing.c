#include "sim/contact/footing.h"

#include "sim/contact/collide.h"
#include "sim/contact/slide.h"

/// Metres within which the sweep has arrived.
static const double ARRIVED = 1e-4;

/// The least upward part of a normal that holds a foot at all.
static const double GLANCING = 0.1;

ep_foot_probe ep_start_probe(const ep_rigid_body *walker, ep_vec3 position, double depth, double seconds)
{
    return (ep_foot_probe){.walker = walker,
                           .position = position,
                           .depth = depth,
                           .highest = walker->legs.step,
                           .seconds = seconds,
                           .best = {.gap = INFINITY},
                           .steep_gap = INFINITY};
}

void ep_ride(ep_footing *footing, const ep_rigid_body *ground, ep_vec3 position, ep_vec3 up, double seconds)
{
    footing->owner = ground->owner;
    footing->velocity =
        ep_scale(ep_shift_at(ground, ep_is_dynamic(ground) ? footing->point : position, seconds), 1 / seconds);
    footing->may_lurch = ground->part != 0 || !ep_is_zero(footing->velocity);
    footing->spin = ep_is_dynamic(ground) ? 0 : ep_dot(ground->angular_velocity, up);
}

/// An edge is as good as the face that it belongs to, if it is low enough to step on.
static bool can_stand_on(const ep_foot_probe *probe, const ep_placed_shape *piece, ep_footing *found, double height)
{
    ep_vec3 up = probe->walker->up;
    bool is_gentle = ep_dot(found->normal, up) >= EP_STEEPEST;
    if (!ep_is_round(piece->shape) && ep_dot(ep_face_toward(piece, found->normal), found->normal) > 1 - 1e-9) {
        return is_gentle;
    }
    ep_vec3 top = ep_face_toward(piece, up);
    bool is_on_top = ep_dot(top, up) >= EP_STEEPEST &&
                     ep_shape_extent(piece, top) - ep_dot(ep_sub(found->point, piece->position), top) < 10 * ARRIVED;
    if (is_on_top) {
        found->normal = top;
        found->is_edge = true;
    }
    return (is_gentle && !probe->walker->legs.is_grounded) ||
           ((is_gentle || is_on_top) && height <= probe->highest + ARRIVED);
}

void ep_probe_piece(ep_foot_probe *probe, const ep_piece *piece)
{
    const ep_rigid_body *walker = probe->walker;
    ep_vec3 up = walker->up;
    double radius = walker->placed.shape.radius;
    ep_vec3 carried = probe->is_after_step ? ep_shift_at(piece->body, probe->position, probe->seconds) : EP_ZERO;
    ep_placed_shape foot = {.shape.radius = radius,
                            .position =
                                ep_add_scaled(ep_sub(probe->position, carried), up, -walker->placed.shape.half.y),
                            .orientation = EP_IDENTITY};
    double range = walker->legs.step + ep_min(probe->depth, probe->best.gap);
    ep_vec3 sweep = ep_scale(up, -range);
    if (range <= 0 || ep_are_clearly_apart(&piece->placed, &foot, sweep, ARRIVED)) {
        return;
    }
    ep_manifold touch;
    double part = ep_collide_moving(&touch, &piece->placed, &foot, sweep, ARRIVED);
    double lift = ep_dot(touch.normal, up);
    if (touch.count == 0 || lift < GLANCING) {
        return;
    }
    ep_footing found = {.gap = part * range + touch.separation / lift - walker->legs.step,
                        .point = touch.points[0].position,
                        .normal = touch.normal};
    double height = ep_dot(ep_sub(found.point, foot.position), up) + radius + walker->legs.step;
    if (!can_stand_on(probe, &piece->placed, &found, height)) {
        probe->steep_gap = ep_min(probe->steep_gap, found.gap);
    } else if (found.gap < probe->best.gap) {
        found.point = ep_add(found.point, carried);
        ep_ride(&found, piece->body, probe->position, up, probe->seconds);
        probe->best = found;
    }
}

void ep_probe_heightfield(ep_foot_probe *probe, const ep_heightfield *heightfield)
{
    const ep_rigid_body *walker = probe->walker;
    ep_vec3 normal;
    double height = heightfield->height(heightfield->context, probe->position, &normal);
    double gap = height - walker->legs.length;
    if (gap <= ep_min(probe->depth, probe->best.gap) && ep_dot(normal, walker->up) >= EP_STEEPEST) {
        probe->best =
            (ep_footing){.gap = gap, .point = ep_add_scaled(probe->position, walker->up, -height), .normal = normal};
    }
}
