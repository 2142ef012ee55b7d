#include "sim/query/rewind.h"

#include "sim/base/error.h"
#include "sim/commands/weapons.h"
#include "sim/query/armament.h"
#include "sim/query/ray.h"
#include "sim/state/weapons.h"

static bool still_exists(const void *context, const ep_hitboxes *set, const ep_hitbox *box)
{
    (void)context;
    return ep_entities_get(&set->state->entities, box->id) != NULL;
}

/// The shooter's pose as their screen had it, in the frame that the ray is then placed in. A player's own walking is
/// not rewound, but whatever carries them is. So is an orbit, along which all that is near has moved as far.
static bool place_shooter(const ep_past *past, const ep_muzzle *muzzle, bool is_predicted, ep_pose *pose,
                          ep_framed_ray *ray)
{
    const ep_entity *shooter = muzzle->entity;
    *pose = ep_pose_now(past->set->state, shooter);
    if (ep_is_in_space(shooter)) {
        size_t index = ep_find_hitbox(past->set, shooter->id);
        if (index == EP_NO_HITBOX) {
            return false;
        }
        bool turns_at_once =
            ep_is_character(shooter) || (is_predicted && ep_weapon_of(shooter, muzzle->weapon)->seat == EP_NO_MOUNT);
        ep_pose then = ep_hitbox_pose(past->set, index, past->ago);
        pose->position = then.position;
        pose->orientation = turns_at_once ? pose->orientation : then.orientation;
    }
    return ep_place_past_ray(past, shooter->course.frame, ray);
}

bool ep_judge_beam(const ep_pose_history *history, ep_world *world, const ep_weapon_fire *fire, bool is_predicted,
                   ep_verdict *verdict)
{
    ep_muzzle muzzle;
    ep_past past;
    ep_pose pose;
    ep_framed_ray ray;
    ep_enter(world);
    if (fire->seen_at == NULL || *fire->seen_at >= ep_world_time(world) || ep_flight_time(world, fire) > 0 ||
        !ep_find_muzzle(world, fire, &muzzle, &(ep_error){0}) ||
        !ep_find_past(history, world, muzzle.entity->course.frame, *fire->seen_at, &past) ||
        !place_shooter(&past, &muzzle, is_predicted, &pose, &ray)) {
        return false;
    }
    ray.origin = ep_add(pose.position, ep_rotate(pose.orientation, muzzle.position));
    ray.direction = ep_rotate(pose.orientation, muzzle.direction);
    ray.range = ep_weapon_of(muzzle.entity, muzzle.weapon)->range;
    if (!ep_is_recorded(&past, &ray)) {
        return false;
    }
    ep_sweep_rules rules = ep_beam_rules(&muzzle);
    rules.is_solid = still_exists;
    ep_strike strike = ep_cast_through(past.set, &ray, past.ago, rules);
    *verdict = (ep_verdict){.outcome.distance = ep_min(strike.fraction, 1) * ray.range};
    if (!isfinite(strike.fraction)) {
        return true;
    }
    verdict->outcome.point = strike.point;
    verdict->outcome.normal = strike.normal;
    verdict->outcome.part = strike.part;
    if (strike.victim != 0) {
        verdict->victim = ep_id_as_text(strike.victim);
        verdict->outcome.entity = verdict->victim.text;
    } else {
        verdict->outcome.ground = memcpy(verdict->ground, strike.ground->inertial.id, sizeof verdict->ground);
    }
    return true;
}

bool ep_cast_past_ray(const ep_pose_history *history, ep_world *world, const ep_ray_query *query, double *time,
                      ep_ray_hit *hit, ep_error *error)
{
    ep_checked_ray checked;
    ep_past past;
    ep_ray_query through = *query;
    through.through_frames = true;
    if (!ep_check_ray(world, &through, &checked, error)) {
        return false;
    }
    bool is_recent = *time * ep_world_tick_hz(world) > (double)history->tick &&
                     history->next_tick > world->state.tick && history->records.count > 0;
    if (*time >= ep_world_time(world) || is_recent || ep_rewind_bound(world) == 0) {
        *time = ep_world_time(world);
        return ep_world_cast_ray(world, &through, hit, error);
    }
    if (!ep_find_past(history, world, checked.frame, *time, &past) ||
        !ep_place_past_ray(&past, checked.frame, &checked.ray) || !ep_is_recorded(&past, &checked.ray)) {
        return EP_FAIL(error, EP_TIME_PASSED, "time",
                       "no poses were kept along that ray; they are kept in range of a player's beams, or within %g m "
                       "of each player if the world sets players.max_rewind",
                       EP_UNARMED_RECORD_RADIUS);
    }
    *time = ep_instant_seconds(past.at, ep_world_tick_hz(world));
    *hit = ep_answer_ray(past.set, &checked, past.ago);
    return true;
}
