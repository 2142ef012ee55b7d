// The method that subscribes to every event.
#include "server/rpc/methods.h"
#include "server/session/output.h"
#include "sim/base/error.h"

#include <inttypes.h>
#include <math.h>

typedef struct subscribe_params {
    const double *after;
} subscribe_params;

static const ep_field FIELDS[] = {
    EP_FIELD(subscribe_params, after, "The `seq` of the last that you had, or 0. By default, the latest.",
             .max = 0x1p53),
};
static const ep_schema SUBSCRIBE = EP_SCHEMA(subscribe_params, FIELDS);

static cJSON *subscribe(const ep_call *call)
{
    const ep_event_ring *ring = call->events;
    const double *wanted = ((const subscribe_params *)call->params)->after;
    uint64_t after = wanted != NULL ? (uint64_t)*wanted : ring->last;
    uint64_t earliest = ring->last - ring->count;
    if (after < earliest || after > ring->last) {
        ep_error_set(call->error, EP_INVALID_PARAMS, "after",
                     "it must be from %" PRIu64 " to %" PRIu64 "; `epicycle export` gives older events", earliest,
                     ring->last);
        return NULL;
    }
    if (!call->session->hears_all) {
        call->session->hears_all = true;
        call->context->watch_changes++;
        ep_list_add(&call->context->subscribers, &call->session->among_subscribers);
    }
    while (after++ < ring->last) {
        ep_send_when_stored(call->context, call->session,
                            ep_notification("event", cJSON_CreateRaw(ep_event_ring_get(ring, after))));
    }
    cJSON *result = cJSON_CreateObject();
    ep_json_set_number(result, "seq", (double)ring->last);
    return result;
}

const ep_server_method ep_subscription_methods[] = {
    {.name = "event.subscribe",
     .help = "Sends every event from now on. Those that were missed come first, before the reply, which has the latest "
             "`seq`.",
     .access = EP_ACCESS_ADMIN,
     .params = &SUBSCRIBE,
     .answer = subscribe},
    {0},
};
