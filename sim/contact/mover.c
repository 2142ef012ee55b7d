#include "sim/contact/mover.h"

#include "sim/contact/collide.h"
#include "sim/contact/footing.h"
#include "sim/contact/slide.h"

/// Metres per second squared, with which legs start and stop, and with which they hold on to something that moves.
static const double GRIP = 20;
static const double HOLD = 200;

/// Metres per second at which legs rise onto a step, or come down from one, and how much faster for each that they
/// walk.
static const double CLIMB_SPEED = 2;
static const double CLIMB_PER_SPEED = 1.2;

static const double ESCAPE_SPEED = 2;

/// Metres that are walked between looks at the footing, so that no stair is missed. A step has only so many looks.
static const double PACE = 0.15;
enum {
    MOST_PACES = 16
};

/// Only what is loose is looked for through the pairs, so it comes first.
EP_INLINE void resume_probe(ep_foot_probe *probe, const ep_rigid_body *rigid, double seconds)
{
    double depth =
        rigid->legs.is_grounded ? rigid->legs.step : ep_length(rigid->velocity) * seconds + EP_CONTACT_MARGIN;
    ep_start_probe(probe, rigid, rigid->placed.position, depth, seconds);
    probe->best = rigid->legs.footing;
}

static ep_placed_shape hips_of(const ep_rigid_body *rigid)
{
    return (ep_placed_shape){.shape = {.radius = rigid->placed.shape.radius},
                             .position = ep_add_scaled(rigid->placed.position, rigid->up, -rigid->placed.shape.half.y),
                             .orientation = rigid->placed.orientation};
}

static bool has_head_in(const ep_rigid_body *rigid, const ep_placed_shape *other, double depth)
{
    static const double OVERHEAD = 0.95;
    ep_manifold touch = ep_collide(&rigid->placed, other, 0);
    if (touch.separation >= -depth) {
        return false;
    }
    ep_placed_shape hips = hips_of(rigid);
    return ep_dot(touch.normal, rigid->up) > OVERHEAD ||
           (touch.separation < -hips.shape.radius && ep_collide(&hips, other, 0).separation > 0);
}

/// Legs can bear no load, so they get out from under one, and keep to the way that they have begun.
static void feel_overhead(ep_rigid_body *rigid, const ep_piece *piece)
{
    double depth = !rigid->legs.is_grounded ? rigid->placed.shape.radius : 0;
    if (!ep_are_clearly_apart(&rigid->placed, &piece->placed, EP_ZERO, 0) &&
        has_head_in(rigid, &piece->placed, ep_is_dynamic(piece->body) ? depth : EP_CONTACT_MARGIN)) {
        ep_vec3 going = ep_flatten(ep_sub(rigid->velocity, piece->body->velocity), rigid->up);
        ep_vec3 away = ep_length(going) > 0.1
                           ? going
                           : ep_flatten(ep_sub(rigid->placed.position, piece->placed.position), rigid->up);
        rigid->legs.must_crawl |= !ep_is_dynamic(piece->body);
        rigid->legs.escape = ep_length(away) > 1e-3 ? ep_unit(away) : ep_rotate(rigid->placed.orientation, EP_RIGHT);
    }
}

static void feel_loose(ep_rigid_body *rigid, const ep_rigid_body *other, double seconds)
{
    if (!ep_walks(rigid) || !ep_is_dynamic(other)) {
        return;
    }
    ep_piece piece = {.placed = other->placed, .body = other};
    feel_overhead(rigid, &piece);
    if (other->legs.length == 0) {
        ep_foot_probe probe;
        resume_probe(&probe, rigid, seconds);
        ep_probe_piece(&probe, &piece);
        rigid->legs.footing = probe.best;
    }
}

/// Its planes are not cleared, which would take longer than finding them.
static void start_slider(ep_slider *slider, const ep_rigid_body *rigid, ep_piece_span pieces, double seconds)
{
    slider->placed = rigid->placed;
    slider->placed.shape.half.y += rigid->legs.extension / 2;
    slider->placed.position = ep_add_scaled(rigid->placed.position, rigid->up, -rigid->legs.extension / 2);
    if (rigid->legs.must_crawl) {
        slider->placed = hips_of(rigid);
    }
    slider->up = rigid->up;
    slider->pieces = pieces;
    slider->seconds = seconds;
    slider->has_started = false;
    slider->count = 0;
}

