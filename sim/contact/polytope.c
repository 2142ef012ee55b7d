#include "sim/contact/polytope.h"

#include "sim/base/assert.h"

enum {
    MOST_FACES = 2 * EP_MAX_CONVEX_POINTS - 4,
    MOST_EDGES = 3 * EP_MAX_CONVEX_POINTS - 6
};

static const ep_vec3 CUBE_VERTICES[] = {{-1, -1, -1}, {1, -1, -1}, {-1, 1, -1}, {1, 1, -1},
                                        {-1, -1, 1},  {1, -1, 1},  {-1, 1, 1},  {1, 1, 1}};
static const uint8_t CUBE_CORNERS[] = {1, 3, 7, 5, 0, 4, 6, 2, 2, 6, 7, 3, 0, 1, 5, 4, 4, 5, 7, 6, 0, 2, 3, 1};
static const ep_face CUBE_FACES[] = {{{1, 0, 0}, 1, 0, 4},   {{-1, 0, 0}, 1, 4, 4}, {{0, 1, 0}, 1, 8, 4},
                                     {{0, -1, 0}, 1, 12, 4}, {{0, 0, 1}, 1, 16, 4}, {{0, 0, -1}, 1, 20, 4}};
static const ep_edge CUBE_EDGES[] = {{{0, 1}, {2, 4}}, {{2, 3}, {0, 6}}, {{4, 5}, {6, 0}}, {{6, 7}, {4, 2}},
                                     {{0, 2}, {1, 4}}, {{1, 3}, {0, 5}}, {{4, 6}, {5, 0}}, {{5, 7}, {4, 1}},
                                     {{0, 4}, {1, 2}}, {{1, 5}, {0, 3}}, {{2, 6}, {3, 0}}, {{3, 7}, {2, 1}}};
const ep_polytope ep_cube = {.vertices = CUBE_VERTICES,
                             .faces = CUBE_FACES,
                             .corners = CUBE_CORNERS,
                             .edges = CUBE_EDGES,
                             .vertex_count = 8,
                             .face_count = 6,
                             .edge_count = 12,
                             .core = 1};

/// There are so few points that every three of them can be tried as a face.
typedef struct hull {
    const ep_vec3 *points;
    int count;
    double tolerance; ///< Metres within which a point is in a plane.
    ep_face faces[MOST_FACES];
    uint64_t members[MOST_FACES]; ///< A bit for each point that is in the face's plane.
    uint8_t corners[2 * MOST_EDGES];
    ep_edge edges[MOST_EDGES];
    int face_count, corner_count, edge_count;
    bool is_broken;
} hull;

/// The points in the plane, or 0 if there are some on both sides of it. It turns the face outward.
static uint64_t members_of(const hull *made, ep_face *face)
{
    uint64_t members = 0;
    bool has_above = false;
    bool has_below = false;
    for (int i = 0; i < made->count && !(has_above && has_below); i++) {
        double height = ep_dot(face->normal, made->points[i]) - face->offset;
        has_above |= height > made->tolerance;
        has_below |= height < -made->tolerance;
        members |= (uint64_t)(fabs(height) <= made->tolerance) << i;
    }
    if (has_above) {
        *face = (ep_face){.normal = ep_scale(face->normal, -1), .offset = -face->offset};
    }
    return has_above != has_below ? members : 0;
}

/// The next corner anticlockwise, by gift wrapping. Of several in a line it is the farthest.
static int corner_after(const hull *made, ep_vec3 normal, uint64_t members, int from)
{
    int best = from;
    for (int i = 0; i < made->count; i++) {
        ep_vec3 way = ep_sub(made->points[best], made->points[from]);
        ep_vec3 other = ep_sub(made->points[i], made->points[from]);
        double turn = ep_dot(ep_cross(way, other), normal);
        double blur = made->tolerance * ep_max(ep_length(way), ep_length(other));
        if ((members >> i & 1) != 0 &&
            (turn < -blur || (turn <= blur && ep_length(other) > ep_length(way) + made->tolerance))) {
            best = i;
        }
    }
    return best;
}

/// The member that is farthest from any one of them is a corner.
static int first_corner(const hull *made, uint64_t members, ep_vec3 member)
{
    int farthest = 0;
    double greatest = -1;
    for (int i = 0; i < made->count; i++) {
        if ((members >> i & 1) != 0 && ep_distance(made->points[i], member) > greatest + made->tolerance) {
            greatest = ep_distance(made->points[i], member);
            farthest = i;
        }
    }
    return farthest;
}

static void try_face(hull *made, int a, int b, int c)
{
    uint64_t three = (uint64_t)1 << a | (uint64_t)1 << b | (uint64_t)1 << c;
    ep_vec3 across = ep_cross(ep_sub(made->points[b], made->points[a]), ep_sub(made->points[c], made->points[a]));
    ep_face face = {.normal = ep_unit(across), .offset = ep_dot(ep_unit(across), made->points[a])};
    uint64_t members = ep_length(across) > made->tolerance * 1e-3 ? members_of(made, &face) : 0;
    for (int i = 0; i < made->face_count && members != 0; i++) {
        if ((made->members[i] & three) == three) {
            return;
        }
    }
    made->is_broken |= members != 0 && made->face_count == MOST_FACES;
    if (members == 0 || made->is_broken) {
        return;
    }
    face.first = (uint16_t)made->corner_count;
    int first = first_corner(made, members, made->points[a]);
    int corner = first;
    do {
        made->corners[made->corner_count++] = (uint8_t)corner;
        face.count++;
        corner = corner_after(made, face.normal, members, corner);
        made->is_broken |= corner != first && made->corner_count == 2 * MOST_EDGES;
    } while (corner != first && !made->is_broken);
    made->is_broken |= face.count < 3 || (made->corner_count == 2 * MOST_EDGES && made->face_count + 1 < MOST_FACES);
    made->members[made->face_count] = members;
    made->faces[made->face_count++] = face;
}

