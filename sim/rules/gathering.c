#include "sim/rules/gathering.h"

#include "sim/base/hash.h"
#include "sim/rules/safe_time.h"
#include "sim/state/coast_index.h"
#include "sim/state/kepler_batch.h"

enum {
    FEW_REGIONS = 8,
    FEW_COASTS = 32,
    /// Locating so many coasts costs about as much as one search of their index.
    COASTS_A_REGION = 8,
    MERGING_SLOTS = 1024,
    SMALLEST_CELL = 1024
};

/// Metres from a surface frame's origin beyond which none of it is, with the largest structure at its edge.
static const double SURFACE_REACH = 9400;
/// Metres by which a hull can stick out of its sphere.
static const double SPHERE_OVERHANG = 2e4;
/// Metres per second. A coast index looks back one tick, and for a longer span nothing faster is sure to be found.
static const double FASTEST_PASS = 2e4;

/// The search of one sphere, which may be a neighbour of the set's own.
typedef struct sweep {
    ep_hitboxes *set;
    ep_frame *frame;
    ep_balls *regions;
    bool is_choosy, is_merged;
    bool is_whole;          ///< It takes every member.
    double lowest, highest; ///< The distances from the frame's origin that the regions span.
} sweep;

static double reach_of(const ep_ball *region, double span)
{
    return region->radius + 2 * ep_largest(region->velocity) * span;
}

static size_t slot_of(ep_vec3 position, double cell)
{
    // It need only spread them, so a cell that is too far out to count does no harm.
    ep_vec3 at = ep_scale(position, 1 / cell);
    at = ep_largest(at) < 0x1p62 ? at : EP_ZERO;
    uint64_t hash = ep_hash_mix(ep_hash_mix((uint64_t)(int64_t)at.x, (uint64_t)(int64_t)at.y), (uint64_t)(int64_t)at.z);
    return (size_t)(hash % MERGING_SLOTS);
}

/// A crowd's regions overlap, and searching each would cost the square of its size.
static void merge_regions(sweep *job)
{
    ep_balls *regions = job->regions;
    if (job->is_merged || regions->count <= FEW_REGIONS) {
        return;
    }
    double cell = SMALLEST_CELL;
    EP_EACH (region, regions) {
        cell = ep_max(cell, region->radius);
    }
    uint32_t slots[MERGING_SLOTS] = {0};
    size_t kept = 0;
    EP_EACH (region, regions) {
        uint32_t *slot = &slots[slot_of(region->position, cell)];
        ep_ball *known = &regions->items[*slot > 0 ? *slot - 1 : 0];
        double apart = ep_distance(known->position, region->position) +
                       ep_distance(known->velocity, region->velocity) * job->set->forest.span;
        if (*slot > 0 && apart < 2 * cell) {
            known->radius = ep_max(known->radius, apart + region->radius);
        } else {
            regions->items[kept++] = *region;
            *slot = (uint32_t)kept;
        }
    }
    regions->count = kept;
    job->is_merged = true;
}

static void index_regions(sweep *job)
{
    ep_ball_forest *tree = &job->set->region_tree;
    merge_regions(job);
    ep_forest_restart(tree, job->set->forest.span);
    EP_EACH (region, job->regions) {
        EP_PUSH(&tree->balls, *region);
    }
    ep_forest_add_tree(tree, 0);
}

static bool is_wanted(const sweep *job, const ep_ball *ball)
{
    ep_hitboxes *set = job->set;
    double span = set->forest.span;
    ep_timed_line track = {
        .start = ep_add_scaled(ball->position, ball->velocity, -span), .end = ball->position, .start_ago = span};
    set->overlaps.count = 0;
    // The metre is for rounding.
    ep_forest_search(&set->region_tree, 0, &track, ball->radius + 1, &set->overlaps);
    return set->overlaps.count > 0;
}

EP_INLINE void offer(const sweep *job, const ep_entity *entity, ep_point point)
{
    ep_hitboxes *set = job->set;
    ep_ball ball = ep_ball_around(entity, point, set->forest.span);
    set->state->universe->visits++;
    if (job->is_choosy && !is_wanted(job, &ball)) {
        return;
    }
    if (job->frame != set->sphere) {
        ep_pose pose = ep_reframe(ep_pose_of((ep_point){.position = ball.position, .velocity = ball.velocity}),
                                  job->frame, set->sphere, ep_now(set->state));
        ball.position = pose.position;
        ball.velocity = pose.velocity;
    }
    ep_add_hitbox(set, entity, EP_NO_HITBOX, ball);
}

static bool collect(void *context, ep_entity *entity)
{
    EP_PUSH((ep_entities *)context, entity);
    return false;
}

bool ep_is_worth_gathering_whole(const ep_frame *sphere, size_t regions)
{
    return ep_occupants_of(sphere)->coast_count <= FEW_COASTS + COASTS_A_REGION * regions;
}

