#include "server/replication/acks.h"

static void note_arrivals(void *context, const ep_sent_record *first, size_t count)
{
    const ep_ghost_table *all = context;
    for (const ep_sent_record *record = first; record < first + count; record++) {
        ep_ghosts_prefetch(all, record->entity.index);
    }
    for (const ep_sent_record *record = first; record < first + count; record++) {
        ep_ghost *ghost = ep_ghosts_get(all, record->entity);
        if (ghost != NULL) {
            ep_acknowledge(&ghost->acks, record);
        }
    }
}

void ep_apply_acks(ep_client_state *client_state, double now)
{
    ep_expire_packets(&client_state->link, now);
    ep_drain_settled(&client_state->link, note_arrivals, &client_state->entities);
}
