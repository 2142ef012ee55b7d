#include "sim/state/chart.h"

#include "sim/state/handful.h"
#include "sim/state/swarm.h"

enum {
    FEW = 32, ///< A frame with no more coasts than this is searched one by one.
    /// A chart lasts at least a second, and one more for each so many, since it costs more to draw.
    COASTS_A_SECOND = 12000,
    /// After that it lasts until searches have done this much work for each coast, which is what drawing it takes.
    WORK_OF_DRAWING = 8,
    MOST_SECONDS = 120
};

/// Each ball holds its entity until the end of the tick `expiry`, unless it is gone.
struct ep_chart {
    ep_frame *frame;
    ep_link link;
    ep_swarm swarm;
    int64_t start, expiry;
    ep_ranking farthest; ///< Room for a survey.
    EP_ARRAY(ep_ranked) candidates;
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

static double age_of(const struct ep_chart *chart, int64_t now)
{
    return (double)(now - chart->start) * chart->swarm.lead;
}

/// The same straight path, as it was when the chart was drawn.
static ep_point at_start(const struct ep_chart *chart, ep_point point, int64_t now)
{
    return (ep_point){ep_add_scaled(point.position, point.velocity, -age_of(chart, now)), point.velocity};
}

static void mark(struct ep_chart *chart, ep_entity *entity, ep_point point, int64_t now)
{
    double pull = greatest_pull(entity, point.position, (double)(chart->expiry - now + 1) * chart->swarm.lead);
    entity->ball = 1 + (uint32_t)ep_swarm_add(&chart->swarm, (ep_ball){at_start(chart, point, now),
                                                                       ep_entity_extent(entity), pull, entity->id});
}

static void draw(ep_frame *frame, ep_universe *universe, int64_t now)
{
    ep_clock *clock = &universe->clock;
    size_t seconds = 1 + frame->coast_count / COASTS_A_SECOND;
    if (frame->chart == NULL) {
        frame->chart = EP_NEW(struct ep_chart);
        frame->chart->frame = frame;
        ep_list_add(&universe->charts, &frame->chart->link);
    }
    struct ep_chart *chart = frame->chart;
    chart->start = now;
    chart->expiry = now + (int64_t)MOST_SECONDS * clock->tick_hz;
    ep_swarm_restart(&chart->swarm, 1.0 / clock->tick_hz, (double)seconds);
    ep_handful some = {clock, now};
    EP_LIST_EACH (link, &frame->coasts) {
        some.entities[some.count++] = ep_entity_of(link);
        size_t located = some.count == EP_HANDFUL || link->next == NULL ? ep_locate(&some) : 0;
        for (size_t i = 0; i < located; i++) {
            mark(chart, some.entities[i], some.points[i], now);
        }
    }
}

void ep_chart_drop(ep_universe *universe, ep_frame *frame)
{
    if (frame->chart != NULL) {
        ep_list_remove(&universe->charts, &frame->chart->link);
        ep_swarm_free(&frame->chart->swarm);
        ep_ranking_free(&frame->chart->farthest);
        free(frame->chart->candidates.items);
        free(frame->chart);
        frame->chart = NULL;
    }
}

void ep_charts_trim(ep_universe *universe, int64_t now)
{
    for (ep_link *link = universe->charts.first, *next; link != NULL; link = next) {
        struct ep_chart *chart = EP_CONTAINER(link, struct ep_chart, link);
        next = link->next;
        if (chart->expiry < now) {
            ep_chart_drop(universe, chart->frame);
        }
    }
}

static bool is_current(const ep_frame *frame, int64_t now)
{
    const struct ep_chart *chart = frame->chart;
    return chart != NULL && now <= chart->expiry &&
           (age_of(chart, now) <= chart->swarm.lifetime || chart->swarm.work < WORK_OF_DRAWING * frame->coast_count);
}

void ep_chart_erase(ep_entity *entity)
{
    struct ep_chart *chart = entity->course.frame->chart;
    if (chart != NULL && entity->ball > 0) {
        chart->swarm.is_gone.items[entity->ball - 1] = true;
    }
    entity->ball = 0;
}

void ep_chart_note(ep_entity *entity, ep_clock *clock, int64_t now)
{
    ep_frame *frame = entity->course.frame;
    ep_chart_erase(entity);
    if (is_current(frame, now) && frame->chart->swarm.balls.count <= 2 * frame->coast_count) {
        mark(frame->chart, entity, ep_course_at(&entity->course, clock, ep_at_tick(now)), now);
    } else if (frame->chart != NULL) {
        frame->chart->expiry = -1;
    }
}

static struct ep_chart *chart_of(ep_frame *frame, ep_universe *universe, int64_t now)
{
    if (!is_current(frame, now)) {
        draw(frame, universe, now);
    }
    return frame->chart;
}

/// What has just arrived is the likeliest company for what arrives next, and a test of company ends at the first.
static bool sweep_chart(ep_universe *universe, int64_t now, ep_search search, ep_ball_visitor *visit, void *context)
{
    struct ep_chart *chart = chart_of(search.frame, universe, now);
    double age = age_of(chart, now);
    double blur = 1e-12 * (ep_largest(search.point.position) + age * ep_largest(search.point.velocity));
    return ep_swarm_sweep(&chart->swarm, &(ep_sweep){at_start(chart, search.point, now), age - chart->swarm.lead,
                                                     age + search.seconds, search.radius + blur, visit, context, true});
}

static bool tally(void *context, const ep_ball *ball, double distance, double radius)
{
    (void)ball, (void)distance, (void)radius;
    ++*(size_t *)context;
    return false;
}

size_t ep_chart_estimate(ep_universe *universe, int64_t now, ep_search search)
{
    size_t count = 0;
    sweep_chart(universe, now, search, tally, &count);
    return count;
}

typedef struct hunt {
    const ep_roster *roster;
    ep_entity_test *test;
    void *context;
} hunt;

static bool consider(void *context, const ep_ball *ball, double distance, double radius)
{
    (void)distance, (void)radius;
    const hunt *job = context;
    return job->test(job->context, ep_roster_get(job->roster, ball->id));
}

static bool any_coast(const ep_frame *frame, ep_entity_test *test, void *context)
{
    EP_LIST_EACH (link, &frame->coasts) {
        if (test(context, ep_entity_of(link))) {
            return true;
        }
    }
    return false;
}

bool ep_chart_any(const ep_roster *roster, ep_universe *universe, int64_t now, ep_search search, ep_entity_test *test,
                  void *context)
{
    return search.frame->coast_count > FEW
               ? sweep_chart(universe, now, search, consider, &(hunt){roster, test, context})
               : any_coast(search.frame, test, context);
}

static bool collect(void *context, ep_entity *entity)
{
    EP_PUSH((ep_entities *)context, entity);
    return false;
}

int64_t ep_chart_search(const ep_roster *roster, ep_universe *universe, int64_t now, ep_search search,
                        ep_entities *found)
{
    ep_chart_any(roster, universe, now, search, collect, found);
    ep_sort_by_id(found);
    if (search.frame->coast_count <= FEW) {
        return EP_NEVER;
    }
    int64_t end = now + (int64_t)(search.seconds * universe->clock.tick_hz);
    return end < search.frame->chart->expiry ? end : search.frame->chart->expiry;
}

/// Finds the candidates for the nearest from their balls alone, since reading an entity is far slower.
typedef struct shortlist {
    struct ep_chart *chart;
    ep_sweep sweep;
    ep_nearest surely; ///< By the farthest that each could be.
} shortlist;

static bool shortlist_ball(void *context, const ep_ball *ball, double distance, double radius)
{
    shortlist *list = context;
    radius += 1e-12 * distance;
    EP_PUSH(&list->chart->candidates, (ep_ranked){distance - radius, ball->id});
    ep_nearest_offer(&list->surely, ball->id, distance + radius);
    list->sweep.radius = list->surely.horizon * (1 + 1e-12);
    return false;
}

/// Returns the distance within which the nearest surely are.
static double list_candidates(struct ep_chart *chart, int64_t now, ep_vec3 eye, const ep_nearest *nearest)
{
    double age = age_of(chart, now);
    shortlist list = {chart,
                      {{eye}, age, age, nearest->horizon * (1 + 1e-12), shortlist_ball, &list},
                      {&chart->farthest, nearest->limit, nearest->horizon}};
    chart->candidates.count = chart->farthest.count = 0;
    ep_swarm_sweep(&chart->swarm, &list.sweep);
    ep_nearest_settle(&list.surely);
    return list.surely.horizon;
}

typedef struct survey {
    ep_handful some;
    ep_vec3 eye;
    ep_id except;
    ep_nearest *nearest;
} survey;

static void offer_handful(survey *job)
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
    if (job->some.count == EP_HANDFUL) {
        offer_handful(job);
    }
    return false;
}

void ep_chart_offer(const ep_roster *roster, ep_universe *universe, int64_t now, ep_search from, ep_id except,
                    ep_nearest *nearest)
{
    survey job = {{&universe->clock, now}, from.point.position, except, nearest};
    if (from.frame->coast_count <= FEW + nearest->limit) {
        any_coast(from.frame, offer, &job);
    } else {
        struct ep_chart *chart = chart_of(from.frame, universe, now);
        double horizon = list_candidates(chart, now, job.eye, nearest);
        EP_EACH (candidate, &chart->candidates) {
            if (candidate->key <= horizon) {
                offer(&job, ep_roster_get(roster, candidate->id));
            }
        }
    }
    offer_handful(&job);
}
