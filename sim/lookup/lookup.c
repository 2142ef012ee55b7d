// Finding what a command or a query names.
#include <inttypes.h>
#include <string.h>

#include "sim/base/error.h"
#include "sim/base/interior_id.h"
#include "sim/base/text.h"
#include "sim/lookup/lookup.h"

const ep_class_def *ep_world_get_class(const ep_world *world, const char *name, ep_error *error)
{
    const ep_class_def *class = ep_map_get(&world->classes, name);
    if (class == NULL) {
        ep_suggestion suggestion = {.word = name};
        for (size_t i = 0; i < world->definition.class_count; i++) {
            ep_suggest(&suggestion, world->definition.classes[i].name);
        }
        ep_error_set(error, EP_UNKNOWN_CLASS, "class", "no class \"%s\"%s", name, suggestion.hint);
    }
    return class;
}

bool ep_names_interior(const char *reference)
{
    return ep_is_interior_id(reference) ||
           ep_text_equal_ignoring_case(reference + strcspn(reference, "/"), "/interior");
}

ep_frame *ep_frame_named(ep_world *world, const char *reference, const char *key, ep_error *error)
{
    const char *suffix = reference + strcspn(reference, "/");
    const char *id = ep_interior_host_text(reference);
    if (!ep_names_interior(reference)) {
        return ep_find_frame(&world->directory, reference, key, error);
    }
    char name[2 * EP_MAX_NAME_BYTES];
    ep_format(name, sizeof name, "%.*s", (int)(suffix - reference), reference);
    const ep_entity *host = ep_entities_find(&world->state.entities, id != NULL ? id : name, key, error);
    if (host == NULL) {
        ep_error_set(error, EP_UNKNOWN_FRAME, key, "no frame \"%s\": %s", reference, error->message);
    } else if (host->interior == NULL) {
        ep_error_set(error, EP_UNKNOWN_FRAME, key, "no frame \"%s\": a %s has no interior", reference,
                     host->class->name);
    }
    return host != NULL && host->interior != NULL ? &host->interior->frame : NULL;
}

ep_entity *ep_find_to_change(ep_world *world, const char *reference, const char *key, ep_error *error)
{
    ep_entity *entity = ep_entities_find(&world->state.entities, reference, key, error);
    if (entity != NULL) {
        ep_before_change(&world->state, entity);
    }
    return entity;
}

ep_entity *ep_find_kind(ep_world *world, const char *reference, ep_class_kind kind, const char *key, ep_error *error)
{
    ep_entity *entity = ep_find_to_change(world, reference, key, error);
    if (entity != NULL && (kind == EP_CLASS_HULL ? !ep_is_hull(entity) : entity->class->kind != kind)) {
        ep_error_set(error, EP_WRONG_KIND, key, "\"%s\" is a %s, not a %s", reference,
                     ep_class_kind_names[entity->class->kind], ep_class_kind_names[kind]);
        return NULL;
    }
    return entity;
}

bool ep_check_motion(const ep_entity *entity, ep_motion motion, const char *key, ep_error *error)
{
    return entity->motion == motion || EP_FAIL(error, EP_WRONG_STATE, key, "entity %" PRIu64 " is %s, not %s",
                                               entity->id, ep_motion_name(entity->motion), ep_motion_name(motion));
}

bool ep_check_entity_name(const ep_world *world, const char *name, ep_error *error)
{
    if (name == NULL) {
        return true;
    }
    if (!ep_check_name(name, error)) {
        return false;
    }
    if (ep_authored_body(&world->directory, name) != NULL) {
        return EP_FAIL(error, EP_NAME_TAKEN, "name", "\"%s\" is the name of a body", name);
    }
    return ep_entities_lookup(&world->state.entities, name) == NULL ||
           EP_FAIL(error, EP_NAME_TAKEN, "name", "there is already an entity \"%s\"", name);
}

bool ep_check_tanks(const double *propellant, const ep_class_def *class, ep_error *error)
{
    return propellant == NULL || *propellant <= class->propellant ||
           EP_INVALID(error, "propellant", "the tanks of a %s hold %.10g kg", class->name, class->propellant);
}

bool ep_find_target(ep_world *world, const char *reference, const ep_entity *self, ep_target *target, ep_error *error)
{
    *target = (ep_target){.entity = ep_entities_lookup(&world->state.entities, reference)};
    if (target->entity != NULL) {
        return target->entity != self || EP_INVALID(error, "target", "an entity cannot be its own target");
    }
    target->body = ep_find_body(&world->directory, reference, "target", error);
    if (target->body == NULL && error->reason == EP_UNKNOWN_FRAME) {
        ep_suggestion suggestion = {.word = reference};
        ep_suggest_bodies(&world->directory, &suggestion);
        // A misspelt body stays an unknown frame.
        if (suggestion.hint[0] == '\0') {
            ep_suggest_entities(&world->state.entities, &suggestion);
            ep_error_set(error, EP_UNKNOWN_ENTITY, "target", "no entity or body \"%s\"%s", reference, suggestion.hint);
        }
    }
    return target->body != NULL;
}
