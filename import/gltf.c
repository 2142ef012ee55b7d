#include "import/gltf.h"

#include "sim/base/error.h"
#include "sim/base/text.h"

#include <limits.h>
#include <sys/stat.h>

static bool find_chunk(const ep_bytes *bytes, ep_span *json, ep_error *error)
{
    ep_reader in = {.next = bytes->items, .left = bytes->count};
    const uint8_t *magic = ep_get_bytes(&in, 4);
    if (magic == NULL || memcmp(magic, "glTF", 4) != 0) {
        return EP_INVALID(error, "", "it is no GLB file: those start with \"glTF\"");
    }
    uint64_t version = ep_get_uint(&in, 4);
    size_t whole = ep_get_uint(&in, 4);
    size_t size = ep_get_uint(&in, 4);
    ep_get_bytes(&in, 4);
    json->start = (const char *)ep_get_bytes(&in, size);
    if (whole > bytes->count) {
        return EP_INVALID(error, "", "it is cut short: it has %zu of its %zu bytes", bytes->count, whole);
    }
    if (in.failed || version != 2) {
        return EP_INVALID(error, "", "its header is damaged, or is not that of glTF 2");
    }
    json->end = json->start + size;
    return true;
}

cJSON *ep_gltf_parse(const ep_bytes *bytes, bool is_binary, ep_error *error)
{
    ep_span json = {.start = (const char *)bytes->items, .end = (const char *)bytes->items + bytes->count};
    if (is_binary && !find_chunk(bytes, &json, error)) {
        return NULL;
    }
    // Some exporters write a byte-order mark, or pad with zeros.
    if (json.end - json.start >= 3 && memcmp(json.start, "\xEF\xBB\xBF", 3) == 0) {
        json.start += 3;
    }
    while (json.end > json.start && json.end[-1] == '\0') {
        json.end--;
    }
    const char *fault;
    ep_error cause;
    if (!ep_json_check(json, &fault, &cause)) {
        ep_error_set(error, cause.reason, "", "its JSON is damaged on line %zu: %s", ep_line_of(json, fault),
                     cause.message);
        return NULL;
    }
    if (ep_json_count_values(json) > EP_MAX_GLTF_VALUES) {
        ep_error_set(error, EP_LIMIT_EXCEEDED, "", "its JSON may hold at most %d values", EP_MAX_GLTF_VALUES);
        return NULL;
    }
    return ep_json_parse_checked(json, error);
}

ep_gltf_nodes ep_gltf_list_nodes(const cJSON *gltf)
{
    ep_gltf_nodes nodes = {0};
    const cJSON *list = ep_json_get(gltf, "nodes");
    for (const cJSON *node = list != NULL ? list->child : NULL; node != NULL; node = node->next) {
        EP_PUSH(&nodes, node);
    }
    return nodes;
}

const cJSON *ep_gltf_scene(const cJSON *gltf)
{
    double index = ep_json_get_number(gltf, "scene");
    return cJSON_GetArrayItem(ep_json_get(gltf, "scenes"), index > 0 && index < INT_MAX ? (int)index : 0);
}

static bool check_extensions(const cJSON *gltf, ep_error *error)
{
    const cJSON *list = ep_json_get(gltf, "extensionsRequired");
    for (const cJSON *item = list != NULL ? list->child : NULL; item != NULL; item = item->next) {
        const char *name = cJSON_IsString(item) ? item->valuestring : "";
        if (strstr(name, "_compression") != NULL || strstr(name, "_quantization") != NULL ||
            strstr(name, "_instancing") != NULL) {
            return EP_INVALID(error, "", "its meshes are packed with %s; export it without that", name);
        }
    }
    return true;
}

static bool check_buffer(const cJSON *buffer, const char *path, ep_error *error)
{
    if (ep_json_get_number(buffer, "byteLength") > EP_MAX_MODEL_BYTES) {
        return EP_FAIL(error, EP_LIMIT_EXCEEDED, "", "a buffer may be at most %d MiB", EP_MAX_MODEL_BYTES >> 20);
    }
    const char *uri = ep_json_get_text(buffer, "uri");
    // Escapes are left to Assimp.
    if (uri == NULL || ep_text_after(uri, "data:") != NULL || strchr(uri, '%') != NULL) {
        return true;
    }
    const char *slash = strrchr(path, '/');
    char beside[PATH_MAX];
    ep_format(beside, sizeof beside, "%.*s%s", slash != NULL ? (int)(slash + 1 - path) : 0, path, uri);
    struct stat status;
    if (stat(beside, &status) != 0 || !S_ISREG(status.st_mode)) {
        return EP_INVALID(error, "", "its meshes are in \"%s\", which is not beside it", uri);
    }
    return !((double)status.st_size < ep_json_get_number(buffer, "byteLength")) ||
           EP_INVALID(error, "", "its meshes are in \"%s\", which is cut short", uri);
}

/// `is_seen` is by a node's index. A node with two parents could make a small file into a vast scene.
static bool check_tree(const ep_gltf_nodes *nodes, const cJSON *children, int depth, bool *is_seen, ep_error *error)
{
    for (const cJSON *child = children != NULL ? children->child : NULL; child != NULL; child = child->next) {
        if (!ep_json_is_number(child) || child->valuedouble < 0 || child->valuedouble >= (double)nodes->count) {
            return EP_INVALID(error, "", "it is damaged: it refers to a node that is not there");
        }
        size_t index = (size_t)child->valuedouble;
        if (is_seen[index]) {
            return EP_INVALID(error, "", "it is damaged: nodes[%zu] has two parents, or is inside itself", index);
        }
        if (depth >= EP_MAX_MODEL_DEPTH) {
            return EP_FAIL(error, EP_LIMIT_EXCEEDED, "", "its nodes are nested more than %d deep", EP_MAX_MODEL_DEPTH);
        }
        is_seen[index] = true;
        if (!check_tree(nodes, ep_json_get(nodes->items[index], "children"), depth + 1, is_seen, error)) {
            return false;
        }
    }
    return true;
}

static bool check_nodes(const cJSON *gltf, ep_error *error)
{
    const cJSON *roots = ep_json_get(ep_gltf_scene(gltf), "nodes");
    if (cJSON_GetArraySize(roots) == 0) {
        return EP_INVALID(error, "", "its scene is empty; was anything selected for the export?");
    }
    ep_gltf_nodes nodes = ep_gltf_list_nodes(gltf);
    bool *is_seen = ep_allocate(nodes.count + 1);
    bool is_sound = nodes.count <= EP_MAX_MODEL_NODES
                        ? check_tree(&nodes, roots, 0, is_seen, error)
                        : EP_FAIL(error, EP_LIMIT_EXCEEDED, "", "it has more than %d nodes", EP_MAX_MODEL_NODES);
    free(is_seen);
    free(nodes.items);
    return is_sound;
}

bool ep_gltf_check(const cJSON *gltf, const char *path, ep_error *error)
{
    const char *version = ep_json_get_text(ep_json_get(gltf, "asset"), "version");
    if (version == NULL || version[0] != '2') {
        return EP_INVALID(error, "asset.version", "it is not glTF 2");
    }
    if (!check_extensions(gltf, error)) {
        return false;
    }
    const cJSON *buffers = ep_json_get(gltf, "buffers");
    for (const cJSON *buffer = buffers != NULL ? buffers->child : NULL; buffer != NULL; buffer = buffer->next) {
        if (!check_buffer(buffer, path, error)) {
            return false;
        }
    }
    return check_nodes(gltf, error);
}
