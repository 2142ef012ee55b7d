#include "server/session/saving.h"

#include "server/session/output.h"
#include "server/session/warp.h"
#include "sim/base/error.h"

#include <math.h>

/// Wall seconds. The world waits if the write itself takes as long again, so a crash can lose twice this.
static const double MARK_INTERVAL = 0.5;
static const double CHECKPOINT_INTERVAL = 60;
static const double RETRY_INTERVAL = 1;

bool ep_is_ahead_of_store(const ep_context *context)
{
    return context->saving.is_with_store && context->now > context->saving.handed_at + MARK_INTERVAL;
}

static void hand_over(ep_context *context)
{
    context->saving.is_with_store = true;
    context->saving.handed_at = context->now;
    ep_emit(context, (ep_effect){.kind = EP_PERSIST, .commit = &context->saving.sealed});
}

static void seal(ep_context *context, bool with_checkpoint)
{
    ep_saving *saving = &context->saving;
    double start = ep_phase_start(context);
    if (saving->recorder.has_promises) {
        saving->promised_count = saving->sealed_count + 1;
    }
    saving->sealed = ep_recorder_seal(&saving->recorder, with_checkpoint);
    ep_phase_end(context, EP_PHASE_SAVE, start);
    saving->sealed_count++;
    saving->sealed_at = context->now;
    if (saving->sealed.has_checkpoint) {
        saving->checkpoint_at = context->now;
    }
    saving->is_checkpointed = saving->sealed.has_checkpoint;
    saving->is_awaited = false;
    hand_over(context);
}

/// A stop tries a failed write once more, and then gives up.
static void finish(ep_context *context)
{
    ep_saving *saving = &context->saving;
    if (ep_save_fault(context) != NULL && isfinite(saving->retry_at)) {
        hand_over(context);
    } else if (ep_save_fault(context) == NULL &&
               (ep_recorder_has_news(&saving->recorder) || !saving->is_checkpointed)) {
        seal(context, true);
    } else if (!context->has_stopped) {
        context->has_stopped = true;
        ep_emit(context, (ep_effect){.kind = EP_STOPPED});
    }
}

double ep_keep_saving(ep_context *context)
{
    ep_saving *saving = &context->saving;
    if (saving->is_with_store) {
        return INFINITY;
    }
    if (context->is_stopping) {
        finish(context);
        return INFINITY;
    }
    bool has_failed = ep_save_fault(context) != NULL;
    double due = has_failed ? saving->retry_at : saving->is_awaited ? context->now : saving->sealed_at + MARK_INTERVAL;
    if (due > context->now) {
        return due;
    }
    if (has_failed) {
        hand_over(context);
    } else if (ep_recorder_has_news(&saving->recorder)) {
        seal(context, context->now >= saving->checkpoint_at + CHECKPOINT_INTERVAL);
    } else {
        return context->pacing.rate > 0 ? context->now + MARK_INTERVAL : INFINITY;
    }
    return INFINITY;
}

static void note_failure(ep_context *context, const ep_error *failure)
{
    if (ep_save_fault(context) == NULL) {
        ep_log_line(context, "the world is paused, because it cannot be saved: %s", failure->message);
    }
    ep_error_set(&context->saving.fault, EP_CANNOT_SAVE, "", "the world is paused, because it cannot be saved: %s",
                 failure->message);
    context->saving.retry_at = context->is_stopping ? INFINITY : context->now + RETRY_INTERVAL;
    ep_repace(context);
}

void ep_note_stored(ep_context *context, const ep_io_event *stored)
{
    ep_saving *saving = &context->saving;
    saving->is_with_store = false;
    if (stored->failure != NULL) {
        note_failure(context, stored->failure);
        return;
    }
    context->metrics.save_bytes = stored->size;
    ep_observe(&context->metrics.commits, context->now - saving->handed_at);
    if (ep_save_fault(context) != NULL) {
        ep_log_line(context, "saving works again, and the world goes on");
        saving->fault.reason = EP_OK;
        ep_repace(context);
    }
    ep_commit_clear(&saving->sealed);
    saving->stored_count++;
    ep_release_all(context);
}