/// Leaves the candidates in the set's room, where a repeat follows its first.
static void list_coasts(sweep *job)
{
    ep_hitboxes *set = job->set;
    const ep_state *state = set->state;
    const ep_occupants *occupants = ep_occupants_of(job->frame);
    set->entities.count = 0;
    if (job->is_whole || ep_is_worth_gathering_whole(job->frame, job->regions->count)) {
        EP_LIST_EACH (link, &occupants->coasts) {
            EP_PUSH(&set->entities, ep_entity_of(link));
        }
        return;
    }
    merge_regions(job);
    double margin = EP_MOST_OVERHANG + 1 + FASTEST_PASS * ep_max(set->forest.span - 1.0 / ep_state_hz(state), 0);
    EP_EACH (region, job->regions) {
        ep_search around = {.frame = job->frame,
                            .point = {.position = region->position, .velocity = region->velocity},
                            .radius = region->radius + margin};
        ep_coast_index_any(&state->entities, state->universe, state->tick, around, collect, &set->entities);
    }
    ep_sort_by_id(&set->entities);
}

static void offer_coasts(sweep *job)
{
    const ep_entities *coasts = &job->set->entities;
    ep_kepler_batch some = {.clock = ep_state_clock(job->set->state), .now = job->set->tick};
    list_coasts(job);
    for (size_t i = 0; i < coasts->count; i++) {
        if (i == 0 || coasts->items[i] != coasts->items[i - 1]) {
            some.entities[some.count++] = coasts->items[i];
        }
        size_t located =
            some.count == EP_KEPLER_BATCH || (some.count > 0 && i + 1 == coasts->count) ? ep_locate(&some) : 0;
        for (size_t j = 0; j < located; j++) {
            offer(job, some.entities[j], some.points[j]);
        }
    }
}

static bool may_reach_ground(const ep_body *body, double lowest)
{
    return body->parent != NULL && lowest <= body->def->radius + body->terrain.highest + SURFACE_REACH;
}

/// Adds the body's ground, and lists its surface frames that are near.
static void look_at_ground(sweep *job, ep_body *body)
{
    ep_hitboxes *set = job->set;
    const ep_state *state = set->state;
    double top = body->def->radius + body->terrain.highest;
    if (!may_reach_ground(body, job->lowest)) {
        return;
    }
    ep_nearby_ground ground = {.is_own = job->frame == set->sphere,
                               .pose = ep_reframe(EP_REST_POSE, &body->fixed, set->sphere, ep_now(state))};
    memcpy(ground.body, body->inertial.id, sizeof ground.body);
    EP_PUSH(&set->grounds, ground);
    if (body->fixed.population == 0) {
        return;
    }
    ep_quat axes = ep_frame_pose(&body->fixed, ep_now(state)).orientation;
    double margin = SURFACE_REACH + fabs(ep_body_spin(body)) * top * set->forest.span;
    ep_balls *low = &set->low_regions;
    low->count = 0;
    EP_EACH (region, job->regions) {
        double ceiling = top + reach_of(region, set->forest.span) + margin;
        if (ep_dot(region->position, region->position) <= ceiling * ceiling) {
            EP_PUSH(low, *region);
        }
    }
    merge_regions(&(sweep){.set = set, .regions = low, .is_merged = job->is_merged});
    EP_EACH (region, low) {
        double reach = reach_of(region, set->forest.span) + margin;
        ep_find_surfaces(&state->universe->surface_index, &body->fixed, ep_unrotate(axes, region->position), reach,
                         &set->found_surfaces);
        EP_EACH (surface, &set->found_surfaces) {
            EP_PUSH(&set->surfaces, *surface);
        }
    }
}

static void search_sphere(sweep *job, const ep_frame *came_from);

/// Searches another sphere for the regions that come within `radius` of its origin.
static void search_neighbour(const sweep *job, ep_frame *frame, double radius, const ep_frame *came_from)
{
    ep_pose shift = ep_reframe(EP_REST_POSE, job->frame, frame, ep_now(job->set->state));
    ep_balls regions = {0};
    EP_EACH (region, job->regions) {
        ep_pose pose = ep_pose_to_parent(
            shift, ep_pose_of((ep_point){.position = region->position, .velocity = region->velocity}));
        // Spheres can be so far apart that their coordinates are coarse.
        ep_ball moved = {.position = pose.position,
                         .velocity = pose.velocity,
                         .radius = region->radius + 1e-14 * (ep_largest(shift.position) + ep_largest(pose.position))};
        if (ep_length(moved.position) <= radius + reach_of(&moved, job->set->forest.span) + SPHERE_OVERHANG) {
            EP_PUSH(&regions, moved);
        }
    }
    if (regions.count > 0) {
        search_sphere(&(sweep){.set = job->set, .frame = frame, .regions = &regions, .is_choosy = true}, came_from);
    }
    free(regions.items);
}

