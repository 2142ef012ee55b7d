#include "server/replication/batches.h"

#include "server/replication/grouping.h"
#include "server/replication/interest.h"
#include "server/replication/reliable.h"
#include "server/replication/snapshot_pass.h"
#include "server/session/meter.h"
#include "server/session/output.h"

#include <math.h>

/// The share of the time since the last batch that one may spend on searches and newcomers, within these seconds.
static const double PREPARING_SHARE = 0.25;
static const double LEAST_PREPARING = 0.004;
static const double MOST_PREPARING = 0.012;
/// Estimated seconds of encoding before the network gets a turn.
static const double ENCODING_BUDGET = 0.002;

/// Whether reading all that moves is less work than finding what each client needs.
static bool is_worth_publishing(const ep_replicator *replicator)
{
    enum {
        READS_OF_A_PASS = 32
    };
    size_t clients = replicator->due.count;
    return clients >= ep_crowd_size(replicator) && READS_OF_A_PASS * clients >= replicator->histories.unsettled.count;
}

static ep_watch *binary_watch_of(const ep_session *session)
{
    EP_EACH (watch, &session->watches) {
        if (watch->is_binary) {
            return watch;
        }
    }
    return NULL;
}

/// Returns the seconds that it counted.
static double add_pass(ep_context *context, ep_replicator *replicator, size_t number, ep_pass_conditions conditions)
{
    ep_session *session = ep_session_at(context, number);
    ep_watch *watch = session != NULL ? binary_watch_of(session) : NULL;
    if (watch == NULL) {
        return 0;
    }
    ep_snapshot_batch *batch = &replicator->batch;
    double counted = ep_work_counted(context);
    session->client_state->batch = batch->publication.batch;
    session->client_state->pass_index = batch->passes.count;
    EP_PUSH(&replicator->sessions, session);
    EP_PUSH(&batch->passes, (ep_pass){0});
    ep_prepare_pass(context, session, watch, conditions, &batch->passes.items[batch->passes.count - 1]);
    return ep_charge_since(context, session, counted);
}

/// Each step fetches what the one before it has led to, for a client that is nearer its turn.
static void prefetch_ahead(const ep_context *context, const ep_replicator *replicator, size_t index)
{
    const ep_session *ahead[3];
    for (size_t i = 0; i < EP_COUNT(ahead); i++) {
        ahead[i] = context->sessions.items[replicator->due.items[(index + 1 + i) % replicator->due.count]];
    }
    ep_prefetch_all(ahead[2], EP_HOT_SESSION_BYTES);
    ep_prefetch_all(ahead[1]->client_state, offsetof(ep_client_state, recipient.link));
    ep_prefetch_all(ahead[1]->watches.items, sizeof(ep_watch));
    ep_prefetch(ahead[1]->share);
    const ep_entity_history *own = ep_history_find(&replicator->histories, ahead[0]->client_state->recipient.watched);
    if (own != NULL) {
        ep_prefetch(own);
        ep_prefetch(own->frame);
        ep_prefetch(&own->watched_at);
    }
}

/// Each batch starts where the last ran out of time, so that every client gets its searches and its newcomers.
static void add_passes(ep_context *context, ep_replicator *replicator, bool is_published, double budget)
{
    size_t count = replicator->due.count;
    size_t first = replicator->first_favoured % count;
    double spent = 0;
    for (size_t i = 0; i < count; i++) {
        size_t index = first + i < count ? first + i : first + i - count;
        prefetch_ahead(context, replicator, index);
        bool has_time = spent < budget;
        spent += add_pass(context, replicator, replicator->due.items[index],
                          (ep_pass_conditions){.is_published = is_published, .has_time = has_time});
        if (has_time && spent >= budget) {
            replicator->first_favoured = index + 1;
        }
    }
    replicator->due.count = 0;
}

/// Batches are compared by their numbers, so when those run out, which takes months, all that has one goes.
static void start_numbers_again(ep_context *context, ep_replicator *replicator)
{
    EP_EACH (session, &context->sessions) {
        if (*session != NULL && (*session)->client_state != NULL) {
            ep_reset_replica(context, *session);
            ep_client_state *client_state = (*session)->client_state;
            client_state->batch = client_state->awaited_batch = client_state->recipient.last_batch = 0;
        }
    }
    ep_expire_surveys(replicator, INFINITY);
    for (size_t i = 0; i < replicator->batch.worker_count; i++) {
        memset(&replicator->batch.workers[i].delta_cache, 0, sizeof(ep_delta_cache));
    }
    replicator->batch.publication.batch = 0;
}

