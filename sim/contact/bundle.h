// The constraints of a gang, one to a lane, each in the axes of its own patch.
//
// A patch can move in six ways. Three are its `press`: along the normal, and about each tangent. A point's speed and
// impulse are sums of those, so the points are solved without a look at the rigid bodies. The other three are its
// `grip`: along each tangent, and about the normal.
#pragma once

#include "sim/contact/wide.h"

typedef struct patch_vector {
    wide_vector press, grip;
} patch_vector;

/// One of the two rigid bodies.
typedef struct party {
    ep_twist *velocity[EP_LANES], *moved[EP_LANES];
    wide_vector arm;
    ep_lanes inverse_mass;
    wide_vector press_spins[3], grip_spins[3]; ///< What a unit of each impulse adds to its angular velocity.
} party;

typedef struct wide_point {
    ep_lanes u, v, radius;
    ep_lanes first_separation, separation;
    ep_lanes mass, impulse, greatest, approach;
} wide_point;

enum {
    POINT_PAIRS = EP_MANIFOLD_POINTS * (EP_MANIFOLD_POINTS - 1) / 2
};

typedef struct bundle {
    const ep_gang *gang;
    ep_constraint *const *members;
    wide_vector axes[3];
    party a, b;
    ep_lanes friction, sliding_mass, twisting_mass;
    wide_vector grip;
    wide_vector grip_by_press[3]; ///< The rows of the matrix that gives the grip's speeds from the press's impulses.
    ep_lanes u_by_twist, v_by_twist;
    wide_point points[EP_MANIFOLD_POINTS];
    ep_lanes couplings[POINT_PAIRS]; ///< The speed of one point for a unit impulse at another.
} bundle;

EP_LANE_INLINE int pair_of(int earlier, int later)
{
    return later * (later - 1) / 2 + earlier;
}

/// The part of the press that is along the normal at a point.
EP_LANE_INLINE ep_lanes at_point(const wide_point *point, wide_vector press)
{
    return press.x + (point->v * press.y - point->u * press.z);
}

/// The press that is one impulse at a point.
EP_LANE_INLINE wide_vector from_point(const wide_point *point, ep_lanes impulse)
{
    return (wide_vector){impulse, point->v * impulse, -point->u * impulse};
}

EP_LANE_INLINE wide_twist twist_at_patch(const party *side, wide_twist own)
{
    return (wide_twist){.linear = wide_add(own.linear, wide_cross(own.angular, side->arm)), .angular = own.angular};
}

/// How b moves against a, from their velocities or from how far they have moved.
EP_LANE_INLINE patch_vector relative(const bundle *all, ep_twist *const of_a[], ep_twist *const of_b[])
{
    wide_twist a = twist_at_patch(&all->a, wide_load(of_a));
    wide_twist b = all->gang->is_b_moving ? twist_at_patch(&all->b, wide_load(of_b)) : (wide_twist){0};
    wide_vector along = wide_apply(all->axes, wide_sub(b.linear, a.linear));
    wide_vector about = wide_apply(all->axes, wide_sub(b.angular, a.angular));
    return (patch_vector){.press = {along.x, about.y, about.z}, .grip = {along.y, along.z, about.x}};
}

EP_LANE_INLINE patch_vector speeds_of(const bundle *all)
{
    return relative(all, all->a.velocity, all->b.velocity);
}

EP_LANE_INLINE wide_vector spin_from(const party *side, wide_vector press, const wide_vector *grip)
{
    wide_vector spin = wide_combine(side->press_spins, press);
    return grip != NULL ? wide_add(spin, wide_combine(side->grip_spins, *grip)) : spin;
}

/// Gives b an impulse, and a its opposite. With no `grip` it only presses.
EP_LANE_INLINE void push(const bundle *all, wide_vector press, const wide_vector *grip)
{
    wide_vector linear = grip != NULL ? wide_combine(all->axes, (wide_vector){press.x, grip->x, grip->y})
                                      : wide_scale(all->axes[0], press.x);
    wide_twist a = wide_load(all->a.velocity);
    wide_store(all->a.velocity, (wide_twist){.linear = wide_sub(a.linear, wide_scale(linear, all->a.inverse_mass)),
                                             .angular = wide_sub(a.angular, spin_from(&all->a, press, grip))});
    if (all->gang->pushes_b) {
        wide_twist b = wide_load(all->b.velocity);
        wide_store(all->b.velocity, (wide_twist){.linear = wide_add(b.linear, wide_scale(linear, all->b.inverse_mass)),
                                                 .angular = wide_add(b.angular, spin_from(&all->b, press, grip))});
    }
}

/// The speeds of a patch for a unit of each impulse, as rows.
typedef struct mobility {
    wide_vector press[3], grip_by_press[3], grip[3];
} mobility;

EP_LANE_INLINE void seat(party *side, ep_movement *const bodies[EP_LANES])
{
    EP_UNROLLED (int i = 0; i < EP_LANES; i++) {
        side->velocity[i] = &bodies[i]->velocity;
        side->moved[i] = &bodies[i]->moved;
    }
    side->inverse_mass = ACROSS(bodies, inverse_mass);
}

