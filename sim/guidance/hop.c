#include "sim/guidance/hop.h"

/// The rise of the cone for each metre from the site, and the radius of its flat bottom.
static const double CONE_SLOPE = 2;
static const double CONE_MOUTH = 1;
/// The share of its spare thrust that a ship counts on to stop a fall.
static const double BRAKING_SHARE = 0.8;

bool ep_lands_on_tail(const ep_craft *craft)
{
    static const double ENOUGH_WEIGHTS = 1.25;
    double weight = craft->mass * ep_gravity_at_radius(craft->body, craft->body->def->radius);
    return craft->thrust.y < ENOUGH_WEIGHTS * weight && craft->thrust.z > craft->thrust.y;
}

double ep_hover_thrust(const ep_craft *craft)
{
    return ep_lands_on_tail(craft) ? craft->thrust.z : craft->thrust.y;
}

ep_landing_site ep_survey_site(const ep_craft *craft, ep_vec3 up, double drop, double landing_speed)
{
    enum {
        SAMPLES = 8
    };
    static const double FASTEST_SINK = 2;
    double highest = ep_craft_ground_radius(craft, up);
    ep_vec3 out = ep_scale(ep_perpendicular(up), craft->reach / highest);
    for (int i = 0; i < SAMPLES; i++) {
        ep_vec3 sample = ep_add(up, ep_rotate(ep_turn_deg(up, 360.0 * i / SAMPLES), out));
        highest = ep_max(highest, ep_craft_ground_radius(craft, sample));
    }
    double sink = ep_min(landing_speed / 3, FASTEST_SINK);
    return (ep_landing_site){.up = up, .contact = highest + drop + sink * craft->tick, .sink = sink};
}

/// What a ship can do near the ground.
typedef struct agility {
    double gravity;
    double lift;     ///< The most upward.
    double braking;  ///< Of a fall.
    double sideways; ///< What it plans on. It has twice that.
    double lag, sideways_lag;
    bool has_thrusters; ///< Otherwise it moves sideways only by tilting.
} agility;

static agility agility_of(const ep_craft *craft, double radius)
{
    static const double QUICKEST = 0.3;
    static const double TILTING = 0.25;
    double gravity = ep_gravity_at_radius(craft->body, radius);
    double lift = ep_hover_thrust(craft) / craft->mass;
    double spare = ep_max(ep_craft_working_acceleration(craft, ep_hover_thrust(craft)) - gravity, 0.01 * gravity);
    double thrusters = ep_min(craft->thrust.x, ep_min(craft->thrust.y, craft->thrust.z)) / craft->mass;
    double tilting = TILTING * ep_min(gravity, 2 * spare);
    bool has_thrusters = thrusters > tilting;
    double lag = ep_max(QUICKEST, 1.5 * craft->tick);
    return (agility){.gravity = gravity,
                     .lift = lift,
                     .braking = BRAKING_SHARE * spare,
                     .sideways = has_thrusters ? ep_max(ep_min(thrusters, spare) / 2, tilting) : tilting,
                     .lag = lag,
                     .sideways_lag = has_thrusters ? 1.5 * lag : ep_max(2 * lag, craft->turn_time / 2),
                     .has_thrusters = has_thrusters};
}

bool ep_can_hop_from(const ep_craft *craft, const ep_landing_site *site, ep_point point)
{
    agility can = agility_of(craft, ep_length(point.position));
    ep_vec3 level = ep_flatten(point.velocity, ep_unit(point.position));
    return ep_dot(level, level) < 2 * can.sideways * (ep_distance_to_site(site, point.position) + CONE_MOUTH);
}

/// The highest ground on the way between two points, with a margin for what lies between the samples.
static double highest_between(const ep_craft *craft, ep_vec3 from, ep_vec3 to)
{
    enum {
        MOST_SAMPLES = 200
    };
    double distance = ep_angle_between(from, to) * craft->body->def->radius;
    int samples = 1 + (int)ep_min(MOST_SAMPLES - 1, distance / craft->reach);
    double highest = 0;
    for (int i = 0; i <= samples; i++) {
        ep_vec3 sample = ep_combine(ep_unit(from), samples - i, ep_unit(to), i);
        highest = ep_max(highest, ep_craft_ground_radius(craft, sample));
    }
    static const double ROUGHNESS = 0.2;
    return highest + ep_min(ROUGHNESS * distance / samples, craft->body->def->relief);
}

/// Chooses the height and the speed, from samples of the ground on the way.
static ep_hop choose_hop(const ep_craft *craft, const ep_landing_site *site, ep_point point)
{
    static const double CLEARANCE = 3;
    double radius = ep_length(point.position);
    agility can = agility_of(craft, radius);
    ep_vec3 level = ep_flatten(point.velocity, ep_unit(point.position));
    ep_vec3 stop = ep_add_scaled(point.position, level, ep_length(level) / (2 * can.sideways));
    double highest = ep_max(highest_between(craft, point.position, stop), highest_between(craft, stop, site->up));
    highest = ep_max(highest, highest_between(craft, point.position, site->up));
    double height = ep_max(highest + CLEARANCE * craft->reach, site->contact);

    // Speed costs twice itself, and saves hovering. In air it is also held to what the ship can push against.
    double speed = sqrt(can.gravity * ep_distance_to_site(site, stop) / 2) + site->sink;
    double drag = ep_craft_drag(craft, height);
    if (drag * speed * speed > can.sideways) {
        speed = sqrt(can.sideways / drag);
    }
    return (ep_hop){.height = height, .speed = ep_max(speed, 4 * site->sink)};
}

