// The commands that fire and reload weapons.
#include "sim/commands/weapons.h"

#include "sim/base/error.h"
#include "sim/commands/appliers.h"
#include "sim/commands/character.h"
#include "sim/lookup/privacy.h"
#include "sim/rules/hits.h"
#include "sim/rules/rays.h"
#include "sim/rules/shot_path.h"
#include "sim/rules/turrets.h"
#include "sim/state/weapons.h"

/// Of a cosine: enough for a direction that has been rounded to 16 bits.
static const double ARC_SLACK = 1e-8;
/// Metres short of a wall at which a muzzle that would be through it is held.
static const double STANDOFF = 0.01;

static bool check_readiness(const ep_state *state, const ep_entity *entity, size_t weapon, ep_error *error)
{
    const ep_weapon_def *def = &entity->class->weapons[weapon];
    ep_weapon_state now = ep_weapon_state_of(entity, weapon);
    if (def->ammunition > 0 && now.spent >= def->ammunition) {
        return EP_FAIL(error, EP_WRONG_STATE, "weapon", "\"%s\" has no ammunition left", def->name);
    }
    if (ep_instant_before(ep_now(state), now.ready)) {
        return EP_FAIL(error, EP_TOO_SOON, "weapon", "\"%s\" is not ready for another %.3g s", def->name,
                       ep_seconds_between(ep_now(state), now.ready, ep_state_hz(state)));
    }
    return ep_is_beam(def) || state->shots.count < EP_MAX_SHOTS ||
           EP_FAIL(error, EP_LIMIT_EXCEEDED, "", "a world has at most %d shots in flight", EP_MAX_SHOTS);
}

static bool choose_direction(ep_muzzle *muzzle, const ep_vec3 *wanted, ep_error *error)
{
    const ep_entity *entity = muzzle->entity;
    const ep_weapon_model *model = ep_weapon_of(entity, muzzle->weapon);
    ep_vec3 middle = ep_is_character(entity) ? ep_gaze_of(entity) : ep_rotate(model->rest, EP_FORWARD);
    if (wanted == NULL) {
        muzzle->direction = ep_is_character(entity) ? middle : ep_aim_of(entity, muzzle->weapon);
        return true;
    }
    if (ep_largest(*wanted) < 1e-100) {
        return EP_INVALID(error, "direction", "a zero vector points nowhere");
    }
    muzzle->direction = ep_unit(ep_add(*wanted, EP_ZERO));
    return ep_dot(muzzle->direction, middle) >= model->arc_cosine - ARC_SLACK ||
           EP_FAIL(error, EP_OUT_OF_REACH, "direction", "it is outside the weapon's arc of %.6g degrees",
                   *entity->class->weapons[muzzle->weapon].arc_deg);
}

/// The ray in the entity's own frame.
static ep_framed_ray ray_from(const ep_state *state, const ep_entity *entity, ep_vec3 position, ep_vec3 direction)
{
    ep_pose pose = ep_pose_now(state, entity);
    return (ep_framed_ray){.origin = ep_add(pose.position, ep_rotate(pose.orientation, position)),
                           .direction = ep_rotate(pose.orientation, direction)};
}

/// A character who stands against a wall must not be able to hold a long gun through it.
static ep_vec3 held_back(ep_state *state, const ep_muzzle *muzzle)
{
    ep_shape body = ep_model_of(muzzle->entity->class)->outline.shape;
    ep_vec3 spine = {0, ep_clamp(muzzle->position.y, -body.half.y, body.half.y), 0};
    ep_vec3 reach = ep_sub(muzzle->position, spine);
    if (ep_length(reach) < body.radius / 2) {
        return muzzle->position;
    }
    ep_framed_ray arm = ray_from(state, muzzle->entity, spine, ep_unit(reach));
    arm.range = ep_length(reach) + STANDOFF;
    ep_hitboxes *set = ep_hitboxes_along(state, muzzle->entity->course.frame, &arm);
    double fraction = ep_cast_through(set, &arm, 0, ep_beam_rules(muzzle)).fraction;
    return isfinite(fraction) ? ep_add_scaled(spine, ep_unit(reach), ep_max(fraction * arm.range - STANDOFF, 0))
                              : muzzle->position;
}

