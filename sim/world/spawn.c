// The commands that bring an entity into the world and take it out.
#include "epicycle/conventions.h"
#include "sim/base/error.h"
#include "sim/base/text.h"
#include "sim/rules/gear.h"
#include "sim/rules/landing.h"
#include "sim/rules/membership.h"
#include "sim/rules/tick.h"
#include "sim/universe/authored_orbit.h"
#include "sim/world/internal.h"

#include <string.h>

/// Metres. A slow hull that is spawned this near to the ground is landed.
static const double ON_THE_GROUND = 0.05;

/// Where a spawn puts its entity.
typedef struct placement {
    ep_frame *frame;
    ep_pose pose;
    bool is_landed; ///< Then `frame` is a body's fixed frame.
} placement;

static bool check_name(const ep_world *world, const char *name, ep_error *error)
{
    if (name == NULL) {
        return true;
    }
    if (!ep_check_name(name, error)) {
        return false;
    }
    if (ep_authored_body(&world->directory, name) != NULL) {
        return EP_FAIL(error, EP_NAME_TAKEN, "name", "\"%s\" is the name of a body", name);
    }
    return ep_roster_lookup(&world->state.roster, name) == NULL ||
           EP_FAIL(error, EP_NAME_TAKEN, "name", "there is already an entity \"%s\"", name);
}

static bool check_propellant(const ep_spawn *spawn, const ep_class_def *class, ep_error *error)
{
    return spawn->propellant == NULL || *spawn->propellant <= class->propellant ||
           EP_INVALID(error, "propellant", "the tanks of a %s hold %.10g kg", class->name, class->propellant);
}

static bool orientation_of(const ep_spawn *spawn, ep_quat *orientation, ep_error *error)
{
    const ep_vec3 *angles = spawn->rotation_deg;
    *orientation = spawn->orientation != NULL ? ep_normalise(*spawn->orientation)
                   : angles != NULL           ? ep_quat_from_euler((ep_euler){angles->x, angles->y, angles->z})
                                              : EP_IDENTITY;
    return spawn->orientation == NULL || angles == NULL ||
           EP_INVALID(error, "", "give only one of \"orientation\" and \"rotation_deg\"");
}

static bool direction_of(const ep_surface_def *surface, const ep_body *body, ep_vec3 *direction, ep_error *error)
{
    *direction = ep_direction_at_deg(surface->latitude_deg, surface->longitude_deg);
    if (surface->pad == NULL) {
        return true;
    }
    if (surface->latitude_deg != 0 || surface->longitude_deg != 0) {
        return EP_INVALID(error, "surface", "give either a pad or a latitude and a longitude");
    }
    ep_suggestion suggestion = {.word = surface->pad};
    for (size_t i = 0; i < body->def->pad_count; i++) {
        const char *name = body->def->pads[i].name != NULL ? body->def->pads[i].name : "";
        if (ep_text_equal_ignoring_case(name, surface->pad)) {
            *direction = body->terrain.pads[i].direction;
            return true;
        }
        ep_suggest(&suggestion, name);
    }
    return EP_INVALID(error, "surface.pad", "%s has no pad \"%s\"%s", ep_body_label(body), surface->pad,
                      suggestion.hint);
}

/// The orientation that was asked for is against the ground, where only its heading lasts.
static bool place_on_surface(ep_world *world, const ep_spawn *spawn, placement *place, ep_error *error)
{
    if (spawn->frame || spawn->position || spawn->velocity || spawn->orbit || spawn->angular_velocity) {
        return EP_INVALID(error, "surface", "it takes the place of a frame, a position, velocities and an orbit");
    }
    ep_body *body = ep_find_solid_body(&world->directory, spawn->surface->body, "surface.body", error);
    ep_vec3 up;
    if (body == NULL || !direction_of(spawn->surface, body, &up, error)) {
        return false;
    }
    ep_quat ground = ep_site_pose(ep_site_beneath(up), &body->terrain).orientation;
    place->pose.orientation =
        ep_compose(ep_compose(ground, ep_turn_deg(EP_UP, spawn->surface->yaw_deg)), place->pose.orientation);
    place->pose.position = ep_scale(up, body->def->radius + ep_terrain_height(&body->terrain, up));
    place->frame = &body->fixed;
    place->is_landed = true;
    return true;
}

static bool place_in_orbit(const ep_spawn *spawn, placement *place, ep_error *error)
{
    const ep_body *centre = ep_centre_of(place->frame);
    if (spawn->position != NULL || spawn->velocity != NULL) {
        return EP_INVALID(error, "orbit", "it takes the place of a position and a velocity");
    }
    if (centre == NULL) {
        return EP_INVALID(error, "frame", "an orbit needs the inertial frame of a star or a body, not %s",
                          place->frame->id);
    }
    ep_conic conic;
    ep_point point;
    if (!ep_authored_orbit(spawn->orbit, centre->def->gm, centre->def->radius, &conic, &point, error)) {
        return EP_WITHIN(error, "orbit");
    }
    place->pose.position = point.position;
    place->pose.velocity = point.velocity;
    return ep_largest(point.position) <= EP_MAX_DISTANCE ||
           EP_FAIL(error, EP_LIMIT_EXCEEDED, "orbit", "it starts too far out");
}

