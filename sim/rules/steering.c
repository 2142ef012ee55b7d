#include "sim/rules/steering.h"

#include "sim/state/signature.h"
#include "sim/universe/directory.h"

/// Radians per second: the fastest that the server slews, and what full torque asks for under assist.
static const double TURN_RATE = 1;
/// Radians. A hull this near to its hold locks to it.
static const double ALIGNED = 1e-6;

bool ep_is_steering(const ep_entity *entity)
{
    if (!ep_is_in_space(entity) || entity->is_locked || ep_torque_scale(entity) == 0) {
        return false;
    }
    bool is_damping = entity->assist && !ep_is_zero(entity->attitude.angular_velocity);
    return !ep_is_zero(entity->torque) || entity->cold->burn.maneuver != 0 || entity->hold != EP_HOLD_NONE ||
           is_damping;
}

bool ep_is_tracked(const ep_state *state, const ep_entity *entity, const ep_entity *target, ep_instant at)
{
    if (!ep_has_sensors(state->players)) {
        return true;
    }
    while (ep_host_of(target->course.frame) != NULL) {
        target = ep_host_of(target->course.frame);
    }
    ep_vec3 position =
        ep_reframe_position(ep_point_at(state, target, at).position, target->course.frame, entity->course.frame, at);
    return ep_is_detected(ep_signature_of(target), ep_distance(position, ep_point_at(state, entity, at).position),
                          ep_sensor_range(state->players, entity->class));
}

/// The target's state in the entity's frame. False if it is gone, or out of the entity's sensor range.
static bool locate_target(const ep_state *state, const ep_entity *entity, ep_instant at, ep_pose *pose)
{
    const ep_entity *other = ep_entities_get(&state->entities, entity->cold->target_entity);
    ep_frame *frame = other != NULL                       ? other->course.frame
                      : entity->cold->target_body != NULL ? ep_frame_by_id(state->universe, entity->cold->target_body)
                                                          : NULL;
    if (frame != NULL) {
        *pose =
            ep_reframe(other != NULL ? ep_pose_at(state, other, at) : EP_REST_POSE, frame, entity->course.frame, at);
    }
    return frame != NULL && (other == NULL || ep_is_tracked(state, entity, other, at));
}

static ep_bearings bearings_of(const ep_state *state, ep_entity *entity, ep_point point, ep_instant at)
{
    ep_pose target;
    if (entity->hold == EP_HOLD_TARGET) {
        if (!locate_target(state, entity, at, &target)) {
            entity->hold = EP_HOLD_NONE;
            return (ep_bearings){0};
        }
        return (ep_bearings){.point = {.position = ep_sub(point.position, target.position),
                                       .velocity = ep_sub(point.velocity, target.velocity)}};
    }
    ep_bearings bearings = ep_entity_bearings(entity, point);
    const ep_body *centre = ep_centre_of(entity->course.frame);
    bool is_low =
        centre != NULL && entity->motion == EP_MOTION_FLYING && ep_length(point.position) < ep_body_top(centre);
    if (is_low && entity->hold != EP_HOLD_SURFACE_UP) {
        // In the air, forward is the way through the air. A ship in flight is not in free fall, so nothing leads it.
        bearings = (ep_bearings){.point = {.position = point.position,
                                           .velocity = ep_sub(point.velocity, ep_body_wind(centre, point.position))}};
    }
    return bearings;
}

/// The angular velocity that closes `error` as fast as the hull could still stop, with half its torque to spare.
static ep_vec3 closing_rate(ep_vec3 error, ep_quat orientation, ep_vec3 angular_acceleration, double seconds)
{
    double angle = ep_length(error);
    if (angle == 0) {
        return EP_ZERO;
    }
    double acceleration = 1 / ep_largest(ep_divide(ep_unrotate(orientation, ep_unit(error)), angular_acceleration));
    return ep_scale(ep_unit(error), ep_min(ep_min(sqrt(acceleration * angle), angle / seconds), TURN_RATE));
}

/// The angular velocity after a tick of as much torque toward `wanted` as the hull has.
EP_INLINE ep_vec3 approach_rate(ep_pose pose, ep_vec3 wanted, ep_vec3 angular_acceleration, double seconds)
{
    ep_vec3 change = ep_sub(wanted, pose.angular_velocity);
    double effort = ep_largest(ep_divide(ep_unrotate(pose.orientation, change), angular_acceleration)) / seconds;
    return effort <= 1 ? wanted : ep_add_scaled(pose.angular_velocity, change, 1 / effort);
}

EP_INLINE ep_vec3 piloted_rate(const ep_entity *entity, ep_pose pose, ep_vec3 angular_acceleration, double seconds)
{
    if (entity->assist) {
        return approach_rate(pose, ep_rotate(pose.orientation, ep_scale(entity->torque, TURN_RATE)),
                             angular_acceleration, seconds);
    }
    ep_vec3 rate = ep_add_scaled(
        pose.angular_velocity, ep_rotate(pose.orientation, ep_multiply(entity->torque, angular_acceleration)), seconds);
    return ep_limited(rate, EP_MAX_SPIN);
}

static ep_attitude goal_of(const ep_state *state, ep_entity *entity, ep_pose pose, ep_instant at)
{
    if (entity->cold->burn.maneuver != 0) {
        return (ep_attitude){.orientation = ep_point_axis(pose.orientation, EP_FORWARD, entity->cold->burn.direction)};
    }
    return ep_hold_attitude(entity->hold, bearings_of(state, entity, ep_point_of(pose), at), pose.orientation);
}

/// A target moves by its own rules, so a hull that follows one cannot be left to its orbit.
static bool can_lock(const ep_entity *entity)
{
    return entity->motion == EP_MOTION_COASTING && entity->cold->burn.maneuver == 0 && entity->hold != EP_HOLD_NONE &&
           entity->hold != EP_HOLD_TARGET;
}

void ep_steer(ep_state *state, ep_entity *entity)
{
    if (!ep_is_steering(entity)) {
        return;
    }
    double seconds = 1.0 / ep_state_hz(state);
    ep_instant start = ep_at_tick(state->tick - 1);
    ep_pose pose = ep_pose_at(state, entity, start);
    ep_vec3 angular_acceleration = ep_entity_angular_acceleration(entity);
    bool is_piloted = entity->cold->burn.maneuver == 0 && (!ep_is_zero(entity->torque) || entity->hold == EP_HOLD_NONE);
    bool has_arrived = false;
    ep_vec3 rate;
    if (is_piloted) {
        rate = piloted_rate(entity, pose, angular_acceleration, seconds);
    } else {
        ep_attitude goal = goal_of(state, entity, pose, start);
        ep_vec3 error = ep_rotation_vector(ep_compose(goal.orientation, ep_inverse(pose.orientation)));
        ep_vec3 wanted =
            ep_add(goal.angular_velocity, closing_rate(error, pose.orientation, angular_acceleration, seconds));
        rate = approach_rate(pose, wanted, angular_acceleration, seconds);
        has_arrived = ep_length(error) < ALIGNED && ep_distance(rate, wanted) == 0;
    }
    ep_set_attitude(state, entity, ep_now(state),
                    (ep_attitude){.orientation = ep_spin(pose.orientation, rate, seconds), .angular_velocity = rate});
    entity->is_locked = has_arrived && can_lock(entity);
}
