#include "server/replication/audience.h"

#include "epicycle/limits.h"
#include "server/replication/follow.h"
#include "sim/base/text.h"
#include "sim/query/view.h"

/// World seconds for which the places are carried forward before they are read again.
static const double PLACES_LAST = 0.5;

/// Metres, and metres per second squared, by which a watch may stray from its straight line in that time and still be
/// found at the very edge of its range.
static const double STRAY = 200;
static const double PULL = 400;

/// Bounds the rounding of a position, as a share of its distance from the origin.
static const double ROUNDING = 1e-14;

static void add_to(ep_audience *audience, ep_audience_table table, const char *key, ep_listener *listener)
{
    ep_listener_list *list = ep_map_get(&audience->tables[table], key);
    if (list == NULL) {
        list = ep_arena_allocate(&audience->arena, sizeof *list);
        ep_map_add(&audience->tables[table], ep_arena_text(&audience->arena, key), list);
    }
    if (list->count == list->capacity) {
        list->capacity = 2 * list->capacity + 1;
        ep_listener **items = ep_arena_allocate(&audience->arena, list->capacity * sizeof(ep_listener *));
        list->items = list->count > 0 ? memcpy(items, list->items, list->count * sizeof(ep_listener *)) : items;
    }
    list->items[list->count++] = listener;
}

/// This follows `ep_scope_takes_in`.
static void add_to_frames(ep_audience *audience, ep_listener *listener, const ep_scope *scope)
{
    if (scope->below != NULL) {
        add_to(audience, EP_BY_FRAME_OR_BELOW, scope->below->id, listener);
    }
    const ep_frame *frame = scope->anchor == scope->below ? scope->anchor->parent : scope->anchor;
    for (; frame != NULL && frame->depth > 0; frame = frame->parent) {
        add_to(audience, scope->viewer != 0 ? EP_BY_FRAME_OR_CABINS : EP_BY_FRAME_ALONE, frame->id, listener);
    }
}

static ep_listener *add_listener(ep_audience *audience, ep_session *session, const ep_watch *watch)
{
    ep_listener *listener = &audience->listeners.items[audience->listeners.count++];
    *listener = (ep_listener){.session = session,
                              .watch = watch,
                              .number = session->number,
                              .account = ep_viewer_of(session),
                              .kinds = UINT64_MAX};
    EP_EACH (any, &session->watches) {
        listener->budget = ep_max(listener->budget, any->budget);
    }
    return listener;
}

static void add_watch(ep_audience *audience, ep_world *world, ep_session *session, ep_watch *watch)
{
    ep_listener *listener = add_listener(audience, session, watch);
    ep_scope scope;
    if (!ep_scope_of(&world->state, &watch->view, &scope)) {
        ep_follow(world, watch);
        if (!ep_scope_of(&world->state, &watch->view, &scope)) {
            return;
        }
    }
    listener->entity = watch->view.entity;
    listener->kinds = watch->event_kinds;
    listener->range = watch->event_range > 0 ? watch->event_range
                      : scope.viewer != 0    ? EP_DEFAULT_COMBAT_RANGE
                                             : INFINITY;
    // The frames above a cabin change as its hull moves.
    listener->searches = watch->event_range > 0 || scope.anchor->kind == EP_FRAME_INTERIOR;
    audience->has_searchers |= listener->searches;
    if (!listener->searches) {
        add_to_frames(audience, listener, &scope);
    }
    if (isinf(listener->range)) {
        EP_PUSH(&audience->unbounded, listener);
    }
    if (listener->entity != 0) {
        add_to(audience, EP_BY_WATCHED_ENTITY, ep_id_as_text(listener->entity).text, listener);
    }
    if (listener->account == NULL) {
        add_to(audience, EP_BY_ADMIN, "", listener);
    }
    add_to(audience, EP_BY_WATCHING_ACCOUNT, session->claims.account, listener);
}

static void clear_tables(ep_audience *audience)
{
    for (int i = 0; i < EP_AUDIENCE_TABLE_COUNT; i++) {
        ep_map_free(&audience->tables[i]);
        audience->tables[i] = (ep_map){0};
    }
}

