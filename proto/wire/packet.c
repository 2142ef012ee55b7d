#include "proto/wire/packet.h"

#include <string.h>

#include "proto/wire/datagram.h"
#include "sim/base/text.h"
#include "sim/math/vector.h"

enum {
    WALKS = 1,
    RUN = 2,
    JUMP = 4,
    TURNS = 8
};

/// Steps to a full stick, to a degree, and to a unit of aim.
static const double STICK = 127;
static const double DEGREE = 32768 / 180.0;
static const double AIM = 32767;

void ep_packet_head_write(ep_bytes *out, const ep_packet_head *head)
{
    ep_put_uint(out, EP_DATAGRAM_SNAPSHOT, 1);
    ep_put_uint(out, head->number, 2);
    ep_put_varint(out, head->notices);
    ep_put_varint(out, (uint64_t)head->tick);
    ep_put_double(out, head->warp);
    ep_put_uint(out, head->input, 2);
    ep_put_varint(out, head->round_trip_ms);
}

ep_packet_head ep_packet_head_read(ep_reader *in)
{
    ep_packet_head head = {.number = (uint16_t)ep_get_uint(in, 2)};
    head.notices = ep_get_varint(in);
    head.tick = (int64_t)ep_get_below(in, (uint64_t)1 << 53);
    head.warp = ep_get_double(in);
    head.input = (uint16_t)ep_get_uint(in, 2);
    head.round_trip_ms = ep_get_varint(in);
    return head;
}

/// Anything that is no number counts as 0.
static void put_quantized(ep_bytes *out, double value, double limit, double steps, size_t size)
{
    ep_put_uint(out, (uint64_t)(int64_t)round(isfinite(value) ? ep_clamp(value, -limit, limit) * steps : 0), size);
}

static void put_stick(ep_bytes *out, ep_vec3 stick)
{
    put_quantized(out, stick.x, 1, STICK, 1);
    put_quantized(out, stick.y, 1, STICK, 1);
    put_quantized(out, stick.z, 1, STICK, 1);
}

static ep_vec3 get_stick(ep_reader *in)
{
    double parts[3];
    for (int i = 0; i < 3; i++) {
        parts[i] = ep_max((int8_t)ep_get_uint(in, 1) / STICK, -1);
    }
    return (ep_vec3){parts[0], parts[1], parts[2]};
}

static void put_controls(ep_bytes *out, const ep_input *input)
{
    ep_put_uint(out, (uint64_t)(input->walks * WALKS | input->run * RUN | input->jump * JUMP | input->turns * TURNS),
                1);
    put_stick(out, input->move);
    if (!input->walks) {
        put_stick(out, input->torque);
    } else if (input->turns) {
        put_quantized(out, fmod(input->yaw_deg, 360), 360, DEGREE, 2);
        put_quantized(out, input->pitch_deg, 90, DEGREE, 2);
    }
}

static ep_input get_controls(ep_id entity, ep_reader *in)
{
    ep_input input = {.entity = entity};
    uint64_t flags = ep_get_uint(in, 1);
    input.walks = flags & WALKS;
    input.run = flags & RUN;
    input.jump = flags & JUMP;
    input.turns = flags & TURNS;
    input.move = get_stick(in);
    if (!input.walks) {
        input.torque = get_stick(in);
    } else if (input.turns) {
        input.yaw_deg = (int16_t)ep_get_uint(in, 2) / DEGREE;
        input.pitch_deg = ep_clamp((int16_t)ep_get_uint(in, 2) / DEGREE, -90, 90);
    }
    return input;
}

void ep_controls_write(const ep_input *input, uint8_t bytes[EP_CONTROL_BYTES])
{
    memset(bytes, 0, EP_CONTROL_BYTES);
    put_controls(&(ep_bytes){.items = bytes, .capacity = EP_CONTROL_BYTES}, input);
}

ep_input ep_controls_read(ep_id entity, const uint8_t bytes[EP_CONTROL_BYTES])
{
    return get_controls(entity, &(ep_reader){.next = bytes, .left = EP_CONTROL_BYTES});
}

ep_input ep_input_rounded(const ep_input *input)
{
    uint8_t bytes[EP_CONTROL_BYTES];
    ep_controls_write(input, bytes);
    return ep_controls_read(input->entity, bytes);
}

static void put_triggers(ep_bytes *out, const ep_input *input)
{
    ep_put_varint(out, input->triggers);
    if (input->triggers != 0) {
        ep_vec3 aim = ep_unit((ep_vec3){input->aim[0], input->aim[1], input->aim[2]});
        ep_put_double(out, isfinite(input->seen_at) ? input->seen_at : 0);
        put_quantized(out, aim.x, 1, AIM, 2);
        put_quantized(out, aim.y, 1, AIM, 2);
        put_quantized(out, aim.z, 1, AIM, 2);
    }
}

static void get_triggers(ep_reader *in, ep_input *input)
{
    input->triggers = (uint32_t)ep_get_varint(in);
    if (input->triggers != 0) {
        input->seen_at = ep_get_double(in);
        for (int i = 0; i < 3; i++) {
            input->aim[i] = (float)(int16_t)ep_get_uint(in, 2);
        }
    }
}

void ep_report_write(ep_bytes *out, const ep_client_report *report)
{
    ep_put_uint(out, EP_DATAGRAM_REPORT, 1);
    ep_put_uint(out, report->newest, 2);
    ep_put_uint(out, report->received, 4);
    ep_put_uint(out, report->last_input, 2);
    ep_put_varint(out, report->input_count);
    bool has_triggers = false;
    for (size_t i = 0; i < report->input_count; i++) {
        ep_put_varint(out, report->inputs[i].entity);
        put_controls(out, &report->inputs[i]);
        has_triggers |= report->inputs[i].triggers != 0;
    }
    // They come last, where a server that has no weapons does not read.
    for (size_t i = 0; has_triggers && i < report->input_count; i++) {
        put_triggers(out, &report->inputs[i]);
    }
}

bool ep_report_read(ep_reader in, ep_client_report *report)
{
    report->newest = (uint16_t)ep_get_uint(&in, 2);
    report->received = (uint32_t)ep_get_uint(&in, 4);
    report->last_input = (uint16_t)ep_get_uint(&in, 2);
    report->input_count = (size_t)ep_get_below(&in, EP_MAX_INPUTS + 1);
    for (size_t i = 0; i < report->input_count; i++) {
        report->inputs[i] = get_controls(ep_get_varint(&in), &in);
    }
    for (size_t i = 0; in.left > 0 && i < report->input_count; i++) {
        get_triggers(&in, &report->inputs[i]);
    }
    return !in.failed;
}

ep_command ep_input_command(const ep_input *input, ep_id_text *id)
{
    *id = ep_id_as_text(input->entity);
    if (!input->walks) {
        return (ep_command){.method = EP_ENTITY_CONTROL, .params.control = {id->text, &input->move, &input->torque}};
    }
    return (ep_command){.method = EP_CHARACTER_CONTROL,
                        .params.character_control = {.entity = id->text,
                                                     .move = &input->move,
                                                     .run = &input->run,
                                                     .jump = input->jump,
                                                     .yaw_deg = input->turns ? &input->yaw_deg : NULL,
                                                     .pitch_deg = input->turns ? &input->pitch_deg : NULL}};
}