/// Where the walker's own shape is, whichever part of it is sliding.
static ep_vec3 centre_of(const ep_rigid_body *rigid, const ep_slider *slider)
{
    double drop = rigid->legs.must_crawl ? rigid->placed.shape.half.y : rigid->legs.extension / 2;
    return ep_add_scaled(slider->placed.position, rigid->up, drop);
}

static void try_wedge(ep_rigid_body *rigid, ep_piece_span pieces, double seconds)
{
    ep_slider slider;
    start_slider(&slider, rigid, pieces, seconds);
    ep_vec3 support = ep_support_of(&slider);
    if (ep_dot(support, rigid->up) >= EP_STEEPEST) {
        ep_footing *footing = &rigid->legs.footing;
        *footing = (ep_footing){.point = ep_add_scaled(rigid->placed.position, rigid->up, -rigid->legs.length),
                                .normal = support,
                                .is_wedge = true};
        ep_ride(footing, slider.planes[0].piece->body, rigid->placed.position, rigid->up, seconds);
    }
}

/// Feet that were on the ground follow it down a step. Others have to fall to it.
static bool has_footing(const ep_rigid_body *rigid, double seconds)
{
    const ep_footing *footing = &rigid->legs.footing;
    double sinking = ep_dot(ep_sub(footing->velocity, rigid->velocity), footing->normal);
    return rigid->legs.is_grounded ? footing->gap <= rigid->legs.step
                                   : sinking > -1e-3 && footing->gap <= sinking * seconds + 1e-3;
}

static void find_footing(ep_scene *scene, const ep_neighbours *near, size_t index, double seconds)
{
    ep_rigid_body *rigid = &scene->bodies.items[index];
    ep_piece_span pieces = ep_pieces_near(near, index);
    ep_legs *legs = &rigid->legs;
    ep_foot_probe probe;
    resume_probe(&probe, rigid, seconds);
    if (scene->heightfield.context != NULL) {
        ep_ground_sample ground = ep_ground_beneath(near, scene, index);
        ep_probe_heightfield(&probe, ground.height, ground.normal);
    }
    EP_EACH (piece, &pieces) {
        feel_overhead(rigid, piece);
        ep_probe_piece(&probe, piece);
    }
    legs->footing = probe.best;
    if (!has_footing(rigid, seconds) && probe.steep_gap < INFINITY) {
        legs->extension = ep_clamp(legs->step + ep_min(probe.steep_gap, probe.best.gap), 0, legs->step);
        try_wedge(rigid, pieces, seconds);
    }
}

static double rise_along(const ep_footing *footing, ep_vec3 level, ep_vec3 up)
{
    return -ep_dot(level, footing->normal) / ep_dot(up, footing->normal);
}

static void stride(ep_rigid_body *rigid, double seconds)
{
    ep_legs *legs = &rigid->legs;
    const ep_footing *footing = &legs->footing;
    ep_vec3 drift = ep_sub(rigid->velocity, footing->velocity);
    bool was_grounded = legs->is_grounded;
    legs->is_grounded = has_footing(rigid, seconds);
    if (!legs->is_grounded) {
        return;
    }
    if (!was_grounded) {
        legs->landing_speed = ep_max(-ep_dot(drift, footing->normal), 0);
        ep_note_blow(rigid, (ep_blow){.speed = legs->landing_speed,
                                      .share = 1,
                                      .point = footing->point,
                                      .normal = footing->normal,
                                      .other = footing->owner});
    }
    ep_vec3 level = ep_flatten(drift, rigid->up);
    ep_vec3 wanted = ep_is_zero(legs->stride) ? ep_scale(legs->escape, ESCAPE_SPEED) : legs->stride;
    double grip = was_grounded && ep_is_zero(wanted) && footing->may_lurch ? HOLD : GRIP;
    level = ep_add(level, ep_limited(ep_sub(wanted, level), grip * seconds));
    double rise = rise_along(footing, level, rigid->up);
    if (legs->jump_speed > 0) {
        rise = ep_max(rise, 0) + legs->jump_speed;
        legs->is_grounded = false;
    } else {
        rigid->acceleration = EP_ZERO;
    }
    rigid->velocity = ep_add(footing->velocity, ep_add_scaled(level, rigid->up, rise));
}

