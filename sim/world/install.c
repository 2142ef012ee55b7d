#include "sim/world/install.h"

#include "sim/base/text.h"
#include "sim/world/changes.h"
#include "sim/world/commands.h"

#include <string.h>

bool ep_prepare_class(ep_class_slot *made, const ep_class_def *def, ep_error *error)
{
    ep_class_def class = *def;
    ep_schema_adopt(&ep_class_schema, &class, &made->arena);
    const ep_model *model =
        ep_class_complete(&class, &made->arena, error) ? ep_model_make(&class, &made->arena, error) : NULL;
    if (model == NULL) {
        ep_arena_free(&made->arena);
        return false;
    }
    made->model = *model;
    ep_format(made->name, sizeof made->name, "%s", class.name);
    return true;
}

/// Events that have not been taken yet may name the class's parts.
static void release_class(ep_world *world, ep_class_slot *slot)
{
    EP_EACH (event, &world->state.events) {
        event->part = ep_arena_text(&world->arena, event->part);
        event->stop = ep_arena_text(&world->arena, event->stop);
    }
    ep_arena_free(&slot->arena);
}

void ep_install_class(ep_world *world, const ep_class_slot *made)
{
    ep_class_slot *slot = ep_map_get(&world->classes, made->name);
    if (slot == NULL) {
        slot = memcpy(EP_NEW(ep_class_slot), made, sizeof *made);
        ep_map_add(&world->classes, slot->name, slot);
        EP_PUSH(&world->class_defs, slot->model.def);
    } else {
        EP_EACH (def, &world->class_defs) {
            if (strcmp(def->name, made->name) == 0) {
                *def = made->model.def;
            }
        }
        ep_list instances = slot->model.instances;
        release_class(world, slot);
        *slot = *made;
        slot->model.instances = instances;
    }
    world->definition.classes = world->class_defs.items;
    world->definition.class_count = world->class_defs.count;
}

void ep_uninstall_last_class(ep_world *world)
{
    ep_class_slot *slot = ep_map_get(&world->classes, world->class_defs.items[--world->class_defs.count].name);
    assert(slot->model.instances.first == NULL);
    world->definition.class_count = world->class_defs.count;
    ep_map_remove(&world->classes, slot->name);
    ep_arena_free(&slot->arena);
    free(slot);
}

/// Keeps the arena that holds a body's pads, in place of any that held its last.
static void keep_pad_arena(ep_world *world, const ep_body *body, ep_arena arena)
{
    EP_EACH (patched, &world->pads) {
        if (strcmp(patched->body, body->inertial.id) == 0) {
            ep_arena_free(&patched->arena);
            patched->arena = arena;
            return;
        }
    }
    ep_patched_pads patched = {.arena = arena};
    ep_format(patched.body, sizeof patched.body, "%s", body->inertial.id);
    EP_PUSH(&world->pads, patched);
}

/// A generated body's own definition goes with its system, so the world's lists its pads apart.
static void list_generated_body(ep_world *world, const ep_body *body, ep_arena *arena)
{
    ep_universe *universe = &world->universe;
    ep_generated_body_def *entry = ep_universe_generated_body(universe, body->inertial.id);
    if (entry == NULL) {
        EP_PUSH(&universe->generated_bodies, (ep_generated_body_def){0});
        entry = &universe->generated_bodies.items[universe->generated_bodies.count - 1];
    }
    *entry = (ep_generated_body_def){
        .body = ep_arena_text(arena, body->inertial.id), .pads = body->def->pads, .pad_count = body->def->pad_count};
    if (entry->pad_count == 0) {
        const ep_generated_body_def *last = &universe->generated_bodies.items[--universe->generated_bodies.count];
        memmove(entry, entry + 1, (size_t)(last - entry) * sizeof *entry);
    }
    world->definition.generated_body_count = universe->generated_bodies.count;
    world->definition.generated_bodies = universe->generated_bodies.count > 0 ? universe->generated_bodies.items : NULL;
}

bool ep_install_pads(ep_world *world, ep_body *body, const ep_pad_def *pads, size_t count, const ep_frames *near,
                     ep_error *error)
{
    ep_arena arena = {0};
    ep_pad_def *copies = ep_arena_copy(&arena, pads, count * sizeof *pads);
    for (size_t i = 0; i < count; i++) {
        ep_schema_adopt(&ep_pad_schema, &copies[i], &arena);
    }
    if (!ep_body_set_pads(body, count > 0 ? copies : NULL, count, &arena, error)) {
        ep_arena_free(&arena);
        return false;
    }
    if (ep_is_generated(body)) {
        list_generated_body(world, body, &arena);
    }
    keep_pad_arena(world, body, arena);
    EP_EACH (surface, near) {
        ep_universe_reground(&world->universe, *surface);
    }
    return true;
}

void ep_install_players(ep_world *world, const ep_players_def *players)
{
    ep_arena arena = {0};
    world->definition.players = *players;
    ep_schema_adopt(&ep_players_schema, &world->definition.players, &arena);
    ep_arena_free(&world->players);
    world->players = arena;
}

void ep_note_patch(ep_world *world, ep_method method, const char *name)
{
    enum {
        MOST_NOTES = 64
    };
    // Nobody may be taking them, so many become the one that stands for everything.
    if (world->patch_notes.count == MOST_NOTES) {
        world->patch_notes.count = 0;
        method = EP_BODY_ADD;
    }
    ep_patch_note note = {.method = method};
    ep_format(note.name, sizeof note.name, "%s", name);
    EP_PUSH(&world->patch_notes, note);
    world->generation++;
}
