#include "sim/guidance/descent.h"

/// The share of the engine that braking is planned on. The rest is for corrections.
static const double THROTTLE = 0.92;

static const ep_descent_forecast NO_STOP = {.delta_v = INFINITY};

bool ep_brakes_with_nose(const ep_craft *craft)
{
    // The turn upright at the end costs more than a somewhat stronger engine saves.
    static const double MUCH_STRONGER = 1.7;
    return ep_lands_on_tail(craft) || ep_craft_working_acceleration(craft, craft->thrust.z) >
                                          MUCH_STRONGER * ep_craft_working_acceleration(craft, craft->thrust.y);
}

static double braking_thrust(const ep_craft *craft)
{
    return ep_brakes_with_nose(craft) ? craft->thrust.z : craft->thrust.y;
}

typedef struct rehearsal {
    ep_craft craft;
    ep_vec3 gate;
    ep_point point;
    bool minds_terrain;
    double lacking; ///< Metres by which the path is too low, where it is nearest to the terrain.
} rehearsal;

static ep_vec3 acceleration_at(const ep_craft *craft, ep_point point, double braking)
{
    ep_vec3 pull = ep_craft_pull_over_ground(craft, point);
    return braking > 0 ? ep_add_scaled(pull, ep_unit(point.velocity), -braking) : pull;
}

/// One step of the classical Runge-Kutta method.
static ep_point stepped(const ep_craft *craft, ep_point start, double braking, double seconds)
{
    static const double AHEAD[] = {0.5, 0.5, 1, 0};
    static const double WEIGHTS[] = {1.0 / 6, 1.0 / 3, 1.0 / 3, 1.0 / 6};
    ep_point end = start;
    ep_point trial = start;
    for (int i = 0; i < 4; i++) {
        ep_vec3 acceleration = acceleration_at(craft, trial, braking);
        end.position = ep_add_scaled(end.position, trial.velocity, WEIGHTS[i] * seconds);
        end.velocity = ep_add_scaled(end.velocity, acceleration, WEIGHTS[i] * seconds);
        trial.position = ep_add_scaled(start.position, trial.velocity, AHEAD[i] * seconds);
        trial.velocity = ep_add_scaled(start.velocity, acceleration, AHEAD[i] * seconds);
    }
    return end;
}

/// Notes how near the terrain is, and returns the longest step that would not pass over a ridge unseen.
static double watch_terrain(rehearsal *run)
{
    static const double SHARE_OF_DISTANCE = 0.1;
    static const double SHARE_OF_RELIEF = 0.25;
    const ep_craft *craft = &run->craft;
    double radius = ep_length(run->point.position);
    double distance = ep_distance(run->point.position, run->gate);
    double margin = ep_craft_ground_margin(craft, distance);
    double over_peaks = radius - margin - craft->body->def->radius - craft->body->terrain.highest;
    if (over_peaks < 0) {
        run->lacking = ep_max(run->lacking, ep_craft_ground_radius(craft, run->point.position) + margin - radius);
    }
    double relief = craft->body->def->relief;
    double stride = relief > 0 ? ep_min(SHARE_OF_DISTANCE * distance, SHARE_OF_RELIEF * relief) : distance;
    return ep_max(ep_max(stride, craft->reach), over_peaks) / ep_length(run->point.velocity);
}

/// The velocity at which drag balances the rest of the pull. `guess` is for the Coriolis term.
static ep_vec3 terminal_velocity(const ep_craft *craft, ep_vec3 position, ep_vec3 guess)
{
    ep_vec3 coriolis = ep_scale(ep_body_wind(craft->body, guess), -2);
    ep_vec3 pull = ep_add(ep_craft_pull_over_ground(craft, (ep_point){.position = position}), coriolis);
    return ep_scale(pull, 1 / sqrt(ep_length(pull) * ep_craft_drag(craft, ep_length(position))));
}

