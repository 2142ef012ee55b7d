#include "import/scene.h"

#include "epicycle/conventions.h"
#include "import/fbx.h"
#include "import/gltf.h"
#include "import/polygon.h"
#include "sim/base/error.h"
#include "sim/base/text.h"

typedef struct traversal {
    const ep_model_file *file;
    ep_gltf_nodes gltf_nodes;
    ep_node_list *model;
    size_t triangles;
    ep_points polygon; ///< Room for one face.
    ep_vec3 file_up;   ///< The file's +Y, in the class's axes.
    int z_up_votes;    ///< How many more of the outermost nodes have their own +Z that way than their +Y.
} traversal;

/// What a node takes from those above it.
typedef struct heritage {
    ep_affine transform;
    const ep_node *owner;
    ep_collision collision;
    int depth;
    bool is_outermost;
} heritage;

bool ep_blame_node(const char *label, ep_error *error)
{
    ep_error_locate(error, ep_printable_of("node \"%.100s\"", label).text);
    return false;
}

static ep_affine transform_of(const struct aiNode *node)
{
    const struct aiMatrix4x4 *m = &node->mTransformation;
    return (ep_affine){.x = {m->a1, m->b1, m->c1},
                       .y = {m->a2, m->b2, m->c2},
                       .z = {m->a3, m->b3, m->c3},
                       .origin = {m->a4, m->b4, m->c4}};
}

static bool is_finite(ep_vec3 v)
{
    return isfinite(ep_dot(v, v));
}

static bool read_face(const ep_node *node, const struct aiMesh *mesh, const struct aiFace *face, ep_points *polygon,
                      ep_error *error)
{
    if (face->mNumIndices > EP_MAX_FACE_CORNERS) {
        return EP_FAIL(error, EP_LIMIT_EXCEEDED, "", "a face has %u corners, and the limit is %d; export triangles",
                       face->mNumIndices, EP_MAX_FACE_CORNERS);
    }
    bool is_mirrored = ep_affine_mirrors(&node->transform);
    polygon->count = 0;
    for (unsigned i = 0; i < face->mNumIndices; i++) {
        unsigned index = face->mIndices[is_mirrored ? face->mNumIndices - 1 - i : i];
        if (mesh->mVertices == NULL || index >= mesh->mNumVertices) {
            return EP_INVALID(error, "", "it is damaged: a face names a vertex that is not there");
        }
        struct aiVector3D vertex = mesh->mVertices[index];
        ep_vec3 corner = ep_affine_point(&node->transform, (ep_vec3){vertex.x, vertex.y, vertex.z});
        if (!is_finite(corner)) {
            return EP_INVALID(error, "", "it is damaged: a vertex is infinite or not a number");
        }
        EP_PUSH(polygon, corner);
    }
    return true;
}

static bool add_mesh(traversal *walk, const struct aiMesh *mesh, ep_node *node, ep_error *error)
{
    for (unsigned i = 0; i < mesh->mNumFaces; i++) {
        if (!read_face(node, mesh, &mesh->mFaces[i], &walk->polygon, error)) {
            return false;
        }
        // A line or a point counts as one.
        walk->triangles += walk->polygon.count > 3 ? walk->polygon.count - 2 : 1;
        if (walk->triangles > EP_MAX_MODEL_TRIANGLES) {
            return EP_FAIL(error, EP_LIMIT_EXCEEDED, "", "with it the model has more than %d triangles",
                           EP_MAX_MODEL_TRIANGLES);
        }
        ep_triangulate(&walk->polygon, &node->corners);
    }
    return true;
}

static bool add_meshes(traversal *walk, const struct aiNode *source, ep_node *node, ep_error *error)
{
    if (!is_finite(ep_affine_point(&node->transform, (ep_vec3){1, 1, 1}))) {
        return EP_INVALID(error, "", "it is damaged: its transform is infinite or not a number");
    }
    const struct aiScene *scene = walk->file->scene;
    for (unsigned i = 0; i < source->mNumMeshes && source->mMeshes[i] < scene->mNumMeshes; i++) {
        if (!add_mesh(walk, scene->mMeshes[source->mMeshes[i]], node, error)) {
            return false;
        }
    }
    return true;
}

