#include "server/replication/event_queue.h"

#include "server/replication/event_routing.h"
#include "server/replication/nearby_events.h"
#include "server/session/meter.h"
#include "server/session/output.h"

/// Seconds that it takes to pick an event for a watcher, to write to a connection, and to index or search for a watch.
static const double COST_OF_PICK = 0.3e-6;
static const double COST_OF_WRITE = 6e-6;
static const double COST_OF_LISTENER = 0.3e-6;

/// The share of the server's time that deliveries may take before they are spaced out, and the least and the most
/// seconds between them when they are.
static const double TIME_SHARE = 0.1;
static const double SHORTEST_WAIT = 0.004;
static const double LONGEST_WAIT = 0.25;

/// A batch of this many events waits no longer.
enum {
    FULL_BATCH = 8192
};

typedef struct ep_event_queue {
    ep_event_batch batch;
    ep_audience audience;
    ep_nearby_events nearby;
    double wait, due; ///< After the last delivery.
} ep_event_queue;

void ep_queue_event(ep_context *context, const ep_event *event, const char *json)
{
    if (context->event_queue == NULL) {
        context->event_queue = EP_NEW(ep_event_queue);
    }
    ep_event_batch *batch = &context->event_queue->batch;
    EP_RESERVE(&batch->events, batch->events.count + 1);
    ep_queued_event *queued = &batch->events.items[batch->events.count++];
    ep_queued_event_init(queued, event, json);
    ep_count_work(context, EP_COST_OF_BYTE_WRITTEN * (double)queued->lines[0]->size);
    // Nobody is charged for a delivery that has waited, so whoever caused the event pays now for the most it could
    // cost.
    if (context->event_queue->wait > 0 && !ep_is_combat(event->kind)) {
        ep_count_work(context, COST_OF_PICK * (double)context->session_count);
    }
    EP_LIST_EACH (link, &context->subscribers) {
        ep_send_shared(context, EP_CONTAINER(link, ep_session, among_subscribers), queued->lines, 1);
    }
}

static void deliver(ep_context *context)
{
    ep_event_queue *queue = context->event_queue;
    ep_event_batch *batch = &queue->batch;
    ep_batch_begin(batch, context);
    EP_EACH (located, &batch->located) {
        ep_audience_heed(&queue->audience, located);
    }
    size_t listeners = ep_audience_update(&queue->audience, context);
    // An update enters the world, which may drop a frame that an event was located in.
    if (listeners > 0) {
        ep_batch_begin(batch, context);
    }
    for (size_t i = 0; i < batch->events.count; i++) {
        ep_route_event(batch, i, &queue->audience, context);
    }
    listeners += ep_pick_nearby_events(&queue->nearby, batch, &queue->audience, context);
    // Only this much is saved by sending less often.
    double overhead = COST_OF_WRITE * (double)batch->recipients.count + COST_OF_LISTENER * (double)listeners;
    ep_count_work(context, overhead + COST_OF_PICK * (double)batch->picks.count);
    ep_batch_send(batch, context);
    queue->wait = overhead / TIME_SHARE < SHORTEST_WAIT ? 0 : fmin(overhead / TIME_SHARE, LONGEST_WAIT);
    queue->due = context->now + queue->wait;
}

static bool has_events(const ep_context *context)
{
    return context->event_queue != NULL && context->event_queue->batch.events.count > 0;
}

void ep_deliver_events_at_once(ep_context *context)
{
    if (has_events(context) && context->event_queue->wait == 0) {
        deliver(context);
    }
}

double ep_deliver_due_events(ep_context *context)
{
    if (!has_events(context)) {
        return INFINITY;
    }
    const ep_event_queue *queue = context->event_queue;
    if (context->now < queue->due && queue->batch.events.count < FULL_BATCH && !context->is_stopping) {
        return queue->due;
    }
    double start = ep_phase_start(context);
    deliver(context);
    ep_phase_end(context, EP_PHASE_REPLICATE, start);
    return INFINITY;
}

void ep_event_queue_free(ep_context *context)
{
    if (context->event_queue != NULL) {
        ep_batch_free(&context->event_queue->batch);
        ep_audience_free(&context->event_queue->audience);
        ep_nearby_events_free(&context->event_queue->nearby);
        free(context->event_queue);
    }
}
