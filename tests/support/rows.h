// A checkpoint's rows as one run of bytes, laid out as those of a prediction state are.
#pragma once

#include "epicycle/checkpoint.h"
#include "sim/base/bytes.h"
#include "sim/base/text.h"

/// An `ep_row_writer` whose context is an `ep_bytes`.
static inline void put_row(void *context, const ep_row *row)
{
    ep_put_varint(context, row->id);
    ep_put_text(context, row->frame);
    ep_put_varint(context, row->size);
    ep_put_bytes(context, row->state, row->size);
}

typedef struct row_source {
    ep_reader in;
    char frame[EP_FRAME_ID_SIZE];
} row_source;

/// An `ep_row_reader` whose context is a `row_source`.
static inline bool get_row(void *context, ep_row *row)
{
    row_source *source = context;
    row->id = ep_get_varint(&source->in);
    char *frame = ep_get_text(&source->in);
    ep_format(source->frame, sizeof source->frame, "%s", frame != NULL ? frame : "");
    free(frame);
    row->frame = source->frame;
    row->size = (size_t)ep_get_below(&source->in, source->in.left + 1);
    row->state = ep_get_bytes(&source->in, row->size);
    return !source->in.failed;
}
