#include "sim/rules/scene_builder.h"

#include "sim/base/assert.h"
#include "sim/base/hash.h"
#include "sim/rules/gravity.h"
#include "sim/state/parts.h"

/// Categories of the collision filter.
enum {
    CHARACTERS = 1
};

/// Zeroes room for so many more rigid bodies. They are large, so each is filled in where it lies.
static void make_room(ep_scene *scene, size_t count)
{
    EP_RESERVE(&scene->bodies, scene->bodies.count + count + 1);
    memset(scene->bodies.items + scene->bodies.count, 0, count * sizeof(ep_rigid_body));
}

static ep_rigid_body *add_rigid_body(ep_scene *scene)
{
    return &scene->bodies.items[scene->bodies.count++];
}

EP_INLINE void describe(ep_rigid_body *rigid, const ep_entity *thing, ep_pose pose)
{
    ep_shape shape = ep_model_of(thing->class)->outline.shape;
    double inverse_mass = 1 / ep_entity_mass(thing);
    rigid->owner = thing->id;
    rigid->placed = (ep_placed_shape){.shape = shape, .position = pose.position, .orientation = pose.orientation};
    rigid->velocity = pose.velocity;
    rigid->friction = *thing->class->friction;
    rigid->restitution = thing->class->restitution;
    rigid->inverse_mass = inverse_mass;
    if (ep_is_character(thing)) {
        rigid->filter = (ep_filter_bits){.categories = CHARACTERS, .ignored = ep_is_absent(thing) ? CHARACTERS : 0};
    } else {
        // A character is turned only by its own will.
        rigid->angular_velocity = pose.angular_velocity;
        rigid->inverse_inertia = ep_scale(ep_model_of(thing->class)->inverse_inertia, inverse_mass);
    }
}

ep_rigid_body ep_rigid_body_of(const ep_entity *thing, ep_pose pose)
{
    ep_rigid_body rigid = {0};
    describe(&rigid, thing, pose);
    return rigid;
}

void ep_give_legs(ep_rigid_body *rigid, const ep_entity *character)
{
    const ep_gait_def *gait = &character->class->gait;
    const ep_walk *walk = &character->cold->walk;
    ep_placed_shape *placed = &rigid->placed;
    double effort = ep_min(ep_length(walk->move), 1) * (walk->run ? gait->run_speed : gait->walk_speed);
    ep_vec3 way = ep_unit(ep_flatten(ep_rotate(placed->orientation, walk->move), rigid->up));
    ep_vec3 own_up = ep_axes_of(placed->orientation).y;
    rigid->legs.length = (character->class->size.y + gait->step_height) / 2;
    rigid->legs.step = gait->step_height;
    rigid->legs.stride = ep_scale(way, effort);
    rigid->legs.jump_speed = walk->jump ? gait->jump_speed : 0;
    rigid->legs.is_grounded = walk->is_grounded;
    placed->shape.half.y -= gait->step_height / 2;
    placed->position = ep_add_scaled(placed->position, own_up, gait->step_height / 2);
    rigid->friction = 0;
    rigid->is_driven = effort > 0 || ep_distance(own_up, rigid->up) > 1e-6;
}

EP_INLINE ep_pose local_pose(const ep_entity *entity)
{
    return (ep_pose){.position = entity->course.point.position,
                     .velocity = entity->course.point.velocity,
                     .orientation = entity->attitude.orientation,
                     .angular_velocity = entity->attitude.angular_velocity};
}

static void add_thing(ep_rigid_body *rigid, const ep_pull *pull, ep_entity *thing)
{
    describe(rigid, thing, local_pose(thing));
    ep_gravity gravity = ep_gravity_from(pull, &thing->course.point);
    rigid->up = gravity.up;
    rigid->acceleration = gravity.acceleration;
    rigid->contacts = &ep_edit_cold(thing)->contacts;
    rigid->sleep_time = thing->cold->sleep_time;
    rigid->is_awake = thing->motion == EP_MOTION_MOVING;
    if (ep_is_character(thing) && !gravity.is_weightless) {
        ep_give_legs(rigid, thing);
    }
    if (!ep_is_loose(thing)) {
        rigid->inverse_mass = 0;
        rigid->inverse_inertia = rigid->velocity = rigid->angular_velocity = EP_ZERO;
    }
}

