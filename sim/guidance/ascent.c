#include "sim/guidance/ascent.h"

#include "sim/base/memory.h"

/// Its own reaches that a ship rises before it may turn.
static const double CLEAR_OF_THE_PAD = 2;
/// The share of the orbital speed that an insertion may leave to be gained.
static const double INSERTED = 1e-4;

double ep_parking_radius(const ep_craft *craft)
{
    static const double SHARE_OF_FLOOR = 0.1;
    static const double SHARE_OF_RADIUS = 0.003;
    double radius = craft->body->def->radius;
    return craft->floor + ep_max(SHARE_OF_FLOOR * (craft->floor - radius), SHARE_OF_RADIUS * radius);
}

/// The ship's state, in the terms that the two laws steer by.
typedef struct climb {
    ep_vec3 up;
    ep_vec3 level_to_gain;
    double radius, rise;
    double weight;      ///< Gravity less the centrifugal term.
    double mean_weight; ///< The same, over a steady burn up to orbital speed.
    double engine;
    double lag; ///< Seconds over which errors are taken out.
} climb;

/// A ship that has hardly set off leans east or, if it has an inclination to reach, north. Otherwise rounding would
/// choose, and the climb could cross other ground than its rehearsal did.
static ep_vec3 heading_of(const ep_craft *craft, const ep_ascent *ascent, ep_point point, double speed, double circular)
{
    static const double UNDER_WAY = 0.2;
    static const double LEAN = 0.1;
    ep_vec3 east = ep_scale(ep_cross(EP_UP, ep_unit(point.position)), ep_body_spin(craft->body) < 0 ? -1 : 1);
    east = ep_length(east) > 0.01 ? ep_unit(east) : EP_RIGHT;
    point.velocity = ep_add_scaled(point.velocity, ep_is_zero(ascent->plane.pole) ? east : ascent->plane.pole,
                                   LEAN * ep_max(UNDER_WAY * circular - speed, 0));
    return ep_heading_for(ascent->plane, point);
}

static climb climb_of(const ep_craft *craft, const ep_ascent *ascent, ep_point point)
{
    double radius = ep_length(point.position);
    ep_vec3 up = ep_unit(point.position);
    ep_vec3 level = ep_flatten(point.velocity, up);
    double speed = ep_length(level);
    double circular = ep_circular_speed(craft->body, radius);
    double gravity = ep_gravity_at_radius(craft->body, radius);
    return (climb){
        .up = up,
        .level_to_gain = ep_sub(ep_scale(heading_of(craft, ascent, point, speed, circular), circular), level),
        .radius = radius,
        .rise = ep_dot(point.velocity, up),
        .weight = gravity - speed * speed / radius,
        .mean_weight = gravity - (speed * speed + speed * circular + circular * circular) / (3 * radius),
        .engine = ep_craft_working_acceleration(craft, ep_max(craft->thrust.y, craft->thrust.z)),
        .lag = ep_max(2, 2 * craft->tick),
    };
}

/// Full thrust, with this much of it upward and the rest toward orbital speed.
static ep_vec3 pitched(const climb *now, double upward)
{
    upward = ep_clamp(upward, -now->engine, now->engine);
    return ep_combine(now->up, upward, ep_unit(now->level_to_gain), sqrt(now->engine * now->engine - upward * upward));
}

/// What keeps the ship from sinking.
static double least_upward(const climb *now)
{
    static const double LAGS = 4;
    return now->weight - now->rise / (LAGS * now->lag);
}

/// The velocity to be gained, allowing for what gravity takes while it is.
static ep_vec3 to_gain(const climb *now)
{
    ep_vec3 gain = now->level_to_gain;
    for (int i = 0; i < 2; i++) {
        double seconds = ep_length(gain) / now->engine;
        gain = ep_add_scaled(now->level_to_gain, now->up, now->mean_weight * seconds - now->rise);
    }
    return gain;
}

static ep_ascent_step insert(const ep_craft *craft, const climb *now)
{
    ep_vec3 gain = to_gain(now);
    double size = ep_length(gain);
    if (size < INSERTED * ep_circular_speed(craft->body, now->radius)) {
        return (ep_ascent_step){.is_done = true};
    }
    double upward = ep_dot(ep_unit(gain), now->up) * now->engine;
    ep_vec3 push =
        size > now->engine * now->lag ? pitched(now, ep_max(upward, least_upward(now))) : ep_scale(gain, 1 / now->lag);
    return (ep_ascent_step){.acceleration = push, .aim = push};
}