static ep_frame *frame_of(ep_world *world, const ep_spawn *spawn, ep_error *error)
{
    if (spawn->frame != NULL) {
        return ep_find_frame(&world->directory, spawn->frame, "frame", error);
    }
    if (world->universe.authored.count == 0) {
        ep_error_set(error, EP_INVALID_PARAMS, "", "\"frame\" is missing, and the world has no system of its own");
        return NULL;
    }
    return &world->universe.authored.items[0]->star.inertial;
}

/// Refuses a place inside the body, and lands a hull that is resting on it.
static bool check_ground(const ep_state *state, const ep_class_def *class, placement *place, ep_error *error)
{
    ep_body *body = ep_centre_of(place->frame);
    double distance = ep_length(place->pose.position);
    if (body == NULL || distance > ep_body_top(body) + ep_class_reach(class) + ON_THE_GROUND) {
        return true;
    }
    ep_pose pose = body->parent ? ep_reframe(place->pose, place->frame, &body->fixed, ep_now(state)) : place->pose;
    double height = distance >= 1 ? ep_height_over_ground(body, pose.position) : -INFINITY;
    if (height < (body->def->giant ? 0 : -ep_class_reach(class))) {
        return EP_INVALID(error, "", "that is inside %s, %.10g m from its centre; its radius is %.10g m",
                          ep_body_label(body), distance, body->def->radius);
    }
    if (!body->def->giant && ep_length(pose.velocity) <= class->landing_speed &&
        ep_dot(pose.velocity, pose.position) <= 1e-3 * distance && ep_clearance(body, class, pose) <= ON_THE_GROUND) {
        *place = (placement){&body->fixed, pose, true};
    }
    return true;
}

static bool place_in_frame(ep_world *world, const ep_spawn *spawn, const ep_class_def *class, placement *place,
                           ep_error *error)
{
    place->frame = frame_of(world, spawn, error);
    place->pose.position = spawn->position != NULL ? *spawn->position : EP_ZERO;
    place->pose.velocity = spawn->velocity != NULL ? *spawn->velocity : EP_ZERO;
    place->pose.angular_velocity = spawn->angular_velocity != NULL ? *spawn->angular_velocity : EP_ZERO;
    if (place->frame == NULL || (spawn->orbit != NULL && !place_in_orbit(spawn, place, error))) {
        return false;
    }
    ep_frame *home = ep_sphere_around(&world->state, place->frame, place->pose.position);
    place->pose = ep_reframe(place->pose, place->frame, home, ep_now(&world->state));
    place->frame = home;
    if (ep_length(place->pose.velocity) > EP_MAX_SPEED) {
        return EP_FAIL(error, EP_LIMIT_EXCEEDED, "", "it would move faster than light in %s", home->id);
    }
    return check_ground(&world->state, class, place, error);
}

static ep_entity *new_entity(ep_state *state, const ep_spawn *spawn, const ep_class_def *class, placement place)
{
    ep_entity *entity = EP_NEW(ep_entity);
    *entity = (ep_entity){
        .id = ++state->entities_made,
        .class = class,
        .name = ep_text_copy(spawn->name),
        .owner = ep_text_copy(spawn->owner),
        .data = ep_text_copy(spawn->data),
        .course = ep_course_falling(place.frame, ep_now(state), ep_point_of(place.pose)),
        .attitude_epoch = ep_now(state),
        .attitude = {place.pose.orientation, place.pose.angular_velocity},
        .propellant = spawn->propellant != NULL ? *spawn->propellant : class->propellant,
        .hold = EP_HOLD_NONE,
    };
    return entity;
}

bool ep_apply_spawn(ep_world *world, const ep_command *command, ep_id *created, ep_error *error)
{
    const ep_spawn *spawn = &command->params.spawn;
    ep_state *state = &world->state;
    if (state->roster.living >= EP_MAX_ENTITIES) {
        return EP_FAIL(error, EP_LIMIT_EXCEEDED, "", "a world holds at most %d entities", EP_MAX_ENTITIES);
    }
    const ep_class_def *class = ep_find_class(world, spawn->class_name != NULL ? spawn->class_name : "probe", error);
    placement place = {0};
    if (class == NULL || !check_name(world, spawn->name, error) || !check_propellant(spawn, class, error) ||
        !orientation_of(spawn, &place.pose.orientation, error) ||
        !(spawn->surface ? place_on_surface(world, spawn, &place, error)
                         : place_in_frame(world, spawn, class, &place, error))) {
        return false;
    }
    ep_entity *entity = new_entity(state, spawn, class, place);
    ep_state_add(state, entity);
    if (place.is_landed) {
        ep_set_down(state, entity, ep_body_of(place.frame), place.pose);
        ep_move_home(state, entity);
    }
    ep_settle(state, entity);
    *created = entity->id;
    return true;
}

bool ep_apply_remove(ep_world *world, const ep_command *command, ep_id *created, ep_error *error)
{
    *created = 0;
    ep_entity *entity = ep_roster_find(&world->state.roster, command->params.remove.entity, "entity", error);
    if (entity != NULL) {
        ep_raise(&world->state, EP_EVENT_REMOVED, entity, ep_now(&world->state));
        ep_state_remove(&world->state, entity);
    }
    return entity != NULL;
}
