#include "server/store/compression.h"

#include "sim/base/assert.h"

#include <zstd.h>

enum {
    LEVEL = 1,
    LARGEST = 1 << 28
};

void ep_bind_compressed(ep_store *store, sqlite3_stmt *statement, int parameter, const ep_bytes *plain)
{
    if (store->compressor == NULL) {
        store->compressor = ZSTD_createCCtx();
    }
    size_t room = ZSTD_compressBound(plain->count);
    void *frame = malloc(room);
    assert(store->compressor != NULL && frame != NULL && "out of memory");
    size_t size = ZSTD_compressCCtx(store->compressor, frame, room, plain->items, plain->count, LEVEL);
    assert(!ZSTD_isError(size));
    sqlite3_bind_blob64(statement, parameter, frame, size, free);
}

void ep_free_compressor(ep_store *store)
{
    ZSTD_freeCCtx(store->compressor);
}

bool ep_decompress(const void *frame, size_t size, ep_bytes *plain)
{
    unsigned long long plain_size = ZSTD_getFrameContentSize(frame, size);
    if (plain_size > LARGEST) {
        return false;
    }
    EP_RESERVE(plain, plain_size + 1);
    plain->count = plain_size;
    return ZSTD_decompress(plain->items, plain_size, frame, size) == plain_size;
}
