#include "sim/state/coast_index.h"

#include "sim/state/kepler_batch.h"
#include "sim/state/moving_bvh.h"

enum {
    FEW = 32, ///< A frame with no more coasts than this is mostly searched one by one.
    /// A coast index lasts at least a second, and one more for each so many, since it costs more to build.
    COASTS_A_SECOND = 12000,
    /// After that it lasts until searches have done this much work for each coast, which is what building it takes.
    WORK_OF_BUILDING = 8,
    MOST_SECONDS = 120
};

/// Each proxy holds its entity until the end of the tick `expiry`, unless it is gone.
struct ep_coast_index {
    ep_frame *frame;
    ep_link link;
    ep_moving_bvh bvh;
    int64_t start, expiry;
    ep_keyed_list farthest; ///< Room for a survey.
    EP_ARRAY(ep_keyed_id) candidates;
};

double ep_greatest_travel(const ep_entity *entity, ep_vec3 position, double seconds)
{
    const ep_conic *conic = &entity->course.conic;
    if (!ep_course_is_conic(&entity->course)) {
        return ep_length(entity->course.point.velocity) * seconds;
    }
    double radius = ep_length(position);
    double travel = ep_conic_speed_at(conic, ep_max(conic->periapsis, radius / 2)) * seconds * (1 + 1e-9);
    return travel < radius / 2    ? travel
           : conic->periapsis > 0 ? ep_conic_speed_at(conic, conic->periapsis) * seconds
                                  : INFINITY;
}

static double greatest_pull(const ep_entity *entity, ep_vec3 position, double seconds)
{
    double lowest =
        ep_max(ep_length(position) - ep_greatest_travel(entity, position, seconds), entity->course.conic.periapsis);
    return ep_course_is_conic(&entity->course) ? entity->course.conic.gm / (lowest * lowest) : 0;
}

double ep_greatest_bend(const ep_entity *entity, ep_vec3 position, double seconds)
{
    return greatest_pull(entity, position, seconds) * seconds * seconds / 2 + 1e-12 * ep_largest(position);
}

static double age_of(const struct ep_coast_index *coast_index, int64_t now)
{
    return (double)(now - coast_index->start) * coast_index->bvh.lead;
}

/// The same straight path, as it was when the coast index was built.
static ep_point at_start(const struct ep_coast_index *coast_index, ep_point point, int64_t now)
{
    return (ep_point){.position = ep_add_scaled(point.position, point.velocity, -age_of(coast_index, now)),
                      .velocity = point.velocity};
}

static void mark(struct ep_coast_index *coast_index, ep_entity *entity, ep_point point, int64_t now)
{
    double pull =
        greatest_pull(entity, point.position, (double)(coast_index->expiry - now + 1) * coast_index->bvh.lead);
    entity->proxy =
        1 + (uint32_t)ep_bvh_add(&coast_index->bvh, (ep_proxy_sphere){.point = at_start(coast_index, point, now),
                                                                      .radius = ep_entity_range(entity),
                                                                      .pull = pull,
                                                                      .id = entity->id});
}

static void build(ep_frame *frame, ep_universe *universe, int64_t now)
{
    ep_clock *clock = &universe->clock;
    size_t seconds = 1 + ep_occupants_of(frame)->coast_count / COASTS_A_SECOND;
    if (ep_occupants_of(frame)->coast_index == NULL) {
        ep_edit_occupants(frame)->coast_index = EP_NEW(struct ep_coast_index);
        ep_occupants_of(frame)->coast_index->frame = frame;
        ep_list_add(&universe->coast_indices, &ep_occupants_of(frame)->coast_index->link);
    }
    struct ep_coast_index *coast_index = ep_occupants_of(frame)->coast_index;
    coast_index->start = now;
    coast_index->expiry = now + (int64_t)MOST_SECONDS * clock->tick_hz;
    ep_bvh_restart(&coast_index->bvh, 1.0 / clock->tick_hz, (double)seconds);
    ep_kepler_batch some = {.clock = clock, .now = now};
    EP_LIST_EACH (link, &ep_occupants_of(frame)->coasts) {
        some.entities[some.count++] = ep_entity_of(link);
        size_t located = some.count == EP_KEPLER_BATCH || link->next == NULL ? ep_locate(&some) : 0;
        for (size_t i = 0; i < located; i++) {
            mark(coast_index, some.entities[i], some.points[i], now);
        }
    }
}

