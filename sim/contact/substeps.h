// The solver's substeps, for any width of vector. A lane that has nothing to do adds zeros, so the widths can differ
// only in the sign of a zero, which whoever saves an answer takes off.
#pragma once

#include <stdalign.h>

#include "sim/contact/bundle.h"

enum {
    BOUNCE_ROUNDS = 6
};

/// A contact is an overdamped spring, with this share of the shortest substep's frequency. If it is much stiffer, a
/// tall stack sways for ever.
static const double STIFFNESS = 0.1;
static const double DAMPING_RATIO = 10;

/// Metres per second at which an overlap is undone, at most.
static const double PUSH_OUT_SPEED = 3;

/// Metres per second. A slower impact does not bounce, or nothing would come to rest.
static const double BOUNCE_SPEED = 1;

/// As a share of the load. Without it a ball would roll for ever.
static const double ROLLING_RESISTANCE = 0.03;

typedef struct softness {
    double push_rate, mass_scale, impulse_scale;
} softness;

typedef struct solving {
    ep_solver *solver;
    const ep_rigid_body *bodies;
    ep_movement *movements;
    bundle *first, *end;
    double seconds, rate; ///< Of a substep.
    double stretch;       ///< How many times longer that is than the shortest.
    softness spring;
} solving;

EP_LANE_INLINE softness spring_for(double seconds, double stretch)
{
    double angle = EP_TAU * STIFFNESS * stretch;
    double damping = 2 * DAMPING_RATIO + angle;
    return (softness){.push_rate = angle / (damping * seconds),
                      .mass_scale = angle * damping / (1 + angle * damping),
                      .impulse_scale = 1 / (1 + angle * damping)};
}

/// What a point asks for: its impulse changes by `change`, less `mass` times its speed.
typedef struct demand {
    ep_lanes change, mass;
} demand;

/// A gap may close within the substep, but no more.
EP_LANE_INLINE demand rigid_demand(const solving *step, const wide_point *point)
{
    return (demand){.change = -point->mass * (wide_max(point->separation, wide_number(0)) * step->rate),
                    .mass = point->mass};
}

EP_LANE_INLINE demand soft_demand(const solving *step, const wide_point *point)
{
    demand rigid = rigid_demand(step, point);
    ep_lanes mass = point->mass * step->spring.mass_scale;
    ep_lanes bias = wide_max(point->separation * step->spring.push_rate, wide_number(-PUSH_OUT_SPEED));
    ep_lanes change = -mass * bias - step->spring.impulse_scale * point->impulse;
    return (demand){.change = ep_lanes_where_over(point->separation, 0, rigid.change, change),
                    .mass = ep_lanes_where_over(point->separation, 0, rigid.mass, mass)};
}

/// Meets each point's demand in turn, though none can ever pull. Returns the impulse that this adds.
EP_LANE_INLINE wide_vector press(bundle *all, int count, wide_vector speeds, const demand *demands)
{
    ep_lanes changes[EP_MANIFOLD_POINTS];
    wide_vector added = {0};
    EP_UNROLLED (int i = 0; i < count; i++) {
        wide_point *point = &all->points[i];
        ep_lanes speed = at_point(point, speeds);
        EP_UNROLLED (int earlier = 0; earlier < i; earlier++) {
            speed += all->couplings[pair_of(earlier, i)] * changes[earlier];
        }
        changes[i] = wide_max(demands[i].change - demands[i].mass * speed, -point->impulse);
        point->impulse += changes[i];
        point->greatest = wide_max(point->greatest, point->impulse);
        added = i == 0 ? from_point(point, changes[i]) : wide_add(added, from_point(point, changes[i]));
    }
    return added;
}

/// Friction against twisting, and then against sliding. Returns the impulse that it adds.
EP_LANE_INLINE wide_vector grip(bundle *all, int count, wide_vector speeds)
{
    ep_lanes load = all->points[0].impulse;
    ep_lanes moment = load * all->points[0].radius;
    EP_UNROLLED (int i = 1; i < count; i++) {
        load += all->points[i].impulse;
        moment += all->points[i].impulse * all->points[i].radius;
    }
    wide_vector before = all->grip;
    ep_lanes least = -all->friction * moment;
    ep_lanes twist = -wide_max(-wide_max(before.z - all->twisting_mass * speeds.z, least), least);
    ep_lanes u = before.x - all->sliding_mass * (speeds.x + all->u_by_twist * (twist - before.z));
    ep_lanes v = before.y - all->sliding_mass * (speeds.y + all->v_by_twist * (twist - before.z));
    ep_lanes limit = all->friction * load;
    ep_lanes square = u * u + v * v;
    ep_lanes excess = square - limit * limit;
    if (wide_any_positive(excess)) {
        ep_lanes scale = ep_lanes_where_over(excess, 0, limit / ep_lanes_sqrt(square), wide_number(1));
        u *= scale;
        v *= scale;
    }
    all->grip = (wide_vector){u, v, twist};
    return wide_sub(all->grip, before);
}

