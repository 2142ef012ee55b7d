#include "sim/rules/route.h"

#include "sim/base/error.h"
#include "sim/contact/collide.h"
#include "sim/contact/pieces.h"
#include "sim/guidance/proximity.h"
#include "sim/rules/attachment.h"
#include "sim/rules/gravity.h"
#include "sim/rules/membership.h"
#include "sim/rules/scene_builder.h"

/// Metres. The clamps catch from this far, which is clear of a door's sill.
static const double DOCKING_GAP = 1.2;
/// Metres. A landing aims this far through the deck, so as to touch it while still moving.
static const double THROUGH_THE_DECK = 0.15;

/// A hull's colliders, in its own axes, and the ship that is to pass them.
typedef struct survey {
    const ep_cockpit *cockpit;
    const ep_entity *hull;
    ep_scene_builder builder;
    ep_pieces pieces;
    ep_entities traffic;
    ep_quat orientation;
    ep_vec3 skyward; ///< Zero unless the hull is on the ground.
    double keep_out;
    double clearance;
    bool sees_inside;
} survey;

/// Loose things are pushed aside. What is in a cabin counts only for a ship that may use it, or the answer would tell.
static bool is_in_the_way(const void *context, const ep_entity *owner)
{
    const survey *area = context;
    const ep_entity *ship = area->cockpit->ship;
    if (owner == ship || (ship->interior != NULL && ep_frame_is_within(owner->course.frame, &ship->interior->frame))) {
        return false;
    }
    return area->sees_inside ? ep_is_hull(owner) || owner->motion == EP_MOTION_BOLTED
                             : owner == area->hull || owner->motion == EP_MOTION_DOCKED;
}

static void open_survey(survey *area, const ep_cockpit *cockpit, const ep_entity *hull, bool sees_inside)
{
    static const double SHARE_OF_REACH = 0.05;
    *area = (survey){.cockpit = cockpit,
                     .hull = hull,
                     .builder.state = cockpit->state,
                     .keep_out = ep_keep_out_radius(cockpit->ship, hull),
                     .clearance = SHARE_OF_REACH * cockpit->craft.reach,
                     .sees_inside = sees_inside};
    if (ep_is_grounded((ep_entity *)hull)) {
        ep_pose pose = ep_pose_in(cockpit->state, hull, cockpit->space);
        area->skyward = ep_unrotate(pose.orientation, ep_unit(pose.position));
    }
    if (ep_is_hull(hull) && hull->interior != NULL) {
        ep_build_scene(&area->builder, cockpit->state, &hull->interior->frame);
    } else if (ep_is_hull(hull)) {
        ep_add_hull(&area->builder, hull, EP_REST_POSE);
    } else {
        EP_PUSH(&area->builder.scene.bodies, ep_rigid_body_of(hull, EP_REST_POSE));
    }
    ep_filter_scene(&area->builder, cockpit->state, is_in_the_way, area);
}

static void close_survey(survey *area)
{
    ep_scene_builder_free(&area->builder);
    free(area->pieces.items);
    free(area->traffic.items);
}

static ep_placed_shape outline_at(const survey *area, ep_vec3 position, double growth)
{
    ep_placed_shape outline = ep_model_of(area->cockpit->ship->class)->outline;
    if (ep_is_round(outline.shape)) {
        // Someone in a jetpack may turn any way.
        outline.shape = (ep_shape){.radius = ep_shape_reach(outline.shape)};
        outline.shape.radius -= ep_is_character(area->cockpit->ship) ? outline.shape.radius / 3 : 0;
    } else if (ep_is_box(outline.shape)) {
        outline.shape.half = ep_add(outline.shape.half, (ep_vec3){growth, growth, growth});
    }
    return ep_place_shape(&outline, &(ep_pose){.position = position, .orientation = area->orientation});
}

