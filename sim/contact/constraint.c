#include "sim/contact/constraint.h"

#include "epicycle/limits.h"
#include "sim/base/hash.h"

/// Metres. A point this near to one of the last step is the same point.
static const double SAME_POINT = 0.03;

/// Metres. A patch that is narrower remembers no twist, which would take huge impulses at its points.
static const double NARROWEST_PATCH = 1e-3;

/// Metres per second. Nothing slower is noted as a blow, so that what rests pays nothing.
static const double GENTLE = 0.5;

static const ep_rigid_body HEIGHTFIELD = {.friction = 0.8};

/// A search of a body's contacts. Points nearly always come in the order that they last did, so it goes on from each
/// that it finds.
typedef struct recollection {
    const ep_contacts *contacts;
    size_t next;
    uint64_t used; ///< A bit for each contact, though the 65th shares the first's.
} recollection;

EP_INLINE ep_vec3 warm_start_impulse(recollection *search, uint64_t key, const ep_vec3 *anchor)
{
    size_t count = search->contacts != NULL ? search->contacts->count : 0;
    for (size_t tried = 0; tried < count; tried++) {
        size_t index = search->next < count ? search->next : 0;
        search->next = index + 1;
        const ep_contact *contact = &search->contacts->items[index];
        uint64_t bit = (uint64_t)1 << index % 64;
        ep_vec3 gap = ep_sub(contact->anchor, *anchor);
        if (contact->other == key && (search->used & bit) == 0 && ep_dot(gap, gap) < SAME_POINT * SAME_POINT) {
            search->used |= bit;
            return contact->impulse;
        }
    }
    return EP_ZERO;
}

static void recall_impulses(ep_constraint *made, const ep_contacts *contacts)
{
    recollection search = {.contacts = contacts};
    made->grip[0] = made->grip[1] = made->grip[2] = 0;
    for (ep_constraint_point *point = made->points; point < made->points + made->count; point++) {
        ep_vec3 impulse = warm_start_impulse(&search, made->key, &point->anchor);
        double along_u = ep_dot(impulse, made->axes[1]);
        double along_v = ep_dot(impulse, made->axes[2]);
        point->impulse = ep_max(ep_dot(impulse, made->axes[0]), 0);
        made->grip[0] += along_u;
        made->grip[1] += along_v;
        made->grip[2] += point->u * along_v - point->v * along_u;
    }
}

/// The points that are nearest to touching count for most, so that a tilted box grips at its edge.
EP_INLINE ep_vec3 weigh_points(ep_constraint *made, const ep_manifold *manifold)
{
    double least = INFINITY;
    for (int i = 0; i < made->count; i++) {
        least = ep_min(least, manifold->points[i].separation);
    }
    double total = 0;
    ep_vec3 sum = EP_ZERO;
    for (int i = 0; i < made->count; i++) {
        double weight = ep_max(EP_CONTACT_MARGIN - (manifold->points[i].separation - least), 0);
        made->points[i].share = weight;
        total += weight;
        sum = ep_add_scaled(sum, manifold->points[i].position, weight);
    }
    return ep_scale(sum, 1 / total);
}

EP_INLINE void place_points(ep_constraint *made, const ep_placed_shape *a, const ep_manifold *manifold, ep_vec3 centre,
                            double lead)
{
    ep_axes own = ep_axes_of(a->orientation);
    for (int i = 0; i < made->count; i++) {
        ep_constraint_point *point = &made->points[i];
        ep_vec3 position = manifold->points[i].position;
        point->u = ep_dot(ep_sub(position, centre), made->axes[1]);
        point->v = ep_dot(ep_sub(position, centre), made->axes[2]);
        point->separation = manifold->points[i].separation - lead;
        point->presence = 1;
        point->anchor = ep_into_axes(&own, ep_sub(position, a->position));
    }
}

/// Two unit vectors that make right-handed axes with the first. One sign or the other keeps the divisor from 0.
static void complete_axes(ep_vec3 axes[3])
{
    ep_vec3 normal = axes[0];
    double sign = normal.z < 0 ? -1 : 1;
    double scale = -1 / (sign + normal.z);
    double skew = normal.x * normal.y * scale;
    axes[1] = (ep_vec3){1 + sign * normal.x * normal.x * scale, sign * skew, -sign * normal.x};
    axes[2] = (ep_vec3){skew, sign + normal.y * normal.y * scale, -normal.y};
}

