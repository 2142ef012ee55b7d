#include "server/replication/interest.h"

#include "server/replication/reliable.h"
#include "server/session/meter.h"
#include "server/snapshot/relevance.h"
#include "sim/base/hash.h"
#include "sim/base/interior_id.h"
#include "sim/world/authority.h"

#include <math.h>
#include <string.h>

/// Seconds that a search takes for each entity that it keeps, for each of the first so many that it passes over, and
/// for each cabin that it tries.
static const double COST_OF_KEPT = 0.45e-6;
static const double COST_OF_PASSED = 0.02e-6;
static const double MOST_PASSED = 1000;
static const double COST_OF_CABIN = 0.1e-6;
/// The shares of the server's time that one watch's searches of each kind may take, and those of all watches.
static const double OWN_SHARE = 0.02;
static const double ALL_SHARE = 0.025;

/// Seconds between a client's picks from a survey, and for which a survey will do for them. A smaller crowd than
/// `FULL_CROWD` has these sooner, in proportion.
typedef struct pace {
    double interval, freshness;
} pace;
static const pace NEAREST_PACE = {.interval = 0.25, .freshness = 0.12};
static const pace VIEW_PACE = {.interval = 2, .freshness = 0.6};
static const double FULL_CROWD = 500;

enum {
    MOST_SURVEYS = 256,
    LARGEST_SURVEY = 32768
};

/// One client's, for one search.
typedef struct search {
    ep_context *context;
    ep_session *session;
    ep_client_state *client_state;
    ep_replicator *replicator;
    const ep_watch *watch;
    bool is_nearest_only;
} search;

static double cost_of_search(size_t kept, size_t in_view)
{
    return COST_OF_KEPT * (double)kept + COST_OF_PASSED * ep_min((double)(in_view - kept), MOST_PASSED);
}

static bool is_watched_from(const search *own, const ep_entity_history *history)
{
    static const double LATELY = 2;
    return history != NULL && history->watched_at > own->context->now - LATELY;
}

/// Those that are being watched from, among some that were seen.
static ep_company company_among(const search *own, const ep_seen *seen, size_t count)
{
    ep_company company = {0};
    for (size_t i = 0; i < count; i++) {
        if (is_watched_from(own, ep_history_find(&own->replicator->histories, seen[i].id))) {
            company = (ep_company){.count = company.count + 1, .ranks = i + 1};
        }
    }
    return company;
}

static ep_company company_among_nearest(const search *own)
{
    ep_company company = {.ranks = EP_NEAREST};
    EP_EACH_NEAR_SET (set, &own->client_state->recipient) {
        EP_EACH_PLACE (place, set->held) {
            company.count += is_watched_from(own, set->members[place]);
        }
    }
    return company;
}

/// Uneven intervals part the searches of clients that came together.
static double after(const search *own, double interval, double spread)
{
    double draw = ep_hash_fraction(ep_hash_mix(own->session->number, own->client_state->recipient.lap.beat));
    return own->context->now + interval * (1 + spread * (2 * draw - 1));
}

/// The interval at which work of this cost keeps within its share, when so many clients do the same.
static double affordable(double cost, size_t clients)
{
    return cost / ep_min(OWN_SHARE, ALL_SHARE / ep_max((double)clients, 1));
}

static void set_lone(ep_client_state *client_state, bool is_lone)
{
    client_state->replicator->lone_count += (size_t)is_lone - client_state->is_lone;
    client_state->is_lone = is_lone;
}

static bool has_company(const search *own)
{
    size_t crowd = ep_crowd_size(own->replicator);
    return own->replicator->client_count >= crowd && own->client_state->company.count >= crowd / 6 &&
           own->watch->view.entity != 0 && !ep_world_has_sensors(own->context->world, own->watch->view.account);
}

