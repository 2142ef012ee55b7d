#include "sim/rules/stage.h"

#include "sim/rules/gear.h"
#include "sim/rules/gravity.h"

ep_solid ep_solid_of(const ep_entity *thing, ep_pose pose)
{
    ep_shape shape = ep_model_of(thing->class)->outline.shape;
    double lightness = 1 / ep_entity_mass(thing);
    // A character is turned only by its own will.
    bool can_tumble = !ep_is_character(thing);
    return (ep_solid){
        .owner = thing->id,
        .figure = {shape, pose.position, pose.orientation},
        .velocity = pose.velocity,
        .angular_velocity = can_tumble ? pose.angular_velocity : EP_ZERO,
        .friction = *thing->class->friction,
        .restitution = thing->class->restitution,
        .inverse_mass = lightness,
        .inverse_inertia =
            can_tumble ? ep_divide((ep_vec3){lightness, lightness, lightness}, ep_shape_inertia(shape)) : EP_ZERO,
    };
}

static void give_legs(ep_solid *solid, const ep_entity *character)
{
    const ep_gait_def *gait = &character->class->gait;
    const ep_walk *walk = &character->walk;
    ep_figure *figure = &solid->figure;
    double effort = ep_min(ep_length(walk->move), 1) * (walk->run ? gait->run_speed : gait->walk_speed);
    ep_vec3 way = ep_unit(ep_flatten(ep_rotate(figure->orientation, walk->move), solid->up));
    solid->legs = (ep_legs){(character->class->size.y + gait->step_height) / 2, gait->step_height,
                            ep_scale(way, effort), walk->jump ? gait->jump_speed : 0, walk->is_grounded};
    figure->shape.half.y -= gait->step_height / 2;
    figure->position = ep_add_scaled(figure->position, ep_rotate(figure->orientation, EP_UP), gait->step_height / 2);
    solid->friction = 0;
    solid->is_driven = effort > 0 || ep_distance(ep_rotate(figure->orientation, EP_UP), solid->up) > 1e-6;
}

static ep_solid staged(const ep_state *state, ep_entity *thing)
{
    ep_solid solid = ep_solid_of(thing, ep_pose_now(state, thing));
    ep_gravity gravity = ep_gravity_at(thing->course.frame, thing->course.point);
    solid.up = gravity.up;
    solid.acceleration = gravity.acceleration;
    solid.contacts = &thing->contacts;
    solid.still = thing->still;
    solid.is_awake = thing->motion == EP_MOTION_MOVING;
    if (ep_is_character(thing) && !gravity.is_weightless) {
        give_legs(&solid, thing);
    }
    if (!ep_is_loose(thing)) {
        solid.inverse_mass = 0;
        solid.inverse_inertia = solid.velocity = solid.angular_velocity = EP_ZERO;
    }
    return solid;
}

static ep_pose local_pose(const ep_entity *entity)
{
    return (ep_pose){entity->course.point.position, entity->course.point.velocity, entity->attitude.orientation,
                     entity->attitude.angular_velocity};
}

static void add_colliders(ep_scene *scene, const ep_entity *hull, ep_pose pose)
{
    const ep_model *model = ep_model_of(hull->class);
    for (size_t i = 0; i < model->collider_count; i++) {
        const ep_collider *collider = &model->colliders[i];
        if (((hull->open_doors & collider->door) != 0) == collider->when_open) {
            ep_figure figure = ep_figure_placed(&collider->figure, &pose);
            ep_vec3 velocity =
                ep_add(pose.velocity, ep_cross(pose.angular_velocity, ep_sub(figure.position, pose.position)));
            EP_PUSH(&scene->solids, (ep_solid){hull->id, i, figure, velocity, pose.angular_velocity,
                                               *hull->class->friction, hull->class->restitution});
        }
    }
}

