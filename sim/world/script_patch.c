// The commands about a world's script. The simulation only keeps its text: the server runs it.
#include "sim/base/error.h"
#include "sim/base/text.h"
#include "sim/world/commands.h"
#include "sim/world/install.h"
#include "sim/world/patches.h"
#include "sim/world/transaction.h"

#include <string.h>

bool ep_check_script_text(const ep_script_def *script, ep_error *error)
{
    size_t size = strlen(script->source);
    for (size_t i = 0; i < script->module_count; i++) {
        size += strlen(script->modules[i].source);
        for (size_t earlier = 0; earlier < i; earlier++) {
            if (strcmp(script->modules[earlier].name, script->modules[i].name) == 0) {
                ep_error_set(error, EP_NAME_TAKEN, "name", "there is already a module \"%s\"", script->modules[i].name);
                return EP_WITHIN(error, "modules[%zu]", i);
            }
        }
    }
    return size <= EP_MAX_SCRIPT_BYTES ||
           EP_FAIL(error, EP_LIMIT_EXCEEDED, "", "a script may be at most %d MiB, with its modules",
                   EP_MAX_SCRIPT_BYTES >> 20);
}

/// `script` may be NULL.
static void install_script(ep_world *world, const ep_script_def *script)
{
    ep_arena arena = {0};
    ep_script_def *copy = script != NULL ? ep_arena_copy(&arena, script, sizeof *script) : NULL;
    if (copy != NULL) {
        ep_schema_adopt(&ep_script_schema, copy, &arena);
    }
    ep_arena_free(&world->script);
    world->script = arena;
    world->definition.script = copy;
}

static void undo_script(ep_world *world, const void *before)
{
    install_script(world, before);
    ep_note_patch(world, EP_SCRIPT_SET, "");
}

bool ep_apply_script_set(ep_world *world, const ep_command *command, ep_id *created, ep_error *error)
{
    *created = 0;
    const ep_script_def *before = world->definition.script;
    if (!ep_check_script_text(&command->params.script, error)) {
        return false;
    }
    ep_begin_patch(world, undo_script, before != NULL ? ep_keep_for_undo(world, &ep_script_schema, before) : NULL);
    install_script(world, &command->params.script);
    ep_finish_patch(world, EP_SCRIPT_SET, "");
    return true;
}

bool ep_apply_script_fail(ep_world *world, const ep_command *command, ep_id *created, ep_error *error)
{
    (void)error;
    *created = 0;
    const ep_script_fail *failure = &command->params.script_fail;
    ep_event *event = ep_raise(&world->state, EP_EVENT_SCRIPT_FAILED, NULL, ep_now(&world->state));
    ep_error_set(&event->error, EP_SCRIPT_FAILED, "", "%s", failure->message);
    event->name = ep_event_text(&world->state, failure->handler);
    event->traceback = ep_event_text(&world->state, failure->traceback);
    return true;
}