static void add_geometry(ep_scene *scene, const ep_entity *hull, const ep_geometry *geometry, uint64_t part,
                         const ep_pose *pose)
{
    make_room(scene, 1);
    ep_rigid_body *rigid = add_rigid_body(scene);
    rigid->owner = hull->id;
    rigid->part = part;
    rigid->geometry = geometry;
    rigid->open_doors = hull->cold->open_doors;
    rigid->placed.position = pose->position;
    rigid->placed.orientation = pose->orientation;
    rigid->velocity = pose->velocity;
    rigid->angular_velocity = pose->angular_velocity;
    rigid->friction = *hull->class->friction;
    rigid->restitution = hull->class->restitution;
}

/// Marks the parts that a step could bring to one of the builder's things. Returns false if any part may be wanted.
static bool find_parts_near(const ep_scene_builder *builder, const ep_model *model, const ep_pose *pose, uint64_t *bits)
{
    // Metres, for a step, a jump or a shove.
    static const double SLACK = 1;
    if (builder->workspace == NULL || builder->things.count == 0) {
        return false;
    }
    for (size_t i = 0; i < builder->things.count; i++) {
        const ep_rigid_body *rigid = &builder->scene.bodies.items[i];
        ep_vec3 centre = ep_unrotate(pose->orientation, ep_sub(rigid->placed.position, pose->position));
        double speed = ep_distance(rigid->velocity, pose->velocity);
        double reach =
            ep_shape_reach(rigid->placed.shape) + 2 * rigid->legs.step + SLACK + speed / ep_state_hz(builder->state);
        ep_vec3 half = {reach, reach, reach};
        ep_bounds bounds = {.low = ep_sub(centre, half), .high = ep_add(centre, half)};
        for (uint32_t cursor = 0, part; ep_tree_next(&model->part_tree, &bounds, &cursor, &part);) {
            bits[part / 64] |= (uint64_t)1 << part % 64;
        }
    }
    return true;
}

static void add_parts(ep_scene_builder *builder, const ep_entity *hull, const ep_pose *pose)
{
    const ep_model *model = ep_model_of(hull->class);
    uint64_t near[EP_MAX_PARTS_OF_CLASS / 64 + 1] = {0};
    bool is_choosy = find_parts_near(builder, model, pose, near);
    for (size_t i = 0; i < hull->class->interior->part_count; i++) {
        if (!is_choosy || (near[i / 64] >> i % 64 & 1) != 0) {
            ep_pose placed =
                ep_pose_to_parent(*pose, ep_part_pose(hull, i, builder->state->tick, ep_state_hz(builder->state)));
            add_geometry(&builder->scene, hull, &model->parts[i].geometry, i + 1, &placed);
        }
    }
}

static void add_colliders(ep_scene_builder *builder, const ep_entity *hull, const ep_pose *pose)
{
    add_geometry(&builder->scene, hull, &ep_model_of(hull->class)->geometry, 0, pose);
    if (ep_parts_of(hull->class).count > 0) {
        add_parts(builder, hull, pose);
    }
}

/// Puts the entities from index `first` on in order of id. The C library's sort may allocate, so a step avoids it.
static void sort_from(const ep_scene_builder *builder, ep_entities *entities, size_t first)
{
    ep_workspace *room = builder->workspace;
    if (entities->count < first + 2) {
        return;
    }
    if (room == NULL) {
        ep_sort_by_id(&(ep_entities){.items = entities->items + first, .count = entities->count - first});
        return;
    }
    room->ranking.count = room->unsorted.count = 0;
    // A frame lists its newest first, so backwards they are nearly in order.
    for (size_t i = entities->count; i-- > first;) {
        EP_PUSH(&room->ranking, (ep_keyed_id){.key = (double)entities->items[i]->id, .id = room->unsorted.count});
        EP_PUSH(&room->unsorted, entities->items[i]);
    }
    ep_keyed_sort(&room->ranking);
    for (size_t i = 0; i < room->ranking.count; i++) {
        entities->items[first + i] = room->unsorted.items[room->ranking.items[i].id];
    }
}