static ep_vec3 wanted_velocity(const ep_craft *craft, const ep_landing_site *site, const ep_hop *hop,
                               const agility *can, ep_vec3 position)
{
    ep_vec3 up = ep_unit(position);
    double distance = ep_distance_to_site(site, position);
    double cone = site->contact + CONE_SLOPE * ep_max(distance - CONE_MOUTH, 0);
    double above = ep_length(position) - ep_min(cone, hop->height);
    double rise = above > 0 ? -ep_stopping_speed(above, can->braking, can->lag)
                            : ep_stopping_speed(-above, BRAKING_SHARE * can->gravity, 2 * can->lag);
    double over_site = ep_clamp(2 - distance / CONE_MOUTH, 0, 1);
    rise = over_site * (ep_min(rise, 0) - site->sink) + (1 - over_site) * rise;

    // It climbs before it crosses.
    double leave = ep_clamp(2 + above / (craft->reach / 2), 0, 1);
    double speed = ep_min(ep_stopping_speed(distance, can->sideways, 3 * can->sideways_lag), hop->speed);
    return ep_combine(up, rise, ep_unit(ep_flatten(site->up, up)), ep_max(leave, over_site) * speed);
}

ep_hop_step ep_steer_hop(const ep_craft *craft, const ep_landing_site *site, const ep_hop *hop, ep_point point)
{
    double radius = ep_length(point.position);
    agility can = agility_of(craft, radius);
    ep_vec3 up = ep_unit(point.position);
    ep_vec3 wanted = wanted_velocity(craft, site, hop, &can, point.position);
    ep_vec3 next = wanted_velocity(craft, site, hop, &can, ep_add_scaled(point.position, point.velocity, craft->tick));
    ep_vec3 ahead = ep_sub(ep_scale(ep_sub(next, wanted), 1 / craft->tick), ep_craft_pull_over_ground(craft, point));
    ep_vec3 error = ep_sub(wanted, point.velocity);

    // Height comes first. A ship that steers by tilting needs some thrust to tilt.
    double least = can.has_thrusters ? 0 : can.gravity / 2;
    double upward = ep_clamp(ep_dot(ahead, up) + ep_dot(error, up) / can.lag, least, can.lift);
    double room = ep_max(sqrt(can.lift * can.lift - upward * upward), can.sideways / 2);
    ep_vec3 level = ep_flatten(ep_add_scaled(ahead, error, 1 / can.sideways_lag), up);
    level = ep_limited(level, ep_min(ep_min(2 * can.sideways, room), can.has_thrusters ? INFINITY : upward));

    double tilt = can.has_thrusters ? ep_clamp((radius - site->contact) / craft->reach - 1, 0, 1) : 1;
    double held = can.has_thrusters ? ep_max(ep_max(upward, can.gravity), ep_length(level)) : upward;
    return (ep_hop_step){.acceleration = ep_add_scaled(level, up, upward), .aim = ep_combine(level, tilt, up, held)};
}

ep_hop_plan ep_plan_hop(const ep_craft *craft, const ep_landing_site *site, ep_point point)
{
    enum {
        MOST_STEPS = 10000
    };
    static const double STEP = 0.2;
    ep_hop_plan plan = {.hop = choose_hop(craft, site, point)};
    ep_craft ship = *craft;
    ship.tick = ep_max(craft->tick, ep_min(STEP, ep_craft_longest_step(craft, point)));
    for (int i = 0; i < MOST_STEPS && !ep_is_out_of_steps(craft); i++) {
        double radius = ep_length(point.position);
        bool is_falling = ep_dot(point.velocity, point.position) < -3 * site->sink * radius;
        bool is_there = ep_distance_to_site(site, point.position) < 2 * CONE_MOUTH;
        if (is_there && radius <= site->contact && !is_falling) {
            return plan;
        }
        bool is_fast = ep_length(point.velocity) > 3 * site->sink;
        if (is_fast && radius < plan.hop.height - craft->reach &&
            radius < ep_craft_ground_radius(craft, point.position)) {
            break;
        }
        ep_vec3 push = ep_steer_hop(&ship, site, &plan.hop, point).acceleration;
        ep_vec3 change = ep_scale(ep_add(push, ep_craft_pull_over_ground(&ship, point)), ship.tick);
        point.position = ep_add_scaled(point.position, ep_add_scaled(point.velocity, change, 0.5), ship.tick);
        point.velocity = ep_add(point.velocity, change);

        // Thrusters burn propellant of their own, so this errs on the safe side for a ship that tilts.
        double upward = ep_dot(push, ep_unit(point.position));
        double spent =
            (ep_length(push) + upward + ep_length(ep_flatten(push, ep_unit(point.position)))) / 2 * ship.tick;
        ep_craft_spend(&ship, spent);
        plan.delta_v += spent;
        plan.seconds += ship.tick;
        ep_craft_count(craft, 3);
    }
    plan.delta_v = INFINITY;
    return plan;
}
