#include "server/session/context.h"

#include "sim/base/error.h"
#include "sim/base/text.h"
#include "sim/world/authority.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void ep_emit(ep_context *context, ep_effect effect)
{
    effect.bytes = ep_arena_copy(&context->effect_bytes, effect.bytes, effect.size);
    EP_PUSH(&context->effects, effect);
}

__attribute__((format(printf, 2, 0))) static void log_line(ep_context *context, const char *format, va_list arguments)
{
    ep_printable line;
    (void)vsnprintf(line.text, sizeof line.text, format, arguments);
    ep_make_printable(line.text);
    ep_emit(context, (ep_effect){.kind = EP_LOG, .bytes = (const uint8_t *)line.text, .size = strlen(line.text) + 1});
}

void ep_log_line(ep_context *context, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    log_line(context, format, arguments);
    va_end(arguments);
}

void ep_complain(ep_context *context, ep_complaint kind, const char *format, ...)
{
    static const double INTERVAL = 30;
    if (context->now >= context->complaints_resume_at[kind]) {
        context->complaints_resume_at[kind] = context->now + INTERVAL;
        va_list arguments;
        va_start(arguments, format);
        log_line(context, format, arguments);
        va_end(arguments);
    }
}

void ep_log_for_script(void *context, const char *line)
{
    static const double RATE = EP_MAX_SCRIPT_LOG_LINES_PER_SECOND;
    ep_context *own = context;
    if (ep_bucket_admit(&own->script_lines, RATE, RATE, own->now, 1)) {
        ep_log_line(own, "%s", line);
    } else {
        ep_complain(own, EP_SCRIPT_NOISY, "the script logs over %g lines a second, and some are left out", RATE);
    }
}

void ep_react(ep_context *context)
{
    if (context->scripting != NULL) {
        uint64_t steps = ep_scripting_steps(context->scripting);
        ep_scripting_react(context->scripting);
        context->order.is_stale |= ep_scripting_steps(context->scripting) != steps;
    }
}

bool ep_submit(ep_context *context, const char *account, const ep_command *command, ep_id *created, ep_error *error)
{
    if (!ep_world_apply_for(context->world, account, command, created, error)) {
        return false;
    }
    ep_record_command(&context->saving.recorder, command);
    context->order.is_stale = true;
    ep_react(context);
    return true;
}

bool ep_check_writable(const ep_context *context, ep_error *error)
{
    if (ep_save_fault(context) != NULL) {
        *error = *ep_save_fault(context);
        return false;
    }
    return !ep_is_playback(context) ||
           EP_FAIL(error, EP_READ_ONLY, "", "this is a replay; `epicycle fork` makes a world that can go another way");
}

uint64_t ep_await_store(ep_context *context)
{
    ep_saving *saving = &context->saving;
    if (ep_is_playback(context) || !saving->recorder.has_promises) {
        return saving->promised_count;
    }
    saving->is_awaited = true;
    return saving->sealed_count + 1;
}

void ep_promise_present(ep_context *context)
{
    ep_saving *saving = &context->saving;
    saving->recorder.has_promises |= ep_recorder_has_news(&saving->recorder);
    saving->promised_count = saving->sealed_count;
}
