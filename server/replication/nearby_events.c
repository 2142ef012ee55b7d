#include "server/replication/nearby_events.h"

#include "server/replication/event_budget.h"
#include "sim/lookup/sensors.h"
#include "sim/query/view.h"

/// A search for shots and hits ends once it has met this many that it may not have, so a hidden fight costs little.
enum {
    MOST_REFUSED = 256
};

/// One round through the listeners, for either the shots and hits of a batch, or all its other events.
typedef struct round_of_events {
    ep_nearby_events *nearby;
    ep_event_batch *batch;
    ep_audience *audience;
    ep_context *context;
    bool is_combat;
    uint64_t kinds;  ///< A bit for each that is among them.
    size_t shortest; ///< The bytes of any of their notifications.
    double widest;   ///< The distance from any of them to the far side of the hull that it is aboard.
} round_of_events;

static int compare_tops(const void *left, const void *right)
{
    const ep_located_event *a = *(const ep_located_event *const *)left;
    const ep_located_event *b = *(const ep_located_event *const *)right;
    return a->top != b->top ? strcmp(a->top->id, b->top->id) : EP_ORDER(a->event->seq, b->event->seq);
}

static double width_of(const ep_located_event *located)
{
    const ep_entity *entity = located->entity != NULL ? located->entity : ep_host_of(located->frame);
    while (entity != NULL && ep_host_of(entity->course.frame) != NULL) {
        entity = ep_host_of(entity->course.frame);
    }
    return 2 * (entity != NULL ? ep_entity_extent(entity) : located->event->extent);
}

static void build_trees(round_of_events *round)
{
    ep_nearby_events *nearby = round->nearby;
    bool has_one_top = true;
    nearby->by_top.count = nearby->trees.count = 0;
    ep_point_trees_clear(&nearby->points);
    EP_EACH (located, &round->batch->located) {
        if (located->top != NULL && located->event->to == NULL && ep_is_combat(located->kind) == round->is_combat) {
            EP_PUSH(&nearby->by_top, located);
            has_one_top &= located->top == nearby->by_top.items[0]->top;
        }
    }
    if (!has_one_top) {
        qsort(nearby->by_top.items, nearby->by_top.count, sizeof(ep_located_event *), compare_tops);
    }
    for (size_t i = 0, first = 0; i < nearby->by_top.count; i++) {
        const ep_located_event *located = nearby->by_top.items[i];
        size_t index = (size_t)(located - round->batch->located.items);
        size_t size = ep_event_line(&round->batch->events.items[index], 0)->size;
        round->kinds |= (uint64_t)1 << located->kind;
        round->shortest = size < round->shortest ? size : round->shortest;
        if (ep_has_sensors(round->context->world->state.players)) {
            round->widest = ep_max(round->widest, width_of(located));
        }
        EP_PUSH(&nearby->points.points,
                (ep_tree_point){.position = located->position, .range = EP_DEFAULT_COMBAT_RANGE, .index = index});
        if (i + 1 == nearby->by_top.count || nearby->by_top.items[i + 1]->top != located->top) {
            EP_PUSH(&nearby->trees,
                    (ep_event_tree){.top = located->top, .root = ep_point_tree_build(&nearby->points, first)});
            first = i + 1;
        }
    }
}

typedef struct cluster_search {
    const round_of_events *round;
    const ep_frame *top;
} cluster_search;

static void find_near_cluster(void *context, const ep_point_box *box)
{
    const cluster_search *search = context;
    ep_audience_find_near(search->round->audience, &search->round->context->world->state,
                          ep_place_moved(search->top->place, box->middle), ep_length(box->half),
                          &search->round->nearby->listeners);
}

static void find_listeners(const round_of_events *round)
{
    ep_nearby_events *nearby = round->nearby;
    nearby->listeners.count = 0;
    round->audience->searches++;
    EP_EACH (tree, &nearby->trees) {
        ep_point_tree_cover(&nearby->points, tree->root, find_near_cluster,
                            &(cluster_search){.round = round, .top = tree->top});
    }
    for (size_t i = 0; nearby->trees.count > 0 && i < round->audience->unbounded.count; i++) {
        EP_PUSH(&nearby->listeners, round->audience->unbounded.items[i]);
    }
}

/// One listener's.
typedef struct event_search {
    const round_of_events *round;
    const ep_listener *listener;
    ep_scope scope;
    ep_nearest nearest;
    size_t refused;
} event_search;

static unsigned secrets_of(const event_search *search, size_t index)
{
    const ep_located_event *located = &search->round->batch->located.items[index];
    return located->is_public ? 0
                              : ep_event_secrets(search->round->context->world, located, search->listener->account,
                                                 search->listener->entity);
}

/// Whether the connection has a shot or a hit already, by another watch or as a party to it, and so has paid for it.
static bool is_picked(const ep_event_batch *batch, const ep_pick *last, size_t index)
{
    for (const ep_pick *pick = last; pick != NULL;
         pick = pick->previous != 0 ? &batch->picks.items[pick->previous - 1] : NULL) {
        if (pick->event == index) {
            return true;
        }
    }
    return false;
}

