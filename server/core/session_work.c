#include "server/core/session_work.h"

#include <math.h>

#include "server/replication/batches.h"
#include "server/replication/replication.h"
#include "server/session/meter.h"
#include "server/session/output.h"

/// Seconds past its time limit for which a connection is kept while the server has not got round to what it has said.
static const double MOST_HELLO_WAIT = 60;

static double service_session(ep_core *core, ep_session *session)
{
    if (session->is_authenticated) {
        double stall = ep_check_stall(&core->context, session);
        return session->is_closed ? INFINITY : fmin(stall, ep_send_snapshots(&core->context, session));
    }
    double deadline = session->opened + EP_HELLO_TIMEOUT_SECONDS;
    if (core->context.now < deadline) {
        return deadline;
    }
    // Its hello may have come long ago, and be waiting behind the first requests of a thousand others.
    if (ep_has_requests(session) && ep_session_clear_at(session, EP_IN_DEBT) <= core->context.now &&
        core->context.now < deadline + MOST_HELLO_WAIT) {
        return core->context.now + 1;
    }
    ep_session_close(&core->context, session, session->has_ended ? NULL : "it did not say hello in time");
    return INFINITY;
}

static void service_sessions(ep_core *core)
{
    ep_context *context = &core->context;
    const ep_session_numbers *due = ep_agenda_take(&context->session_work, context->now);
    for (size_t i = 0; i < due->count; i++) {
        ep_session *session = ep_session_in(context, due, i);
        if (session != NULL) {
            ep_want_session_work(context, session, service_session(core, session));
        }
    }
}

double ep_next_session_work(const ep_core *core)
{
    return ep_has_own_batch(&core->replicator) ? core->replicator.batch.publication.now
                                               : core->context.session_work.first;
}

void ep_do_session_work(ep_core *core)
{
    double start = ep_phase_start(&core->context);
    core->session_work_done = INFINITY;
    if (ep_has_own_batch(&core->replicator)) {
        ep_continue_batch(&core->context, &core->replicator);
    } else {
        ep_heed_patches(&core->context);
        service_sessions(core);
        ep_start_batch(&core->context, &core->replicator);
    }
    ep_phase_end(&core->context, EP_PHASE_REPLICATE, start);
}
