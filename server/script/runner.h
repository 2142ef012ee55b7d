// Calling one handler of a world's script: what it can reach, what is measured of it, and how its failure is told.
#pragma once

#include "server/script/calls.h"
#include "server/script/script.h"

typedef struct ep_scripting_settings {
    ep_script_reach reach;
    void (*log)(void *context, const char *line);
    void *log_context;
    double (*stopwatch)(void); ///< Seconds, for the metrics alone. It may be NULL.
} ep_scripting_settings;

/// What one handler has done since its script was loaded.
typedef struct ep_handler_metrics {
    const char *label;
    uint64_t calls, failures;
    double seconds;
} ep_handler_metrics;

/// Empty when zeroed, but for its settings.
typedef struct ep_runner {
    ep_scripting_settings settings;
    ep_script *script; ///< NULL if the world has none, or it did not load.
    uint64_t script_hash;
    const ep_handler *handlers;
    size_t handler_count;
    ep_handler_metrics *metrics; ///< By handler.
    uint64_t steps;
    ep_arena scratch;

    // Of the present call.
    size_t handler;
    uint64_t event; ///< Its `seq`, or 0.
} ep_runner;

/// Replaces the script. One that does not load is logged, and leaves the world with no handlers.
void ep_runner_load(ep_runner *runner, const ep_script_def *definition, uint64_t hash);
void ep_runner_free(ep_runner *runner);

/// Calls a handler for the event with this `seq`, or for 0 its action or the start. If `result` is not NULL, it
/// receives the text of what was returned, for the caller to free. False on a fault, and the caller must roll back.
bool ep_runner_call(ep_runner *runner, size_t handler, uint64_t event, const cJSON *arguments, char **result,
                    ep_fault *fault);

/// Logs and counts a handler's fault, and raises `script_failed` by a journalled command.
void ep_runner_report(ep_runner *runner, size_t handler, const ep_fault *fault);
