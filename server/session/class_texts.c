#include "server/session/class_texts.h"

#include "proto/json/codec.h"
#include "sim/state/class.h"
#include "sim/world/commands.h"
#include "sim/world/world_schema.h"

const char *ep_class_text(ep_class_texts *texts, uint64_t generation, const ep_class_def *class)
{
    if (texts->generation != generation) {
        ep_class_texts_clear(texts);
        texts->generation = generation;
    }
    char *text = ep_map_get(&texts->by_name, class->name);
    if (text == NULL) {
        char *printed = ep_json_finish(ep_encode_to_print(&ep_class_schema, class));
        text = ep_arena_text(&texts->arena, printed);
        free(printed);
        ep_map_add(&texts->by_name, ep_arena_text(&texts->arena, class->name), text);
    }
    return text;
}

/// All but the classes, with the object left open for them.
static void write_outline(const ep_world_def *definition, ep_bytes *out)
{
    ep_world_def outline = *definition;
    outline.players = (ep_players_def){0};
    outline.script = NULL;
    outline.classes = NULL;
    outline.class_count = 0;
    ep_json_append(out, "", ep_encode(&ep_world_schema, &outline));
    out->count--;
}

bool ep_write_setting(ep_class_texts *texts, uint64_t generation, const ep_world *world, size_t piece, ep_bytes *out)
{
    const ep_world_def *definition = ep_world_definition(world);
    if (piece == 0) {
        write_outline(definition, out);
    } else {
        ep_json_append(out, piece == 1 ? ",\"classes\":[" : ",", NULL);
        ep_json_append(out, ep_class_text(texts, generation, &definition->classes[piece - 1]), NULL);
    }
    if (piece < definition->class_count) {
        return true;
    }
    ep_json_append(out, piece > 0 ? "]}" : "}", NULL);
    return false;
}

void ep_class_texts_clear(ep_class_texts *texts)
{
    ep_map_free(&texts->by_name);
    ep_arena_free(&texts->arena);
    *texts = (ep_class_texts){0};
}
