#include "sim/world/changes.h"

#include "sim/lookup/lookup.h"
#include "sim/state/fields.h"

uint64_t ep_world_entity_hash(ep_world *world, ep_id entity)
{
    const ep_entity *found = ep_entities_get(&world->state.entities, entity);
    if (found != NULL && found->is_unhashed) {
        ep_state_hash(&world->state);
    }
    return found != NULL ? found->hash : 0;
}

ep_pending_changes ep_world_pending_changes(const ep_world *world)
{
    const ep_state *state = &world->state;
    return (ep_pending_changes){.unhashed = state->unhashed.count,
                                .unsaved = state->unsaved.count + state->shots.count};
}

const ep_id *ep_world_take_changes(ep_world *world, size_t *count)
{
    ep_state *state = &world->state;
    ep_state_hash(state);
    EP_EACH (id, &state->changed) {
        ep_entity *entity = ep_entities_get(&state->entities, *id);
        if (entity != NULL) {
            entity->is_changed = false;
        }
    }
    *count = state->changed.count;
    state->changed.count = 0;
    return state->changed.items;
}

const char *ep_world_difference(ep_world *one, ep_world *other, ep_id entity)
{
    return ep_entity_difference(ep_entities_get(&one->state.entities, entity),
                                ep_entities_get(&other->state.entities, entity));
}

const ep_event *ep_world_peek_events(const ep_world *world, size_t *count)
{
    *count = world->state.events.count;
    return world->state.events.items;
}

void ep_world_skip_events(ep_world *world, uint64_t seq)
{
    if (seq > world->state.events_raised) {
        world->state.events_raised = seq;
    }
}

const ep_patch_note *ep_world_take_patch_notes(ep_world *world, size_t *count)
{
    *count = world->patch_notes.count;
    world->patch_notes.count = 0;
    return world->patch_notes.items;
}

uint64_t ep_world_generation(const ep_world *world)
{
    return world->generation;
}
