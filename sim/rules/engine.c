#include "sim/rules/engine.h"

#include "sim/base/error.h"
#include "sim/rules/maneuver.h"

/// Metres per second over the ground that full thrust asks for under assist.
static const double ASSIST_SPEED = 100;
/// Seconds over which assist closes the gap to the velocity that was asked for.
static const double ASSIST_LAG = 0.5;
/// Radians within which the nose must point before a finite burn lights.
static const double BURN_ALIGNMENT = 1e-4;
/// Metres per second that a finished burn may leave, as rounding.
static const double BURN_RESIDUE = 1e-9;

ep_hover ep_hover_at(const ep_body *body, ep_vec3 position, ep_vec3 ground_velocity, ep_quat orientation)
{
    // Taking the wind of a velocity crosses it with the spin, which gives the centrifugal and Coriolis terms.
    ep_vec3 turning = ep_body_wind(body, ep_add_scaled(ep_body_wind(body, position), ground_velocity, 2));
    ep_vec3 pull = ep_sub(ep_body_gravity(body, position), turning);
    return (ep_hover){.drift = ep_unrotate(orientation, ground_velocity), .pull = ep_unrotate(orientation, pull)};
}

static bool has_propellant(const ep_entity *entity)
{
    return !ep_class_needs_propellant(entity->class) || entity->propellant > 0;
}

bool ep_can_hover(const ep_entity *entity, const ep_body *body)
{
    return entity->assist && body->parent != NULL && has_propellant(entity) && !ep_is_zero(ep_entity_thrust(entity));
}

double ep_hover_ceiling(const ep_body *body)
{
    return body->def->radius + body->terrain.highest + EP_ASSIST_HEIGHT;
}

EP_INLINE ep_vec3 greatest_force(const ep_entity *entity)
{
    return has_propellant(entity) ? ep_entity_thrust(entity) : EP_ZERO;
}

EP_INLINE ep_vec3 plain_force(const ep_entity *entity)
{
    return ep_multiply(entity->thrust, greatest_force(entity));
}

ep_vec3 ep_asked_force(const ep_entity *entity, const ep_hover *hover, int tick_hz)
{
    if (hover == NULL) {
        return plain_force(entity);
    }
    ep_vec3 most = greatest_force(entity);
    ep_vec3 gap = ep_sub(ep_scale(entity->thrust, ASSIST_SPEED), hover->drift);
    ep_vec3 acceleration = ep_sub(ep_scale(gap, ep_min(1 / ASSIST_LAG, tick_hz)), hover->pull);
    ep_vec3 force = ep_scale(acceleration, ep_entity_mass(entity));
    return (ep_vec3){ep_clamp(force.x, -most.x, most.x), ep_clamp(force.y, -most.y, most.y),
                     ep_clamp(force.z, -most.z, most.z)};
}

bool ep_is_powered(const ep_entity *entity)
{
    return entity->cold->burn.is_lit || !ep_is_zero(plain_force(entity));
}

void ep_ignite(ep_state *state, ep_entity *entity)
{
    ep_burn *burn = &ep_edit_cold(entity)->burn;
    if (burn->maneuver == 0 || burn->is_lit || state->tick < burn->ignition) {
        return;
    }
    ep_vec3 nose = ep_rotate(ep_pose_at(state, entity, ep_now(state)).orientation, EP_FORWARD);
    if (ep_distance(nose, burn->direction) < BURN_ALIGNMENT) {
        burn->is_lit = true;
        ep_mark_dirty(state, entity);
        ep_event *event = ep_raise(state, EP_EVENT_BURN_STARTED, entity, ep_now(state));
        event->maneuver = burn->maneuver;
        event->delta_v = ep_scale(burn->direction, burn->remaining);
    }
}

/// Full thrust ahead, or on a burn's last tick just enough.
static ep_vec3 burn_force(const ep_entity *entity, double seconds)
{
    double impulse = ep_impulse_for(entity, entity->cold->burn.remaining);
    return ep_scale(EP_FORWARD, ep_min(ep_entity_thrust(entity).z, impulse / seconds));
}

static ep_vec3 force_at(const ep_state *state, const ep_entity *entity, ep_pose pose)
{
    if (entity->cold->burn.is_lit) {
        return burn_force(entity, 1.0 / ep_state_hz(state));
    }
    const ep_body *body = ep_centre_of(entity->course.frame);
    if (body == NULL || !ep_can_hover(entity, body) || ep_length(pose.position) > ep_hover_ceiling(body)) {
        return plain_force(entity);
    }
    ep_vec3 ground_velocity = ep_sub(pose.velocity, ep_body_wind(body, pose.position));
    ep_hover hover = ep_hover_at(body, pose.position, ground_velocity, pose.orientation);
    return ep_asked_force(entity, &hover, ep_state_hz(state));
}

ep_vec3 ep_run_engines(ep_state *state, ep_entity *entity, ep_pose pose)
{
    double seconds = 1.0 / ep_state_hz(state);
    double mass = ep_entity_mass(entity);
    double exhaust = entity->class->exhaust_velocity;
    ep_vec3 force = force_at(state, entity, pose);
    double inverse_mass = 1 / mass;
    // Each axis has its own nozzles.
    double wanted = exhaust > 0 ? (fabs(force.x) + fabs(force.y) + fabs(force.z)) * seconds / exhaust : 0;
    if (wanted > 0) {
        // The rocket equation gives the mean over a tick in which the ship grows lighter, and may run dry.
        double spent = ep_min(wanted, entity->propellant);
        inverse_mass = -ep_log1p(-spent * inverse_mass) * (1 / wanted);
        entity->propellant -= spent;
    }
    ep_vec3 acceleration = ep_scale(force, inverse_mass);
    if (entity->cold->burn.is_lit) {
        ep_edit_cold(entity)->burn.remaining -= ep_length(acceleration) * seconds;
    }
    return acceleration;
}

void ep_check_burn(ep_state *state, ep_entity *entity)
{
    ep_error error;
    if (entity->cold->burn.maneuver == 0) {
        return;
    }
    if (entity->cold->burn.is_lit && entity->cold->burn.remaining < BURN_RESIDUE) {
        ep_end_burn(state, entity, NULL);
    } else if (!ep_is_in_space(entity) || !has_propellant(entity)) {
        bool is_dry = !has_propellant(entity);
        ep_error_set(&error, is_dry ? EP_NO_PROPELLANT : EP_ON_THE_GROUND, "", "the ship %s with %.6g m/s still to go",
                     is_dry ? "ran dry" : "left flight", entity->cold->burn.remaining);
        ep_end_burn(state, entity, &error);
    } else if (!ep_check_engines(entity, true, &error)) {
        ep_end_burn(state, entity, &error);
    }
}
