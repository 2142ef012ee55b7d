#include "sim/rules/cockpit.h"

#include "sim/base/error.h"
#include "sim/rules/coast_floor.h"
#include "sim/rules/maneuver.h"
#include "sim/rules/steering.h"
#include "sim/state/signature.h"

static ep_frame *space_of(ep_entity *entity)
{
    ep_frame *frame = ep_outermost(entity)->course.frame;
    return ep_has_contact(frame) ? &ep_body_of(frame)->inertial : frame;
}

static ep_craft craft_of(ep_state *state, const ep_entity *ship, ep_frame *space)
{
    ep_body *body = ep_centre_of(space);
    ep_vec3 turning = ep_entity_angular_acceleration(ship);
    double slowest = ep_min(turning.x, ep_min(turning.y, turning.z));
    double tick = 1.0 / ep_state_hz(state);
    return (ep_craft){
        .body = body,
        .ground =
            body != NULL && body->parent != NULL ? ep_frame_pose(&body->fixed, ep_now(state)).orientation : EP_IDENTITY,
        .time = (double)state->tick * tick,
        .tick = tick,
        .thrust = ep_entity_thrust(ship),
        .mass = ep_entity_mass(ship),
        .dry_mass = ep_entity_dry_mass(ship),
        .exhaust_velocity = ship->class->exhaust_velocity,
        .drag_area = ship->class->drag_area,
        .reach = ep_class_reach(ship->class),
        .floor = ep_floor_for(ship->class, space),
        .turn_time = EP_PI / 2 + 2 * sqrt(EP_PI / 2 / slowest),
        .burn_notice = ep_burn_notice(ship) + 2 * tick,
        .haste = 1,

    };
}

void ep_find_traffic(const ep_cockpit *cockpit, ep_stage first, ep_stage last, ep_entities *others)
{
    EP_LIST_EACH (member, &ep_occupants_of(cockpit->space)->members) {
        ep_entity *other = ep_entity_of(member);
        const ep_autopilot *pilot = other->cold->autopilot;
        cockpit->state->universe->visits++;
        if (other != cockpit->ship && pilot != NULL && pilot->stage >= first && pilot->stage <= last) {
            EP_PUSH(others, other);
        }
    }
}

ep_vec3 ep_steady_acceleration(const ep_cockpit *cockpit, ep_entity *hull, ep_pose pose)
{
    const ep_body *body = cockpit->craft.body;
    if (body == NULL) {
        return EP_ZERO;
    }
    return ep_is_grounded(hull) ? ep_body_wind(body, ep_body_wind(body, pose.position))
                                : ep_body_gravity(body, pose.position);
}

double ep_keep_out_radius(const ep_entity *ship, const ep_entity *hull)
{
    static const double MARGIN = 1.05;
    return MARGIN * (ep_entity_extent(ship) + ep_entity_extent(hull)) + 1;
}

static bool goes_by_sensor(const ep_cockpit *cockpit)
{
    return cockpit->pilot->needs_sensor && ep_has_sensors(cockpit->state->players);
}

bool ep_lose_target(const ep_cockpit *cockpit)
{
    return EP_FAIL(cockpit->error, EP_UNKNOWN_ENTITY, "target", "the target is gone%s",
                   goes_by_sensor(cockpit) ? ", or out of the ship's sensor range" : "");
}

static void record_track(const ep_state *state, ep_autopilot *pilot, const ep_frame *space, ep_pose pose)
{
    memcpy(pilot->frame, space->id, sizeof pilot->frame);
    pilot->track.point = ep_point_of(pose);
    pilot->track.tick = state->tick;
}

void ep_start_track(ep_state *state, const ep_entity *ship, ep_autopilot *pilot)
{
    ep_entity *target = ep_entities_get(&state->entities, pilot->target);
    ep_frame *space = space_of(target);
    pilot->track.keep_out = ep_keep_out_radius(ship, target);
    record_track(state, pilot, space, ep_pose_in(state, ep_outermost(target), space));
}

