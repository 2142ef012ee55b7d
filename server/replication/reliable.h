// What a replica is told on the reliable channel, which is the stream. Each notice is charged to the budget.
#pragma once

#include "server/replication/client_state.h"

/// Defines a frame, after those above it, unless the client has it.
void ep_define_frame(ep_context *context, ep_session *session, const char *id);
/// Defines every body of the system around a frame.
void ep_define_map(ep_context *context, ep_session *session, const char *id);

/// Tells the client of an entity's facts, for the first time or again. The history must be up to date.
void ep_send_entity(ep_context *context, ep_session *session, ep_entity_history *history, uint32_t handle);
/// The same, of whatever it does not know of a hull's moving parts.
void ep_send_parts(ep_context *context, ep_session *session, const ep_entity_history *history);
/// Tells that an entity is gone or out of view, and drops its ghost.
void ep_send_leave(ep_context *context, ep_session *session, ep_ghost ghost);

/// Sends what the client needs to predict the entity, if that has changed.
void ep_send_prediction_state(ep_context *context, ep_session *session, ep_id entity);

/// Has both ends forget every entity and definition, now or as soon as the client is back from its batch.
void ep_reset_replica(ep_context *context, ep_session *session);
