// What a node's name and properties say that it is.
#pragma once

#include "import/settings.h"

typedef enum ep_node_role {
    EP_NODE_SHAPE, ///< An ordinary mesh, or a group.
    EP_NODE_IGNORED,
    EP_NODE_CLASS,
    EP_NODE_SEAT,
    EP_NODE_PILOT,
    EP_NODE_SPAWN,
    EP_NODE_BERTH,
    EP_NODE_PORT,
    EP_NODE_DOOR,
    EP_NODE_OPEN,
    EP_NODE_PART,
    EP_NODE_STOP,
    EP_NODE_ZONE,
    EP_NODE_VOLUME,
    EP_NODE_SOCKET
} ep_node_role;

typedef struct ep_tag {
    ep_node_role role;
    ep_collision collision;
    const char *name; ///< Without its prefix, its suffixes and the number of its copy.
    const char *copy; ///< The "001" of Blender's "Seat.001", or empty.
    bool is_sphere;
    cJSON *keys; ///< The properties that are left for what the node becomes. Its owner deletes it. It may be NULL.
} ep_tag;

/// Reads a node's "epicycle" property, which is an object or the text of one, as an object for the caller to delete.
bool ep_read_property(const cJSON *property, cJSON **keys, ep_error *error);

/// `property` may be NULL. The tag's text is in `arena`. Its keys are the caller's even if this fails.
bool ep_read_tag(const char *label, const cJSON *property, ep_tag *tag, ep_arena *arena, ep_error *error);
