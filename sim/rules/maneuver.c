#include "sim/rules/maneuver.h"

#include "sim/base/assert.h"
#include "sim/base/error.h"
#include "sim/rules/safe_time.h"
#include "sim/rules/trigger.h"

#include <string.h>

static bool has_timed_maneuver(const ep_entity *entity)
{
    EP_EACH (maneuver, &entity->maneuvers) {
        if (maneuver->armed.kind == EP_BY_TIME) {
            return true;
        }
    }
    return false;
}

bool ep_maneuver_solve(const ep_state *state, const ep_entity *entity, const ep_maneuver *maneuver, ep_instant at,
                       ep_instant *due, ep_error *error)
{
    const ep_armed_trigger *armed = &maneuver->armed;
    *due = armed->kind == EP_BY_TIME ? maneuver->due : EP_NEVER_INSTANT;
    // In flight the trigger is watched for instead, and on the ground it waits for a flight.
    if (armed->kind == EP_BY_TIME || entity->motion != EP_MOTION_COASTING) {
        return true;
    }
    if (ep_trigger_is_on_orbit(armed) && ep_trigger_applies_in(armed, entity->course.frame)) {
        return ep_trigger_solve(armed, &entity->course, ep_state_hz(state), at, due, error);
    }
    return isfinite(ep_time_to_boundary(state, &entity->course, at)) || has_timed_maneuver(entity) ||
           EP_FAIL(error, EP_UNREACHABLE, "", "this path never leaves %s or meets another sphere",
                   ep_centre_of(entity->course.frame) != NULL ? ep_body_label(ep_centre_of(entity->course.frame))
                                                              : entity->course.frame->id);
}

static void remove_from_queue(ep_state *state, ep_entity *entity, ep_maneuver *maneuver)
{
    assert(maneuver >= entity->maneuvers.items && maneuver < entity->maneuvers.items + entity->maneuvers.count);
    ep_before_change(state, entity);
    if (entity->cold->burn.maneuver == maneuver->id) {
        ep_edit_cold(entity)->burn = (ep_burn){0};
    }
    free(maneuver->armed.body);
    size_t after = --entity->maneuvers.count - (size_t)(maneuver - entity->maneuvers.items);
    memmove(maneuver, maneuver + 1, after * sizeof *maneuver);
    ep_mark_dirty(state, entity);
}

static void raise_failure(ep_state *state, const ep_entity *entity, ep_id id, ep_instant at, const ep_error *error)
{
    ep_event *event = ep_raise(state, EP_EVENT_MANEUVER_FAILED, entity, at);
    event->maneuver = id;
    event->error = *error;
}

void ep_rearm(ep_state *state, ep_entity *entity, ep_instant at)
{
    ep_before_change(state, entity);
    while (entity->maneuvers.count > 0 && entity->maneuvers.items[0].id != entity->cold->burn.maneuver) {
        ep_maneuver *first = &entity->maneuvers.items[0];
        ep_error error;
        ep_mark_dirty(state, entity);
        if (ep_maneuver_solve(state, entity, first, at, &first->due, &error)) {
            return;
        }
        raise_failure(state, entity, first->id, at, &error);
        remove_from_queue(state, entity, first);
    }
}

void ep_drop_maneuver(ep_state *state, ep_entity *entity, ep_maneuver *maneuver, ep_instant at)
{
    remove_from_queue(state, entity, maneuver);
    ep_rearm(state, entity, at);
}

void ep_clear_maneuvers(ep_state *state, ep_entity *entity)
{
    while (entity->maneuvers.count > 0) {
        remove_from_queue(state, entity, &entity->maneuvers.items[entity->maneuvers.count - 1]);
    }
}

/// What the rocket equation takes for this change of speed.
static double propellant_for(const ep_entity *entity, double delta_v)
{
    double exhaust = entity->class->exhaust_velocity;
    return exhaust > 0 ? -ep_entity_mass(entity) * ep_expm1(-delta_v / exhaust) : 0;
}

bool ep_check_propellant(const ep_entity *entity, double delta_v, ep_error *error)
{
    const ep_class_def *class = entity->class;
    double available = class->exhaust_velocity * ep_log1p(entity->propellant / ep_entity_dry_mass(entity));
    // The allowance lets a ship spend exactly what the rocket equation says that it has.
    return !ep_class_needs_propellant(class) || delta_v <= available * (1 + 1e-12) ||
           EP_FAIL(error, EP_NO_PROPELLANT, "", "it needs %.6g m/s, and the %.6g kg of propellant left give %.6g m/s",
                   delta_v, entity->propellant, available);
}

