// Turning a file as an editor saved it into plain JSON, with every line where it was.
#pragma once

#include "sim/base/bytes.h"

/// Appends `bytes` as UTF-8, without a byte-order mark, and with comments and trailing commas blanked out.
void ep_jsonc_to_json(const uint8_t *bytes, size_t size, ep_bytes *out);
