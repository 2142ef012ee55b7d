#include "sim/contact/footing.h"

#include "sim/contact/collide.h"
#include "sim/contact/slide.h"

/// Metres within which the sweep has arrived.
static const double ARRIVED = 1e-4;

/// The least upward part of a normal that holds a foot at all.
static const double GLANCING = 0.1;
/// Metres per second of a prop's surface, times the share of the two masses that is the walker's.
static const double TUMBLING_SPEED = 0.5;

void ep_ride(ep_footing *footing, const ep_rigid_body *ground, ep_vec3 position, ep_vec3 up, double seconds)
{
    footing->owner = ground->owner;
    footing->velocity =
        ep_scale(ep_shift_at(ground, ep_is_dynamic(ground) ? footing->point : position, seconds), 1 / seconds);
    footing->may_lurch = ground->part != 0 || !ep_is_zero(footing->velocity);
    footing->spin = ep_is_dynamic(ground) ? 0 : ep_dot(ground->angular_velocity, up);
}

/// Where a foot comes down. It has what a footing has, but for the motion of the ground.
typedef struct foothold {
    double gap;
    ep_vec3 point, normal;
    bool is_edge;
} foothold;

/// An edge is as good as the face that it belongs to, if it is low enough to step on.
static bool can_stand_on(const ep_foot_probe *probe, const ep_placed_shape *piece, foothold *found, double height)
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

/// Legs take on the motion of their footing and give none back, so a light prop that rolls over would fling them. Such
/// a prop is left to the solver, which obeys both masses.
static bool is_tumbling(const ep_rigid_body *prop, const ep_rigid_body *walker)
{
    double speed = ep_length(ep_flatten(prop->angular_velocity, walker->up)) * ep_shape_reach(prop->placed.shape);
    return speed * prop->inverse_mass > TUMBLING_SPEED * (prop->inverse_mass + walker->inverse_mass);
}

/// The foot, where its sweep starts, as the piece sees it.
typedef struct sweep {
    ep_vec3 start;
    double radius, range;
} sweep;

/// Most footing is the top of a box, which takes no search. Returns false if the foot would not come down on that.
static bool sweep_onto_box(const ep_foot_probe *probe, const ep_placed_shape *box, const sweep *foot, foothold *found)
{
    bool is_turned = !ep_is_unturned(box);
    ep_vec3 up = is_turned ? ep_unrotate(box->orientation, probe->walker->up) : probe->walker->up;
    ep_vec3 start = ep_sub(foot->start, box->position);
    start = is_turned ? ep_unrotate(box->orientation, start) : start;
    ep_vec3 top = up.y > ep_max(fabs(up.x), fabs(up.z)) ? EP_UP : ep_axis_toward(up);
    double height = ep_dot(start, top) - fabs(ep_dot(box->shape.half, top)) - foot->radius;
    if (height < 0 || ep_dot(top, up) < EP_STEEPEST) {
        return false;
    }
    double drop = height / ep_dot(top, up);
    if (drop > foot->range + ARRIVED || !ep_is_over_face(box->shape.half, top, ep_add_scaled(start, up, -drop))) {
        return false;
    }
    found->gap = drop - probe->walker->legs.step;
    found->normal = is_turned ? ep_rotate(box->orientation, top) : top;
    found->point = ep_add_scaled(ep_add_scaled(foot->start, probe->walker->up, -drop), found->normal, -foot->radius);
    return true;
}

/// Most pieces that are not underfoot are walls, which the foot passes with a face between them.
static bool passes_unturned(const ep_foot_probe *probe, const ep_placed_shape *piece, const sweep *foot)
{
    if (ep_is_round(piece->shape) || !ep_is_unturned(piece)) {
        return false;
    }
    ep_vec3 shift = ep_scale(probe->walker->up, -foot->range);
    ep_vec3 middle = ep_add_scaled(ep_sub(foot->start, piece->position), shift, 0.5);
    ep_vec3 gaps = ep_sub(ep_sizes_of(middle), ep_add_scaled(piece->shape.half, ep_sizes_of(shift), 0.5));
    return ep_max(gaps.x, ep_max(gaps.y, gaps.z)) > foot->radius + ARRIVED;
}

/// Returns whether the foot comes down on something that it can stand on.
static bool sweep_onto_any(ep_foot_probe *probe, const ep_placed_shape *piece, const sweep *foot, foothold *found)
{
    const ep_rigid_body *walker = probe->walker;
    ep_placed_shape ball = {.shape.radius = foot->radius, .position = foot->start, .orientation = EP_IDENTITY};
    ep_vec3 shift = ep_scale(walker->up, -foot->range);
    if (ep_are_clearly_apart(piece, &ball, shift, ARRIVED)) {
        return false;
    }
    ep_manifold touch;
    double part = ep_collide_moving(&touch, piece, &ball, shift, ARRIVED);
    double lift = ep_dot(touch.normal, walker->up);
    if (touch.count == 0 || lift < GLANCING) {
        return false;
    }
    found->gap = part * foot->range + touch.separation / lift - walker->legs.step;
    found->point = touch.points[0].position;
    found->normal = touch.normal;
    double height = ep_dot(ep_sub(found->point, foot->start), walker->up) + foot->radius + walker->legs.step;
    if (!can_stand_on(probe, piece, found, height)) {
        probe->steep_gap = ep_min(probe->steep_gap, found->gap);
        return false;
    }
    return true;
}

void ep_probe_piece(ep_foot_probe *probe, const ep_piece *piece)
{
    const ep_rigid_body *walker = probe->walker;
    ep_vec3 carried = probe->is_after_step ? ep_shift_at(piece->body, probe->position, probe->seconds) : EP_ZERO;
    sweep foot = {.start = ep_add_scaled(ep_sub(probe->position, carried), walker->up, -walker->placed.shape.half.y),
                  .radius = walker->placed.shape.radius,
                  .range = walker->legs.step + ep_min(probe->depth, probe->best.gap)};
    if (foot.range <= 0 || (ep_is_dynamic(piece->body) && is_tumbling(piece->body, walker))) {
        return;
    }
    if (passes_unturned(probe, &piece->placed, &foot)) {
        return;
    }
    foothold found = {0};
    bool is_found = (ep_is_box(piece->placed.shape) && sweep_onto_box(probe, &piece->placed, &foot, &found)) ||
                    sweep_onto_any(probe, &piece->placed, &foot, &found);
    if (is_found && found.gap < probe->best.gap) {
        ep_footing *best = &probe->best;
        best->gap = found.gap;
        best->point = ep_add(found.point, carried);
        best->normal = found.normal;
        best->is_edge = found.is_edge;
        best->is_wedge = false;
        ep_ride(best, piece->body, probe->position, walker->up, probe->seconds);
    }
}

void ep_probe_heightfield(ep_foot_probe *probe, double height, ep_vec3 normal)
{
    const ep_rigid_body *walker = probe->walker;

    double gap = height - walker->legs.length;
    if (gap <= ep_min(probe->depth, probe->best.gap) && ep_dot(normal, walker->up) >= EP_STEEPEST) {
        probe->best =
            (ep_footing){.gap = gap, .point = ep_add_scaled(probe->position, walker->up, -height), .normal = normal};
    }
}
