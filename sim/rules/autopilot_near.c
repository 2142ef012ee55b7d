#include "sim/rules/autopilot_near.h"

#include "sim/base/error.h"
#include "sim/guidance/homing.h"
#include "sim/guidance/proximity.h"
#include "sim/rules/attachment.h"
#include "sim/rules/disengage.h"
#include "sim/rules/membership.h"
#include "sim/rules/route.h"

/// The share of its spare thrust that a ship brakes with, which leaves enough to go round a sphere.
static const double BRAKING_SHARE = 0.12;
/// The most that it does brake with, in m/s², unless it has its weight to hold up and must hurry.
static const double GENTLE = 0.25;
static const double BRISK = 1.5;

static double weakest_acceleration(const ep_craft *craft)
{
    return ep_min(craft->thrust.x, ep_min(craft->thrust.y, craft->thrust.z)) / craft->mass;
}

double ep_standoff(const ep_cockpit *cockpit)
{
    static const double LEAST = 100;
    return ep_max(2.5 * cockpit->pilot->track.keep_out, LEAST);
}

double ep_direct_range(const ep_cockpit *cockpit)
{
    static const double FARTHEST = 20000;
    static const double SHARE_OF_ORBIT = 0.002;
    static const double SHARE_FOR_TIDE = 0.1;
    const ep_craft *craft = &cockpit->craft;
    if (craft->body == NULL) {
        return INFINITY;
    }
    double radius = ep_length(cockpit->target_pose.position);
    double tide = 3 * ep_gravity_at_radius(craft->body, radius) / radius;
    double range =
        ep_min(ep_min(FARTHEST, SHARE_OF_ORBIT * radius), SHARE_FOR_TIDE * weakest_acceleration(craft) / tide);
    double offset = cockpit->pilot->has_place ? ep_length(cockpit->pilot->place) : 0;
    return ep_max(range, 4 * ep_standoff(cockpit)) + offset;
}

/// A generous guess at the seconds that a route takes, from `distance` away.
static double time_for(const ep_cockpit *cockpit, double distance)
{
    const ep_route *route = &cockpit->pilot->route;
    double braking = ep_min(GENTLE, BRAKING_SHARE * weakest_acceleration(&cockpit->craft) / 4);
    distance += 4 * route->keep_out + ep_length(route->points[0]);
    return 2 * (double)route->count * sqrt(distance / braking) + 8 * route->keep_out +
           ep_min(8 * distance / ep_craft_delta_v(&cockpit->craft), 1e6) + (cockpit->craft.body == NULL ? 6000 : 0);
}

bool ep_begin_leaving(ep_cockpit *cockpit)
{
    const ep_entity *host = ep_host_of(cockpit->ship->course.frame);
    if (!ep_craft_can_translate(&cockpit->craft) && cockpit->pilot->mode != EP_AUTOPILOT_RAM) {
        return EP_FAIL(cockpit->error, EP_NO_ENGINE, "entity", "a %s needs thrust along all three axes to leave the %s",
                       cockpit->ship->class->name, host->class->name);
    }
    if (!ep_find_route_out(cockpit, host, &cockpit->pilot->route)) {
        return false;
    }
    ep_begin_stage(cockpit, EP_STAGE_LEAVING, time_for(cockpit, 0));
    return true;
}

bool ep_begin_closing(ep_cockpit *cockpit)
{
    ep_autopilot *pilot = cockpit->pilot;
    if (cockpit->target == NULL) {
        return ep_lose_target(cockpit);
    }
    if (!ep_find_route_in(cockpit, &pilot->route)) {
        return false;
    }
    double distance = ep_distance(cockpit->pose.position, cockpit->target_pose.position);
    ep_stage stage = EP_STAGE_CLOSING;
    ep_route out;
    if (distance < pilot->route.keep_out && ep_is_in_space(cockpit->ship)) {
        if (ep_join_route(cockpit, &pilot->route)) {
            stage = EP_STAGE_ENTERING;
        } else if (ep_find_route_out(cockpit, cockpit->target, &out)) {
            pilot->route = out;
            stage = EP_STAGE_LEAVING;
        }
    }
    ep_begin_stage(cockpit, stage, time_for(cockpit, distance));
    return true;
}

/// One tick on a route.
typedef struct leg {
    ep_entity *hull;
    ep_point ship; ///< From the hull's centre.
    ep_vec3 bias;  ///< The thrust that keeps it there.
    ep_closing closing;
    ep_quat attitude;
    ep_vec3 spin;
} leg;