/// Adds each hull of a frame that is at `pose`, but for one.
static void add_hulls_in(ep_scene_builder *builder, const ep_frame *frame, ep_pose pose, const ep_entity *except)
{
    size_t first = builder->hulls.count;
    EP_LIST_EACH (link, &ep_occupants_of(frame)->hulls) {
        if (ep_hull_of(link) != except) {
            EP_PUSH(&builder->hulls, ep_hull_of(link));
        }
    }
    sort_from(builder, &builder->hulls, first);
    for (size_t i = first; i < builder->hulls.count; i++) {
        ep_add_hull(builder, builder->hulls.items[i], ep_pose_to_parent(pose, local_pose(builder->hulls.items[i])));
    }
    builder->hulls.count = first;
}

void ep_add_hull(ep_scene_builder *builder, const ep_entity *hull, ep_pose pose)
{
    add_colliders(builder, hull, &pose);
    if (hull->interior != NULL) {
        add_hulls_in(builder, &hull->interior->frame, pose, NULL);
    }
}

/// The walls of an interior, and those of each hull that it is docked to or parked in, which a doorway leads to.
static void add_walls(ep_scene_builder *builder, const ep_entity *hull)
{
    ep_pose pose = EP_REST_POSE;
    add_colliders(builder, hull, &pose);
    add_hulls_in(builder, &hull->interior->frame, pose, NULL);
    for (const ep_entity *host = ep_host_of(hull->course.frame); host != NULL;
         hull = host, host = ep_host_of(host->course.frame)) {
        pose = ep_pose_to_parent(pose, ep_pose_from_parent(local_pose(hull), EP_REST_POSE));
        add_colliders(builder, host, &pose);
        add_hulls_in(builder, hull->course.frame, pose, hull);
    }
}

static ep_plot plot_of(const ep_state *state, ep_frame *surface)
{
    ep_pose site = ep_frame_pose(surface, ep_at_tick(0));
    return (ep_plot){.terrain = &ep_body_of(surface)->terrain,
                     .orientation = site.orientation,
                     .centre = ep_scale(ep_unrotate(site.orientation, site.position), -1),
                     .key = ep_hash_mix(ep_hash_text(surface->id), state->patches),
                     .tick = state->tick};
}

static double height_over_heightfield(const void *context, ep_vec3 point, ep_vec3 *normal)
{
    const ep_scene_builder *builder = context;
    if (builder->workspace == NULL) {
        (*builder->samples)++;
    }
    return ep_heightmap_height(builder->workspace != NULL ? &builder->workspace->heightmap : NULL, &builder->plot,
                               point, normal);
}

bool ep_is_lower_than(const ep_state *state, ep_frame *surface, ep_vec3 point, double height)
{
    ep_plot plot = plot_of(state, surface);
    if (state->workspace != NULL) {
        return ep_heightmap_height(&state->workspace->heightmap, &plot, point, NULL) < height;
    }
    // The terrain itself could answer otherwise, and having a workspace must decide nothing.
    ep_heightmap heightmap = {0};
    bool is_lower = ep_heightmap_height(&heightmap, &plot, point, NULL) < height;
    ep_heightmap_free(&heightmap);
    return is_lower;
}

ep_workspace *ep_workspace_of(ep_state *state)
{
    if (state->workspace == NULL) {
        state->workspace = EP_NEW(ep_workspace);
    }
    return state->workspace;
}

ep_scene_builder ep_scene_builder_in(ep_state *state)
{
    return ep_scene_builder_with(state, ep_workspace_of(state));
}

ep_scene_builder ep_scene_builder_with(const ep_state *state, ep_workspace *workspace)
{
    ep_scene_builder builder = {.state = state,
                                .scene = {.bodies = workspace->scene.bodies},
                                .things = workspace->things,
                                .hulls = workspace->hulls,
                                .workspace = workspace};
    builder.scene.bodies.count = builder.things.count = 0;
    return builder;
}

static void list_things(ep_scene_builder *builder, const ep_frame *frame)
{
    EP_LIST_EACH (member, &ep_occupants_of(frame)->members) {
        if (!ep_is_hull(ep_entity_of(member))) {
            EP_PUSH(&builder->things, ep_entity_of(member));
        }
    }
    sort_from(builder, &builder->things, 0);
}

static void prefetch_for_bodies(const ep_entities *things, ep_entity *const *thing)
{
    enum {
        SOONER = 4,
        LATER = 8
    };
    if (things->items + things->count - thing > LATER) {
        ep_prefetch_entity(thing[LATER]);
        const ep_entity_cold *cold = thing[SOONER]->cold;
        ep_prefetch(&cold->extra_mass);
        ep_prefetch(&cold->walk);
        ep_prefetch(&cold->contacts.count);
        ep_prefetch(&cold->is_left_behind);
    }
}