/// The share of a leg that is clear. What the ship touches at the start is in the way only if it goes deeper into it.
static double clear_share(survey *area, ep_vec3 from, ep_vec3 to, double growth)
{
    static const double DEEPER = 0.01;
    if (ep_is_out_of_steps(&area->cockpit->craft)) {
        return 0;
    }
    ep_placed_shape outline = outline_at(area, from, growth);
    ep_vec3 shift = ep_sub(to, from);
    ep_bounds bounds = ep_shape_bounds(&outline, shift, EP_CONTACT_MARGIN);
    area->pieces.count = 0;
    EP_EACH (rigid, &area->builder.scene.bodies) {
        ep_gather_pieces(rigid, &bounds, &area->pieces);
    }
    ep_craft_count(&area->cockpit->craft, area->builder.scene.bodies.count + 4 * area->pieces.count);
    double share = 1;
    EP_EACH (piece, &area->pieces) {
        ep_manifold manifold;
        double part = ep_collide_moving(&manifold, &piece->placed, &outline, shift, EP_CONTACT_MARGIN);
        if (manifold.separation <= EP_CONTACT_MARGIN &&
            ep_dot(shift, manifold.normal) * (1 - part) < -DEEPER - ep_max(manifold.separation, 0)) {
            share = ep_min(share, part);
        }
    }
    return share;
}

static bool is_clear(survey *area, ep_vec3 from, ep_vec3 to)
{
    return clear_share(area, from, to, area->clearance) == 1;
}

static bool is_vacant(const survey *area, ep_vec3 position)
{
    ep_placed_shape outline = outline_at(area, position, 0);
    return ep_scene_obstacle(&area->builder.scene, &outline, 0) == NULL;
}

static void add_point(ep_route *route, ep_vec3 point)
{
    if (route->count == 0 || ep_distance(point, route->points[route->count - 1]) > 0) {
        route->points[route->count++] = point;
    }
}

/// Where a line from a point within the gates' sphere leaves that.
static ep_vec3 gate_along(const survey *area, ep_vec3 from, ep_vec3 direction)
{
    double radius = EP_GATE_RADII * area->keep_out;
    double along = ep_dot(from, direction);
    double square = along * along + radius * radius - ep_dot(from, from);
    return square > along * along ? ep_add_scaled(from, direction, sqrt(square) - along) : from;
}

/// Ends the route with the shortest clear leg from `from` along one of the directions.
static bool add_exit(survey *area, ep_route *route, ep_vec3 from, const ep_vec3 *directions, size_t count)
{
    // A way out of something on the ground may slope down no more than its deck might.
    static const double STEEPEST_DESCENT = -0.3;
    ep_vec3 best = from;
    double shortest = INFINITY;
    for (size_t i = 0; i < count; i++) {
        ep_vec3 gate = gate_along(area, from, directions[i]);
        if (!ep_is_zero(directions[i]) && ep_dot(directions[i], area->skyward) > STEEPEST_DESCENT &&
            ep_distance(from, gate) < shortest && is_clear(area, from, gate)) {
            shortest = ep_distance(from, gate);
            best = gate;
        }
    }
    if (shortest == INFINITY) {
        return false;
    }
    add_point(route, from);
    add_point(route, best);
    if (ep_dot(best, area->skyward) < area->keep_out / 2) {
        add_point(route, ep_add_scaled(best, area->skyward, area->keep_out / 2));
    }
    return true;
}

/// Tries straight out, and then a step or two to each side first.
static bool add_way_out(survey *area, ep_route *route, ep_vec3 from)
{
    static const double STEPS[][2] = {{0, 0}, {1, 0}, {-1, 0}, {0, 1}, {0, -1}, {2, 0}, {-2, 0}, {0, 2}, {0, -2}};
    ep_vec3 size = area->cockpit->ship->class->size;
    for (size_t i = 0; i < EP_COUNT(STEPS); i++) {
        ep_vec3 aside =
            ep_add(from, ep_rotate(area->orientation, (ep_vec3){STEPS[i][0] * size.x, 0, STEPS[i][1] * size.z}));
        ep_vec3 directions[] = {ep_unit(aside), {1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}, {0, 0, 1}, {0, 0, -1}};
        ep_route longer = *route;
        add_point(&longer, from);
        if ((i == 0 || is_clear(area, from, aside)) &&
            add_exit(area, &longer, aside, directions, EP_COUNT(directions))) {
            *route = longer;
            return true;
        }
    }
    return false;
}