/// In very thick air a ship sinks at its terminal velocity for an hour, which Runge-Kutta could follow only by the
/// second. This takes such a fall in long strides, to just over the gate. It returns 0 if the fall is not one.
static double sink(rehearsal *run, double seconds)
{
    // Shares of the scale height, for a stride and for the distance in which the ship settles to that velocity.
    static const double STRIDE = 0.1;
    static const double QUICKLY = 0.01;
    static const double SETTLED = 0.01;
    static const double SETTLINGS_LEFT = 8;
    const ep_craft *craft = &run->craft;
    ep_point *point = &run->point;
    double scale_height = craft->body->def->atmosphere->scale_height;
    double settling = 1 / ep_craft_drag(craft, ep_length(point->position));
    double room = ep_length(point->position) - ep_length(run->gate) - SETTLINGS_LEFT * settling;
    if (!(settling < QUICKLY * scale_height && room > settling)) {
        return 0;
    }
    ep_vec3 steady = terminal_velocity(craft, point->position, point->velocity);
    if (!(ep_distance(steady, point->velocity) < SETTLED * ep_length(steady))) {
        return 0;
    }
    seconds = ep_min(seconds, ep_min(STRIDE * scale_height, room) / ep_length(steady));
    ep_vec3 middle = terminal_velocity(craft, ep_add_scaled(point->position, steady, seconds / 2), steady);
    point->position = ep_add_scaled(point->position, middle, seconds);
    point->velocity = terminal_velocity(craft, point->position, middle);
    return seconds;
}

/// Goes on for at most `seconds`, and returns how long it did.
static double advance(rehearsal *run, double braking, double seconds)
{
    ep_craft_count(&run->craft, 2);
    if (run->minds_terrain) {
        seconds = ep_min(seconds, watch_terrain(run));
    }
    double sunk = braking == 0 && ep_craft_feels_air(&run->craft) ? sink(run, seconds) : 0;
    if (sunk > 0) {
        return sunk;
    }
    seconds = ep_min(seconds, ep_craft_longest_step(&run->craft, run->point));
    run->point = stepped(&run->craft, run->point, braking, seconds);
    return seconds;
}

static void coast(rehearsal *run, double seconds)
{
    while (seconds > 0 && !ep_is_out_of_steps(&run->craft)) {
        seconds -= advance(run, 0, seconds);
    }
}

static ep_descent_forecast brake(rehearsal *run)
{
    // This is rehearsed on every tick of the braking itself.
    enum {
        MOST_STEPS = 200
    };
    // A step takes this share of the speed, until so little is left that the rest is a straight line.
    static const double STRIDE = 0.3;
    static const double NEARLY_STOPPED = 0.02;
    ep_descent_forecast result = {.heading = ep_unit(run->point.velocity)};
    ep_vec3 start = run->point.position;
    double thrust = braking_thrust(&run->craft);
    double slow = NEARLY_STOPPED * ep_length(run->point.velocity);
    double braking = THROTTLE * ep_craft_working_acceleration(&run->craft, thrust);
    double gravity = ep_gravity_at_radius(run->craft.body, ep_length(run->gate));
    int steps = 0;
    while (!(ep_length(run->point.velocity) <= slow)) {
        if ((!run->minds_terrain && ++steps > MOST_STEPS) || ep_is_out_of_steps(&run->craft) ||
            ep_length(run->point.position) < ep_length(run->gate) / 2) {
            return NO_STOP;
        }
        double seconds = STRIDE * ep_length(run->point.velocity) / (braking + gravity);
        // The mean over a step in which the ship grows lighter.
        ep_craft lighter = run->craft;
        ep_craft_spend(&lighter, braking * ep_min(seconds, ep_craft_longest_step(&lighter, run->point)) / 2);
        braking = THROTTLE * ep_craft_working_acceleration(&lighter, thrust);
        seconds = advance(run, braking, seconds);
        ep_craft_spend(&run->craft, braking * seconds);
        result.seconds += seconds;
        result.delta_v += braking * seconds;
    }
    ep_vec3 heading = ep_unit(run->point.velocity);
    double slowing = ep_max(braking + gravity * ep_dot(heading, ep_unit(run->point.position)), 0.01 * braking);
    double rest = ep_length(run->point.velocity) / slowing;
    ep_vec3 stop = ep_add_scaled(run->point.position, run->point.velocity, rest / 2);
    result.seconds += rest;
    result.delta_v += braking * rest;
    result.distance = ep_distance(start, stop);
    result.miss = ep_sub(run->gate, stop);
    return result;
}

