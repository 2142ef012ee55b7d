#include "server/core/batch.h"

void ep_batch_add_row(void *context, const ep_row *row)
{
    ep_batch *batch = context;
    EP_PUSH(&batch->rows, (ep_row){row->id, ep_arena_text(&batch->arena, row->frame),
                                   ep_arena_copy(&batch->arena, row->state, row->size), row->size});
}

void ep_batch_clear(ep_batch *batch)
{
    free(batch->commands.items);
    free(batch->events.items);
    free(batch->bans.items);
    free(batch->receipts.items);
    free(batch->rows.items);
    ep_arena_free(&batch->arena);
    *batch = (ep_batch){0};
}
