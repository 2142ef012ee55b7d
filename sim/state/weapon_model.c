#include "sim/state/weapon_model.h"

#include "epicycle/limits.h"
#include "sim/base/error.h"
#include "sim/state/class.h"
#include "sim/state/colliders.h"

static const double DEFAULT_RANGE = 1000;
static const double DEFAULT_INTERVAL = 0.1;
static const double DEFAULT_MASS = 0.02;

static bool make_weapon(const ep_class_def *class, const ep_weapon_def *def, ep_weapon_model *weapon, ep_error *error)
{
    ep_vec3 edge = ep_rotate(ep_turn_deg(EP_UP, def->arc_deg != NULL ? *def->arc_deg : 180), EP_FORWARD);
    *weapon = (ep_weapon_model){.rest = ep_rotation_of(def->rotation_deg),
                                .range = def->range > 0 ? def->range : DEFAULT_RANGE,
                                .interval = def->interval > 0 ? def->interval : DEFAULT_INTERVAL,
                                .mass = def->mass != NULL ? *def->mass + 0 : DEFAULT_MASS,
                                .arc_cosine = -edge.z,
                                .arc_sine = -edge.x,
                                .seat = EP_NO_MOUNT,
                                .part = EP_NO_MOUNT};
    if (class->kind == EP_CLASS_CHARACTER && !ep_is_zero(def->rotation_deg)) {
        return EP_INVALID(error, "rotation_deg", "a character's weapon points the way that it looks");
    }
    if (!ep_is_beam(def) && weapon->range / def->speed > EP_MAX_SHOT_SECONDS) {
        return EP_FAIL(error, EP_LIMIT_EXCEEDED, "range",
                       "a shot flies for at most %d s, which at this speed is %.6g m", EP_MAX_SHOT_SECONDS,
                       EP_MAX_SHOT_SECONDS * def->speed);
    }
    return (def->seat == NULL || ep_find_part(class, ep_seats_of(class), def->seat, "seat", &weapon->seat, error)) &&
           (def->part == NULL || ep_find_part(class, ep_parts_of(class), def->part, "part", &weapon->part, error));
}

const ep_weapon_model *ep_weapon_models_make(const ep_class_def *def, ep_arena *arena, ep_error *error)
{
    if (def->kind == EP_CLASS_PROP && def->weapon_count > 0) {
        ep_error_set(error, EP_INVALID_PARAMS, "weapons", "only a hull, a structure or a character has them");
        return NULL;
    }
    ep_weapon_model *weapons = ep_arena_allocate(arena, def->weapon_count * sizeof *weapons);
    for (size_t i = 0; i < def->weapon_count; i++) {
        if (!make_weapon(def, &def->weapons[i], &weapons[i], error)) {
            ep_error_nest(error, "weapons[%zu]", i);
            return NULL;
        }
    }
    return ep_check_part_names(ep_weapons_of(def), error) ? weapons : NULL;
}

bool ep_is_turret_part(const ep_class_def *def, const char *part)
{
    for (size_t i = 0; i < def->weapon_count; i++) {
        if (def->weapons[i].part != NULL && strcmp(def->weapons[i].part, part) == 0) {
            return true;
        }
    }
    return false;
}