void ep_gather_scene(ep_scene_builder *builder, const ep_state *state, ep_frame *frame)
{
    assert(ep_has_contact(frame) && builder->scene.bodies.count == 0);
    builder->state = state;
    list_things(builder, frame);
    make_room(&builder->scene, builder->things.count);
    ep_pull pull = ep_pull_in(frame);
    EP_EACH (thing, &builder->things) {
        prefetch_for_bodies(&builder->things, thing);
        add_thing(add_rigid_body(&builder->scene), &pull, *thing);
    }
    if (frame->kind == EP_FRAME_SURFACE) {
        builder->plot = plot_of(state, frame);
        builder->samples = &state->universe->samples;
        builder->scene.heightfield = (ep_heightfield){.context = builder, .height = height_over_heightfield};
        add_hulls_in(builder, frame, EP_REST_POSE, NULL);
    } else if (ep_is_hull(ep_host_of(frame))) {
        add_walls(builder, ep_host_of(frame));
    }
    EP_EACH (visitor, &state->visitors) {
        if (visitor->frame == frame && ep_is_in_space(visitor->hull)) {
            ep_add_hull(builder, visitor->hull, visitor->pose);
        }
    }
}

void ep_build_scene(ep_scene_builder *builder, const ep_state *state, ep_frame *frame)
{
    ep_gather_scene(builder, state, frame);
    state->universe->visits += builder->scene.bodies.count;
}

void ep_rewind_hulls(ep_scene_builder *builder, double lead)
{
    for (size_t i = builder->things.count; i < builder->scene.bodies.count; i++) {
        ep_rigid_body *rigid = &builder->scene.bodies.items[i];
        if (rigid->geometry != NULL && !(ep_is_zero(rigid->velocity) && ep_is_zero(rigid->angular_velocity))) {
            rigid->placed.position = ep_add_scaled(rigid->placed.position, rigid->velocity, -lead);
            rigid->placed.orientation = ep_spin(rigid->placed.orientation, rigid->angular_velocity, -lead);
        }
    }
}

void ep_filter_scene(ep_scene_builder *builder, const ep_state *state, ep_scene_filter *is_kept, const void *context)
{
    size_t count = 0;
    ep_id owner = 0;
    bool keeps = true;
    EP_EACH (rigid, &builder->scene.bodies) {
        if (rigid->owner != owner) {
            owner = rigid->owner;
            keeps = is_kept(context, ep_entities_get(&state->entities, owner));
        }
        if (keeps) {
            builder->scene.bodies.items[count++] = *rigid;
        }
    }
    builder->scene.bodies.count = count;
    builder->things.count = 0;
}

void ep_scene_builder_free(ep_scene_builder *builder)
{
    if (builder->workspace != NULL) {
        builder->workspace->scene.bodies = builder->scene.bodies;
        builder->workspace->things = builder->things;
        builder->workspace->hulls = builder->hulls;
    } else {
        free(builder->scene.bodies.items);
        free(builder->things.items);
        free(builder->hulls.items);
    }
}

const ep_entity *ep_obstacle_in(const ep_state *state, ep_frame *frame, const ep_placed_shape *placed, ep_id ignored)
{
    ep_scene_builder builder = {0};
    ep_build_scene(&builder, state, frame);
    const ep_rigid_body *rigid = ep_scene_obstacle(&builder.scene, placed, ignored);
    const ep_entity *obstacle = rigid != NULL ? ep_entities_get(&state->entities, rigid->owner) : NULL;
    ep_scene_builder_free(&builder);
    return obstacle;
}

bool ep_is_behind_wall(const ep_state *state, const ep_entity *entity, ep_vec3 point)
{
    if (ep_is_in_space(entity)) {
        return false;
    }
    ep_vec3 from = entity->course.point.position;
    ep_ray ray = {.origin = from, .direction = ep_unit(ep_sub(point, from)), .length = ep_distance(from, point)};
    ep_scene_builder builder = {0};
    ep_build_scene(&builder, state, entity->course.frame);
    bool is_blocked = false;
    for (size_t i = builder.things.count; i < builder.scene.bodies.count; i++) {
        is_blocked |= ep_cast_at_body(&ray, &builder.scene.bodies.items[i]);
    }
    ep_scene_builder_free(&builder);
    return is_blocked;
}
