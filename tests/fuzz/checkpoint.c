// A checkpoint's rows, with no hash to turn the damaged ones away. Each piece is a frame id, a newline and a state.
#include <string.h>

#include "epicycle/checkpoint.h"
#include "sim/base/text.h"
#include "sim/lookup/lookup.h"
#include "sim/world/prediction_state.h"
#include "tests/fuzz/target.h"

typedef struct piece_source {
    ep_reader input;
    ep_id last;
    char frame[2 * EP_FRAME_ID_SIZE];
} piece_source;

static bool read_piece(void *context, ep_row *row)
{
    piece_source *source = context;
    ep_reader piece;
    const uint8_t *newline = next_piece(&source->input, &piece) ? memchr(piece.next, '\n', piece.left) : NULL;
    if (newline == NULL) {
        return false;
    }
    size_t length = (size_t)(newline - piece.next);
    ep_format(source->frame, sizeof source->frame, "%.*s", (int)length, (const char *)piece.next);
    *row = (ep_row){++source->last, source->frame, newline + 1, piece.left - length - 1};
    return true;
}

/// The row of the shots stands alone. It takes the place of the busy world's own.
static bool fly_shots(const ep_row *row)
{
    ep_world *world = open_busy_world();
    ep_shots_free(&world->state.shots);
    world->state.shots = (ep_shots){0};
    bool is_accepted = ep_restore_shots(&world->state.shots, row, &world->universe, world->state.tick);
    if (is_accepted) {
        ep_world_advance(world, world->state.tick + 20, 1000);
        ep_world_hash(world);
    }
    ep_world_destroy(world);
    return is_accepted;
}

static bool run(ep_reader input)
{
    piece_source first = {input};
    ep_row row;
    if (read_piece(&first, &row) && strcmp(row.frame, "shots") == 0) {
        return fly_shots(&row);
    }
    static ep_world *world;
    world = world != NULL ? world : open_busy_world();
    ep_error error;
    bool is_accepted = ep_world_adopt(world, 16, read_piece, &(piece_source){input}, &error);
    if (is_accepted) {
        // Rows can be in range and yet absurd, so the only promise is that the world can be run and saved.
        ep_world_advance(world, 19, 100);
        ep_world_advance(world, INT64_MAX, 30);
        ep_world_hash(world);
    } else {
        insist_on_explanation(&error);
    }
    return is_accepted;
}

typedef struct sower {
    seed_taker *take;
    void *context;
    ep_bytes rows;
} sower;

/// Every start of the rows is a seed, since here no entity is aboard a younger one. So is each row that needs no other.
static void write_piece(void *context, const ep_row *row)
{
    sower *job = context;
    size_t start = job->rows.count;
    ep_put_bytes(&job->rows, row->frame, strlen(row->frame));
    EP_PUSH(&job->rows, '\n');
    ep_put_bytes(&job->rows, row->state, row->size);
    end_piece(&job->rows);
    if (ep_is_entity_row(row->id)) {
        job->take(job->context, job->rows.items, job->rows.count);
    }
    if (ep_text_after(row->frame, "i:") == NULL) {
        job->take(job->context, job->rows.items + start, job->rows.count - start);
    }
}

static void sow(seed_taker *take, void *context)
{
    sower job = {take, context};
    ep_world *world = open_busy_world();
    ep_world_save(world, write_piece, &job);
    ep_world_destroy(world);
    free(job.rows.items);
}

const fuzz_target checkpoint_target = {"checkpoint", run, sow};