ep_descent_forecast ep_forecast_braking(const ep_craft *craft, ep_vec3 gate, ep_point point)
{
    return brake(&(rehearsal){.craft = *craft, .gate = gate, .point = point});
}

double ep_braking_lead(const ep_descent_forecast *braking, ep_vec3 gate)
{
    // From far round the body the gate is ahead, though the line to it goes down or even back.
    static const double FAR_ROUND = 0.7;
    double distance = ep_length(braking->miss);
    bool is_far = ep_angle_between(gate, ep_sub(gate, braking->miss)) > FAR_ROUND;
    return is_far ? distance / 2 : ep_dot(braking->miss, braking->heading);
}

/// Without air a fall may be too flat to meet the ground at all. So braking starts when its stop is abreast of the
/// gate, and the miss is across the path.
static ep_descent_forecast fall_in_vacuum(rehearsal *run)
{
    enum {
        MOST_LOOKS = 120
    };
    static const double CLOSE_ENOUGH = 2e-5;
    double gravity = ep_gravity_at_radius(run->craft.body, ep_length(run->gate));
    double braking = THROTTLE * ep_craft_working_acceleration(&run->craft, braking_thrust(&run->craft));
    double ignition = 0;
    for (int look = 0; look < MOST_LOOKS && !ep_is_out_of_steps(&run->craft); look++) {
        ep_descent_forecast trial = ep_forecast_braking(&run->craft, run->gate, run->point);
        double lead = ep_braking_lead(&trial, run->gate);
        double speed = ep_length(run->point.velocity);
        double climb = ep_dot(trial.heading, ep_unit(run->point.position));
        bool is_rising = climb > 0.1;
        if (trial.delta_v == INFINITY || (!is_rising && speed > 0 && lead <= CLOSE_ENOUGH * trial.distance)) {
            trial.ignition = ignition;
            return trial;
        }
        // As a ship falls faster its stop moves on faster than it does, so it goes only part of the way each time.
        double gap = 0.9 * ep_max(lead, 0) * ep_max(1 - gravity * ep_max(-climb, 0.2) / braking, 0.05);
        double seconds = is_rising   ? ep_max(speed * climb / gravity, run->craft.tick)
                         : speed > 0 ? 2 * gap / (speed + sqrt(speed * speed + 2 * gravity * gap))
                                     : run->craft.tick;
        ignition += seconds;
        coast(run, seconds);
    }
    return NO_STOP;
}

/// How far over the gate's radius a braking stops.
static double height_of(const ep_descent_forecast *braking, ep_vec3 gate)
{
    return braking->delta_v < INFINITY ? ep_distance(gate, braking->miss) - ep_length(gate) : -ep_length(gate);
}

/// The ignition within `seconds` of `point` that stops at the gate's radius, by the Illinois method.
static ep_descent_forecast last_ignition(const rehearsal *run, ep_point point, double seconds, double early_height,
                                         double late_height)
{
    enum {
        MOST_TRIALS = 16
    };
    static const double CLOSE_ENOUGH = 1e-6;
    double ends[2] = {0, seconds};
    double heights[2] = {early_height, late_height};
    ep_descent_forecast trial = NO_STOP;
    for (int i = 0, last = -1; i < MOST_TRIALS; i++) {
        double ignition = ends[0] + (ends[1] - ends[0]) * heights[0] / (heights[0] - heights[1]);
        trial = ep_forecast_braking(&run->craft, run->gate, stepped(&run->craft, point, 0, ignition));
        trial.ignition = ignition;
        double height = height_of(&trial, run->gate);
        if (!(fabs(height) > CLOSE_ENOUGH * trial.distance)) {
            break;
        }
        int side = height < 0;
        heights[!side] /= side == last ? 2 : 1;
        heights[side] = height;
        ends[side] = ignition;
        last = side;
    }
    return trial;
}

