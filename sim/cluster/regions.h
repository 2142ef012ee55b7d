// Regions: which node hosts each frame, and which entities are in frames that this one does not.
//
// A region is a system or a body, with all that is below it and is no region of its own.
#pragma once

#include "sim/cluster/ledger.h"

/// The region of all that is in no other. The node that hosts it is the cluster's home.
#define EP_HOME_REGION "universe"

/// The id of the region that a star's or a body's name or id stands for. It blames `key` if there is none.
bool ep_find_region(ep_world *world, const char *reference, const char *key, char id[EP_FRAME_ID_SIZE],
                    ep_error *error);
/// The node that hosts a frame, or NULL while none does.
const char *ep_host_node(const ep_world *world, const ep_frame *frame);
/// NULL while there is none.
const char *ep_home_node(const ep_world *world);
/// Whether `node` is the name of another node than this one. It may be NULL.
bool ep_is_other_node(const ep_world *world, const char *node);

typedef EP_ARRAY(const char *) ep_node_names;

/// Appends the other nodes that host a frame in which this world has an entity, in no order. It looks only at stars and
/// bodies.
void ep_list_destinations(const ep_world *world, ep_node_names *nodes);
/// Appends the entities, aboard nothing, that are in frames of that node, in no order.
void ep_list_emigrants(const ep_world *world, const char *node, ep_entities *emigrants);
