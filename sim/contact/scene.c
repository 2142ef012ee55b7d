#include "sim/contact/scene.h"

#include "sim/base/assert.h"
#include "sim/contact/mover.h"

/// Metres per second, under Earth's gravity. In weaker gravity things topple more slowly, so it is less there.
static const double STILL_SPEED = 0.02;
static const double WEAKEST_PULL = 4e-4; ///< As a share of Earth's. Any less counts as this.
static const double SECONDS_TO_SLEEP = 0.5;

enum {
    MARCHES = 2000,
    BISECTIONS = 40
};

static size_t island_of(size_t *islands, size_t index)
{
    while (islands[index] != index) {
        index = islands[index] = islands[islands[index]];
    }
    return index;
}

/// For each body, a link toward the first of those that it is joined to by dynamic rigid bodies.
static void find_islands(const ep_scene *scene, const ep_pairs *pairs, size_t *islands)
{
    for (size_t i = 0; i < scene->bodies.count; i++) {
        islands[i] = i;
    }
    EP_EACH (pair, pairs) {
        if (ep_is_dynamic(&scene->bodies.items[pair->first]) && ep_is_dynamic(&scene->bodies.items[pair->second])) {
            size_t a = island_of(islands, pair->first);
            size_t b = island_of(islands, pair->second);
            islands[a > b ? a : b] = a > b ? b : a;
        }
    }
}

