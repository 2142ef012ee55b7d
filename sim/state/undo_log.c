#include "sim/state/undo_log.h"

#include "sim/state/fields.h"

#include <string.h>

void ep_undo_log_add(ep_undo_log *log, ep_entity *entity)
{
    EP_PUSH(&log->rows, (ep_undo_row){.id = entity->id, .start = log->bytes.count});
    ep_undo_row *row = &log->rows.items[log->rows.count - 1];
    if (entity->course.frame != NULL) {
        memcpy(row->frame, entity->course.frame->id, sizeof row->frame);
        ep_entity_write(entity, &log->bytes);
        row->size = log->bytes.count - row->start;
    }
    entity->is_in_undo_log = true;
}

void ep_undo_log_add_row(ep_undo_log *log, const ep_row *row)
{
    EP_PUSH(&log->rows, (ep_undo_row){.id = row->id, .start = log->bytes.count, .size = row->size});
    if (row->frame != NULL) {
        memcpy(log->rows.items[log->rows.count - 1].frame, row->frame, strlen(row->frame) + 1);
        ep_put_bytes(&log->bytes, row->state, row->size);
    }
}
