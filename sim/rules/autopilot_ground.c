#include "sim/rules/autopilot_ground.h"

#include "sim/base/error.h"
#include "sim/guidance/descent.h"

/// Metres from its site within which a ship that has come down stays down.
static const double AT_SITE = 4;

bool ep_fly_climb(ep_cockpit *cockpit)
{
    const ep_craft *craft = &cockpit->craft;
    ep_ascent_step step = ep_steer_ascent(craft, &cockpit->pilot->ascent, ep_point_of(cockpit->pose));
    bool stays_upright = step.is_low ? !ep_lands_on_tail(craft)
                                     : ep_craft_working_acceleration(craft, craft->thrust.y) >=
                                           ep_craft_working_acceleration(craft, craft->thrust.z);
    ep_set_helm(cockpit, (ep_orders){.acceleration = step.acceleration,
                                     .attitude = ep_pointing(cockpit, stays_upright ? EP_UP : EP_FORWARD, step.aim)});
    cockpit->needs_plan = step.is_done;
    return true;
}

/// Whether the ship could stand in a direction of the fixed frame, and touch no hull that stands near.
static bool is_vacant(const ep_cockpit *cockpit, const ep_frames *surfaces, ep_vec3 up)
{
    for (size_t i = 0; i < surfaces->count; i++) {
        ep_frame *surface = surfaces->items[i];
        EP_LIST_EACH (link, &ep_occupants_of(surface)->hulls) {
            const ep_entity *hull = ep_hull_of(link);
            ep_vec3 position =
                ep_reframe_position(hull->course.point.position, surface, surface->parent, ep_at_tick(0));
            // Not steps, which may decide an outcome: the order of the frames depends on what has been cached.
            cockpit->state->universe->visits++;
            if (hull != cockpit->ship &&
                ep_length(ep_flatten(position, up)) < ep_keep_out_radius(cockpit->ship, hull)) {
                return false;
            }
        }
    }
    return true;
}

/// Of two ships that are coming down on one place, the older has it.
static bool is_reserved(const ep_cockpit *cockpit, const ep_entities *traffic, ep_vec3 up)
{
    EP_EACH (other, traffic) {
        const ep_landing_site *site = &(*other)->cold->autopilot->site;
        if ((*other)->id < cockpit->ship->id &&
            ep_distance(site->up, up) * site->contact < ep_keep_out_radius(cockpit->ship, *other)) {
            return true;
        }
    }
    return false;
}

/// The present site while that is free, or else the first that is, on rings round the place.
static ep_vec3 vacant_place(const ep_cockpit *cockpit)
{
    enum {
        RINGS = 14,
        SPOKES = 8
    };
    static const double SEARCHED = 5000;
    static const double GROWTH = 1.4;
    const ep_autopilot *pilot = cockpit->pilot;
    ep_body *body = ep_centre_of(cockpit->space);
    ep_vec3 up = ep_is_zero(pilot->site.up) ? pilot->place : pilot->site.up;
    ep_frames surfaces = {0};
    ep_entities traffic = {0};
    ep_find_traffic(cockpit, EP_STAGE_BRAKING, EP_STAGE_HOPPING, &traffic);
    double radius = pilot->site.contact > 0 ? pilot->site.contact : ep_craft_ground_radius(&cockpit->craft, up);
    ep_find_surfaces(&cockpit->state->universe->surface_index, &body->fixed, ep_scale(up, radius), SEARCHED, &surfaces);
    ep_vec3 out = ep_scale(ep_perpendicular(pilot->place), 2 * cockpit->craft.reach / radius);
    for (int i = 0; i < RINGS * SPOKES && (!is_vacant(cockpit, &surfaces, up) || is_reserved(cockpit, &traffic, up));
         i++) {
        out = ep_scale(ep_rotate(ep_turn_deg(pilot->place, 360.0 / SPOKES), out), i % SPOKES == 0 ? GROWTH : 1);
        up = ep_unit(ep_add(pilot->place, out));
    }
    free(surfaces.items);
    free(traffic.items);
    return up;
}

void ep_choose_site(ep_cockpit *cockpit)
{
    static const double KEEP_OUT_RADII = 1.5;
    ep_autopilot *pilot = cockpit->pilot;
    const ep_craft *craft = &cockpit->craft;
    const ep_class_def *class = cockpit->ship->class;
    if (cockpit->pilot->target != 0) {
        ep_vec3 position = ep_unrotate(craft->ground, cockpit->target_pose.position);
        double over = KEEP_OUT_RADII * cockpit->pilot->track.keep_out;
        pilot->site = (ep_landing_site){.up = ep_unit(position), .contact = ep_length(position) + over, .sink = 1};
        return;
    }
    ep_vec3 up = vacant_place(cockpit);
    if (!ep_is_zero(ep_sub(up, pilot->site.up))) {
        double drop = ep_lands_on_tail(craft) ? ep_max(class->size.z / 2, class->gear->z)
                                              : ep_max(class->size.y / 2, class->gear->y);
        double before = pilot->site.contact;
        pilot->site = ep_survey_site(craft, up, drop, class->landing_speed);
        pilot->gate += pilot->gate > 0 ? ep_max(pilot->site.contact - before, 0) : 0;
    }
}