static bool is_disabled(const ep_entity *entity, bool is_finite)
{
    return ep_thrust_scale(entity) == 0 || (is_finite && ep_torque_scale(entity) == 0);
}

bool ep_check_engines(const ep_entity *entity, bool is_finite, ep_error *error)
{
    return !is_disabled(entity, is_finite) || EP_FAIL(error, EP_NO_ENGINE, "", "its %s is 0",
                                                      ep_thrust_scale(entity) == 0 ? "thrust_scale" : "torque_scale");
}

double ep_impulse_for(const ep_entity *entity, double delta_v)
{
    const ep_class_def *class = entity->class;
    return ep_class_needs_propellant(class) ? propellant_for(entity, delta_v) * class->exhaust_velocity
                                            : ep_entity_dry_mass(entity) * delta_v;
}

/// Seconds of full thrust for this change of speed.
static double burn_duration(const ep_entity *entity, double delta_v)
{
    return ep_impulse_for(entity, delta_v) / ep_entity_thrust(entity).z;
}

/// The tick that lies `seconds` before `due`, or the first tick.
static int64_t tick_before(const ep_state *state, ep_instant due, double seconds)
{
    double ticks = floor(seconds * ep_state_hz(state) - due.fraction + 0.5);
    return ticks < (double)due.tick ? due.tick - (int64_t)ep_max(ticks, 0) : 0;
}

double ep_burn_notice(const ep_entity *entity)
{
    ep_vec3 angular_acceleration = ep_entity_angular_acceleration(entity);
    return 8 + 6 / sqrt(ep_min(angular_acceleration.x, ep_min(angular_acceleration.y, angular_acceleration.z)));
}

/// A finite burn is centred on its trigger.
static ep_instant preparation_for(const ep_state *state, const ep_entity *entity, const ep_maneuver *maneuver)
{
    double lead = ep_burn_notice(entity) + burn_duration(entity, ep_length(maneuver->delta_v)) / 2;
    return ep_at_tick(tick_before(state, maneuver->due, lead));
}

static bool is_flown(const ep_maneuver *maneuver)
{
    return maneuver->is_finite && !ep_is_zero(maneuver->delta_v);
}

static ep_instant time_to_act(const ep_state *state, const ep_entity *entity, const ep_maneuver *maneuver)
{
    // A ship that cannot fly it has until it is due to be mended.
    if (!is_flown(maneuver) || maneuver->due.tick == EP_NEVER || !ep_is_in_space(entity) || is_disabled(entity, true)) {
        return maneuver->due;
    }
    // There is one engine, so a finite burn waits for the one before it.
    return entity->cold->burn.maneuver != 0 ? EP_NEVER_INSTANT : preparation_for(state, entity, maneuver);
}

ep_maneuver *ep_next_maneuver(const ep_state *state, const ep_entity *entity, ep_instant *when)
{
    ep_maneuver *next = NULL;
    *when = EP_NEVER_INSTANT;
    EP_EACH (maneuver, &entity->maneuvers) {
        ep_instant at = time_to_act(state, entity, maneuver);
        if (ep_instant_before(at, *when)) {
            *when = at;
            next = maneuver;
        }
    }
    return next;
}

/// The maneuver's change of velocity in the frame's axes, at a point of the course.
static bool delta_v_at(const ep_entity *entity, const ep_maneuver *maneuver, ep_point point, ep_vec3 *delta_v,
                       ep_error *error)
{
    *delta_v = maneuver->delta_v;
    if (!maneuver->is_orbital) {
        return true;
    }
    ep_vec3 prograde = ep_length(point.velocity) > 1e-9 ? ep_unit(point.velocity) : EP_ZERO;
    ep_vec3 across = ep_centre_of(entity->course.frame) ? ep_cross(ep_unit(point.position), prograde) : EP_ZERO;
    ep_vec3 normal = ep_length(across) > 1e-12 ? ep_unit(across) : EP_ZERO;
    ep_vec3 parts = maneuver->delta_v;
    if (ep_is_zero(prograde) && !ep_is_zero(parts)) {
        return EP_FAIL(error, EP_NO_DIRECTION, "", "a ship at rest has no prograde; give a vector instead");
    }
    if (ep_is_zero(normal) && (parts.y != 0 || parts.z != 0)) {
        return EP_FAIL(error, EP_NO_DIRECTION, "", "a straight path has no normal or radial; give a vector instead");
    }
    *delta_v = ep_add_scaled(ep_combine(prograde, parts.x, normal, parts.y), ep_cross(prograde, normal), parts.z);
    return true;
}

