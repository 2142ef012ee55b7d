#include "server/replication/event_batch.h"

#include "server/session/output.h"

void ep_batch_begin(ep_event_batch *batch, ep_context *context)
{
    while (batch->last_picks.count < context->sessions.count) {
        EP_PUSH(&batch->last_picks, 0);
    }
    batch->located.count = 0;
    ep_enter(context->world);
    EP_EACH (queued, &batch->events) {
        EP_PUSH(&batch->located, ep_locate_event(context->world, &queued->event));
    }
}

/// Of an event that two watches picked, the telling with fewer secrets is kept.
static void gather_lines(ep_event_batch *batch, uint32_t last)
{
    const ep_pick *picks = batch->picks.items;
    size_t count = 0;
    for (uint32_t next = last; next != 0; next = picks[next - 1].previous) {
        count++;
    }
    EP_RESERVE(&batch->order, count);
    batch->order.count = count;
    bool is_in_order = true;
    for (uint32_t next = last; next != 0; next = picks[next - 1].previous) {
        const ep_pick *pick = &picks[next - 1];
        batch->order.items[--count] = (ep_keyed_id){.key = pick->event, .id = pick->secrets};
        is_in_order &= pick->previous == 0 || picks[pick->previous - 1].event < pick->event;
    }
    if (!is_in_order) {
        ep_keyed_sort(&batch->order);
    }
    batch->lines.count = 0;
    EP_EACH (pick, &batch->order) {
        if (pick == batch->order.items || pick[-1].key != pick->key) {
            EP_PUSH(&batch->lines, ep_event_line(&batch->events.items[(uint32_t)pick->key], (unsigned)pick->id));
        }
    }
}

static void drop_events(ep_event_batch *batch)
{
    EP_EACH (queued, &batch->events) {
        ep_queued_event_free(queued);
    }
    batch->events.count = 0;
}

void ep_batch_send(ep_event_batch *batch, ep_context *context)
{
    EP_EACH (session, &batch->recipients) {
        uint32_t *last = &batch->last_picks.items[(*session)->number];
        gather_lines(batch, *last);
        *last = 0;
        ep_send_shared(context, *session, batch->lines.items, batch->lines.count);
    }
    batch->recipients.count = batch->picks.count = 0;
    drop_events(batch);
}

void ep_batch_free(ep_event_batch *batch)
{
    drop_events(batch);
    free(batch->events.items);
    free(batch->located.items);
    free(batch->picks.items);
    free(batch->last_picks.items);
    free(batch->recipients.items);
    ep_keyed_list_free(&batch->order);
    free(batch->lines.items);
}
