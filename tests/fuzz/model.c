// The importer. The first byte is its options, and the rest a glTF or GLB file.
//
// Assimp is not ours to fuzz, and a guard turns its crashes into refusals. In its place, the scene is built from the
// file's own nodes, whose meshes are written out as `faces`: lists of corners. The same scene can stand for an OBJ file
// or for an FBX one, whose metadata is then the file's `asset`.
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "import/class.h"
#include "import/gltf.h"
#include "import/notes.h"
#include "proto/json/world_file.h"
#include "sim/base/text.h"
#include "tests/fuzz/target.h"

/// The bits of the first byte.
enum {
    FORMAT_MASK = 3,
    KIND_SHIFT = 2,
    CENTRES = 16,
    UNMARKED_SHIFT = 5,
};

void ep_note(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    INSIST(vsnprintf(NULL, 0, format, values) > 0, "a note is empty");
    va_end(values);
}

static unsigned count_of(const cJSON *list)
{
    return (unsigned)cJSON_GetArraySize(list);
}

/// Assimp has single precision, in which a large number is infinite.
static float number_at(const cJSON *list, unsigned index, float otherwise)
{
    const cJSON *item = cJSON_GetArrayItem(list, (int)index);
    if (!ep_json_is_number(item)) {
        return otherwise;
    }
    return fabs(item->valuedouble) < 1e38 ? (float)item->valuedouble : INFINITY;
}

static struct aiString string_of(const char *text)
{
    struct aiString string = {0};
    ep_format(string.data, sizeof string.data, "%s", text != NULL ? text : "");
    return string;
}

static struct aiMetadata *metadata_of(const cJSON *object, ep_arena *arena)
{
    struct aiMetadata *metadata = ep_arena_allocate(arena, sizeof *metadata);
    metadata->mKeys = ep_arena_allocate(arena, count_of(object) * sizeof *metadata->mKeys);
    metadata->mValues = ep_arena_allocate(arena, count_of(object) * sizeof *metadata->mValues);
    for (const cJSON *item = cJSON_IsObject(object) ? object->child : NULL; item != NULL; item = item->next) {
        struct aiString text = string_of(cJSON_GetStringValue(item));
        metadata->mKeys[metadata->mNumProperties] = string_of(item->string);
        metadata->mValues[metadata->mNumProperties++] =
            ep_json_is_number(item) ? (struct aiMetadataEntry){AI_DOUBLE, (void *)&item->valuedouble}
                                    : (struct aiMetadataEntry){AI_AISTRING, ep_arena_copy(arena, &text, sizeof text)};
    }
    return metadata;
}

static struct aiMesh *mesh_of(const cJSON *json, ep_arena *arena)
{
    const cJSON *vertices = ep_json_get(json, "vertices");
    const cJSON *faces = ep_json_get(json, "faces");
    struct aiMesh *mesh = ep_arena_allocate(arena, sizeof *mesh);
    mesh->mVertices = ep_arena_allocate(arena, count_of(vertices) * sizeof *mesh->mVertices);
    for (const cJSON *vertex = vertices != NULL ? vertices->child : NULL; vertex != NULL; vertex = vertex->next) {
        mesh->mVertices[mesh->mNumVertices++] =
            (struct aiVector3D){number_at(vertex, 0, 0), number_at(vertex, 1, 0), number_at(vertex, 2, 0)};
    }
    mesh->mFaces = ep_arena_allocate(arena, count_of(faces) * sizeof *mesh->mFaces);
    for (const cJSON *face = faces != NULL ? faces->child : NULL; face != NULL; face = face->next) {
        unsigned *corners = ep_arena_allocate(arena, count_of(face) * sizeof *corners);
        for (unsigned i = 0; i < count_of(face); i++) {
            corners[i] = (unsigned)ep_clamp(number_at(face, i, 0), 0, 1e6);
        }
        mesh->mFaces[mesh->mNumFaces++] = (struct aiFace){count_of(face), corners};
    }
    return mesh;
}