bool ep_is_at_site(const ep_cockpit *cockpit)
{
    ep_vec3 position = ep_ship_over_ground(cockpit).position;
    const ep_landing_site *site = &cockpit->pilot->site;
    if (cockpit->pilot->target != 0) {
        double keep_out = cockpit->pilot->track.keep_out;
        return ep_is_in_space(cockpit->ship) && ep_distance(position, ep_scale(site->up, site->contact)) < keep_out / 3;
    }
    return cockpit->ship->course.frame->kind == EP_FRAME_SURFACE && ep_distance_to_site(site, position) < AT_SITE;
}

bool ep_end_landing(ep_cockpit *cockpit)
{
    const ep_autopilot *pilot = cockpit->pilot;
    double distance = ep_angle_between(ep_ship_over_ground(cockpit).position, pilot->place) * pilot->site.contact;
    cockpit->has_arrived = distance <= pilot->tolerance + AT_SITE;
    return cockpit->has_arrived || EP_FAIL(cockpit->error, EP_OCCUPIED, "surface",
                                           "another hull stands there, so it landed %.0f m away", distance);
}

void ep_begin_falling(ep_cockpit *cockpit, double seconds)
{
    ep_begin_stage(cockpit, EP_STAGE_FALLING, seconds);
    cockpit->pilot->next_trim = cockpit->state->tick;
    cockpit->pilot->next_watch = EP_NEVER;
}

/// The attitude that it is to land in, tilted so as to point an axis. Both vectors are in the fixed frame.
static void steer_over_ground(ep_cockpit *cockpit, ep_vec3 acceleration, ep_vec3 aim, bool with_nose)
{
    const ep_craft *craft = &cockpit->craft;
    ep_vec3 up = cockpit->pilot->site.up;
    ep_vec3 south = ep_flatten(ep_scale(EP_UP, -1), up);
    ep_quat level = ep_quat_from_axes(up, ep_length(south) > 1e-9 ? ep_unit(south) : ep_perpendicular(up));
    ep_quat landed = ep_compose(craft->ground, ep_compose(level, ep_turn_deg(EP_UP, cockpit->pilot->yaw_deg)));
    aim = ep_unit(ep_rotate(craft->ground, aim));
    // Far round the body, that attitude says nothing useful about the roll.
    bool is_near = ep_dot(aim, ep_rotate(craft->ground, up)) > -0.5;
    ep_quat from = with_nose || !is_near ? cockpit->pose.orientation : landed;
    ep_set_helm(cockpit, (ep_orders){.acceleration = ep_rotate(craft->ground, acceleration),
                                     .attitude = ep_point_axis(from, with_nose ? EP_FORWARD : EP_UP, aim)});
}

static ep_vec3 gate_of(const ep_autopilot *pilot)
{
    return ep_scale(pilot->site.up, pilot->gate);
}

/// Thrusters give a small trim sooner than the ship could turn to it.
static void fly_trim(ep_cockpit *cockpit)
{
    static const double GAINED = 1e-7;
    static const double ALIGNED = 0.999;
    const ep_craft *craft = &cockpit->craft;
    ep_vec3 *trim = &cockpit->pilot->trim;
    double weakest = ep_min(craft->thrust.x, ep_min(craft->thrust.y, craft->thrust.z)) / craft->mass;
    ep_vec3 axis = ep_main_axis(craft);
    bool is_small = ep_length(*trim) < weakest * craft->tick * 8 + weakest / 2;
    bool is_aligned = ep_dot(ep_rotate(cockpit->pose.orientation, axis), ep_unit(*trim)) > ALIGNED;
    ep_orders orders = {.acceleration = is_small || is_aligned ? ep_scale(*trim, 1 / craft->tick) : EP_ZERO,
                        .attitude = ep_pointing(cockpit, axis, is_small ? EP_ZERO : *trim)};
    if (!is_small) {
        orders.acceleration = ep_limited(orders.acceleration, ep_largest(craft->thrust) / craft->mass);
    }
    *trim = ep_add_scaled(*trim, ep_set_helm(cockpit, orders), -craft->tick);
    if (ep_length(*trim) < GAINED * ep_length(cockpit->pose.velocity) + GAINED) {
        *trim = EP_ZERO;
    }
}

/// Looks ahead, at ever shorter intervals, for what to correct and for when to start watching.
static void review_fall(ep_cockpit *cockpit, ep_point point)
{
    static const double SHARE_OF_FALL = 1.0 / 3;
    static const double LOST = 0.3;
    ep_autopilot *pilot = cockpit->pilot;
    const ep_craft *craft = &cockpit->craft;
    ep_descent_forecast forecast = ep_forecast_descent(craft, gate_of(pilot), point);
    if (forecast.delta_v == INFINITY || ep_length(forecast.miss) > LOST * ep_distance(point.position, gate_of(pilot))) {
        cockpit->needs_plan = true;
        return;
    }
    double notice = 3 * craft->turn_time + 4 * craft->tick;
    ep_vec3 trim = forecast.ignition > 2 * notice ? ep_trim_descent(craft, gate_of(pilot), point, &forecast) : EP_ZERO;
    pilot->trim = ep_rotate(craft->ground, trim);
    bool is_last = forecast.ignition < 2 * notice;
    pilot->next_trim = is_last ? EP_NEVER : ep_tick_after(cockpit, SHARE_OF_FALL * forecast.ignition);
    pilot->next_watch = ep_tick_after(cockpit, is_last ? 0 : 0.8 * forecast.ignition - notice);
    pilot->deadline = ep_tick_after(cockpit, 2 * (forecast.ignition + notice));
}