/// A target that is out of sight is taken to have kept to its coast, or to its place on the ground.
static ep_pose reckoned_pose(const ep_cockpit *cockpit)
{
    const ep_track_record *track = &cockpit->pilot->track;
    const ep_body *body = cockpit->craft.body;
    double seconds = (double)(cockpit->state->tick - track->tick) * cockpit->craft.tick;
    if (body != NULL && ep_distance(track->point.velocity, ep_body_wind(body, track->point.position)) < 1e-3) {
        ep_vec3 position = ep_rotate(ep_turn(EP_UP, ep_body_spin(body) * seconds), track->point.position);
        return ep_pose_of((ep_point){.position = position, .velocity = ep_body_wind(body, position)});
    }
    ep_course course = ep_course_falling(cockpit->space, ep_at_tick(track->tick), track->point);
    return ep_pose_of(ep_course_at(&course, ep_state_clock(cockpit->state), ep_now(cockpit->state)));
}

static bool sight_target(ep_cockpit *cockpit)
{
    ep_state *state = cockpit->state;
    ep_autopilot *pilot = cockpit->pilot;
    ep_entity *target = ep_entities_get(&state->entities, pilot->target);
    bool is_same_frame = strcmp(pilot->frame, cockpit->space->id) == 0;
    bool is_sensed =
        target != NULL && (!pilot->needs_sensor || ep_is_tracked(state, cockpit->ship, target, ep_now(state)));
    if (!is_sensed) {
        if (!goes_by_sensor(cockpit) || !is_same_frame) {
            return ep_lose_target(cockpit);
        }
        cockpit->target_pose = reckoned_pose(cockpit);
        return true;
    }
    // A missile makes for whatever its target is aboard.
    cockpit->target = pilot->mode == EP_AUTOPILOT_RAM ? ep_outermost(target) : target;
    pilot->track.keep_out = ep_keep_out_radius(cockpit->ship, cockpit->target);
    cockpit->target_pose = ep_pose_in(state, cockpit->target, cockpit->space);
    bool is_steady = ep_is_grounded(target) ||
                     (ep_outermost(target)->motion == EP_MOTION_COASTING && target->course.frame == cockpit->space);
    cockpit->target_acceleration =
        !is_steady && is_same_frame && pilot->track.tick == state->tick - 1
            ? ep_scale(ep_sub(cockpit->target_pose.velocity, pilot->track.point.velocity), ep_state_hz(state))
            : ep_steady_acceleration(cockpit, target, cockpit->target_pose);
    record_track(state, pilot, cockpit->space, cockpit->target_pose);
    return true;
}

bool ep_enter_cockpit(ep_cockpit *cockpit)
{
    cockpit->space = space_of(cockpit->ship);
    cockpit->pose = ep_pose_in(cockpit->state, cockpit->ship, cockpit->space);
    cockpit->craft = craft_of(cockpit->state, cockpit->ship, cockpit->space);
    cockpit->craft.steps = &cockpit->steps;
    return cockpit->pilot->target == 0 || sight_target(cockpit);
}

void ep_charge_steps(ep_cockpit *cockpit)
{
    cockpit->state->guidance_steps += cockpit->steps;
    cockpit->steps = 0;
}

int64_t ep_tick_after(const ep_cockpit *cockpit, double seconds)
{
    int hz = ep_state_hz(cockpit->state);
    double ticks = seconds > 0 ? floor(ep_min(seconds, EP_MAX_TIME) * hz) : 0;
    return cockpit->state->tick + (int64_t)ep_max(ticks, 1);
}

void ep_begin_stage(ep_cockpit *cockpit, ep_stage stage, double seconds)
{
    static const double GRACE = 120;
    cockpit->pilot->stage = stage;
    cockpit->pilot->wake = cockpit->state->tick + 1;
    cockpit->pilot->deadline = ep_tick_after(cockpit, 3 * seconds + GRACE + 10 * cockpit->craft.turn_time);
}

