#include "sim/contact/constraint.h"

#include "sim/base/hash.h"

/// Metres. A point this near to one of the last step is the same point.
static const double SAME_POINT = 0.03;

static const double LAND_FRICTION = 0.8;

static ep_vec3 recalled_impulse(const ep_solid *solid, uint64_t key, ep_vec3 arm, uint64_t *used)
{
    ep_vec3 anchor = ep_unrotate(solid->figure.orientation, arm);
    for (size_t i = 0; solid->contacts != NULL && i < solid->contacts->count; i++) {
        const ep_contact *contact = &solid->contacts->items[i];
        uint64_t bit = (uint64_t)1 << i % 64;
        if (contact->other == key && (*used & bit) == 0 && ep_distance(contact->anchor, anchor) < SAME_POINT) {
            *used |= bit;
            return contact->impulse;
        }
    }
    return EP_ZERO;
}

/// The manifold was found with b moved on by `lead`.
static void add_constraint(ep_constraints *all, const ep_solid *a, const ep_solid *b, ep_pair pair,
                           const ep_manifold *manifold, ep_vec3 lead)
{
    ep_vec3 normal = manifold->normal;
    ep_constraint made = {
        .a = pair.first,
        .b = pair.second,
        .key = ep_hash_mix(b->owner, b->part),
        .axes = {normal, ep_perpendicular(normal), ep_cross(normal, ep_perpendicular(normal))},
        .friction = sqrt(a->friction * b->friction),
        .restitution = ep_max(a->restitution, b->restitution),
        .count = manifold->count,
    };
    uint64_t used = 0;
    for (int i = 0; i < made.count; i++) {
        ep_constraint_point *point = &made.points[i];
        point->arm_a = ep_sub(manifold->points[i].position, a->figure.position);
        point->arm_b = ep_sub(manifold->points[i].position, ep_add(b->figure.position, lead));
        point->separation = manifold->points[i].separation - ep_dot(lead, normal);
        ep_vec3 impulse = recalled_impulse(a, made.key, point->arm_a, &used);
        point->impulse[0] = ep_max(ep_dot(impulse, normal), 0);
        point->impulse[1] = ep_dot(impulse, made.axes[1]);
        point->impulse[2] = ep_dot(impulse, made.axes[2]);
    }
    if (made.count > 0) {
        EP_PUSH(all, made);
    }
}

/// How much nearer its turning can bring a solid's surface in one step.
static double swing_of(const ep_solid *solid, double seconds)
{
    return ep_length(solid->figure.shape.half) * ep_min(ep_length(solid->angular_velocity) * seconds, 1);
}

static void constrain_pair(ep_constraints *all, const ep_scene *scene, ep_pair pair, double seconds)
{
    pair = ep_is_dynamic(&scene->solids.items[pair.first]) ? pair : (ep_pair){pair.second, pair.first};
    const ep_solid *a = &scene->solids.items[pair.first];
    const ep_solid *b = &scene->solids.items[pair.second];
    if (a->is_awake) {
        double part;
        ep_vec3 shift = ep_scale(ep_sub(b->velocity, a->velocity), seconds);
        double margin = EP_CONTACT_MARGIN + swing_of(a, seconds) + swing_of(b, seconds);
        ep_manifold manifold = ep_collide_moving(&a->figure, &b->figure, shift, margin, &part);
        add_constraint(all, a, b, pair, &manifold, ep_scale(shift, part));
    }
}

/// The corners of a box, the ends of a capsule's segment, or a sphere's centre.
static ep_vec3 tip_of(const ep_figure *figure, int index)
{
    ep_vec3 signs = {index & 2 ? -1 : 1, index & 1 ? -1 : 1, index & 4 ? -1 : 1};
    return ep_rotate(figure->orientation, ep_multiply(figure->shape.half, signs));
}

static void constrain_to_land(ep_constraints *all, const ep_scene *scene, size_t index, double seconds)
{
    const ep_solid *solid = &scene->solids.items[index];
    const ep_figure *figure = &solid->figure;
    const ep_land *land = &scene->land;
    double height = land->height(land->context, figure->position);
    double travel = EP_CONTACT_MARGIN + swing_of(solid, seconds) + ep_length(solid->velocity) * seconds;
    if (height > 3 * (ep_shape_reach(figure->shape) + travel)) {
        return;
    }
    ep_vec3 normal = land->normal(land->context, figure->position, height);
    ep_manifold manifold = {ep_scale(normal, -1)};
    int tips = ep_is_box(figure->shape) ? 8 : ep_is_zero(figure->shape.half) ? 1 : 2;
    for (int i = 0; i < tips; i++) {
        ep_vec3 arm = tip_of(figure, i);
        if (ep_dot(arm, normal) <= travel) {
            ep_vec3 tip = ep_add_scaled(ep_add(figure->position, arm), normal, -figure->shape.radius);
            ep_manifold_add(&manifold, tip, land->height(land->context, tip) * ep_dot(normal, solid->up), travel);
        }
    }
    add_constraint(all, solid, &(ep_solid){.friction = LAND_FRICTION}, (ep_pair){index, scene->solids.count}, &manifold,
                   EP_ZERO);
}

ep_constraints ep_find_constraints(const ep_scene *scene, const ep_pairs *pairs, double seconds)
{
    ep_constraints all = {0};
    for (size_t i = 0; scene->land.context != NULL && i < scene->solids.count; i++) {
        // Legs that have a footing and no load keep their figure off the land.
        const ep_solid *solid = &scene->solids.items[i];
        if (solid->is_awake && !(solid->legs.is_grounded && ep_is_zero(solid->legs.escape))) {
            constrain_to_land(&all, scene, i, seconds);
        }
    }
    EP_EACH (pair, pairs) {
        constrain_pair(&all, scene, *pair, seconds);
    }
    return all;
}

void ep_remember_contacts(ep_scene *scene, const ep_constraints *constraints)
{
    EP_EACH (solid, &scene->solids) {
        if (solid->is_awake && solid->contacts != NULL) {
            solid->contacts->count = 0;
        }
    }
    EP_EACH (constraint, constraints) {
        const ep_solid *solid = &scene->solids.items[constraint->a];
        for (int i = 0; solid->contacts != NULL && i < constraint->count; i++) {
            const ep_constraint_point *point = &constraint->points[i];
            ep_vec3 friction =
                ep_combine(constraint->axes[1], point->impulse[1], constraint->axes[2], point->impulse[2]);
            if (point->impulse[0] > 0) {
                EP_PUSH(solid->contacts,
                        (ep_contact){constraint->key, ep_unrotate(solid->figure.orientation, point->arm_a),
                                     ep_add_scaled(friction, constraint->axes[0], point->impulse[0])});
            }
        }
    }
}
