// The command that grants a kill-cam. It only raises an event, which a live server acts on.
#include "sim/base/error.h"
#include "sim/base/text.h"
#include "sim/commands/appliers.h"

bool ep_apply_replay_grant(ep_world *world, const ep_command *command, ep_id *created, ep_error *error)
{
    const ep_replay_grant *grant = &command->params.replay_grant;
    ep_state *state = &world->state;
    *created = 0;
    if (grant->account[0] == '\0') {
        return EP_INVALID(error, "account", "it must not be empty");
    }
    ep_id viewpoint;
    if (!ep_parse_id(grant->entity, &viewpoint)) {
        const ep_entity *entity = ep_entities_find(&state->entities, grant->entity, "entity", error);
        if (entity == NULL) {
            return false;
        }
        viewpoint = entity->id;
    }
    ep_event *event = ep_raise(state, EP_EVENT_REPLAY_GRANTED, NULL, ep_now(state));
    event->entity = viewpoint;
    event->seconds = grant->seconds > 0 ? grant->seconds : EP_DEFAULT_KILL_CAM_SECONDS;
    ep_format(event->account, sizeof event->account, "%s", grant->account);
    // It is addressed to no player, so only admins and the script hear of it.
    event->to = "";
    return true;
}
