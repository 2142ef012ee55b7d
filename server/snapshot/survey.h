// A survey: one search of the world, from which all the clients of a crowd pick what is nearest to each of them.
//
// It has only what is outdoors, where all who have no sensors see the same. Once it is made it is only read.
#pragma once

#include "sim/base/keyed_sort.h"
#include "sim/query/view.h"
#include "sim/state/point_tree.h"

typedef struct ep_survey {
    uint64_t scope; ///< As `ep_world_scope_key` gives it.
    double made_at;
    double reach;   ///< From its origin, within which it has everything. It may be infinite.
    size_t company; ///< How many of its members are being watched from.
    EP_ARRAY(ep_seen) members;
    EP_ARRAY(ep_vec3) positions;
    EP_ARRAY(uint32_t) places; ///< A hash table by id, of indices plus one.
    EP_ARRAY(ep_id) cabins;    ///< The members that have anything aboard.
    ep_point_trees tree;
} ep_survey;

/// Indexes the members and their positions, of which there is at least one.
void ep_survey_index(ep_survey *survey);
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
    EP_ARRAY(ep_seen) seen;
} ep_pick_room;

/// Leaves the nearest `count` in `room->seen`, nearest first. It is quicker if they lie within `guess`, unless that is
/// 0. False if it found fewer, and the survey does not reach far enough to be sure that there are no more.
bool ep_survey_pick(const ep_pick_order *order, size_t count, double guess, ep_pick_room *room);

void ep_pick_room_free(ep_pick_room *room);