static void add_half_edge(hull *made, uint8_t from, uint8_t to, uint8_t wing, int *unpaired)
{
    for (int i = 0; i < made->edge_count; i++) {
        if (made->edges[i].ends[0] == to && made->edges[i].ends[1] == from) {
            made->edges[i].wings[1] = wing;
            --*unpaired;
            return;
        }
    }
    made->is_broken |= made->edge_count == MOST_EDGES;
    if (!made->is_broken) {
        made->edges[made->edge_count++] = (ep_edge){.ends = {from, to}, .wings = {wing, wing}};
        ++*unpaired;
    }
}

static void find_edges(hull *made)
{
    int unpaired = 0;
    for (const ep_face *face = made->faces; face < made->faces + made->face_count; face++) {
        const uint8_t *corners = made->corners + face->first;
        for (int i = 0; i < face->count; i++) {
            add_half_edge(made, corners[i], corners[(i + 1) % face->count], corners[(i + 2) % face->count], &unpaired);
        }
    }
    made->is_broken |= unpaired != 0;
}

static const ep_polytope *keep(const hull *made, ep_arena *arena)
{
    ep_polytope polytope = {
        .vertices = ep_arena_copy(arena, made->points, (size_t)made->count * sizeof *made->points),
        .faces = ep_arena_copy(arena, made->faces, (size_t)made->face_count * sizeof *made->faces),
        .corners = ep_arena_copy(arena, made->corners, (size_t)made->corner_count),
        .edges = ep_arena_copy(arena, made->edges, (size_t)made->edge_count * sizeof *made->edges),
        .vertex_count = made->count,
        .face_count = made->face_count,
        .edge_count = made->edge_count,
        .core = INFINITY,
    };
    for (int i = 0; i < made->face_count; i++) {
        polytope.core = ep_min(polytope.core, ep_max(made->faces[i].offset, 0));
    }
    return ep_arena_copy(arena, &polytope, sizeof polytope);
}

const ep_polytope *ep_convex_hull(const ep_vec3 *points, int count, ep_arena *arena)
{
    assert(count <= EP_MAX_CONVEX_POINTS);
    ep_vec3 distinct[EP_MAX_CONVEX_POINTS];
    hull made = {.points = distinct};
    for (int i = 0; i < count; i++) {
        made.tolerance = ep_max(made.tolerance, 1e-10 * ep_largest(points[i]));
    }
    for (int i = 0; i < count; i++) {
        int twin = 0;
        while (twin < made.count && ep_distance(distinct[twin], points[i]) > 1e3 * made.tolerance) {
            twin++;
        }
        if (twin == made.count) {
            distinct[made.count++] = points[i];
        }
    }
    for (int a = 0; a < made.count; a++) {
        for (int b = a + 1; b < made.count; b++) {
            for (int c = b + 1; c < made.count; c++) {
                try_face(&made, a, b, c);
            }
        }
    }
    if (!made.is_broken) {
        find_edges(&made);
    }
    return made.face_count >= 4 && !made.is_broken ? keep(&made, arena) : NULL;
}

const ep_polytope *ep_flat_polytope(const ep_vec3 *corners, int count, ep_vec3 normal, ep_arena *arena)
{
    assert(count >= 3 && count <= EP_MAX_CONVEX_POINTS);
    hull made;
    made.points = corners;
    made.count = made.edge_count = count;
    made.corner_count = 2 * count;
    made.face_count = 2;
    made.faces[0] = (ep_face){.normal = normal, .offset = ep_dot(normal, corners[0]), .count = (uint16_t)count};
    made.faces[1] = (ep_face){.normal = ep_scale(normal, -1),
                              .offset = -made.faces[0].offset,
                              .first = (uint16_t)count,
                              .count = (uint16_t)count};
    for (int i = 0; i < count; i++) {
        uint8_t wing = (uint8_t)((i + 2) % count);
        made.corners[i] = made.corners[2 * count - 1 - i] = (uint8_t)i;
        made.edges[i] = (ep_edge){.ends = {(uint8_t)i, (uint8_t)((i + 1) % count)}, .wings = {wing, wing}};
    }
    return keep(&made, arena);
}

ep_vec3 ep_polytope_inertia(const ep_polytope *polytope)
{
    // A tetrahedron from the origin to each triangle of each face.
    double volume = 0;
    ep_vec3 squares = EP_ZERO;
    for (const ep_face *face = polytope->faces; face < polytope->faces + polytope->face_count; face++) {
        const uint8_t *corners = polytope->corners + face->first;
        for (int i = 2; i < face->count; i++) {
            ep_vec3 a = polytope->vertices[corners[0]];
            ep_vec3 b = polytope->vertices[corners[i - 1]];
            ep_vec3 c = polytope->vertices[corners[i]];
            ep_vec3 sum = ep_add(ep_add(a, b), c);
            ep_vec3 terms =
                ep_add(ep_add(ep_multiply(a, a), ep_multiply(b, b)), ep_add(ep_multiply(c, c), ep_multiply(sum, sum)));
            volume += ep_dot(a, ep_cross(b, c));
            squares = ep_add_scaled(squares, terms, ep_dot(a, ep_cross(b, c)) / 20);
        }
    }
    return ep_scale((ep_vec3){squares.y + squares.z, squares.x + squares.z, squares.x + squares.y}, 1 / volume);
}
