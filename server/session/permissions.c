#include "server/session/permissions.h"

#include <string.h>

#include "server/session/meter.h"
#include "sim/base/error.h"

bool ep_check_caller(const ep_context *context, const ep_session *session, const char *method, ep_access access,
                     ep_error *error)
{
    const ep_players_def *players = &ep_world_definition(context->world)->players;
    static const ep_role LEAST_ROLES[] = {[EP_ACCESS_ADMIN] = EP_ROLE_ADMIN,
                                          [EP_ACCESS_OWNER] = EP_ROLE_PLAYER,
                                          [EP_ACCESS_PLAYER] = EP_ROLE_PLAYER,
                                          [EP_ACCESS_ANYONE] = EP_ROLE_SPECTATOR};
    bool moves_own_clock =
        context->settings.owner != NULL && (strcmp(method, "warp.set") == 0 || strcmp(method, "replay.seek") == 0);
    if (moves_own_clock) {
        return true;
    }
    ep_role least = LEAST_ROLES[access];
    for (size_t i = 0; i < players->denied_count && session->is_authenticated; i++) {
        if (strcmp(players->denied[i].name, method) == 0) {
            least = EP_ROLE_ADMIN;
        }
    }
    return session->claims.role >= least ||
           EP_FAIL(error, EP_FORBIDDEN, "", "a %s may not call %s", ep_role_names[session->claims.role], method);
}

bool ep_check_rate(const ep_context *context, const ep_session *session, double cost, ep_error *error)
{
    return session->claims.role == EP_ROLE_ADMIN || !session->is_authenticated ||
           ep_bucket_admit(&session->share->requests, EP_MAX_REQUESTS_PER_SECOND, EP_MAX_REQUESTS_PER_SECOND,
                           context->now, cost) ||
           EP_FAIL(error, EP_RATE_LIMITED, "",
                   "the limit is %d requests a second, with each plan, path or patch counting as %d",
                   EP_MAX_REQUESTS_PER_SECOND, EP_COST_OF_PLANNING);
}

bool ep_admit_input(const ep_context *context, ep_session *session)
{
    return session->claims.role == EP_ROLE_ADMIN ||
           (ep_session_clear_at(session, EP_DEEP_IN_DEBT) <= context->now &&
            ep_bucket_admit(&session->inputs, EP_MAX_REQUESTS_PER_SECOND, EP_MAX_REQUESTS_PER_SECOND, context->now, 1));
}
