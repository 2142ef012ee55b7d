// What a client has yet to be told of a hull's moving parts. docs/protocol.md describes the records.
#pragma once

#include "epicycle/query.h"
#include "proto/json/value.h"
#include "server/replication/client_state.h"

/// A list with a record for each part that is not as the client knows it. `known` may be NULL.
cJSON *ep_part_changes(const ep_known_parts *known, const ep_entity_info *hull);

/// What a client knows once it has been told, for the caller to free. NULL if every part is at its first stop.
ep_known_parts *ep_known_parts_of(const ep_entity_info *hull, uint64_t stamp);
