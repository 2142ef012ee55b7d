#include "server/snapshot/batch.h"

#include "server/snapshot/priority.h"
#include "server/snapshot/relevance.h"

/// Seconds that a pass takes at the least, and that it takes to pick one entity from a survey.
static const double LEAST_COST = 0.5e-6;
static const double COST_OF_PICK = 0.04e-6;

static void pick_from_survey(const ep_publication *publication, const ep_pass *pass, ep_snapshot_worker *worker)
{
    const ep_pick_order *order = &pass->pick;
    ep_recipient *recipient = pass->recipient;
    ep_pick_room *room = &worker->pick_room;
    size_t size = ep_search_size(order->limit, order->is_nearest_only);
    if (ep_survey_pick(order, publication->histories, size, ep_search_guess(recipient, order->is_nearest_only), room)) {
        ep_take_findings(recipient,
                         &(ep_findings){.items = room->found.items,
                                        .count = room->found.count,
                                        .limit = order->limit,
                                        .histories = publication->histories,
                                        .is_nearest_only = order->is_nearest_only,
                                        .has_all_cabins = order->has_all_cabins,
                                        .now = publication->now},
                         &worker->matches);
    } else {
        // No survey that stops short will be taken for good enough next time.
        *(order->is_nearest_only ? &recipient->nearest_reach : &recipient->reach) = 0;
    }
    recipient->cost += COST_OF_PICK * (double)room->ranking.count;
}

double ep_snapshot_batch_work(ep_snapshot_batch *batch, ep_snapshot_worker *worker)
{
    size_t first = atomic_fetch_add_explicit(&batch->taken, EP_PASSES_AT_ONCE, memory_order_relaxed);
    size_t end = first + EP_PASSES_AT_ONCE < batch->passes.count ? first + EP_PASSES_AT_ONCE : batch->passes.count;
    double cost = 0;
    for (size_t i = first; i < end; i++) {
        ep_pass *pass = &batch->passes.items[i];
        if (i + 2 < end) {
            ep_prefetch_all(pass[2].recipient, offsetof(ep_recipient, link.arrivals));
            ep_prefetch_all(pass[2].recipient->near, sizeof pass->recipient->near);
        }
        if (i + 1 < end) {
            ep_foresee_pass(pass[1].recipient);
        }
        double before = pass->recipient->cost;
        ep_send_pass(&batch->publication, pass, worker);
        if (pass->pick.survey != NULL) {
            pick_from_survey(&batch->publication, pass, worker);
        }
        cost += LEAST_COST + pass->recipient->cost - before;
    }
    return cost;
}

void ep_snapshot_batch_init(ep_snapshot_batch *batch, size_t worker_count)
{
    // The system zeroes what it maps as that is touched, and a server with few clients touches little of a cache.
    batch->room = ep_allocate(worker_count * sizeof *batch->workers + EP_CACHE_LINE);
    batch->workers = (void *)((char *)batch->room + EP_CACHE_LINE - (uintptr_t)batch->room % EP_CACHE_LINE);
    batch->worker_count = worker_count;
}

void ep_snapshot_batch_free(ep_snapshot_batch *batch)
{
    for (ep_snapshot_worker *worker = batch->workers; worker != NULL && worker < batch->workers + batch->worker_count;
         worker++) {
        free(worker->outbox.items);
        free(worker->due.items);
        free(worker->matches.items);
        free(worker->short_rings.items);
        ep_pick_room_free(&worker->pick_room);
    }
    free(batch->room);
    free(batch->passes.items);
}