/// A hull that has just been left is the one to go round, while it is the nearer.
static void mind_neighbour(const ep_cockpit *cockpit, leg *now)
{
    const ep_entity *neighbour = ep_entities_get(&cockpit->state->entities, cockpit->pilot->neighbour);
    if (neighbour == NULL || neighbour == now->hull || ep_host_of(neighbour->course.frame) != NULL) {
        return;
    }
    ep_vec3 centre =
        ep_sub(ep_pose_in(cockpit->state, neighbour, cockpit->space).position, cockpit->target_pose.position);
    double keep_out = ep_keep_out_radius(cockpit->ship, neighbour);
    if (ep_distance(now->ship.position, centre) - keep_out < ep_length(now->ship.position) - now->closing.keep_out &&
        ep_distance(now->closing.goal, centre) > EP_GATE_RADII * keep_out) {
        now->closing.obstacle = centre;
        now->closing.keep_out = keep_out;
    }
}

static void set_pace(const ep_cockpit *cockpit, leg *now, bool is_corridor)
{
    static const double CORRIDOR_SPEED = 2;
    static const double SHARE_OF_PROPELLANT = 1.0 / 6;
    const ep_craft *craft = &cockpit->craft;
    ep_vec3 whirl = ep_cross(now->closing.spin, ep_cross(now->closing.spin, now->closing.goal));
    ep_vec3 load = ep_sizes_of(ep_unrotate(now->attitude, ep_add(now->bias, whirl)));
    ep_vec3 left = ep_sub(ep_scale(craft->thrust, 1 / craft->mass), load);
    double least =
        ep_craft_can_translate(craft) ? weakest_acceleration(craft) : ep_largest(craft->thrust) / craft->mass;
    double spare = ep_max(ep_min(left.x, ep_min(left.y, left.z)), least / 4);
    double haste = ep_clamp(ep_length(now->bias) / 4, GENTLE, BRISK);
    now->closing.braking = ep_min(BRAKING_SHARE * spare, haste);
    now->closing.top_speed = SHARE_OF_PROPELLANT * ep_craft_delta_v(craft);
    if (is_corridor) {
        // The Coriolis term takes twice the spin times the speed.
        double steady = BRAKING_SHARE * spare / ep_length(now->closing.spin);
        now->closing.top_speed = ep_min(now->closing.top_speed, ep_min(CORRIDOR_SPEED * haste / GENTLE, steady));
    }
    if (is_corridor && cockpit->pilot->mode == EP_AUTOPILOT_LAND && cockpit->pilot->route.next == 0) {
        now->closing.top_speed = ep_min(now->closing.top_speed, cockpit->ship->class->landing_speed / 2);
    }
}

static leg leg_of(const ep_cockpit *cockpit, ep_entity *hull)
{
    const ep_autopilot *pilot = cockpit->pilot;
    const ep_route *route = &pilot->route;
    bool is_target = hull == cockpit->target;
    ep_pose pose = is_target ? cockpit->target_pose : ep_pose_in(cockpit->state, hull, cockpit->space);
    ep_vec3 acceleration = is_target ? cockpit->target_acceleration : ep_steady_acceleration(cockpit, hull, pose);
    if (!is_target && hull->motion == EP_MOTION_FLYING) {
        ep_vec3 force = ep_multiply(hull->thrust, ep_entity_thrust(hull));
        acceleration = ep_add_scaled(acceleration, ep_rotate(pose.orientation, force), 1 / ep_entity_mass(hull));
    }
    bool is_corridor = pilot->stage == EP_STAGE_LEAVING || pilot->stage == EP_STAGE_ENTERING ||
                       (pilot->stage == EP_STAGE_KEEPING && route->count > 1);
    ep_vec3 spin = route->is_inertial ? EP_ZERO : pose.angular_velocity;
    ep_vec3 point = route->points[route->next];
    leg now = {
        .hull = hull,
        .ship = {.position = ep_sub(cockpit->pose.position, pose.position),
                 .velocity = ep_sub(cockpit->pose.velocity, pose.velocity)},
        .bias = ep_sub(acceleration, ep_craft_pull(&cockpit->craft, ep_point_of(cockpit->pose))),
        .closing = {.goal = route->is_inertial ? point : ep_rotate(pose.orientation, point),
                    .spin = spin,
                    .keep_out = is_corridor ? 0 : route->keep_out},
        .attitude = ep_compose(pose.orientation, route->orientation),
        .spin = spin,
    };
    if (route->is_inertial || (!is_corridor && ep_length(now.ship.position) < route->keep_out / EP_GATE_RADII)) {
        bool has_weight = ep_length(now.bias) > weakest_acceleration(&cockpit->craft) / 4;
        now.attitude = ep_pointing(cockpit, EP_UP, has_weight ? now.bias : EP_ZERO);
        now.spin = EP_ZERO;
    }
    if (pilot->stage == EP_STAGE_CLOSING) {
        mind_neighbour(cockpit, &now);
    }
    set_pace(cockpit, &now, is_corridor);
    return now;
}

