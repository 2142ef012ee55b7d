#include "server/store/inputs.h"

#include "proto/wire/packet.h"
#include "server/store/compression.h"
#include "sim/world/commands.h"

#include <string.h>

/// Like things go together, which suits the compressor: all the ticks, all the entities, and then each byte of the
/// controls. Those are differences from the last that shared their entity's slot.
enum {
    TICKS,
    ENTITIES,
    FIRST_BYTE,
    /// In place of an input, the params of a shot. A run with none leaves these two out.
    SHOT_PLACES = FIRST_BYTE + EP_CONTROL_BYTES,
    SHOT_PARAMS,
    COLUMNS
};

enum {
    SLOTS = 4096,
    /// So that a blob is always small enough to be read again.
    LONGEST_RUN = 100000
};

typedef struct memory {
    uint8_t controls[SLOTS][EP_CONTROL_BYTES];
} memory;

static bool is_shot(const ep_entry *entry)
{
    return entry->method != NULL && strcmp(entry->method, ep_command_types[EP_WEAPON_FIRE].name) == 0;
}

size_t ep_length_of_run(const ep_entry *entries, size_t count)
{
    size_t length = 0;
    while (length < count && length < LONGEST_RUN &&
           (entries[length].input != NULL || (length > 0 && is_shot(&entries[length])))) {
        length++;
    }
    return length;
}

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

void ep_pack_inputs(const ep_entry *entries, size_t count, ep_bytes *plain)
{
    ep_bytes columns[COLUMNS] = {0};
    memory *known = EP_NEW(memory);
    for (size_t i = 0; i < SHOT_PLACES; i++) {
        EP_RESERVE(&columns[i], count);
    }
    ep_id last_entity = 0;
    size_t last_shot = 0;
    for (size_t i = 0; i < count; i++) {
        ep_put_varint(&columns[TICKS], (uint64_t)(entries[i].tick - entries[i > 0 ? i - 1 : 0].tick));
        if (entries[i].input != NULL) {
            add_input(entries[i].input, last_entity, known, columns);
            last_entity = entries[i].input->entity;
        } else {
            ep_put_varint(&columns[SHOT_PLACES], i - last_shot);
            ep_put_text(&columns[SHOT_PARAMS], entries[i].params);
            last_shot = i;
        }
    }
    for (size_t i = 0; i < COLUMNS; i++) {
        if (i < SHOT_PLACES || last_shot > 0) {
            ep_put_varint(plain, columns[i].count);
            ep_put_bytes(plain, columns[i].items, columns[i].count);
        }
        free(columns[i].items);
    }
    free(known);
}

static const ep_input *read_input(ep_reader columns[COLUMNS], ep_id *id, memory *known, ep_arena *arena)
{
    *id += (uint64_t)ep_get_zigzag(&columns[ENTITIES]);
    uint8_t *controls = known->controls[*id % SLOTS];
    for (size_t i = 0; i < EP_CONTROL_BYTES; i++) {
        controls[i] = (uint8_t)(controls[i] + ep_get_uint(&columns[FIRST_BYTE + i], 1));
    }
    ep_input input = ep_controls_read(*id, controls);
    return ep_arena_copy(arena, &input, sizeof input);
}

static const char *read_params(ep_reader *in, ep_arena *arena)
{
    char *text = ep_get_text(in);
    const char *params = ep_arena_text(arena, text != NULL ? text : "");
    free(text);
    return params;
}

/// How many entries on the next shot is, or 0 if there are no more.
static uint64_t read_way_to_shot(ep_reader columns[COLUMNS])
{
    return columns[SHOT_PLACES].left > 0 ? ep_get_varint(&columns[SHOT_PLACES]) : 0;
}

static bool read_columns(ep_reader plain, ep_entry row, ep_commit *commit)
{
    ep_reader columns[COLUMNS] = {0};
    memory *known = EP_NEW(memory);
    for (size_t i = 0; i < COLUMNS && (i != SHOT_PLACES || plain.left > 0); i++) {
        columns[i] = (ep_reader){.left = (size_t)ep_get_below(&plain, plain.left + 1)};
        columns[i].next = ep_get_bytes(&plain, columns[i].left);
    }
    ep_id id = 0;
    uint64_t next_shot = read_way_to_shot(columns);
    for (uint64_t place = 0; !plain.failed && columns[TICKS].left > 0 && !columns[TICKS].failed; place++) {
        row.tick = (int64_t)((uint64_t)row.tick + ep_get_varint(&columns[TICKS]));
        ep_entry entry = row;
        if (place > 0 && place == next_shot) {
            entry.method = ep_command_types[EP_WEAPON_FIRE].name;
            entry.params = read_params(&columns[SHOT_PARAMS], &commit->arena);
            next_shot += read_way_to_shot(columns);
        } else {
            entry.input = read_input(columns, &id, known, &commit->arena);
        }
        EP_PUSH(&commit->entries, entry);
    }
    free(known);
    bool is_sound = ep_reader_finished(&plain);
    for (size_t i = 0; i < COLUMNS; i++) {
        is_sound &= ep_reader_finished(&columns[i]);
    }
    return is_sound;
}

bool ep_unpack_inputs(const void *blob, size_t size, ep_entry row, ep_commit *commit)
{
    ep_bytes plain = {0};
    bool is_sound = ep_decompress(blob, size, &plain) &&
                    read_columns((ep_reader){.next = plain.items, .left = plain.count}, row, commit);
    free(plain.items);
    return is_sound;
}
