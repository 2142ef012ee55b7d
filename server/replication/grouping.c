#include "server/replication/grouping.h"

#include <math.h>
#include <string.h>

/// Metres from its middle within which a new group lies, unless its members' views are smaller. All of a group go at
/// the rate of its nearest, so their own rates should not be far apart.
static const double SPAN = 400;
static const double SPAN_OF_HULLS = 8000;
/// How many times that a member may stray before it is taken out. Each move costs a record with no baseline.
static const double MOST_STRAYING = 2;

/// Seconds that it takes to look at one history for a plan, and to move one client's ghost.
static const double COST_OF_LOOK = 0.03e-6;
static const double COST_OF_MOVE = 0.04e-6;
/// Of the server's time, for planning, and the least seconds between plans.
static const double PLANNING_SHARE = 0.0005;
static const double SHORTEST_INTERVAL = 0.5;
/// Seconds of moving in one batch.
static const double MOVING_BUDGET = 0.001;

typedef struct planner {
    ep_replicator *replicator;
    const ep_world *world;
    size_t least_holders, least_members;
    ep_history_list strays; ///< They are alone, or have to leave their groups.
    ep_point_trees tree;
} planner;

static double span_of(const ep_entity_history *history)
{
    return ep_min(history->reach / 2, history->is_hull ? SPAN_OF_HULLS : SPAN);
}

static ep_vec3 position_of(const planner *job, const ep_entity_history *history)
{
    if (history->record.motion != EP_MOTION_COASTING) {
        return history->record.pose.position;
    }
    double seconds = (double)(ep_world_tick(job->world) - history->record.tick) / ep_world_tick_hz(job->world);
    return ep_record_pose(&history->record, history->gm, seconds).position;
}

/// The members that still belong together.
static ep_members close_members(const planner *job, const ep_group *group)
{
    ep_members alive = group->present & (ep_members)~group->gone;
    ep_members close = 0;
    ep_vec3 positions[EP_GROUP_SIZE];
    ep_vec3 sum = EP_ZERO;
    double span = 0;
    EP_EACH_PLACE (place, alive) {
        const ep_entity_history *history = group->members[place];
        if (strcmp(history->frame, group->members[__builtin_ctz(alive)]->frame) == 0) {
            close |= ep_member_at(place);
            positions[place] = position_of(job, history);
            sum = ep_add(sum, positions[place]);
            span = ep_max(span, span_of(history));
        }
    }
    ep_vec3 middle = ep_scale(sum, 1 / ep_max(__builtin_popcount(close), 1));
    EP_EACH_PLACE (place, close) {
        if (ep_distance(positions[place], middle) > MOST_STRAYING * span) {
            close &= (ep_members)~ep_member_at(place);
        }
    }
    return (size_t)__builtin_popcount(close) > job->least_members / 2 ? close : 0;
}

/// What coasts seldom stays near anything, and is sent only once.
static bool may_join(const planner *job, const ep_entity_history *history)
{
    return history->holders >= job->least_holders && !history->is_gone && history->record.motion != EP_MOTION_COASTING;
}

static void plan_alone(const planner *job, const ep_entity_history *history)
{
    if (history->group->is_shared) {
        EP_PUSH(&job->replicator->planned_groups, (ep_planned_group){.count = 1, .ids = {history->id}});
    }
}

static void review_group(planner *job, const ep_group *group)
{
    EP_EACH_PLACE (place, group->present & (ep_members) ~(close_members(job, group) | group->gone)) {
        if (may_join(job, group->members[place])) {
            EP_PUSH(&job->strays, group->members[place]);
        } else {
            plan_alone(job, group->members[place]);
        }
    }
}

static void find_strays(planner *job)
{
    const ep_history_table *histories = &job->replicator->histories;
    for (size_t i = 0; i < histories->place_count; i++) {
        ep_entity_history *history = histories->places[i].history;
        if (history == NULL) {
            continue;
        }
        if (may_join(job, history) && !history->group->is_shared) {
            EP_PUSH(&job->strays, history);
        } else if (history->group->is_shared && history->place == __builtin_ctz(history->group->present)) {
            review_group(job, history->group);
        }
    }
}

