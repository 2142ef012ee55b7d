#include "server/store/inputs.h"

#include "proto/wire/packet.h"
#include "sim/base/assert.h"

#include <zstd.h>

/// Like things go together, which suits the compressor: all the ticks, all the entities, and then each byte of the
/// controls. Those are differences from the last that shared their entity's slot.
enum {
    TICKS,
    ENTITIES,
    FIRST_BYTE,
    COLUMNS = FIRST_BYTE + EP_CONTROL_BYTES
};
enum {
    SLOTS = 4096,
    LEVEL = 3,
    LARGEST = 1 << 28
};

typedef struct memory {
    uint8_t controls[SLOTS][EP_CONTROL_BYTES];
} memory;

static void add_input(const ep_input *input, ep_id last, memory *known, ep_bytes columns[COLUMNS])
{
    uint8_t controls[EP_CONTROL_BYTES];
    uint8_t *before = known->controls[input->entity % SLOTS];
    ep_put_zigzag(&columns[ENTITIES], (int64_t)(input->entity - last));
    ep_controls_write(input, controls);
    for (size_t i = 0; i < EP_CONTROL_BYTES; i++) {
        EP_PUSH(&columns[FIRST_BYTE + i], (uint8_t)(controls[i] - before[i]));
        before[i] = controls[i];
    }
}

void ep_pack_inputs(const ep_entry *entries, size_t count, ep_bytes *blob)
{
    ep_bytes columns[COLUMNS] = {0};
    ep_bytes plain = {0};
    memory *known = EP_NEW(memory);
    for (size_t i = 0; i < count; i++) {
        ep_put_varint(&columns[TICKS], (uint64_t)(entries[i].tick - entries[i > 0 ? i - 1 : 0].tick));
        add_input(entries[i].input, i > 0 ? entries[i - 1].input->entity : 0, known, columns);
    }
    for (size_t i = 0; i < COLUMNS; i++) {
        ep_put_varint(&plain, columns[i].count);
        ep_put_bytes(&plain, columns[i].items, columns[i].count);
        free(columns[i].items);
    }
    blob->items = ep_grow(blob->items, &blob->capacity, ZSTD_compressBound(plain.count), 1);
    blob->count = ZSTD_compress(blob->items, blob->capacity, plain.items, plain.count, LEVEL);
    assert(!ZSTD_isError(blob->count));
    free(plain.items);
    free(known);
}

static bool read_columns(ep_reader plain, ep_entry row, ep_commit *commit)
{
    ep_reader columns[COLUMNS];
    memory *known = EP_NEW(memory);
    for (size_t i = 0; i < COLUMNS; i++) {
        columns[i] = (ep_reader){.left = (size_t)ep_get_below(&plain, plain.left + 1)};
        columns[i].next = ep_get_bytes(&plain, columns[i].left);
    }
    for (ep_id id = 0; !plain.failed && columns[TICKS].left > 0 && !columns[TICKS].failed;) {
        row.tick = (int64_t)((uint64_t)row.tick + ep_get_varint(&columns[TICKS]));
        id += (uint64_t)ep_get_zigzag(&columns[ENTITIES]);
        uint8_t *controls = known->controls[id % SLOTS];
        for (size_t i = 0; i < EP_CONTROL_BYTES; i++) {
            controls[i] = (uint8_t)(controls[i] + ep_get_uint(&columns[FIRST_BYTE + i], 1));
        }
        ep_input input = ep_controls_read(id, controls);
        row.input = ep_arena_copy(&commit->arena, &input, sizeof input);
        EP_PUSH(&commit->entries, row);
    }
    free(known);
    return !plain.failed && ep_reader_finished(&columns[TICKS]) && ep_reader_finished(&columns[ENTITIES]) &&
           ep_reader_finished(&columns[COLUMNS - 1]);
}

bool ep_unpack_inputs(const void *blob, size_t size, ep_entry row, ep_commit *commit)
{
    unsigned long long plain_size = ZSTD_getFrameContentSize(blob, size);
    if (plain_size > LARGEST) {
        return false;
    }
    uint8_t *plain = ep_allocate(plain_size + 1);
    bool is_sound = ZSTD_decompress(plain, plain_size, blob, size) == plain_size &&
                    read_columns((ep_reader){.next = plain, .left = plain_size}, row, commit);
    free(plain);
    return is_sound;
}
