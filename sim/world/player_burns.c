#include "sim/world/player_burns.h"

#include "sim/base/error.h"
#include "sim/rules/maneuver.h"

/// A maneuver as it would be queued.
typedef struct proposal {
    ep_id replaces; ///< Or 0.
    double delta_v;
    double paid; ///< The impulse that it replaces.
    bool is_finite;
    const double *time; ///< NULL unless it is given one.
} proposal;

static double size_of(const ep_delta_v *delta_v)
{
    return ep_length(delta_v->vector != NULL ? *delta_v->vector
                                             : (ep_vec3){delta_v->prograde, delta_v->normal, delta_v->radial});
}

static bool check_impulse(const ep_players_def *rules, const ep_entity *entity, double delta_v, ep_error *error)
{
    const ep_class_def *class = entity->class;
    if (rules->finite_burns) {
        return EP_FAIL(error, EP_FORBIDDEN, "finite", "in this world a player's burn must be finite");
    }
    if (rules->max_delta_v > 0 && delta_v > rules->max_delta_v) {
        return EP_FAIL(error, EP_FORBIDDEN, "delta_v", "in this world a player's impulse is at most %.6g m/s",
                       rules->max_delta_v);
    }
    if (ep_is_zero(class->thrust)) {
        return EP_FAIL(error, EP_NO_ENGINE, "entity", "a %s has no engine", class->name);
    }
    return ep_check_engines(entity, false, error) || EP_WITHIN(error, "entity");
}

/// Where there is propellant, the rocket equation bounds impulses. Elsewhere they are paid for in seconds of thrust, of
/// which only so many can be saved up. Sets the time by which this one will have been.
static bool check_credit(const ep_world *world, const ep_entity *entity, double delta_v, double *paid_at,
                         ep_error *error)
{
    if (ep_class_needs_propellant(entity->class) || delta_v <= 0) {
        return true;
    }
    int most_seconds = ep_is_hull(entity) ? EP_MAX_HULL_IMPULSE_SECONDS : EP_MAX_JETPACK_IMPULSE_SECONDS;
    double acceleration = ep_largest(ep_entity_thrust(entity)) / ep_entity_mass(entity);
    double owed = ep_max(*paid_at - ep_world_time(world), 0);
    *paid_at = ep_world_time(world) + owed + delta_v / acceleration;
    return delta_v <= (most_seconds - owed) * acceleration ||
           EP_FAIL(error, EP_NO_ENGINE, "delta_v",
                   "impulses are at most what the engine gives in %d s, of which %.6g m/s are left; wait, or make the "
                   "burn finite",
                   most_seconds, ep_max(most_seconds - owed, 0) * acceleration);
}

/// Each burn raises an event for all who watch, so many at one moment would hold up the tick.
static bool check_room(const ep_entity *entity, proposal burn, ep_error *error)
{
    if (burn.replaces == 0 && entity->maneuvers.count >= EP_MAX_PLAYER_MANEUVERS) {
        return EP_FAIL(error, EP_LIMIT_EXCEEDED, "", "a player may queue at most %d maneuvers for an entity",
                       EP_MAX_PLAYER_MANEUVERS);
    }
    int beside = 0;
    EP_EACH (queued, &entity->maneuvers) {
        beside += burn.time != NULL && queued->id != burn.replaces && queued->armed.kind == EP_BY_TIME &&
                  fabs(queued->armed.value - *burn.time) < 1;
    }
    return beside < EP_MAX_PLAYER_MANEUVERS_AT_ONCE ||
           EP_FAIL(error, EP_LIMIT_EXCEEDED, "trigger.time", "%d maneuvers are already timed within a second of that",
                   EP_MAX_PLAYER_MANEUVERS_AT_ONCE);
}

static proposal edited(const ep_maneuver *queued, const ep_maneuver_edit *edit)
{
    return (proposal){
        .replaces = queued->id,
        .delta_v = edit->delta_v != NULL ? size_of(edit->delta_v) : ep_length(queued->delta_v),
        .paid = queued->is_finite ? 0 : ep_length(queued->delta_v),
        .is_finite = edit->finite != NULL ? *edit->finite : queued->is_finite,
        .time = edit->trigger != NULL ? edit->trigger->time : NULL,
    };
}

bool ep_check_player_burn(const ep_world *world, const ep_entity *entity, const ep_command *command, double *paid_at,
                          ep_error *error)
{
    proposal burn;
    if (command->method == EP_MANEUVER_ADD) {
        const ep_maneuver_add *add = &command->params.maneuver_add;
        burn = (proposal){.delta_v = size_of(&add->delta_v), .is_finite = add->finite, .time = add->trigger.time};
    } else {
        const ep_maneuver *queued = ep_entity_maneuver(entity, command->params.maneuver_edit.id);
        if (queued == NULL) {
            return true; // The command itself says so.
        }
        burn = edited(queued, &command->params.maneuver_edit);
    }
    return (burn.is_finite || (check_impulse(&world->definition.players, entity, burn.delta_v, error) &&
                               check_credit(world, entity, burn.delta_v - burn.paid, paid_at, error))) &&
           check_room(entity, burn, error);
}
