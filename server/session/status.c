#include "server/session/status.h"

#include "server/session/context.h"

/// Seconds for which a disk may hold the clock before the server is not ready, and then not well.
static const double SLOW_DISK = 5;
static const double STUCK_DISK = 30;

ep_status ep_status_of(const ep_context *context, double now)
{
    static const char STUCK[] = "the clock stands still, because the disk does not answer";
    double waited = context->saving.is_with_store ? now - context->saving.handed_at : 0;
    ep_status status = {.players = context->player_count,
                        .idle = context->player_count == 0 ? now - context->idle_since : 0};
    status.liveness_error = waited > STUCK_DISK ? STUCK : NULL;
    if (ep_save_fault(context) != NULL) {
        status.readiness_error = ep_save_fault(context)->message;
    } else if (context->is_stopping || context->is_draining) {
        status.readiness_error = "the server is stopping";
    } else if (context->has_time_ended) {
        status.readiness_error = "the world has come to the end of its time; `epicycle fork` can go back to before";
    } else if (waited > SLOW_DISK) {
        status.readiness_error = STUCK;
    }
    return status;
}