/// Lifts off a deck, and higher if something else stands in the way.
static bool add_way_off_deck(survey *area, ep_route *route, ep_vec3 standing)
{
    enum {
        HEIGHTS = 3
    };
    ep_vec3 up = ep_rotate(area->orientation, EP_UP);
    double height = 2 * ep_model_of(area->cockpit->ship->class)->outline.shape.half.y + 2 * area->clearance;
    for (int i = 0; i < HEIGHTS; i++) {
        ep_vec3 lifted = ep_add_scaled(standing, up, 2 * area->clearance + THROUGH_THE_DECK + i * height);
        if (clear_share(area, standing, lifted, 0) < 1) {
            return false;
        }
        if (add_way_out(area, route, lifted)) {
            return true;
        }
    }
    return false;
}

static ep_route new_route(const survey *area)
{
    return (ep_route){.hull = area->hull->id, .orientation = area->orientation, .keep_out = area->keep_out};
}

static ep_vec3 facing_of(const ep_port_def *port)
{
    return ep_rotate(ep_port_pose(port, EP_REST_POSE).orientation, EP_FORWARD);
}

static bool check_spin(const ep_cockpit *cockpit, const ep_route *route)
{
    // The rest of its weakest thrust is for moving along the route.
    static const double MOST_SHARE = 0.6;
    ep_vec3 spin = ep_unrotate(cockpit->target_pose.orientation, cockpit->target_pose.angular_velocity);
    ep_vec3 thrust = cockpit->craft.thrust;
    double most = MOST_SHARE * ep_min(thrust.x, ep_min(thrust.y, thrust.z)) / cockpit->craft.mass;
    for (size_t i = 0; i < route->count && !route->is_inertial; i++) {
        double needed = ep_length(ep_cross(spin, ep_cross(spin, route->points[i])));
        if (needed > most) {
            return EP_FAIL(
                cockpit->error, EP_NO_ENGINE, "target",
                "the target spins so fast that following it takes %.3g m/s², and the thrusters can spare %.3g", needed,
                most);
        }
    }
    return true;
}

/// Whether another autopilot is already closing on the same end, or the same gate.
static bool is_reserved(const survey *area, const ep_route *route)
{
    EP_EACH (other, &area->traffic) {
        const ep_autopilot *pilot = (*other)->cold->autopilot;
        const ep_route *theirs = &pilot->route;
        double apart = area->cockpit->craft.reach + ep_class_reach((*other)->class);
        if (theirs->hull == route->hull && pilot->mode != EP_AUTOPILOT_APPROACH &&
            (ep_distance(theirs->points[0], route->points[0]) < apart ||
             ep_distance(theirs->points[theirs->count - 1], route->points[route->count - 1]) < apart)) {
            return true;
        }
    }
    return false;
}

static bool route_to_port(survey *area, size_t own, size_t berth, ep_route *route)
{
    const ep_cockpit *cockpit = area->cockpit;
    const ep_port_def *port = &area->hull->class->ports[berth];
    ep_pose docked = ep_docked_pose(&cockpit->ship->class->ports[own], port);
    ep_vec3 facing = facing_of(port);
    area->orientation = docked.orientation;
    *route = new_route(area);
    route->port = own;
    route->berth = berth;
    return (add_exit(area, route, ep_add_scaled(docked.position, facing, DOCKING_GAP), &facing, 1) ||
            EP_FAIL(cockpit->error, EP_OBSTRUCTED, "target", "there is no clear way for a %s to the port \"%s\"",
                    cockpit->ship->class->name, port->name)) &&
           check_spin(cockpit, route);
}

/// The ship's own docking, which it is about to leave, does not count.
static bool is_free(const ep_cockpit *cockpit, const ep_entity *hull, size_t port)
{
    const ep_entity *ship = cockpit->ship;
    const ep_entity *holder = ep_holder_of(hull, EP_MOTION_DOCKED, port);
    return (holder == NULL || holder == ship) &&
           (hull == ship || hull->motion != EP_MOTION_DOCKED || hull->cold->port != port);
}

static ep_pose pose_by(const ep_cockpit *cockpit, const ep_entity *hull)
{
    return ep_pose_from_parent(ep_pose_in(cockpit->state, hull, cockpit->space), cockpit->pose);
}

