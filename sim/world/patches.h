// The commands that change a world's definition.
#pragma once

#include "sim/base/schema.h"
#include "sim/commands/appliers.h"

ep_applier ep_apply_class_set, ep_apply_pad_set, ep_apply_body_add, ep_apply_world_set, ep_apply_script_set,
    ep_apply_script_fail;

/// A deep copy that lasts until the transaction ends, or outside one NULL.
const void *ep_keep_for_undo(ep_world *world, const ep_schema *schema, const void *object);

/// Counts a patch that has been applied, and tells of it. `name` is as `ep_note_patch` takes it.
void ep_finish_patch(ep_world *world, ep_method method, const char *name);

/// Makes an error's path start at the command's own `key`, and not at the `depth` lists that hold it. It is false.
bool ep_blame_patch(ep_error *error, const char *key, int depth);

/// Refuses a script that is too long, or has two modules of one name.
bool ep_check_script_text(const ep_script_def *script, ep_error *error);
