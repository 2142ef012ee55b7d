#include "import/class.h"

#include "import/colliders.h"
#include "import/markers.h"
#include "import/outline.h"
#include "import/parts.h"
#include "import/words.h"
#include "proto/json/codec.h"
#include "sim/base/error.h"
#include "sim/state/model.h"

static void add_heading(ep_draft *draft)
{
    const ep_import_settings *settings = draft->settings;
    const char *slash = strrchr(settings->path, '/');
    ep_json_set_text(draft->class, "name", settings->name);
    ep_json_set_text(draft->class, "kind", ep_import_kind_names[settings->kind]);
    ep_json_set_text(draft->class, "model", slash != NULL ? slash + 1 : settings->path);
}

/// A client that draws the file must do to it what the options did: scale it, then turn it, then move it.
static void add_model_transform(ep_draft *draft)
{
    const ep_import_settings *settings = draft->settings;
    cJSON *transform = cJSON_CreateObject();
    ep_write_pose(transform, draft->model->offset,
                  ep_inverse(ep_quat_from_axes(settings->up, ep_scale(settings->forward, -1))));
    if (settings->scale != 1) {
        ep_json_set_number(transform, "scale", settings->scale);
    }
    if (transform->child != NULL) {
        ep_json_set(ep_member(draft->class, "data", cJSON_CreateObject), "model_transform", transform);
    } else {
        cJSON_Delete(transform);
    }
}

static bool add_prop(ep_draft *draft, ep_error *error)
{
    return ep_import_prop_shape(draft, error) && ep_import_outline(draft, error) && ep_import_markers(draft, error);
}

static bool add_hull(ep_draft *draft, ep_error *error)
{
    if (draft->settings->centres) {
        ep_move_model(draft->model, ep_rounded_vector(ep_scale(ep_range_centre(ep_matter_range(draft->model)), -1)));
    }
    if (!ep_import_outline(draft, error)) {
        return false;
    }
    draft->interior = ep_member(draft->class, "interior", cJSON_CreateObject);
    if (!ep_import_markers(draft, error)) {
        return false;
    }
    ep_add_default_volume(draft);
    return ep_import_colliders(draft, draft->interior, NULL, error) && ep_import_parts(draft, error);
}

/// The command line wins over the model. The shapes were made for one kind, so only --kind may choose that.
static bool add_given_keys(ep_draft *draft, ep_error *error)
{
    ep_merge_keys(draft->class, draft->model->keys);
    EP_EACH (node, &draft->model->nodes) {
        if ((*node)->tag.role == EP_NODE_CLASS) {
            ep_merge_keys(draft->class, (*node)->tag.keys);
        }
    }
    cJSON_ReplaceItemInObjectCaseSensitive(draft->class, "name", ep_json_text(draft->settings->name));
    ep_merge_keys(draft->class, draft->settings->keys);
    const char *kind = ep_json_get_text(draft->class, "kind");
    return (kind != NULL && strcmp(kind, ep_import_kind_names[draft->settings->kind]) == 0) ||
           EP_INVALID(error, "kind", "give that with --kind");
}

/// Does with the class what a server would.
static bool check_class(const ep_draft *draft, ep_error *error)
{
    ep_arena arena = {0};
    ep_class_def def = {0};
    char *text = ep_json_finish(cJSON_Duplicate(draft->class, true));
    cJSON *json = ep_json_parse(text, strlen(text), error);
    bool is_sound = json != NULL && ep_decode(&ep_class_schema, json, &def, &arena, error) &&
                    ep_class_complete(&def, &arena, error) && ep_model_make(&def, &arena, error) != NULL;
    cJSON_Delete(json);
    free(text);
    ep_arena_free(&arena);
    return is_sound || ep_draft_blame(draft, error);
}

cJSON *ep_import_class(const ep_import_settings *settings, ep_node_list *model, ep_error *error)
{
    ep_draft draft = {.settings = settings, .model = model, .class = cJSON_CreateObject()};
    add_heading(&draft);
    bool is_sound = ep_check_unit(settings, model, error) &&
                    (settings->kind == EP_IMPORT_PROP ? add_prop(&draft, error) : add_hull(&draft, error));
    add_model_transform(&draft);
    is_sound = is_sound && add_given_keys(&draft, error) && check_class(&draft, error);
    free(draft.pieces.items);
    if (!is_sound) {
        cJSON_Delete(draft.class);
        return NULL;
    }
    return draft.class;
}
