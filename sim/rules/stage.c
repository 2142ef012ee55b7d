#include "sim/rules/stage.h"

#include "sim/base/hash.h"
#include "sim/rules/gravity.h"

/// Categories of the collision filter.
enum {
    CHARACTERS = 1
};

/// Zeroes room for so many more solids. They are large, so each is filled in where it lies.
static void make_room(ep_scene *scene, size_t count)
{
    EP_RESERVE(&scene->solids, scene->solids.count + count + 1);
    memset(scene->solids.items + scene->solids.count, 0, count * sizeof(ep_solid));
}

static ep_solid *add_solid(ep_scene *scene)
{
    return &scene->solids.items[scene->solids.count++];
}

EP_INLINE void describe(ep_solid *solid, const ep_entity *thing, ep_pose pose)
{
    ep_shape shape = ep_model_of(thing->class)->outline.shape;
    double lightness = 1 / ep_entity_mass(thing);
    solid->owner = thing->id;
    solid->figure = (ep_figure){shape, pose.position, pose.orientation};
    solid->velocity = pose.velocity;
    solid->friction = *thing->class->friction;
    solid->restitution = thing->class->restitution;
    solid->inverse_mass = lightness;
    if (ep_is_character(thing)) {
        solid->filter = (ep_filter_bits){.categories = CHARACTERS, .ignored = ep_is_absent(thing) ? CHARACTERS : 0};
    } else {
        // A character is turned only by its own will.
        solid->angular_velocity = pose.angular_velocity;
        solid->inverse_inertia = ep_scale(ep_model_of(thing->class)->agility, lightness);
    }
}

ep_solid ep_solid_of(const ep_entity *thing, ep_pose pose)
{
    ep_solid solid = {0};
    describe(&solid, thing, pose);
    return solid;
}

static void give_legs(ep_solid *solid, const ep_entity *character)
{
    const ep_gait_def *gait = &character->class->gait;
    const ep_walk *walk = &character->annex->walk;
    ep_figure *figure = &solid->figure;
    double effort = ep_min(ep_length(walk->move), 1) * (walk->run ? gait->run_speed : gait->walk_speed);
    ep_vec3 way = ep_unit(ep_flatten(ep_rotate(figure->orientation, walk->move), solid->up));
    ep_vec3 own_up = ep_axes_of(figure->orientation).y;
    solid->legs.length = (character->class->size.y + gait->step_height) / 2;
    solid->legs.step = gait->step_height;
    solid->legs.stride = ep_scale(way, effort);
    solid->legs.jump_speed = walk->jump ? gait->jump_speed : 0;
    solid->legs.is_grounded = walk->is_grounded;
    figure->shape.half.y -= gait->step_height / 2;
    figure->position = ep_add_scaled(figure->position, own_up, gait->step_height / 2);
    solid->friction = 0;
    solid->is_driven = effort > 0 || ep_distance(own_up, solid->up) > 1e-6;
}

EP_INLINE ep_pose local_pose(const ep_entity *entity)
{
    return (ep_pose){entity->course.point.position, entity->course.point.velocity, entity->attitude.orientation,
                     entity->attitude.angular_velocity};
}

static void stage_thing(ep_solid *solid, const ep_pull *pull, ep_entity *thing)
{
    describe(solid, thing, local_pose(thing));
    ep_gravity gravity = ep_gravity_from(pull, &thing->course.point);
    solid->up = gravity.up;
    solid->acceleration = gravity.acceleration;
    solid->contacts = &ep_edit_annex(thing)->contacts;
    solid->still = thing->annex->still;
    solid->is_awake = thing->motion == EP_MOTION_MOVING;
    if (ep_is_character(thing) && !gravity.is_weightless) {
        give_legs(solid, thing);
    }
    if (!ep_is_loose(thing)) {
        solid->inverse_mass = 0;
        solid->inverse_inertia = solid->velocity = solid->angular_velocity = EP_ZERO;
    }
}