/// Air is left to do what braking it can. An early burn might also stop at the gate, at many times the cost. So this
/// falls to the gate's radius and looks back for the last moment that stops there, and the miss is along the ground.
static ep_descent_forecast fall_in_air(rehearsal *run)
{
    enum {
        REMEMBERED = 64
    };
    struct moment {
        ep_point point;
        double seconds;
    } past[REMEMBERED];
    double longest = ep_circular_period(run->craft.body, ep_length(run->point.position));
    double seconds = 0;
    int count = 0;
    for (; ep_length(run->point.position) > ep_length(run->gate); count++) {
        bool is_in_orbit = seconds > longest && ep_length(run->point.position) > run->craft.floor;
        if (is_in_orbit || ep_is_out_of_steps(&run->craft)) {
            return NO_STOP;
        }
        past[count % REMEMBERED] = (struct moment){.point = run->point, .seconds = seconds};
        seconds += advance(run, 0, INFINITY);
    }
    ep_descent_forecast trial = ep_forecast_braking(&run->craft, run->gate, run->point);
    for (int i = count - 1; i >= 0 && i >= count - REMEMBERED; i--) {
        const struct moment *then = &past[i % REMEMBERED];
        double late_height = height_of(&trial, run->gate);
        trial = ep_forecast_braking(&run->craft, run->gate, then->point);
        if (height_of(&trial, run->gate) > 0) {
            trial = last_ignition(run, then->point, seconds - then->seconds, height_of(&trial, run->gate), late_height);
            trial.ignition += then->seconds;
            break;
        }
        seconds = trial.ignition = then->seconds;
    }
    return trial;
}

ep_descent_forecast ep_forecast_descent(const ep_craft *craft, ep_vec3 gate, ep_point point)
{
    rehearsal run = {.craft = *craft, .gate = gate, .point = point};
    return ep_craft_feels_air(craft) ? fall_in_air(&run) : fall_in_vacuum(&run);
}

/// Braking takes out what is left of a miss this small at no cost to speak of.
static bool is_on_course(const ep_descent_forecast *forecast)
{
    static const double SHARE_OF_BRAKING = 0.002;
    return forecast->delta_v < INFINITY && ep_length(forecast->miss) < SHARE_OF_BRAKING * forecast->distance + 1;
}

/// One step of Newton's method, with the least change that meets its two conditions. The time of ignition meets the
/// third. It updates the forecast.
static ep_vec3 newton_step(const ep_craft *craft, ep_vec3 gate, ep_point point, ep_descent_forecast *forecast)
{
    enum {
        HALVINGS = 4
    };
    static const double NUDGE = 2e-5;
    static const double BOLDEST = 0.1;
    double scale = ep_circular_speed(craft->body, ep_length(gate));
    ep_vec3 first = ep_perpendicular(forecast->heading);
    ep_vec3 second = ep_cross(forecast->heading, first);
    ep_vec3 up = ep_unit(point.position);
    ep_vec3 ahead = ep_length(ep_flatten(point.velocity, up)) > NUDGE * scale ? ep_unit(ep_flatten(point.velocity, up))
                                                                              : ep_perpendicular(up);
    ep_vec3 axes[] = {ahead, up, ep_cross(ahead, up)};
    ep_vec3 gradients[2] = {0};
    for (int i = 0; i < 3; i++) {
        ep_point nudged = {.position = point.position,
                           .velocity = ep_add_scaled(point.velocity, axes[i], NUDGE * scale)};
        ep_vec3 shift = ep_sub(forecast->miss, ep_forecast_descent(craft, gate, nudged).miss);
        gradients[0] = ep_add_scaled(gradients[0], axes[i], ep_dot(shift, first) / (NUDGE * scale));
        gradients[1] = ep_add_scaled(gradients[1], axes[i], ep_dot(shift, second) / (NUDGE * scale));
    }
    ep_vec3 idle = ep_cross(gradients[0], gradients[1]);
    if (!(ep_dot(idle, idle) > 0)) {
        return EP_ZERO;
    }
    ep_vec3 change = ep_combine(ep_cross(gradients[1], idle), ep_dot(forecast->miss, first) / ep_dot(idle, idle),
                                ep_cross(idle, gradients[0]), ep_dot(forecast->miss, second) / ep_dot(idle, idle));
    change = ep_limited(change, BOLDEST * scale);
    for (int i = 0; i < HALVINGS && ep_largest(change) < INFINITY; i++) {
        ep_point changed = {.position = point.position, .velocity = ep_add(point.velocity, change)};
        ep_descent_forecast next = ep_forecast_descent(craft, gate, changed);
        if (next.delta_v < INFINITY && ep_length(next.miss) < ep_length(forecast->miss)) {
            *forecast = next;
            return change;
        }
        change = ep_scale(change, 0.5);
    }
    return EP_ZERO;
}

