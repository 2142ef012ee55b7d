#include "sim/contact/solver.h"
#include "sim/base/assert.h"

enum {
    /// A constraint looks for a place in only so many of the newest gangs, or a heap would cost its square.
    OPEN_GANGS = 8,
    /// Substeps carry a load down through a stack. Where no two loose rigid bodies touch, fewer will do.
    LONE_SUBSTEPS = 4
};

/// Readies a body for the substeps.
static void start_over(ep_movement *body, const ep_rigid_body *rigid)
{
    body->velocity = (ep_twist){{rigid->velocity, rigid->angular_velocity}};
    body->is_constrained = true;
    body->moved = (ep_twist){0};
    body->inverse_mass = rigid->inverse_mass;
    ep_vec3 *rows = body->inverse_inertia;
    if (ep_is_zero(rigid->inverse_inertia)) {
        rows[0] = rows[1] = rows[2] = EP_ZERO;
        return;
    }
    ep_axes own = ep_axes_of(rigid->placed.orientation);
    ep_axes scaled = {ep_scale(own.x, rigid->inverse_inertia.x), ep_scale(own.y, rigid->inverse_inertia.y),
                      ep_scale(own.z, rigid->inverse_inertia.z)};
    rows[0] = ep_out_of_axes(&scaled, (ep_vec3){own.x.x, own.y.x, own.z.x});
    rows[1] = ep_out_of_axes(&scaled, (ep_vec3){own.x.y, own.y.y, own.z.y});
    rows[2] = ep_out_of_axes(&scaled, (ep_vec3){own.x.z, own.y.z, own.z.z});
}

static bool is_moving(const ep_rigid_body *rigid)
{
    return rigid->is_awake || !ep_is_zero(rigid->velocity) || !ep_is_zero(rigid->angular_velocity);
}

/// Each body starts with the movement that it will have if nothing touches it.
static void start_movements(ep_solver *solver, const ep_scene *scene, double seconds)
{
    size_t heightfield = scene->bodies.count;
    EP_RESERVE(&solver->movements, heightfield + 1);
    solver->movements.count = heightfield + 1;
    solver->movers.count = 0;
    for (size_t i = 0; i < heightfield; i++) {
        const ep_rigid_body *rigid = &scene->bodies.items[i];
        ep_movement *body = &solver->movements.items[i];
        ep_vec3 gain = ep_scale(rigid->acceleration, rigid->is_awake ? seconds : 0);
        body->velocity = (ep_twist){{ep_add(rigid->velocity, gain), rigid->angular_velocity}};
        body->moved = (ep_twist){
            {ep_scale(ep_add_scaled(rigid->velocity, gain, 0.5), seconds), ep_scale(rigid->angular_velocity, seconds)}};
        body->is_constrained = body->was_pushed = false;
    }
    solver->movements.items[heightfield] = (ep_movement){.is_constrained = true};
    solver->filler.a = solver->filler.b = heightfield;
}

static void constrain(ep_solver *solver, const ep_scene *scene, size_t index)
{
    if (!solver->movements.items[index].is_constrained) {
        start_over(&solver->movements.items[index], &scene->bodies.items[index]);
        if (is_moving(&scene->bodies.items[index])) {
            EP_PUSH(&solver->movers, index);
        }
    }
}

static bool has_place(const ep_gang *gang, const ep_constraint *constraint, bool pushes_b)
{
    bool is_free = gang->count < EP_GANG;
    for (int i = 0; is_free && i < gang->count; i++) {
        const ep_constraint *member = gang->members[i];
        is_free = member->a != constraint->a && member->b != constraint->a &&
                  !(pushes_b && (member->a == constraint->b || member->b == constraint->b));
    }
    return is_free;
}

static ep_gang *gang_for(ep_solver *solver, const ep_constraint *constraint, bool pushes_b)
{
    size_t count = solver->gangs.count;
    for (size_t i = count > OPEN_GANGS ? count - OPEN_GANGS : 0; i < count; i++) {
        if (has_place(&solver->gangs.items[i], constraint, pushes_b)) {
            return &solver->gangs.items[i];
        }
    }
    EP_PUSH(&solver->gangs, (ep_gang){0});
    return &solver->gangs.items[count];
}

static void enlist(ep_solver *solver, const ep_scene *scene, ep_constraint *constraint)
{
    // The solver moves the first body of each constraint without asking whether it can be moved.
    assert(ep_is_dynamic(&scene->bodies.items[constraint->a]) && constraint->a != constraint->b);
    assert(constraint->count > 0 && constraint->count <= EP_MANIFOLD_POINTS);
    constrain(solver, scene, constraint->a);
    constrain(solver, scene, constraint->b);
    bool pushes_b = solver->movements.items[constraint->b].inverse_mass > 0;
    ep_gang *gang = gang_for(solver, constraint, pushes_b);
    gang->members[gang->count++] = constraint;
    gang->points = constraint->count > gang->points ? constraint->count : gang->points;
    gang->pushes_b |= pushes_b;
    gang->is_b_moving |= constraint->b < scene->bodies.count && is_moving(&scene->bodies.items[constraint->b]);
    gang->rolls |= ep_can_roll(&scene->bodies.items[constraint->a]) ||
                   (pushes_b && ep_can_roll(&scene->bodies.items[constraint->b]));
}

/// Gives the gang all its members, and each of them as many points, of which there are 2, 4 or 8.
static void fill_up(ep_gang *gang, ep_constraint *filler)
{
    assert(gang->count > 0 && gang->count <= EP_GANG);
    gang->points = gang->points <= 2 ? 2 : gang->points <= 4 ? 4 : EP_MANIFOLD_POINTS;
    for (int i = 0; i < gang->count; i++) {
        for (int j = gang->members[i]->count; j < gang->points; j++) {
            gang->members[i]->points[j] = (ep_constraint_point){0};
        }
    }
    for (int i = gang->count; i < EP_GANG; i++) {
        gang->members[i] = filler;
    }
}

void ep_solve_constraints(ep_solver *solver, const ep_scene *scene, ep_constraints *constraints, double seconds)
{
    start_movements(solver, scene, seconds);
    solver->gangs.count = 0;
    EP_EACH (constraint, constraints) {
        enlist(solver, scene, constraint);
    }
    solver->substeps = LONE_SUBSTEPS;
    EP_EACH (gang, &solver->gangs) {
        solver->substeps = gang->pushes_b ? EP_SUBSTEPS : solver->substeps;
        fill_up(gang, &solver->filler);
    }
#ifdef __x86_64__
    if (solver->lanes != 2 && __builtin_cpu_supports("avx2")) {
        ep_substeps_by_avx2(solver, scene, seconds);
        return;
    }
#endif
    ep_substeps_by_baseline(solver, scene, seconds);
}

void ep_solver_free(ep_solver *solver)
{
    free(solver->movements.items);
    free(solver->movers.items);
    free(solver->gangs.items);
    free(solver->bundles.items);
}