static bool find_port(survey *area, ep_route *route)
{
    const ep_cockpit *cockpit = area->cockpit;
    size_t own = 0;
    while (own < cockpit->ship->class->port_count && !is_free(cockpit, cockpit->ship, own)) {
        own++;
    }
    if (own == cockpit->ship->class->port_count) {
        return EP_FAIL(cockpit->error, EP_OCCUPIED, "entity", "the %s has no free port", cockpit->ship->class->name);
    }
    size_t asked = cockpit->pilot->port;
    ep_error_set(cockpit->error, EP_OCCUPIED, asked != 0 ? "port" : "target",
                 asked != 0 ? "that port is in use" : "the target has no free port");
    ep_vec3 ship = pose_by(cockpit, area->hull).position;
    double nearest = INFINITY;
    for (size_t i = 0; i < area->hull->class->port_count; i++) {
        double distance = ep_distance(area->hull->class->ports[i].position, ship);
        ep_route candidate;
        if ((asked == 0 || asked == i + 1) && distance < nearest && is_free(cockpit, area->hull, i) &&
            route_to_port(area, own, i, &candidate) && !is_reserved(area, &candidate)) {
            nearest = distance;
            *route = candidate;
        }
    }
    return nearest < INFINITY;
}

/// Lowers the ship from `above` by at most `drop`, and finds a way out from where it then stands.
static bool route_to_deck(survey *area, ep_vec3 above, double drop, ep_route *route)
{
    ep_vec3 up = ep_rotate(area->orientation, EP_UP);
    if (!is_vacant(area, above)) {
        return false;
    }
    double share = clear_share(area, above, ep_add_scaled(above, up, -drop), 0);
    ep_vec3 standing = ep_add_scaled(above, up, -drop * share);
    // It must have come down on the hull itself, and not on a ship that is parked there.
    ep_placed_shape sunk = outline_at(area, ep_add_scaled(standing, up, -THROUGH_THE_DECK), 0);
    *route = new_route(area);
    add_point(route, ep_add_scaled(standing, up, -THROUGH_THE_DECK));
    return share < 1 && ep_scene_obstacle(&area->builder.scene, &sunk, area->hull->id) == NULL &&
           (ep_is_structure(area->hull) || ep_model_holds(ep_model_of(area->hull->class), standing, 0)) &&
           add_way_off_deck(area, route, standing) && !is_reserved(area, route);
}

/// A spawn point for hulls, or else the floor under the middle of a volume, or the top of a structure.
static bool find_deck(survey *area, ep_route *route)
{
    const ep_cockpit *cockpit = area->cockpit;
    const ep_model *model = ep_model_of(area->hull->class);
    const ep_interior_def *interior = model->def.interior;
    ep_frame *frame = &area->hull->interior->frame;
    double gear = ep_max(cockpit->ship->class->gear->y, cockpit->ship->class->size.y / 2);
    bool has_berths = false;
    for (size_t i = 0; interior != NULL && i < interior->spawn_point_count; i++) {
        const ep_spawn_point_def *berth = &interior->spawn_points[i];
        area->orientation = ep_upright(frame, berth->position, berth->yaw_deg);
        ep_vec3 above = ep_add_scaled(berth->position, ep_rotate(area->orientation, EP_UP), gear + area->clearance);
        has_berths = has_berths || berth->for_hulls;
        if (berth->for_hulls && route_to_deck(area, above, gear + area->clearance, route)) {
            return check_spin(cockpit, route);
        }
    }
    for (size_t i = 0; !has_berths && i < model->volume_count + ep_is_structure(area->hull); i++) {
        ep_vec3 above = i < model->volume_count ? model->volume[i].position : ep_scale(EP_UP, area->keep_out);
        area->orientation = ep_upright(frame, above, 0);
        if (route_to_deck(area, above, 2 * area->keep_out, route)) {
            return check_spin(cockpit, route);
        }
    }
    return EP_FAIL(cockpit->error, EP_OBSTRUCTED, "target", "the %s has no free place with a clear way in for a %s",
                   model->def.name, cockpit->ship->class->name);
}