/// Friction waits for the rigid pass, so that it answers to the load and not to the spring.
EP_LANE_INLINE void solve_points(const solving *step, bundle *all, int count, bool is_soft)
{
    demand demands[EP_MANIFOLD_POINTS];
    EP_UNROLLED (int i = 0; i < count; i++) {
        demands[i] = is_soft ? soft_demand(step, &all->points[i]) : rigid_demand(step, &all->points[i]);
    }
    patch_vector speeds = speeds_of(all);
    wide_vector pressed = press(all, count, speeds.press, demands);
    if (is_soft) {
        push(all, pressed, NULL);
    } else {
        wide_vector gripped = grip(all, count, wide_add(speeds.grip, wide_apply(all->grip_by_press, pressed)));
        push(all, pressed, &gripped);
    }
}

/// Each count has its own copy of the loops.
EP_LANE_INLINE void solve_all(const solving *step, bool is_soft)
{
    for (bundle *all = step->first; all < step->end; all++) {
        if (all->gang->points == 2) {
            solve_points(step, all, 2, is_soft);
        } else if (all->gang->points == 4) {
            solve_points(step, all, 4, is_soft);
        } else {
            solve_points(step, all, EP_MANIFOLD_POINTS, is_soft);
        }
    }
}

EP_LANE_INLINE void warm_start(const bundle *all)
{
    wide_vector pressed = {0};
    for (int i = 0; i < all->gang->points; i++) {
        pressed = wide_add(pressed, from_point(&all->points[i], all->points[i].impulse));
    }
    push(all, pressed, &all->grip);
}

EP_LANE_INLINE void measure_gaps(bundle *all)
{
    wide_vector drift = relative(all, all->a.moved, all->b.moved).press;
    for (int i = 0; i < all->gang->points; i++) {
        all->points[i].separation = all->points[i].first_separation + at_point(&all->points[i], drift);
    }
}

/// It is no part of the load that the next substep starts from, so it comes off both ends.
EP_LANE_INLINE void slow_rolling(const ep_rigid_body *rigid, ep_movement *body, const ep_movement *other, double load)
{
    ep_vec3 rolling = ep_sub(body->velocity.angular, other->velocity.angular);
    ep_vec3 moment = ep_scale(ep_unit(rolling), ROLLING_RESISTANCE * rigid->placed.shape.radius * load);
    const ep_vec3 *rows = body->inverse_inertia;
    ep_vec3 slowing = {ep_dot(rows[0], moment), ep_dot(rows[1], moment), ep_dot(rows[2], moment)};
    slowing = ep_length(slowing) < ep_length(rolling) ? slowing : rolling;
    body->velocity.angular = ep_sub(body->velocity.angular, slowing);
    body->start.angular = ep_sub(body->start.angular, slowing);
}

EP_LANE_INLINE void resist_rolling(const solving *step, const bundle *all)
{
    for (int lane = 0; all->gang->rolls && lane < EP_LANES; lane++) {
        const ep_constraint *constraint = all->members[lane];
        const size_t ends[] = {constraint->a, constraint->b};
        double load = all->points[0].impulse[lane] + all->points[1].impulse[lane];
        for (int i = 0; i < 2; i++) {
            ep_movement *body = &step->movements[ends[i]];
            if (body->inverse_mass > 0 && ep_can_roll(&step->bodies[ends[i]])) {
                slow_rolling(&step->bodies[ends[i]], body, &step->movements[ends[1 - i]], load);
            }
        }
    }
}

