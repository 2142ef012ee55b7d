// Making a world from its definition, and taking it apart.
#include "epicycle/checkpoint.h"
#include "sim/base/error.h"
#include "sim/base/text.h"
#include "sim/commands/placement.h"
#include "sim/lookup/sensors.h"
#include "sim/world/commands.h"
#include "sim/world/install.h"
#include "sim/world/internal.h"
#include "sim/world/patches.h"
#include "sim/world/transaction.h"
#include "sim/world/world_schema.h"

static bool add_classes(ep_world *world, const ep_class_def *classes, size_t count, ep_error *error)
{
    for (size_t i = 0; i < count; i++) {
        ep_class_slot made = {0};
        bool is_sound = ep_map_get(&world->classes, classes[i].name) == NULL ||
                        EP_FAIL(error, EP_NAME_TAKEN, "name", "there is already a class \"%s\"", classes[i].name);
        if (!is_sound || !ep_prepare_class(&made, &classes[i], error)) {
            return EP_WITHIN(error, "classes[%zu]", i);
        }
        ep_install_class(world, &made);
    }
    return true;
}

static bool add_generated_body(ep_world *world, const ep_generated_body_def *def, ep_error *error)
{
    ep_enter(world);
    ep_body *body = ep_find_solid_body(&world->directory, def->body, "body", error);
    if (body == NULL) {
        return false;
    }
    if (!ep_is_generated(body)) {
        return EP_INVALID(error, "body", "%s is authored, so its pads go in its own definition", ep_body_label(body));
    }
    if (body->def->pad_count > 0) {
        return EP_FAIL(error, EP_NAME_TAKEN, "body", "%s is listed twice", ep_body_label(body));
    }
    return ep_install_pads(world, body, def->pads, def->pad_count, &(ep_frames){0}, error);
}

static bool add_generated_bodies(ep_world *world, const ep_world_def *definition, ep_error *error)
{
    for (size_t i = 0; i < definition->generated_body_count; i++) {
        if (!add_generated_body(world, &definition->generated_bodies[i], error)) {
            return EP_WITHIN(error, "generated_bodies[%zu]", i);
        }
    }
    return true;
}

static bool check_timed(const ep_command *command, ep_error *error)
{
    if (!(*command->at >= 0 && *command->at <= EP_MAX_TIME)) {
        return EP_INVALID(error, "at", "%.10g is out of range; it must be from 0 to %.10g", *command->at, EP_MAX_TIME);
    }
    if ((unsigned)command->method >= EP_METHOD_COUNT) {
        return EP_FAIL(error, EP_UNKNOWN_METHOD, "method", "there is no such command");
    }
    return ep_schema_check(&ep_command_types[command->method].params, &command->params, error) ||
           EP_WITHIN(error, "params");
}

static int compare_timed(const void *left, const void *right)
{
    const ep_timed_command *a = left;
    const ep_timed_command *b = right;
    return a->tick != b->tick ? EP_ORDER(a->tick, b->tick) : EP_ORDER(a->command, b->command);
}

static bool keep_timed_commands(ep_world *world, const ep_world_def *source, ep_error *error)
{
    size_t count = 0;
    for (size_t i = 0; i < source->command_count; i++) {
        count += source->commands[i].at != NULL;
    }
    ep_command *kept = ep_arena_allocate(&world->commands, count * sizeof *kept);
    world->definition.commands = kept;
    world->definition.command_count = count;
    for (size_t i = 0; i < source->command_count; i++) {
        if (source->commands[i].at == NULL) {
            continue;
        }
        if (!check_timed(&source->commands[i], error)) {
            return EP_WITHIN(error, "commands[%zu]", i);
        }
        *kept = source->commands[i];
        kept->at = ep_arena_copy(&world->commands, kept->at, sizeof *kept->at);
        ep_schema_adopt(&ep_command_types[kept->method].params, &kept->params, &world->commands);
        int64_t tick = ep_instant_ceiling(ep_instant_from_seconds(*kept->at, world->definition.tick_hz));
        EP_PUSH(&world->timed, (ep_timed_command){.tick = tick, .command = kept++});
    }
    EP_SORT(&world->timed, compare_timed);
    return true;
}

