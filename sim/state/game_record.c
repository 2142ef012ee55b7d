#include "sim/state/game_record.h"

#include "sim/base/text.h"
#include "sim/math/vector.h"

enum {
    ENCODING_VERSION = 1
};

const char *const ep_record_kind_names[EP_RECORD_KIND_COUNT] = {
    [EP_DATA_RECORD] = "data", [EP_TIMER_RECORD] = "timer", [EP_CLUSTER_RECORD] = "cluster"};

int64_t ep_timing_due(ep_timing timing, int tick_hz)
{
    if (timing.fired == 0) {
        return ep_instant_ceiling(timing.start);
    }
    ep_instant period = ep_instant_from_seconds(timing.every, tick_hz);
    int64_t last = ep_last_tick(tick_hz);
    if (period.tick == 0 || timing.fired > last / period.tick) {
        return EP_NEVER;
    }
    int64_t whole = timing.start.tick + timing.fired * period.tick;
    double rest = timing.start.fraction + (double)timing.fired * period.fraction;
    // No double is a tenth, yet five tenths of a second must not miss the tick at a half. This is a few roundings'
    // worth.
    double allowance = ep_min(((double)whole + rest) * 0x1p-50, 0x1p-4);
    int64_t due = whole - (int64_t)floor(allowance - rest);
    return due <= last ? due : EP_NEVER;
}

size_t ep_game_record_size(const ep_game_record *record)
{
    return strlen(record->name) + (record->value != NULL ? strlen(record->value) : 0);
}

ep_game_record *ep_game_record_copy(const ep_game_record *record)
{
    ep_game_record *copy = ep_allocate(sizeof *copy + ep_game_record_size(record) + 2);
    char *text = (char *)(copy + 1);
    size_t name_size = strlen(record->name) + 1;
    *copy = *record;
    copy->name = memcpy(text, record->name, name_size);
    if (record->value != NULL) {
        copy->value = memcpy(text + name_size, record->value, strlen(record->value) + 1);
    }
    return copy;
}

void ep_game_record_write(const ep_game_record *record, ep_bytes *out)
{
    ep_put_varint(out, ENCODING_VERSION);
    ep_put_text(out, record->name);
    ep_put_text(out, record->value);
    if (record->kind != EP_TIMER_RECORD) {
        ep_put_varint(out, record->is_public);
        return;
    }
    ep_put_varint(out, (uint64_t)record->timing.start.tick);
    ep_put_double(out, record->timing.start.fraction);
    ep_put_double(out, record->timing.every);
    ep_put_varint(out, (uint64_t)record->timing.fired);
}

static bool read_timing(ep_reader *in, ep_game_record *timer, int tick_hz)
{
    ep_timing *timing = &timer->timing;
    uint64_t ticks = (uint64_t)ep_last_tick(tick_hz) + 1;
    timing->start.tick = (int64_t)ep_get_below(in, ticks);
    timing->start.fraction = ep_get_double(in);
    timing->every = ep_get_double(in);
    timing->fired = (int64_t)ep_get_below(in, ticks);
    if (timing->start.fraction < 0 || timing->start.fraction >= 1 || timing->every < 0 || timing->every > EP_MAX_TIME) {
        return false;
    }
    timer->due = ep_timing_due(*timing, tick_hz);
    return timer->due != EP_NEVER;
}

static bool read_details(ep_reader *in, const char *kind, ep_game_record *record, int tick_hz)
{
    if (strcmp(kind, ep_record_kind_names[EP_TIMER_RECORD]) == 0) {
        record->kind = EP_TIMER_RECORD;
        return read_timing(in, record, tick_hz);
    }
    record->kind = strcmp(kind, ep_record_kind_names[EP_CLUSTER_RECORD]) == 0 ? EP_CLUSTER_RECORD : EP_DATA_RECORD;
    record->is_public = ep_get_below(in, record->kind == EP_DATA_RECORD ? 2 : 1);
    return strcmp(kind, ep_record_kind_names[record->kind]) == 0 && record->value != NULL;
}

ep_game_record *ep_game_record_read(ep_reader in, ep_id id, const char *kind, int tick_hz)
{
    bool is_known = ep_get_varint(&in) == ENCODING_VERSION;
    char *name = ep_get_text(&in);
    char *value = ep_get_text(&in);
    ep_game_record record = {.id = id, .name = name, .value = value};
    bool is_sound = is_known && name != NULL && name[0] != '\0' && strlen(name) <= EP_MAX_KEY_BYTES &&
                    !ep_text_has_control(name) && read_details(&in, kind, &record, tick_hz) &&
                    (value == NULL || record.kind == EP_CLUSTER_RECORD || strlen(value) <= EP_MAX_DATA_BYTES) &&
                    ep_reader_finished(&in);
    ep_game_record *copy = is_sound ? ep_game_record_copy(&record) : NULL;
    free(name);
    free(value);
    return copy;
}
