// The watches that listen for events, indexed by frame and by place, so that an event finds its own without the rest.
#pragma once

#include "server/session/session.h"
#include "sim/query/witness.h"
#include "sim/state/moving_bvh.h"

/// A watch, with what is asked of it for every event.
typedef struct ep_listener {
    ep_session *session;
    const ep_watch *watch; ///< NULL for a connection as a whole.
    size_t number;         ///< The session's.
    const char *account;   ///< NULL for an admin.
    ep_id entity;
    uint64_t kinds;
    double range;         ///< Of shots and hits, and of all else if it `searches`. It may be infinite.
    double budget;        ///< The greatest of its connection's.
    bool searches;        ///< It is in no table of frames, and looks for every kind of event around its place.
    uint64_t last_search; ///< For whoever must find it only once.
} ep_listener;

typedef enum ep_audience_table {
    EP_BY_WATCHED_ENTITY,
    EP_BY_WATCHING_ACCOUNT,
    EP_BY_CONNECTED_ACCOUNT, ///< Connections, whether they watch or not. The key "" has them all.
    EP_BY_ADMIN,             ///< Admins' watches, under the key "".
    EP_BY_FRAME_OR_CABINS,   ///< Those that take in this frame, and the cabins of the hulls in it.
    EP_BY_FRAME_ALONE,
    EP_BY_FRAME_OR_BELOW,
    EP_AUDIENCE_TABLE_COUNT,
} ep_audience_table;

typedef struct ep_listener_list {
    ep_listener **items;
    size_t count, capacity;
} ep_listener_list;

/// Empty when zeroed. It points into the sessions, so it must be updated before each use.
typedef struct ep_audience {
    bool is_current;
    uint64_t watch_changes, generation; ///< The context's, when it was made.
    EP_ARRAY(ep_listener) listeners;
    ep_map tables[EP_AUDIENCE_TABLE_COUNT];
    ep_arena arena;             ///< Holds their keys and their lists.
    ep_listener_list unbounded; ///< Those whose range is infinite.
    bool has_searchers;

    // The others, by where they are and how they move.
    ep_moving_bvh places;
    bool has_places;
    int64_t placed_at;
    ep_place origin;
    uint64_t searches;
} ep_audience;

/// Notes that an event may have taken a watch to another place, or another body.
void ep_audience_heed(ep_audience *audience, const ep_located_event *located);

/// Makes it again if it is out of date, and returns how many listeners that went through.
size_t ep_audience_update(ep_audience *audience, ep_context *context);

/// Never NULL.
const ep_listener_list *ep_audience_find(const ep_audience *audience, ep_audience_table table, const char *key);

/// Appends to `found` at least all whose range is finite and reaches a ball, unless they were found since `searches`
/// last rose.
void ep_audience_find_near(ep_audience *audience, const ep_state *state, ep_place centre, double radius,
                           ep_listener_list *found);

void ep_audience_free(ep_audience *audience);
