#include "server/rpc/denied.h"

#include "server/rpc/methods.h"
#include "server/script/script.h"
#include "sim/base/error.h"

static bool check_denied(const ep_players_def *players, ep_error *error)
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
    if (command->method == EP_SCRIPT_SET) {
        return ep_check_script(&command->params.script, error);
    }
    return command->method != EP_WORLD_SET || check_denied(command->params.world_set.players, error);
}

bool ep_check_definition(const ep_world_def *definition, ep_error *error)
{
    if (definition->script != NULL && !ep_check_script(definition->script, error)) {
        return EP_WITHIN(error, "script");
    }
    for (size_t i = 0; i < definition->command_count; i++) {
        if (!ep_check_patch(&definition->commands[i], error)) {
            return EP_WITHIN(error, "commands[%zu].params", i);
        }
    }
    return check_denied(&definition->players, error);
}
