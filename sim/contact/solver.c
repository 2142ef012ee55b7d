#include "sim/contact/solver.h"

enum {
    SUBSTEPS = 6
};

/// A contact is an overdamped spring, with this share of the substeps' frequency. If it is much stiffer, a tall
/// stack sways for ever.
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

static const softness RIGID = {0, 1, 0};

static softness spring_for(double seconds)
{
    double angle = EP_TAU * STIFFNESS;
    double damping = 2 * DAMPING_RATIO + angle;
    return (softness){angle / (damping * seconds), angle * damping / (1 + angle * damping), 1 / (1 + angle * damping)};
}

static ep_movement movement_of(const ep_solid *solid)
{
    ep_movement made = {solid->velocity, solid->angular_velocity, .inverse_mass = solid->inverse_mass};
    ep_quat orientation = solid->figure.orientation;
    for (int i = 0; solid->is_awake && i < 3; i++) {
        made.inverse_inertia[i] =
            ep_rotate(orientation, ep_multiply(solid->inverse_inertia, ep_unrotate(orientation, ep_axis(i))));
    }
    return made;
}

static ep_vec3 spin_from(const ep_movement *body, ep_vec3 moment)
{
    const ep_vec3 *rows = body->inverse_inertia;
    return (ep_vec3){ep_dot(rows[0], moment), ep_dot(rows[1], moment), ep_dot(rows[2], moment)};
}

static double mobility(const ep_movement *body, ep_vec3 arm, ep_vec3 axis)
{
    ep_vec3 lever = ep_cross(arm, axis);
    return body->inverse_mass + ep_dot(lever, spin_from(body, lever));
}

static ep_vec3 slip_at(const ep_movement *a, const ep_movement *b, const ep_constraint_point *point)
{
    return ep_sub(ep_add(b->velocity, ep_cross(b->angular_velocity, point->arm_b)),
                  ep_add(a->velocity, ep_cross(a->angular_velocity, point->arm_a)));
}

static void push(ep_movement *a, ep_movement *b, const ep_constraint_point *point, ep_vec3 impulse)
{
    a->velocity = ep_add_scaled(a->velocity, impulse, -a->inverse_mass);
    a->angular_velocity = ep_sub(a->angular_velocity, spin_from(a, ep_cross(point->arm_a, impulse)));
    if (b->inverse_mass > 0) {
        b->velocity = ep_add_scaled(b->velocity, impulse, b->inverse_mass);
        b->angular_velocity = ep_add(b->angular_velocity, spin_from(b, ep_cross(point->arm_b, impulse)));
    }
}

static void prepare(ep_constraint *constraint, const ep_movement *a, const ep_movement *b)
{
    for (ep_constraint_point *point = constraint->points; point < constraint->points + constraint->count; point++) {
        for (int i = 0; i < 3; i++) {
            point->mass[i] =
                1 / (mobility(a, point->arm_a, constraint->axes[i]) + mobility(b, point->arm_b, constraint->axes[i]));
        }
        point->approach = -ep_dot(slip_at(a, b, point), constraint->axes[0]);
    }
}

static void warm_start(const ep_constraint *constraint, ep_movement *a, ep_movement *b)
{
    const ep_vec3 *axes = constraint->axes;
    for (const ep_constraint_point *point = constraint->points; point < constraint->points + constraint->count;
         point++) {
        push(a, b, point,
             ep_add_scaled(ep_combine(axes[0], point->impulse[0], axes[1], point->impulse[1]), axes[2],
                           point->impulse[2]));
    }
}

/// Adds to the point's normal impulse, which can never pull.
static void press(ep_movement *a, ep_movement *b, ep_constraint_point *point, ep_vec3 normal, double change)
{
    double total = ep_max(point->impulse[0] + change, 0);
    push(a, b, point, ep_scale(normal, total - point->impulse[0]));
    point->impulse[0] = total;
    point->greatest = ep_max(point->greatest, total);
}

static void solve_normal(ep_movement *a, ep_movement *b, ep_constraint_point *point, ep_vec3 normal, softness spring,
                         double seconds)
{
    ep_vec3 drift = ep_sub(ep_add(b->moved, ep_cross(b->turned, point->arm_b)),
                           ep_add(a->moved, ep_cross(a->turned, point->arm_a)));
    double separation = point->separation + ep_dot(drift, normal);
    // A gap may close within the substep, but no more.
    double bias = separation > 0 ? separation / seconds : ep_max(spring.push_rate * separation, -PUSH_OUT_SPEED);
    spring = separation > 0 ? RIGID : spring;
    double speed = ep_dot(slip_at(a, b, point), normal);
    press(a, b, point, normal,
          -point->mass[0] * spring.mass_scale * (speed + bias) - spring.impulse_scale * point->impulse[0]);
}

