#include "import/source.h"

#include "import/gltf.h"
#include "import/guard.h"
#include "sim/base/error.h"
#include "sim/base/text.h"

#include <assimp/cimport.h>
#include <assimp/config.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <sys/stat.h>

static bool find_format(const char *path, ep_model_format *format, ep_error *error)
{
    static const char *const ENDINGS[] = {".gltf", ".glb", ".obj", ".fbx"};
    const char *ending = strrchr(path, '.');
    for (size_t i = 0; ending != NULL && i < EP_COUNT(ENDINGS); i++) {
        if (ep_text_equal_ignoring_case(ending, ENDINGS[i])) {
            *format = (ep_model_format)i;
            return true;
        }
    }
    return EP_INVALID(error, "", "a model's name must end in .gltf, .glb, .obj or .fbx; export it as one of those");
}

static bool find_size(const char *path, size_t *size, ep_error *error)
{
    struct stat status;
    if (stat(path, &status) != 0) {
        return EP_FAIL(error, EP_IO_ERROR, "", "cannot read it: %s", strerror(errno));
    }
    if (!S_ISREG(status.st_mode)) {
        return EP_INVALID(error, "", "it is not a file");
    }
    if (status.st_size > EP_MAX_MODEL_BYTES) {
        return EP_FAIL(error, EP_LIMIT_EXCEEDED, "", "it is %.0f MiB, and the limit is %d; export it without textures",
                       ceil((double)status.st_size / (1 << 20)), EP_MAX_MODEL_BYTES >> 20);
    }
    *size = (size_t)status.st_size;
    return *size > 0 || EP_INVALID(error, "", "the file is empty");
}

/// A zero follows the bytes.
static bool read_bytes(const char *path, size_t size, ep_bytes *bytes, ep_error *error)
{
    FILE *in = fopen(path, "rb");
    if (in == NULL) {
        return EP_FAIL(error, EP_IO_ERROR, "", "cannot read it: %s", strerror(errno));
    }
    EP_RESERVE(bytes, size + 1);
    bytes->count = fread(bytes->items, 1, size, in);
    bytes->items[bytes->count] = 0;
    (void)fclose(in);
    return bytes->count == size || EP_FAIL(error, EP_IO_ERROR, "", "cannot read all of it");
}

static bool inspect(ep_model_file *file, const char *path, const ep_bytes *bytes, ep_error *error)
{
    if (ep_text_after((const char *)bytes->items, "version https://git-lfs") != NULL) {
        return EP_INVALID(error, "", "it is only a Git LFS pointer; run git lfs pull");
    }
    if (file->format == EP_FORMAT_GLTF || file->format == EP_FORMAT_GLB) {
        file->gltf = ep_gltf_parse(bytes, file->format == EP_FORMAT_GLB, error);
        return file->gltf != NULL && ep_gltf_check(file->gltf, path, error);
    }
    return true;
}

/// Assimp drops a glTF face that names a missing vertex, and says so only in its log. That would be a hole in a wall.
static void watch_log(const char *message, char *has_lost_faces)
{
    if (strstr(message, "out-of-range indices") != NULL) {
        *has_lost_faces = true;
    }
}

static bool load(ep_model_file *file, const char *path, ep_error *error)
{
    char has_lost_faces = false;
    aiAttachLogStream(&(struct aiLogStream){.callback = watch_log, .user = &has_lost_faces});
    struct aiPropertyStore *properties = aiCreatePropertyStore();
    aiSetImportPropertyInteger(properties, AI_CONFIG_IMPORT_FBX_READ_ANIMATIONS, false);
    aiSetImportPropertyInteger(properties, AI_CONFIG_IMPORT_FBX_READ_MATERIALS, false);
    aiSetImportPropertyInteger(properties, AI_CONFIG_IMPORT_FBX_READ_TEXTURES, false);
    aiSetImportPropertyInteger(properties, AI_CONFIG_IMPORT_NO_SKELETON_MESHES, true);
    ep_guard_begin(path);
    file->scene = aiImportFileExWithProperties(path, 0, NULL, properties);
    ep_guard_end();
    aiReleasePropertyStore(properties);
    aiDetachAllLogStreams();
    if (has_lost_faces) {
        return EP_INVALID(error, "", "it is damaged: a face names a vertex that is not there");
    }
    if (file->scene == NULL && strstr(aiGetErrorString(), "bad_alloc") != NULL) {
        return EP_FAIL(error, EP_LIMIT_EXCEEDED, "", "it is damaged or huge: reading it takes more than %d GiB",
                       EP_MAX_READING_GIBIBYTES);
    }
    return (file->scene != NULL && file->scene->mRootNode != NULL) ||
           EP_INVALID(error, "", "it is damaged, or not what its name says: %s", aiGetErrorString());
}

bool ep_model_file_open(ep_model_file *file, const char *path, ep_error *error)
{
    size_t size;
    ep_bytes bytes = {0};
    bool is_sound = find_size(path, &size, error) && find_format(path, &file->format, error) &&
                    read_bytes(path, size, &bytes, error) && inspect(file, path, &bytes, error);
    free(bytes.items);
    return is_sound && load(file, path, error);
}

void ep_model_file_close(ep_model_file *file)
{
    aiReleaseImport(file->scene);
    cJSON_Delete(file->gltf);
}
