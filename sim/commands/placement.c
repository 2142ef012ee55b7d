#include "sim/commands/placement.h"

#include "sim/base/error.h"
#include "sim/base/text.h"
#include "sim/rules/activity.h"
#include "sim/rules/gear.h"
#include "sim/rules/gravity.h"
#include "sim/rules/membership.h"
#include "sim/rules/scene_builder.h"
#include "sim/rules/sphere.h"
#include "sim/rules/volume.h"
#include "sim/universe/authored_orbit.h"

/// Metres. A slow hull that is spawned this near to the ground is landed.
static const double ON_THE_GROUND = 0.05;

/// A spawn point that is taken gives way to the places around it, out to this many steps, and then to those above.
enum {
    SPREAD = 2,
    LAYERS = 2
};

static bool orientation_of(const ep_placement *where, ep_quat *orientation, ep_error *error)
{
    const ep_vec3 *angles = where->rotation_deg;
    *orientation = where->orientation != NULL ? ep_normalise(*where->orientation)
                   : angles != NULL           ? ep_rotation_of(*angles)
                                              : EP_IDENTITY;
    return where->orientation == NULL || angles == NULL ||
           EP_INVALID(error, "", "give only one of \"orientation\" and \"rotation_deg\"");
}

bool ep_surface_direction(const ep_surface_def *surface, const ep_body *body, ep_vec3 *direction, ep_error *error)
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

/// The orientation that was asked for is against the ground, where only a hull's heading lasts.
static bool place_on_surface(ep_world *world, const ep_placement *where, const ep_class_def *class, ep_spot *place,
                             ep_error *error)
{
    if (where->frame || where->position || where->velocity || where->orbit || where->angular_velocity) {
        return EP_INVALID(error, "surface", "it takes the place of a frame, a position, velocities and an orbit");
    }
    ep_body *body = ep_find_solid_body(&world->directory, where->surface->body, "surface.body", error);
    ep_vec3 up;
    if (body == NULL || !ep_surface_direction(where->surface, body, &up, error)) {
        return false;
    }
    ep_quat ground = ep_site_pose(ep_site_beneath(up), &body->terrain).orientation;
    place->pose.orientation =
        ep_compose(ep_compose(ground, ep_turn_deg(EP_UP, where->surface->yaw_deg)), place->pose.orientation);
    place->is_landed = ep_class_is_hull(class);
    ep_placed_shape placed = {.shape = ep_model_of(class)->outline.shape, .orientation = place->pose.orientation};
    double lift = place->is_landed ? 0 : ep_shape_extent(&placed, up);
    place->pose.position = ep_scale(up, body->def->radius + ep_terrain_height(&body->terrain, up) + lift);
    place->frame = &body->fixed;
    return true;
}

static bool place_in_orbit(const ep_placement *where, double time, ep_spot *place, ep_error *error)
{
    const ep_body *centre = ep_centre_of(place->frame);
    if (where->position != NULL || where->velocity != NULL) {
        return EP_INVALID(error, "orbit", "it takes the place of a position and a velocity");
    }
    if (centre == NULL) {
        return EP_INVALID(error, "frame", "an orbit needs the inertial frame of a star or a body, not %s",
                          place->frame->id);
    }
    ep_conic conic;
    ep_point point;
    if (!ep_authored_orbit(where->orbit, centre->def->gm, centre->def->radius, time, &conic, &point, error)) {
        return EP_WITHIN(error, "orbit");
    }
    place->pose.position = point.position;
    place->pose.velocity = point.velocity;
    return ep_largest(point.position) <= EP_MAX_DISTANCE ||
           EP_FAIL(error, EP_LIMIT_EXCEEDED, "orbit", "it starts too far out");
}

static ep_frame *frame_of(ep_world *world, const ep_placement *where, ep_error *error)
{
    if (where->frame != NULL) {
        return ep_frame_named(world, where->frame, "frame", error);
    }
    if (world->universe.authored.count == 0) {
        ep_error_set(error, EP_INVALID_PARAMS, "", "\"frame\" is missing, and the world has no system of its own");
        return NULL;
    }
    return &world->universe.authored.items[0]->star.inertial;
}

/// Refuses a place inside the body, and lands a hull that is resting on it.
static bool check_ground(const ep_state *state, const ep_class_def *class, ep_spot *place, ep_error *error)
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
    if (ep_class_is_hull(class) && !body->def->giant && ep_length(pose.velocity) <= class->landing_speed &&
        ep_dot(pose.velocity, pose.position) <= 1e-3 * distance && ep_clearance(body, class, pose) <= ON_THE_GROUND) {
        *place = (ep_spot){.frame = &body->fixed, .pose = pose, .is_landed = true};
    }
    return true;
}

