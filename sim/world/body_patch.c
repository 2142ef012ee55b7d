// The command that adds a body. Its siblings move in memory, so it rebuilds the whole world.
#include "sim/base/error.h"
#include "sim/base/text.h"
#include "sim/world/commands.h"
#include "sim/world/install.h"
#include "sim/world/patches.h"
#include "sim/world/rebuild.h"
#include "sim/world/transaction.h"
#include "sim/world/world_schema.h"

#include <string.h>

/// A copy of a list with room for one more item.
static void *extended(ep_arena *arena, const void *items, size_t count, size_t size)
{
    void *copy = ep_arena_allocate(arena, (count + 1) * size);
    return count > 0 ? memcpy(copy, items, count * size) : copy;
}

/// The way to one body in a copy of the definition.
typedef struct draft {
    ep_world_def def;
    ep_arena arena;
    ep_body_def *children;
    size_t *child_count;
    int depth; ///< Lists on the way.
} draft;

/// Copies each list from the systems down to the body's children.
static void open_way(draft *copy, const ep_body *body)
{
    const ep_body_def **children;
    if (body->parent == NULL) {
        ep_system_def *system = extended(&copy->arena, copy->def.systems, copy->def.system_count, sizeof *system);
        copy->def.systems = system;
        while (strcmp(system->id, ep_text_after(body->inertial.id, "s:")) != 0) {
            system++;
        }
        copy->child_count = &system->body_count;
        children = &system->bodies;
    } else {
        open_way(copy, body->parent);
        ep_body_def *own = &copy->children[body - body->parent->children];
        copy->child_count = &own->body_count;
        children = &own->bodies;
    }
    *children = copy->children = extended(&copy->arena, *children, *copy->child_count, sizeof **children);
    copy->depth++;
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

static void undo_body(ep_world *world, const void *before)
{
    bool works = ep_rebuild(world, before, &(ep_error){0});
    assert(works);
    ep_note_patch(world, EP_BODY_ADD, "");
}

bool ep_apply_body_add(ep_world *world, const ep_command *command, ep_id *created, ep_error *error)
{
    *created = 0;
    const ep_body_add *add = &command->params.body_add;
    const ep_body *parent = ep_find_body(&world->directory, add->parent, "parent", error);
    if (parent != NULL && ep_is_generated(parent)) {
        return EP_INVALID(error, "parent", "%s is generated, and a body can be added only to an authored system",
                          ep_body_label(parent));
    }
    if (parent == NULL || !(check_names(world, add->body, error) || EP_WITHIN(error, "body"))) {
        return false;
    }
    draft copy = {.def = world->definition};
    open_way(&copy, parent);
    copy.children[(*copy.child_count)++] = *add->body;
    const void *before = ep_keep_for_undo(world, &ep_world_schema, &world->definition);
    bool works = ep_rebuild(world, &copy.def, error) || ep_blame_patch(error, "body", copy.depth + 1);
    if (works) {
        ep_begin_patch(world, undo_body, before);
        ep_finish_patch(world, EP_BODY_ADD, "");
    }
    ep_arena_free(&copy.arena);
    return works;
}
