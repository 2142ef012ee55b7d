#include "server/replication/event_routing.h"

#include "server/replication/event_budget.h"
#include "sim/base/text.h"
#include "sim/lookup/privacy.h"
#include "sim/query/view.h"

typedef struct route {
    ep_event_batch *batch;
    const ep_audience *audience;
    const ep_context *context;
    size_t index;
    const ep_located_event *located;
    bool is_addressed; ///< The game chose who gets it, so nothing is secret.
} route;

static void offer(const route *way, const ep_listener *listener)
{
    const ep_located_event *located = way->located;
    if (!ep_listens_for(listener, located->kind)) {
        return;
    }
    unsigned secrets = located->is_public || way->is_addressed
                           ? 0
                           : ep_event_secrets(way->context->world, located, listener->account, listener->entity);
    ep_pick *last = ep_batch_last_pick(way->batch, listener);
    if (secrets == EP_SECRET_ALL) {
        return;
    }
    if (last != NULL && last->event == way->index) {
        last->secrets &= secrets;
        return;
    }
    ep_batch_pick(way->batch, listener, way->index, secrets);
    if (ep_is_combat(located->kind)) {
        ep_spend_on_combat(listener->session, listener->budget, way->context->now,
                           (double)ep_event_line(&way->batch->events.items[way->index], secrets)->size);
    }
}

static void offer_to(const route *way, ep_audience_table table, const char *key)
{
    const ep_listener_list *list = ep_audience_find(way->audience, table, key);
    EP_EACH (listener, list) {
        offer(way, *listener);
    }
}

static void offer_to_watchers_of(const route *way, ep_id entity)
{
    if (entity != 0) {
        offer_to(way, EP_BY_WATCHED_ENTITY, ep_id_as_text(entity).text);
    }
}

static void offer_in_frame(const route *way, ep_frame *frame)
{
    if (frame == NULL) {
        return;
    }
    offer_to(way, EP_BY_FRAME_OR_CABINS, ep_outside_of(frame)->id);
    offer_to(way, EP_BY_FRAME_ALONE, frame->id);
    for (; frame != NULL; frame = frame->parent) {
        offer_to(way, EP_BY_FRAME_OR_BELOW, frame->id);
    }
}

/// The shooter and the victim, by what they watch from, fire, own or pilot.
static void offer_to_parties(const route *way)
{
    const ep_located_event *located = way->located;
    const ep_entity *pilot = located->entity != NULL ? ep_pilot_of(located->entity, NULL) : NULL;
    const char *accounts[] = {located->event->account, located->event->owner, pilot != NULL ? pilot->cold->owner : NULL,
                              located->other != NULL ? located->other->cold->owner : NULL};
    offer_to_watchers_of(way, located->event->entity);
    offer_to_watchers_of(way, located->event->other);
    for (size_t i = 0; i < EP_COUNT(accounts); i++) {
        if (accounts[i] != NULL && accounts[i][0] != '\0') {
            offer_to(way, EP_BY_WATCHING_ACCOUNT, accounts[i]);
        }
    }
}

/// A custom event for some accounts, or for everyone, needs no watch.
static void offer_to_addressees(route *way)
{
    const char *to = way->located->event->to;
    way->is_addressed = true;
    if (to == NULL) {
        offer_to(way, EP_BY_CONNECTED_ACCOUNT, "");
        return;
    }
    for (const char *line = to, *end; (end = strchr(line, '\n')) != NULL; line = end + 1) {
        char account[EP_MAX_NAME_BYTES + 1];
        ep_format(account, sizeof account, "%.*s", (int)(end - line), line);
        if (account[0] != '\0') {
            offer_to(way, EP_BY_CONNECTED_ACCOUNT, account);
        }
    }
}

void ep_route_event(ep_event_batch *batch, size_t index, const ep_audience *audience, const ep_context *context)
{
    const ep_located_event *located = &batch->located.items[index];
    const ep_event *event = located->event;
    route way = {.batch = batch, .audience = audience, .context = context, .index = index, .located = located};
    if (ep_is_combat(event->kind)) {
        offer_to_parties(&way);
    } else if (event->entity == 0 || event->to != NULL) {
        offer_to(&way, EP_BY_ADMIN, "");
        if (event->kind == EP_EVENT_CUSTOM) {
            offer_to_addressees(&way);
        }
    } else {
        offer_to_watchers_of(&way, event->entity);
        offer_in_frame(&way, located->frame);
        offer_in_frame(&way, located->from);
    }
}
