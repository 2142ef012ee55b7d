#include "server/io/assets.h"

#include "sim/base/error.h"
#include "sim/base/hash.h"
#include "sim/base/memory.h"
#include "sim/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/// Nothing else is served. A page or a script would run with the viewer's origin, and so with its token; and a folder
/// that also holds the save or its secret must not give those away.
static const struct {
    const char *extension, *type;
} TYPES[] = {
    {".glb", "model/gltf-binary"}, {".gltf", "model/gltf+json"}, {".bin", "application/octet-stream"},
    {".png", "image/png"},         {".jpg", "image/jpeg"},       {".jpeg", "image/jpeg"},
    {".webp", "image/webp"},       {".ktx2", "image/ktx2"},      {".ogg", "audio/ogg"},
    {".mp3", "audio/mpeg"},        {".wav", "audio/wav"},
};

static const char *type_of(const char *path)
{
    const char *extension = strrchr(path, '.');
    for (size_t i = 0; extension != NULL && i < EP_COUNT(TYPES); i++) {
        if (ep_text_equal_ignoring_case(extension, TYPES[i].extension)) {
            return TYPES[i].type;
        }
    }
    return NULL;
}

static bool refuse_type(ep_error *error)
{
    char extensions[128] = "";
    for (size_t i = 0; i < EP_COUNT(TYPES); i++) {
        ep_format(extensions + strlen(extensions), sizeof extensions - strlen(extensions), " %s", TYPES[i].extension);
    }
    return EP_INVALID(error, "", "an asset's name must end in one of%s", extensions);
}

/// Opens one segment at a time, so that no link is followed even if one appears meanwhile. Returns -1 and sets `errno`
/// on failure. The folder itself may be a link.
static int open_asset(const ep_asset *asset)
{
    char path[sizeof asset->path];
    memcpy(path, asset->path, sizeof path);
    int file = open(asset->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    for (char *rest = path; file >= 0 && rest != NULL;) {
        const char *segment = strsep(&rest, "/");
        // Without O_NONBLOCK, opening a pipe would wait for a writer.
        int flags = O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC | (rest != NULL ? O_DIRECTORY : 0);
        bool is_hidden = segment[0] == '.';
        int inner = is_hidden ? -1 : openat(file, segment, flags);
        int cause = is_hidden ? ENOENT : errno;
        close(file);
        file = inner;
        errno = cause;
    }
    return file;
}

static uint64_t version_of(const struct stat *status)
{
    uint64_t hash = ep_hash_mix((uint64_t)status->st_ino, (uint64_t)status->st_size);
    return ep_hash_mix(ep_hash_mix(hash, (uint64_t)status->st_mtim.tv_sec), (uint64_t)status->st_mtim.tv_nsec);
}

bool ep_check_asset_folder(const char *folder, ep_error *error)
{
    int opened = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (opened < 0) {
        return EP_INVALID(error, "", "%s: %s", folder, strerror(errno));
    }
    close(opened);
    return true;
}

bool ep_find_asset(const char *folder, const char *path, ep_asset *asset, ep_error *error)
{
    if (strlen(path) > EP_MAX_ASSET_PATH_BYTES) {
        return EP_INVALID(error, "", "an asset's path may be at most %d bytes long", EP_MAX_ASSET_PATH_BYTES);
    }
    *asset = (ep_asset){.folder = folder, .type = type_of(path)};
    if (asset->type == NULL) {
        return refuse_type(error);
    }
    memcpy(asset->path, path, strlen(path) + 1);
    int file = open_asset(asset);
    if (file < 0 && (errno == EACCES || errno == EMFILE || errno == ENFILE || errno == EIO)) {
        return EP_FAIL(error, EP_IO_ERROR, "", "cannot open the asset: %s", strerror(errno));
    }
    struct stat status;
    bool is_regular = file >= 0 && fstat(file, &status) == 0 && S_ISREG(status.st_mode);
    if (file >= 0) {
        close(file);
    }
    if (!is_regular) {
        return EP_INVALID(error, "", "no such asset; links, and names that start with a dot, are not served");
    }
    if (status.st_size > EP_MAX_ASSET_BYTES) {
        return EP_FAIL(error, EP_LIMIT_EXCEEDED, "", "an asset may be at most %d MiB", EP_MAX_ASSET_BYTES >> 20);
    }
    asset->size = (size_t)status.st_size;
    asset->version = version_of(&status);
    ep_format(asset->etag, sizeof asset->etag, "\"%016" PRIx64 "\"", asset->version);
    return true;
}

bool ep_read_asset(const ep_asset *asset, size_t offset, void *bytes, size_t size)
{
    int file = open_asset(asset);
    if (file < 0) {
        return false;
    }
    struct stat status;
    bool is_read = pread(file, bytes, size, (off_t)offset) == (ssize_t)size && fstat(file, &status) == 0 &&
                   version_of(&status) == asset->version;
    // The kernel fetches what comes next in the background, so that the loop seldom waits for the disk.
    (void)posix_fadvise(file, (off_t)(offset + size), (off_t)(4 * size), POSIX_FADV_WILLNEED);
    close(file);
    return is_read;
}
