// The bytes of a binary snapshot. docs/protocol.md describes them.
#pragma once

#include "epicycle/snapshot.h"
#include "sim/base/bytes.h"

void ep_snapshot_write(const ep_snapshot *snapshot, ep_bytes *out);

/// False if the bytes are malformed. Free `snapshot` either way.
bool ep_snapshot_read(ep_reader in, ep_snapshot *snapshot);
void ep_snapshot_free(ep_snapshot *snapshot);
