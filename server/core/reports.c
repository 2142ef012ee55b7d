// What a client's reports bring: acknowledgements, and inputs.
#include "proto/json/records.h"
#include "server/core/dispatch.h"
#include "server/core/feed.h"
#include "server/core/meter.h"
#include "server/core/output.h"

static void note_arrivals(void *context, const ep_cargo *first, size_t count)
{
    const ep_acquaintance *all = context;
    for (const ep_cargo *cargo = first; cargo < first + count; cargo++) {
        ep_acquaintance_prefetch(all, cargo->entity.index);
    }
    for (const ep_cargo *cargo = first; cargo < first + count; cargo++) {
        ep_known *known = ep_acquaintance_get(all, cargo->entity);
        if (known != NULL) {
            ep_told_acknowledge(&known->told, cargo);
        }
    }
}

void ep_feed_take_stock(ep_feed *feed, double now)
{
    ep_flow_expire(&feed->flow, now);
    ep_flow_unload(&feed->flow, note_arrivals, &feed->entities);
}

static void apply_input(ep_core *core, ep_session *session, const ep_input *input)
{
    ep_error error;
    ep_count_work(core, EP_COST_OF_REPORT);
    if (!ep_dispatch_input(core, session, input, &error) && error.reason != EP_RATE_LIMITED) {
        cJSON *params = cJSON_CreateObject();
        ep_json_set_text(params, "reason", ep_reason_name(error.reason));
        ep_json_set(params, "message", ep_message_json(&error));
        ep_send_now(core, session, ep_notification("input_failed", params));
    }
}

void ep_feed_hear(ep_core *core, ep_session *session, ep_reader payload)
{
    ep_feed *feed = session->feed;
    ep_client_report report;
    if (feed == NULL || !ep_report_read(payload, &report)) {
        return;
    }
    ep_flow_hear(&feed->flow, &report, core->now);
    for (size_t i = 0; i < report.input_count; i++) {
        uint16_t number = (uint16_t)(report.last_input - (report.input_count - 1 - i));
        if (!feed->has_input || ep_is_newer(number, feed->input)) {
            feed->input = number;
            feed->has_input = true;
            apply_input(core, session, &report.inputs[i]);
        }
    }
}

bool ep_take_report(ep_core *core, ep_session *session, const char *data)
{
    ep_bytes bytes = {0};
    bool is_report = ep_read_base64(data, &bytes) && bytes.count > 0 && bytes.items[0] == EP_DATAGRAM_REPORT;
    if (is_report) {
        ep_feed_hear(core, session, (ep_reader){.next = bytes.items + 1, .left = bytes.count - 1});
    }
    free(bytes.items);
    return is_report;
}