void ep_move_legs(ep_scene *scene, const ep_neighbours *near, double seconds)
{
    ep_rigid_body *bodies = scene->bodies.items;
    bool has_walkers = false;
    EP_EACH (rigid, &scene->bodies) {
        if (ep_walks(rigid)) {
            rigid->legs.footing.gap = INFINITY;
            has_walkers = true;
        }
    }
    if (!has_walkers) {
        return;
    }
    EP_EACH (pair, &near->broad.pairs) {
        feel_loose(&bodies[pair->first], &bodies[pair->second], seconds);
        feel_loose(&bodies[pair->second], &bodies[pair->first], seconds);
    }
    for (size_t i = 0; i < scene->bodies.count; i++) {
        if (ep_walks(&bodies[i])) {
            find_footing(scene, near, i, seconds);
            stride(&bodies[i], seconds);
        }
    }
}

/// Takes out of a velocity what would run into the planes that stopped the slide. Returns whether there were any.
static bool clip_velocity(ep_rigid_body *rigid, const ep_slider *slider, ep_vec3 *velocity)
{
    enum {
        PASSES = 4
    };
    const ep_plane *stops[EP_MOST_PLANES];
    int count = 0;
    for (const ep_plane *plane = slider->planes; plane < slider->planes + slider->count; plane++) {
        if (plane->push != 0) {
            stops[count++] = plane;
        }
    }
    // One pass is exact for one plane.
    for (int i = 0; i < (count > 1 ? PASSES * count : count); i++) {
        const ep_plane *plane = stops[i % count];
        const ep_rigid_body *wall = plane->piece->body;
        ep_vec3 normal = rigid->legs.is_grounded ? ep_unit(ep_flatten(plane->normal, rigid->up)) : plane->normal;
        double speed = ep_dot(ep_sub(ep_velocity_at(wall, slider->placed.position), *velocity), normal);
        if (speed > 0 && !(rigid->legs.is_grounded && ep_dot(plane->normal, rigid->up) >= EP_STEEPEST)) {
            ep_vec3 point = ep_add_scaled(slider->placed.position, normal, -ep_shape_extent(&slider->placed, normal));
            ep_note_blow(rigid,
                         (ep_blow){.speed = speed, .share = 1, .point = point, .normal = normal, .other = wall->owner});
            *velocity = ep_add_scaled(*velocity, normal, speed);
        }
    }
    return count > 0;
}

/// Finds the footing once the walker has gone `walked` over the one that it had. What is not among the pieces is taken
/// to be flat.
static void probe_after(ep_foot_probe *probe, const ep_rigid_body *rigid, const ep_slider *slider, ep_vec3 walked)
{
    const ep_footing *before = &rigid->legs.footing;
    ep_vec3 centre = centre_of(rigid, slider);
    ep_start_probe(probe, rigid, centre, rigid->legs.step, slider->seconds);
    double sole = ep_dot(centre, rigid->up) - rigid->legs.length;
    probe->is_after_step = true;
    probe->highest += ep_max(ep_dot(before->point, rigid->up) - sole, 0);
    bool is_among_pieces = false;
    EP_EACH (piece, &slider->pieces) {
        is_among_pieces |= piece->body->owner == before->owner;
    }
    if (!is_among_pieces && before->gap < INFINITY) {
        probe->best = *before;
        probe->best.gap += ep_dot(walked, before->normal) / ep_dot(rigid->up, before->normal);
    }
    EP_EACH (piece, &slider->pieces) {
        ep_probe_piece(probe, piece);
    }
}

static double rise_to(const ep_rigid_body *rigid, ep_vec3 position, const ep_footing *next, ep_vec3 walked)
{
    const ep_footing *last = &rigid->legs.footing;
    if (next->gap == INFINITY) {
        // It leaves along the slope that it was on.
        return last->gap < INFINITY ? ep_max(rise_along(last, ep_flatten(walked, rigid->up), rigid->up), 0) : 0;
    }
    // A sole is flat, and does not roll down over an edge as the probe would.
    double edge = ep_dot(ep_sub(next->point, position), rigid->up) + rigid->legs.length;
    return next->is_edge ? ep_max(-next->gap, ep_min(edge, 0)) : -next->gap;
}

