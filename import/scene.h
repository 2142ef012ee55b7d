// A model as a list of nodes in the class's axes and in metres, whatever its format was.
#pragma once

#include "import/geometry.h"
#include "import/naming.h"
#include "import/source.h"

typedef struct ep_node {
    const char *label; ///< Its name in the file.
    ep_tag tag;
    const struct ep_node *owner; ///< The nearest part, door or stop that it is inside, or NULL.
    ep_affine transform;
    ep_vec3 position; ///< With `orientation`, the transform without its scale, shear or mirror.
    ep_quat orientation;
    ep_points corners; ///< Three for each triangle of its meshes.
} ep_node;

/// Empty when zeroed.
typedef struct ep_node_list {
    EP_ARRAY(ep_node *) nodes; ///< Parents come first. What is ignored is not here.
    cJSON *keys;               ///< The class's, from the glTF scene's extras. It may be NULL.
    ep_vec3 offset;            ///< Where the file's origin is.
    ep_arena arena;
} ep_node_list;

/// Free it even if this fails.
bool ep_read_model(const ep_model_file *file, const ep_import_settings *settings, ep_node_list *model, ep_error *error);
void ep_node_list_free(ep_node_list *model);

/// Whether its meshes belong to the thing itself, and do not just stand for a place or a region.
bool ep_node_is_matter(const ep_node *node);

/// The bounds of all such meshes.
ep_range ep_matter_range(const ep_node_list *model);

/// Moves all of it, which may be done once.
void ep_move_model(ep_node_list *model, ep_vec3 offset);

/// Puts the node's name in front of the error. It is false.
bool ep_blame_node(const char *label, ep_error *error);