static const ep_finding *findings_among_seen(ep_replicator *replicator, size_t count, ep_id cabin)
{
    enum {
        AHEAD = 8
    };
    const ep_history_table *histories = &replicator->histories;
    const ep_seen *seen = replicator->seen.items;
    for (size_t i = 0; i < count; i++) {
        ep_history_foresee(histories, seen[i].id);
    }
    EP_RESERVE(&replicator->found, count);
    for (size_t i = 0; i < count; i++) {
        ep_prefetch(i + AHEAD < count ? ep_history_find(histories, seen[i + AHEAD].id) : NULL);
        replicator->found.items[i] = ep_finding_of(&seen[i], ep_history_find(histories, seen[i].id), cabin);
    }
    return replicator->found.items;
}

static void search_alone(const search *own)
{
    ep_client_state *client_state = own->client_state;
    ep_replicator *replicator = own->replicator;
    const ep_watch *watch = own->watch;
    size_t size = ep_search_size(watch->limit, own->is_nearest_only);
    double guess = ep_search_guess(&client_state->recipient, own->is_nearest_only);
    EP_RESERVE(&replicator->seen, size);
    size_t in_view = ep_world_nearest_in_view(own->context->world, &watch->view, guess > 0 ? guess : INFINITY,
                                              replicator->seen.items, size);
    ep_findings findings = {.count = in_view < size ? in_view : size,
                            .limit = watch->limit,
                            .is_nearest_only = own->is_nearest_only,
                            .has_all_cabins = true,
                            .histories = &replicator->histories,
                            .now = own->context->now};
    findings.items = findings_among_seen(replicator, findings.count, ep_interior_host(watch->view.frame));
    ep_take_findings(&client_state->recipient, &findings, &replicator->matches);
    client_state->company =
        company_among(own, replicator->seen.items, findings.count < EP_NEAREST ? findings.count : EP_NEAREST);
    set_lone(client_state, true);
    double cost = cost_of_search(findings.count, in_view);
    ep_count_work(own->context, cost);
    double interval = affordable(cost, replicator->lone_count);
    if (has_company(own)) {
        interval = ep_min(interval, (own->is_nearest_only ? NEAREST_PACE : VIEW_PACE).interval);
    }
    *(own->is_nearest_only ? &client_state->nearest_search_due : &client_state->search_due) = after(own, interval, 0.5);
}

static void define_surroundings(const search *own)
{
    const ep_watch *watch = own->watch;
    memcpy(own->client_state->searched_from, watch->view.frame, sizeof own->client_state->searched_from);
    if (watch->view.is_map) {
        ep_define_map(own->context, own->session, watch->view.frame);
    }
    ep_define_frame(own->context, own->session, watch->outside);
}

static search search_for(ep_context *context, ep_session *session, const ep_watch *watch, bool is_nearest_only)
{
    return (search){.context = context,
                    .session = session,
                    .client_state = session->client_state,
                    .replicator = session->client_state->replicator,
                    .watch = watch,
                    .is_nearest_only = is_nearest_only};
}

void ep_search_view(ep_context *context, ep_session *session, const ep_watch *watch)
{
    search own = search_for(context, session, watch, false);
    search_alone(&own);
    define_surroundings(&own);
}

static pace pace_of(const search *own)
{
    pace full = own->is_nearest_only ? NEAREST_PACE : VIEW_PACE;
    double part = ep_min((double)own->replicator->client_count / FULL_CROWD, 1);
    return (pace){.interval = part * full.interval, .freshness = part * full.freshness};
}

/// The newest that is fresh, has the entity, and reaches as far around that as the client last had to look.
static const ep_survey *find_survey(const search *own, uint64_t scope, ep_id outermost)
{
    const ep_recipient *recipient = &own->client_state->recipient;
    double reach = own->is_nearest_only ? recipient->nearest_reach : recipient->reach;
    double oldest = own->context->now - pace_of(own).freshness;
    for (size_t left = own->replicator->surveys.count; left > 0; left--) {
        const ep_survey *survey = own->replicator->surveys.items[left - 1];
        if (survey->made_at < oldest) {
            break;
        }
        const ep_vec3 *eye = survey->scope == scope ? ep_survey_position(survey, outermost) : NULL;
        if (eye != NULL && (isinf(survey->reach) || (reach > 0 && ep_length(*eye) + reach <= survey->reach))) {
            return survey;
        }
    }
    return NULL;
}

