#include "server/rpc/inputs.h"

#include "proto/json/records.h"
#include "server/replication/client_state.h"
#include "server/rpc/triggers.h"
#include "server/session/meter.h"
#include "server/session/output.h"
#include "server/session/permissions.h"
#include "server/session/udp.h"
#include "sim/base/error.h"
#include "sim/world/authority.h"

static bool submit_input(ep_context *context, ep_session *session, const ep_input *input, ep_error *error)
{
    ep_id_text id;
    ep_command command = ep_input_command(input, &id);
    const ep_command_type *type = &ep_command_types[command.method];
    if (!ep_admit_input(context, session)) {
        return EP_FAIL(error, EP_RATE_LIMITED, "", "the limit is %d inputs a second", EP_MAX_REQUESTS_PER_SECOND);
    }
    bool is_applied = ep_check_caller(context, session, type->name, type->access, error) &&
                      ep_check_writable(context, error) &&
                      ep_world_apply_for(context->world, ep_viewer_of(session), &command, NULL, error);
    if (is_applied) {
        ep_record_input(&context->saving.recorder, input);
        context->order.is_stale = true;
    }
    return is_applied;
}

static void apply_input(ep_context *context, ep_session *session, const ep_input *input)
{
    ep_error error;
    ep_count_work(context, EP_COST_OF_REPORT);
    if (submit_input(context, session, input, &error)) {
        ep_take_triggers(context, session, input);
        return;
    }
    // Whatever is wrong with it, it has let go of the triggers.
    ep_take_triggers(context, session, &(ep_input){.entity = input->entity});
    if (error.reason != EP_RATE_LIMITED) {
        ep_report_failed_input(context, session, &error);
    }
}

/// An input is the whole of an entity's controls, so the next one in the same tick leaves nothing of most. A server
/// that has fallen behind passes those over, or the repeats that its lateness causes would keep it there.
static bool can_skip(const ep_context *context, const ep_input *input, const ep_input *next)
{
    static const double BEHIND = 0.05;
    return next->entity == input->entity && next->walks == input->walks && next->triggers == input->triggers &&
           !input->jump && (next->turns || !input->turns) && ep_clock_lag(context) > BEHIND;
}

void ep_receive_report(ep_context *context, ep_session *session, ep_reader payload)
{
    ep_client_state *client_state = session->client_state;
    ep_client_report report;
    if (client_state == NULL || session->is_crossing || !ep_report_read(payload, &report)) {
        return;
    }
    ep_note_acks(client_state, &(ep_acks){.at = context->now, .received = report.received, .newest = report.newest});
    for (size_t i = 0; i < report.input_count; i++) {
        uint16_t number = (uint16_t)(report.last_input - (report.input_count - 1 - i));
        if (!client_state->has_input || ep_is_newer(number, client_state->input)) {
            client_state->input = number;
            client_state->steered = report.inputs[i].entity;
            client_state->has_input = true;
            if (i + 1 == report.input_count || !can_skip(context, &report.inputs[i], &report.inputs[i + 1])) {
                apply_input(context, session, &report.inputs[i]);
            }
        }
    }
}

bool ep_take_report(ep_context *context, ep_session *session, const char *data)
{
    ep_bytes bytes = {0};
    bool is_report = ep_read_base64(data, &bytes) && bytes.count > 0 && bytes.items[0] == EP_DATAGRAM_REPORT;
    if (is_report) {
        ep_receive_report(context, session, (ep_reader){.next = bytes.items + 1, .left = bytes.count - 1});
    }
    free(bytes.items);
    return is_report;
}

void ep_receive_datagram(ep_context *context, const ep_io_event *datagram)
{
    ep_datagram payload;
    ep_session *session = ep_udp_receive(context, datagram, &payload);
    if (session == NULL) {
        return;
    }
    ep_reader in = {.next = payload.bytes, .left = payload.size};
    double counted = ep_work_counted(context);
    ep_count_work(context, EP_COST_OF_REPORT);
    if (ep_get_uint(&in, 1) == EP_DATAGRAM_REPORT && ep_session_clear_at(session, EP_DEEP_IN_DEBT) <= context->now) {
        ep_receive_report(context, session, in);
    }
    ep_charge_since(context, session, counted);
}
