#include "sim/state/grid.h"

#include "sim/base/hash.h"

/// A frame with no more members than this is searched one by one.
enum {
    FEW = 32
};

/// Each level's cells are four times as wide as the last's. An entry is in the first whose cells dwarf its path.
enum {
    LEVELS = 32
};
static const double SMALLEST_CELL = 0x1p15;

/// A ball that moves in a straight line, and holds an entity for as long as the grid lasts.
typedef struct entry {
    ep_id id;
    int64_t tick;
    ep_point point;
    double radius;
    size_t next; ///< The next in its bucket, plus one.
} entry;

struct ep_grid {
    int64_t expiry;
    EP_ARRAY(entry) entries;
    uint32_t levels; ///< A bit for each that is in use.
    size_t bucket_count;
    size_t buckets[];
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
    return (int64_t)floor(coordinate / cell_size(level));
}

static size_t *bucket_of(struct ep_grid *grid, int level, int64_t x, int64_t y, int64_t z)
{
    uint64_t hash = ep_hash_mix(ep_hash_mix(ep_hash_mix((uint64_t)level, (uint64_t)x), (uint64_t)y), (uint64_t)z);
    return &grid->buckets[hash % grid->bucket_count];
}

static void insert(struct ep_grid *grid, const ep_entity *entity, ep_clock *clock, int64_t now)
{
    ep_point point = ep_course_at(&entity->course, clock, ep_at_tick(now));
    ep_vec3 centre = point.position;
    double seconds = (double)(grid->expiry - now + 1) / clock->tick_hz;
    double radius = ep_greatest_bend(entity, centre, seconds) + ep_entity_extent(entity);
    double sweep = radius + ep_length(point.velocity) * seconds;
    int level = 0;
    while (level < LEVELS - 1 && !(sweep <= cell_size(level) / 4)) {
        level++;
    }
    size_t *bucket =
        bucket_of(grid, level, cell_of(centre.x, level), cell_of(centre.y, level), cell_of(centre.z, level));
    EP_PUSH(&grid->entries, (entry){entity->id, now, point, radius, *bucket});
    *bucket = grid->entries.count;
    grid->levels |= (uint32_t)1 << level;
}

void ep_grid_drop(ep_frame *frame)
{
    if (frame->grid != NULL) {
        free(frame->grid->entries.items);
        free(frame->grid);
        frame->grid = NULL;
    }
}

static void drop_if_stale(ep_frame *frame, int64_t now)
{
    if (frame->grid != NULL && (frame->grid->expiry < now || frame->grid->entries.count > frame->grid->bucket_count)) {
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
    frame->grid = ep_allocate(sizeof *frame->grid + buckets * sizeof(size_t));
    frame->grid->expiry = now + clock->tick_hz;
    frame->grid->bucket_count = buckets;
    EP_LIST_EACH (member, &frame->members) {
        if (ep_entity_of(member)->motion == EP_MOTION_COASTING) {
            insert(frame->grid, ep_entity_of(member), clock, now);
        }
    }
}

typedef struct hunt {
    const ep_roster *roster;
    ep_search search;
    ep_entities *found;
    int64_t now;
    double tick_seconds;
    double sweep; ///< The ball stays within this of its present centre.
} hunt;

/// An entry outlives the coast that it was made for.
static void consider(const hunt *job, const entry *ball)
{
    const ep_search *search = &job->search;
    ep_vec3 position =
        ep_add_scaled(ball->point.position, ball->point.velocity, (double)(job->now - ball->tick) * job->tick_seconds);
    ep_vec3 offset = ep_sub(position, search->point.position);
    ep_vec3 drift = ep_sub(ball->point.velocity, search->point.velocity);
    double nearest = ep_dot(drift, drift) > 0
                         ? ep_clamp(-ep_dot(offset, drift) / ep_dot(drift, drift), -job->tick_seconds, search->seconds)
                         : 0;
    if (ep_length(ep_add_scaled(offset, drift, nearest)) <= ball->radius + search->radius) {
        ep_entity *entity = ep_roster_get(job->roster, ball->id);
        if (entity != NULL && entity->motion == EP_MOTION_COASTING && entity->course.frame == job->search.frame) {
            EP_PUSH(job->found, entity);
        }
    }
}

static void search_level(const hunt *job, struct ep_grid *grid, int level)
{
    ep_vec3 centre = job->search.point.position;
    double range = job->sweep + cell_size(level) / 4;
    for (int64_t x = cell_of(centre.x - range, level); x <= cell_of(centre.x + range, level); x++) {
        for (int64_t y = cell_of(centre.y - range, level); y <= cell_of(centre.y + range, level); y++) {
            for (int64_t z = cell_of(centre.z - range, level); z <= cell_of(centre.z + range, level); z++) {
                for (size_t at = *bucket_of(grid, level, x, y, z); at > 0; at = grid->entries.items[at - 1].next) {
                    consider(job, &grid->entries.items[at - 1]);
                }
            }
        }
    }
}

static void search_grid(const hunt *job, struct ep_grid *grid)
{
    for (int level = 0; level < LEVELS; level++) {
        if ((grid->levels >> level & 1) == 0) {
            continue;
        }
        if (job->sweep > 4 * cell_size(level)) {
            EP_EACH (ball, &grid->entries) {
                consider(job, ball);
            }
            return;
        }
        search_level(job, grid, level);
    }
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
    ep_frame *frame = search.frame;
    if (frame->member_count <= FEW) {
        EP_LIST_EACH (member, &frame->members) {
            if (ep_entity_of(member)->motion == EP_MOTION_COASTING) {
                EP_PUSH(found, ep_entity_of(member));
            }
        }
        ep_sort_by_id(found);
        return EP_NEVER;
    }
    drop_if_stale(frame, now);
    if (frame->grid == NULL) {
        build(frame, clock, now);
    }
    double tick_seconds = 1.0 / clock->tick_hz;
    double sweep = search.radius + ep_length(search.point.velocity) * ep_max(search.seconds, tick_seconds);
    search_grid(&(hunt){roster, search, found, now, tick_seconds, sweep}, frame->grid);
    sort_without_repeats(found);
    return frame->grid->expiry;
}