/// It grows with the company that the last one found, until it has the whole crowd. Returns the estimated cost.
static double make_survey(const search *own, uint64_t scope, ep_id outermost)
{
    ep_replicator *replicator = own->replicator;
    ep_survey *survey = replicator->spare_surveys.count > 0
                            ? replicator->spare_surveys.items[--replicator->spare_surveys.count]
                            : EP_NEW(ep_survey);
    ep_company company = own->client_state->company;
    size_t size = 2 * ep_search_size(own->watch->limit, own->is_nearest_only) +
                  (2 * company.count < company.ranks ? 3 * company.count : company.ranks * 3 / 2);
    size = size < LARGEST_SURVEY ? size : LARGEST_SURVEY;
    ep_view view = {.entity = outermost, .is_map = own->watch->view.is_map, .is_outdoors_only = true};
    EP_RESERVE(&replicator->seen, size);
    ep_seen *seen = replicator->seen.items;
    size_t in_view = ep_world_nearest_in_view(own->context->world, &view, INFINITY, seen, size);
    size_t count = survey->positions.count = in_view < size ? in_view : size;
    EP_RESERVE(&survey->positions, count);
    ep_world_offsets_from(own->context->world, outermost, seen, count, survey->positions.items);
    survey->scope = scope;
    survey->made_at = own->context->now;
    survey->reach = in_view > size ? seen[size - 1].distance : INFINITY;
    survey->company = company_among(own, seen, count);
    ep_survey_fill(survey, seen, count, &replicator->histories);
    EP_PUSH(&replicator->surveys, survey);
    return cost_of_search(survey->members.count, in_view);
}

static void list_nearest_hulls(const search *own, ep_id outermost)
{
    own->replicator->hulls.count = 0;
    EP_PUSH(&own->replicator->hulls, outermost);
    EP_EACH_NEAR_SET (set, &own->client_state->recipient) {
        EP_EACH_PLACE (place, set->held) {
            const ep_entity_history *history = set->members[place];
            if (history->is_hull && history->host == 0 && history->id != outermost) {
                EP_PUSH(&own->replicator->hulls, history->id);
            }
        }
    }
}

/// Who may see into a cabin differs from one account to the next, so each searches those by itself: the nearest every
/// time, and all of them as often as it can afford.
static void search_cabins(const search *own, ep_id outermost, bool has_time, ep_pick_order *order)
{
    ep_replicator *replicator = own->replicator;
    const ep_survey *survey = order->survey;
    if (survey->cabins.count == 0 && order->cabin == 0) {
        order->has_all_cabins = true;
        return;
    }
    order->has_all_cabins =
        !own->is_nearest_only && has_time && own->context->now >= own->client_state->cabin_search_due;
    if (order->has_all_cabins) {
        replicator->hulls.count = 0;
        EP_PUSH(&replicator->hulls, outermost);
        EP_EACH (hull, &survey->cabins) {
            if (*hull != outermost) {
                EP_PUSH(&replicator->hulls, *hull);
            }
        }
    } else {
        list_nearest_hulls(own, outermost);
    }
    size_t size = ep_search_size(own->watch->limit, own->is_nearest_only);
    EP_RESERVE(&replicator->seen, size);
    order->aboard_count = ep_world_nearest_aboard(own->context->world, &own->watch->view, replicator->hulls.items,
                                                  replicator->hulls.count, replicator->seen.items, size);
    order->aboard = ep_arena_copy(&replicator->arena, replicator->seen.items, order->aboard_count * sizeof(ep_seen));
    double cost = COST_OF_CABIN * (double)replicator->hulls.count + COST_OF_KEPT * (double)order->aboard_count;
    ep_count_work(own->context, cost);
    if (order->has_all_cabins) {
        own->client_state->cabin_search_due = after(own, affordable(cost, replicator->client_count), 0.5);
    }
}

