// Turning a file as an editor saved it into plain JSON, with every line where it was.
#pragma once

#include "sim/base/bytes.h"

/// Appends the bytes of a file, converted if they are UTF-16.
void ep_put_as_utf8(const uint8_t *bytes, size_t size, ep_bytes *out);

/// Appends `bytes` as UTF-8, without a byte-order mark, and with comments and trailing commas blanked out.
void ep_jsonc_to_json(const uint8_t *bytes, size_t size, ep_bytes *out);
