// The commands that a node of a cluster gives its own world. They are journalled like any other, so a node's save
// replays alone. No client and no script can give one.
#pragma once

#include "epicycle/world.h"
#include "sim/base/schema.h"

typedef enum ep_node_method {
    EP_NODE_JOIN,           ///< Become `node` of `cluster`, with a `block` of ids.
    EP_NODE_ASSIGN,         ///< `node` hosts `region` from now on.
    EP_NODE_DEPART,         ///< Send `node` all that is in its regions.
    EP_NODE_RECEIVE,        ///< Take the `letter` with this `seq` from `node`, if it is the next.
    EP_NODE_ACKNOWLEDGE,    ///< `node` has stored the letters up to `seq`.
    EP_NODE_ANNOUNCE,       ///< Send `node` a notice.
    EP_NODE_REFER,          ///< `account` is to play on `node`.
    EP_NODE_PASS_ADDRESSES, ///< Send `node` all forwarding addresses.
    EP_NODE_PASS_REGISTER,  ///< `node` is to know where every player is, in place of this one.
    EP_NODE_METHOD_COUNT,
} ep_node_method;

/// Something that has been done on one node, and is to be done on all. The simulation only carries it.
typedef struct ep_notice {
    const char *method, *params;
} ep_notice;

typedef struct ep_node_command {
    ep_node_method method;
    const char *node, *cluster, *region, *account, *letter;
    ep_id seq, block;
    bool is_founder; ///< It keeps the entities and timers that every node starts with. The others drop theirs.
    ep_notice notice;
} ep_node_command;

/// As the journal has them.
extern const char *const ep_node_method_names[EP_NODE_METHOD_COUNT];
/// All of a command but its method.
extern const ep_schema ep_node_command_schema;

/// One that fails changes nothing. A letter from a later tick fails with EP_TOO_SOON. If a letter brings a notice that
/// the caller is to act on, its text is put in `arena`.
bool ep_world_apply_node_command(ep_world *world, const ep_node_command *command, ep_notice *due, ep_arena *arena,
                                 ep_error *error);