static void note_blows(ep_scene *scene, const ep_constraint *made, const ep_rigid_body *b, double speed, double seconds)
{
    ep_rigid_body *a = &scene->bodies.items[made->a];
    double gap = INFINITY;
    for (int i = 0; i < made->count; i++) {
        gap = ep_min(gap, made->points[i].separation);
    }
    if (gap > speed * seconds) {
        return;
    }
    ep_vec3 point = ep_add(a->placed.position, made->arm_a);
    double share = a->inverse_mass / (a->inverse_mass + b->inverse_mass);
    ep_note_blow(
        a,
        (ep_blow){
            .speed = speed, .share = share, .point = point, .normal = ep_scale(made->axes[0], -1), .other = b->owner});
    if (ep_is_dynamic(b)) {
        ep_note_blow(
            &scene->bodies.items[made->b],
            (ep_blow){.speed = speed, .share = 1 - share, .point = point, .normal = made->axes[0], .other = a->owner});
    }
}

/// Tells apart the floor and the walls of one body, which meet a box at the same corners.
static uint64_t side_of(ep_vec3 normal)
{
    ep_vec3 sizes = ep_sizes_of(normal);
    return sizes.y >= 0.6 ? 0 : sizes.x > sizes.z ? 1 : 2;
}

/// The manifold was found with b moved on by `lead`.
EP_INLINE void add_constraint(ep_constraints *all, ep_scene *scene, ep_pair pair, const ep_manifold *manifold,
                              ep_vec3 lead, double seconds)
{
    if (manifold->count == 0) {
        return;
    }
    const ep_rigid_body *a = &scene->bodies.items[pair.first];
    const ep_rigid_body *b = pair.second < scene->bodies.count ? &scene->bodies.items[pair.second] : &HEIGHTFIELD;
    EP_RESERVE(all, all->count + 1);
    ep_constraint *made = &all->items[all->count++];
    made->a = pair.first;
    made->b = pair.second;
    made->key = ep_hash_mix(b->owner, b->geometry != NULL ? 3 * b->part + side_of(manifold->normal) : 0);
    made->friction = sqrt(a->friction * b->friction);
    made->restitution = ep_max(a->restitution, b->restitution);
    made->count = manifold->count;
    made->axes[0] = manifold->normal;
    complete_axes(made->axes);
    ep_vec3 centre = weigh_points(made, manifold);
    made->arm_a = ep_sub(centre, a->placed.position);
    made->arm_b = ep_sub(centre, ep_add(b->placed.position, lead));
    place_points(made, &a->placed, manifold, centre, ep_dot(lead, manifold->normal));
    recall_impulses(made, a->contacts);
    double speed =
        ep_dot(ep_sub(a->velocity, b->geometry != NULL ? ep_velocity_at(b, centre) : b->velocity), manifold->normal);
    if (speed > GENTLE) {
        note_blows(scene, made, b, speed, seconds);
    }
}

/// Hands push level, and at the height of a prop's centre. A push from higher up would roll it, or walk it up a wall.
static void level_push(ep_manifold *manifold, const ep_rigid_body *walker, const ep_rigid_body *prop)
{
    static const double SIDEWAYS = 0.8;
    if (fabs(ep_dot(manifold->normal, walker->up)) < SIDEWAYS) {
        manifold->normal = ep_unit(ep_flatten(manifold->normal, walker->up));
        for (int i = 0; i < manifold->count; i++) {
            ep_vec3 *position = &manifold->points[i].position;
            *position =
                ep_add_scaled(*position, walker->up, ep_dot(ep_sub(prop->placed.position, *position), walker->up));
        }
    }
}

/// A walker that pushed what it stands on would be carried along by that, and push again.
static bool stands_on(const ep_rigid_body *walker, const ep_rigid_body *other)
{
    return walker->legs.is_grounded && walker->legs.footing.owner == other->owner;
}

