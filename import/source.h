// A model's file, checked and then read by Assimp.
#pragma once

#include "import/settings.h"

#include <assimp/scene.h>

typedef enum ep_model_format {
    EP_FORMAT_GLTF,
    EP_FORMAT_GLB,
    EP_FORMAT_OBJ,
    EP_FORMAT_FBX
} ep_model_format;

/// Empty when zeroed.
typedef struct ep_model_file {
    ep_model_format format;
    const struct aiScene *scene;
    cJSON *gltf; ///< The JSON of a glTF or GLB file.
} ep_model_file;

/// Close it even if this fails. If Assimp crashes or hangs on the file, the process ends with a message.
bool ep_model_file_open(ep_model_file *file, const char *path, ep_error *error);
void ep_model_file_close(ep_model_file *file);