/// Adds each hull of a frame that is at `pose`, but for one.
static void add_hulls_in(ep_scene *scene, const ep_frame *frame, ep_pose pose, const ep_entity *except)
{
    ep_entities hulls = {0};
    EP_LIST_EACH (link, &frame->hulls) {
        if (ep_hull_of(link) != except) {
            EP_PUSH(&hulls, ep_hull_of(link));
        }
    }
    ep_sort_by_id(&hulls);
    EP_EACH (hull, &hulls) {
        ep_add_hull(scene, *hull, ep_pose_to_parent(pose, local_pose(*hull)));
    }
    free(hulls.items);
}

void ep_add_hull(ep_scene *scene, const ep_entity *hull, ep_pose pose)
{
    add_colliders(scene, hull, pose);
    if (hull->interior != NULL) {
        add_hulls_in(scene, &hull->interior->frame, pose, NULL);
    }
}

/// The walls of an interior, and those of each hull that it is docked to or parked in, which a doorway leads to.
static void add_walls(ep_scene *scene, const ep_entity *hull)
{
    ep_pose pose = EP_REST_POSE;
    ep_add_hull(scene, hull, pose);
    for (const ep_entity *host = ep_host_of(hull->course.frame); host != NULL;
         hull = host, host = ep_host_of(host->course.frame)) {
        pose = ep_pose_to_parent(pose, ep_pose_from_parent(local_pose(hull), EP_REST_POSE));
        add_colliders(scene, host, pose);
        add_hulls_in(scene, hull->course.frame, pose, hull);
    }
}

static ep_vec3 fixed_position(const ep_stage *stage, ep_vec3 point)
{
    return ep_add(stage->site.position, ep_rotate(stage->site.orientation, point));
}

static double height_over_land(const void *context, ep_vec3 point)
{
    const ep_stage *stage = context;
    return ep_height_over_ground(stage->body, fixed_position(stage, point));
}

/// From two more heights, where the terrain's own normal would take five.
static ep_vec3 normal_of_land(const void *context, ep_vec3 point, double height)
{
    static const double STEP = 0.01;
    const ep_stage *stage = context;
    ep_vec3 up = ep_unrotate(stage->site.orientation, ep_unit(fixed_position(stage, point)));
    ep_vec3 along = ep_perpendicular(up);
    ep_vec3 across = ep_cross(up, along);
    ep_vec3 fall = ep_combine(along, height_over_land(stage, ep_add_scaled(point, along, STEP)) - height, across,
                              height_over_land(stage, ep_add_scaled(point, across, STEP)) - height);
    return ep_unit(ep_add_scaled(fall, up, STEP));
}

void ep_stage_set(ep_stage *stage, const ep_state *state, ep_frame *frame)
{
    EP_LIST_EACH (member, &frame->members) {
        if (!ep_is_hull(ep_entity_of(member))) {
            EP_PUSH(&stage->things, ep_entity_of(member));
        }
    }
    ep_sort_by_id(&stage->things);
    EP_EACH (thing, &stage->things) {
        EP_PUSH(&stage->scene.solids, staged(state, *thing));
    }
    if (frame->kind == EP_FRAME_SURFACE) {
        stage->body = ep_body_of(frame);
        stage->site = ep_frame_pose(frame, ep_at_tick(0));
        stage->scene.land = (ep_land){stage, height_over_land, normal_of_land};
        add_hulls_in(&stage->scene, frame, EP_REST_POSE, NULL);
    } else if (ep_is_hull(ep_host_of(frame))) {
        add_walls(&stage->scene, ep_host_of(frame));
    }
    EP_EACH (visitor, &state->visitors) {
        if (visitor->frame == frame && ep_is_in_space(visitor->hull)) {
            ep_add_hull(&stage->scene, visitor->hull, ep_pose_in(state, visitor->hull, frame));
        }
    }
}

void ep_stage_free(ep_stage *stage)
{
    free(stage->scene.solids.items);
    free(stage->things.items);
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