static bool may_reach_child(const ep_body *child, double lowest, double highest)
{
    double reach = EP_LEAVE_AT * child->sphere + SPHERE_OVERHANG;
    return highest + reach >= child->orbit.periapsis && lowest - reach <= ep_conic_apoapsis(&child->orbit);
}

/// Each frame is left a little beyond where it is entered, so two that are side by side can be in different ones.
static bool may_reach_parent(const ep_body *centre, double highest)
{
    return centre == NULL || highest + SPHERE_OVERHANG >= EP_ENTER_AT * centre->sphere;
}

bool ep_is_open_space(const ep_body *centre, double lowest, double highest)
{
    for (size_t i = 0; i < centre->def->body_count; i++) {
        if (may_reach_child(&centre->children[i], lowest, highest)) {
            return false;
        }
    }
    return !may_reach_ground(centre, lowest) && !may_reach_parent(centre, highest);
}

static void search_children(const sweep *job, const ep_body *centre, const ep_frame *came_from)
{
    for (size_t i = 0; i < centre->def->body_count; i++) {
        ep_body *child = &centre->children[i];
        if (&child->inertial != came_from && may_reach_child(child, job->lowest, job->highest)) {
            search_neighbour(job, &child->inertial, EP_LEAVE_AT * child->sphere, job->frame);
        }
    }
}

/// Between the stars, the neighbours are the other sectors and systems that have anything in them.
static void search_galaxy(const sweep *job)
{
    ep_frame *root = job->frame->parent;
    EP_LIST_EACH (link, &root->peopled) {
        ep_frame *other = EP_CONTAINER(link, ep_frame, among_peopled);
        const ep_body *star = ep_centre_of(other);
        double radius = star != NULL ? EP_LEAVE_AT * star->sphere : 2 * EP_SECTOR_EXIT;
        double distance = ep_length(ep_place_between(job->frame->place, other->place));
        if (other != job->frame && distance <= job->highest + radius + SPHERE_OVERHANG) {
            search_neighbour(job, other, radius, root);
        }
    }
}

static void search_sphere(sweep *job, const ep_frame *came_from)
{
    job->lowest = INFINITY;
    EP_EACH (region, job->regions) {
        double distance = ep_length(region->position);
        double reach = reach_of(region, job->set->forest.span);
        job->lowest = ep_min(job->lowest, distance - reach);
        job->highest = ep_max(job->highest, distance + reach);
    }
    if (job->is_choosy) {
        index_regions(job);
    }
    ep_entities members = ep_list_members(job->set, job->frame);
    EP_EACH (member, &members) {
        ep_prefetch_for_balls(&members, member);
        offer(job, *member, ep_point_at(job->set->state, *member, ep_now(job->set->state)));
    }
    offer_coasts(job);
    ep_body *centre = ep_centre_of(job->frame);
    if (centre != NULL) {
        look_at_ground(job, centre);
        search_children(job, centre, came_from);
    }
    if (came_from == job->frame->parent || !may_reach_parent(centre, job->highest)) {
        return;
    }
    if (job->frame->depth > 1) {
        search_neighbour(job, job->frame->parent, INFINITY, job->frame);
    } else {
        search_galaxy(job);
    }
}

static int compare_frames(const void *left, const void *right)
{
    return strcmp((*(ep_frame *const *)left)->id, (*(ep_frame *const *)right)->id);
}

/// Their members' trees are made first, so that their own balls can join those of the sphere.
static size_t add_surfaces(ep_hitboxes *set)
{
    size_t loose = set->forest.balls.count;
    ep_balls *made = &set->region_tree.balls;
    made->count = 0;
    EP_SORT(&set->surfaces, compare_frames);
    EP_EACH (surface, &set->surfaces) {
        if ((surface == set->surfaces.items || *surface != surface[-1]) && (*surface)->population > 0) {
            ep_ball ball = ep_add_surface(set, *surface);
            EP_PUSH(made, ball);
        }
    }
    if (made->count == 0) {
        return 0;
    }
    size_t first = set->forest.balls.count;
    for (size_t i = 0; i < loose + made->count; i++) {
        ep_ball ball = i < loose ? set->forest.balls.items[i] : made->items[i - loose];
        EP_PUSH(&set->forest.balls, ball);
    }
    return first;
}

static void gather(ep_hitboxes *set, sweep job)
{
    job.set = set;
    job.frame = set->sphere;
    job.regions = &set->regions;
    set->surfaces.count = 0;
    search_sphere(&job, NULL);
    set->root = ep_forest_add_tree(&set->forest, add_surfaces(set));
}

void ep_gather_hitboxes(ep_hitboxes *set, bool is_choosy)
{
    gather(set, (sweep){.is_choosy = is_choosy || set->regions.count <= FEW_REGIONS});
}

void ep_gather_whole_sphere(ep_hitboxes *set)
{
    gather(set, (sweep){.is_whole = true});
}