static void solve_friction(ep_movement *a, ep_movement *b, ep_constraint_point *point, const ep_constraint *constraint)
{
    const ep_vec3 *axes = constraint->axes;
    ep_vec3 slip = slip_at(a, b, point);
    // One mass for both tangents keeps sliding friction against the slip.
    double mass = ep_min(point->mass[1], point->mass[2]);
    double u = point->impulse[1] - mass * ep_dot(slip, axes[1]);
    double v = point->impulse[2] - mass * ep_dot(slip, axes[2]);
    double limit = constraint->friction * point->impulse[0];
    double scale = u * u + v * v > limit * limit ? limit / sqrt(u * u + v * v) : 1;
    push(a, b, point, ep_combine(axes[1], scale * u - point->impulse[1], axes[2], scale * v - point->impulse[2]));
    point->impulse[1] = scale * u;
    point->impulse[2] = scale * v;
}

static void solve_all(ep_constraints *constraints, ep_movement *bodies, softness spring, double seconds)
{
    EP_EACH (constraint, constraints) {
        for (int i = 0; i < constraint->count; i++) {
            solve_normal(&bodies[constraint->a], &bodies[constraint->b], &constraint->points[i], constraint->axes[0],
                         spring, seconds);
        }
        for (int i = 0; i < constraint->count; i++) {
            solve_friction(&bodies[constraint->a], &bodies[constraint->b], &constraint->points[i], constraint);
        }
    }
}

static void resist_rolling(const ep_solid *solid, ep_movement *body, const ep_movement *other,
                           const ep_constraint *constraint)
{
    if (ep_is_box(solid->figure.shape) || ep_is_zero(solid->inverse_inertia)) {
        return;
    }
    double load = constraint->points[0].impulse[0] + constraint->points[1].impulse[0];
    ep_vec3 rolling = ep_sub(body->angular_velocity, other->angular_velocity);
    ep_vec3 slowing =
        spin_from(body, ep_scale(ep_unit(rolling), ROLLING_RESISTANCE * solid->figure.shape.radius * load));
    body->angular_velocity =
        ep_sub(body->angular_velocity, ep_length(slowing) < ep_length(rolling) ? slowing : rolling);
}

static void substep(const ep_scene *scene, ep_constraints *constraints, ep_movement *bodies, double seconds)
{
    const ep_solid *solids = scene->solids.items;
    for (size_t i = 0; i < scene->solids.count; i++) {
        bodies[i].velocity =
            ep_add_scaled(bodies[i].velocity, solids[i].acceleration, solids[i].is_awake ? seconds : 0);
    }
    EP_EACH (constraint, constraints) {
        resist_rolling(&solids[constraint->a], &bodies[constraint->a], &bodies[constraint->b], constraint);
        if (constraint->b < scene->solids.count) {
            resist_rolling(&solids[constraint->b], &bodies[constraint->b], &bodies[constraint->a], constraint);
        }
        warm_start(constraint, &bodies[constraint->a], &bodies[constraint->b]);
    }
    solve_all(constraints, bodies, spring_for(seconds), seconds);
    for (size_t i = 0; i < scene->solids.count; i++) {
        bodies[i].moved = ep_add_scaled(bodies[i].moved, bodies[i].velocity, seconds);
        bodies[i].turned = ep_add_scaled(bodies[i].turned, bodies[i].angular_velocity, seconds);
    }
    // Solving again with no spring takes back the speed that undoing an overlap gave.
    solve_all(constraints, bodies, RIGID, seconds);
}

/// The impulses of a bounce are not kept, or the next step would start with them.
static void bounce(const ep_constraint *solved, ep_movement *a, ep_movement *b)
{
    ep_constraint constraint = *solved;
    for (int i = 0; i < SUBSTEPS * constraint.count; i++) {
        ep_constraint_point *point = &constraint.points[i % constraint.count];
        a->was_pushed |= point->greatest > 0;
        b->was_pushed |= point->greatest > 0;
        if (point->approach > BOUNCE_SPEED && point->greatest > 0) {
            double speed = ep_dot(slip_at(a, b, point), constraint.axes[0]);
            press(a, b, point, constraint.axes[0], point->mass[0] * (constraint.restitution * point->approach - speed));
        }
    }
}

ep_movement *ep_solve_constraints(const ep_scene *scene, ep_constraints *constraints, double seconds)
{
    ep_movement *bodies = ep_allocate((scene->solids.count + 1) * sizeof *bodies);
    for (size_t i = 0; i < scene->solids.count; i++) {
        bodies[i] = movement_of(&scene->solids.items[i]);
    }
    EP_EACH (constraint, constraints) {
        prepare(constraint, &bodies[constraint->a], &bodies[constraint->b]);
    }
    for (int i = 0; i < SUBSTEPS; i++) {
        substep(scene, constraints, bodies, seconds / SUBSTEPS);
    }
    EP_EACH (constraint, constraints) {
        bounce(constraint, &bodies[constraint->a], &bodies[constraint->b]);
    }
    return bodies;
}