void ep_start_batch(ep_context *context, ep_replicator *replicator)
{
    ep_snapshot_batch *batch = &replicator->batch;
    if (replicator->is_busy || replicator->due.count == 0) {
        return;
    }
    if (batch->workers == NULL) {
        ep_snapshot_batch_init(batch, context->settings.workers > 0 ? context->settings.workers : 1);
    }
    if (batch->publication.batch == UINT32_MAX) {
        start_numbers_again(context, replicator);
    }
    bool is_new_world = replicator->generation != ep_generation(context);
    if (is_new_world) {
        replicator->generation = ep_generation(context);
        ep_histories_distrust(&replicator->histories);
    }
    ep_expire_surveys(replicator, is_new_world ? INFINITY : context->now);
    ep_histories_collect(&replicator->histories);
    ep_arena_reuse(&replicator->arena);
    double since_last = context->now - batch->publication.now;
    batch->publication = (ep_publication){.batch = batch->publication.batch + 1,
                                          .now = context->now,
                                          .tick = ep_world_tick(context->world),
                                          .tick_hz = ep_world_tick_hz(context->world),
                                          .warp = context->pacing.rate,
                                          .histories = &replicator->histories};
    ep_histories_begin(&replicator->histories, context->world, batch->publication.batch);
    atomic_store_explicit(&batch->taken, 0, memory_order_relaxed);
    bool is_published = is_worth_publishing(replicator);
    if (is_published) {
        ep_histories_update(&replicator->histories, context->world);
        ep_mend_groups(context, replicator);
    }
    add_passes(context, replicator, is_published,
               ep_clamp(PREPARING_SHARE * since_last, LEAST_PREPARING, MOST_PREPARING));

    replicator->is_busy = true;
    replicator->is_with_workers = context->settings.workers > 0 && batch->passes.count >= ep_crowd_size(replicator);
    if (replicator->is_with_workers) {
        ep_emit(context, (ep_effect){.kind = EP_ENCODE, .batch = batch});
    } else {
        ep_continue_batch(context, replicator);
    }
}

void ep_continue_batch(ep_context *context, ep_replicator *replicator)
{
    ep_snapshot_batch *batch = &replicator->batch;
    ep_snapshot_worker *worker = &batch->workers[0];
    for (double spent = 0; spent < ENCODING_BUDGET && !ep_snapshot_batch_is_taken(batch);) {
        spent += ep_snapshot_batch_work(batch, worker);
        EP_EACH (outgoing, &worker->outbox) {
            ep_emit(context, (ep_effect){.kind = EP_SEND_DATAGRAM,
                                         .bytes = outgoing->datagram.bytes,
                                         .size = outgoing->datagram.size,
                                         .address = outgoing->address});
        }
        worker->outbox.count = 0;
    }
    if (ep_snapshot_batch_is_taken(batch)) {
        ep_finish_batch(context, replicator);
    }
}

static void collect_from(ep_context *context, ep_snapshot_worker *worker)
{
    EP_EACH (ring, &worker->short_rings) {
        uint32_t *wanted = &ring->history->wanted_capacity;
        *wanted = ring->length > *wanted ? ring->length : *wanted;
    }
    context->metrics.datagrams_out += worker->datagram_bytes;
    context->metrics.packets_sent += worker->packets_sent;
    context->metrics.packets_lost += worker->packets_lost;
    worker->short_rings.count = worker->datagram_bytes = worker->packets_sent = worker->packets_lost = 0;
}

/// `session` is NULL if it has gone.
static void send_lines(ep_context *context, ep_session *session, const ep_pass *pass)
{
    EP_EACH (line, &pass->lines) {
        if (session != NULL) {
            ep_send_now(context, session, *line);
        } else {
            free(*line);
        }
    }
    free(pass->lines.items);
}

void ep_finish_batch(ep_context *context, ep_replicator *replicator)
{
    ep_snapshot_batch *batch = &replicator->batch;
    replicator->is_busy = replicator->is_with_workers = false;
    for (size_t i = 0; i < batch->worker_count; i++) {
        collect_from(context, &batch->workers[i]);
    }
    for (size_t i = 0; i < batch->passes.count; i++) {
        send_lines(context, replicator->sessions.items[i], &batch->passes.items[i]);
    }
    EP_EACH (orphan, &replicator->orphans) {
        ep_client_state_free(*orphan);
    }
    batch->passes.count = replicator->sessions.count = replicator->orphans.count = 0;
    EP_EACH (number, &replicator->awaiting) {
        ep_agenda_add(&context->session_work, *number, context->now);
    }
    replicator->awaiting.count = 0;
}

void ep_replicator_free(ep_context *context, ep_replicator *replicator)
{
    if (replicator->is_busy) {
        ep_finish_batch(context, replicator);
    }
    ep_snapshot_batch_free(&replicator->batch);
    ep_surveys_free(replicator);
    ep_histories_collect(&replicator->histories);
    free(replicator->planned_groups.items);
    ep_arena_free(&replicator->arena);
    free(replicator->due.items);
    free(replicator->awaiting.items);
    free(replicator->sessions.items);
    free(replicator->orphans.items);
    free(replicator->seen.items);
    free(replicator->hulls.items);
    free(replicator->indices.items);
    free(replicator->found.items);
    free(replicator->matches.items);
}