/// `children` have been checked. `json` is NULL for the root that Assimp adds.
static struct aiNode *node_of(const cJSON *json, const cJSON *children, const ep_gltf_nodes *nodes, ep_arena *arena)
{
    struct aiNode *node = ep_arena_allocate(arena, sizeof *node);
    float matrix[16];
    for (unsigned i = 0; i < 16; i++) {
        matrix[i % 4 * 4 + i / 4] = number_at(ep_json_get(json, "matrix"), i, i % 5 == 0 ? 1.0F : 0.0F);
    }
    for (unsigned i = 0; i < 3; i++) {
        matrix[4 * i + 3] += number_at(ep_json_get(json, "translation"), i, 0);
    }
    memcpy(&node->mTransformation, matrix, sizeof matrix);
    node->mName = string_of(ep_json_get_text(json, "name"));
    node->mMetaData = metadata_of(ep_json_get(json, "extras"), arena);
    double mesh = ep_json_get_number(json, "mesh");
    node->mNumMeshes = mesh >= 0 && mesh < 1e6;
    node->mMeshes = ep_arena_copy(arena, &(unsigned){node->mNumMeshes > 0 ? (unsigned)mesh : 0}, sizeof(unsigned));
    node->mChildren = (struct aiNode **)ep_arena_allocate(arena, count_of(children) * sizeof(struct aiNode *));
    for (const cJSON *index = children != NULL ? children->child : NULL; index != NULL; index = index->next) {
        const cJSON *child = nodes->items[(size_t)index->valuedouble];
        node->mChildren[node->mNumChildren++] = node_of(child, ep_json_get(child, "children"), nodes, arena);
    }
    return node;
}

static struct aiScene scene_of(const cJSON *gltf, bool is_gltf, ep_arena *arena)
{
    ep_gltf_nodes nodes = ep_gltf_list_nodes(gltf);
    const cJSON *meshes = ep_json_get(gltf, "meshes");
    struct aiNode *root = node_of(NULL, ep_json_get(ep_gltf_scene(gltf), "nodes"), &nodes, arena);
    struct aiScene scene = {.mRootNode = is_gltf && root->mNumChildren == 1 ? root->mChildren[0] : root,
                            .mMeshes =
                                (struct aiMesh **)ep_arena_allocate(arena, count_of(meshes) * sizeof(struct aiMesh *)),
                            .mMetaData = metadata_of(ep_json_get(gltf, "asset"), arena)};
    for (const cJSON *mesh = meshes != NULL ? meshes->child : NULL; mesh != NULL; mesh = mesh->next) {
        scene.mMeshes[scene.mNumMeshes++] = mesh_of(mesh, arena);
    }
    free(nodes.items);
    return scene;
}

/// It deletes `class`.
static void insist_on_world_with(cJSON *class)
{
    ep_bytes text = {0};
    ep_json_append(&text, "{\"systems\":[{\"id\":\"A\",\"gm\":4e14}],\"classes\":[", class);
    ep_json_append(&text, "]}", NULL);
    ep_error error;
    ep_world_file file = {0};
    bool is_read = ep_world_file_read(&file, "world", text.items, text.count, EP_AS_WRITTEN, &error);
    ep_world *world = is_read ? ep_world_file_create(&file, &error) : NULL;
    INSIST(world != NULL, "a server refuses what was imported: %s", error.message);
    ep_world_destroy(world);
    ep_world_file_free(&file);
    free(text.items);
}

static bool convert(cJSON *gltf, unsigned options, ep_error *error)
{
    ep_import_settings settings = {.path = "model",
                                   .name = "thing",
                                   .kind = (ep_import_kind)((options >> KIND_SHIFT & 3) % 3),
                                   .scale = 1,
                                   .up = {0, 1, 0},
                                   .forward = {0, 0, -1},
                                   .centres = (options & CENTRES) != 0,
                                   .unmarked = (ep_collision)(EP_COLLISION_UNMARKED - (options >> UNMARKED_SHIFT) % 5)};
    ep_model_format format = (ep_model_format)(options & FORMAT_MASK);
    bool is_gltf = format == EP_FORMAT_GLTF || format == EP_FORMAT_GLB;
    ep_arena arena = {0};
    struct aiScene scene = scene_of(gltf, is_gltf, &arena);
    ep_model_file file = {.format = format, .scene = &scene, .gltf = is_gltf ? gltf : NULL};
    ep_node_list model = {0};
    cJSON *class = ep_read_model(&file, &settings, &model, error) ? ep_import_class(&settings, &model, error) : NULL;
    ep_node_list_free(&model);
    ep_arena_free(&arena);
    if (class == NULL) {
        return false;
    }
    insist_on_world_with(class);
    return true;
}