bool ep_find_muzzle(ep_world *world, const ep_weapon_fire *fire, ep_muzzle *muzzle, ep_error *error)
{
    ep_entity *entity = muzzle->entity = ep_entities_find(&world->state.entities, fire->entity, "entity", error);
    if (entity == NULL ||
        !ep_find_part(entity->class, ep_weapons_of(entity->class), fire->weapon, "weapon", &muzzle->weapon, error) ||
        !choose_direction(muzzle, fire->direction, error) ||
        !check_readiness(&world->state, entity, muzzle->weapon, error)) {
        return false;
    }
    const ep_weapon_model *model = ep_weapon_of(entity, muzzle->weapon);
    muzzle->position = entity->class->weapons[muzzle->weapon].position;
    if (model->part != EP_NO_MOUNT) {
        ep_vec3 pivot = ep_model_of(entity->class)->parts[model->part].stops[0].position;
        muzzle->position =
            ep_add(pivot, ep_rotate(ep_turret_turn(model, muzzle->direction), ep_sub(muzzle->position, pivot)));
    } else if (ep_is_character(entity)) {
        muzzle->position = held_back(&world->state, muzzle);
    }
    return true;
}

/// Who is taken to have fired, if the command does not say.
static const char *account_behind(const ep_muzzle *muzzle)
{
    const ep_entity *entity = muzzle->entity;
    bool has_seat = ep_weapon_of(entity, muzzle->weapon)->seat != EP_NO_MOUNT;
    const ep_entity *sitter = has_seat ? ep_gunner_of(entity, muzzle->weapon) : ep_pilot_of(entity, NULL);
    return (sitter != NULL && sitter->cold->owner != NULL ? sitter : entity)->cold->owner;
}

/// The interval runs from when the weapon was ready, if that was within the last tick. So it keeps its rate whatever
/// the world's.
static void spend(ep_state *state, const ep_muzzle *muzzle)
{
    const ep_weapon_model *model = ep_weapon_of(muzzle->entity, muzzle->weapon);
    ep_before_change(state, muzzle->entity);
    if (ep_is_turret(model)) {
        ep_aim_turret(state, muzzle->entity, muzzle->weapon, muzzle->direction);
    }
    ep_weapon_state *weapon = ep_edit_weapon(muzzle->entity, muzzle->weapon);
    ep_instant start = ep_instant_ceiling(weapon->ready) == state->tick ? weapon->ready : ep_now(state);
    ep_instant ready = ep_instant_after(start, model->interval, ep_state_hz(state));
    // Rounding must not add a tick to an interval that ends on one.
    ready.fraction = ready.fraction < 1e-6 ? 0 : ready.fraction;
    weapon->ready = ep_instant_before(ep_now(state), ready) ? ready : ep_at_tick(state->tick + 1);
    weapon->spent += muzzle->entity->class->weapons[muzzle->weapon].ammunition > 0;
    ep_mark_dirty(state, muzzle->entity);
}

/// In the entity's frame, moving with the muzzle and then at `speed` along the aim.
static ep_point leaving(const ep_state *state, const ep_muzzle *muzzle, double speed)
{
    ep_pose local =
        ep_pose_of((ep_point){.position = muzzle->position, .velocity = ep_scale(muzzle->direction, speed)});
    return ep_point_of(ep_pose_to_parent(ep_pose_now(state, muzzle->entity), local));
}

static void launch(ep_state *state, const ep_muzzle *muzzle, const char *account)
{
    const ep_weapon_def *def = &muzzle->entity->class->weapons[muzzle->weapon];
    const ep_weapon_model *model = ep_weapon_of(muzzle->entity, muzzle->weapon);
    int hz = ep_state_hz(state);
    ep_shot shot = {.id = ep_take_shot_id(&state->shots, state->undo_log),
                    .shooter = muzzle->entity->id,
                    .expiry = ep_earlier(ep_instant_after(ep_now(state), model->range / def->speed, hz),
                                         ep_at_tick(ep_last_tick(hz))),
                    .course = ep_shot_course_from(state, muzzle->entity->course.frame, ep_now(state),
                                                  leaving(state, muzzle, def->speed)),
                    .mass = model->mass,
                    .weapon = (char *)def->name,
                    .account = (char *)account};
    ep_add_shot(&state->shots, &shot);
    ep_announce_shot(state, EP_EVENT_SHOT, &shot, &shot.course, ep_shot_frame(state, &shot.course));
}

static ep_strike trace_beam(ep_state *state, const ep_muzzle *muzzle)
{
    ep_framed_ray ray = ray_from(state, muzzle->entity, muzzle->position, muzzle->direction);
    ray.range = ep_weapon_of(muzzle->entity, muzzle->weapon)->range;
    ep_hitboxes *set = ep_hitboxes_along(state, muzzle->entity->course.frame, &ray);
    return ep_cast_through(set, &ray, 0, ep_beam_rules(muzzle));
}