static void place_solid(ep_solid *solid, const ep_pose *pose)
{
    solid->figure = ep_figure_placed(&solid->figure, pose);
    solid->velocity =
        ep_add(pose->velocity, ep_cross(pose->angular_velocity, ep_sub(solid->figure.position, pose->position)));
    solid->angular_velocity = pose->angular_velocity;
}

/// With no `pose`, they are in the hull's own coordinates.
static void add_colliders(ep_scene *scene, const ep_entity *hull, const ep_pose *pose)
{
    const ep_model *model = ep_model_of(hull->class);
    make_room(scene, model->collider_count);
    for (size_t i = 0; i < model->collider_count; i++) {
        const ep_collider *collider = &model->colliders[i];
        if (((hull->annex->open_doors & collider->door) != 0) == collider->when_open) {
            ep_solid *solid = add_solid(scene);
            solid->owner = hull->id;
            solid->part = i;
            solid->figure = collider->figure;
            solid->friction = *hull->class->friction;
            solid->restitution = hull->class->restitution;
            if (pose != NULL) {
                place_solid(solid, pose);
            }
        }
    }
}

/// Puts the entities from index `first` on in order of id. The C library's sort may allocate, so a step avoids it.
static void sort_from(const ep_stage *stage, ep_entities *entities, size_t first)
{
    ep_workspace *room = stage->workspace;
    if (entities->count < first + 2) {
        return;
    }
    if (room == NULL) {
        ep_sort_by_id(&(ep_entities){entities->items + first, entities->count - first});
        return;
    }
    room->ranking.count = room->unsorted.count = 0;
    // A frame lists its newest first, so backwards they are nearly in order.
    for (size_t i = entities->count; i-- > first;) {
        EP_PUSH(&room->ranking, (ep_ranked){(double)entities->items[i]->id, room->unsorted.count});
        EP_PUSH(&room->unsorted, entities->items[i]);
    }
    ep_ranking_sort(&room->ranking);
    for (size_t i = 0; i < room->ranking.count; i++) {
        entities->items[first + i] = room->unsorted.items[room->ranking.items[i].id];
    }
}

/// Adds each hull of a frame that is at `pose`, but for one.
static void add_hulls_in(ep_stage *stage, const ep_frame *frame, ep_pose pose, const ep_entity *except)
{
    size_t first = stage->hulls.count;
    EP_LIST_EACH (link, &frame->hulls) {
        if (ep_hull_of(link) != except) {
            EP_PUSH(&stage->hulls, ep_hull_of(link));
        }
    }
    sort_from(stage, &stage->hulls, first);
    for (size_t i = first; i < stage->hulls.count; i++) {
        ep_add_hull(stage, stage->hulls.items[i], ep_pose_to_parent(pose, local_pose(stage->hulls.items[i])));
    }
    stage->hulls.count = first;
}

void ep_add_hull(ep_stage *stage, const ep_entity *hull, ep_pose pose)
{
    add_colliders(&stage->scene, hull, &pose);
    if (hull->interior != NULL) {
        add_hulls_in(stage, &hull->interior->frame, pose, NULL);
    }
}

/// The walls of an interior, and those of each hull that it is docked to or parked in, which a doorway leads to.
static void add_walls(ep_stage *stage, const ep_entity *hull)
{
    ep_pose pose = EP_REST_POSE;
    add_colliders(&stage->scene, hull, NULL);
    add_hulls_in(stage, &hull->interior->frame, pose, NULL);
    for (const ep_entity *host = ep_host_of(hull->course.frame); host != NULL;
         hull = host, host = ep_host_of(host->course.frame)) {
        pose = ep_pose_to_parent(pose, ep_pose_from_parent(local_pose(hull), EP_REST_POSE));
        add_colliders(&stage->scene, host, &pose);
        add_hulls_in(stage, hull->course.frame, pose, hull);
    }
}

static ep_plot plot_of(const ep_state *state, ep_frame *surface)
{
    ep_pose site = ep_frame_pose(surface, ep_at_tick(0));
    return (ep_plot){&ep_body_of(surface)->terrain, site.orientation,
                     ep_scale(ep_unrotate(site.orientation, site.position), -1),
                     ep_hash_mix(ep_hash_text(surface->id), state->patches), state->tick};
}

