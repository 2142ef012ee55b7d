// Encoding for one client: the records of the entities that are chosen for it, and the packets that they go in.
//
// It reads histories, and writes only what is that client's and its worker's. So encoders work on many threads at once.
#pragma once

#include "proto/wire/delta_codec.h"
#include "server/snapshot/pass.h"

// In bytes.
#define EP_LONGEST_HEAD 36
#define EP_LONGEST_HANDLE 5

typedef struct ep_snapshot_encoder {
    const ep_publication *publication;
    ep_pass *pass;
    ep_recipient *recipient;
    ep_snapshot_worker *worker;
    size_t room;    ///< For the entries of a packet.
    size_t size;    ///< Of those so far.
    size_t written; ///< Of all the entries of the pass.
    size_t records, packets;
    uint8_t bytes[EP_MAX_DATAGRAM_BYTES + EP_LONGEST_HANDLE + EP_SLOT_ROOM];
} ep_snapshot_encoder;

void ep_encoder_start(ep_snapshot_encoder *encoder, const ep_publication *publication, ep_pass *pass,
                      ep_snapshot_worker *worker);

/// Bytes of the client's budget that are left.
static inline double ep_encoder_budget(const ep_snapshot_encoder *encoder)
{
    return encoder->recipient->byte_budget - (double)encoder->size;
}

/// Entities that share a state of acknowledgement: a subscription's, or some of the nearest.
typedef struct ep_roster {
    ep_entity_history *const *members;
    const uint32_t *handles;
    ep_baselines *baselines;
} ep_roster;

/// Starts to fetch the past states that sending these members will read, which are seldom in the processor's cache.
void ep_encoder_foresee(const ep_snapshot_encoder *encoder, ep_roster roster, ep_members members);
/// Sends these members, which are the next flight unless one is on its way. It returns those that it could not send,
/// since the client lacks their frames. They are owed.
ep_members ep_encoder_send(ep_snapshot_encoder *encoder, ep_roster roster, ep_members members);
/// The same, for records that are never baselines and whose fate is not followed.
ep_members ep_encoder_send_aside(ep_snapshot_encoder *encoder, ep_roster roster, ep_members members);
/// Sends the last packet.
void ep_encoder_finish(ep_snapshot_encoder *encoder);
