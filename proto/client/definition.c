#include "proto/client/definition.h"

#include "proto/json/codec.h"
#include "sim/base/error.h"
#include "sim/world/commands.h"
#include "sim/world/world_schema.h"

ep_world *ep_world_of_definition(const cJSON *json, ep_error *error)
{
    ep_world_def definition = {0};
    ep_arena arena = {0};
    bool is_sound = ep_decode(&ep_world_schema, json, &definition, &arena, error);
    ep_world *world = is_sound ? ep_world_create(&definition, error) : NULL;
    if (world == NULL) {
        ep_error_locate(error, "definition");
    }
    ep_arena_free(&arena);
    return world;
}
