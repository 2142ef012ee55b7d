// The commands that change a world's definition.
#include "sim/world/patches.h"
#include "sim/base/error.h"
#include "sim/base/text.h"
#include "sim/rules/physics_step.h"
#include "sim/world/rebuild.h"

#include <inttypes.h>
#include <string.h>

/// A copy of a list with room for one more item.
static void *extended(ep_arena *arena, const void *items, size_t count, size_t size)
{
    void *copy = ep_arena_allocate(arena, (count + 1) * size);
    return count > 0 ? memcpy(copy, items, count * size) : copy;
}

/// Rebuilds, and makes an error's path start at the command's own `key` rather than at the list that holds it.
static bool redefine(ep_world *world, const ep_world_def *def, const ep_command *command, const char *key, int depth,
                     ep_error *error)
{
    if (ep_rebuild(world, def, command->method, error)) {
        return true;
    }
    const char *rest = error->path;
    for (; depth > 0 && strchr(rest, ']') != NULL; depth--) {
        rest = strchr(rest, ']') + 1;
    }
    ep_error_set(error, error->reason, rest + (*rest == '.'), "%s", error->message);
    return EP_WITHIN(error, "%s", key);
}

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

static bool check_retuning(const ep_state *state, const ep_class_def *old, const ep_class_def *class, ep_error *error)
{
    EP_EACH (entry, &state->entities.entries) {
        const char *objection = entry->entity != NULL ? objection_of(entry->entity, old, class) : NULL;
        if (objection != NULL) {
            return EP_FAIL(error, EP_WRONG_STATE, "class", "entity %" PRIu64 " %s", entry->id, objection);
        }
    }
    return true;
}

/// Each entity of the class keeps what still fits it, and whatever could be touching one wakes.
static void refit(ep_state *state, const ep_class_def *class)
{
    EP_EACH (entry, &state->entities.entries) {
        ep_entity *entity = entry->entity;
        const ep_entity *host = ep_host_of(entity->course.frame);
        if (entity->class == class) {
            entity->propellant = ep_min(entity->propellant, class->propellant);
            ep_edit_cold(entity)->open_doors &= ((uint64_t)1 << ep_doors_of(class).count) - 1;
            ep_mark_dirty(state, entity);
            ep_schedule_now(state, entity);
            ep_wake_around(state, entity);
        }
        if (entity->class == class || (host != NULL && host->class == class)) {
            ep_wake(state, entity);
        }
    }
}

bool ep_apply_class_set(ep_world *world, const ep_command *command, ep_id *created, ep_error *error)
{
    *created = 0;
    ep_arena arena = {0};
    ep_world_def def = world->definition;
    ep_class_def *classes = extended(&arena, def.classes, def.class_count, sizeof *classes);
    ep_class_def class = *command->params.class_set.class_def;
    ep_schema_adopt(&ep_class_schema, &class, &arena);
    size_t index = 0;
    while (index < def.class_count && strcmp(classes[index].name, class.name) != 0) {
        index++;
    }
    const ep_class_def *old = ep_map_get(&world->classes, class.name);
    bool works = (ep_class_complete(&class, &arena, error) || EP_WITHIN(error, "class")) &&
                 (old == NULL || check_retuning(&world->state, old, &class, error));
    classes[index] = class;
    def.classes = classes;
    def.class_count += index == def.class_count;
    works = works && redefine(world, &def, command, "class", 1, error);
    if (works) {
        refit(&world->state, ep_map_get(&world->classes, class.name));
    }
    ep_arena_free(&arena);
    return works;
}

/// The way to one body in a copy of the definition.
typedef struct draft {
    ep_world_def def;
    ep_arena arena;
    ep_body_def *body; ///< NULL for a star.
    ep_body_def *children;
    size_t *child_count;
    int depth; ///< Lists on the way.
} draft;

/// Copies each list from the systems down to the body's children. False if its system is not authored.
static bool open_way(draft *copy, const ep_body *body)
{
    const ep_body_def **children;
    if (body->parent == NULL) {
        ep_system_def *systems = extended(&copy->arena, copy->def.systems, copy->def.system_count, sizeof *systems);
        ep_system_def *system = systems;
        while (system < systems + copy->def.system_count && strcmp(system->id, body->inertial.id + 2) != 0) {
            system++;
        }
        copy->def.systems = systems;
        copy->child_count = &system->body_count;
        children = &system->bodies;
        if (system->id == NULL) {
            return false;
        }
    } else if (open_way(copy, body->parent)) {
        copy->body = &copy->children[body - body->parent->children];
        copy->child_count = &copy->body->body_count;
        children = &copy->body->bodies;
    } else {
        return false;
    }
    *children = copy->children = extended(&copy->arena, *children, *copy->child_count, sizeof **children);
    copy->depth++;
    return true;
}

static bool open_draft(draft *copy, const ep_body *body, const char *key, ep_error *error)
{
    return body != NULL &&
           (open_way(copy, body) ||
            EP_INVALID(error, key, "%s is generated, and only an authored body can be patched", ep_body_label(body)));
}

bool ep_apply_pad_set(ep_world *world, const ep_command *command, ep_id *created, ep_error *error)
{
    *created = 0;
    const ep_pad_def *pad = command->params.pad_set.pad;
    draft copy = {.def = world->definition};
    bool works = open_draft(&copy, ep_find_solid_body(&world->directory, command->params.pad_set.body, "body", error),
                            "body", error);
    if (works) {
        ep_pad_def *pads = extended(&copy.arena, copy.body->pads, copy.body->pad_count, sizeof *pads);
        size_t index = 0;
        while (index < copy.body->pad_count && (pad->name == NULL || pads[index].name == NULL ||
                                                !ep_text_equal_ignoring_case(pads[index].name, pad->name))) {
            index++;
        }
        pads[index] = *pad;
        copy.body->pads = pads;
        copy.body->pad_count += index == copy.body->pad_count;
        works = redefine(world, &copy.def, command, "pad", copy.depth + 1, error);
    }
    ep_arena_free(&copy.arena);
    return works;
}

static bool check_names(const ep_world *world, const ep_body_def *body, ep_error *error)
{
    if (body->name != NULL && ep_map_get(&world->state.entities.by_name, body->name) != NULL) {
        return EP_FAIL(error, EP_NAME_TAKEN, "name", "an entity is already named \"%s\"", body->name);
    }
    for (size_t i = 0; i < body->body_count; i++) {
        if (!check_names(world, &body->bodies[i], error)) {
            return EP_WITHIN(error, "bodies[%zu]", i);
        }
    }
    return true;
}

bool ep_apply_body_add(ep_world *world, const ep_command *command, ep_id *created, ep_error *error)
{
    *created = 0;
    const ep_body_add *add = &command->params.body_add;
    draft copy = {.def = world->definition};
    bool works = open_draft(&copy, ep_find_body(&world->directory, add->parent, "parent", error), "parent", error) &&
                 (check_names(world, add->body, error) || EP_WITHIN(error, "body"));
    if (works) {
        copy.children[(*copy.child_count)++] = *add->body;
        works = redefine(world, &copy.def, command, "body", copy.depth + 1, error);
    }
    ep_arena_free(&copy.arena);
    return works;
}

bool ep_apply_world_set(ep_world *world, const ep_command *command, ep_id *created, ep_error *error)
{
    *created = 0;
    ep_world_def def = world->definition;
    def.players = *command->params.world_set.players;
    return ep_rebuild(world, &def, command->method, error);
}