/// Walks one pace and settles on the footing there. It stays where it was if there is no headroom to.
static bool take_pace(ep_rigid_body *rigid, ep_slider *slider, ep_vec3 level, ep_vec3 carried, double climb)
{
    static const double STOOP = 0.01;
    ep_footing *footing = &rigid->legs.footing;
    ep_vec3 start = ep_add(slider->placed.position, carried);
    double slope = footing->is_wedge ? rise_along(footing, level, rigid->up) : 0;
    ep_slide(slider, ep_add(carried, ep_add_scaled(level, rigid->up, slope)), true);
    if (footing->is_wedge) {
        return true;
    }
    ep_vec3 walked = ep_sub(slider->placed.position, start);
    ep_foot_probe probe;
    probe_after(&probe, rigid, slider, walked);
    const ep_footing *next = &probe.best;
    double wanted = ep_clamp(rise_to(rigid, centre_of(rigid, slider), next, walked), -climb, climb);
    double risen = ep_slide_upright(slider, wanted);
    double gap = next->gap + risen;
    bool is_ahead = gap < INFINITY && ep_dot(ep_sub(next->point, slider->placed.position), level) > 0;
    if (wanted - risen > 1e-6 && gap < ep_min(footing->gap, -STOOP) - 1e-4 && is_ahead) {
        ep_slide_upright(slider, -risen);
        ep_slide(slider, ep_scale(walked, -1), false);
        return false;
    }
    *footing = *next;
    footing->gap = gap;
    return true;
}

/// Metres by which legs can rise or sink in a step.
static double climb_for(const ep_rigid_body *rigid, ep_vec3 level, double seconds)
{
    return (CLIMB_SPEED + rigid->legs.landing_speed) * seconds + CLIMB_PER_SPEED * ep_length(level);
}

/// On the heightfield with nothing near, a step just follows the slope.
static void walk_in_the_open(const ep_rigid_body *rigid, ep_vec3 *moved, ep_vec3 *velocity, double seconds)
{
    const ep_footing *footing = &rigid->legs.footing;
    ep_vec3 level = ep_flatten(*moved, rigid->up);
    double climb = climb_for(rigid, level, seconds);
    double rise = ep_clamp(rise_along(footing, level, rigid->up) - footing->gap, -climb, climb);
    *moved = ep_add_scaled(level, rigid->up, rise);
    *velocity = ep_add_scaled(ep_flatten(*velocity, rigid->up), rigid->up, rise / seconds);
}

static void walk(ep_rigid_body *rigid, ep_slider *slider, ep_vec3 moved, ep_vec3 *velocity)
{
    const ep_footing first = rigid->legs.footing;
    ep_vec3 carried = ep_scale(first.velocity, slider->seconds);
    ep_vec3 start = ep_add(slider->placed.position, carried);
    ep_vec3 level = ep_flatten(ep_sub(moved, carried), rigid->up);
    int paces = ep_length(level) < PACE / 2 ? 1 : 1 + (int)ep_min(ep_length(level) / PACE, MOST_PACES - 1);
    double climb = climb_for(rigid, level, slider->seconds);
    rigid->legs.footing.point = ep_add(first.point, carried);
    bool has_room = true;
    for (int i = 0; i < paces && has_room; i++) {
        has_room = take_pace(rigid, slider, ep_scale(level, 1.0 / paces), i == 0 ? carried : EP_ZERO, climb / paces);
    }
    clip_velocity(rigid, slider, velocity);
    ep_vec3 drift = has_room ? ep_flatten(ep_sub(*velocity, first.velocity), rigid->up) : EP_ZERO;
    double risen = ep_dot(ep_sub(slider->placed.position, start), rigid->up);
    *velocity = ep_add(first.velocity, ep_add_scaled(drift, rigid->up, risen / slider->seconds));
    if (first.spin != 0) {
        rigid->placed.orientation = ep_spin(rigid->placed.orientation, rigid->up, first.spin * slider->seconds);
    }
}

bool ep_finish_stride(ep_rigid_body *walker, ep_piece_span pieces, ep_vec3 *moved, ep_vec3 *velocity, double seconds)
{
    if (pieces.count == 0 && walker->legs.is_grounded && walker->legs.footing.owner == 0) {
        walk_in_the_open(walker, moved, velocity, seconds);
        return true;
    }
    ep_slider slider;
    start_slider(&slider, walker, pieces, seconds);
    ep_vec3 start = slider.placed.position;
    bool is_held = walker->legs.is_grounded;
    if (is_held) {
        walk(walker, &slider, *moved, velocity);
    } else {
        ep_slide(&slider, *moved, false);
        is_held = clip_velocity(walker, &slider, velocity);
    }
    *moved = ep_sub(slider.placed.position, start);
    return is_held;
}
