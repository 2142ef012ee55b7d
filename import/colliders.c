#include "import/colliders.h"

#include "epicycle/limits.h"
#include "import/convex.h"
#include "import/mesh.h"
#include "import/notes.h"
#include "sim/base/error.h"

/// A smaller change to a hull's shape is not worth a note.
static const double NOTABLE_LOSS = 0.01;

typedef EP_ARRAY(const ep_node *) node_set;

/// The meshes that move with `part`, for the caller to free. A prop is all one thing.
static node_set meshes_of(const ep_draft *draft, const ep_node *part)
{
    node_set meshes = {0};
    EP_EACH (each, &draft->model->nodes) {
        const ep_node *node = *each;
        bool moves_itself = node->tag.role == EP_NODE_PART || node->tag.role == EP_NODE_DOOR;
        bool belongs = draft->settings->kind == EP_IMPORT_PROP || (moves_itself ? node : node->owner) == part;
        if (belongs && ep_node_is_matter(node) && node->corners.count > 0 && node->tag.collision != EP_COLLISION_NONE) {
            EP_PUSH(&meshes, node);
        }
    }
    return meshes;
}

/// As in Godot and Unreal, an artist who has marked some meshes as colliders means the others only to be seen.
static ep_collision collision_of_unmarked(const ep_draft *draft, const node_set *meshes)
{
    if (draft->settings->unmarked != EP_COLLISION_UNMARKED) {
        return draft->settings->unmarked;
    }
    size_t unmarked = 0;
    const char *example = NULL;
    EP_EACH (node, meshes) {
        if ((*node)->tag.collision == EP_COLLISION_UNMARKED) {
            unmarked++;
            example = (*node)->label;
        }
    }
    if (unmarked == meshes->count) {
        return EP_COLLISION_MESH;
    }
    if (unmarked > 0) {
        ep_note("\"%s\" and other unmarked meshes (%zu in all) do not collide, since some beside them are marked as "
                "colliders; --unmarked mesh would change that",
                example, unmarked);
    }
    return EP_COLLISION_NONE;
}

static void append_corners(ep_points *corners, const ep_node *node, const ep_node *part)
{
    EP_EACH (corner, &node->corners) {
        EP_PUSH(corners, part != NULL ? ep_unrotate(part->orientation, ep_sub(*corner, part->position)) : *corner);
    }
}

static void note_loss(const char *label, const ep_convex *hull)
{
    if (hull->loss > NOTABLE_LOSS) {
        ep_note("the convex hull of \"%s\" is cut down to %zu points, which takes up to %.0f mm off it", label,
                hull->points.count, 1000 * hull->loss);
    }
}

/// Adds a box or a convex hull, unless the mesh is too flat to have a hull.
static bool add_solid(ep_draft *draft, cJSON *owner, const ep_node *node, const ep_node *part, ep_collision collision)
{
    ep_points corners = {0};
    append_corners(&corners, node, part);
    ep_quat axes = part != NULL ? ep_compose(ep_inverse(part->orientation), node->orientation) : node->orientation;
    ep_fitted_box box = ep_fit_box(&corners, axes);
    bool is_box = collision == EP_COLLISION_BOX || box.is_exact;
    ep_convex hull = is_box ? (ep_convex){0} : ep_convex_around(&corners);
    if (is_box) {
        ep_write_box(ep_draft_add(draft, owner, "colliders", node), box);
    } else if (hull.points.count > 0) {
        ep_write_points(ep_draft_add(draft, owner, "colliders", node), "points", &hull.points);
        note_loss(node->label, &hull);
    } else {
        ep_note("\"%s\" is flat and has no convex hull, so it collides as a mesh", node->label);
    }
    free(corners.items);
    free(hull.points.items);
    return is_box || hull.points.count > 0;
}

static void set_mesh(cJSON *collider, const ep_welded_mesh *mesh)
{
    ep_write_points(collider, "vertices", &mesh->vertices);
    cJSON *triangles = ep_json_set(collider, "triangles", cJSON_CreateArray());
    EP_EACH (face, &mesh->faces) {
        const size_t *at = face->corners;
        cJSON_AddItemToArray(triangles, ep_json_vector((ep_vec3){(double)at[0], (double)at[1], (double)at[2]}));
    }
}