/// The pose of something that stands at one of the places around a spawn point, counted from the middle outward.
static ep_pose pose_at_point(const ep_spawn_point_def *point, int index, const ep_class_def *class,
                             const ep_spot *place)
{
    enum {
        SIDE = 2 * SPREAD + 1
    };
    int steps[] = {index % SIDE, index / SIDE % SIDE, index / (SIDE * SIDE)};
    for (int i = 0; i < 2; i++) {
        steps[i] = (steps[i] + 1) / 2 * (steps[i] % 2 ? 1 : -1);
    }
    ep_placed_shape placed = ep_place_shape(&ep_model_of(class)->outline, &place->pose);
    ep_vec3 half = {ep_shape_extent(&placed, EP_RIGHT), ep_shape_extent(&placed, EP_UP),
                    ep_shape_extent(&placed, EP_FORWARD)};
    ep_vec3 offset = ep_multiply(half, (ep_vec3){2.2 * steps[0], 1 + 2 * steps[2], 2.2 * steps[1]});
    ep_quat upright = ep_upright(place->frame, point->position, point->yaw_deg);
    ep_pose pose = place->pose;
    pose.position = ep_add(point->position, ep_rotate(upright, ep_sub(offset, placed.position)));
    pose.orientation = ep_normalise(ep_compose(upright, pose.orientation));
    return pose;
}

/// Tries each place around each spawn point, from the one with index `first` on, until one is clear.
static bool find_clear_place(const ep_scene *scene, const ep_class_def *class, size_t first, ep_spot *place)
{
    const ep_class_def *host = ep_host_of(place->frame)->class;
    size_t points = host->interior->spawn_point_count;
    size_t tries = points * (place->is_landed ? 1 : (2 * SPREAD + 1) * (2 * SPREAD + 1) * LAYERS);
    for (size_t i = 0; i < tries; i++) {
        size_t index = (first + i) % tries;
        const ep_spawn_point_def *point = &host->interior->spawn_points[index % points];
        ep_pose pose = pose_at_point(point, (int)(index / points), class, place);
        ep_placed_shape placed = ep_place_shape(&ep_model_of(class)->outline, &pose);
        if (point->for_hulls == place->is_landed && ep_model_holds(ep_model_of(host), pose.position, 0) &&
            ep_scene_obstacle(scene, &placed, 0) == NULL) {
            place->pose = pose;
            return true;
        }
    }
    return false;
}

static bool has_spawn_point(const ep_class_def *host, bool for_hulls)
{
    for (size_t i = 0; host->interior != NULL && i < host->interior->spawn_point_count; i++) {
        if (host->interior->spawn_points[i].for_hulls == for_hulls) {
            return true;
        }
    }
    return false;
}

static bool is_here(const void *context, const ep_entity *entity)
{
    (void)context;
    return !ep_is_absent(entity);
}

static bool place_at_spawn_point(const ep_state *state, const ep_class_def *class, ep_spot *place, ep_error *error)
{
    const ep_entity *host = ep_host_of(place->frame);
    place->is_landed = ep_class_is_hull(class);
    if (!has_spawn_point(host->class, place->is_landed)) {
        return EP_INVALID(error, "frame", "a %s has no spawn point for a %s; give a \"position\"", host->class->name,
                          class->name);
    }
    ep_scene_builder builder = {0};
    ep_build_scene(&builder, state, place->frame);
    bool is_found = find_clear_place(&builder.scene, class, 0, place);
    if (!is_found && class->kind == EP_CLASS_CHARACTER) {
        // It shares the place of an absent player. Each starts elsewhere, or all would heap up in the first.
        ep_filter_scene(&builder, state, is_here, NULL);
        is_found = find_clear_place(&builder.scene, class, (size_t)(state->entities_made % UINT16_MAX), place);
    }
    ep_scene_builder_free(&builder);
    return is_found || EP_FAIL(error, EP_OBSTRUCTED, "frame",
                               "there is no room for a %s at its spawn points; give a \"position\"", class->name);
}

static bool place_aboard(const ep_state *state, const ep_class_def *class, ep_spot *place, ep_error *error)
{
    if (ep_class_is_hull(class)) {
        place->pose = EP_REST_POSE;
        if (!ep_can_board(NULL, ep_host_of(place->frame))) {
            return EP_FAIL(error, EP_LIMIT_EXCEEDED, "frame", "hulls nest at most %d deep", EP_MAX_NESTING);
        }
    }
    return place_at_spawn_point(state, class, place, error);
}

static void move_placement(const ep_state *state, ep_spot *place, ep_frame *frame)
{
    place->pose = ep_reframe(place->pose, place->frame, frame, ep_now(state));
    place->frame = frame;
}