bool ep_world_init(ep_world *world, const ep_world_def *definition, ep_error *error)
{
    world->definition = *definition;
    world->definition.tick_hz = definition->tick_hz != 0 ? definition->tick_hz : EP_DEFAULT_TICK_HZ;
    world->definition.generator = definition->generator != 0 ? definition->generator : EP_GENERATOR_VERSION;
    // Each class and each generated body is copied into an arena of its own.
    world->definition.generated_bodies = NULL;
    world->definition.generated_body_count = 0;
    world->definition.classes = NULL;
    world->definition.class_count = 0;
    ep_schema_adopt(&ep_world_schema, &world->definition, &world->arena);
    world->state.universe = &world->universe;
    world->state.players = &world->definition.players;
    world->state.sensors = world->sensors = ep_sensors_create(world);
    return ep_universe_init(&world->universe, &world->definition, error) &&
           ep_directory_init(&world->directory, &world->universe, error) &&
           add_generated_bodies(world, definition, error) &&
           add_classes(world, definition->classes, definition->class_count, error);
}

void ep_world_clear(ep_world *world)
{
    ep_state_free(&world->state);
    ep_world_destroy(world->transit);
    ep_sensors_destroy(world->sensors);
    ep_directory_free(&world->directory);
    ep_universe_free(&world->universe);
    while (world->class_defs.count > 0) {
        ep_uninstall_last_class(world);
    }
    free(world->class_defs.items);
    ep_map_free(&world->classes);
    EP_EACH (patched, &world->pads) {
        ep_arena_free(&patched->arena);
    }
    free(world->pads.items);
    ep_arena_free(&world->players);
    ep_arena_free(&world->script);
    ep_arena_free(&world->arena);
    *world = (ep_world){.commands = world->commands,
                        .records = world->records,
                        .timed = world->timed,
                        .next_timed = world->next_timed,
                        .generation = world->generation,
                        .patch_notes = world->patch_notes,
                        .transaction = world->transaction};
}

ep_world *ep_world_empty(const ep_world_def *definition, ep_error *error)
{
    if (!ep_schema_check(&ep_world_schema, definition, error)) {
        return NULL;
    }
    if (definition->script != NULL && !ep_check_script_text(definition->script, error)) {
        ep_error_nest(error, "script");
        return NULL;
    }
    ep_world *world = EP_NEW(ep_world);
    if (!ep_world_init(world, definition, error) || !keep_timed_commands(world, definition, error)) {
        ep_world_destroy(world);
        return NULL;
    }
    return world;
}

bool ep_check_players(ep_world *world, const ep_players_def *players, ep_error *error)
{
    const ep_spawn *spawn = players->spawn;
    if (spawn == NULL) {
        return true;
    }
    if (spawn->name != NULL || spawn->owner != NULL) {
        return EP_INVALID(error, spawn->name != NULL ? "name" : "owner", "each player gets their own, so leave it out");
    }
    const ep_class_def *class =
        ep_world_get_class(world, spawn->class_name != NULL ? spawn->class_name : "probe", error);
    return class != NULL && ep_check_tanks(spawn->propellant, class, error) &&
           ep_find_place(world, &spawn->where, class, &(ep_spot){0}, error);
}

ep_world *ep_world_create(const ep_world_def *definition, ep_error *error)
{
    ep_world *world = ep_world_empty(definition, error);
    for (size_t i = 0; world != NULL && i < definition->command_count; i++) {
        const ep_command *command = &definition->commands[i];
        if (command->at == NULL && !ep_world_apply(world, command, NULL, error)) {
            ep_error_nest(error, "commands[%zu].params", i);
            ep_world_destroy(world);
            return NULL;
        }
    }
    if (world != NULL && !ep_check_players(world, &world->definition.players, error)) {
        ep_error_nest(error, "players.spawn");
        ep_world_destroy(world);
        return NULL;
    }
    if (world != NULL) {
        ep_apply_timed(world);
    }
    return world;
}

void ep_world_destroy(ep_world *world)
{
    if (world != NULL) {
        ep_world_clear(world);
        ep_arena_free(&world->commands);
        ep_game_records_free(&world->records);
        free(world->timed.items);
        free(world->patch_notes.items);
        ep_transaction_free(world->transaction);
        free(world);
    }
}