/// Within -1 to 1, and never a NaN or a negative zero, which would show in the hash.
static ep_vec3 as_control(ep_vec3 wanted)
{
    if (isnan(wanted.x) || isnan(wanted.y) || isnan(wanted.z)) {
        return EP_ZERO;
    }
    return ep_add(ep_least(ep_most(wanted, (ep_vec3){-1, -1, -1}), (ep_vec3){1, 1, 1}), EP_ZERO);
}

/// The rate that closes the error as fast as the ship could still stop, with half its torque to spare.
static ep_vec3 wanted_spin(const ep_cockpit *cockpit, ep_orders orders, ep_vec3 turning)
{
    static const double TURN_RATE = 1;
    static const double URGENT_TURN_RATE = 8;
    static const double QUICKEST = 0.06;
    ep_quat present = cockpit->pose.orientation;
    ep_vec3 error = ep_rotation_vector(ep_compose(orders.attitude, ep_inverse(present)));
    double angle = ep_length(error);
    if (angle == 0) {
        return orders.spin;
    }
    double acceleration = 1 / ep_largest(ep_divide(ep_unrotate(present, ep_unit(error)), turning));
    double rate = ep_min(sqrt(acceleration * angle), angle / ep_max(QUICKEST, 1.5 * cockpit->craft.tick));
    return ep_add_scaled(orders.spin, ep_unit(error), ep_min(rate, orders.is_urgent ? URGENT_TURN_RATE : TURN_RATE));
}

static void set_torque(ep_cockpit *cockpit, ep_vec3 spin, ep_vec3 turning)
{
    ep_vec3 change = ep_unrotate(cockpit->pose.orientation, ep_sub(spin, cockpit->pose.angular_velocity));
    ep_vec3 torque = ep_divide(change, ep_scale(turning, cockpit->craft.tick));
    cockpit->ship->torque = as_control(ep_scale(torque, 1 / ep_max(ep_largest(torque), 1)));
}

ep_vec3 ep_set_helm(ep_cockpit *cockpit, ep_orders orders)
{
    const ep_craft *craft = &cockpit->craft;
    ep_entity *ship = cockpit->ship;
    ep_vec3 turning = ep_entity_angular_acceleration(ship);
    ep_vec3 most = ep_scale(craft->thrust, 1 / craft->mass);
    // Whoever wears a jetpack is left to look about.
    set_torque(cockpit, ep_is_character(ship) ? EP_ZERO : wanted_spin(cockpit, orders, turning), turning);
    ship->thrust = as_control(ep_divide(ep_unrotate(cockpit->pose.orientation, orders.acceleration), most));
    cockpit->pilot->wake = cockpit->state->tick + 1;
    return ep_rotate(cockpit->pose.orientation, ep_multiply(ship->thrust, most));
}

ep_quat ep_pointing(const ep_cockpit *cockpit, ep_vec3 axis, ep_vec3 along)
{
    return ep_point_axis(cockpit->pose.orientation, axis, ep_unit(along));
}

ep_vec3 ep_main_axis(const ep_craft *craft)
{
    return craft->thrust.z >= ep_max(craft->thrust.x, craft->thrust.y) ? EP_FORWARD
           : craft->thrust.y >= craft->thrust.x                        ? EP_UP
                                                                       : EP_RIGHT;
}

void ep_idle_until(ep_cockpit *cockpit, int64_t tick)
{
    // Radians per second, which is a turn in some months.
    static const double STILL = 1e-6;
    ep_entity *ship = cockpit->ship;
    ship->thrust = ship->torque = EP_ZERO;
    cockpit->pilot->wake = tick;
    if (ep_is_in_space(ship) && ep_length(cockpit->pose.angular_velocity) > STILL) {
        set_torque(cockpit, EP_ZERO, ep_entity_angular_acceleration(ship));
        cockpit->pilot->wake = cockpit->state->tick + 1;
    }
}