static ep_vec3 correct(const ep_craft *craft, ep_vec3 gate, ep_point point, ep_descent_forecast *forecast, int steps)
{
    ep_vec3 total = EP_ZERO;
    for (int i = 0; i < steps && forecast->delta_v < INFINITY && forecast->ignition > 0 && !is_on_course(forecast);
         i++) {
        ep_point changed = {.position = point.position, .velocity = ep_add(point.velocity, total)};
        ep_vec3 change = newton_step(craft, gate, changed, forecast);
        if (ep_is_zero(change)) {
            break;
        }
        total = ep_add(total, change);
    }
    return total;
}

ep_vec3 ep_trim_descent(const ep_craft *craft, ep_vec3 gate, ep_point point, const ep_descent_forecast *forecast)
{
    ep_descent_forecast trimmed = *forecast;
    return correct(craft, gate, point, &trimmed, 2);
}

ep_vec3 ep_steer_braking(const ep_craft *craft, ep_vec3 gate, ep_point point, const ep_descent_forecast *braking)
{
    // Proportional navigation, on the miss of the stop.
    static const double GAIN = 7;
    static const double SHORTEST_TIME = 2;
    static const double MOST_SHARE = 0.3;
    double planned = THROTTLE * ep_craft_working_acceleration(craft, braking_thrust(craft));
    double seconds = ep_max(braking->seconds, ep_max(SHORTEST_TIME, 4 * craft->tick));
    ep_vec3 correction = ep_scale(braking->miss, GAIN / (seconds * seconds));

    // Height comes first: a ship that stops wide can still hop across.
    ep_vec3 up = ep_unit(gate);
    double upward = ep_clamp(ep_dot(correction, up), -MOST_SHARE * planned, planned);
    ep_vec3 level = ep_limited(ep_flatten(correction, up), MOST_SHARE * planned);
    ep_vec3 push = ep_add(ep_combine(ep_unit(point.velocity), -planned, up, upward), level);
    return ep_limited(push, braking_thrust(craft) / craft->mass);
}

/// Room to fall while the ship turns upright, and to take out what the braking has left.
static double lowest_gate(const ep_craft *craft, const ep_landing_site *site)
{
    double gravity = ep_gravity_at_radius(craft->body, site->contact);
    bool turns_late = ep_brakes_with_nose(craft) != ep_lands_on_tail(craft) || !ep_craft_feels_air(craft);
    double seconds = (turns_late ? craft->turn_time : 0) + 2 * craft->tick;
    return site->contact + 2 * craft->reach + gravity * seconds * seconds;
}

/// Corrects the velocity at `point`, and raises the gate, until the path clears the terrain.
static ep_descent_plan settle(const ep_craft *craft, const ep_landing_site *site, ep_point point)
{
    enum {
        RAISES = 6,
        NEWTON_STEPS = 8
    };
    static const double OVERSHOOT = 1.3;
    static const double WORST_MISS = 0.05;
    ep_descent_plan plan = {.gate = lowest_gate(craft, site), .delta_v = INFINITY};
    for (int i = 0; i < RAISES; i++) {
        ep_vec3 gate = ep_scale(site->up, plan.gate);
        ep_descent_forecast forecast = ep_forecast_descent(craft, gate, point);
        ep_vec3 change = correct(craft, gate, point, &forecast, NEWTON_STEPS);
        point.velocity = ep_add(point.velocity, change);
        plan.burn.delta_v = ep_add(plan.burn.delta_v, change);

        if (!(forecast.delta_v < INFINITY &&
              ep_length(forecast.miss) < WORST_MISS * forecast.distance + craft->reach)) {
            break;
        }
        rehearsal run = {.craft = *craft, .gate = gate, .point = point, .minds_terrain = true};
        coast(&run, forecast.ignition);
        if (brake(&run).delta_v < INFINITY && run.lacking <= 0) {
            plan.delta_v = forecast.delta_v + ep_plan_hop(&run.craft, site, (ep_point){.position = gate}).delta_v;
            plan.seconds = forecast.ignition + forecast.seconds;
            break;
        }
        plan.gate += OVERSHOOT * (i + 1) * run.lacking + craft->reach;
    }
    return plan;
}

