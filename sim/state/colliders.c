#include "sim/state/colliders.h"

#include "epicycle/conventions.h"
#include "sim/base/error.h"
#include "sim/contact/mesh.h"

ep_quat ep_rotation_of(ep_vec3 pitch_yaw_roll_deg)
{
    return ep_quat_from_euler((ep_euler){pitch_yaw_roll_deg.x, pitch_yaw_roll_deg.y, pitch_yaw_roll_deg.z});
}

bool ep_read_rotation(ep_vec3 rotation_deg, const ep_quat *orientation, ep_quat *rotation, ep_error *error)
{
    *rotation = orientation != NULL ? ep_normalise(*orientation) : ep_rotation_of(rotation_deg);
    return orientation == NULL || ep_is_zero(rotation_deg) ||
           EP_INVALID(error, "", "give only one of \"orientation\" and \"rotation_deg\"");
}

bool ep_make_convex(const ep_vec3 *points, size_t count, ep_shape *shape, ep_arena *arena, ep_error *error)
{
    *shape = (ep_shape){.polytope = ep_convex_hull(points, (int)count, arena)};
    for (size_t i = 0; i < count; i++) {
        shape->half = ep_most(shape->half, ep_sizes_of(points[i]));
    }
    return shape->polytope != NULL ||
           EP_INVALID(error, "points", "they enclose no volume; it takes four that are not in one plane");
}

/// Moves some points so that their bounds are about the origin, and returns a box where those were.
static ep_placed_shape centre(ep_vec3 *points, size_t count)
{
    ep_bounds bounds = EP_NO_BOUNDS;
    for (size_t i = 0; i < count; i++) {
        bounds = ep_bounds_union(bounds, (ep_bounds){.low = points[i], .high = points[i]});
    }
    ep_placed_shape box = ep_box_of_bounds(bounds);
    for (size_t i = 0; i < count; i++) {
        points[i] = ep_sub(points[i], box.position);
    }
    return box;
}

static bool add_convex(ep_collider_list *list, const ep_box_def *def, ep_arena *arena, ep_error *error)
{
    ep_vec3 points[EP_MAX_CONVEX_POINTS];
    for (size_t i = 0; i < def->point_count; i++) {
        points[i] = def->points[i];
    }
    EP_PUSH(list, (ep_collider){.placed = centre(points, def->point_count)});
    return ep_make_convex(points, def->point_count, &list->items[list->count - 1].placed.shape, arena, error);
}

static bool add_mesh(ep_collider_list *list, const ep_box_def *def, ep_arena *arena, ep_error *error)
{
    for (size_t i = 0; i < 3 * def->triangle_count; i++) {
        int corner = def->triangles[i / 3].corners[i % 3];
        if ((size_t)corner >= def->vertex_count) {
            ep_error_set(error, EP_INVALID_PARAMS, "", "there is no vertex %d: there are %zu, and they count from 0",
                         corner, def->vertex_count);
            return EP_WITHIN(error, "triangles[%zu]", i / 3);
        }
    }
    ep_polygons polygons = def->triangle_count > 0
                               ? ep_merge_triangles(def->vertices, def->triangles, def->triangle_count)
                               : (ep_polygons){0};
    EP_EACH (polygon, &polygons) {
        ep_vec3 corners[EP_POLYGON_CORNERS];
        for (int i = 0; i < polygon->count; i++) {
            corners[i] = def->vertices[polygon->corners[i]];
        }
        ep_placed_shape placed = centre(corners, (size_t)polygon->count);
        placed.shape.polytope = ep_flat_polytope(corners, polygon->count, polygon->normal, arena);
        EP_PUSH(list, (ep_collider){.placed = placed});
    }
    free(polygons.items);
    return polygons.count > 0 || EP_INVALID(error, "triangles", "a mesh needs a triangle that has some area");
}

/// In the collider's own axes.
static bool add_pieces(ep_collider_list *list, const ep_box_def *def, ep_arena *arena, ep_error *error)
{
    bool is_mesh = def->vertices != NULL || def->triangles != NULL;
    if (!ep_is_zero(def->size) + (def->points != NULL) + is_mesh != 1) {
        return EP_INVALID(error, "", "give exactly one of \"size\", \"points\", and \"vertices\" with \"triangles\"");
    }
    if (is_mesh) {
        return add_mesh(list, def, arena, error);
    }
    if (def->points != NULL) {
        return add_convex(list, def, arena, error);
    }
    EP_PUSH(list, (ep_collider){.placed = {.shape.half = ep_scale(def->size, 0.5), .orientation = EP_IDENTITY}});
    return true;
}

static int copies_of(const ep_box_def *def)
{
    return def->copies > 0 ? def->copies : 1;
}

static bool add_collider(ep_collider_list *list, const ep_box_def *def, ep_arena *arena, ep_error *error)
{
    size_t first = list->count;
    ep_pose pose = {.position = def->position};
    if (!ep_read_rotation(def->rotation_deg, def->orientation, &pose.orientation, error) ||
        !add_pieces(list, def, arena, error)) {
        return false;
    }
    size_t end = list->count;
    for (size_t i = first; i < end; i++) {
        list->items[i].placed = ep_place_shape(&list->items[i].placed, &pose);
    }
    double turn = def->turn_deg != 0 ? def->turn_deg : 360.0 / copies_of(def);
    for (int copy = 1; copy < copies_of(def); copy++) {
        for (size_t i = first; i < end; i++) {
            ep_placed_shape turned =
                ep_place_shape(&list->items[i].placed, &(ep_pose){.orientation = ep_turn_deg(EP_UP, turn * copy)});
            EP_PUSH(list, (ep_collider){.placed = turned});
        }
    }
    return true;
}

bool ep_add_colliders(ep_collider_list *list, const ep_box_def *defs, size_t count, const char *key, ep_arena *arena,
                      ep_error *error)
{
    size_t with_copies = 0;
    for (size_t i = 0; i < count; i++) {
        with_copies += (size_t)copies_of(&defs[i]);
        list->triangles += (size_t)copies_of(&defs[i]) * defs[i].triangle_count;
    }
    list->defined += with_copies;
    if (with_copies > EP_MAX_PARTS_OF_CLASS) {
        return EP_FAIL(error, EP_LIMIT_EXCEEDED, key, "with their copies there are %zu boxes, and the limit is %d",
                       with_copies, EP_MAX_PARTS_OF_CLASS);
    }
    if (list->defined > EP_MAX_COLLIDERS || list->triangles > EP_MAX_TRIANGLES) {
        return EP_FAIL(error, EP_LIMIT_EXCEEDED, key,
                       "a class may have %d colliders and %d triangles in all, with their copies", EP_MAX_COLLIDERS,
                       EP_MAX_TRIANGLES);
    }
    for (size_t i = 0; i < count; i++) {
        if (!add_collider(list, &defs[i], arena, error)) {
            return EP_WITHIN(error, "%s[%zu]", key, i);
        }
    }
    return true;
}
