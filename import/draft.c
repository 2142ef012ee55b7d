#include "import/draft.h"

#include "epicycle/conventions.h"
#include "sim/base/text.h"

cJSON *ep_member(cJSON *object, const char *key, cJSON *(*create)(void))
{
    cJSON *member = ep_json_get(object, key);
    return member != NULL ? member : ep_json_set(object, key, create());
}

cJSON *ep_draft_add(ep_draft *draft, cJSON *owner, const char *key, const ep_node *node)
{
    cJSON *item = cJSON_CreateObject();
    cJSON_AddItemToArray(ep_member(owner, key, cJSON_CreateArray), item);
    if (node != NULL) {
        EP_PUSH(&draft->pieces, (ep_piece){.json = item, .node = node});
    }
    return item;
}

void ep_merge_keys(cJSON *object, const cJSON *keys)
{
    for (const cJSON *key = keys != NULL ? keys->child : NULL; key != NULL; key = key->next) {
        cJSON *present = ep_json_get(object, key->string);
        if (cJSON_IsObject(present) && cJSON_IsObject(key)) {
            ep_merge_keys(present, key);
        } else if (present != NULL) {
            cJSON_ReplaceItemInObjectCaseSensitive(object, key->string, cJSON_Duplicate(key, true));
        } else {
            cJSON_AddItemToObject(object, key->string, cJSON_Duplicate(key, true));
        }
    }
}

bool ep_draft_blame(const ep_draft *draft, ep_error *error)
{
    char path[sizeof error->path];
    memcpy(path, error->path, sizeof path);
    const ep_node *culprit = NULL;
    const cJSON *json = draft->class;
    char *rest;
    for (char *step = strtok_r(path, ".[]", &rest); step != NULL; step = strtok_r(NULL, ".[]", &rest)) {
        json = cJSON_IsArray(json) ? cJSON_GetArrayItem(json, (int)strtol(step, NULL, 10)) : ep_json_get(json, step);
        EP_EACH (piece, &draft->pieces) {
            if (piece->json == json) {
                culprit = piece->node;
            }
        }
    }
    return culprit != NULL && ep_blame_node(culprit->label, error);
}

static void set_unless_zero(cJSON *object, const char *key, ep_vec3 vector)
{
    if (!ep_is_zero(ep_rounded_vector(vector))) {
        ep_json_set(object, key, ep_json_vector(ep_rounded_vector(vector)));
    }
}

void ep_write_pose(cJSON *object, ep_vec3 position, ep_quat orientation)
{
    ep_euler angles = ep_euler_from_quat(orientation);
    set_unless_zero(object, "position", position);
    set_unless_zero(object, "rotation_deg", (ep_vec3){angles.pitch_deg, angles.yaw_deg, angles.roll_deg});
}

void ep_write_box(cJSON *object, ep_fitted_box box)
{
    ep_vec3 size = {ep_max(box.size.x, EP_THINNEST_BOX), ep_max(box.size.y, EP_THINNEST_BOX),
                    ep_max(box.size.z, EP_THINNEST_BOX)};
    ep_write_pose(object, box.position, box.orientation);
    set_unless_zero(object, "size", size);
}

void ep_write_points(cJSON *object, const char *key, const ep_points *points)
{
    cJSON *list = ep_json_set(object, key, cJSON_CreateArray());
    EP_EACH (point, points) {
        cJSON_AddItemToArray(list, ep_json_vector(ep_rounded_vector(*point)));
    }
}