ep_descent_plan ep_plan_fall(const ep_craft *craft, const ep_landing_site *site, ep_point point)
{
    // The correction was taken for an impulse, so it must be over early in the fall.
    static const double SHARE_OF_FALL = 0.2;
    ep_descent_plan plan = settle(craft, site, point);
    double size = ep_length(plan.burn.delta_v);
    bool is_quick =
        size == 0 || craft->turn_time + size * craft->mass / ep_largest(craft->thrust) < SHARE_OF_FALL * plan.seconds;
    plan.delta_v = is_quick ? plan.delta_v + size : INFINITY;
    return plan;
}

/// With no stop at all, a ship in air has stayed in orbit, and one without has fallen far short and on through the
/// ground.
static bool overshoots(const ep_craft *craft, const ep_descent_forecast *forecast, ep_vec3 start, ep_vec3 gate)
{
    // Radians. A ship that just drops is left behind by the turning ground.
    static const double FARTHEST_BACK = -0.5;
    ep_vec3 pole = ep_unit(ep_cross(start, gate));
    if (forecast->delta_v == INFINITY) {
        return ep_craft_feels_air(craft);
    }
    if (!ep_craft_feels_air(craft)) {
        return ep_dot(forecast->miss, ep_cross(forecast->heading, pole)) < 0;
    }
    double range = ep_angle_about(pole, start, ep_sub(gate, forecast->miss));
    return range < FARTHEST_BACK || range > ep_angle_between(start, gate);
}

ep_descent_plan ep_plan_descent(const ep_craft *craft, const ep_landing_site *site, ep_point point, double wait,
                                double flight_time)
{
    enum {
        BISECTIONS = 11
    };
    static const double FASTEST = 1.1;
    ep_vec3 gate = ep_scale(site->up, lowest_gate(craft, site));
    ep_vec3 up = ep_unit(point.position);
    ep_vec3 heading = ep_unit(ep_flatten(ep_craft_ground_at(craft, gate, wait + flight_time), up));
    double circular = ep_circular_speed(craft->body, ep_length(point.position));

    // Newton's method needs a start near the answer, since a shallow entry's range is far from linear in its speed.
    double slow = 0;
    double fast = FASTEST * circular;
    ep_point trial = point;
    ep_craft lighter = *craft;
    for (int i = 0; i < BISECTIONS; i++) {
        double speed = i == 0 ? 0.9 * circular : (slow + fast) / 2;
        trial.velocity = ep_scale(heading, speed);
        lighter = *craft;
        ep_craft_spend(&lighter, ep_distance(trial.velocity, point.velocity));
        ep_point start = ep_craft_over_ground(craft, trial, wait);
        ep_descent_forecast forecast = ep_forecast_descent(&lighter, gate, start);
        if (overshoots(craft, &forecast, start.position, gate)) {
            fast = speed;
        } else {
            slow = speed;
        }
    }
    trial.velocity = ep_scale(heading, ep_craft_feels_air(craft) ? slow : fast);
    ep_descent_plan plan = settle(&lighter, site, ep_craft_over_ground(craft, trial, wait));
    ep_vec3 velocity = ep_add(trial.velocity, ep_craft_ground_at(craft, plan.burn.delta_v, wait));
    plan.burn = (ep_next_burn){.wait = wait, .delta_v = ep_sub(velocity, point.velocity)};
    plan.delta_v += ep_length(plan.burn.delta_v);
    plan.seconds += wait;
    return plan;
}