static bool is_at_goal(const ep_cockpit *cockpit, const leg *now)
{
    static const double ALIGNED = 0.01;
    static const double FARTHEST = 0.2;
    const ep_route *route = &cockpit->pilot->route;
    double near = ep_min(FARTHEST, 0.02 * cockpit->craft.reach + 0.02);
    // At the outer end of a way out there is nothing left to hit.
    if (cockpit->pilot->stage == EP_STAGE_PARTING ||
        (cockpit->pilot->stage == EP_STAGE_LEAVING && route->next + 1 == route->count)) {
        near = 0.03 * route->keep_out;
    }
    ep_vec3 error = ep_rotation_vector(ep_compose(now->attitude, ep_inverse(cockpit->pose.orientation)));
    return ep_distance(now->ship.position, now->closing.goal) < near &&
           ep_length(ep_drift_from_goal(&now->closing, now->ship)) < near + near * ep_length(now->closing.spin) &&
           (ep_length(error) < ALIGNED || ep_is_character(cockpit->ship));
}

/// Straight above or below the hull, from where a ship drifts away for good and burns along the orbit pass clear.
static void begin_parting(ep_cockpit *cockpit, const leg *now)
{
    static const double KEEP_OUT_RADII = 3;
    ep_route *route = &cockpit->pilot->route;
    ep_vec3 up = ep_unit(cockpit->pose.position);
    double side = ep_dot(now->ship.position, up) < 0 ? -KEEP_OUT_RADII : KEEP_OUT_RADII;
    *route = (ep_route){.hull = route->hull,
                        .points = {ep_scale(up, side * route->keep_out)},
                        .count = 1,
                        .orientation = EP_IDENTITY,
                        .keep_out = route->keep_out,
                        .is_inertial = true};
    ep_begin_stage(cockpit, EP_STAGE_PARTING, time_for(cockpit, 0));
}

static void go_on_out(ep_cockpit *cockpit, const leg *now)
{
    ep_autopilot *pilot = cockpit->pilot;
    if (pilot->route.next + 1 < pilot->route.count) {
        pilot->route.next++;
    } else if (pilot->stage == EP_STAGE_LEAVING && now->hull != cockpit->target && cockpit->craft.body != NULL &&
               now->hull->motion == EP_MOTION_COASTING && ep_craft_can_translate(&cockpit->craft)) {
        begin_parting(cockpit, now);
    } else {
        pilot->neighbour = now->hull->id;
        cockpit->needs_plan = true;
    }
}

static bool dock(ep_cockpit *cockpit)
{
    const ep_route *route = &cockpit->pilot->route;
    ep_entity *ship = cockpit->ship;
    const ep_entity *host = cockpit->target;
    if (route->port >= ship->class->port_count || route->berth >= host->class->port_count ||
        ep_is_port_taken(ship, route->port) || ep_is_port_taken(host, route->berth) || !ep_can_board(ship, host)) {
        cockpit->needs_plan = true;
        return true;
    }
    ep_edit_cold(ship)->berth = route->berth;
    ep_edit_cold(ship)->port = route->port;
    ep_take_aboard(cockpit->state, ship, EP_MOTION_DOCKED, host);
    ep_raise_about(cockpit->state, EP_EVENT_DOCKED, ship, host, host->class->ports[route->berth].name);
    cockpit->has_arrived = true;
    return true;
}

static bool go_on_in(ep_cockpit *cockpit, const leg *now)
{
    ep_autopilot *pilot = cockpit->pilot;
    ep_route *route = &pilot->route;
    if (pilot->stage == EP_STAGE_CLOSING && route->count > 1) {
        // A door may have shut, or another ship have taken the place, since the route was found.
        ep_vec3 gate = route->points[route->next];
        if (!ep_find_route_in(cockpit, route)) {
            return false;
        }
        if (ep_distance(gate, route->points[route->next]) > 0.01 * route->keep_out) {
            return true;
        }
        ep_begin_stage(cockpit, EP_STAGE_ENTERING, time_for(cockpit, 0));
    }
    if (route->next > 0) {
        route->next--;
    } else if (pilot->mode == EP_AUTOPILOT_DOCK) {
        return dock(cockpit);
    } else if (pilot->mode == EP_AUTOPILOT_APPROACH && now->hull == cockpit->target) {
        ep_raise_arrival(cockpit->state, cockpit->ship);
        pilot->stage = EP_STAGE_KEEPING;
        pilot->deadline = EP_NEVER;
    }
    return true;
}

