// The command that raises a game's own event.
#include "sim/base/error.h"
#include "sim/commands/appliers.h"

bool ep_apply_event_emit(ep_world *world, const ep_command *command, ep_id *created, ep_error *error)
{
    const ep_event_emit *emit = &command->params.event_emit;
    ep_state *state = &world->state;
    *created = 0;
    if (emit->name[0] == '\0') {
        return EP_INVALID(error, "name", "it must not be empty");
    }
    const ep_entity *entity =
        emit->entity != NULL ? ep_entities_find(&state->entities, emit->entity, "entity", error) : NULL;
    if (emit->entity != NULL && entity == NULL) {
        return false;
    }
    // Those who are named may have no right to know where the entity is.
    ep_event *event = ep_raise(state, EP_EVENT_CUSTOM, emit->to == NULL ? entity : NULL, ep_now(state));
    event->entity = entity != NULL ? entity->id : 0;
    event->name = ep_event_text(state, emit->name);
    event->data = ep_event_text(state, emit->data);
    if (emit->to != NULL) {
        char *lines = ep_account_lines(emit->to, emit->to_count);
        event->to = ep_event_text(state, lines);
        free(lines);
    }
    return true;
}
