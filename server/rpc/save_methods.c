// The methods about the save.
#include "proto/json/records.h"
#include "server/rpc/methods.h"
#include "server/session/saving.h"
#include "sim/base/error.h"
#include "sim/universe/schemas.h"

typedef struct bookmark_params {
    const char *name;
} bookmark_params;

static const ep_field FIELDS[] = {EP_FIELD(bookmark_params, name, "It stands for the moment wherever `--at` is given.",
                                           .required = true, EP_PLAIN_NAME)};
static const ep_schema BOOKMARK = EP_SCHEMA(bookmark_params, FIELDS);

static cJSON *checkpoint(const ep_call *call)
{
    if (!ep_check_writable(call->context, call->error)) {
        return NULL;
    }
    call->context->saving.recorder.wants_checkpoint = true;
    ep_promise_present(call->context);
    return ep_moment_json(call->world);
}

static bool record_bookmark(const ep_call *call, bool is_removal)
{
    const char *name = ((const bookmark_params *)call->params)->name;
    bool is_sound = (name[0] != '\0' || EP_INVALID(call->error, "name", "it must not be empty")) &&
                    ep_check_writable(call->context, call->error);
    if (is_sound) {
        ep_record_bookmark(&call->context->saving.recorder, name, is_removal);
    }
    return is_sound;
}

static cJSON *add_bookmark(const ep_call *call)
{
    return record_bookmark(call, false) ? ep_moment_json(call->world) : NULL;
}

static cJSON *remove_bookmark(const ep_call *call)
{
    return record_bookmark(call, true) ? cJSON_CreateObject() : NULL;
}

const ep_server_method ep_save_methods[] = {
    {.name = "save.checkpoint",
     .help = "Writes a checkpoint. Returns the `tick`, `time` and `hash`.",
     .access = EP_ACCESS_ADMIN,
     .params = &ep_no_params,
     .answer = checkpoint,
     .has_effects = true},
    {.name = "bookmark.add",
     .help = "Names the present, in place of any moment of that name, so that it is never thinned. Returns the same.",
     .access = EP_ACCESS_ADMIN,
     .params = &BOOKMARK,
     .answer = add_bookmark,
     .has_effects = true},
    {.name = "bookmark.remove",
     .help = "Removes a bookmark, if it is there.",
     .access = EP_ACCESS_ADMIN,
     .params = &BOOKMARK,
     .answer = remove_bookmark,
     .has_effects = true},
    {0},
};