/// All the triangles go into one mesh, so that a floor made of many tiles has no seams.
static bool add_mesh(ep_draft *draft, cJSON *owner, const ep_points *corners, const ep_node *largest, ep_error *error)
{
    ep_welded_mesh mesh = ep_weld_triangles(corners);
    draft->triangles += mesh.faces.count;
    bool fits = draft->triangles <= EP_MAX_TRIANGLES;
    if (fits && mesh.faces.count > 0) {
        set_mesh(ep_draft_add(draft, owner, "colliders", NULL), &mesh);
    }
    free(mesh.vertices.items);
    free(mesh.faces.items);
    return fits || EP_FAIL(error, EP_LIMIT_EXCEEDED, "",
                           "%zu triangles collide, and the limit is %d; \"%s\" has %zu; end the names of details in "
                           "-nocol, or add simpler meshes whose names end in -colonly",
                           draft->triangles, EP_MAX_TRIANGLES, largest->label, largest->corners.count / 3);
}

bool ep_import_colliders(ep_draft *draft, cJSON *owner, const ep_node *part, ep_error *error)
{
    node_set meshes = meshes_of(draft, part);
    ep_collision unmarked = collision_of_unmarked(draft, &meshes);
    ep_points corners = {0};
    const ep_node *largest = NULL;
    EP_EACH (each, &meshes) {
        const ep_node *node = *each;
        ep_collision collision = node->tag.collision != EP_COLLISION_UNMARKED ? node->tag.collision : unmarked;
        if (collision == EP_COLLISION_NONE ||
            (collision != EP_COLLISION_MESH && add_solid(draft, owner, node, part, collision))) {
            continue;
        }
        append_corners(&corners, node, part);
        if (largest == NULL || node->corners.count > largest->corners.count) {
            largest = node;
        }
    }
    bool fits = largest == NULL || add_mesh(draft, owner, &corners, largest, error);
    free(corners.items);
    free(meshes.items);
    size_t added = (size_t)cJSON_GetArraySize(ep_json_get(owner, "colliders"));
    if (fits && added > EP_MAX_PARTS_OF_CLASS) {
        return EP_FAIL(error, EP_LIMIT_EXCEEDED, "",
                       "it has %zu colliders, and the limit is %d; all meshes count as one", added,
                       EP_MAX_PARTS_OF_CLASS);
    }
    return fits && (added > 0 || EP_INVALID(error, "", "nothing in it collides"));
}

static ep_convex hull_of_prop(const ep_draft *draft)
{
    node_set meshes = meshes_of(draft, NULL);
    bool takes_unmarked = collision_of_unmarked(draft, &meshes) != EP_COLLISION_NONE;
    ep_points corners = {0};
    EP_EACH (node, &meshes) {
        if (takes_unmarked || (*node)->tag.collision != EP_COLLISION_UNMARKED) {
            append_corners(&corners, *node, NULL);
        }
    }
    ep_convex hull = ep_convex_around(&corners);
    free(corners.items);
    free(meshes.items);
    return hull;
}

static bool check_prop(const ep_draft *draft, const ep_convex *hull, ep_error *error)
{
    // A class asks this much of a prop's points.
    static const double LEAST_DEPTH = 0.005;
    if (hull->points.count == 0) {
        return EP_INVALID(error, "", "it is flat, or nothing in it collides; a prop must be at least 1 cm thick");
    }
    return draft->settings->centres || hull->origin_depth >= LEAST_DEPTH ||
           EP_INVALID(error, "",
                      "a prop's origin is its centre of mass, and this one's is %s its hull; move it, or give --centre",
                      hull->origin_depth < -LEAST_DEPTH ? "outside" : "at the surface of");
}

bool ep_import_prop_shape(ep_draft *draft, ep_error *error)
{
    ep_convex hull = hull_of_prop(draft);
    bool is_sound = check_prop(draft, &hull, error);
    if (is_sound) {
        if (draft->settings->centres) {
            ep_move_model(draft->model, ep_rounded_vector(ep_scale(hull.centroid, -1)));
        }
        EP_EACH (point, &hull.points) {
            *point = ep_add(*point, draft->model->offset);
        }
        ep_write_points(draft->class, "points", &hull.points);
        note_loss(draft->settings->name, &hull);
    }
    free(hull.points.items);
    return is_sound;
}
