#include "proto/client/wasm.h"

#include "epicycle/checkpoint.h"
#include "proto/client/replica_internal.h"
#include "proto/json/value.h"

#include <string.h>

int ep_wasm_rules(void)
{
    return EP_RULES_VERSION;
}

void ep_wasm_set_clock(ep_replica *replica, double now, double tick, double warp)
{
    replica->now = now;
    replica->clock = tick;
    replica->head.warp = warp;
}

void ep_wasm_take_definition(ep_replica *replica, const char *json)
{
    cJSON *params = ep_json_parse(json, strlen(json), &(ep_error){0});
    if (params != NULL) {
        ep_replica_take_definition(replica, params);
    }
    cJSON_Delete(params);
}

void ep_wasm_take_rows(ep_replica *replica, int64_t tick, uint16_t input, const uint8_t *rows, size_t size)
{
    replica->predictor.rows.count = 0;
    ep_put_bytes(&replica->predictor.rows, rows, size);
    ep_replica_note_rows(replica, tick, input);
}

void ep_wasm_take_report(ep_replica *replica, const uint8_t *bytes, size_t size)
{
    ep_reader in = {.next = bytes, .left = size};
    ep_client_report report;
    ep_get_uint(&in, 1);
    if (ep_report_read(in, &report)) {
        replica->last_input = (uint16_t)(report.last_input - report.input_count);
        for (size_t i = 0; i < report.input_count; i++) {
            ep_replica_input(replica, &report.inputs[i]);
        }
    }
}