/// A link always points to an earlier body, so one pass gathers each island and another spreads it.
static void wake_islands(ep_scene *scene, const size_t *islands)
{
    ep_rigid_body *bodies = scene->bodies.items;
    size_t count = scene->bodies.count;
    for (size_t i = count; i-- > 0;) {
        if (islands[i] != i) {
            bodies[islands[i]].is_awake |= bodies[i].is_awake;
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (islands[i] != i) {
            bodies[i].is_awake = bodies[islands[i]].is_awake;
        }
    }
}

/// A body that is struck within a step has no constraint against the wall behind it. Its centre still never crosses.
static void stop_at_walls(const ep_scene *scene, const ep_rigid_body *rigid, ep_movement *body, double seconds)
{
    double core = ep_shape_core(rigid->placed.shape);
    ep_vec3 *moved = &body->moved.linear;
    for (size_t i = 0; i < scene->bodies.count && ep_dot(*moved, *moved) > core * core / 4; i++) {
        const ep_rigid_body *wall = &scene->bodies.items[i];
        if (ep_is_dynamic(wall)) {
            continue;
        }
        ep_vec3 carried = ep_scale(ep_velocity_at(wall, rigid->placed.position), seconds);
        ep_vec3 shift = ep_sub(*moved, carried);
        ep_ray ray = {.origin = rigid->placed.position, .direction = ep_unit(shift), .length = ep_length(shift)};
        if (ep_cast_at_body(&ray, wall)) {
            *moved = ep_add_scaled(carried, ray.direction, ep_max(ray.length - core, 0));
            body->was_pushed = true;
        }
    }
}

static bool is_still(const ep_rigid_body *rigid, double seconds)
{
    if (rigid->is_driven) {
        return false;
    }
    double pull = ep_length(rigid->acceleration);
    double square =
        ep_max(ep_dot(rigid->velocity, rigid->velocity) * seconds * seconds, ep_dot(rigid->moved, rigid->moved));
    double travel = sqrt(square) + ep_length(rigid->angular_velocity) * ep_shape_reach(rigid->placed.shape) * seconds;
    double allowed = STILL_SPEED * seconds;
    return (rigid->was_pushed || pull == 0) &&
           travel * travel < allowed * allowed * ep_clamp(pull * (1 / 9.81), WEAKEST_PULL, 1);
}

static void carry_out(ep_rigid_body *rigid, const ep_movement *body, double seconds)
{
    // Adding zero takes the sign off a zero, which is all that the width of the solver's vectors can change.
    rigid->velocity = ep_add(body->velocity.linear, EP_ZERO);
    rigid->angular_velocity = ep_add(body->velocity.angular, EP_ZERO);
    rigid->moved = ep_add(body->moved.linear, EP_ZERO);
    rigid->placed.position = ep_add(rigid->placed.position, rigid->moved);
    rigid->placed.orientation = ep_spin(rigid->placed.orientation, ep_add(body->moved.angular, EP_ZERO), 1);
    rigid->was_stepped = true;
    rigid->was_pushed = body->was_pushed;
    rigid->sleep_time = is_still(rigid, seconds) ? ep_min(rigid->sleep_time + seconds, SECONDS_TO_SLEEP) : 0;
    rigid->is_awake = rigid->sleep_time < SECONDS_TO_SLEEP;
}

static void move_bodies(ep_scene *scene, ep_stepper *stepper, double seconds)
{
    ep_find_constraints(scene, &stepper->near, seconds, &stepper->touches, &stepper->constraints);
    ep_solve_constraints(&stepper->solver, scene, &stepper->constraints, seconds);
    ep_remember_contacts(scene, &stepper->constraints);
    for (size_t i = 0; i < scene->bodies.count; i++) {
        ep_rigid_body *rigid = &scene->bodies.items[i];
        ep_movement *body = &stepper->solver.movements.items[i];
        if (ep_walks(rigid)) {
            ep_piece_span pieces = ep_pieces_along(&stepper->near, scene, i, body->moved.linear, seconds);
            body->was_pushed |= ep_finish_stride(rigid, pieces, &body->moved.linear, &body->velocity.linear, seconds);
        } else if (rigid->is_awake) {
            stop_at_walls(scene, rigid, body, seconds);
        }
        if (rigid->is_awake) {
            carry_out(rigid, body, seconds);
        }
    }
}

void ep_scene_step(ep_scene *scene, ep_stepper *stepper, double seconds)
{
    assert(seconds > 0);
    EP_RESERVE(&stepper->islands, scene->bodies.count + 1);
    size_t *islands = stepper->islands.items;
    ep_pair_bodies(&stepper->near, scene, seconds);
    find_islands(scene, &stepper->near.broad.pairs, islands);
    wake_islands(scene, islands);
    ep_find_pieces(&stepper->near, scene, seconds);
    ep_move_legs(scene, &stepper->near, seconds);
    move_bodies(scene, stepper, seconds);
    stepper->near.ground.count = 0;
    wake_islands(scene, islands);
    EP_EACH (rigid, &scene->bodies) {
        if (rigid->was_stepped && !rigid->is_awake) {
            rigid->velocity = rigid->angular_velocity = EP_ZERO;
        }
    }
}

void ep_stepper_free(ep_stepper *stepper)
{
    ep_neighbours_free(&stepper->near);
    free(stepper->touches.items);
    free(stepper->islands.items);
    free(stepper->constraints.items);
    ep_solver_free(&stepper->solver);
}

static double height_along(const ep_heightfield *heightfield, const ep_ray *ray, double distance)
{
    return heightfield->height(heightfield->context, ep_add_scaled(ray->origin, ray->direction, distance), NULL);
}

/// Each stride is half of the height, which is safe on any slope of up to 60 degrees.
static bool cast_at_heightfield(const ep_heightfield *heightfield, ep_ray *ray)
{
    double above = 0;
    double below = 0;
    double height = height_along(heightfield, ray, 0);
    while (height > 0 && below < ray->length) {
        above = below;
        below = ep_min(below + ep_max(height / 2, ray->length / MARCHES), ray->length);
        height = height_along(heightfield, ray, below);
    }
    if (height > 0 || below == 0) {
        return false;
    }
    for (int i = 0; i < BISECTIONS; i++) {
        double middle = (above + below) / 2;
        if (height_along(heightfield, ray, middle) > 0) {
            above = middle;
        } else {
            below = middle;
        }
    }
    ray->length = above;
    heightfield->height(heightfield->context, ep_add_scaled(ray->origin, ray->direction, above), &ray->normal);
    return true;
}

bool ep_scene_cast(const ep_scene *scene, ep_ray *ray, ep_id ignored, ep_id *owner)
{
    *owner = 0;
    bool meets_heightfield = scene->heightfield.context != NULL && cast_at_heightfield(&scene->heightfield, ray);
    EP_EACH (rigid, &scene->bodies) {
        if (rigid->owner != ignored && ep_cast_at_body(ray, rigid)) {
            *owner = rigid->owner;
        }
    }
    return meets_heightfield || *owner != 0;
}

const ep_rigid_body *ep_scene_obstacle(const ep_scene *scene, const ep_placed_shape *placed, ep_id ignored)
{
    ep_bounds bounds = ep_shape_bounds(placed, EP_ZERO, 0);
    ep_pieces pieces = {0};
    EP_EACH (rigid, &scene->bodies) {
        if (rigid->owner != ignored) {
            ep_gather_pieces(rigid, &bounds, &pieces);
        }
    }
    const ep_rigid_body *obstacle = NULL;
    for (size_t i = 0; obstacle == NULL && i < pieces.count; i++) {
        if (ep_collide(placed, &pieces.items[i].placed, 0).separation < -EP_CONTACT_MARGIN) {
            obstacle = pieces.items[i].body;
        }
    }
    free(pieces.items);
    return obstacle;
}
