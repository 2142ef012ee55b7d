#include "server/session/meter.h"

#include "sim/world/work.h"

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
           COST_OF_SOLVE * (double)work.kepler_solves;
}

double ep_charge_since(ep_context *context, const ep_session *session, double start)
{
    double seconds = fmax(ep_work_counted(context) - start, 0);
    ep_share_charge(session->share, context->now, seconds);
    return seconds;
}
