#include "sim/lookup/sensors.h"

#include "sim/lookup/eyes.h"
#include "sim/lookup/lookup.h"
#include "sim/state/coast_index.h"
#include "sim/state/point_tree.h"

/// An access group of this size has a tree of its own, which all its accounts share.
enum {
    SHARED_GROUP = 16
};

/// A cache of this many holds a whole battle, in under a megabyte.
enum {
    SIGHTINGS = 8192
};

/// Bounds the rounding of a position, as a share of its distance from its tree's origin.
static const double ROUNDING = 1e-14;

typedef struct sensor {
    ep_place place;
    double range;
} sensor;

/// A tree of sensors. Its positions are from the first of them.
typedef struct sensor_tree {
    size_t first, root;
} sensor_tree;

/// All the sensors of one account.
typedef struct coverage {
    size_t first_tree, tree_count;
} coverage;

/// Where an entity is, and whether the last account to ask senses it. Many accounts ask about the same few.
typedef struct sighting {
    ep_id id;
    uint64_t era; ///< It is stale unless this is the present one.
    ep_place place;
    ep_signature signature;
    const coverage *asker;
    bool is_sensed;
} sighting;

struct ep_sensors {
    const ep_world *world;
    uint64_t era;        ///< It rises each time that all is forgotten.
    sighting *sightings; ///< By id, modulo their number. NULL until there is one.
    bool is_current;
    int64_t tick;
    double strongest; ///< The greatest signature of any entity, or below 0 until that is needed.
    ep_map coverage_by_account, tree_by_access;
    ep_arena arena; ///< Holds the keys and the values of those.
    EP_ARRAY(sensor) sensors;
    EP_ARRAY(sensor_tree) trees;
    ep_point_trees points;
    const char *last_account; ///< One account is mostly asked about many times running.
    const coverage *last_coverage;
};

ep_sensors *ep_sensors_create(const ep_world *world)
{
    ep_sensors *all = EP_NEW(ep_sensors);
    all->world = world;
    return all;
}

void ep_sensors_destroy(ep_sensors *sensors)
{
    if (sensors != NULL) {
        ep_map_free(&sensors->coverage_by_account);
        ep_map_free(&sensors->tree_by_access);
        ep_arena_free(&sensors->arena);
        free(sensors->sensors.items);
        free(sensors->trees.items);
        free(sensors->sightings);
        ep_point_trees_free(&sensors->points);
        free(sensors);
    }
}

void ep_sensors_forget(ep_sensors *sensors)
{
    sensors->is_current = false;
}

static void start_afresh(ep_sensors *all, int64_t tick)
{
    ep_map_free(&all->coverage_by_account);
    ep_map_free(&all->tree_by_access);
    all->coverage_by_account = all->tree_by_access = (ep_map){0};
    ep_arena_reuse(&all->arena);
    ep_point_trees_clear(&all->points);
    all->sensors.count = all->trees.count = 0;
    all->last_account = NULL;
    all->strongest = -1;
    all->tick = tick;
    all->era++;
    all->is_current = true;
}

/// It lasts until the next call.
static sighting *sighting_of(const ep_state *state, const ep_entity *entity)
{
    ep_sensors *all = state->sensors;
    if (all->sightings == NULL) {
        all->sightings = ep_allocate(SIGHTINGS * sizeof *all->sightings);
    }
    sighting *known = &all->sightings[entity->id % SIGHTINGS];
    if (known->id != entity->id || known->era != all->era) {
        ep_vec3 position = ep_point_at(state, entity, ep_now(state)).position;
        *known = (sighting){.id = entity->id,
                            .era = all->era,
                            .place = ep_frame_place_of(entity->course.frame, position, ep_now(state)),
                            .signature = ep_signature_of(entity)};
    }
    state->universe->visits++;
    return known;
}

static void add_sensor(const ep_state *state, ep_entity *entity)
{
    ep_sensors *all = state->sensors;
    double range = ep_sensor_range(state->players, entity->class);
    EP_PUSH(&all->sensors, (sensor){.place = sighting_of(state, entity)->place, .range = range});
    // Whatever its range, it senses the hull that it is aboard.
    if (ep_outermost(entity) != entity) {
        EP_PUSH(&all->sensors, (sensor){.place = sighting_of(state, ep_outermost(entity))->place});
    }
}

static void add_members(const ep_state *state, const ep_access_group *group)
{
    EP_LIST_EACH (link, &group->members) {
        add_sensor(state, EP_CONTAINER(link, ep_entity_cold, in_access_group)->entity);
    }
}

static void add_owned(const ep_state *state, const char *account)
{
    ep_entities owned = ep_eyes_of(state, account);
    EP_EACH (entity, &owned) {
        ep_entity *host = ep_host_of((*entity)->course.frame);
        add_sensor(state, *entity);
        if ((*entity)->motion == EP_MOTION_SEATED && host->class->interior->seats[(*entity)->cold->berth].pilot) {
            add_sensor(state, host);
        }
    }
}

