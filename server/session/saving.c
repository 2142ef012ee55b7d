#include "server/session/saving.h"

#include "server/core/playback.h"
#include "server/session/output.h"
#include "server/session/warp.h"
#include "sim/base/error.h"

#include <math.h>

/// Wall seconds. The world waits if the write itself takes as long again, so a crash can lose twice this.
static const double MARK_INTERVAL = 0.5;
static const double CHECKPOINT_INTERVAL = 60;
static const double RETRY_INTERVAL = 1;

const ep_error *ep_core_fault(const ep_core *core)
{
    return core->saving.fault.reason != EP_OK ? &core->saving.fault : NULL;
}

bool ep_check_writable(const ep_core *core, ep_error *error)
{
    if (ep_core_fault(core) != NULL) {
        *error = *ep_core_fault(core);
        return false;
    }
    return !ep_is_playback(core) ||
           EP_FAIL(error, EP_READ_ONLY, "", "this is a replay; `epicycle fork` makes a world that can go another way");
}

uint64_t ep_await_store(ep_core *core)
{
    ep_saving *saving = &core->saving;
    if (ep_is_playback(core) || !saving->recorder.has_promises) {
        return saving->promised_count;
    }
    saving->is_awaited = true;
    return saving->sealed_count + 1;
}

void ep_promise_present(ep_core *core)
{
    ep_saving *saving = &core->saving;
    saving->recorder.has_promises |= ep_recorder_has_news(&saving->recorder);
    saving->promised_count = saving->sealed_count;
}

bool ep_is_ahead_of_store(const ep_core *core)
{
    return core->saving.is_with_store && core->now > core->saving.handed_at + MARK_INTERVAL;
}

static void hand_over(ep_core *core)
{
    core->saving.is_with_store = true;
    core->saving.handed_at = core->now;
    ep_emit(core, (ep_effect){EP_PERSIST, .commit = &core->saving.sealed});
}

static void seal(ep_core *core, bool with_checkpoint)
{
    ep_saving *saving = &core->saving;
    double start = ep_phase_start(core);
    if (saving->recorder.has_promises) {
        saving->promised_count = saving->sealed_count + 1;
    }
    saving->sealed = ep_recorder_seal(&saving->recorder, with_checkpoint);
    ep_phase_end(core, EP_PHASE_SAVE, start);
    saving->sealed_count++;
    saving->sealed_at = core->now;
    saving->checkpoint_at = saving->sealed.has_checkpoint ? core->now : saving->checkpoint_at;
    saving->is_checkpointed = saving->sealed.has_checkpoint;
    saving->is_awaited = false;
    hand_over(core);
}

/// A stop tries a failed write once more, and then gives up.
static void finish(ep_core *core)
{
    ep_saving *saving = &core->saving;
    if (ep_core_fault(core) != NULL && isfinite(saving->retry_at)) {
        hand_over(core);
    } else if (ep_core_fault(core) == NULL && (ep_recorder_has_news(&saving->recorder) || !saving->is_checkpointed)) {
        seal(core, true);
    } else if (!core->has_stopped) {
        core->has_stopped = true;
        ep_emit(core, (ep_effect){EP_STOPPED});
    }
}

double ep_keep_saving(ep_core *core)
{
    ep_saving *saving = &core->saving;
    if (saving->is_with_store) {
        return INFINITY;
    }
    if (core->is_stopping) {
        finish(core);
        return INFINITY;
    }
    bool has_failed = ep_core_fault(core) != NULL;
    double due = has_failed ? saving->retry_at : saving->is_awaited ? core->now : saving->sealed_at + MARK_INTERVAL;
    if (due > core->now) {
        return due;
    }
    if (has_failed) {
        hand_over(core);
    } else if (ep_recorder_has_news(&saving->recorder)) {
        seal(core, core->now >= saving->checkpoint_at + CHECKPOINT_INTERVAL);
    } else {
        return core->pacing.rate > 0 ? core->now + MARK_INTERVAL : INFINITY;
    }
    return INFINITY;
}

static void note_failure(ep_core *core, const ep_error *failure)
{
    if (ep_core_fault(core) == NULL) {
        ep_log_line(core, "the world is paused, because it cannot be saved: %s", failure->message);
    }
    ep_error_set(&core->saving.fault, EP_CANNOT_SAVE, "", "the world is paused, because it cannot be saved: %s",
                 failure->message);
    core->saving.retry_at = core->is_stopping ? INFINITY : core->now + RETRY_INTERVAL;
    ep_repace(core);
}

void ep_note_stored(ep_core *core, const ep_io_event *stored)
{
    ep_saving *saving = &core->saving;
    saving->is_with_store = false;
    if (stored->failure != NULL) {
        note_failure(core, stored->failure);
        return;
    }
    core->metrics.save_bytes = stored->size;
    ep_observe(&core->metrics.commits, core->now - saving->handed_at);
    if (ep_core_fault(core) != NULL) {
        ep_log_line(core, "saving works again, and the world goes on");
        saving->fault.reason = EP_OK;
        ep_repace(core);
    }
    ep_commit_clear(&saving->sealed);
    saving->stored_count++;
    ep_release_all(core);
}
