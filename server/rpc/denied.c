#include "server/rpc/denied.h"

#include "server/rpc/methods.h"
#include "sim/base/error.h"

bool ep_check_denied(const ep_players_def *players, ep_error *error)
{
    ep_method command;
    for (size_t i = 0; i < players->denied_count; i++) {
        if (!ep_method_named(players->denied[i].name, &command) &&
            ep_server_method_named(players->denied[i].name, error) == NULL) {
            return EP_WITHIN(error, "players.denied[%zu]", i);
        }
    }
    return true;
}

bool ep_check_patch(const ep_command *command, ep_error *error)
{
    return command->method != EP_WORLD_SET || ep_check_denied(command->params.world_set.players, error);
}
