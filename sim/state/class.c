#include "sim/state/class.h"

#include <string.h>

#include "sim/base/error.h"
#include "sim/base/text.h"
#include "sim/math/vector.h"

static double or_default(double value, double fallback)
{
    return value != 0 ? value : fallback;
}

static bool check_kind(const ep_class_def *def, ep_error *error)
{
    const ep_gait_def *gait = &def->gait;
    bool has_gait = gait->walk_speed + gait->run_speed + gait->jump_speed + gait->step_height > 0;
    if (!ep_class_is_hull(def) && (def->interior != NULL || def->port_count > 0)) {
        return EP_INVALID(error, def->interior != NULL ? "interior" : "ports", "only a hull has that");
    }
    if (!ep_class_is_hull(def) && def->zone_count > 0) {
        return EP_INVALID(error, "zones", "only a hull or a structure has them");
    }
    if (def->kind == EP_CLASS_STRUCTURE && !(ep_is_zero(def->thrust) && ep_is_zero(def->torque) && def->spin == 0)) {
        return EP_INVALID(error, "kind", "a structure never moves, so it has no thrust, torque or spin");
    }
    if (def->points != NULL && (def->kind != EP_CLASS_PROP || def->shape != EP_SHAPE_BOX)) {
        return EP_INVALID(error, "points", "only a class of the kind \"prop\" has them, in place of a shape");
    }
    if (def->kind != EP_CLASS_PROP && def->shape != EP_SHAPE_BOX) {
        return EP_INVALID(error, "shape", "only a class of the kind \"prop\" has a shape to choose");
    }
    return def->kind == EP_CLASS_CHARACTER || !has_gait ||
           EP_INVALID(error, "gait", "only a class of the kind \"character\" has a gait");
}

static bool check_size(const ep_class_def *def, ep_error *error)
{
    ep_vec3 size = def->size;
    if (def->shape == EP_SHAPE_SPHERE && (size.x != size.y || size.x != size.z)) {
        return EP_INVALID(error, "size", "a sphere's three sizes must be the same");
    }
    if ((def->shape == EP_SHAPE_CAPSULE || def->kind == EP_CLASS_CHARACTER) &&
        (size.x != size.z || size.y < size.x + def->gait.step_height)) {
        return EP_INVALID(error, "size", "its length must equal its width, and its height be at least %.10g",
                          size.x + def->gait.step_height);
    }
    // A structure's origin may be at its foot, and its size reach below the ground.
    return def->kind == EP_CLASS_STRUCTURE || def->gear->y >= size.y / 2 ||
           EP_INVALID(error, "gear", "the feet must reach the hull's underside, %.10g m down", size.y / 2);
}

static void fill_defaults(ep_class_def *def, ep_arena *arena)
{
    static const double FRICTION = 0.5;
    bool is_hull = ep_class_is_hull(def);
    bool is_character = def->kind == EP_CLASS_CHARACTER;
    def->mass = or_default(def->mass, def->kind == EP_CLASS_STRUCTURE ? 1e9 : 1000);
    if (ep_is_zero(def->size) && def->point_count > 0) {
        def->size = (ep_vec3){0.01, 0.01, 0.01};
        for (size_t i = 0; i < def->point_count; i++) {
            def->size = ep_most(def->size, ep_scale(ep_sizes_of(def->points[i]), 2));
        }
        def->size = ep_least(def->size, (ep_vec3){1e4, 1e4, 1e4});
    }
    def->size = !ep_is_zero(def->size) ? def->size : is_character ? (ep_vec3){0.6, 1.8, 0.6} : (ep_vec3){2, 2, 2};
    def->drag_area = or_default(def->drag_area, def->size.x * def->size.y);
    def->landing_speed =
        or_default(def->landing_speed, ep_min(is_hull ? 5 : 10, or_default(def->crash_speed, INFINITY)));
    def->crash_speed = or_default(def->crash_speed, is_hull ? 4 * def->landing_speed : ep_max(150, def->landing_speed));
    ep_vec3 corner = ep_scale(def->size, 0.5);
    if (def->gear == NULL) {
        def->gear = ep_arena_copy(arena, &corner, sizeof corner);
    }
    if (def->friction == NULL) {
        def->friction = &FRICTION;
    }
    if (is_character) {
        def->gait.walk_speed = or_default(def->gait.walk_speed, 2);
        def->gait.run_speed = or_default(def->gait.run_speed, 3 * def->gait.walk_speed);
        def->gait.jump_speed = or_default(def->gait.jump_speed, 4);
        def->gait.step_height = or_default(def->gait.step_height, def->size.y / 5);
    }
}

bool ep_class_complete(ep_class_def *def, ep_arena *arena, ep_error *error)
{
    if (!check_kind(def, error)) {
        return false;
    }
    fill_defaults(def, arena);
    if (def->crash_speed < def->landing_speed) {
        return EP_INVALID(error, "crash_speed", "it must be at least the landing speed");
    }
    return check_size(def, error) &&
           (def->propellant == 0 || ep_class_needs_propellant(def) ||
            EP_INVALID(error, "propellant", "a class with propellant needs an \"exhaust_velocity\""));
}

double ep_class_reach(const ep_class_def *def)
{
    return ep_max(ep_length(def->size) / 2, ep_length(*def->gear));
}

static const char *name_at(ep_named_parts parts, size_t index)
{
    const char *name;
    memcpy(&name, (const char *)parts.items + index * parts.size, sizeof name);
    return name;
}

bool ep_find_part(const ep_class_def *def, ep_named_parts parts, const char *name, const char *key, size_t *index,
                  ep_error *error)
{
    ep_suggestion suggestion = {.word = name};
    for (*index = 0; *index < parts.count; (*index)++) {
        if (strcmp(name_at(parts, *index), name) == 0) {
            return true;
        }
        ep_suggest(&suggestion, name_at(parts, *index));
    }
    return EP_INVALID(error, key, "a %s has no %s \"%s\"%s", def->name, parts.noun, name, suggestion.hint);
}

bool ep_find_stop(const ep_class_def *def, const char *part_name, const char *stop_name, size_t *part, size_t *stop,
                  ep_error *error)
{
    return ep_find_part(def, ep_parts_of(def), part_name, "part", part, error) &&
           ep_find_part(def, ep_stops_of(&def->interior->parts[*part]), stop_name, "stop", stop, error);
}

bool ep_check_part_names(ep_named_parts parts, ep_error *error)
{
    for (size_t i = 0; i < parts.count; i++) {
        for (size_t earlier = 0; earlier < i; earlier++) {
            if (strcmp(name_at(parts, earlier), name_at(parts, i)) == 0) {
                ep_error_set(error, EP_NAME_TAKEN, "name", "there is already a %s \"%s\"", parts.noun,
                             name_at(parts, i));
                return EP_WITHIN(error, "%ss[%zu]", parts.noun, i);
            }
        }
    }
    return true;
}