static double pitch_program(const ep_ascent *ascent, double apoapsis)
{
    double share = ep_clamp((apoapsis - ascent->start) / (ascent->apoapsis - ascent->start), 1e-12, 1);
    return ep_sincos_deg(90 * ep_exp(ascent->shape * ep_log(share))).cos;
}

/// In thick air a climb is cheapest at the terminal velocity, where drag equals weight.
static double throttle_in_air(const ep_craft *craft, const climb *now, ep_point point)
{
    static const double STIFFNESS = 2;
    ep_vec3 airflow = ep_sub(point.velocity, ep_body_wind(craft->body, point.position));
    double drag = ep_craft_drag(craft, now->radius) * now->rise * ep_length(airflow);
    double gravity = ep_gravity_at_radius(craft->body, now->radius);
    return ep_clamp(ep_max(2 * gravity, 2 * gravity + STIFFNESS * (2 * gravity - drag)) / now->engine, 0, 1);
}

ep_ascent_step ep_steer_ascent(const ep_craft *craft, ep_ascent *ascent, ep_point point)
{
    // The share of the climb over which the engine is throttled down.
    static const double TAPER = 0.01;
    climb now = climb_of(craft, ascent, point);
    if (ascent->is_inserting) {
        return insert(craft, &now);
    }
    ep_vec3 over_ground = ep_sub(point.velocity, ep_body_wind(craft->body, point.position));
    if (fabs(now.radius - ascent->start) < CLEAR_OF_THE_PAD * craft->reach &&
        ep_length(ep_flatten(over_ground, now.up)) < 0.01 * ep_circular_speed(craft->body, now.radius)) {
        double lift =
            craft->thrust.y / craft->mass > now.weight ? ep_min(craft->thrust.y / craft->mass, now.engine) : now.engine;
        return (ep_ascent_step){.acceleration = ep_scale(now.up, lift), .aim = now.up, .is_low = true};
    }
    ep_conic conic = ep_conic_through(craft->body->def->gm, point);
    double apoapsis = now.rise > 0 ? ep_conic_apoapsis(&conic) : now.radius;
    double lacking = (ascent->apoapsis - apoapsis) / (TAPER * (ascent->apoapsis - ascent->start));
    if (lacking < 1) {
        ep_vec3 gain = to_gain(&now);
        double to_top = conic.beta > 0 && now.rise > 0 ? conic.period / 2 - ep_conic_phase(&conic, 0) : 0;
        if (now.radius > craft->floor &&
            (to_top > 2 * craft->burn_notice + ep_length(gain) / now.engine || conic.beta <= 0)) {
            return (ep_ascent_step){.is_done = true};
        }
        if (ep_dot(gain, now.up) >= 0 && (now.radius > craft->floor || now.weight > 0)) {
            ascent->is_inserting = true;
            return insert(craft, &now);
        }
    }
    ep_vec3 push = pitched(&now, ep_max(now.engine * pitch_program(ascent, apoapsis), least_upward(&now)));
    return (ep_ascent_step){
        .acceleration = ep_scale(push, ep_clamp(lacking, 0, 1) * throttle_in_air(craft, &now, point)), .aim = push};
}

static bool is_clear(const ep_craft *craft, ep_point over_ground, ep_vec3 pad)
{
    double radius = ep_length(over_ground.position);
    double distance = ep_length(ep_flatten(over_ground.position, pad));
    double margin = distance > craft->reach ? ep_craft_ground_margin(craft, distance) : 0;
    return radius > craft->body->def->radius + craft->body->terrain.highest + margin ||
           radius > ep_craft_ground_radius(craft, over_ground.position) + margin;
}

