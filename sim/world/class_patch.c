// The command that adds a class, or retunes one. It takes time in proportion to the class's entities.
#include "sim/base/error.h"
#include "sim/base/text.h"
#include "sim/rules/physics_step.h"
#include "sim/rules/tick.h"
#include "sim/rules/zones.h"
#include "sim/state/parts.h"
#include "sim/state/weapons.h"
#include "sim/world/commands.h"
#include "sim/world/install.h"
#include "sim/world/patches.h"
#include "sim/world/regrounding.h"
#include "sim/world/transaction.h"

#include <inttypes.h>
#include <string.h>

static bool is_same_port(const ep_class_def *old, const ep_class_def *class, size_t index)
{
    return index < class->port_count && ep_distance(old->ports[index].position, class->ports[index].position) == 0 &&
           ep_distance(old->ports[index].rotation_deg, class->ports[index].rotation_deg) == 0;
}

static bool is_same_seat(const ep_class_def *old, const ep_class_def *class, size_t index)
{
    const ep_seat_def *seat = &old->interior->seats[index];
    return index < ep_seats_of(class).count &&
           ep_distance(seat->position, class->interior->seats[index].position) == 0 &&
           seat->yaw_deg == class->interior->seats[index].yaw_deg;
}

static bool has_finite_maneuver(const ep_entity *entity)
{
    EP_EACH (maneuver, &entity->maneuvers) {
        if (maneuver->is_finite) {
            return true;
        }
    }
    return false;
}

/// Why an entity stands in the way of retuning `old`, or NULL.
static const char *objection_of(const ep_entity *entity, const ep_class_def *old, const ep_class_def *class)
{
    const ep_entity *host = ep_host_of(entity->course.frame);
    bool is_guest = host != NULL && host->class == old;
    if (entity->motion == EP_MOTION_DOCKED &&
        ((is_guest && !is_same_port(old, class, entity->cold->berth)) ||
         (entity->class == old && !is_same_port(old, class, entity->cold->port)))) {
        return "is docked at a port that would move";
    }
    if (entity->motion == EP_MOTION_SEATED && is_guest && !is_same_seat(old, class, entity->cold->berth)) {
        return "is in a seat that would move";
    }
    if (is_guest && old->kind == class->kind && entity->motion != EP_MOTION_DOCKED && ep_is_hull(host) &&
        old->interior != NULL && class->interior == NULL) {
        return "would be left where it cannot be, aboard a hull with no interior";
    }
    if (entity->class != old) {
        return NULL;
    }
    if (old->kind != class->kind) {
        return "is of this class, so its kind must stay";
    }
    bool is_finite = has_finite_maneuver(entity);
    bool steers = is_finite || entity->hold > EP_HOLD_NONE;
    return (steers && !ep_class_can_turn(class)) || (is_finite && class->thrust.z == 0)
               ? "needs its engines for a hold or a finite burn"
               : NULL;
}

/// The entities of a class and all that is in their interiors, by id. The caller frees the list.
static ep_entities affected_by(const ep_class_def *class)
{
    ep_entities affected = {0};
    EP_LIST_EACH (link, &ep_model_of(class)->instances) {
        ep_entity *entity = EP_CONTAINER(link, ep_entity, in_class);
        EP_PUSH(&affected, entity);
        const ep_occupants *aboard =
            entity->interior != NULL ? ep_occupants_of(&entity->interior->frame) : &ep_no_occupants;
        EP_LIST_EACH (member, &aboard->members) {
            if (ep_entity_of(member)->class != class) {
                EP_PUSH(&affected, ep_entity_of(member));
            }
        }
    }
    ep_sort_by_id(&affected);
    return affected;
}

static bool check_retuning(const ep_entities *affected, const ep_class_def *old, const ep_class_def *class,
                           ep_error *error)
{
    EP_EACH (entity, affected) {
        const char *objection = objection_of(*entity, old, class);
        if (objection != NULL) {
            return EP_FAIL(error, EP_WRONG_STATE, "class", "entity %" PRIu64 " %s", (*entity)->id, objection);
        }
    }
    return true;
}

/// It keeps what still fits it, and is placed afresh, since it may have another size or have gained an interior.
static void refit(ep_state *state, ep_entity *entity)
{
    ep_frame *frame = entity->course.frame;
    entity->propellant = ep_min(entity->propellant, entity->class->propellant);
    ep_edit_cold(entity)->open_doors &= ((uint64_t)1 << ep_doors_of(entity->class).count) - 1;
    ep_refit_weapons(entity);
    ep_trim_parts(entity);
    ep_state_lift(state, entity);
    ep_fit_interior(state, entity);
    ep_state_place(state, entity, frame);
    ep_disturb(state, ep_outermost(entity));
    ep_disturb_zones(state, entity);
    ep_mark_dirty(state, entity);
    ep_schedule_now(state, entity);
}

static void undo_retuning(ep_world *world, const void *before)
{
    ep_class_slot made = {0};
    bool is_sound = ep_prepare_class(&made, before, &(ep_error){0});
    assert(is_sound);
    ep_install_class(world, &made);
    ep_note_patch(world, EP_CLASS_SET, made.name);
}

static void retune(ep_world *world, const ep_class_def *class, const ep_class_slot *made, const ep_entities *affected)
{
    ep_state *state = &world->state;
    ep_stances stances = {0};
    ep_begin_patch(world, undo_retuning, ep_keep_for_undo(world, &ep_class_schema, class));
    EP_EACH (entity, affected) {
        ep_before_change(state, *entity);
        if ((*entity)->class == class) {
            ep_note_stance(&stances, state, *entity);
        }
    }
    ep_install_class(world, made);
    EP_EACH (entity, affected) {
        if ((*entity)->class == class) {
            refit(state, *entity);
        }
    }
    ep_regain_stances(&stances, state);
    EP_EACH (entity, affected) {
        if ((*entity)->class == class) {
            ep_wake_around(state, *entity);
        }
        ep_wake(state, *entity);
    }
}

static void undo_addition(ep_world *world, const void *before)
{
    (void)before;
    ep_note_patch(world, EP_CLASS_SET, world->class_defs.items[world->class_defs.count - 1].name);
    ep_uninstall_last_class(world);
}

bool ep_apply_class_set(ep_world *world, const ep_command *command, ep_id *created, ep_error *error)
{
    *created = 0;
    ep_class_slot made = {0};
    if (!ep_prepare_class(&made, command->params.class_set.class_def, error)) {
        return EP_WITHIN(error, "class");
    }
    const ep_class_def *old = ep_map_get(&world->classes, made.name);
    ep_entities affected = old != NULL ? affected_by(old) : (ep_entities){0};
    bool works = old != NULL
                     ? check_retuning(&affected, old, &made.model.def, error)
                     : world->class_defs.count < EP_MAX_CLASSES ||
                           EP_FAIL(error, EP_LIMIT_EXCEEDED, "class", "a world has at most %d classes", EP_MAX_CLASSES);
    if (!works) {
        ep_arena_free(&made.arena);
    } else if (old != NULL) {
        retune(world, old, &made, &affected);
    } else {
        ep_begin_patch(world, undo_addition, NULL);
        ep_install_class(world, &made);
    }
    if (works) {
        ep_finish_patch(world, EP_CLASS_SET, made.name);
    }
    free(affected.items);
    return works;
}
