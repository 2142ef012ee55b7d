#include "sim/state/validate.h"
#include "sim/state/autopilot.h"

/// A conic's arithmetic multiplies six such numbers together, which must not overflow.
static const double HUGE_NUMBER = 1e40;

static bool is_within(ep_vec3 vector, double limit)
{
    return ep_largest(vector) <= limit;
}

static bool is_between(double value, double low, double high)
{
    return value >= low && value <= high;
}

static bool is_by(ep_instant at, int64_t tick)
{
    return at.fraction >= 0 && at.fraction < 1 && !ep_instant_before(ep_at_tick(tick), at);
}

static bool has_sound_motion(const ep_entity *entity, int64_t now)
{
    ep_quat q = entity->attitude.orientation;
    return is_by(entity->course.epoch, now) && is_by(entity->attitude_epoch, now) &&
           is_within(entity->course.point.position, HUGE_NUMBER) &&
           is_within(entity->course.point.velocity, HUGE_NUMBER) &&
           is_within(entity->attitude.angular_velocity, HUGE_NUMBER) &&
           is_between(q.w * q.w + q.x * q.x + q.y * q.y + q.z * q.z, 0.5, 2);
}

static bool is_scale(double scale)
{
    return scale == 0 || is_between(scale, EP_MIN_ENGINE_SCALE, EP_MAX_ENGINE_SCALE);
}

static bool has_sound_controls(const ep_entity *entity)
{
    return is_within(entity->thrust, 1) && is_within(entity->torque, 1) && is_within(entity->cold->walk.move, 1) &&
           is_between(entity->cold->walk.pitch_deg, -90, 90) && is_between(entity->propellant, 0, HUGE_NUMBER) &&
           is_between(entity->cold->extra_mass, 0, HUGE_NUMBER) && is_scale(ep_thrust_scale(entity)) &&
           is_scale(ep_torque_scale(entity));
}

static bool has_sound_queue(const ep_entity *entity, int64_t last_tick)
{
    ep_id previous = 0;
    EP_EACH (maneuver, &entity->maneuvers) {
        if (maneuver->id <= previous || !is_within(maneuver->delta_v, EP_MAX_SPEED) ||
            fabs(maneuver->armed.value) > HUGE_NUMBER ||
            !(is_by(maneuver->due, last_tick) || ep_instant_equal(maneuver->due, EP_NEVER_INSTANT))) {
            return false;
        }
        previous = maneuver->id;
    }
    const ep_burn *burn = &entity->cold->burn;
    return (burn->maneuver == 0 || ep_entity_maneuver(entity, burn->maneuver) != NULL) &&
           is_within(burn->direction, 2) && fabs(burn->remaining) <= HUGE_NUMBER && burn->ignition <= last_tick;
}

/// A part at a stop needs no pose of its own.
static bool has_sound_move(const ep_part_state *part, int64_t now)
{
    ep_quat q = part->orientation;
    return part->phase == EP_PART_AT_STOP ||
           (part->since <= now && (part->phase != EP_PART_MOVING || part->ticks >= 1) &&
            is_within(part->position, EP_MAX_DISTANCE) &&
            is_between(q.w * q.w + q.x * q.x + q.y * q.y + q.z * q.z, 0.5, 2));
}

static bool has_sound_parts(const ep_entity *entity, int64_t now)
{
    size_t lowest = 0;
    EP_EACH (part, &entity->cold->parts) {
        if (part->part < lowest || part->part >= ep_parts_of(entity->class).count ||
            part->stop >= entity->class->interior->parts[part->part].stop_count || !has_sound_move(part, now)) {
            return false;
        }
        lowest = part->part + 1;
    }
    return true;
}

static bool has_sound_weapons(const ep_entity *entity)
{
    EP_EACH (weapon, &entity->cold->weapons) {
        if (!(weapon->ready.fraction >= 0 && weapon->ready.fraction < 1) ||
            (weapon->ready.tick == EP_NEVER && weapon->ready.fraction > 0) ||
            !(ep_is_zero(weapon->aim) || is_between(ep_length(weapon->aim), 0.5, 2))) {
            return false;
        }
    }
    return entity->cold->weapons.count <= entity->class->weapon_count;
}

static bool has_sound_contacts(const ep_entity *entity, int64_t now)
{
    EP_EACH (contact, &entity->cold->contacts) {
        if (!is_within(contact->anchor, HUGE_NUMBER) || !is_within(contact->impulse, HUGE_NUMBER * HUGE_NUMBER)) {
            return false;
        }
    }
    return entity->cold->last_hit_tick <= now;
}

static bool has_sound_autopilot(const ep_entity *entity, int64_t now)
{
    const ep_autopilot *pilot = entity->cold->autopilot;
    return pilot == NULL || (ep_autopilot_is_valid(pilot) && pilot->track.tick <= now);
}

bool ep_entity_is_valid(const ep_entity *entity, int64_t now, int tick_hz)
{
    return has_sound_motion(entity, now) && has_sound_controls(entity) &&
           has_sound_queue(entity, ep_last_tick(tick_hz)) && has_sound_contacts(entity, now) &&
           has_sound_weapons(entity) && has_sound_parts(entity, now) && has_sound_autopilot(entity, now);
}
