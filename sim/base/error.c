#include "sim/base/error.h"

#include "sim/base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

const char *ep_reason_name(ep_reason reason)
{
    static const char *const NAMES[EP_REASON_COUNT] = {
        [EP_OK] = "ok",
        [EP_INVALID_PARAMS] = "invalid_params",
        [EP_UNKNOWN_ENTITY] = "unknown_entity",
        [EP_UNKNOWN_FRAME] = "unknown_frame",
        [EP_UNKNOWN_CLASS] = "unknown_class",
        [EP_UNKNOWN_MANEUVER] = "unknown_maneuver",
        [EP_NAME_TAKEN] = "name_taken",
        [EP_TIME_PASSED] = "time_passed",
        [EP_UNREACHABLE] = "unreachable",
        [EP_NO_PROPELLANT] = "no_propellant",
        [EP_NO_DIRECTION] = "no_direction",
        [EP_NO_ENGINE] = "no_engine",
        [EP_ON_THE_GROUND] = "on_the_ground",
        [EP_NO_SOLUTION] = "no_solution",
        [EP_WRONG_KIND] = "wrong_kind",
        [EP_WRONG_STATE] = "wrong_state",
        [EP_OUT_OF_REACH] = "out_of_reach",
        [EP_OCCUPIED] = "occupied",
        [EP_OBSTRUCTED] = "obstructed",
        [EP_LIMIT_EXCEEDED] = "limit_exceeded",
        [EP_PARSE_ERROR] = "parse_error",
        [EP_INVALID_REQUEST] = "invalid_request",
        [EP_UNKNOWN_METHOD] = "unknown_method",
        [EP_HELLO_REQUIRED] = "hello_required",
        [EP_UNSUPPORTED_PROTOCOL] = "unsupported_protocol",
        [EP_BAD_TOKEN] = "bad_token",
        [EP_TOKEN_EXPIRED] = "token_expired",
        [EP_FORBIDDEN] = "forbidden",
        [EP_BANNED] = "banned",
        [EP_RATE_LIMITED] = "rate_limited",
        [EP_KEY_REUSED] = "key_reused",
        [EP_READ_ONLY] = "read_only",
        [EP_CANNOT_SAVE] = "cannot_save",
        [EP_BAD_SAVE] = "bad_save",
        [EP_DIVERGED] = "diverged",
        [EP_IO_ERROR] = "io_error",
        [EP_REFUSED] = "refused",
        [EP_SCRIPT_FAILED] = "script_failed",
        [EP_UNKNOWN_ACTION] = "unknown_action",
        [EP_OVERRIDDEN] = "overridden",
        [EP_MOVED] = "moved",
        [EP_TOO_SOON] = "too_soon",
    };
    return (unsigned)reason < EP_REASON_COUNT ? NAMES[reason] : "unknown";
}

void ep_error_set(ep_error *error, ep_reason reason, const char *path, const char *format, ...)
{
    // Built aside, because the arguments may point into `error`.
    ep_error fresh = {.reason = reason};
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(fresh.message, sizeof fresh.message, format, arguments);
    va_end(arguments);
    ep_format(fresh.path, sizeof fresh.path, "%s", path);
    ep_make_printable(fresh.message);
    ep_make_printable(fresh.path);
    *error = fresh;
}

void ep_error_nest(ep_error *error, const char *format, ...)
{
    char outer[sizeof error->path];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(outer, sizeof outer, format, arguments);
    va_end(arguments);
    bool needs_dot = error->path[0] != '\0' && error->path[0] != '[';
    char path[sizeof error->path];
    ep_format(path, sizeof path, "%s%s%s", outer, needs_dot ? "." : "", error->path);
    ep_error_set(error, error->reason, path, "%s", error->message);
}

void ep_error_locate(ep_error *error, const char *place)
{
    ep_error_set(error, error->reason, "", "%s%s%s%s%s", place, place[0] != '\0' ? ": " : "", error->path,
                 error->path[0] != '\0' ? ": " : "", error->message);
}
