// One pass of a binary watch: it looks at the world for each entity that is offered, and sends the encoder's packets.
#pragma once

#include "server/replication/client_state.h"
#include "server/snapshot/encoder.h"

typedef struct ep_snapshot_pass {
    ep_context *context;
    ep_session *session;
    ep_client_state *client_state;
    const ep_watch *watch;
    int64_t tick;
    const uint32_t *revisions;
    ep_id open_cabin; ///< The host of the last that was found to be open to the client.
    size_t looks;
    bool has_sensors;
    bool has_sent;
    ep_snapshot_encoder encoder;
} ep_snapshot_pass;

void ep_pass_start(ep_snapshot_pass *pass, ep_context *context, ep_session *session, const ep_watch *watch);

/// Bytes of the byte budget that are left.
static inline double ep_pass_room(const ep_snapshot_pass *pass)
{
    return pass->client_state->byte_budget - (double)pass->encoder.size;
}

/// Sends an entity, unless the client has it right, may not see it, or is not ready for it.
void ep_pass_offer(ep_snapshot_pass *pass, ep_ghost *ghost);

/// Sends the last packet.
void ep_pass_finish(ep_snapshot_pass *pass);
