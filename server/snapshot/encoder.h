// Encoding for one client: whether its copy of an entity has gone wrong, and the packets that put it right.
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
    size_t room; ///< For the entries of a packet.
    size_t size; ///< Of those so far.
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

#define EP_FORESEEN 64

/// Settles the records in flight of the first of these ghosts, and starts to fetch what offering them will read. With
/// thousands of clients hardly any of that is still in the processor's cache, and to fetch it all together takes little
/// longer than to fetch one.
void ep_encoder_foresee(ep_snapshot_encoder *encoder, const uint16_t *indices, size_t count);

/// Sends the ghost at an index, unless the client has it right or may not have it. False if it has to wait for the
/// world's thread, for which it is then flagged.
bool ep_encoder_offer(ep_snapshot_encoder *encoder, uint16_t index);

/// Sends the last packet.
void ep_encoder_finish(ep_snapshot_encoder *encoder);
