// How JavaScript feeds a replica that it uses only to predict. It decodes the snapshots, and keeps the clock, itself.
#pragma once

#include "epicycle/replica.h"

/// `EP_RULES_VERSION`.
int ep_wasm_rules(void);
/// `now` is in seconds, and `tick` is the one at which an input that is sent now will take effect.
void ep_wasm_set_clock(ep_replica *replica, double now, double tick, double warp);
/// Takes the params of `excerpt.definition`.
void ep_wasm_take_definition(ep_replica *replica, const char *json);
/// Takes the params of `excerpt`, with its rows decoded.
void ep_wasm_take_rows(ep_replica *replica, int64_t tick, uint16_t input, const uint8_t *rows, size_t size);
/// Takes the inputs of a report as it was sent, so that they are rounded just as the server has them.
void ep_wasm_take_report(ep_replica *replica, const uint8_t *bytes, size_t size);
