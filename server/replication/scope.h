// Keeping one client's ghosts in step with the world: what enters and leaves its view, and what it may be sent.
#pragma once

#include "server/replication/client_state.h"

/// What holds while the world's thread prepares one pass.
typedef struct ep_scope_keeper {
    ep_context *context;
    ep_session *session;
    ep_client_state *client_state;
    ep_recipient *recipient;
    const char *account; ///< NULL sees all.
    bool has_sensors;
    double most_debt; ///< Bytes of notices, past which only what cannot wait is sent.
    ep_id own_cabin;
    ep_id open_cabin; ///< The host of the last that was found to be open, and known to the client.
} ep_scope_keeper;

/// Brings an entity's history up to date, and does for it all that an encoder cannot: it checks that the client may
/// still see it, and sends the notices that its next record needs. The client may no longer hold it.
/// If it is in a cabin and has a record waiting, its turn comes in this pass.
void ep_examine(ep_scope_keeper *keeper, ep_id id);
/// Examines all that a subscription's turn is for. The index may be free.
void ep_examine_subscription(ep_scope_keeper *keeper, uint16_t index);
/// Tells of newcomers while the notices' debt is under `most_debt`, and takes them off the list.
void ep_enter_newcomers(ep_scope_keeper *keeper, ep_newcomers *newcomers, double most_debt);

/// Tells of each leaver that is gone, or has been out of view for `linger` seconds.
void ep_drop_leavers(ep_scope_keeper *keeper, double linger);

/// In a world with sensors: now and then, tells of all that the account no longer sees.
void ep_drop_unsensed(ep_scope_keeper *keeper);