/// It gives up once it has cost `limit`.
static ep_ascent_plan rehearse(ep_craft craft, ep_ascent ascent, ep_point point, double limit)
{
    enum {
        MOST_STEPS = 12000
    };
    static const double FIRST_STEP = 0.1;
    static const double LONGEST_STEP = 1.5;
    ep_ascent_plan plan = {.ascent = ascent};
    ep_vec3 pad = ep_unit(ep_unrotate(craft.ground, point.position));
    for (int i = 0; i < MOST_STEPS && !ep_is_out_of_steps(&craft) && plan.delta_v < limit; i++) {
        ep_point over_ground = ep_craft_over_ground(&craft, point, plan.seconds);
        ep_ascent_step step = ep_steer_ascent(&craft, &ascent, point);
        if (step.is_done && ep_length(point.position) > craft.floor) {
            plan.end = point;
            return plan;
        }
        if (step.is_done || !is_clear(&craft, over_ground, pad)) {
            break;
        }
        double seconds =
            ep_min(ep_min(FIRST_STEP * (1 + plan.seconds), LONGEST_STEP), ep_craft_longest_step(&craft, over_ground));
        if (ep_length(step.acceleration) > 0) {
            // Near orbital speed the apoapsis leaps, and a long step would overshoot it.
            double lacking = ep_circular_speed(craft.body, ep_length(point.position)) - ep_length(point.velocity);
            seconds = ep_min(seconds, ep_max(FIRST_STEP, 0.1 * fabs(lacking) / ep_length(step.acceleration)));
        }
        ep_vec3 half =
            ep_add_scaled(point.velocity, ep_add(step.acceleration, ep_craft_pull(&craft, point)), seconds / 2);
        ep_point middle = {.position = ep_add_scaled(point.position, point.velocity, seconds / 2), .velocity = half};
        point.position = ep_add_scaled(point.position, half, seconds);
        point.velocity =
            ep_add_scaled(point.velocity, ep_add(step.acceleration, ep_craft_pull(&craft, middle)), seconds);
        ep_craft_spend(&craft, ep_length(step.acceleration) * seconds);
        plan.delta_v += ep_length(step.acceleration) * seconds;
        plan.seconds += seconds;
        ep_craft_count(&craft, 3);
    }
    plan.delta_v = INFINITY;
    return plan;
}

double ep_cost_to_circularise(const ep_craft *craft, ep_point end)
{
    ep_conic conic = ep_conic_through(craft->body->def->gm, end);
    double top = conic.beta > 0 ? ep_conic_apoapsis(&conic) : ep_length(end.position);
    return fabs(ep_circular_speed(craft->body, top) - conic.momentum / top);
}

ep_ascent_plan ep_plan_ascent(const ep_craft *craft, ep_point point, double apoapsis, ep_plane_goal plane)
{
    // From a dash over airless ground to a long rise through thick air.
    static const double SHAPES[] = {0.015, 0.03, 0.06, 0.12, 0.2, 0.3, 0.42, 0.6, 0.85, 1.3, 2.2};
    ep_ascent ascent = {.plane = plane, .start = ep_min(ep_length(point.position), craft->floor), .apoapsis = apoapsis};
    ep_ascent_plan best = {.delta_v = INFINITY};
    double least = INFINITY;
    bool has_air = craft->body->def->atmosphere != NULL;
    for (size_t i = 0; i < EP_COUNT(SHAPES); i++) {
        // From the likelier end, since the cost has one minimum and a bad climb is slow to rehearse.
        ascent.shape = SHAPES[has_air ? EP_COUNT(SHAPES) - 1 - i : i];
        ep_ascent_plan plan = rehearse(*craft, ascent, point, least);
        double cost = plan.delta_v < INFINITY ? plan.delta_v + ep_cost_to_circularise(craft, plan.end) : INFINITY;
        if (cost < least) {
            least = cost;
            best = plan;
        } else if (least < INFINITY) {
            break;
        }
    }
    return best;
}

double ep_wait_for_launch(const ep_craft *craft, ep_vec3 position, ep_vec3 pole)
{
    enum {
        SAMPLES = 1440
    };
    double spin = ep_body_spin(craft->body);
    if (spin == 0) {
        return 0;
    }
    double radius = ep_length(position);
    double speed = ep_circular_speed(craft->body, radius);
    // The ground's speed carries the ship on through the first part of the climb.
    double lead = speed / ep_craft_working_acceleration(craft, ep_max(craft->thrust.y, craft->thrust.z)) / 3;
    double step = EP_TAU / fabs(spin) / SAMPLES;
    ep_vec3 up = ep_rotate(ep_turn(EP_UP, spin * lead), ep_unit(position));
    ep_quat turn = ep_turn(EP_UP, spin * step);
    double best = 0;
    double least = INFINITY;
    for (int i = 0; i < SAMPLES; i++) {
        double cost = speed * fabs(ep_dot(up, pole)) + ep_craft_impatience(craft, radius, i * step);
        if (cost < least) {
            least = cost;
            best = i * step;
        }
        up = ep_rotate(turn, up);
    }
    ep_craft_count(craft, SAMPLES / 4);
    return best;
}