/// Both are dynamic.
static void constrain_pair(ep_constraints *all, ep_scene *scene, ep_pair pair, double seconds)
{
    ep_rigid_body *a = &scene->bodies.items[pair.first];
    ep_rigid_body *b = &scene->bodies.items[pair.second];
    ep_vec3 shift = ep_scale(ep_sub(b->velocity, a->velocity), seconds);
    double margin = EP_CONTACT_MARGIN + ep_swing_of(a, seconds) + ep_swing_of(b, seconds);
    if (stands_on(a, b) || stands_on(b, a) || ep_are_clearly_apart(&a->placed, &b->placed, shift, margin)) {
        return;
    }
    ep_manifold manifold;
    double part = ep_collide_moving(&manifold, &a->placed, &b->placed, shift, margin);
    if (a->legs.is_grounded && b->legs.length == 0) {
        level_push(&manifold, a, b);
    } else if (b->legs.is_grounded && a->legs.length == 0) {
        level_push(&manifold, b, a);
    }
    a->legs.touches_dynamic |= manifold.count > 0;
    b->legs.touches_dynamic |= manifold.count > 0;
    add_constraint(all, scene, pair, &manifold, ep_scale(shift, part), seconds);
}

static void touch_piece(ep_touches *touches, const ep_rigid_body *rigid, const ep_piece *piece, double swing,
                        double seconds)
{
    const ep_rigid_body *other = piece->body;
    ep_vec3 shift = ep_scale(ep_sub(ep_velocity_at(other, rigid->placed.position), rigid->velocity), seconds);
    double margin = EP_CONTACT_MARGIN + swing;
    if (!ep_is_zero(other->angular_velocity)) {
        margin += ep_min(ep_length(other->angular_velocity) * seconds, 1) * ep_shape_reach(rigid->placed.shape);
    }
    if (ep_are_clearly_apart(&rigid->placed, &piece->placed, shift, margin)) {
        return;
    }
    EP_RESERVE(touches, touches->count + 1);
    ep_touch *touch = &touches->items[touches->count];
    touch->piece = piece;
    double part = ep_collide_moving(&touch->manifold, &rigid->placed, &piece->placed, shift, margin);
    for (int i = 0; i < touch->manifold.count; i++) {
        touch->manifold.points[i].separation -= part * ep_dot(shift, touch->manifold.normal);
    }
    // What a walker is deep in, it gets out of by itself.
    touches->count +=
        touch->manifold.count > 0 && (rigid->legs.length == 0 || touch->manifold.separation > -EP_CONTACT_MARGIN);
}

static void constrain_to_pieces(ep_constraints *all, ep_scene *scene, size_t index, ep_piece_span pieces,
                                ep_touches *touches, double seconds)
{
    const ep_rigid_body *rigid = &scene->bodies.items[index];
    double swing = ep_swing_of(rigid, seconds);
    touches->count = 0;
    EP_EACH (piece, &pieces) {
        touch_piece(touches, rigid, piece, swing, seconds);
    }
    ep_mend_seams(&rigid->placed, touches);
    EP_EACH (touch, touches) {
        ep_pair pair = {.first = index, .second = (size_t)(touch->piece->body - scene->bodies.items)};
        add_constraint(all, scene, pair, &touch->manifold, EP_ZERO, seconds);
    }
}

/// The corners of a box or a polytope, the ends of a capsule's segment, or a sphere's centre.
static ep_vec3 tip_of(const ep_placed_shape *placed, int index)
{
    const ep_polytope *polytope = placed->shape.polytope;
    ep_vec3 signs = {index & 2 ? -1 : 1, index & 1 ? -1 : 1, index & 4 ? -1 : 1};
    return ep_rotate(placed->orientation,
                     polytope != NULL ? polytope->vertices[index] : ep_multiply(placed->shape.half, signs));
}

static int tip_count(ep_shape shape)
{
    return shape.polytope != NULL   ? shape.polytope->vertex_count
           : ep_is_box(shape)       ? 8
           : ep_is_zero(shape.half) ? 1
                                    : 2;
}

