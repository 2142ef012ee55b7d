// What a replica is told on the reliable channel, which is the stream. Each message is charged to the byte budget.
#pragma once

#include "server/replication/client_state.h"

/// Defines a frame, after those above it, unless the client has it.
const ep_client_frame *ep_define_frame(ep_context *context, ep_session *session, const char *id);

/// Defines every body of the system around a frame.
void ep_define_map(ep_context *context, ep_session *session, const char *id);

/// Tells the client of an entity for the first time, or of new facts about it.
void ep_send_enter(ep_context *context, ep_session *session, ep_ghost *ghost);

/// Tells of each of a hull's parts that has set off, arrived or been blocked since the client last heard.
void ep_send_parts(ep_context *context, ep_session *session, ep_ghost *ghost);

/// Tells of each entity that is gone, or has been out of view for long enough, and forgets it.
void ep_send_leave(ep_context *context, ep_session *session);

/// In a world with sensors: tells at once of each entity that the account no longer sees, and forgets it.
void ep_drop_unsensed(ep_context *context, ep_session *session);

/// Sends what the client needs to predict the entity, if that has changed.
void ep_send_prediction_state(ep_context *context, ep_session *session, ep_id entity);

/// Has both ends forget every entity and definition.
void ep_reset_replica(ep_context *context, ep_session *session);

/// `client_state` may be NULL.
void ep_client_state_free(ep_client_state *client_state);