static bool check_firing(const ep_entity *entity, const ep_maneuver *maneuver, ep_point point, ep_vec3 *delta_v,
                         ep_error *error)
{
    if (!ep_is_in_space(entity)) {
        return EP_FAIL(error, EP_ON_THE_GROUND, "", "it is %s, and a burn needs it to be in flight",
                       ep_motion_name(entity->motion));
    }
    return ep_check_engines(entity, maneuver->is_finite, error) &&
           delta_v_at(entity, maneuver, point, delta_v, error) &&
           ep_check_propellant(entity, ep_length(*delta_v), error) &&
           (ep_length(ep_add(point.velocity, *delta_v)) <= EP_MAX_SPEED ||
            EP_FAIL(error, EP_LIMIT_EXCEEDED, "", "it would leave the ship faster than light"));
}

static void apply_impulse(ep_state *state, ep_entity *entity, ep_id id, ep_instant at, ep_point point, ep_vec3 delta_v)
{
    entity->propellant = ep_max(entity->propellant - propellant_for(entity, ep_length(delta_v)), 0);
    point.velocity = ep_add(point.velocity, delta_v);
    ep_set_course(state, entity, entity->motion, entity->course.frame, at, point);
    ep_event *event = ep_raise(state, EP_EVENT_BURN, entity, at);
    event->maneuver = id;
    event->delta_v = delta_v;
}

static void begin_burn(ep_state *state, ep_entity *entity, ep_maneuver *maneuver, ep_instant at, ep_vec3 delta_v)
{
    double size = ep_length(delta_v);
    int64_t ignition = tick_before(state, maneuver->due, burn_duration(entity, size) / 2);
    ep_unlock(state, entity, at);
    ep_edit_cold(entity)->burn =
        (ep_burn){.maneuver = maneuver->id, .direction = ep_unit(delta_v), .remaining = size, .ignition = ignition};
    maneuver->due = EP_NEVER_INSTANT;
    ep_mark_dirty(state, entity);
}

void ep_fire(ep_state *state, ep_entity *entity, ep_maneuver *maneuver, ep_instant at)
{
    if (!is_flown(maneuver) || maneuver->due.tick == EP_NEVER || ep_instant_before(maneuver->due, at)) {
        maneuver->due = at;
    }
    ep_point point = ep_point_at(state, entity, maneuver->due);
    ep_vec3 delta_v = EP_ZERO;
    ep_error error;
    if (!check_firing(entity, maneuver, point, &delta_v, &error)) {
        raise_failure(state, entity, maneuver->id, at, &error);
    } else if (is_flown(maneuver) && entity->cold->burn.maneuver == 0) {
        begin_burn(state, entity, maneuver, at, delta_v);
        return;
    } else if (is_flown(maneuver)) {
        return; // It is now overdue, and follows the burn that is under way.
    } else {
        apply_impulse(state, entity, maneuver->id, at, point, delta_v);
    }
    ep_drop_maneuver(state, entity, maneuver, at);
}

void ep_fire_due(ep_state *state, ep_entity *entity)
{
    ep_instant when;
    for (ep_maneuver *next = ep_next_maneuver(state, entity, &when); !ep_instant_before(ep_now(state), when);
         next = ep_next_maneuver(state, entity, &when)) {
        ep_fire(state, entity, next, ep_now(state));
    }
}

void ep_end_burn(ep_state *state, ep_entity *entity, const ep_error *failure)
{
    assert(ep_entity_maneuver(entity, entity->cold->burn.maneuver) != NULL);
    ep_maneuver *maneuver = ep_entity_maneuver(entity, entity->cold->burn.maneuver);
    if (failure != NULL) {
        raise_failure(state, entity, maneuver->id, ep_now(state), failure);
    } else {
        ep_event *event = ep_raise(state, EP_EVENT_BURN, entity, ep_now(state));
        event->maneuver = maneuver->id;
        event->delta_v = ep_scale(entity->cold->burn.direction, ep_length(maneuver->delta_v));
    }
    ep_drop_maneuver(state, entity, maneuver, ep_now(state));
}