/// False if the client has to search alone.
static bool share_search(const search *own, bool has_time, ep_pick_order *order)
{
    ep_client_state *client_state = own->client_state;
    ep_replicator *replicator = own->replicator;
    uint64_t scope;
    ep_id outermost;
    if (!ep_world_scope_key(own->context->world, &own->watch->view, &scope, &outermost)) {
        return false;
    }
    double interval = pace_of(own).interval;
    const ep_survey *survey = find_survey(own, scope, outermost);
    if (survey == NULL) {
        if (!has_time || replicator->surveys.count == MOST_SURVEYS) {
            return false;
        }
        double cost = make_survey(own, scope, outermost);
        survey = replicator->surveys.items[replicator->surveys.count - 1];
        ep_count_work(own->context, cost);
        // Should it turn out to serve nobody else, this keeps its cost in bounds.
        interval =
            ep_max(interval, affordable(cost / (1 + (double)survey->company.count / 2), replicator->client_count));
    }
    *order = (ep_pick_order){.survey = survey,
                             .eye = *ep_survey_position(survey, outermost),
                             .cabin = ep_interior_host(own->watch->view.frame),
                             .limit = own->watch->limit,
                             .is_nearest_only = own->is_nearest_only};
    search_cabins(own, outermost, has_time, order);
    client_state->company = survey->company;
    if (client_state->is_lone) {
        // It need no longer wait as long as it had to alone.
        client_state->search_due = ep_min(client_state->search_due, after(own, VIEW_PACE.interval / 2, 1));
        set_lone(client_state, false);
    }

    *(own->is_nearest_only ? &client_state->nearest_search_due : &client_state->search_due) = after(own, interval, 0.2);
    return true;
}

void ep_update_interest(ep_context *context, ep_session *session, const ep_watch *watch, bool has_time,
                        ep_pick_order *order)
{
    ep_client_state *client_state = session->client_state;
    if (strcmp(client_state->searched_from, watch->view.frame) != 0) {
        if (has_time) {
            ep_search_view(context, session, watch);
        }
        return;
    }
    if (context->now < client_state->search_due && context->now < client_state->nearest_search_due) {
        return;
    }
    search own = search_for(context, session, watch, context->now < client_state->search_due);
    if (client_state->is_lone && !has_company(&own)) {
        client_state->company = company_among_nearest(&own);
    }
    if (!(has_company(&own) && share_search(&own, has_time, order)) && has_time) {
        search_alone(&own);
    }
    if (!own.is_nearest_only && has_time) {
        define_surroundings(&own);
    }
}

void ep_expire_surveys(ep_replicator *replicator, double now)
{
    enum {
        MOST_SPARES = 16
    };
    size_t expired = 0;
    for (;
         expired < replicator->surveys.count && replicator->surveys.items[expired]->made_at < now - VIEW_PACE.freshness;
         expired++) {
        ep_survey_clear(replicator->surveys.items[expired], &replicator->histories);
        if (replicator->spare_surveys.count < MOST_SPARES) {
            EP_PUSH(&replicator->spare_surveys, replicator->surveys.items[expired]);
        } else {
            ep_survey_free(replicator->surveys.items[expired]);
        }
    }
    EP_DROP_FIRST(&replicator->surveys, expired);
}

void ep_surveys_free(ep_replicator *replicator)
{
    ep_expire_surveys(replicator, INFINITY);
    EP_EACH (survey, &replicator->spare_surveys) {
        ep_survey_free(*survey);
    }
    free(replicator->surveys.items);
    free(replicator->spare_surveys.items);
}