static void constrain_to_heightfield(ep_constraints *all, ep_scene *scene, size_t index, ep_ground_sample ground,
                                     double seconds)
{
    const ep_rigid_body *rigid = &scene->bodies.items[index];
    const ep_placed_shape *placed = &rigid->placed;
    const ep_heightfield *heightfield = &scene->heightfield;
    ep_vec3 normal = ground.normal;
    double travel = EP_CONTACT_MARGIN + ep_swing_of(rigid, seconds) + ep_length(rigid->velocity) * seconds;
    if (ground.height > 3 * (ep_shape_reach(placed->shape) + travel)) {
        return;
    }
    ep_manifold_point points[EP_MAX_CONVEX_POINTS];
    int count = 0;
    for (int i = 0; i < tip_count(placed->shape); i++) {
        ep_vec3 arm = tip_of(placed, i);
        if (ep_dot(arm, normal) <= travel) {
            ep_vec3 tip = ep_add_scaled(ep_add(placed->position, arm), normal, -placed->shape.radius);
            points[count++] = (ep_manifold_point){.position = tip,
                                                  .separation = heightfield->height(heightfield->context, tip, NULL) *
                                                                ep_dot(normal, rigid->up)};
        }
    }
    ep_manifold manifold;
    ep_manifold_start(&manifold, ep_scale(normal, -1), 0);
    ep_manifold_add_best(&manifold, points, count, EP_MANIFOLD_POINTS, travel);
    add_constraint(all, scene, (ep_pair){.first = index, .second = scene->bodies.count}, &manifold, EP_ZERO, seconds);
}

void ep_find_constraints(ep_scene *scene, const ep_neighbours *near, double seconds, ep_touches *touches,
                         ep_constraints *all)
{
    const ep_rigid_body *bodies = scene->bodies.items;
    all->count = 0;
    for (size_t i = 0; scene->heightfield.context != NULL && i < scene->bodies.count; i++) {
        // Legs that have a footing and no load keep their shape off the ground.
        if (bodies[i].is_awake && !(bodies[i].legs.is_grounded && ep_is_zero(bodies[i].legs.escape))) {
            constrain_to_heightfield(all, scene, i, ep_ground_beneath(near, scene, i), seconds);
        }
    }
    EP_EACH (pair, &near->broad.pairs) {
        if (bodies[pair->first].is_awake && bodies[pair->second].is_awake) {
            constrain_pair(all, scene, *pair, seconds);
        }
    }
    for (size_t i = 0; i < scene->bodies.count; i++) {
        // The mover keeps a walker out of walls. The solver needs them only to pass a push on.
        if (bodies[i].is_awake && (bodies[i].legs.length == 0 || bodies[i].legs.touches_dynamic)) {
            constrain_to_pieces(all, scene, i, ep_pieces_near(near, i), touches, seconds);
        }
    }
}

/// Friction is shared out among the points, so that their impulses add up to the same force and the same twist.
static void remember(const ep_constraint *constraint, ep_contacts *contacts)
{
    const ep_constraint_point *end = constraint->points + constraint->count;
    double load = 0;
    double total = 0;
    double spread = 0;
    for (const ep_constraint_point *point = constraint->points; point < end; point++) {
        load += point->impulse;
        total += point->share;
        spread += point->share * (point->u * point->u + point->v * point->v);
    }
    ep_axes axes = {constraint->axes[0], constraint->axes[1], constraint->axes[2]};
    double along_u = constraint->grip[0] / total;
    double along_v = constraint->grip[1] / total;
    double twist = spread > total * NARROWEST_PATCH * NARROWEST_PATCH ? constraint->grip[2] / spread : 0;
    for (const ep_constraint_point *point = constraint->points; load > 0 && point < end; point++) {
        ep_vec3 impulse = {point->impulse, point->share * (along_u - twist * point->v),
                           point->share * (along_v + twist * point->u)};
        EP_PUSH(contacts, (ep_contact){.other = constraint->key,
                                       .anchor = point->anchor,
                                       .impulse = ep_add(ep_out_of_axes(&axes, impulse), EP_ZERO)});
    }
}

void ep_remember_contacts(ep_scene *scene, const ep_constraints *constraints)
{
    EP_EACH (rigid, &scene->bodies) {
        if (rigid->is_awake && rigid->contacts != NULL) {
            // With room for a whole patch from the start, its first touch allocates nothing.
            EP_RESERVE(rigid->contacts, EP_MANIFOLD_POINTS);
            rigid->contacts->count = 0;
        }
    }
    EP_EACH (constraint, constraints) {
        ep_contacts *contacts = scene->bodies.items[constraint->a].contacts;
        if (contacts != NULL) {
            remember(constraint, contacts);
        }
    }
}
