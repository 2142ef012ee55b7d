// The command that raises a game's own event.
#include "sim/base/error.h"
#include "sim/cluster/outbox.h"
#include "sim/cluster/regions.h"
#include "sim/commands/appliers.h"

static void send_to_node(ep_world *world, const ep_event_emit *emit, const char *node)
{
    char *lines = emit->to != NULL ? ep_account_lines(emit->to, emit->to_count) : NULL;
    ep_bytes letter = ep_begin_letter(EP_LETTER_EVENT);
    ep_put_text(&letter, emit->name);
    ep_put_text(&letter, emit->data);
    ep_put_text(&letter, lines);
    ep_post_letter(world, node, &letter);
    free(lines);
}

/// The other node that is to raise the event, or NULL.
static bool find_node(ep_world *world, const ep_event_emit *emit, const char **node, ep_error *error)
{
    char region[EP_FRAME_ID_SIZE];
    *node = NULL;
    if (emit->region == NULL) {
        return true;
    }
    if (emit->entity != NULL) {
        return EP_INVALID(error, "", "give only one of \"entity\" and \"region\"");
    }
    if (!ep_find_region(world, emit->region, "region", region, error)) {
        return false;
    }
    const char *host = ep_host_node(world, ep_frame_by_id(&world->universe, region));
    *node = ep_is_other_node(world, host) ? host : NULL;
    return true;
}

bool ep_apply_event_emit(ep_world *world, const ep_command *command, ep_id *created, ep_error *error)
{
    const ep_event_emit *emit = &command->params.event_emit;
    ep_state *state = &world->state;
    *created = 0;
    if (emit->name[0] == '\0') {
        return EP_INVALID(error, "name", "it must not be empty");
    }
    const char *node;
    if (!find_node(world, emit, &node, error)) {
        return false;
    }
    if (node != NULL) {
        send_to_node(world, emit, node);
        return true;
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
