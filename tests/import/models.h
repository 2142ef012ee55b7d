// Small models for the importer, written as text.
#pragma once

#include "tests/support/program.h"

/// A node that is a floor of 8 by 8 m, whose top is at Y = -1.9.
#define FLOOR "{'name': 'UBX_Floor', 'mesh': 0, 'translation': [0, -2, 0], 'scale': [4, 0.1, 4]}"

/// Writes model.gltf. `scene` is the members of its scene. Mesh 0 is the cube from -1 to 1. Mesh 1 is the triangle from
/// the origin to +X to +Y. Their material's texture is missing.
void write_gltf_scene(const char *scene, const char *nodes);

/// The same with every node at the top.
void write_gltf(const char *nodes);

/// An OBJ object that is a box.
const char *obj_box(const char *name, ep_vec3 low, ep_vec3 high);

/// The class that `epicycle import --name thing` prints with these arguments, once a world has taken it.
cJSON *imported(const char *arguments);

/// What the same says on standard error.
const char *notes_of(const char *arguments);

/// Requires the value at `path` to be `json`, in which single quotes stand for double ones.
#define EXPECT_JSON(class, path, json)                                                                                 \
    EXPECT_TEXT(printed(json_at(class, path)), printed(parsed(json_text("%s", json))))