/// It stands just where it is put, in a surface frame or on another structure.
static bool place_structure(const ep_placement *where, ep_spot *place, ep_error *error)
{
    // Metres. Nothing that is farther from a surface frame's origin is looked for there.
    static const double FARTHEST = 2000;
    const ep_entity *host = ep_host_of(place->frame);
    place->is_landed = true;
    if (place->frame->kind != EP_FRAME_SURFACE && (host == NULL || !ep_is_structure(host))) {
        return EP_INVALID(error, "frame",
                          "a structure needs a \"surface\", a surface frame, or the interior of another structure");
    }
    if (where->position == NULL || where->velocity != NULL || where->angular_velocity != NULL ||
        ep_length(*where->position) > FARTHEST) {
        return EP_INVALID(error, "position",
                          "a structure needs one within %.0f m of its frame's origin, and takes no velocity", FARTHEST);
    }
    return host == NULL || ep_can_board(NULL, host) ||
           EP_FAIL(error, EP_LIMIT_EXCEEDED, "frame", "hulls nest at most %d deep", EP_MAX_NESTING);
}

static bool place_in_frame(ep_world *world, const ep_placement *where, const ep_class_def *class, ep_spot *place,
                           ep_error *error)
{
    const ep_state *state = &world->state;
    place->frame = frame_of(world, where, error);
    place->pose.position = where->position != NULL ? *where->position : EP_ZERO;
    place->pose.velocity = where->velocity != NULL ? *where->velocity : EP_ZERO;
    place->pose.angular_velocity = where->angular_velocity != NULL
                                       ? *where->angular_velocity
                                       : ep_rotate(place->pose.orientation, (ep_vec3){0, class->spin, 0});
    if (place->frame == NULL || (where->orbit != NULL && !place_in_orbit(where, ep_world_time(world), place, error))) {
        return false;
    }
    if (class->kind == EP_CLASS_STRUCTURE) {
        return place_structure(where, place, error);
    }
    if (place->frame->kind == EP_FRAME_INTERIOR && where->position == NULL) {
        return place_aboard(state, class, place, error);
    }
    ep_spot outside = *place;
    move_placement(state, &outside, ep_sphere_around(state, place->frame, place->pose.position));
    if (ep_length(outside.pose.velocity) > EP_MAX_SPEED) {
        return EP_FAIL(error, EP_LIMIT_EXCEEDED, "", "it would move faster than light in %s", outside.frame->id);
    }
    if (outside.frame->kind == EP_FRAME_SECTOR &&
        ep_largest(ep_place_between((ep_place){0}, outside.frame->place)) > EP_MAX_REMOTENESS) {
        return EP_FAIL(error, EP_LIMIT_EXCEEDED, "", "it would be more than %g m from the galactic centre",
                       EP_MAX_REMOTENESS);
    }
    // The ground does not reach into a hull, though a long one on a slope may be partly below it.
    const ep_entity *host = !ep_class_is_hull(class) ? ep_host_of(place->frame) : NULL;
    bool is_aboard = host != NULL && ep_model_holds(ep_model_of(host->class), place->pose.position, 0);
    bool is_sound = is_aboard || check_ground(state, class, &outside, error);
    // What stays on a floor keeps the very numbers that it was given.
    *place = !ep_class_is_hull(class) && ep_has_contact(place->frame) ? *place : outside;
    return is_sound;
}

/// The oldest hull in open space that has the place in a volume, or NULL.
static const ep_entity *hull_around(const ep_state *state, const ep_spot *place)
{
    if (ep_has_contact(place->frame)) {
        return NULL;
    }
    ep_vec3 position = place->pose.position;
    ep_entities near = {0};
    // The metre is for rounding.
    ep_find_coasting(state, (ep_search){.frame = place->frame, .point = {.position = position}, .radius = 1}, &near);
    EP_LIST_EACH (link, &ep_occupants_of(place->frame)->flights) {
        EP_PUSH(&near, EP_CONTAINER(link, ep_entity_cold, among_flights)->entity);
    }
    const ep_entity *oldest = NULL;
    for (size_t i = 0; i < near.count; i++) {
        const ep_entity *hull = near.items[i];
        if (ep_is_hull(hull) && (oldest == NULL || hull->id < oldest->id) &&
            ep_distance(ep_point_at(state, hull, ep_now(state)).position, position) <= ep_entity_extent(hull) &&
            ep_volume_of(state, hull, place->frame, position) != NULL) {
            oldest = hull;
        }
    }
    free(near.items);
    return oldest;
}

bool ep_find_place(ep_world *world, const ep_placement *where, const ep_class_def *class, ep_spot *place,
                   ep_error *error)
{
    const ep_state *state = &world->state;
    if (!orientation_of(where, &place->pose.orientation, error) ||
        !(where->surface != NULL ? place_on_surface : place_in_frame)(world, where, class, place, error)) {
        return false;
    }
    // At most out to a sphere, down to its ground, and into a hull that stands there.
    for (int i = 0; i < 3 && !ep_class_is_hull(class); i++) {
        move_placement(state, place,
                       ep_home_of_thing(state, place->frame, ep_point_of(place->pose), hull_around(state, place)));
    }
    return true;
}
