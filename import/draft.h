// The JSON of a class while it is being made, and the node that each piece of it came from.
#pragma once

#include "import/box.h"
#include "import/scene.h"

typedef struct ep_piece {
    cJSON *json;
    const ep_node *node;
} ep_piece;

typedef struct ep_draft {
    const ep_import_settings *settings;
    ep_node_list *model;
    cJSON *class, *interior; ///< A prop has no interior.
    EP_ARRAY(ep_piece) pieces;
    size_t triangles; ///< So far, with those of parts.
} ep_draft;

/// The member of `object`, which is first made by `create` if it is missing.
cJSON *ep_member(cJSON *object, const char *key, cJSON *(*create)(void));

/// Adds an empty object to the list `key` of `owner`, and returns it. `node` may be NULL.
cJSON *ep_draft_add(ep_draft *draft, cJSON *owner, const char *key, const ep_node *node);

/// Copies the members of `keys`, which may be NULL, over those of `object`. Objects are merged in turn.
void ep_merge_keys(cJSON *object, const cJSON *keys);

/// Puts the name of the node that made the value at the error's path, if one did, in front of it. It is false.
bool ep_draft_blame(const ep_draft *draft, ep_error *error);

// These round what they write, and leave out a position or a rotation that is zero.
void ep_write_pose(cJSON *object, ep_vec3 position, ep_quat orientation);
void ep_write_box(cJSON *object, ep_fitted_box box);
void ep_write_points(cJSON *object, const char *key, const ep_points *points);
