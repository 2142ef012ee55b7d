// Transactions, by an undo log. The log is in stages, within each of which an entity has at most one row. Each patch is
// a stage of its own, since entities are restored under the definition that they had, and so is each nested
// transaction.
#include "sim/world/transaction.h"

#include "sim/lookup/sensors.h"
#include "sim/rules/tick.h"
#include "sim/state/rollback.h"

typedef struct stage {
    size_t first_row;
    ep_patch_undoer *undo; ///< NULL unless it is a patch.
    const void *before;
} stage;

/// What a rollback goes back to.
typedef struct savepoint {
    size_t first_stage;
    uint64_t entities_made, maneuvers_made, events_raised, patches, generation;
    size_t events, unsaved, changed; ///< The lengths of the state's lists.
} savepoint;

struct ep_transaction {
    EP_ARRAY(savepoint) savepoints; ///< One for each that is open, the innermost last.
    ep_undo_log log;
    EP_ARRAY(stage) stages;
    ep_arena arena;
};

static bool is_open(const ep_world *world)
{
    return world->transaction != NULL && world->transaction->savepoints.count > 0;
}

static void end_stage(ep_world *world)
{
    const struct ep_transaction *open = world->transaction;
    for (size_t i = open->stages.items[open->stages.count - 1].first_row; i < open->log.rows.count; i++) {
        ep_entity *entity = ep_entities_get(&world->state.entities, open->log.rows.items[i].id);
        if (entity != NULL) {
            entity->is_in_undo_log = false;
        }
    }
    world->state.undo_log = NULL;
}

static void begin_stage(ep_world *world, ep_patch_undoer *undo, const void *before)
{
    struct ep_transaction *open = world->transaction;
    EP_PUSH(&open->stages, (stage){.first_row = open->log.rows.count, .undo = undo, .before = before});
    world->state.undo_log = &open->log;
}

void ep_world_begin(ep_world *world)
{
    if (world->transaction == NULL) {
        world->transaction = EP_NEW(struct ep_transaction);
    }
    if (is_open(world)) {
        end_stage(world);
    }
    struct ep_transaction *open = world->transaction;
    const ep_state *state = &world->state;
    savepoint start = {.first_stage = open->stages.count,
                       .entities_made = state->entities_made,
                       .maneuvers_made = state->maneuvers_made,
                       .events_raised = state->events_raised,
                       .patches = state->patches,
                       .generation = world->generation,
                       .events = state->events.count,
                       .unsaved = state->unsaved.count,
                       .changed = state->changed.count};
    EP_PUSH(&open->savepoints, start);
    begin_stage(world, NULL, NULL);
}

static void close_transaction(struct ep_transaction *open)
{
    open->stages.count = open->log.rows.count = open->log.bytes.count = 0;
    ep_arena_free(&open->arena);
}

void ep_world_commit(ep_world *world)
{
    assert(is_open(world));
    if (--world->transaction->savepoints.count == 0) {
        end_stage(world);
        close_transaction(world->transaction);
    }
}

static void undo_stage(ep_world *world, const stage *last)
{
    ep_undo_log *log = &world->transaction->log;
    ep_state *state = &world->state;
    if (last->undo != NULL) {
        last->undo(world, last->before);
    }
    ep_undo_game_records(&world->records, log, last->first_row, ep_state_hz(state));
    ep_undo_shots(&state->shots, log, last->first_row);
    ep_restore_from_log(state, log, last->first_row, &world->classes);
    for (size_t i = last->first_row; i < log->rows.count; i++) {
        ep_entity *entity = ep_entities_get(&state->entities, log->rows.items[i].id);
        if (entity != NULL) {
            // What is docked to a hull makes that larger.
            ep_disturb(state, ep_outermost(entity));
            ep_plan_look(state, entity);
        }
    }
    if (last->first_row < log->rows.count) {
        log->bytes.count = log->rows.items[last->first_row].start;
    }
    log->rows.count = last->first_row;
}

/// Takes the ids that will now be given out again off a list of `count`, where they are all at `first` or later.
static void drop_unmade(ep_id *ids, size_t *count, size_t first, ep_id last_made, ep_id last_unmade)
{
    size_t kept = first;
    for (size_t i = first; i < *count; i++) {
        if (ids[i] <= last_made || ids[i] > last_unmade) {
            ids[kept++] = ids[i];
        }
    }
    *count = kept;
}

void ep_world_rollback(ep_world *world)
{
    assert(is_open(world));
    struct ep_transaction *open = world->transaction;
    savepoint start = open->savepoints.items[--open->savepoints.count];
    ep_state *state = &world->state;
    end_stage(world);
    ep_drop_events(state, start.events);
    // A patch may have rebuilt the lists.
    bool has_patches = world->generation != start.generation;
    while (open->stages.count > start.first_stage) {
        undo_stage(world, &open->stages.items[--open->stages.count]);
    }
    ep_id last_unmade = state->entities_made;
    state->entities_made = start.entities_made;
    state->maneuvers_made = start.maneuvers_made;
    state->events_raised = start.events_raised;
    state->patches = start.patches;
    state->position_cache = 0;
    ep_sensors_forget(world->sensors);
    drop_unmade(state->unsaved.items, &state->unsaved.count, has_patches ? 0 : start.unsaved, state->entities_made,
                last_unmade);
    drop_unmade(state->changed.items, &state->changed.count, has_patches ? 0 : start.changed, state->entities_made,
                last_unmade);
    if (is_open(world)) {
        begin_stage(world, NULL, NULL);
    } else {
        close_transaction(open);
    }
}

ep_arena *ep_undo_arena(ep_world *world)
{
    return is_open(world) ? &world->transaction->arena : NULL;
}

void ep_begin_patch(ep_world *world, ep_patch_undoer *undo, const void *before)
{
    if (is_open(world)) {
        end_stage(world);
        begin_stage(world, undo, before);
    }
}

void ep_end_patch(ep_world *world)
{
    ep_begin_patch(world, NULL, NULL);
}

void ep_transaction_free(struct ep_transaction *transaction)
{
    if (transaction != NULL) {
        ep_arena_free(&transaction->arena);
        free(transaction->log.rows.items);
        free(transaction->log.bytes.items);
        free(transaction->stages.items);
        free(transaction->savepoints.items);
        free(transaction);
    }
}
