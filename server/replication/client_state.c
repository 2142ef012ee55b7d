#include "server/replication/client_state.h"

#include "sim/base/assert.h"
#include <math.h>

ep_client_state *ep_client_state_create(ep_replicator *replicator, double now)
{
    ep_client_state *client_state = EP_NEW(ep_client_state);
    client_state->replicator = replicator;

    client_state->budget_refilled_at = client_state->prediction_sent_at = now - 1;
    client_state->examined_until = -INFINITY;
    replicator->client_count++;
    return client_state;
}

void ep_client_state_clear(ep_client_state *client_state)
{
    ep_recipient *recipient = &client_state->recipient;
    ep_ghosts_drop_all(recipient, &client_state->replicator->histories);
    recipient->lap = (ep_lap){.beat = recipient->lap.beat, .reviewed_at = recipient->lap.beat};
    recipient->entered.count = recipient->flagged.count = recipient->leavers.count = 0;
    recipient->near_newcomers.count = recipient->newcomers.count = 0;
    EP_EACH (known, &client_state->parts) {
        free(*known);
    }
    client_state->parts.count = 0;
    ep_map_free(&recipient->frames_by_id);
    ep_map_free(&client_state->classes);
    ep_arena_free(&client_state->arena);
    recipient->frames_by_id = client_state->classes = (ep_map){0};
}

void ep_client_state_free(ep_client_state *client_state)
{
    if (client_state == NULL) {
        return;
    }
    ep_replicator *replicator = client_state->replicator;
    if (ep_is_lent(client_state)) {
        replicator->sessions.items[client_state->pass_index] = NULL;
        EP_PUSH(&replicator->orphans, client_state);
        return;
    }
    ep_recipient *recipient = &client_state->recipient;
    replicator->client_count--;
    replicator->lone_count -= client_state->is_lone;
    ep_client_state_clear(client_state);
    ep_link_state_free(&recipient->link);
    free(recipient->entered.items);
    free(recipient->flagged.items);
    free(recipient->leavers.items);
    free(recipient->near_newcomers.items);
    free(recipient->newcomers.items);
    free(client_state->parts.items);
    free(client_state);
    if (!replicator->is_busy) {
        ep_histories_collect(&replicator->histories);
    }
}

void ep_apply_acks(ep_client_state *client_state)
{
    assert(!ep_is_lent(client_state));
    for (size_t i = 0; i < client_state->acks.count; i++) {
        ep_settle_packets(&client_state->recipient.link, &client_state->acks.items[i]);
    }
    client_state->acks.count = 0;
}

void ep_note_acks(ep_client_state *client_state, const ep_acks *acks)
{
    ep_ack_queue *queue = &client_state->acks;
    // A report that only carries inputs has nothing new.
    if (acks->received == 0 || (queue->count > 0 && queue->items[queue->count - 1].newest == acks->newest)) {
        return;
    }
    if (queue->count == EP_COUNT(queue->items) && !ep_is_lent(client_state)) {
        ep_apply_acks(client_state);
    }
    // Each tells of the 31 packets before its newest too, so the one that is written over is seldom missed.
    queue->count += queue->count < EP_COUNT(queue->items);
    queue->items[queue->count - 1] = *acks;
}