static double height_over_land(const void *context, ep_vec3 point, ep_vec3 *normal)
{
    const ep_stage *stage = context;
    *stage->samples += stage->workspace == NULL;
    return ep_heightmap_height(stage->workspace != NULL ? &stage->workspace->heightmap : NULL, &stage->plot, point,
                               normal);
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

ep_stage ep_stage_in(ep_workspace *workspace)
{
    ep_stage stage = {{.solids = workspace->scene.solids}, workspace->things, workspace->hulls, .workspace = workspace};
    stage.scene.solids.count = stage.things.count = 0;
    return stage;
}

static void list_things(ep_stage *stage, const ep_frame *frame)
{
    EP_LIST_EACH (member, &frame->members) {
        if (!ep_is_hull(ep_entity_of(member))) {
            EP_PUSH(&stage->things, ep_entity_of(member));
        }
    }
    sort_from(stage, &stage->things, 0);
}

void ep_stage_set(ep_stage *stage, const ep_state *state, ep_frame *frame)
{
    list_things(stage, frame);
    make_room(&stage->scene, stage->things.count);
    ep_pull pull = ep_pull_in(frame);
    EP_EACH (thing, &stage->things) {
        stage_thing(add_solid(&stage->scene), &pull, *thing);
    }
    if (frame->kind == EP_FRAME_SURFACE) {
        stage->plot = plot_of(state, frame);
        stage->samples = &state->universe->samples;
        stage->scene.land = (ep_land){stage, height_over_land};
        add_hulls_in(stage, frame, EP_REST_POSE, NULL);
    } else if (ep_is_hull(ep_host_of(frame))) {
        add_walls(stage, ep_host_of(frame));
    }
    EP_EACH (visitor, &state->visitors) {
        if (visitor->frame == frame && ep_is_in_space(visitor->hull)) {
            ep_add_hull(stage, visitor->hull, ep_pose_in(state, visitor->hull, frame));
        }
    }
    state->universe->visits += stage->scene.solids.count;
}

void ep_stage_keep(ep_stage *stage, const ep_state *state, ep_stage_test *is_kept, const void *context)
{
    size_t count = 0;
    ep_id owner = 0;
    bool keeps = true;
    EP_EACH (solid, &stage->scene.solids) {
        if (solid->owner != owner) {
            owner = solid->owner;
            keeps = is_kept(context, ep_roster_get(&state->roster, owner));
        }
        if (keeps) {
            stage->scene.solids.items[count++] = *solid;
        }
    }
    stage->scene.solids.count = count;
    stage->things.count = 0;
}

void ep_stage_free(ep_stage *stage)
{
    if (stage->workspace != NULL) {
        stage->workspace->scene.solids = stage->scene.solids;
        stage->workspace->things = stage->things;
        stage->workspace->hulls = stage->hulls;
    } else {
        free(stage->scene.solids.items);
        free(stage->things.items);
        free(stage->hulls.items);
    }
}

const ep_entity *ep_obstacle_in(const ep_state *state, ep_frame *frame, const ep_figure *figure, ep_id ignored)
{
    ep_stage stage = {0};
    ep_stage_set(&stage, state, frame);
    const ep_solid *solid = ep_scene_obstacle(&stage.scene, figure, ignored);
    const ep_entity *obstacle = solid != NULL ? ep_roster_get(&state->roster, solid->owner) : NULL;
    ep_stage_free(&stage);
    return obstacle;
}

bool ep_is_behind_wall(const ep_state *state, const ep_entity *entity, ep_vec3 point)
{
    if (ep_is_in_space(entity)) {
        return false;
    }
    ep_vec3 from = entity->course.point.position;
    ep_ray ray = {from, ep_unit(ep_sub(point, from)), ep_distance(from, point)};
    ep_stage stage = {0};
    ep_stage_set(&stage, state, entity->course.frame);
    bool is_blocked = false;
    for (size_t i = stage.things.count; i < stage.scene.solids.count; i++) {
        is_blocked |= ep_cast_ray(&ray, &stage.scene.solids.items[i].figure);
    }
    ep_stage_free(&stage);
    return is_blocked;
}
