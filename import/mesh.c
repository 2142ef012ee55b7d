#include "import/mesh.h"

#include "sim/base/assert.h"

/// Three points in a line are off it by up to about a step once they are rounded.
static bool has_area(const ep_vec3 corners[3])
{
    ep_vec3 a = ep_rounded_vector(corners[0]);
    ep_vec3 b = ep_rounded_vector(corners[1]);
    ep_vec3 c = ep_rounded_vector(corners[2]);
    double longest = ep_max(ep_distance(a, b), ep_max(ep_distance(b, c), ep_distance(c, a)));
    return ep_length(ep_cross(ep_sub(b, a), ep_sub(c, a))) > longest * 1.5 / EP_STEPS_PER_METRE;
}

static size_t index_of(const ep_points *vertices, ep_vec3 corner)
{
    ep_vec3 rounded = ep_rounded_vector(corner);
    assert(vertices->items != NULL);
    const ep_vec3 *found = bsearch(&rounded, vertices->items, vertices->count, sizeof rounded, ep_compare_points);
    assert(found != NULL);
    return (size_t)(found - vertices->items);
}

/// It starts at its least corner, and keeps its winding.
static ep_face face_of(const ep_points *vertices, const ep_vec3 corners[3])
{
    ep_face face = {{index_of(vertices, corners[0]), index_of(vertices, corners[1]), index_of(vertices, corners[2])}};
    while (face.corners[0] > face.corners[1] || face.corners[0] > face.corners[2]) {
        face = (ep_face){{face.corners[1], face.corners[2], face.corners[0]}};
    }
    return face;
}

static int compare_unwound(const ep_face *one, const ep_face *other)
{
    const size_t *a = one->corners;
    const size_t *b = other->corners;
    if (a[0] != b[0]) {
        return EP_ORDER(a[0], b[0]);
    }
    size_t a_middle = a[1] < a[2] ? 1 : 2;
    size_t b_middle = b[1] < b[2] ? 1 : 2;
    return a[a_middle] != b[b_middle] ? EP_ORDER(a[a_middle], b[b_middle]) : EP_ORDER(a[3 - a_middle], b[3 - b_middle]);
}

static int compare_faces(const void *a, const void *b)
{
    const ep_face *one = a;
    const ep_face *other = b;
    int order = compare_unwound(one, other);
    return order != 0 ? order : EP_ORDER(one->corners[1], other->corners[1]);
}

static void drop_repeats(ep_welded_mesh *mesh)
{
    EP_SORT(&mesh->faces, compare_faces);
    size_t kept = 0;
    EP_EACH (face, &mesh->faces) {
        if (kept == 0 || compare_unwound(face, &mesh->faces.items[kept - 1]) != 0) {
            mesh->faces.items[kept++] = *face;
        }
    }
    mesh->faces.count = kept;
}

ep_welded_mesh ep_weld_triangles(const ep_points *corners)
{
    ep_points kept = {0};
    for (size_t i = 0; i + 2 < corners->count; i += 3) {
        if (has_area(&corners->items[i])) {
            EP_PUSH(&kept, corners->items[i]);
            EP_PUSH(&kept, corners->items[i + 1]);
            EP_PUSH(&kept, corners->items[i + 2]);
        }
    }
    ep_welded_mesh mesh = {.vertices = ep_welded(&kept)};
    for (size_t i = 0; i + 2 < kept.count; i += 3) {
        EP_PUSH(&mesh.faces, face_of(&mesh.vertices, &kept.items[i]));
    }
    free(kept.items);
    drop_repeats(&mesh);
    return mesh;
}
