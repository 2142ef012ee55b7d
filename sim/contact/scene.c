#include "sim/contact/scene.h"

#include "sim/contact/mover.h"

/// Metres per second, under Earth's gravity. In weaker gravity things topple more slowly, so it is less there.
static const double STILL_SPEED = 0.02;
static const double WEAKEST_PULL = 4e-4; ///< As a share of Earth's. Any less counts as this.
static const double SECONDS_TO_SLEEP = 0.5;

enum {
    MARCHES = 2000,
    BISECTIONS = 40
};

static ep_bounds bounds_of(const ep_solid *solid, double seconds)
{
    ep_figure figure = solid->figure;
    if (solid->legs.length > 0) {
        figure.shape.half.y = solid->legs.length + solid->legs.step - figure.shape.radius;
    }
    return ep_figure_bounds(&figure, ep_scale(solid->velocity, seconds),
                            EP_CONTACT_MARGIN + ep_swing_of(solid, seconds));
}

static void find_pairs(const ep_scene *scene, ep_broad_phase *broad, double seconds)
{
    EP_RESERVE(&broad->proxies, scene->solids.count + 1);
    broad->proxies.count = scene->solids.count;
    for (size_t i = 0; i < scene->solids.count; i++) {
        const ep_solid *solid = &scene->solids.items[i];
        broad->proxies.items[i] = (ep_proxy){.bounds = bounds_of(solid, seconds),
                                             .index = i,
                                             .is_passive = !ep_is_dynamic(solid),
                                             .filter = solid->filter};
    }
    ep_find_pairs(broad);
}

static size_t island_of(size_t *islands, size_t index)
{
    while (islands[index] != index) {
        index = islands[index] = islands[islands[index]];
    }
    return index;
}

/// For each solid, a link toward the first of those that it is joined to by dynamic solids.
static void find_islands(const ep_scene *scene, const ep_pairs *pairs, size_t *islands)
{
    for (size_t i = 0; i < scene->solids.count; i++) {
        islands[i] = i;
    }
    EP_EACH (pair, pairs) {
        if (ep_is_dynamic(&scene->solids.items[pair->first]) && ep_is_dynamic(&scene->solids.items[pair->second])) {
            size_t a = island_of(islands, pair->first);
            size_t b = island_of(islands, pair->second);
            islands[a > b ? a : b] = a > b ? b : a;
        }
    }
}

