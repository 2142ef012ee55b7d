#include "import/parts.h"

#include "import/colliders.h"
#include "import/markers.h"
#include "import/notes.h"
#include "sim/base/error.h"
#include "sim/base/text.h"

typedef struct stop {
    const ep_node *node, *part;
    const char *name;
} stop;

typedef EP_ARRAY(stop) stop_list;

/// The "upper" of STOP_lift_upper if the part is "lift", or else NULL.
static const char *name_after(const ep_node *node, const ep_node *part)
{
    const char *rest = ep_text_after(node->tag.name, part->tag.name);
    return rest != NULL && rest[0] == '_' && rest[1] != '\0' ? rest + 1 : NULL;
}

/// A stop belongs to the part that it is inside, or else to the one with the longest name that starts its own. Among
/// copies of a part, that is the one with its own number.
static stop stop_of(const ep_node_list *model, const ep_node *node)
{
    if (node->owner != NULL && node->owner->tag.role == EP_NODE_PART) {
        const char *name = name_after(node, node->owner);
        return (stop){.node = node, .part = node->owner, .name = name != NULL ? name : node->tag.name};
    }
    stop best = {.node = node};
    EP_EACH (part, &model->nodes) {
        const char *name = (*part)->tag.role == EP_NODE_PART ? name_after(node, *part) : NULL;
        if (name != NULL && (best.name == NULL || name > best.name ||
                             (name == best.name && strcmp((*part)->tag.copy, node->tag.copy) == 0))) {
            best = (stop){.node = node, .part = *part, .name = name};
        }
    }
    return best;
}

static bool list_stops(const ep_node_list *model, stop_list *stops, ep_error *error)
{
    EP_EACH (node, &model->nodes) {
        if ((*node)->tag.role == EP_NODE_STOP) {
            stop found = stop_of(model, *node);
            if (found.part == NULL) {
                return EP_INVALID(error, "",
                                  "it belongs to no part; for PART_lift, put it inside that, or give it a "
                                  "name like STOP_lift_upper") ||
                       ep_blame_node((*node)->label, error);
            }
            EP_PUSH(stops, found);
        }
    }
    return true;
}

static bool stands_at(const ep_node *part, const ep_node *node)
{
    ep_vec3 turn = ep_rotation_vector(ep_compose(ep_inverse(part->orientation), node->orientation));
    return ep_distance(part->position, node->position) < 1e-3 && ep_length(turn) < 1e-3;
}

static void add_stop(ep_draft *draft, cJSON *item, const char *name, const ep_node *node)
{
    cJSON *json = ep_draft_add(draft, item, "stops", node);
    ep_json_set_text(json, "name", name);
    ep_write_pose(json, node->position, node->orientation);
    if (node->tag.role == EP_NODE_STOP) {
        ep_merge_keys(json, node->tag.keys);
    }
}

/// A part starts at its first stop, so that is where it stands in the model. Exporters keep no order of the artist's.
static void add_stops(ep_draft *draft, cJSON *item, const ep_node *part, const stop_list *stops)
{
    stop first = {.node = part, .name = "start"};
    EP_EACH (each, stops) {
        if (each->part == part && first.node == part && stands_at(part, each->node)) {
            first = *each;
        }
    }
    add_stop(draft, item, first.name, first.node);
    EP_EACH (each, stops) {
        if (each->part == part && each->node != first.node) {
            add_stop(draft, item, each->name, each->node);
        }
    }
    if (cJSON_GetArraySize(ep_json_get(item, "stops")) == 1 && ep_json_get(part->tag.keys, "stops") == NULL) {
        ep_note("\"%s\" has nowhere to go; add a marker with a name like STOP_%s_open", part->label, part->tag.name);
    }
}

static bool add_part(ep_draft *draft, const ep_node *part, const stop_list *stops, ep_error *error)
{
    if (part->owner != NULL) {
        return EP_INVALID(error, "", "it is inside \"%s\", and a part cannot ride on what moves", part->owner->label);
    }
    cJSON *item = ep_add_named(draft, draft->interior, "parts", part);
    add_stops(draft, item, part, stops);
    if (!ep_import_colliders(draft, item, part, error)) {
        return false;
    }
    ep_merge_keys(item, part->tag.keys);
    return true;
}

bool ep_import_parts(ep_draft *draft, ep_error *error)
{
    stop_list stops = {0};
    bool is_sound = list_stops(draft->model, &stops, error);
    EP_EACH (node, &draft->model->nodes) {
        if (is_sound && (*node)->tag.role == EP_NODE_PART) {
            is_sound = add_part(draft, *node, &stops, error) || ep_blame_node((*node)->label, error);
        }
    }
    free(stops.items);
    return is_sound;
}