static bool read_tag(traversal *walk, const struct aiNode *source, const cJSON *gltf_node, ep_node *node,
                     ep_error *error)
{
    const char *text = walk->file->format == EP_FORMAT_FBX ? ep_fbx_property(source) : NULL;
    cJSON *from_fbx = text != NULL ? ep_json_text(text) : NULL;
    bool is_sound = ep_read_tag(node->label, from_fbx != NULL ? from_fbx : ep_gltf_property(gltf_node), &node->tag,
                                &walk->model->arena, error);
    cJSON_Delete(from_fbx);
    return is_sound;
}

static heritage pass_on(const ep_node *node, heritage above)
{
    ep_node_role role = node->tag.role;
    // A mark on a group is for all that is in it. One on a mesh is for that mesh, unless it says not to collide.
    bool marks_children = node->corners.count == 0 || node->tag.collision == EP_COLLISION_NONE;
    return (heritage){.transform = node->transform,
                      .owner =
                          role == EP_NODE_PART || role == EP_NODE_DOOR || role == EP_NODE_STOP ? node : above.owner,
                      .collision = marks_children ? node->tag.collision : above.collision,
                      .depth = above.depth + 1};
}

static bool visit(traversal *walk, const struct aiNode *source, const cJSON *gltf_node, heritage above,
                  ep_error *error);

/// `indices` are those of the same children in the glTF's JSON, whose order Assimp keeps. It may be NULL.
static bool visit_all(traversal *walk, struct aiNode *const *children, unsigned count, const cJSON *indices,
                      heritage above, ep_error *error)
{
    const cJSON *index = indices != NULL ? indices->child : NULL;
    for (unsigned i = 0; i < count; i++) {
        const cJSON *gltf_node = NULL;
        if (index != NULL) {
            gltf_node = walk->gltf_nodes.items[(size_t)index->valuedouble];
            index = index->next;
        }
        if (!visit(walk, children[i], gltf_node, above, error)) {
            return false;
        }
    }
    return true;
}

static void vote(traversal *walk, const ep_affine *transform)
{
    walk->z_up_votes += ep_dot(ep_unit(transform->z), walk->file_up) > 0.9;
    walk->z_up_votes -= ep_dot(ep_unit(transform->y), walk->file_up) > 0.9;
}

static bool visit(traversal *walk, const struct aiNode *source, const cJSON *gltf_node, heritage above, ep_error *error)
{
    ep_node_list *model = walk->model;
    if (model->nodes.count >= EP_MAX_MODEL_NODES || above.depth >= EP_MAX_MODEL_DEPTH) {
        return EP_FAIL(error, EP_LIMIT_EXCEEDED, "", "it has more than %d nodes, or they are nested more than %d deep",
                       EP_MAX_MODEL_NODES, EP_MAX_MODEL_DEPTH);
    }
    ep_affine own = transform_of(source);
    above.transform = ep_affine_compose(&above.transform, &own);
    if (ep_fbx_is_pivot(source)) {
        return visit_all(walk, source->mChildren, source->mNumChildren, NULL, above, error);
    }
    if (above.is_outermost) {
        vote(walk, &above.transform);
    }
    ep_node *node = ep_arena_allocate(&model->arena, sizeof *node);
    *node = (ep_node){
        .label = ep_arena_text(&model->arena, source->mName.data), .owner = above.owner, .transform = above.transform};
    EP_PUSH(&model->nodes, node);
    if (!read_tag(walk, source, gltf_node, node, error)) {
        return ep_blame_node(node->label, error);
    }
    if (node->tag.role == EP_NODE_IGNORED) {
        cJSON_Delete(node->tag.keys);
        model->nodes.count--;
        return true;
    }
    if (node->tag.collision == EP_COLLISION_UNMARKED) {
        node->tag.collision = above.collision;
    }
    return (add_meshes(walk, source, node, error) || ep_blame_node(node->label, error)) &&
           visit_all(walk, source->mChildren, source->mNumChildren, ep_json_get(gltf_node, "children"),
                     pass_on(node, above), error);
}

static bool visit_root(traversal *walk, const ep_import_settings *settings, ep_error *error)
{
    ep_affine chosen = ep_affine_onto_axes(ep_cross(settings->forward, settings->up), settings->up,
                                           ep_scale(settings->forward, -1), settings->scale);
    heritage top = {.transform = chosen, .collision = EP_COLLISION_UNMARKED, .is_outermost = true};
    walk->file_up = ep_unit(chosen.y);
    if (walk->file->format == EP_FORMAT_FBX) {
        ep_affine own;
        if (!ep_fbx_transform(walk->file->scene, &own, error)) {
            return false;
        }
        top.transform = ep_affine_compose(&chosen, &own);
    }
    // Unless it is a glTF scene's only one, the root is Assimp's own. Some versions put an FBX file's units there.
    struct aiNode *root = walk->file->scene->mRootNode;
    const cJSON *indices = ep_json_get(ep_gltf_scene(walk->file->gltf), "nodes");
    return cJSON_GetArraySize(indices) == 1 ? visit_all(walk, &root, 1, indices, top, error)
                                            : visit_all(walk, root->mChildren, root->mNumChildren, indices, top, error);
}