static void begin_hop(ep_cockpit *cockpit, ep_point point)
{
    ep_hop_plan plan = ep_plan_hop(&cockpit->craft, &cockpit->pilot->site, point);
    cockpit->pilot->hop = plan.hop;
    ep_begin_stage(cockpit, EP_STAGE_HOPPING, plan.seconds);
}

static void fly_hop(ep_cockpit *cockpit, ep_point point)
{
    ep_hop_step step = ep_steer_hop(&cockpit->craft, &cockpit->pilot->site, &cockpit->pilot->hop, point);
    steer_over_ground(cockpit, step.acceleration, step.aim, ep_lands_on_tail(&cockpit->craft));
}

static void fly_braking(ep_cockpit *cockpit, ep_point point, const ep_descent_forecast *braking)
{
    // Seconds from the stop. A steep descent goes over to the hop without a pause, and a flat one only at the end.
    static const double EARLY = 4;
    static const double LATE = 0.4;
    const ep_craft *craft = &cockpit->craft;
    bool turns = ep_brakes_with_nose(craft) != ep_lands_on_tail(craft);
    if (braking->delta_v == INFINITY || braking->seconds < LATE + craft->tick ||
        (!turns && braking->seconds < EARLY && ep_can_hop_from(craft, &cockpit->pilot->site, point))) {
        begin_hop(cockpit, point);
        fly_hop(cockpit, point);
        return;
    }
    ep_vec3 push = ep_steer_braking(craft, gate_of(cockpit->pilot), point, braking);
    steer_over_ground(cockpit, push, push, ep_brakes_with_nose(craft));
}

static void fly_fall(ep_cockpit *cockpit, ep_point point)
{
    ep_autopilot *pilot = cockpit->pilot;
    const ep_craft *craft = &cockpit->craft;
    int64_t now = cockpit->state->tick;
    bool is_disturbed =
        cockpit->ship->motion == EP_MOTION_COASTING && !ep_instant_equal(cockpit->ship->course.epoch, pilot->epoch);
    if (now >= pilot->next_trim || (is_disturbed && now < pilot->next_watch)) {
        review_fall(cockpit, point);
    }
    if (now < pilot->next_watch || cockpit->needs_plan) {
        if (ep_is_zero(pilot->trim)) {
            ep_idle_until(cockpit, pilot->next_trim < pilot->next_watch ? pilot->next_trim : pilot->next_watch);
        } else {
            fly_trim(cockpit);
        }
        return;
    }
    ep_vec3 gate = gate_of(pilot);
    ep_descent_forecast braking = ep_forecast_braking(craft, gate, point);
    bool is_low = ep_length(ep_sub(gate, braking.miss)) < (pilot->gate + pilot->site.contact) / 2;
    if (is_low || ep_braking_lead(&braking, gate) < ep_length(point.velocity) * craft->tick) {
        pilot->trim = EP_ZERO;
        ep_begin_stage(cockpit, EP_STAGE_BRAKING, braking.seconds);
        fly_braking(cockpit, point, &braking);
    } else {
        steer_over_ground(cockpit, EP_ZERO, ep_scale(point.velocity, -1), ep_brakes_with_nose(craft));
    }
}

bool ep_fly_descent(ep_cockpit *cockpit)
{
    ep_autopilot *pilot = cockpit->pilot;
    ep_point point = ep_ship_over_ground(cockpit);
    bool is_landed = !ep_is_in_space(cockpit->ship);
    // A ship that sleeps is not here on every tick, so it looks whenever it is.
    bool looks = cockpit->ship->motion == EP_MOTION_COASTING || cockpit->state->tick % ep_state_hz(cockpit->state) == 0;
    if (looks && !is_landed) {
        ep_choose_site(cockpit);
    }
    if (ep_is_at_site(cockpit) && pilot->target == 0) {
        return ep_end_landing(cockpit);
    }
    bool has_target_left = cockpit->target != NULL && !ep_is_grounded(cockpit->target);
    if (has_target_left || (pilot->stage == EP_STAGE_HOPPING ? ep_is_at_site(cockpit) : is_landed)) {
        cockpit->needs_plan = true;
    } else if (pilot->stage == EP_STAGE_FALLING) {
        fly_fall(cockpit, point);
    } else if (pilot->stage == EP_STAGE_BRAKING) {
        ep_descent_forecast braking = ep_forecast_braking(&cockpit->craft, gate_of(pilot), point);
        fly_braking(cockpit, point, &braking);
    } else {
        fly_hop(cockpit, point);
    }
    return true;
}
