#include "server/replication/event_ring.h"

#include <inttypes.h>

#include "server/rpc/methods.h"
#include "server/session/output.h"
#include "sim/base/error.h"
#include "sim/base/text.h"

static char **slot_of(const ep_core *core, uint64_t seq)
{
    return &core->recent_events.items[(seq - core->first_event) % EP_MAX_RECENT_EVENTS];
}

void ep_remember_event(ep_core *core, uint64_t seq, const char *json)
{
    core->first_event = core->recent_events.count == 0 ? seq : core->first_event;
    if (core->recent_events.count < EP_MAX_RECENT_EVENTS) {
        EP_PUSH(&core->recent_events, NULL);
    }
    core->last_event = seq;
    free(*slot_of(core, core->last_event));
    *slot_of(core, core->last_event) = ep_text_copy(json);
}

void ep_restart_events(ep_core *core)
{
    EP_EACH (json, &core->recent_events) {
        free(*json);
    }
    core->recent_events.count = 0;
    core->last_event = ep_world_stats(core->world).events;
}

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
    ep_core *core = call->core;
    const double *wanted = ((const subscribe_params *)call->params)->after;
    uint64_t after = wanted != NULL ? (uint64_t)*wanted : core->last_event;
    uint64_t earliest = core->last_event - core->recent_events.count;
    if (after < earliest || after > core->last_event) {
        ep_error_set(call->error, EP_INVALID_PARAMS, "after",
                     "it must be from %" PRIu64 " to %" PRIu64 "; `epicycle export` gives older events", earliest,
                     core->last_event);
        return NULL;
    }
    call->session->hears_all = true;
    while (after++ < core->last_event) {
        ep_send_when_stored(core, call->session, ep_notification("event", cJSON_CreateRaw(*slot_of(core, after))));
    }
    cJSON *result = cJSON_CreateObject();
    ep_json_set_number(result, "seq", (double)core->last_event);
    return result;
}

const ep_server_method ep_subscription_methods[] = {
    {"event.subscribe",
     "Sends every event from now on. Those that were missed come first, before the reply, which has the latest `seq`.",
     EP_ACCESS_ADMIN, &SUBSCRIBE, subscribe},
    {0},
};
