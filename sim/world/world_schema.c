#include "sim/world/world_schema.h"

#include "epicycle/checkpoint.h"
#include "sim/state/class.h"
#include "sim/world/commands.h"

static const ep_field WORLD_FIELDS[] = {
    EP_FIELD(ep_world_def, about, "Notes and credits.", .max = EP_MAX_TEXT_BYTES),
    EP_FIELD(ep_world_def, tick_hz, "Ticks in a second, 64 by default.", .min = 1, .max = EP_MAX_TICK_HZ),
    EP_FIELD(ep_world_def, seed, "Any text. It decides all terrain and every generated system.",
             .max = EP_MAX_TEXT_BYTES),
    EP_FIELD(ep_world_def, generator,
             "The version of what the seed gives. By default the latest, which a save then keeps.", .min = 1,
             .max = EP_GENERATOR_VERSION),
    EP_LIST_FIELD(ep_world_def, systems, system_count, ep_system_schema, "By default, the bundled \"SOL\" alone.",
                  .max = EP_MAX_SYSTEMS),
    EP_LIST_FIELD(ep_world_def, generated_bodies, generated_body_count, ep_generated_body_schema,
                  "Pads on planets and moons that the seed gives.", .max = EP_MAX_GENERATED_BODIES),
    EP_LIST_FIELD(ep_world_def, classes, class_count, ep_class_schema, "Added to the bundled ones, or in their place.",
                  .max = EP_MAX_CLASSES),
    EP_OBJECT_FIELD(ep_world_def, players, ep_players_schema, "What players get, and may do."),
    EP_OPTIONAL_OBJECT_FIELD(ep_world_def, script, ep_script_schema,
                             "The game's rules, in Lua. In a file it may be the path of the script instead."),
};
const ep_schema ep_world_schema = EP_SCHEMA(ep_world_def, WORLD_FIELDS);
