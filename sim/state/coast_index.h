// Finding what coasts near a point. A crowded frame gets a spatial index for that, which lasts a while.
//
// The index is derived, and only ever narrows a search, so no outcome depends on when it was made.
#pragma once

#include "sim/state/entity_table.h"
#include "sim/state/nearest.h"
#include "sim/universe/universe.h"

/// A proxy that moves in a straight line, from a tick before the present until `seconds` after it.
typedef struct ep_search {
    ep_frame *frame;
    ep_point point; ///< At present.
    double radius, seconds;
    bool is_repeated; ///< On every tick, so that even a few coasts are worth an index.
} ep_search;

/// Fills the empty `found`, in order of id, with at least all that coasts in the frame and that the proxy touches by
/// the tick that is returned. That is EP_NEVER if it found all that coasts there.
int64_t ep_coast_index_search(const ep_entity_table *entities, ep_universe *universe, int64_t now, ep_search search,
                              ep_entities *found);

typedef bool ep_entity_test(void *context, ep_entity *entity);

/// Whether any of the same passes a test. They are tried in no fixed order.
bool ep_coast_index_any(const ep_entity_table *entities, ep_universe *universe, int64_t now, ep_search search,
                        ep_entity_test *test, void *context);

/// At least as many as the proxy touches. It is far cheaper than finding them.
size_t ep_coast_index_estimate(ep_universe *universe, int64_t now, ep_search search);

/// Offers, by their distance from the search's point, all that coast in its frame and could be among the nearest.
void ep_coast_index_offer(const ep_entity_table *entities, ep_universe *universe, int64_t now, ep_search from,
                          ep_id except, ep_nearest *nearest);

/// Tells its frame's index, if there is one, that an entity has begun a new coast or grown.
void ep_coast_index_update(ep_entity *entity, ep_clock *clock, int64_t now);

/// Tells it that the entity's coast is over.
void ep_coast_index_erase(ep_entity *entity);

void ep_coast_index_drop(ep_universe *universe, ep_frame *frame);
/// Drops every coast index that has run out.
void ep_coast_indices_trim(ep_universe *universe, int64_t now);

/// The farthest that a coasting entity can go in `seconds` from `position`, which is on its course. May be infinite.
double ep_greatest_travel(const ep_entity *entity, ep_vec3 position, double seconds);

/// The farthest that gravity can take it from a straight line in that time.
double ep_greatest_bend(const ep_entity *entity, ep_vec3 position, double seconds);