static bool admits(void *context, ep_id index)
{
    event_search *search = context;
    const ep_event_batch *batch = search->round->batch;
    const ep_located_event *located = &batch->located.items[index];
    bool is_admitted =
        ep_listens_for(search->listener, located->kind) &&
        (ep_scope_takes_in(&search->scope, located->frame) || ep_scope_takes_in(&search->scope, located->from)) &&
        !(search->round->is_combat && is_picked(batch, ep_batch_last_pick(batch, search->listener), index)) &&
        secrets_of(search, index) != EP_SECRET_ALL;
    if (!is_admitted && search->round->is_combat && ++search->refused == MOST_REFUSED) {
        search->nearest.horizon = 0;
    }
    return is_admitted && search->refused < MOST_REFUSED;
}

/// Leaves in the ranking the nearest `limit` events within `range` that the listener wants and may have.
static void search_around(event_search *search, double range, size_t limit)
{
    ep_nearby_events *nearby = search->round->nearby;
    const ep_state *state = &search->round->context->world->state;
    const ep_listener *listener = search->listener;
    nearby->ranking.count = 0;
    if (!ep_scope_of(state, &listener->watch->view, &search->scope)) {
        return;
    }
    const ep_frame *top = ep_top_frame(search->scope.frame);
    ep_vec3 position = ep_top_position(state, search->scope.frame, search->scope.eye.position);
    if (listener->account != NULL && ep_has_sensors(state->players) && search->round->is_combat && !isinf(range)) {
        double sensed = ep_sensed_radius(state, listener->account, ep_place_moved(top->place, position));
        range = ep_min(range, sensed + search->round->widest);
    }
    search->nearest = (ep_nearest){
        .ranking = &nearby->ranking, .limit = limit, .horizon = range, .admits = admits, .context = search};
    EP_EACH (tree, &nearby->trees) {
        ep_vec3 eye =
            tree->top == top ? position : ep_place_between(tree->top->place, ep_place_moved(top->place, position));
        ep_point_tree_offer(&nearby->points, tree->root, eye, &search->nearest);
    }
}

static void pick_all_in_range(const round_of_events *round, const ep_listener *listener)
{
    event_search search = {.round = round, .listener = listener};
    search_around(&search, listener->range, round->batch->events.count);
    EP_EACH (near, &round->nearby->ranking) {
        ep_batch_pick(round->batch, listener, near->id, secrets_of(&search, near->id));
    }
}

static void pick_within_budget(const round_of_events *round, const ep_listener *listener)
{
    double now = round->context->now;
    double room = ep_combat_room(listener->session, listener->budget, now);
    if (room < (double)round->shortest) {
        return;
    }
    event_search search = {.round = round, .listener = listener};
    search_around(&search, ep_combat_range(listener->range, listener->budget, room),
                  (size_t)(room / (double)round->shortest));
    if (round->nearby->ranking.count == 0) {
        return;
    }
    ep_nearest_settle(&search.nearest);
    double spent = 0;
    EP_EACH (near, &round->nearby->ranking) {
        unsigned secrets = secrets_of(&search, near->id);
        double size = (double)ep_event_line(&round->batch->events.items[near->id], secrets)->size;
        if (spent + size > room || near->key > ep_combat_range(listener->range, listener->budget, room - spent)) {
            break;
        }
        spent += size;
        ep_batch_pick(round->batch, listener, near->id, secrets);
    }
    ep_spend_on_combat(listener->session, listener->budget, now, spent);
}

static size_t run_round(round_of_events round)
{
    round.shortest = SIZE_MAX;
    build_trees(&round);
    find_listeners(&round);
    size_t searched = 0;
    EP_EACH (found, &round.nearby->listeners) {
        const ep_listener *listener = *found;
        if (round.is_combat && (listener->kinds & round.kinds) != 0) {
            pick_within_budget(&round, listener);
            searched++;
        } else if (!round.is_combat && listener->searches && (listener->kinds & round.kinds) != 0) {
            pick_all_in_range(&round, listener);
            searched++;
        }
    }
    return searched;
}

size_t ep_pick_nearby_events(ep_nearby_events *nearby, ep_event_batch *batch, ep_audience *audience,
                             ep_context *context)
{
    round_of_events round = {
        .nearby = nearby, .batch = batch, .audience = audience, .context = context, .is_combat = true};
    size_t searched = run_round(round);
    round.is_combat = false;
    return searched + (audience->has_searchers ? run_round(round) : 0);
}

void ep_nearby_events_free(ep_nearby_events *nearby)
{
    ep_point_trees_free(&nearby->points);
    free(nearby->trees.items);
    free(nearby->by_top.items);
    free(nearby->listeners.items);
    ep_keyed_list_free(&nearby->ranking);
}
