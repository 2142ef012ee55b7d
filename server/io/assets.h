// The files of `--assets`: finding one without leaving that folder, and reading it a piece at a time.
#pragma once

#include "epicycle/types.h"

#include <stdint.h>

#define EP_MAX_ASSET_BYTES (64 << 20)
#define EP_MAX_ASSET_PATH_BYTES 1024

/// It holds no descriptor, so downloads cannot use up those that the save and the players need.
typedef struct ep_asset {
    const char *folder; ///< Borrowed.
    char path[EP_MAX_ASSET_PATH_BYTES + 1];
    const char *type;
    size_t size;
    uint64_t version; ///< It changes when the file is written or replaced.
    char etag[24];
} ep_asset;

/// Requires `folder` to be one that can be opened.
bool ep_check_asset_folder(const char *folder, ep_error *error);

/// Finds a regular file of a known type, by a path with no link in it and no segment that starts with a dot. The error
/// is for the client: `EP_LIMIT_EXCEEDED` for a file that is too large, and `EP_IO_ERROR` if the fault is the server's.
bool ep_find_asset(const char *folder, const char *path, ep_asset *asset, ep_error *error);

/// False if the file is no longer the one that was found.
bool ep_read_asset(const ep_asset *asset, size_t offset, void *bytes, size_t size);
