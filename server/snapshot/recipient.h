// All that an encoder reads and writes of one client. It is lent to a worker for the length of a batch.
#pragma once

#include "server/snapshot/lap.h"
#include "sim/base/map.h"

/// Up to so many are sent in every pass, before the rest.
#define EP_NEAREST 28
/// There is room for a few more, which are large on screen.
#define EP_NEAR_SETS 2

typedef struct ep_client_frame {
    uint32_t index;
    char id[];
} ep_client_frame;

/// Every id is below 2^53.
#define EP_NEWCOMER_IDS (((uint64_t)1 << 54) - 1)

/// An entity that is in view, and that the client has not been told of.
typedef struct ep_newcomer {
    uint64_t id : 54;
    uint64_t is_near : 1;
    uint64_t is_large : 1;
    uint64_t period : 8;
} ep_newcomer;

typedef EP_ARRAY(ep_newcomer) ep_newcomers;
typedef EP_ARRAY(ep_id) ep_entity_ids;

/// An entity that has gone out of view. It may have come back since.
typedef struct ep_leaver {
    ep_id id;
    double since;
    bool is_checked; ///< The world's thread has seen that it may linger.
} ep_leaver;

/// Some of the nearest. They are like a group that is this client's alone.
typedef struct ep_near_set {
    ep_baselines baselines;
    ep_members held;
    ep_members large; ///< On screen.
    uint32_t handles[EP_GROUP_SIZE];
    ep_entity_history *members[EP_GROUP_SIZE];
} ep_near_set;

/// Empty when zeroed.
typedef struct ep_recipient {
    ep_subscriptions subscriptions;
    uint32_t held;       ///< Entities.
    uint32_t last_batch; ///< That it has had a pass in.
    ep_id watched;
    double byte_budget;           ///< That the next pass may use.
    double savings, most_savings; ///< Bytes that keep turns on time when a few passes take more than usual.
    double income;                ///< Bytes for a pass, smoothed.
    double bytes_for_near;        ///< That a pass takes for one of the nearest, smoothed.
    double near_bytes;            ///< That the last pass took for them, with the heads of its packets.
    double cost;                  ///< Estimated seconds of work that have not been charged yet.
    uint64_t last_sequence;       ///< Of the datagrams of the last pass.
    ep_lap lap;
    ep_entity_ids entered;                  ///< Those that are to get a record in the next pass, out of turn.
    ep_entity_ids flagged;                  ///< Those that the world's thread has to look at.
    ep_newcomers near_newcomers, newcomers; ///< Nearest first.
    bool has_fresh_newcomers;               ///< None has entered since the search that found them.
    EP_ARRAY(ep_leaver) leavers;
    double reach, nearest_reach; ///< How far the last search of each kind had to look, or 0 if that was everywhere.
    ep_map frames_by_id;
    ep_link_state link;
    ep_near_set near[EP_NEAR_SETS];
} ep_recipient;

/// Visits a pointer to each of a client's sets of the nearest.
#define EP_EACH_NEAR_SET(set, recipient)                                                                               \
    for (__typeof__((recipient)->near + 0)(set) = (recipient)->near; (set) < (recipient)->near + EP_NEAR_SETS; (set)++)

static inline size_t ep_near_count(const ep_recipient *recipient)
{
    size_t count = 0;
    EP_EACH_NEAR_SET (set, recipient) {
        count += (size_t)__builtin_popcount(set->held);
    }
    return count;
}