static bool read_outcome(ep_world *world, const ep_muzzle *muzzle, const ep_beam_outcome *outcome, ep_strike *strike,
                         ep_error *error)
{
    double range = ep_weapon_of(muzzle->entity, muzzle->weapon)->range;
    *strike = (ep_strike){.fraction =
                              outcome->entity != NULL || outcome->ground != NULL ? outcome->distance / range : INFINITY,
                          .part = outcome->part,
                          .point = outcome->point,
                          .normal = outcome->normal};
    if (!ep_is_beam(&muzzle->entity->class->weapons[muzzle->weapon])) {
        return EP_INVALID(error, "", "only a weapon with no speed has one");
    }
    if (outcome->entity != NULL && outcome->ground != NULL) {
        return EP_INVALID(error, "", "give at most one of \"entity\" and \"ground\"");
    }
    if (outcome->ground != NULL) {
        strike->ground = ep_find_solid_body(&world->directory, outcome->ground, "ground", error);
        return strike->ground != NULL;
    }
    if (outcome->entity != NULL) {
        const ep_entity *victim = ep_entities_find(&world->state.entities, outcome->entity, "entity", error);
        strike->victim = victim != NULL ? victim->id : 0;
        return victim != NULL;
    }
    return true;
}

static void shine(ep_state *state, const ep_muzzle *muzzle, const char *account, const ep_strike *strike)
{
    const ep_entity *shooter = muzzle->entity;
    ep_hit hit = {.shot = ep_take_shot_id(&state->shots, state->undo_log),
                  .shooter = shooter->id,
                  .weapon = shooter->class->weapons[muzzle->weapon].name,
                  .account = account,
                  .at = ep_now(state),
                  .strike = *strike};
    ep_pose start = ep_pose_of(leaving(state, muzzle, 0));
    start.orientation = ep_pose_now(state, shooter).orientation;
    hit.from = ep_leave_volumes(shooter->course.frame, hit.at, &start);
    double range = ep_weapon_of(shooter, muzzle->weapon)->range;
    ep_vec3 direction = ep_rotate(start.orientation, muzzle->direction);
    ep_event *event = ep_raise(state, EP_EVENT_SHOT, shooter, hit.at);
    memcpy(event->frame, hit.from->id, sizeof event->frame);
    event->shot = hit.shot;
    event->weapon = ep_event_text(state, hit.weapon);
    event->position = start.position;
    event->velocity = start.velocity;
    event->other = strike->victim;
    event->point = ep_add_scaled(start.position, direction, ep_min(strike->fraction, 1) * range);
    event->point_if_missed = ep_add_scaled(start.position, direction, range);
    if (isfinite(strike->fraction)) {
        ep_raise_hit(state, &hit);
    }
}

bool ep_apply_fire(ep_world *world, const ep_command *command, ep_id *created, ep_error *error)
{
    const ep_weapon_fire *fire = &command->params.weapon_fire;
    ep_state *state = &world->state;
    ep_muzzle muzzle;
    ep_strike strike;
    *created = 0;
    if (!ep_find_muzzle(world, fire, &muzzle, error)) {
        return false;
    }
    if (fire->outcome != NULL && !read_outcome(world, &muzzle, fire->outcome, &strike, error)) {
        return EP_WITHIN(error, "outcome");
    }
    const char *account = fire->account != NULL ? fire->account : account_behind(&muzzle);
    spend(state, &muzzle);
    if (ep_is_beam(&muzzle.entity->class->weapons[muzzle.weapon])) {
        if (fire->outcome == NULL) {
            strike = trace_beam(state, &muzzle);
        }
        shine(state, &muzzle, account, &strike);
    } else {
        launch(state, &muzzle, account);
    }
    *created = state->shots.made;
    return true;
}

bool ep_apply_reload(ep_world *world, const ep_command *command, ep_id *created, ep_error *error)
{
    const ep_weapon_reload *reload = &command->params.weapon_reload;
    ep_entity *entity = ep_find_to_change(world, reload->entity, "entity", error);
    size_t weapon;
    *created = 0;
    if (entity == NULL ||
        !ep_find_part(entity->class, ep_weapons_of(entity->class), reload->weapon, "weapon", &weapon, error)) {
        return false;
    }
    int full = entity->class->weapons[weapon].ammunition;
    double wanted = reload->ammunition != NULL ? *reload->ammunition : full;
    if (full == 0) {
        return EP_INVALID(error, "weapon", "\"%s\" has no \"ammunition\" in its class, and never runs out",
                          reload->weapon);
    }
    if (wanted > full || wanted != floor(wanted)) {
        return EP_INVALID(error, "ammunition", "it must be a whole number from 0 to %d", full);
    }
    ep_edit_weapon(entity, weapon)->spent = full - (int)wanted;
    ep_mark_dirty(&world->state, entity);
    return true;
}
