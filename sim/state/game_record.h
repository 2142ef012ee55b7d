// A game record, which is a key of world data, a timer or an entry of a node's ledger, and its saved form.
#pragma once

#include "epicycle/query.h"
#include "sim/base/bytes.h"
#include "sim/base/instant.h"

typedef enum ep_game_record_kind {
    EP_DATA_RECORD,
    EP_TIMER_RECORD,
    EP_CLUSTER_RECORD, ///< What a node of a cluster keeps: see sim/cluster/ledger.h.
    EP_RECORD_KIND_COUNT,
} ep_game_record_kind;

/// What a checkpoint's row has in place of a frame, by kind.
extern const char *const ep_record_kind_names[EP_RECORD_KIND_COUNT];

/// When a timer fires. Each time is worked out from the first, so that rounding does not add up.
typedef struct ep_timing {
    ep_instant start;
    double every; ///< Seconds, or 0 if it fires once.
    int64_t fired;
} ep_timing;

typedef struct ep_game_record {
    // Saved.
    ep_id id;
    ep_game_record_kind kind;
    const char *name;
    const char *value; ///< JSON text. Only a timer may have none.
    bool is_public;
    ep_timing timing;

    // Derived.
    bool is_unsaved;
    int64_t due; ///< A timer's next tick.
    uint64_t hash;
} ep_game_record;

/// The tick at which a timer next fires, or never if that is past the end of time.
int64_t ep_timing_due(ep_timing timing, int tick_hz);

static inline ep_data_info ep_data_info_of(const ep_game_record *data)
{
    return (ep_data_info){.key = data->name, .value = data->value, .is_public = data->is_public};
}

static inline ep_timer_info ep_timer_info_of(const ep_game_record *timer, int tick_hz)
{
    return (ep_timer_info){.name = timer->name,
                           .data = timer->value,
                           .time = ep_instant_seconds(ep_at_tick(timer->due), tick_hz),
                           .every = timer->timing.every};
}

/// A copy in one allocation with its text, for the caller to free.
ep_game_record *ep_game_record_copy(const ep_game_record *record);
/// Bytes of its name and its value.
size_t ep_game_record_size(const ep_game_record *record);

/// Appends all of its saved state but its id and its kind.
void ep_game_record_write(const ep_game_record *record, ep_bytes *out);
/// The record that was written, for the caller to free, or NULL if it is malformed.
ep_game_record *ep_game_record_read(ep_reader in, ep_id id, const char *kind, int tick_hz);