size_t ep_audience_update(ep_audience *audience, ep_context *context)
{
    if (audience->is_current && audience->watch_changes == context->watch_changes &&
        audience->generation == ep_generation(context)) {
        return 0;
    }
    size_t room = 0;
    EP_EACH (session, &context->sessions) {
        room += *session != NULL ? 1 + (*session)->watches.count : 0;
    }
    // The lists point into it, so it must not move as it fills.
    EP_RESERVE(&audience->listeners, room);
    clear_tables(audience);
    ep_arena_reuse(&audience->arena);
    audience->listeners.count = audience->unbounded.count = 0;
    audience->has_searchers = audience->has_places = false;
    for (size_t number = 0; number < context->sessions.count; number++) {
        ep_session *session = ep_session_at(context, number);
        if (session == NULL || !session->is_authenticated || session->hears_all || session->private_replay != NULL) {
            continue;
        }
        ep_listener *connection = add_listener(audience, session, NULL);
        add_to(audience, EP_BY_CONNECTED_ACCOUNT, "", connection);
        add_to(audience, EP_BY_CONNECTED_ACCOUNT, session->claims.account, connection);
        EP_EACH (watch, &session->watches) {
            add_watch(audience, context->world, session, watch);
        }
    }
    audience->is_current = true;
    audience->watch_changes = context->watch_changes;
    audience->generation = ep_generation(context);
    return audience->listeners.count;
}

void ep_audience_heed(ep_audience *audience, const ep_located_event *located)
{
    if (located->event->from[0] == '\0') {
        return;
    }
    audience->has_places &= located->kind != EP_EVENT_TELEPORTED;
    // A cabin is where its hull is by now, but a hull that has changed its anchor since has an event of its own.
    audience->is_current &=
        located->from != NULL && located->frame != NULL && ep_anchor_of(located->from) == ep_anchor_of(located->frame);
}

const ep_listener_list *ep_audience_find(const ep_audience *audience, ep_audience_table table, const char *key)
{
    static const ep_listener_list NONE = {0};
    const ep_listener_list *list = ep_map_get(&audience->tables[table], key);
    return list != NULL ? list : &NONE;
}

static void place_listeners(ep_audience *audience, const ep_state *state, ep_place origin)
{
    audience->has_places = true;
    audience->placed_at = state->tick;
    audience->origin = origin;
    ep_bvh_restart(&audience->places, 0, PLACES_LAST);
    ep_frame stand_in = {.place = origin, .depth = 1};
    EP_EACH (listener, &audience->listeners) {
        ep_scope scope;
        if (listener->range == 0 || isinf(listener->range) || !ep_scope_of(state, &listener->watch->view, &scope)) {
            continue;
        }
        ep_point point = ep_point_of(ep_reframe(ep_pose_of(scope.eye), scope.frame, &stand_in, ep_now(state)));
        ep_bvh_add(&audience->places,
                   (ep_proxy_sphere){.point = point,
                                     .radius = listener->range + STRAY + ROUNDING * ep_largest(point.position),
                                     .pull = PULL,
                                     .id = (ep_id)(listener - audience->listeners.items)});
    }
}

typedef struct search {
    ep_audience *audience;
    ep_listener_list *found;
} search;

static bool collect(void *context, const ep_proxy_sphere *proxy, double distance, double radius)
{
    (void)distance, (void)radius;
    const search *job = context;
    ep_listener *listener = &job->audience->listeners.items[proxy->id];
    if (listener->last_search != job->audience->searches) {
        listener->last_search = job->audience->searches;
        EP_PUSH(job->found, listener);
    }
    return false;
}

void ep_audience_find_near(ep_audience *audience, const ep_state *state, ep_place centre, double radius,
                           ep_listener_list *found)
{
    double age = (double)(state->tick - audience->placed_at) / ep_state_hz(state);
    if (!audience->has_places || age < 0 || age > PLACES_LAST) {
        place_listeners(audience, state, centre);
        age = 0;
    }
    ep_bvh_sweep(&audience->places, &(ep_sweep){.point = {.position = ep_place_between(audience->origin, centre)},
                                                .from = age,
                                                .until = age,
                                                .radius = radius,
                                                .visit = collect,
                                                .context = &(search){.audience = audience, .found = found}});
}

void ep_audience_free(ep_audience *audience)
{
    clear_tables(audience);
    ep_arena_free(&audience->arena);
    free(audience->listeners.items);
    free(audience->unbounded.items);
    ep_bvh_free(&audience->places);
}
