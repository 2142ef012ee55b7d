#include "sim/state/grid.h"

#include "sim/base/hash.h"
#include "sim/state/swarm.h"

/// A frame with no more members than this is searched one by one.
enum {
    FEW = 32
};

/// Each level's cells are four times as wide as the last's. An entry is in the first whose cells dwarf its path.
enum {
    LEVELS = 32
};
static const double SMALLEST_CELL = 0x1p15;

/// Each entry is a ball that holds an entity until the swarm expires.
struct ep_grid {
    ep_swarm swarm;
    size_t entry_count;
    uint32_t levels; ///< A bit for each that is in use.
    size_t bucket_count;
    ep_chain buckets[];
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

double ep_greatest_bend(const ep_entity *entity, ep_vec3 position, double seconds)
{
    double lowest =
        ep_max(ep_length(position) - ep_greatest_travel(entity, position, seconds), entity->course.conic.periapsis);
    double bend =
        ep_course_is_conic(&entity->course) ? entity->course.conic.gm * seconds * seconds / (2 * lowest * lowest) : 0;
    return bend + 1e-12 * ep_largest(position);
}

static double cell_size(int level)
{
    return SMALLEST_CELL * (double)((uint64_t)1 << 2 * level);
}

static int64_t cell_of(double coordinate, int level)
{
    return (int64_t)floor(ep_clamp(coordinate / cell_size(level), -0x1p52, 0x1p52));
}

static ep_chain *bucket_of(struct ep_grid *grid, int level, int64_t x, int64_t y, int64_t z)
{
    uint64_t hash = ep_hash_mix(ep_hash_mix(ep_hash_mix((uint64_t)level, (uint64_t)x), (uint64_t)y), (uint64_t)z);
    return &grid->buckets[hash % grid->bucket_count];
}

static void insert(struct ep_grid *grid, const ep_entity *entity, ep_clock *clock, int64_t now)
{
    ep_point point = ep_course_at(&entity->course, clock, ep_at_tick(now));
    ep_vec3 centre = point.position;
    double seconds = (double)(grid->swarm.expiry - now + 1) / clock->tick_hz;
    double radius = ep_greatest_bend(entity, centre, seconds) + ep_entity_extent(entity);
    double sweep = radius + ep_length(point.velocity) * seconds;
    int level = 0;
    while (level < LEVELS - 1 && !(sweep <= cell_size(level) / 4)) {
        level++;
    }
    ep_chain *bucket =
        bucket_of(grid, level, cell_of(centre.x, level), cell_of(centre.y, level), cell_of(centre.z, level));
    ep_swarm_add(&grid->swarm, bucket, entity->id, now, point, radius);
    grid->entry_count++;
    grid->levels |= (uint32_t)1 << level;
}

void ep_grid_drop(ep_frame *frame)
{
    if (frame->grid != NULL) {
        free(frame->grid->swarm.balls.items);
        free(frame->grid);
        frame->grid = NULL;
    }
}

static void drop_if_stale(ep_frame *frame, int64_t now)
{
    if (frame->grid != NULL &&
        (frame->grid->swarm.expiry < now || frame->grid->entry_count > frame->grid->bucket_count)) {
        ep_grid_drop(frame);
    }
}

void ep_grid_note(const ep_entity *entity, ep_clock *clock, int64_t now)
{
    ep_frame *frame = entity->course.frame;
    drop_if_stale(frame, now);
    if (frame->grid != NULL) {
        insert(frame->grid, entity, clock, now);
    }
}

static void build(ep_frame *frame, ep_clock *clock, int64_t now)
{
    size_t buckets = 2 * frame->member_count;
    frame->grid = ep_allocate(sizeof *frame->grid + buckets * sizeof(ep_chain));
    frame->grid->swarm.expiry = now + clock->tick_hz;
    frame->grid->swarm.tick_seconds = 1.0 / clock->tick_hz;
    frame->grid->bucket_count = buckets;
    EP_LIST_EACH (member, &frame->members) {
        if (ep_entity_of(member)->motion == EP_MOTION_COASTING) {
            insert(frame->grid, ep_entity_of(member), clock, now);
        }
    }
}

/// `span` is how far from its present centre the sweep can reach.
static bool sweep_level(struct ep_grid *grid, const ep_sweep *sweep, double span, int level)
{
    ep_vec3 centre = sweep->point.position;
    double range = span + cell_size(level) / 4;
    for (int64_t x = cell_of(centre.x - range, level); x <= cell_of(centre.x + range, level); x++) {
        for (int64_t y = cell_of(centre.y - range, level); y <= cell_of(centre.y + range, level); y++) {
            for (int64_t z = cell_of(centre.z - range, level); z <= cell_of(centre.z + range, level); z++) {
                if (ep_swarm_sweep(&grid->swarm, bucket_of(grid, level, x, y, z), sweep)) {
                    return true;
                }
            }
        }
    }
    return false;
}

static bool sweep_grid(ep_clock *clock, int64_t now, ep_search search, ep_ball_visitor *visit, void *context)
{
    drop_if_stale(search.frame, now);
    if (search.frame->grid == NULL) {
        build(search.frame, clock, now);
    }
    struct ep_grid *grid = search.frame->grid;
    ep_sweep sweep = {now, search.point, search.radius, search.seconds, visit, context};
    double span = search.radius + ep_length(search.point.velocity) * ep_max(search.seconds, grid->swarm.tick_seconds);
    for (int level = 0; level < LEVELS; level++) {
        if ((grid->levels >> level & 1) == 0) {
            continue;
        }
        if (span > 4 * cell_size(level)) {
            return ep_swarm_sweep_all(&grid->swarm, &sweep);
        }
        if (sweep_level(grid, &sweep, span, level)) {
            return true;
        }
    }
    return false;
}

static bool tally(void *context, ep_id id)
{
    (void)id;
    ++*(size_t *)context;
    return false;
}

size_t ep_grid_estimate(ep_clock *clock, int64_t now, ep_search search)
{
    size_t count = 0;
    sweep_grid(clock, now, search, tally, &count);
    return count;
}

typedef struct hunt {
    const ep_roster *roster;
    const ep_frame *frame;
    ep_entity_test *test;
    void *context;
} hunt;

/// An entry outlives the coast that it was made for.
static bool consider(void *context, ep_id id)
{
    const hunt *job = context;
    ep_entity *entity = ep_roster_get(job->roster, id);
    return entity != NULL && entity->motion == EP_MOTION_COASTING && entity->course.frame == job->frame &&
           job->test(job->context, entity);
}

bool ep_grid_any(const ep_roster *roster, ep_clock *clock, int64_t now, ep_search search, ep_entity_test *test,
                 void *context)
{
    if (search.frame->member_count > FEW) {
        return sweep_grid(clock, now, search, consider, &(hunt){roster, search.frame, test, context});
    }
    EP_LIST_EACH (member, &search.frame->members) {
        if (ep_entity_of(member)->motion == EP_MOTION_COASTING && test(context, ep_entity_of(member))) {
            return true;
        }
    }
    return false;
}

static bool collect(void *context, ep_entity *entity)
{
    EP_PUSH((ep_entities *)context, entity);
    return false;
}

static void sort_without_repeats(ep_entities *found)
{
    size_t kept = 0;
    ep_sort_by_id(found);
    EP_EACH (entity, found) {
        if (kept == 0 || found->items[kept - 1] != *entity) {
            found->items[kept++] = *entity;
        }
    }
    found->count = kept;
}

int64_t ep_grid_search(const ep_roster *roster, ep_clock *clock, int64_t now, ep_search search, ep_entities *found)
{
    ep_grid_any(roster, clock, now, search, collect, found);
    sort_without_repeats(found);
    return search.frame->member_count > FEW ? search.frame->grid->swarm.expiry : EP_NEVER;
}
