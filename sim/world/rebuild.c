#include "sim/world/rebuild.h"

#include "sim/base/assert.h"
#include "sim/base/error.h"
#include "sim/rules/tick.h"
#include "sim/state/workspace.h"
#include "sim/world/internal.h"
#include "sim/world/threads.h"

#include <string.h>

/// Moves the bookkeeping that is no part of the saved state from one state to the other, which has the same entities.
static void hand_over(ep_state *from, ep_world *to)
{
    ep_state *state = &to->state;
    EP_EACH (event, &from->events) {
        EP_PUSH(&state->events, *event);
        ep_event *copy = &state->events.items[state->events.count - 1];
        copy->part = ep_arena_text(&to->arena, event->part);
        copy->stop = ep_arena_text(&to->arena, event->stop);
    }
    EP_EACH (kept, &from->event_texts) {
        EP_PUSH(&state->event_texts, *kept);
    }
    from->event_texts.count = 0;
    EP_EACH (id, &from->unsaved) {
        ep_entity *entity = ep_entities_get(&state->entities, *id);
        EP_PUSH(&state->unsaved, *id);
        if (entity != NULL) {
            entity->is_unsaved = true;
        }
    }
    EP_EACH (id, &from->changed) {
        if (ep_entities_get(&state->entities, *id) == NULL) {
            EP_PUSH(&state->changed, *id);
        }
    }
    state->looks = from->looks;
    state->guidance_steps = from->guidance_steps;
    state->replanning = from->replanning;
}

static void take_over(ep_world *world, ep_world *trial)
{
    ep_error error;
    ep_world_def definition = trial->definition;
    definition.commands = world->definition.commands;
    definition.command_count = world->definition.command_count;
    hand_over(&world->state, trial);
    ep_thread_pool pool = world->state.workspace != NULL ? world->state.workspace->pool : (ep_thread_pool){0};
    ep_world_clear(world);
    bool works = ep_world_init(world, &definition, &error) && ep_copy_state(world, trial, &error);
    assert(works);
    ep_world_use_threads(world, pool);
    hand_over(&trial->state, world);
    EP_EACH (entry, &world->state.entities.entries) {
        ep_plan_look(&world->state, entry->entity);
    }
}

bool ep_rebuild(ep_world *world, const ep_world_def *definition, ep_error *error)
{
    ep_world_def setting = *definition;
    setting.command_count = 0;
    ep_world *trial = ep_world_empty(&setting, error);
    bool works = trial != NULL && ep_copy_state(trial, world, error);
    if (works) {
        take_over(world, trial);
    }
    ep_world_destroy(trial);
    return works;
}
