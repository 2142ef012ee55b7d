#include "import/markers.h"

#include "import/notes.h"
#include "sim/base/error.h"
#include "sim/base/text.h"

/// Names are compared in pairs, so their number is bounded first. A class takes fewer still.
enum {
    MOST_MARKERS = 20000
};

/// Seats and pilots' seats are in one list.
static ep_node_role list_of(const ep_node *node)
{
    return node->tag.role == EP_NODE_PILOT ? EP_NODE_SEAT : node->tag.role;
}

static bool shares_name(const ep_node_list *model, const ep_node *node)
{
    EP_EACH (other, &model->nodes) {
        if (*other != node && list_of(*other) == list_of(node) && strcmp((*other)->tag.name, node->tag.name) == 0) {
            return true;
        }
    }
    return false;
}

cJSON *ep_add_named(ep_draft *draft, cJSON *owner, const char *key, const ep_node *node)
{
    const ep_tag *tag = &node->tag;
    bool is_numbered = tag->copy[0] != '\0' && shares_name(draft->model, node);
    cJSON *item = ep_draft_add(draft, owner, key, node);
    ep_json_set_text(item, "name",
                     ep_printable_of("%s%s%s", tag->name, is_numbered ? "_" : "", is_numbered ? tag->copy : "").text);
    return item;
}

/// Around its mesh, and a door's around what is inside it too. An empty is a cube of 2 m, as Blender draws it.
static ep_fitted_box box_of(const ep_node_list *model, const ep_node *node)
{
    ep_points points = {0};
    EP_EACH (each, &model->nodes) {
        const ep_node *other = *each;
        if (other == node ||
            (other->owner == node && ep_node_is_matter(other) && other->tag.collision != EP_COLLISION_NONE)) {
            EP_EACH (corner, &other->corners) {
                EP_PUSH(&points, *corner);
            }
        }
    }
    bool is_empty = points.count == 0;
    for (int corner = 0; is_empty && corner < 8; corner++) {
        ep_vec3 side = {corner & 1 ? 1 : -1, corner & 2 ? 1 : -1, corner & 4 ? 1 : -1};
        EP_PUSH(&points, ep_affine_point(&node->transform, side));
    }
    ep_fitted_box box = ep_fit_box(&points, node->orientation);
    free(points.items);
    return box;
}

static cJSON *with_spot(cJSON *item, const ep_node *node)
{
    ep_vec3 forward = ep_rotate(node->orientation, EP_FORWARD);
    double yaw_deg = ep_rounded(ep_degrees(ep_angle_about(EP_UP, EP_FORWARD, ep_flatten(forward, EP_UP))));
    ep_write_pose(item, node->position, EP_IDENTITY);
    if (yaw_deg != 0) {
        ep_json_set_number(item, "yaw_deg", yaw_deg == -180 ? 180 : yaw_deg);
    }
    return item;
}

static cJSON *with_pose(cJSON *item, const ep_node *node)
{
    ep_write_pose(item, node->position, node->orientation);
    return item;
}

static cJSON *with_flag(cJSON *item, const char *key)
{
    ep_json_set(item, key, cJSON_CreateTrue());
    return item;
}

static cJSON *add_zone(ep_draft *draft, const ep_node *node)
{
    cJSON *zone = ep_add_named(draft, draft->class, "zones", node);
    ep_fitted_box box = box_of(draft->model, node);
    if (node->tag.is_sphere || ep_json_get(node->tag.keys, "radius") != NULL) {
        ep_write_pose(zone, box.position, EP_IDENTITY);
        ep_json_set_number(zone, "radius", ep_rounded(ep_largest(box.size) / 2));
    } else {
        ep_write_box(zone, box);
    }
    return zone;
}

static cJSON *add_volume(ep_draft *draft, const ep_node *node)
{
    cJSON *volume = ep_draft_add(draft, draft->interior, "volume", node);
    ep_write_box(volume, box_of(draft->model, node));
    return volume;
}