/// OBJ has no transforms, so there a node is where its mesh is. Places to stand are at the mesh's foot.
static ep_vec3 place_of_mesh(const ep_node *node)
{
    ep_range range = ep_range_of(&node->corners);
    ep_vec3 centre = ep_range_centre(range);
    ep_node_role role = node->tag.role;
    if (role == EP_NODE_SEAT || role == EP_NODE_PILOT || role == EP_NODE_SPAWN || role == EP_NODE_BERTH) {
        centre.y = range.low.y;
    }
    return centre;
}

/// A node that the artist has not turned faces forward. The FBX exporters of Z-up programs turn the outermost nodes
/// and leave every node's own axes as they were, and nothing in the file says so.
static void find_poses(const traversal *walk, const ep_import_settings *settings)
{
    bool is_z_up = walk->file->format == EP_FORMAT_FBX && walk->z_up_votes > 0;
    ep_vec3 up = is_z_up ? ep_vec3_to_z_up(settings->up) : settings->up;
    ep_vec3 back = ep_scale(is_z_up ? ep_vec3_to_z_up(settings->forward) : settings->forward, -1);
    EP_EACH (each, &walk->model->nodes) {
        ep_node *node = *each;
        bool is_only_a_mesh = walk->file->format == EP_FORMAT_OBJ && node->corners.count > 0;
        node->position = is_only_a_mesh ? place_of_mesh(node) : node->transform.origin;
        node->orientation =
            ep_orientation_from(ep_affine_direction(&node->transform, up), ep_affine_direction(&node->transform, back));
    }
}

bool ep_node_is_matter(const ep_node *node)
{
    ep_node_role role = node->tag.role;
    bool is_in_a_stop = node->owner != NULL && node->owner->tag.role == EP_NODE_STOP;
    return (role == EP_NODE_SHAPE || role == EP_NODE_PART || role == EP_NODE_DOOR || role == EP_NODE_CLASS) &&
           !is_in_a_stop;
}

ep_range ep_matter_range(const ep_node_list *model)
{
    ep_range range = EP_EMPTY_RANGE;
    EP_EACH (node, &model->nodes) {
        if (ep_node_is_matter(*node) && (*node)->corners.count > 0) {
            ep_range own = ep_range_of(&(*node)->corners);
            range = ep_range_with(ep_range_with(range, own.low), own.high);
        }
    }
    return range;
}

void ep_move_model(ep_node_list *model, ep_vec3 offset)
{
    model->offset = offset;
    EP_EACH (each, &model->nodes) {
        ep_node *node = *each;
        node->position = ep_add(node->position, offset);
        node->transform.origin = ep_add(node->transform.origin, offset);
        EP_EACH (corner, &node->corners) {
            *corner = ep_add(*corner, offset);
        }
    }
}

bool ep_read_model(const ep_model_file *file, const ep_import_settings *settings, ep_node_list *model, ep_error *error)
{
    traversal walk = {.file = file, .gltf_nodes = ep_gltf_list_nodes(file->gltf), .model = model};
    bool is_sound = visit_root(&walk, settings, error);
    free(walk.gltf_nodes.items);
    free(walk.polygon.items);
    if (!is_sound) {
        return false;
    }
    find_poses(&walk, settings);
    ep_range range = ep_matter_range(model);
    if (range.low.x > range.high.x) {
        return EP_INVALID(error, "", "it has no triangles, other than in markers and in what is not to be imported");
    }
    const cJSON *property = ep_gltf_property(ep_gltf_scene(file->gltf));
    return property == NULL || ep_read_property(property, &model->keys, error) ||
           EP_WITHIN(error, "scene.extras.epicycle");
}

void ep_node_list_free(ep_node_list *model)
{
    EP_EACH (node, &model->nodes) {
        free((*node)->corners.items);
        cJSON_Delete((*node)->tag.keys);
    }
    free(model->nodes.items);
    cJSON_Delete(model->keys);
    ep_arena_free(&model->arena);
}