static void plan_box(planner *job, size_t index)
{
    const ep_point_box *box = &job->tree.boxes.items[index];
    const ep_tree_point *points = &job->tree.points.items[box->first];
    if (box->count >= job->least_members && box->count <= EP_GROUP_SIZE && ep_length(box->half) <= box->range) {
        ep_planned_group planned = {.count = box->count};
        for (size_t i = 0; i < box->count; i++) {
            planned.ids[i] = job->strays.items[points[i].index]->id;
        }
        EP_PUSH(&job->replicator->planned_groups, planned);
    } else if (box->parts != 0) {
        plan_box(job, box->parts);
        plan_box(job, box->parts + 1);
    } else {
        for (size_t i = 0; i < box->count; i++) {
            plan_alone(job, job->strays.items[points[i].index]);
        }
    }
}

static int compare_frames(const void *left, const void *right)
{
    const ep_entity_history *a = *(ep_entity_history *const *)left;
    const ep_entity_history *b = *(ep_entity_history *const *)right;
    int order = strcmp(a->frame, b->frame);
    return order != 0 ? order : EP_ORDER(a->id, b->id);
}

static void plan_groups(ep_replicator *replicator, const ep_world *world)
{
    size_t crowd = ep_crowd_size(replicator);
    planner job = {.replicator = replicator,
                   .world = world,
                   .least_holders = (crowd + 3) / 4,
                   .least_members = crowd < EP_CROWD ? 2 : EP_GROUP_SIZE / 2};
    find_strays(&job);
    EP_SORT(&job.strays, compare_frames);
    for (size_t i = 0; i < job.strays.count; i++) {
        const ep_entity_history *history = job.strays.items[i];
        EP_PUSH(&job.tree.points,
                (ep_tree_point){.position = history->record.pose.position, .range = span_of(history), .index = i});
        if (i + 1 == job.strays.count || strcmp(job.strays.items[i + 1]->frame, history->frame) != 0) {
            plan_box(&job, ep_point_tree_build(&job.tree, 0));
            ep_point_trees_clear(&job.tree);
        }
    }
    free(job.strays.items);
    ep_point_trees_free(&job.tree);
}

static void make_group(const ep_context *context, ep_replicator *replicator, const ep_planned_group *planned)
{
    ep_history_table *histories = &replicator->histories;
    ep_entity_history *members[EP_GROUP_SIZE];
    unsigned count = 0;
    for (size_t i = 0; i < planned->count; i++) {
        members[count] = ep_history_find(histories, planned->ids[i]);
        count += members[count] != NULL && members[count]->changed_at != 0;
    }
    if (count == 0) {
        return;
    }
    ep_group *group = ep_group_create(count);
    EP_EACH (session, &context->sessions) {
        ep_client_state *client_state = *session != NULL ? (*session)->client_state : NULL;
        for (unsigned place = 0; client_state != NULL && place < count; place++) {
            ep_ghost ghost = ep_ghost_of(&client_state->recipient, members[place]);
            if (ghost.history != NULL) {
                ep_ghost_move(&client_state->recipient, ghost, group, place, histories->batch);
            }
        }
    }
    for (unsigned place = 0; place < count; place++) {
        ep_history_regroup(members[place], group);
    }
}

void ep_mend_groups(ep_context *context, ep_replicator *replicator)
{
    if (replicator->planned_groups.count == 0 && context->now >= replicator->planning_due) {
        plan_groups(replicator, context->world);
        double cost = COST_OF_LOOK * (double)replicator->histories.count;
        replicator->planning_due = context->now + ep_max(cost / PLANNING_SHARE, SHORTEST_INTERVAL);
    }
    size_t made = 0;
    for (double spent = 0; made < replicator->planned_groups.count && spent < MOVING_BUDGET; made++) {
        const ep_planned_group *planned = &replicator->planned_groups.items[made];
        make_group(context, replicator, planned);
        spent += COST_OF_MOVE * (double)(planned->count * replicator->client_count);
    }
    EP_DROP_FIRST(&replicator->planned_groups, made);
    for (size_t i = 0; made > 0 && i < replicator->surveys.count; i++) {
        ep_survey_refresh(replicator->surveys.items[i], &replicator->histories);
    }
}
