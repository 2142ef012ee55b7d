// What the user asks of an import, and the limits on what it reads.
#pragma once

#include "proto/json/value.h"

enum {
    EP_MAX_MODEL_BYTES = 256 << 20,
    EP_MAX_GLTF_VALUES = 5000000,
    EP_MAX_MODEL_NODES = 100000,
    EP_MAX_MODEL_DEPTH = 256,
    /// With every copy of a mesh counted, whether it collides or not.
    EP_MAX_MODEL_TRIANGLES = 5000000,
    EP_MAX_FACE_CORNERS = 1024,
    EP_MAX_READING_SECONDS = 120,
    EP_MAX_READING_GIBIBYTES = 8
};

typedef enum ep_import_kind {
    EP_IMPORT_HULL,
    EP_IMPORT_STRUCTURE,
    EP_IMPORT_PROP
} ep_import_kind;

/// What a mesh is to contact.
typedef enum ep_collision {
    EP_COLLISION_MESH,
    EP_COLLISION_CONVEX,
    EP_COLLISION_BOX,
    EP_COLLISION_NONE,
    EP_COLLISION_UNMARKED
} ep_collision;

typedef struct ep_import_settings {
    const char *path, *name;
    ep_import_kind kind;
    double scale;
    bool is_scale_given; ///< Then the user has thought about units, and no size is suspect.
    ep_vec3 up, forward; ///< In the file's axes.
    bool centres;
    ep_collision unmarked; ///< What meshes with no mark become. Left unmarked, it depends on those beside them.
    cJSON *keys;           ///< Of the class, which win over all others. It may be NULL.
} ep_import_settings;