/// Of the sensors from `first` on.
static sensor_tree build_tree(ep_sensors *all, size_t first)
{
    size_t first_point = all->points.points.count;
    for (size_t i = first; i < all->sensors.count; i++) {
        ep_vec3 position = ep_place_between(all->sensors.items[first].place, all->sensors.items[i].place);
        EP_PUSH(&all->points.points,
                (ep_tree_point){.position = position, .range = all->sensors.items[i].range, .index = i});
    }
    return (sensor_tree){.first = first, .root = ep_point_tree_build(&all->points, first_point)};
}

static sensor_tree shared_tree(const ep_state *state, const ep_access_group *group)
{
    ep_sensors *all = state->sensors;
    sensor_tree *tree = ep_map_get(&all->tree_by_access, group->access);
    if (tree == NULL) {
        size_t first = all->sensors.count;
        add_members(state, group);
        tree = ep_arena_allocate(&all->arena, sizeof *tree);
        *tree = build_tree(all, first);
        ep_map_add(&all->tree_by_access, ep_arena_text(&all->arena, group->access), tree);
    }
    return *tree;
}

/// Adds either the trees of the large groups that name the account, or the sensors of the small ones.
static void add_granted(const ep_state *state, const char *account, bool are_shared)
{
    const ep_list lists[] = {ep_grants_to(&state->entities.by_access, account),
                             ep_grants_to(&state->entities.by_access, "*")};
    for (size_t i = 0; i < EP_COUNT(lists); i++) {
        EP_LIST_EACH (link, &lists[i]) {
            const ep_access_group *group = EP_CONTAINER(link, ep_grant, link)->group;
            if (are_shared && group->member_count >= SHARED_GROUP) {
                sensor_tree tree = shared_tree(state, group);
                EP_PUSH(&state->sensors->trees, tree);
            } else if (!are_shared && group->member_count < SHARED_GROUP) {
                add_members(state, group);
            }
        }
    }
}

static coverage find_coverage(const ep_state *state, const char *account)
{
    ep_sensors *all = state->sensors;
    size_t first_tree = all->trees.count;
    size_t first = all->sensors.count;
    add_owned(state, account);
    add_granted(state, account, false);
    if (all->sensors.count > first) {
        sensor_tree tree = build_tree(all, first);
        EP_PUSH(&all->trees, tree);
    }
    add_granted(state, account, true);
    return (coverage){.first_tree = first_tree, .tree_count = all->trees.count - first_tree};
}

typedef struct known_account {
    coverage coverage;
    char name[];
} known_account;

typedef struct tree_span {
    const sensor_tree *items;
    size_t count;
} tree_span;

static const coverage *coverage_of(const ep_state *state, const char *account)
{
    ep_sensors *all = state->sensors;
    if (!all->is_current || all->tick != state->tick) {
        start_afresh(all, state->tick);
    }
    if (all->last_account == NULL || strcmp(all->last_account, account) != 0) {
        known_account *known = ep_map_get(&all->coverage_by_account, account);
        if (known == NULL) {
            known = ep_arena_allocate(&all->arena, sizeof *known + strlen(account) + 1);
            known->coverage = find_coverage(state, account);
            memcpy(known->name, account, strlen(account) + 1);
            ep_map_add(&all->coverage_by_account, known->name, known);
        }
        all->last_account = known->name;
        all->last_coverage = &known->coverage;
    }
    return all->last_coverage;
}

static tree_span trees_in(const ep_sensors *all, const coverage *covered)
{
    return (tree_span){.items = covered->tree_count > 0 ? &all->trees.items[covered->first_tree] : NULL,
                       .count = covered->tree_count};
}

typedef struct detection {
    const ep_sensors *all;
    ep_place place;
    ep_signature signature;
} detection;

/// Places are exact, as a tree's positions are not when it spans the stars.
static bool detects(void *context, size_t index)
{
    const detection *sought = context;
    const sensor *own = &sought->all->sensors.items[index];
    return ep_is_detected(sought->signature, ep_length(ep_place_between(own->place, sought->place)), own->range);
}

static bool covers(const ep_state *state, const coverage *covered, ep_place place, ep_signature signature)
{
    tree_span trees = trees_in(state->sensors, covered);
    ep_sensors *all = state->sensors;
    bool is_sensed = false;
    all->points.work = 0;
    for (size_t i = 0; i < trees.count && !is_sensed; i++) {
        ep_vec3 position = ep_place_between(all->sensors.items[trees.items[i].first].place, place);
        double span = ep_largest(position) + ep_largest(all->points.boxes.items[trees.items[i].root].half);
        ep_range_query query = {.position = position,
                                .scale = signature.strength,
                                .margin = signature.extent + ROUNDING * span,
                                .test = detects,
                                .context = &(detection){.all = all, .place = place, .signature = signature}};
        is_sensed = ep_point_tree_any(&all->points, trees.items[i].root, &query);
    }
    // A sensor or a tree that is passed over takes a fraction of a visit.
    state->universe->visits += (all->points.work + trees.count) / 8;
    return is_sensed;
}

