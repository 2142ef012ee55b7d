// A loaded script: its handlers, and the functions by which it registers them and reaches the world.
#pragma once

#include "epicycle/world.h"
#include "proto/json/value.h"
#include "server/script/fault.h"

/// What a handler can be for, besides an `ep_event_kind`.
enum {
    EP_ON_START = EP_EVENT_KIND_COUNT,
    EP_ON_ACTION,
};

typedef struct ep_handler {
    int kind;
    char name[EP_MAX_NAME_BYTES + 1];   ///< Of its event or its action.
    char label[EP_MAX_NAME_BYTES + 16]; ///< Unique in the script: "timer", "timer#2", "action:buy".
    char place[96];                     ///< The file and the line that registered it.
    int reference;                      ///< To its function.
} ep_handler;

/// What a script asks of whatever runs it.
typedef struct ep_script_host {
    void *context;
    /// The result, or NULL. It sets `steps` to its price, which must not depend on the state of any cache.
    cJSON *(*call)(void *context, const char *method, cJSON *params, double *steps, ep_error *error);
    void (*print)(void *context, const char *line);
    uint64_t (*seed)(void *context);
} ep_script_host;

typedef struct ep_script ep_script;

/// Runs the script's main chunk, in which only `print` is asked of the host. NULL on a fault.
ep_script *ep_script_load(const ep_script_def *definition, ep_script_host host, ep_fault *fault);

/// It may be NULL.
void ep_script_free(ep_script *script);

/// In the order in which they were registered.
const ep_handler *ep_script_handlers(const ep_script *script, size_t *count);

/// Calls a handler with the items of the array `arguments`, from the memory that the script had once it was loaded.
/// If `result` is not NULL, it receives what was returned. False on a fault.
bool ep_script_run(ep_script *script, const ep_handler *handler, const cJSON *arguments, cJSON **result,
                   ep_fault *fault);

/// Those that the last run took.
int64_t ep_script_steps(const ep_script *script);

/// Refuses a script that does not load.
bool ep_check_script(const ep_script_def *definition, ep_error *error);