EP_LANE_INLINE void add_mobility(mobility *sum, party *side, const wide_vector axes[3],
                                 ep_movement *const bodies[EP_LANES])
{
    const wide_vector inertia[] = {VECTOR_ACROSS(bodies, inverse_inertia[0]), VECTOR_ACROSS(bodies, inverse_inertia[1]),
                                   VECTOR_ACROSS(bodies, inverse_inertia[2])};
    const wide_vector press_levers[] = {wide_cross(side->arm, axes[0]), axes[1], axes[2]};
    const wide_vector grip_levers[] = {wide_cross(side->arm, axes[1]), wide_cross(side->arm, axes[2]), axes[0]};
    EP_UNROLLED (int i = 0; i < 3; i++) {
        side->press_spins[i] = wide_apply(inertia, press_levers[i]);
        side->grip_spins[i] = wide_apply(inertia, grip_levers[i]);
        sum->press[i] = wide_add(sum->press[i], wide_apply(press_levers, side->press_spins[i]));
        sum->grip_by_press[i] = wide_add(sum->grip_by_press[i], wide_apply(press_levers, side->grip_spins[i]));
        sum->grip[i] = wide_add(sum->grip[i], wide_apply(grip_levers, side->grip_spins[i]));
    }
    sum->press[0].x += side->inverse_mass;
    sum->grip[0].x += side->inverse_mass;
    sum->grip[1].y += side->inverse_mass;
}

EP_LANE_INLINE mobility prepare_parties(bundle *all, ep_movement *bodies)
{
    ep_movement *a[EP_LANES];
    ep_movement *b[EP_LANES];
    EP_UNROLLED (int i = 0; i < EP_LANES; i++) {
        a[i] = &bodies[all->members[i]->a];
        b[i] = &bodies[all->members[i]->b];
    }
    all->a.arm = VECTOR_ACROSS(all->members, arm_a);
    all->b.arm = VECTOR_ACROSS(all->members, arm_b);
    seat(&all->a, a);
    seat(&all->b, b);
    mobility sum = {0};
    add_mobility(&sum, &all->a, all->axes, a);
    if (all->gang->pushes_b) {
        add_mobility(&sum, &all->b, all->axes, b);
    }
    return sum;
}

EP_LANE_INLINE ep_lanes mass_for(ep_lanes speed_for_unit_impulse)
{
    return wide_if_positive(speed_for_unit_impulse, 1 / speed_for_unit_impulse);
}

EP_LANE_INLINE void prepare_points(bundle *all, const mobility *ease, double stretch)
{
    wide_vector speeds = speeds_of(all).press;
    for (int i = 0; i < all->gang->points; i++) {
        wide_point *point = &all->points[i];
        point->u = ACROSS(all->members, points[i].u);
        point->v = ACROSS(all->members, points[i].v);
        point->radius = ep_lanes_sqrt(point->u * point->u + point->v * point->v);
        point->first_separation = point->separation = ACROSS(all->members, points[i].separation);
        point->impulse = ACROSS(all->members, points[i].impulse) * stretch;
        point->greatest = wide_number(0);
        point->approach = -at_point(point, speeds);
        wide_vector response = wide_apply(ease->press, from_point(point, wide_number(1)));
        point->mass = mass_for(at_point(point, response) * ACROSS(all->members, points[i].presence));
        for (int earlier = 0; earlier < i; earlier++) {
            all->couplings[pair_of(earlier, i)] = at_point(&all->points[earlier], response);
        }
    }
}

/// Fills in a bundle from the gang's members, starting at `first`, with their impulses times `stretch`.
EP_LANE_INLINE void prepare(bundle *all, const ep_gang *gang, int first, ep_movement *bodies, double stretch)
{
    all->gang = gang;
    all->members = gang->members + first;
    EP_UNROLLED (int i = 0; i < 3; i++) {
        all->axes[i] = VECTOR_ACROSS(all->members, axes[i]);
    }
    mobility ease = prepare_parties(all, bodies);
    all->friction = ACROSS(all->members, friction);
    all->grip =
        (wide_vector){ACROSS(all->members, grip[0]), ACROSS(all->members, grip[1]), ACROSS(all->members, grip[2])};
    all->grip = wide_scale(all->grip, wide_number(stretch));
    // One mass for both tangents keeps sliding friction against the slip. It must be light enough in every
    // direction, or a capsule that lies across the tangents would rock for ever.
    all->sliding_mass = mass_for(wide_max(ease.grip[0].x, ease.grip[1].y) + ep_lanes_abs(ease.grip[0].y));
    all->twisting_mass = mass_for(ease.grip[2].z);
    all->u_by_twist = ease.grip[2].x;
    all->v_by_twist = ease.grip[2].y;
    EP_UNROLLED (int i = 0; i < 3; i++) {
        all->grip_by_press[i] = ease.grip_by_press[i];
    }
    prepare_points(all, &ease, stretch);
}

/// Hands the impulses back to the constraints, times `scale`, and tells the rigid bodies that they were pushed.
EP_LANE_INLINE void report(const bundle *all, ep_movement *bodies, double scale)
{
    for (int lane = 0; lane < EP_LANES; lane++) {
        ep_constraint *constraint = all->members[lane];
        bool has_pushed = false;
        for (int i = 0; i < constraint->count; i++) {
            constraint->points[i].impulse = all->points[i].impulse[lane] * scale;
            has_pushed |= all->points[i].greatest[lane] > 0;
        }
        if (constraint->count > 0) {
            constraint->grip[0] = all->grip.x[lane] * scale;
            constraint->grip[1] = all->grip.y[lane] * scale;
            constraint->grip[2] = all->grip.z[lane] * scale;
        }
        bodies[constraint->a].was_pushed |= has_pushed;
        bodies[constraint->b].was_pushed |= has_pushed;
    }
}
