// A survey: one search of the world, from which all the clients of a crowd pick what is nearest to each of them.
//
// It has only what is outdoors, where all who have no sensors see the same. Once it is made it is only read.
#pragma once

#include "server/snapshot/finding.h"
#include "server/snapshot/history_table.h"
#include "sim/base/keyed_sort.h"
#include "sim/state/point_tree.h"

/// Those that a search found which are being watched from.
typedef struct ep_company {
    size_t count;
    size_t ranks; ///< They are among the nearest so many.
} ep_company;

typedef struct ep_survey {
    uint64_t scope; ///< As `ep_world_scope_key` gives it.
    double made_at;
    double reach; ///< From its origin, within which it has everything. It may be infinite.
    ep_company company;
    ep_finding_list members; ///< It keeps their histories.
    EP_ARRAY(ep_vec3) positions;
    EP_ARRAY(uint32_t) places; ///< A hash table by id, of indices plus one.
    EP_ARRAY(ep_id) cabins;    ///< The members that have anything aboard.
    ep_point_trees tree;
} ep_survey;

/// Takes in what was seen, of which there is at least one, and whose `positions` have been filled in.
void ep_survey_fill(ep_survey *survey, const ep_seen *seen, size_t count, ep_history_table *histories);
/// For when any of its members may have changed groups.
void ep_survey_refresh(ep_survey *survey, const ep_history_table *histories);
/// Keeps its memory.
void ep_survey_clear(ep_survey *survey, ep_history_table *histories);
/// NULL if the entity is no member.
const ep_vec3 *ep_survey_position(const ep_survey *survey, ep_id id);
void ep_survey_free(ep_survey *survey);

/// What one client is to pick.
typedef struct ep_pick_order {
    const ep_survey *survey;
    ep_vec3 eye;
    ep_id cabin;  ///< The host of the viewer's, or 0.
    size_t limit; ///< The watch's.
    bool is_nearest_only;
    const ep_seen *aboard; ///< What it sees in cabins.
    size_t aboard_count;
    bool has_all_cabins; ///< Otherwise that is only from the nearest hulls.
} ep_pick_order;

/// Empty when zeroed.
typedef struct ep_pick_room {
    ep_keyed_list ranking;
    ep_finding_list found;
} ep_pick_room;

/// Leaves the nearest `count` in `room->found`, in the order that `ep_findings` needs. It is quicker if they lie within
/// `guess`, unless that is 0. False if it found fewer, and the survey does not reach far enough to be sure that there
/// are no more.
bool ep_survey_pick(const ep_pick_order *order, const ep_history_table *histories, size_t count, double guess,
                    ep_pick_room *room);
void ep_pick_room_free(ep_pick_room *room);
