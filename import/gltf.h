// A glTF file's own JSON. Assimp keeps only some of its extras, and says little about its faults.
#pragma once

#include "import/settings.h"

/// The JSON, for the caller to delete, or NULL.
cJSON *ep_gltf_parse(const ep_bytes *bytes, bool is_binary, ep_error *error);

/// Refuses another version, compressed meshes, missing or huge buffers, and nodes that make no tree.
bool ep_gltf_check(const cJSON *gltf, const char *path, ep_error *error);

typedef EP_ARRAY(const cJSON *) ep_gltf_nodes;

/// All the nodes by their index, for the caller to free.
ep_gltf_nodes ep_gltf_list_nodes(const cJSON *gltf);

/// The scene that is shown, or NULL.
const cJSON *ep_gltf_scene(const cJSON *gltf);

/// The "epicycle" among the extras of a node or a scene, or NULL.
static inline const cJSON *ep_gltf_property(const cJSON *owner)
{
    return ep_json_get(ep_json_get(owner, "extras"), "epicycle");
}