static bool find_station(survey *area, ep_route *route)
{
    const ep_cockpit *cockpit = area->cockpit;
    ep_vec3 offset = cockpit->pilot->place;
    area->orientation = EP_IDENTITY;
    *route = new_route(area);
    if (!cockpit->pilot->has_place) {
        ep_vec3 side = ep_unit(ep_add(ep_unit(ep_sub(cockpit->pose.position, cockpit->target_pose.position)),
                                      ep_scale(ep_rotate(cockpit->target_pose.orientation, area->skyward), 2)));
        route->is_inertial = true;
        add_point(route, ep_scale(ep_is_zero(side) ? EP_UP : side, EP_GATE_RADII * area->keep_out));
        return true;
    }
    if (ep_length(offset) >= EP_GATE_RADII * area->keep_out) {
        add_point(route, offset);
    } else if (!is_vacant(area, offset) || !add_way_out(area, route, offset)) {
        return EP_FAIL(cockpit->error, EP_OBSTRUCTED, "offset",
                       "there is no clear way for a %s to that place by the %s", cockpit->ship->class->name,
                       area->hull->class->name);
    }
    return check_spin(cockpit, route);
}

bool ep_find_route_in(const ep_cockpit *cockpit, ep_route *route)
{
    ep_autopilot_mode mode = cockpit->pilot->mode;
    if (mode != EP_AUTOPILOT_APPROACH && (cockpit->target->interior == NULL || !ep_is_hull(cockpit->target))) {
        return EP_FAIL(cockpit->error, EP_WRONG_KIND, "target", "a %s has no port and no deck",
                       cockpit->target->class->name);
    }
    if (mode != EP_AUTOPILOT_APPROACH && !ep_can_board(cockpit->ship, cockpit->target)) {
        return EP_FAIL(cockpit->error, EP_WRONG_STATE, "target", "hulls nest at most %d deep", EP_MAX_NESTING);
    }
    survey area;
    open_survey(&area, cockpit, cockpit->target, mode != EP_AUTOPILOT_APPROACH);
    ep_find_traffic(cockpit, EP_STAGE_CLOSING, EP_STAGE_ENTERING, &area.traffic);
    bool is_found = (mode == EP_AUTOPILOT_DOCK   ? find_port
                     : mode == EP_AUTOPILOT_LAND ? find_deck
                                                 : find_station)(&area, route);
    close_survey(&area);
    if (is_found) {
        route->next = route->count - 1;
    }
    return is_found;
}

bool ep_find_route_out(const ep_cockpit *cockpit, const ep_entity *hull, ep_route *route)
{
    const ep_entity *ship = cockpit->ship;
    ep_pose pose = pose_by(cockpit, hull);
    survey area;
    open_survey(&area, cockpit, hull, true);
    area.orientation = pose.orientation;
    *route = new_route(&area);
    add_point(route, pose.position);
    bool is_found;
    if (ship->motion == EP_MOTION_DOCKED) {
        ep_vec3 facing = facing_of(&hull->class->ports[ship->cold->berth]);
        is_found = add_exit(&area, route, pose.position, &facing, 1);
    } else {
        is_found = (ship->motion == EP_MOTION_LANDED ? add_way_off_deck : add_way_out)(&area, route, pose.position);
    }
    close_survey(&area);
    route->next = route->count > 1 ? 1 : 0;
    return is_found ||
           EP_FAIL(cockpit->error, EP_OBSTRUCTED, "entity", "there is no clear way out of the %s", hull->class->name);
}

bool ep_join_route(const ep_cockpit *cockpit, ep_route *route)
{
    // Radians. It cannot turn so near the hull, so it must be turned already.
    static const double ALIGNED = 0.03;
    ep_pose pose = pose_by(cockpit, cockpit->target);
    if (route->is_inertial ||
        (ep_is_hull(cockpit->ship) &&
         ep_length(ep_rotation_vector(ep_compose(route->orientation, ep_inverse(pose.orientation)))) > ALIGNED)) {
        return false;
    }
    survey area;
    open_survey(&area, cockpit, cockpit->target, cockpit->pilot->mode != EP_AUTOPILOT_APPROACH);
    area.orientation = route->orientation;
    size_t first = 0;
    while (first < route->count && !is_clear(&area, pose.position, route->points[first])) {
        first++;
    }
    close_survey(&area);
    route->next = first < route->count ? first : route->next;
    return first < route->count;
}
