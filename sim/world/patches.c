// What the patches share, and the one that sets the players.
#include "sim/world/patches.h"
#include "sim/base/error.h"
#include "sim/base/text.h"
#include "sim/world/commands.h"
#include "sim/world/install.h"
#include "sim/world/internal.h"
#include "sim/world/transaction.h"

#include <string.h>

const void *ep_keep_for_undo(ep_world *world, const ep_schema *schema, const void *object)
{
    ep_arena *arena = ep_undo_arena(world);
    if (arena == NULL) {
        return NULL;
    }
    void *copy = ep_arena_copy(arena, object, schema->size);
    ep_schema_adopt(schema, copy, arena);
    return copy;
}

void ep_finish_patch(ep_world *world, ep_method method, const char *name)
{
    world->state.patches++;
    world->state.position_cache = 0;
    ep_raise(&world->state, EP_EVENT_PATCHED, NULL, ep_now(&world->state))->method = method;
    ep_note_patch(world, method, name);
    ep_end_patch(world);
}

bool ep_blame_patch(ep_error *error, const char *key, int depth)
{
    const char *rest = error->path;
    for (; depth > 0 && strchr(rest, ']') != NULL; depth--) {
        rest = strchr(rest, ']') + 1;
    }
    ep_error_set(error, error->reason, rest + (*rest == '.'), "%s", error->message);
    return EP_WITHIN(error, "%s", key);
}

static void undo_players(ep_world *world, const void *before)
{
    ep_install_players(world, before);
    ep_note_patch(world, EP_WORLD_SET, "");
}

bool ep_apply_world_set(ep_world *world, const ep_command *command, ep_id *created, ep_error *error)
{
    *created = 0;
    const ep_players_def *players = command->params.world_set.players;
    if (!ep_check_players(world, players, error)) {
        return EP_WITHIN(error, "players.spawn");
    }
    ep_begin_patch(world, undo_players, ep_keep_for_undo(world, &ep_players_schema, &world->definition.players));
    ep_install_players(world, players);
    ep_finish_patch(world, EP_WORLD_SET, "");
    return true;
}