static bool run(ep_reader input)
{
    unsigned options = (unsigned)ep_get_uint(&input, 1);
    ep_bytes bytes = {.items = (uint8_t *)text_of(input), .count = input.left};
    ep_error error;
    cJSON *gltf = ep_gltf_parse(&bytes, (options & FORMAT_MASK) == EP_FORMAT_GLB, &error);
    bool is_accepted = gltf != NULL && ep_gltf_check(gltf, SOURCE_ROOT "/tests/import/model", &error) &&
                       convert(gltf, options, &error);
    if (!is_accepted) {
        insist_on_explanation(&error);
    }
    cJSON_Delete(gltf);
    free(bytes.items);
    return is_accepted;
}

#define ASSET_AND_MESHES                                                                                               \
    "'asset':{'version':'2.0','UnitScaleFactor':100,'UpAxis':1,'FrontAxisSign':1},"                                    \
    "'buffers':[{'byteLength':9,'uri':'sampler.fbx'}],'meshes':["                                                      \
    "{'vertices':[[-1,-1,-1],[1,-1,-1],[-1,1,-1],[1,1,-1],[-1,-1,1],[1,-1,1],[-1,1,1],[1,1,1]],"                       \
    "'faces':[[0,2,3,1],[4,5,7,6],[0,1,5,4],[2,6,7,3],[0,4,6,2],[1,3,7,5]]},"                                          \
    "{'vertices':[[-4,-2,-4],[4,-2,-4],[4,-2,4],[0,-2,1],[-4,-2,4],[0,3,0]],'faces':[[0,4,3,2,1],[0,1,5]]}]"

static const char SHIP[] =
    "{" ASSET_AND_MESHES ",'scene':0,'scenes':[{'nodes':[0,1,2,3,4,5,6,7,8,9],'extras':{'epicycle':{'mass':9}}}],"
    "'nodes':[{'name':'deck-col','mesh':1},{'name':'UCX_fin.001','mesh':1,'translation':[0,1,0]},"
    "{'name':'UBX_crate','mesh':0,'matrix':[0.6,0,0.8,0,0,-1,0,0,-0.8,0,0.6,0,2,0,0,1]},"
    "{'name':'PILOT_helm','translation':[0,-2,-3]},{'name':'SPAWN'},{'name':'SOCKET_PORT_aft'},"
    "{'name':'ZONE_hot-sphere','extras':{'epicycle':'{\\'name\\':\\'warm\\'}'}},"
    "{'name':'DOOR_hatch','mesh':0,'children':[10]},{'name':'PART_lift','mesh':0,'children':[11]},"
    "{'name':'a_$AssimpFbx$_Rotation','children':[12,13]},{'name':'OPEN_hatch','translation':[2,0,0]},"
    "{'name':'STOP_lift_up','translation':[0,2,0]},{'name':'VOLUME','matrix':[5,0,0,0,0,5,0,0,0,0,5]},"
    "{'name':'guide-noimp','mesh':0}]}";

static const char ROCK[] =
    "{" ASSET_AND_MESHES ",'scenes':[{'nodes':[0]}],'nodes':[{'name':'rock','mesh':1,"
    "'children':[1],'extras':{'epicycle':'{\\'collision\\':\\'convex\\'}'}},{'name':'SOCKET_grip'}]}";

static void sow_model(const char *json, unsigned options, seed_taker *take, void *context)
{
    enum {
        GLB_HEADER_BYTES = 20
    };
    ep_bytes seed = {0};
    ep_put_uint(&seed, options, 1);
    if ((options & FORMAT_MASK) == EP_FORMAT_GLB) {
        ep_put_bytes(&seed, "glTF", 4);
        ep_put_uint(&seed, 2, 4);
        ep_put_uint(&seed, GLB_HEADER_BYTES + strlen(json), 4);
        ep_put_uint(&seed, strlen(json), 4);
        ep_put_bytes(&seed, "JSON", 4);
    }
    put_json(&seed, json);
    take(context, seed.items, seed.count);
    free(seed.items);
}

static void sow(seed_taker *take, void *context)
{
    for (unsigned format = EP_FORMAT_GLTF; format <= EP_FORMAT_FBX; format++) {
        sow_model(SHIP, format, take, context);
        sow_model(ROCK, format | EP_IMPORT_PROP << KIND_SHIFT | CENTRES, take, context);
    }
    sow_model(SHIP, EP_IMPORT_STRUCTURE << KIND_SHIFT | CENTRES | 3 << UNMARKED_SHIFT, take, context);
}

const fuzz_target model_target = {"model", run, sow};