/// The door that `open` is inside, or else the one of its name, or NULL.
static const ep_node *door_of(const ep_node_list *model, const ep_node *open)
{
    if (open->owner != NULL && open->owner->tag.role == EP_NODE_DOOR) {
        return open->owner;
    }
    const ep_node *door = NULL;
    EP_EACH (other, &model->nodes) {
        const ep_tag *tag = &(*other)->tag;
        if (tag->role == EP_NODE_DOOR && strcmp(tag->name, open->tag.name) == 0 &&
            (door == NULL || strcmp(tag->copy, open->tag.copy) == 0)) {
            door = *other;
        }
    }
    return door;
}

static cJSON *add_door(ep_draft *draft, const ep_node *node)
{
    cJSON *door = ep_add_named(draft, draft->interior, "doors", node);
    ep_write_box(ep_member(door, "closed", cJSON_CreateObject), box_of(draft->model, node));
    return door;
}

static bool add_open(ep_draft *draft, const ep_node *node, ep_error *error)
{
    const ep_node *door = door_of(draft->model, node);
    EP_EACH (piece, &draft->pieces) {
        if (piece->node == door && ep_json_get(piece->json, "open") == NULL) {
            ep_write_box(ep_member(piece->json, "open", cJSON_CreateObject), box_of(draft->model, node));
            return true;
        }
    }
    return door != NULL ? EP_INVALID(error, "", "\"%s\" already has a box for when it is open", door->label)
                        : EP_INVALID(error, "", "there is no DOOR_%s for it to be the open box of", node->tag.name);
}

/// What the node has become, or NULL if it is no marker, or is left for later.
static cJSON *add_marker(ep_draft *draft, const ep_node *node)
{
    switch (node->tag.role) {
    case EP_NODE_SEAT:
        return with_spot(ep_add_named(draft, draft->interior, "seats", node), node);
    case EP_NODE_PILOT:
        return with_flag(with_spot(ep_add_named(draft, draft->interior, "seats", node), node), "pilot");
    case EP_NODE_SPAWN:
        return with_spot(ep_draft_add(draft, draft->interior, "spawn_points", node), node);
    case EP_NODE_BERTH:
        return with_flag(with_spot(ep_draft_add(draft, draft->interior, "spawn_points", node), node), "for_hulls");
    case EP_NODE_PORT:
        return with_pose(ep_add_named(draft, draft->class, "ports", node), node);
    case EP_NODE_SOCKET:
        return with_pose(ep_add_named(draft, ep_member(draft->class, "data", cJSON_CreateObject), "sockets", node),
                         node);
    case EP_NODE_DOOR:
        return add_door(draft, node);
    case EP_NODE_ZONE:
        return add_zone(draft, node);
    case EP_NODE_VOLUME:
        return add_volume(draft, node);
    default:
        return NULL;
    }
}

static bool suits_a_prop(ep_node_role role)
{
    return role == EP_NODE_SHAPE || role == EP_NODE_CLASS || role == EP_NODE_SOCKET;
}

static size_t count_markers(const ep_node_list *model)
{
    size_t count = 0;
    EP_EACH (node, &model->nodes) {
        count += (*node)->tag.role != EP_NODE_SHAPE;
    }
    return count;
}

bool ep_import_markers(ep_draft *draft, ep_error *error)
{
    if (count_markers(draft->model) > MOST_MARKERS) {
        return EP_FAIL(error, EP_LIMIT_EXCEEDED, "", "it has more than %d markers", MOST_MARKERS);
    }
    EP_EACH (each, &draft->model->nodes) {
        const ep_node *node = *each;
        if (draft->interior == NULL && !suits_a_prop(node->tag.role)) {
            ep_note("\"%s\" marks nothing, since a prop has only a shape and sockets", node->label);
            continue;
        }
        cJSON *item = add_marker(draft, node);
        if (item == NULL) {
            continue;
        }
        ep_merge_keys(item, node->tag.keys);
        if (node->owner != NULL && node->owner->tag.role == EP_NODE_PART) {
            ep_note("\"%s\" will not move with \"%s\": only colliders do", node->label, node->owner->label);
        }
    }
    EP_EACH (node, &draft->model->nodes) {
        if (draft->interior != NULL && (*node)->tag.role == EP_NODE_OPEN && !add_open(draft, *node, error)) {
            return ep_blame_node((*node)->label, error);
        }
    }
    return true;
}