void ep_coast_index_drop(ep_universe *universe, ep_frame *frame)
{
    if (ep_occupants_of(frame)->coast_index != NULL) {
        ep_list_remove(&universe->coast_indices, &ep_occupants_of(frame)->coast_index->link);
        ep_bvh_free(&ep_occupants_of(frame)->coast_index->bvh);
        ep_keyed_list_free(&ep_occupants_of(frame)->coast_index->farthest);
        free(ep_occupants_of(frame)->coast_index->candidates.items);
        free(ep_occupants_of(frame)->coast_index);
        ep_edit_occupants(frame)->coast_index = NULL;
    }
}

void ep_coast_indices_trim(ep_universe *universe, int64_t now)
{
    for (ep_link *link = universe->coast_indices.first, *next; link != NULL; link = next) {
        struct ep_coast_index *coast_index = EP_CONTAINER(link, struct ep_coast_index, link);
        next = link->next;
        if (coast_index->expiry < now) {
            ep_coast_index_drop(universe, coast_index->frame);
        }
    }
}

static bool is_current(const ep_frame *frame, int64_t now)
{
    const struct ep_coast_index *coast_index = ep_occupants_of(frame)->coast_index;
    return coast_index != NULL && now <= coast_index->expiry &&
           (age_of(coast_index, now) <= coast_index->bvh.lifetime ||
            coast_index->bvh.work < WORK_OF_BUILDING * ep_occupants_of(frame)->coast_count);
}

void ep_coast_index_erase(ep_entity *entity)
{
    struct ep_coast_index *coast_index = ep_occupants_of(entity->course.frame)->coast_index;
    if (coast_index != NULL && entity->proxy > 0) {
        coast_index->bvh.is_gone.items[entity->proxy - 1] = true;
    }
    entity->proxy = 0;
}

void ep_coast_index_update(ep_entity *entity, ep_clock *clock, int64_t now)
{
    ep_frame *frame = entity->course.frame;
    ep_coast_index_erase(entity);
    if (is_current(frame, now) &&
        ep_occupants_of(frame)->coast_index->bvh.proxies.count <= 2 * ep_occupants_of(frame)->coast_count) {
        mark(ep_occupants_of(frame)->coast_index, entity, ep_course_at(&entity->course, clock, ep_at_tick(now)), now);
    } else if (ep_occupants_of(frame)->coast_index != NULL) {
        ep_occupants_of(frame)->coast_index->expiry = -1;
    }
}

static struct ep_coast_index *index_of(ep_frame *frame, ep_universe *universe, int64_t now)
{
    if (!is_current(frame, now)) {
        build(frame, universe, now);
    }
    return ep_occupants_of(frame)->coast_index;
}

/// What has just arrived is the likeliest company for what arrives next, and a test of company ends at the first.
static bool sweep_index(ep_universe *universe, int64_t now, ep_search search, ep_proxy_visitor *visit, void *context)
{
    struct ep_coast_index *coast_index = index_of(search.frame, universe, now);
    double age = age_of(coast_index, now);
    double blur = 1e-12 * (ep_largest(search.point.position) + age * ep_largest(search.point.velocity));
    return ep_bvh_sweep(&coast_index->bvh, &(ep_sweep){.point = at_start(coast_index, search.point, now),
                                                       .from = age - coast_index->bvh.lead,
                                                       .until = age + search.seconds,
                                                       .radius = search.radius + blur,
                                                       .visit = visit,
                                                       .context = context,
                                                       .favours_newest = true});
}

static bool tally(void *context, const ep_proxy_sphere *proxy, double distance, double radius)
{
    (void)proxy, (void)distance, (void)radius;
    ++*(size_t *)context;
    return false;
}

size_t ep_coast_index_estimate(ep_universe *universe, int64_t now, ep_search search)
{
    size_t count = 0;
    sweep_index(universe, now, search, tally, &count);
    return count;
}

typedef struct hunt {
    const ep_entity_table *entities;
    ep_entity_test *test;
    void *context;
} hunt;

static bool consider(void *context, const ep_proxy_sphere *proxy, double distance, double radius)
{
    (void)distance, (void)radius;
    const hunt *job = context;
    return job->test(job->context, ep_entities_get(job->entities, proxy->id));
}

static bool any_coast(const ep_frame *frame, ep_entity_test *test, void *context)
{
    EP_LIST_EACH (link, &ep_occupants_of(frame)->coasts) {
        if (test(context, ep_entity_of(link))) {
            return true;
        }
    }
    return false;
}