/// Gives each body a substep's worth of gravity, and of the impulses that the last step ended with.
EP_LANE_INLINE void start_first_substep(const solving *step)
{
    EP_EACH (index, &step->solver->movers) {
        const ep_rigid_body *rigid = &step->bodies[*index];
        ep_movement *body = &step->movements[*index];
        body->start = body->velocity;
        body->velocity.linear =
            ep_add_scaled(body->velocity.linear, rigid->acceleration, rigid->is_awake ? step->seconds : 0);
    }
    for (const bundle *all = step->first; all < step->end; all++) {
        warm_start(all);
    }
}

/// The same for a later substep, where the two add up to all that the body gained in the one before.
EP_LANE_INLINE void start_next_substep(const solving *step)
{
    EP_EACH (index, &step->solver->movers) {
        ep_movement *body = &step->movements[*index];
        EP_UNROLLED (int i = 0; i < 3; i++) {
            ep_twin velocity = body->velocity.twins[i];
            body->velocity.twins[i] = velocity + (velocity - body->start.twins[i]);
            body->start.twins[i] = velocity;
        }
    }
}

EP_LANE_INLINE void move(const solving *step)
{
    EP_EACH (index, &step->solver->movers) {
        ep_movement *body = &step->movements[*index];
        EP_UNROLLED (int i = 0; i < 3; i++) {
            body->moved.twins[i] += body->velocity.twins[i] * step->seconds;
        }
    }
    for (bundle *all = step->first; all < step->end; all++) {
        measure_gaps(all);
    }
}

EP_LANE_INLINE void take_substep(const solving *step, bool is_first)
{
    for (const bundle *all = step->first; all < step->end; all++) {
        resist_rolling(step, all);
    }
    if (is_first) {
        start_first_substep(step);
    } else {
        start_next_substep(step);
    }
    solve_all(step, true);
    move(step);
    // Solving again with no spring takes back the speed that undoing an overlap gave.
    solve_all(step, false);
}

EP_LANE_INLINE void bounce(bundle *all)
{
    int count = all->gang->points;
    demand demands[EP_MANIFOLD_POINTS] = {0};
    ep_lanes restitution = ACROSS(all->members, restitution);
    for (int i = 0; i < count; i++) {
        const wide_point *point = &all->points[i];
        ep_lanes mass =
            wide_if_positive(point->greatest, wide_if_positive(point->approach - BOUNCE_SPEED, point->mass));
        demands[i] = (demand){.change = mass * restitution * point->approach, .mass = mass};
    }
    for (int round = 0; round < BOUNCE_ROUNDS; round++) {
        push(all, press(all, count, speeds_of(all).press, demands), NULL);
    }
}

EP_LANE_INLINE bool may_bounce(const bundle *all)
{
    ep_lanes fastest = wide_number(0);
    for (int i = 0; i < all->gang->points; i++) {
        fastest = wide_max(fastest, wide_if_positive(all->points[i].greatest, all->points[i].approach));
    }
    return wide_any_positive(fastest - BOUNCE_SPEED);
}

EP_LANE_INLINE solving start_solving(ep_solver *solver, const ep_scene *scene, double seconds)
{
    EP_RESERVE(&solver->bundles, solver->gangs.count * (EP_GANG / EP_LANES) * sizeof(bundle) + alignof(bundle));
    bundle *first = (bundle *)(solver->bundles.items + -(uintptr_t)solver->bundles.items % alignof(bundle));
    bundle *end = first;
    double stretch = (double)EP_SUBSTEPS / solver->substeps;
    EP_EACH (gang, &solver->gangs) {
        for (int member = 0; member < gang->count; member += EP_LANES) {
            prepare(end++, gang, member, solver->movements.items, stretch);
        }
    }
    double substep = seconds / solver->substeps;
    return (solving){.solver = solver,
                     .bodies = scene->bodies.items,
                     .movements = solver->movements.items,
                     .first = first,
                     .end = end,
                     .seconds = substep,
                     .rate = 1 / substep,
                     .stretch = stretch,
                     .spring = spring_for(substep, stretch)};
}

EP_LANE_INLINE void take_substeps(ep_solver *solver, const ep_scene *scene, double seconds)
{
    solving step = start_solving(solver, scene, seconds);
    for (int i = 0; i < solver->substeps; i++) {
        take_substep(&step, i == 0);
    }
    // The impulses of a bounce are not kept, or the next step would start with them.
    for (bundle *all = step.first; all < step.end; all++) {
        report(all, step.movements, 1 / step.stretch);
        if (may_bounce(all)) {
            bounce(all);
        }
    }
}
