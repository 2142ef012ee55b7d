#include "server/session/meter.h"

#include "server/script/calls.h"
#include "sim/base/text.h"
#include "sim/lookup/privacy.h"
#include "sim/world/work.h"

#include <string.h>

static const double COST_OF_VISIT = 0.1e-6;
static const double COST_OF_SAMPLE = 1e-6;
static const double COST_OF_LOOK = 0.5e-6;
static const double COST_OF_SOLVE = 0.2e-6;

double ep_work_counted(const ep_context *context)
{
    ep_world_work work = ep_world_work_done(context->world);
    double steps = context->scripting != NULL ? (double)ep_scripting_steps(context->scripting) : 0;
    return context->own_work + EP_COST_OF_STEP * steps + COST_OF_VISIT * (double)work.visits +
           COST_OF_SAMPLE * (double)work.samples + COST_OF_LOOK * (double)work.looks +
           COST_OF_SOLVE * (double)work.kepler_solves + EP_COST_OF_GUIDANCE_STEP * (double)work.guidance_steps;
}

double ep_charge_since(ep_context *context, const ep_session *session, double start)
{
    double seconds = fmax(ep_work_counted(context) - start, 0);
    ep_share_charge(session->share, context->now, seconds);
    return seconds;
}

/// A guest's is that of their address, which only their connection knows. Their entities go when that does.
static void charge_guest(ep_context *context, const char *account, double seconds)
{
    EP_EACH (session, &context->sessions) {
        if (*session != NULL && (*session)->account != NULL && strcmp((*session)->claims.account, account) == 0) {
            ep_share_charge((*session)->share, context->now, seconds);
            return;
        }
    }
}

void ep_charge_replanning(void *context, const ep_entity *ship, uint64_t guidance_steps)
{
    ep_context *server = context;
    const ep_entity *pilot = ep_pilot_of(ship, NULL);
    const char *account = (pilot != NULL && pilot->cold->owner != NULL ? pilot : ship)->cold->owner;
    double seconds = EP_COST_OF_GUIDANCE_STEP * (double)guidance_steps;
    if (account != NULL && ep_text_after(account, EP_GUEST_PREFIX) != NULL) {
        charge_guest(server, account, seconds);
    } else if (account != NULL) {
        // Even one who has hung up, or they could come back to give more orders for nothing.
        ep_share *share = ep_share_take(&server->shares, account);
        ep_share_charge(share, server->now, seconds);
        ep_share_release(&server->shares, share);
    }
}