bool ep_senses_at(const ep_state *state, const char *account, ep_place place, ep_signature signature)
{
    return covers(state, coverage_of(state, account), place, signature);
}

bool ep_senses(const ep_state *state, const char *account, const ep_entity *entity)
{
    // Most commands name only the account's own, and then its sensors need not be found.
    if (entity->cold->owner != NULL && strcmp(entity->cold->owner, account) == 0) {
        return true;
    }
    const coverage *covered = coverage_of(state, account);
    while (ep_host_of(entity->course.frame) != NULL) {
        entity = ep_host_of(entity->course.frame);
    }
    sighting *target = sighting_of(state, entity);
    if (target->asker != covered) {
        target->asker = covered;
        target->is_sensed = covers(state, covered, target->place, target->signature);
    }
    return target->is_sensed;
}

static double strongest_signature(ep_sensors *all)
{
    if (all->strongest < 0) {
        all->strongest = 1;
        EP_EACH (def, &all->world->class_defs) {
            if (ep_class_signature(def) > all->strongest &&
                ep_model_of(ep_map_get(&all->world->classes, def->name))->instances.first != NULL) {
                all->strongest = ep_class_signature(def);
            }
        }
    }
    return all->strongest;
}

/// The radius, about the box's middle, of all that its sensors could sense.
static double radius_of(ep_sensors *all, const ep_point_box *box)
{
    double radius = ep_length(box->half) + box->range * strongest_signature(all);
    // The metre is for the rounding of a change of frame.
    return radius + 1 + ROUNDING * (radius + ep_largest(box->middle));
}

double ep_sensed_radius(const ep_state *state, const char *account, ep_place place)
{
    tree_span trees = trees_in(state->sensors, coverage_of(state, account));
    ep_sensors *all = state->sensors;
    double radius = 0;
    for (size_t i = 0; i < trees.count; i++) {
        const ep_point_box *box = &all->points.boxes.items[trees.items[i].root];
        ep_vec3 position = ep_place_between(all->sensors.items[trees.items[i].first].place, place);
        radius = ep_max(radius, (1 + ROUNDING) * ep_distance(position, box->middle) + radius_of(all, box));
    }
    return radius;
}

typedef struct coast_search {
    const ep_state *state;
    ep_frame *frame;
    ep_place origin; ///< Of the tree.
    ep_entities *found;
} coast_search;

static bool collect(void *context, ep_entity *entity)
{
    EP_PUSH((ep_entities *)context, entity);
    return false;
}

static void search_around(void *context, const ep_point_box *box)
{
    const coast_search *search = context;
    const ep_state *state = search->state;
    ep_frame stand_in = {.place = search->origin, .depth = 1};
    ep_vec3 centre = ep_reframe_position(box->middle, &stand_in, search->frame, ep_now(state));
    double radius = radius_of(state->sensors, box) + ROUNDING * ep_largest(centre);
    state->universe->visits += 8;
    ep_coast_index_any(&state->entities, state->universe, state->tick,
                       (ep_search){.frame = search->frame, .point = {.position = centre}, .radius = radius}, collect,
                       search->found);
}

static void drop_repeats(ep_entities *found)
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

void ep_find_sensed_coasts(const ep_state *state, const char *account, ep_frame *frame, ep_entities *found)
{
    // Testing this many coasts takes as long as searching around one sensor.
    enum {
        COASTS_A_SEARCH = 32
    };
    tree_span trees = trees_in(state->sensors, coverage_of(state, account));
    ep_sensors *all = state->sensors;
    size_t sensor_count = 0;
    for (size_t i = 0; i < trees.count; i++) {
        sensor_count += all->points.boxes.items[trees.items[i].root].count;
    }
    if (ep_occupants_of(frame)->coast_count <= COASTS_A_SEARCH * sensor_count) {
        EP_LIST_EACH (link, &ep_occupants_of(frame)->coasts) {
            EP_PUSH(found, ep_entity_of(link));
        }
        return;
    }
    for (size_t i = 0; i < trees.count; i++) {
        coast_search search = {
            .state = state, .frame = frame, .origin = all->sensors.items[trees.items[i].first].place, .found = found};
        ep_point_tree_cover(&all->points, trees.items[i].root, search_around, &search);
    }
    state->universe->visits += found->count / 4;
    drop_repeats(found);
}
