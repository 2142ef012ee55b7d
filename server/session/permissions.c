#include "server/session/permissions.h"

#include <string.h>

#include "server/rpc/methods.h"
#include "server/session/meter.h"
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

bool ep_check_caller(const ep_core *core, const ep_session *session, const char *method, ep_access access,
                     ep_error *error)
{
    const ep_players_def *players = &ep_world_definition(core->world)->players;
    ep_role least = access == EP_ACCESS_ADMIN    ? EP_ROLE_ADMIN
                    : access == EP_ACCESS_ANYONE ? EP_ROLE_SPECTATOR
                                                 : EP_ROLE_PLAYER;
    for (size_t i = 0; i < players->denied_count && session->is_authenticated; i++) {
        least = strcmp(players->denied[i].name, method) == 0 ? EP_ROLE_ADMIN : least;
    }
    return session->claims.role >= least ||
           EP_FAIL(error, EP_FORBIDDEN, "", "a %s may not call %s", ep_role_names[session->claims.role], method);
}

bool ep_check_rate(const ep_core *core, const ep_session *session, double cost, ep_error *error)
{
    return session->claims.role == EP_ROLE_ADMIN || !session->is_authenticated ||
           ep_bucket_admit(&session->share->requests, EP_MAX_REQUESTS_PER_SECOND, EP_MAX_REQUESTS_PER_SECOND, core->now,
                           cost) ||
           EP_FAIL(error, EP_RATE_LIMITED, "",
                   "the limit is %d requests a second, with each plan, path or patch counting as %d",
                   EP_MAX_REQUESTS_PER_SECOND, EP_COST_OF_PLANNING);
}

bool ep_admit_input(const ep_core *core, ep_session *session)
{
    return session->claims.role == EP_ROLE_ADMIN ||
           (ep_session_clear_at(session, EP_DEEP_IN_DEBT) <= core->now &&
            ep_bucket_admit(&session->inputs, EP_MAX_REQUESTS_PER_SECOND, EP_MAX_REQUESTS_PER_SECOND, core->now, 1));
}
