// What a replica is inside, and how the client feeds it. It has no socket and no clock of its own.
#pragma once

#include "epicycle/replica.h"
#include "epicycle/world.h"
#include "proto/client/parts.h"
#include "proto/client/shots.h"
#include "proto/json/value.h"
#include "proto/wire/delta_codec.h"
#include "proto/wire/packet.h"
#include "sim/base/map.h"
#include "sim/base/text.h"
#include "sim/space/place.h"

enum {
    EP_SAMPLES = 8
};

typedef struct ep_replica_frame {
    char id[EP_FRAME_ID_SIZE];
    uint64_t index;
    const struct ep_replica_frame *parent; ///< NULL for the root and for an interior.
    bool is_placed;                        ///< It is the root or one of its children, and stands at `place`.
    ep_place place;
    ep_record motion; ///< In the parent.
    double gm, orbit_gm;
} ep_replica_frame;

typedef struct ep_replica_entity {
    ep_id id;
    ep_id_text key;
    uint64_t handle;
    char *facts;
    ep_part_tracks parts;
    ep_slot slots[EP_SLOTS];
    ep_record samples[EP_SAMPLES]; ///< Oldest first. Each is in a frame that can be placed.
    size_t sample_count;
    // What was on screen less what should have been, when a sample came late. It fades.
    const ep_replica_frame *error_frame;
    ep_vec3 error;
    double error_at;
} ep_replica_entity;

typedef struct ep_pending_input {
    uint16_t number;
    int64_t tick; ///< At which it is expected to take effect.
    ep_input input;
} ep_pending_input;

/// How far a prediction was out when the server's word came. It fades, so that the picture does not jump.
typedef struct ep_correction {
    ep_id entity;
    ep_sighting shown; ///< Just before the world was rebuilt, without the error.
    ep_vec3 error;
    double at;
} ep_correction;

typedef struct ep_predictor {
    ep_world *world;
    ep_bytes rows; ///< The last prediction state.
    int64_t tick;
    bool is_stale; ///< The world has to be rebuilt from the prediction state.
    EP_ARRAY(ep_correction) corrections;
    double last_correction; ///< Metres.
} ep_predictor;

struct ep_replica {
    int tick_hz;
    double now;
    double clock;        ///< In ticks: the newest snapshot's, smoothed.
    ep_packet_head head; ///< The newest.
    double head_at;
    uint32_t received;
    bool owes_report;
    double reported_at;
    uint64_t notices;
    EP_ARRAY(ep_replica_frame *) frames;
    EP_ARRAY(ep_replica_entity *) entities; ///< By handle.
    EP_ARRAY(uint64_t) handles;             ///< Theirs, side by side for searching.
    ep_map frames_by_id, entities_by_id;
    ep_part_catalogue catalogue;
    ep_shot_tracks shots;
    bool is_unseen; ///< Nobody draws it, so it keeps only each entity's newest sample.
    uint16_t last_input;
    EP_ARRAY(ep_pending_input) inputs;
    ep_predictor predictor;
};

// replica.c: taking in what the server sends.
ep_replica *ep_replica_create(int tick_hz, double now);
void ep_replica_destroy(ep_replica *replica);
/// Leaves it as new, for another connection.
void ep_replica_restart(ep_replica *replica, int tick_hz);

/// Seconds, on any clock that never jumps.
void ep_replica_set_now(ep_replica *replica, double now);

void ep_replica_take_notice(ep_replica *replica, const char *method, const cJSON *params);

/// False if the packet is malformed, is older than the newest, or has come before what it relies on.
bool ep_replica_take_packet(ep_replica *replica, ep_reader payload);

/// Appends a report if one is due.
bool ep_replica_report(ep_replica *replica, ep_bytes *out);

// poses.c: where things are.
ep_replica_entity *ep_replica_find_entity(const ep_replica *replica, ep_id id);

/// Adds a sample with no visible jump, unless its frame cannot be placed.
void ep_replica_add_sample(const ep_replica *replica, ep_replica_entity *entity, const ep_record *record);

/// Describes all that is aboard a hull in the hull's own frame instead, so that the hull can go.
void ep_replica_put_ashore(const ep_replica *replica, const ep_replica_entity *hull);

// predictor.c
void ep_replica_take_definition(ep_replica *replica, const cJSON *params);
void ep_replica_take_prediction_state(ep_replica *replica, const cJSON *params);
/// The same once the predictor has its `rows`. `input` is the last that the server had applied at `tick`.
void ep_replica_note_rows(ep_replica *replica, int64_t tick, uint16_t input);
