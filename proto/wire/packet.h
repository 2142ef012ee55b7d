// The head of a snapshot packet, and the report that a client sends back. docs/protocol.md describes both.
#pragma once

#include "epicycle/command.h"
#include "epicycle/replica.h"
#include "sim/base/bytes.h"
#include "sim/base/text.h"

/// Inputs in one report. They are whole controls, so an older one that never arrives does no lasting harm.
#define EP_MAX_INPUTS 16

/// Whether `a` comes after `b`, for numbers that wrap.
static inline bool ep_is_newer(uint16_t a, uint16_t b)
{
    return a != b && (uint16_t)(a - b) < 0x8000;
}

typedef struct ep_packet_head {
    uint16_t number;
    uint64_t notices; ///< How many of the stream's `replica.*` notifications it relies on.
    int64_t tick;
    double warp;
    uint16_t input; ///< The last that was applied.
    uint64_t round_trip_ms;
} ep_packet_head;

// Writing starts with the payload's kind, and reading after it.
void ep_packet_head_write(ep_bytes *out, const ep_packet_head *head);
ep_packet_head ep_packet_head_read(ep_reader *in);

typedef struct ep_client_report {
    uint16_t newest;   ///< Packet.
    uint32_t received; ///< Bit n is set if packet `newest` - n was taken in.
    uint16_t last_input;
    size_t input_count;
    ep_input inputs[EP_MAX_INPUTS]; ///< Oldest first, ending in `last_input`.
} ep_client_report;

void ep_report_write(ep_bytes *out, const ep_client_report *report);
bool ep_report_read(ep_reader in, ep_client_report *report);

/// An input's bytes after its entity, with zeros to fill them out.
#define EP_CONTROL_BYTES 8
void ep_controls_write(const ep_input *input, uint8_t bytes[EP_CONTROL_BYTES]);
ep_input ep_controls_read(ep_id entity, const uint8_t bytes[EP_CONTROL_BYTES]);
/// The input's controls as they will read at the other end, without its triggers.
ep_input ep_input_rounded(const ep_input *input);

/// The command that an input stands for. It borrows `input`, and `id`, which it fills in.
ep_command ep_input_command(const ep_input *input, ep_id_text *id);