static void steer_leg(ep_cockpit *cockpit, const leg *now)
{
    // Seconds of its weakest thrust beyond which it is worth turning the main engine to the job.
    static const double LONG_BURN = 4;
    const ep_craft *craft = &cockpit->craft;
    ep_vec3 push = ep_add(now->bias, ep_steer_closing(&now->closing, now->ship, craft->tick));
    ep_orders orders = {.acceleration = push, .attitude = now->attitude, .spin = now->spin};
    double weakest = weakest_acceleration(craft);
    bool is_far = now->closing.keep_out > 0 && ep_length(now->ship.position) > 2 * now->closing.keep_out;
    if (is_far && ep_length(now->bias) < weakest &&
        ep_length(push) > 2 * LONG_BURN * weakest + craft->turn_time * weakest) {
        orders.attitude = ep_pointing(cockpit, ep_main_axis(craft), push);
        orders.spin = EP_ZERO;
    }
    ep_set_helm(cockpit, orders);
}

bool ep_fly_route(ep_cockpit *cockpit)
{
    ep_autopilot *pilot = cockpit->pilot;
    ep_entity *ship = cockpit->ship;
    bool is_outbound = pilot->stage == EP_STAGE_LEAVING || pilot->stage == EP_STAGE_PARTING;
    ep_entity *hull = is_outbound ? ep_entities_get(&cockpit->state->entities, pilot->route.hull) : cockpit->target;
    if (hull == NULL && !is_outbound) {
        return ep_lose_target(cockpit);
    }
    if (hull == NULL || (!is_outbound && (!ep_is_in_space(ship) || ep_host_of(hull->course.frame) != NULL))) {
        cockpit->needs_plan = true;
        return true;
    }
    if (ship->motion == EP_MOTION_DOCKED) {
        const ep_entity *host = ep_host_of(ship->course.frame);
        const char *port = host->class->ports[ship->cold->berth].name;
        ep_let_go(cockpit->state, ship);
        ep_raise_about(cockpit->state, EP_EVENT_UNDOCKED, ship, host, port);
    }
    leg now = leg_of(cockpit, hull);
    if (ep_length(now.ship.position) > 3 * (is_outbound ? 4 * pilot->route.keep_out : ep_direct_range(cockpit))) {
        cockpit->needs_plan = true;
        return true;
    }
    steer_leg(cockpit, &now);
    if (pilot->stage == EP_STAGE_KEEPING || !is_at_goal(cockpit, &now)) {
        return true;
    }
    if (is_outbound) {
        go_on_out(cockpit, &now);
        return true;
    }
    return go_on_in(cockpit, &now);
}

bool ep_fly_homing(ep_cockpit *cockpit)
{
    const ep_craft *craft = &cockpit->craft;
    if (cockpit->target == NULL) {
        return ep_lose_target(cockpit);
    }
    ep_point target = {.position = ep_sub(cockpit->target_pose.position, cockpit->pose.position),
                       .velocity = ep_sub(cockpit->target_pose.velocity, cockpit->pose.velocity)};
    if (ep_craft_delta_v(craft) == 0 && ep_dot(target.position, target.velocity) >= 0) {
        return EP_FAIL(cockpit->error, EP_NO_PROPELLANT, "", "it ran dry, and is %.6g m from the target",
                       ep_length(target.position));
    }
    ep_vec3 pull = ep_craft_pull(craft, ep_point_of(cockpit->pose));
    ep_vec3 push = ep_steer_homing(craft, target, ep_sub(cockpit->target_acceleration, pull));
    bool is_on_pad = ep_is_grounded(cockpit->ship) || ep_length(cockpit->pose.position) < cockpit->pilot->gate;
    if (is_on_pad && craft->body != NULL) {
        ep_vec3 up = ep_unit(cockpit->pose.position);
        ep_set_helm(cockpit, (ep_orders){.acceleration = ep_scale(up, craft->thrust.y / craft->mass),
                                         .attitude = ep_pointing(cockpit, EP_UP, up)});
        return true;
    }
    cockpit->pilot->gate = 0;
    ep_set_helm(cockpit, (ep_orders){.acceleration = push,
                                     .attitude = ep_pointing(cockpit, ep_main_axis(craft), push),
                                     .is_urgent = true});
    return true;
}