/// A link always points to an earlier solid, so one pass gathers each island and another spreads it.
static void wake_islands(ep_scene *scene, const size_t *islands)
{
    ep_solid *solids = scene->solids.items;
    size_t count = scene->solids.count;
    for (size_t i = count; i-- > 0;) {
        if (islands[i] != i) {
            solids[islands[i]].is_awake |= solids[i].is_awake;
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (islands[i] != i) {
            solids[i].is_awake = solids[islands[i]].is_awake;
        }
    }
}

/// A solid that is struck within a step has no constraint against the wall behind it. Its centre still never crosses.
static void stop_at_walls(const ep_scene *scene, size_t index, ep_movement *bodies)
{
    const ep_solid *solid = &scene->solids.items[index];
    ep_movement *body = &bodies[index];
    double core = ep_shape_core(solid->figure.shape);
    ep_vec3 *moved = &body->moved.linear;
    for (size_t i = 0; i < scene->solids.count && ep_dot(*moved, *moved) > core * core / 4; i++) {
        const ep_solid *wall = &scene->solids.items[i];
        if (ep_is_dynamic(wall)) {
            continue;
        }
        ep_vec3 shift = ep_sub(*moved, bodies[i].moved.linear);
        ep_ray ray = {solid->figure.position, ep_unit(shift), ep_length(shift)};
        if (ep_cast_ray(&ray, &wall->figure)) {
            *moved = ep_add_scaled(bodies[i].moved.linear, ray.direction, ep_max(ray.length - core, 0));
            body->was_pushed = true;
        }
    }
}

static bool is_still(const ep_solid *solid, double seconds)
{
    if (solid->is_driven) {
        return false;
    }
    double pull = ep_length(solid->acceleration);
    double square =
        ep_max(ep_dot(solid->velocity, solid->velocity) * seconds * seconds, ep_dot(solid->moved, solid->moved));
    double travel = sqrt(square) + ep_length(solid->angular_velocity) * ep_shape_reach(solid->figure.shape) * seconds;
    double allowed = STILL_SPEED * seconds;
    return (solid->was_pushed || pull == 0) &&
           travel * travel < allowed * allowed * ep_clamp(pull * (1 / 9.81), WEAKEST_PULL, 1);
}

static void carry_out(ep_solid *solid, const ep_movement *body, double seconds)
{
    // Adding zero takes the sign off a zero, which is all that the width of the solver's vectors can change.
    solid->velocity = ep_add(body->velocity.linear, EP_ZERO);
    solid->angular_velocity = ep_add(body->velocity.angular, EP_ZERO);
    solid->moved = ep_add(body->moved.linear, EP_ZERO);
    solid->figure.position = ep_add(solid->figure.position, solid->moved);
    solid->figure.orientation = ep_spin(solid->figure.orientation, ep_add(body->moved.angular, EP_ZERO), 1);
    solid->was_stepped = true;
    solid->was_pushed = body->was_pushed;
    solid->still = is_still(solid, seconds) ? ep_min(solid->still + seconds, SECONDS_TO_SLEEP) : 0;
    solid->is_awake = solid->still < SECONDS_TO_SLEEP;
}

static void move_solids(ep_scene *scene, ep_stepper *stepper, double seconds)
{
    ep_find_constraints(scene, &stepper->broad.pairs, seconds, &stepper->constraints);
    ep_solve_constraints(&stepper->solver, scene, &stepper->constraints, seconds);
    ep_remember_contacts(scene, &stepper->constraints);
    ep_movement *bodies = stepper->solver.movements.items;
    for (size_t i = 0; i < scene->solids.count; i++) {
        if (scene->solids.items[i].is_awake) {
            stop_at_walls(scene, i, bodies);
            carry_out(&scene->solids.items[i], &bodies[i], seconds);
        }
    }
}

void ep_scene_step(ep_scene *scene, ep_stepper *stepper, double seconds)
{
    EP_RESERVE(&stepper->islands, scene->solids.count + 1);
    size_t *islands = stepper->islands.items;
    find_pairs(scene, &stepper->broad, seconds);
    find_islands(scene, &stepper->broad.pairs, islands);
    wake_islands(scene, islands);
    ep_move_legs(scene, &stepper->broad.pairs, seconds);
    move_solids(scene, stepper, seconds);
    wake_islands(scene, islands);
    EP_EACH (solid, &scene->solids) {
        if (solid->was_stepped && !solid->is_awake) {
            solid->velocity = solid->angular_velocity = EP_ZERO;
        }
    }
}

void ep_stepper_free(ep_stepper *stepper)
{
    ep_broad_phase_free(&stepper->broad);
    free(stepper->islands.items);
    free(stepper->constraints.items);
    ep_solver_free(&stepper->solver);
}

static double height_along(const ep_land *land, const ep_ray *ray, double distance)
{
    return land->height(land->context, ep_add_scaled(ray->origin, ray->direction, distance), NULL);
}

/// Each stride is half of the height, which is safe on any slope of up to 60 degrees.
static bool cast_at_land(const ep_land *land, ep_ray *ray)
{
    double above = 0;
    double below = 0;
    double height = height_along(land, ray, 0);
    while (height > 0 && below < ray->length) {
        above = below;
        below = ep_min(below + ep_max(height / 2, ray->length / MARCHES), ray->length);
        height = height_along(land, ray, below);
    }
    if (height > 0 || below == 0) {
        return false;
    }
    for (int i = 0; i < BISECTIONS; i++) {
        double middle = (above + below) / 2;
        *(height_along(land, ray, middle) > 0 ? &above : &below) = middle;
    }
    ray->length = above;
    land->height(land->context, ep_add_scaled(ray->origin, ray->direction, above), &ray->normal);
    return true;
}

bool ep_scene_cast(const ep_scene *scene, ep_ray *ray, ep_id ignored, ep_id *owner)
{
    *owner = 0;
    bool meets_land = scene->land.context != NULL && cast_at_land(&scene->land, ray);
    EP_EACH (solid, &scene->solids) {
        *owner = solid->owner != ignored && ep_cast_ray(ray, &solid->figure) ? solid->owner : *owner;
    }
    return meets_land || *owner != 0;
}

const ep_solid *ep_scene_obstacle(const ep_scene *scene, const ep_figure *figure, ep_id ignored)
{
    EP_EACH (solid, &scene->solids) {
        if (solid->owner != ignored && ep_collide(figure, &solid->figure, 0).separation < -EP_CONTACT_MARGIN) {
            return solid;
        }
    }
    return NULL;
}