static bool needs_index(ep_search search)
{
    return search.is_repeated || ep_occupants_of(search.frame)->coast_count > FEW;
}

bool ep_coast_index_any(const ep_entity_table *entities, ep_universe *universe, int64_t now, ep_search search,
                        ep_entity_test *test, void *context)
{
    return needs_index(search) ? sweep_index(universe, now, search, consider,
                                             &(hunt){.entities = entities, .test = test, .context = context})
                               : any_coast(search.frame, test, context);
}

static bool collect(void *context, ep_entity *entity)
{
    EP_PUSH((ep_entities *)context, entity);
    return false;
}

int64_t ep_coast_index_search(const ep_entity_table *entities, ep_universe *universe, int64_t now, ep_search search,
                              ep_entities *found)
{
    ep_coast_index_any(entities, universe, now, search, collect, found);
    ep_sort_by_id(found);
    if (!needs_index(search)) {
        return EP_NEVER;
    }
    int64_t end = now + (int64_t)(search.seconds * universe->clock.tick_hz);
    return end < ep_occupants_of(search.frame)->coast_index->expiry
               ? end
               : ep_occupants_of(search.frame)->coast_index->expiry;
}

/// Finds the candidates for the nearest from their proxies alone, since reading an entity is far slower.
typedef struct shortlist {
    struct ep_coast_index *coast_index;
    ep_sweep sweep;
    ep_nearest surely; ///< By the farthest that each could be.
} shortlist;

static bool shortlist_proxy(void *context, const ep_proxy_sphere *proxy, double distance, double radius)
{
    shortlist *list = context;
    radius += 1e-12 * distance;
    EP_PUSH(&list->coast_index->candidates, (ep_keyed_id){.key = distance - radius, .id = proxy->id});
    ep_nearest_offer(&list->surely, proxy->id, distance + radius);
    list->sweep.radius = list->surely.horizon * (1 + 1e-12);
    return false;
}

/// Returns the distance within which the nearest surely are.
static double list_candidates(struct ep_coast_index *coast_index, int64_t now, ep_vec3 eye, const ep_nearest *nearest)
{
    double age = age_of(coast_index, now);
    shortlist list = {
        .coast_index = coast_index,
        .sweep = {.point = {.position = eye},
                  .from = age,
                  .until = age,
                  .radius = nearest->horizon * (1 + 1e-12),
                  .visit = shortlist_proxy,
                  .context = &list},
        .surely = {.ranking = &coast_index->farthest, .limit = nearest->limit, .horizon = nearest->horizon}};
    coast_index->candidates.count = coast_index->farthest.count = 0;
    ep_bvh_sweep(&coast_index->bvh, &list.sweep);
    ep_nearest_settle(&list.surely);
    return list.surely.horizon;
}

typedef struct survey {
    ep_kepler_batch some;
    ep_vec3 eye;
    ep_id except;
    ep_nearest *nearest;
} survey;

static void offer_batch(survey *job)
{
    for (size_t i = 0, located = ep_locate(&job->some); i < located; i++) {
        ep_id id = job->some.entities[i]->id;
        if (id != job->except) {
            ep_nearest_offer(job->nearest, id, ep_distance(job->eye, job->some.points[i].position));
        }
    }
}

static bool offer(void *context, ep_entity *entity)
{
    survey *job = context;
    ep_prefetch(entity);
    ep_prefetch(&entity->course.epoch);
    ep_prefetch(&entity->course.conic);
    ep_prefetch(&entity->course.conic.minor.z);
    job->some.entities[job->some.count++] = entity;
    if (job->some.count == EP_KEPLER_BATCH) {
        offer_batch(job);
    }
    return false;
}

void ep_coast_index_offer(const ep_entity_table *entities, ep_universe *universe, int64_t now, ep_search from,
                          ep_id except, ep_nearest *nearest)
{
    survey job = {.some = {.clock = &universe->clock, .now = now},
                  .eye = from.point.position,
                  .except = except,
                  .nearest = nearest};
    if (ep_occupants_of(from.frame)->coast_count <= FEW + nearest->limit) {
        any_coast(from.frame, offer, &job);
    } else {
        struct ep_coast_index *coast_index = index_of(from.frame, universe, now);
        double horizon = list_candidates(coast_index, now, job.eye, nearest);
        EP_EACH (candidate, &coast_index->candidates) {
            if (candidate->key <= horizon) {
                offer(&job, ep_entities_get(entities, candidate->id));
            }
        }
    }
    offer_batch(&job);
}
