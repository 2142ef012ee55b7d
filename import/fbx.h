// An FBX file's units, axes and custom properties.
#pragma once

#include "import/geometry.h"
#include "import/source.h"

/// From the file's units and axes to metres, with +Y up.
bool ep_fbx_transform(const struct aiScene *scene, ep_affine *transform, ep_error *error);

/// The text of a node's "epicycle" property, or NULL.
const char *ep_fbx_property(const struct aiNode *node);

/// Whether Assimp made the node to hold one step of another's transform. It then has the other's name in its own.
static inline bool ep_fbx_is_pivot(const struct aiNode *node)
{
    return strstr(node->mName.data, "$AssimpFbx$") != NULL;
}
