// What a client's reports bring: acknowledgements, and inputs.
#include "proto/json/records.h"
#include "server/replication/priority.h"
#include "server/rpc/dispatch.h"
#include "server/session/meter.h"
#include "server/session/output.h"

static void note_arrivals(void *context, const ep_sent_record *first, size_t count)
{
    const ep_ghost_table *all = context;
    for (const ep_sent_record *record = first; record < first + count; record++) {
        ep_ghosts_prefetch(all, record->entity.index);
    }
    for (const ep_sent_record *record = first; record < first + count; record++) {
        ep_ghost *ghost = ep_ghosts_get(all, record->entity);
        if (ghost != NULL) {
            ep_acknowledge(&ghost->acks, record);
        }
    }
}

void ep_apply_acks(ep_client_state *client_state, double now)
{
    ep_expire_packets(&client_state->link, now);
    ep_drain_settled(&client_state->link, note_arrivals, &client_state->entities);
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

void ep_receive_report(ep_core *core, ep_session *session, ep_reader payload)
{
    ep_client_state *client_state = session->client_state;
    ep_client_report report;
    if (client_state == NULL || !ep_report_read(payload, &report)) {
        return;
    }
    ep_settle_packets(&client_state->link, &report, core->now);
    for (size_t i = 0; i < report.input_count; i++) {
        uint16_t number = (uint16_t)(report.last_input - (report.input_count - 1 - i));
        if (!client_state->has_input || ep_is_newer(number, client_state->input)) {
            client_state->input = number;
            client_state->has_input = true;
            apply_input(core, session, &report.inputs[i]);
        }
    }
}

bool ep_take_report(ep_core *core, ep_session *session, const char *data)
{
    ep_bytes bytes = {0};
    bool is_report = ep_read_base64(data, &bytes) && bytes.count > 0 && bytes.items[0] == EP_DATAGRAM_REPORT;
    if (is_report) {
        ep_receive_report(core, session, (ep_reader){.next = bytes.items + 1, .left = bytes.count - 1});
    }
    free(bytes.items);
    return is_report;
}
