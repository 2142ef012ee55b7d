#include "epicycle/checkpoint.h"

#include "sim/base/assert.h"
#include "sim/base/error.h"
#include "sim/base/interior_id.h"
#include "sim/base/text.h"
#include "sim/rules/tick.h"
#include "sim/state/fields.h"
#include "sim/state/validate.h"
#include "sim/world/internal.h"

#include <inttypes.h>

static ep_checkpoint checkpoint_of(ep_world *world)
{
    const ep_state *state = &world->state;
    return (ep_checkpoint){.tick = state->tick,
                           .hash = ep_world_hash(world),
                           .entities_made = state->entities_made,
                           .maneuvers_made = state->maneuvers_made,
                           .events_raised = state->events_raised,
                           .patches = state->patches};
}

void ep_write_row(ep_state *state, const ep_entity *entity, ep_row_writer *write, void *context)
{
    const ep_bytes *bytes = ep_state_encode(state, entity);
    write(context,
          &(ep_row){.id = entity->id, .frame = entity->course.frame->id, .state = bytes->items, .size = bytes->count});
}

ep_checkpoint ep_world_save_changes(ep_world *world, ep_row_writer *write, void *context)
{
    assert(world->state.undo_log == NULL);
    ep_state *state = &world->state;
    EP_EACH (id, &state->unsaved) {
        ep_entity *entity = ep_entities_get(&state->entities, *id);
        if (entity == NULL) {
            write(context, &(ep_row){.id = *id});
        } else if (entity->is_unsaved) {
            // One that has been to another node and back is listed twice.
            entity->is_unsaved = false;
            ep_write_row(state, entity, write, context);
        }
    }
    state->unsaved.count = 0;
    ep_row shots;
    if (state->shots.is_unsaved && ep_shots_row(&state->shots, &shots)) {
        write(context, &shots);
    }
    state->shots.is_unsaved = false;
    ep_save_record_changes(&world->records, write, context);
    return checkpoint_of(world);
}

ep_checkpoint ep_world_save(ep_world *world, ep_row_writer *write, void *context)
{
    EP_EACH (entry, &world->state.entities.entries) {
        if (entry->entity != NULL) {
            ep_write_row(&world->state, entry->entity, write, context);
        }
    }
    ep_row shots;
    if (ep_shots_row(&world->state.shots, &shots)) {
        write(context, &shots);
    }
    for (ep_row row = {0}; ep_next_record_row(&world->records, row.id, &row);) {
        write(context, &row);
    }
    return checkpoint_of(world);
}

/// An entity may be aboard a younger one, so it is placed only once all are read.
typedef struct arrival {
    ep_entity *entity;
    char frame[EP_FRAME_ID_SIZE];
} arrival;

typedef EP_ARRAY(arrival) arrivals;

static bool refuse_entity(ep_id id, ep_error *error)
{
    return EP_FAIL(error, EP_BAD_SAVE, "", "the state of entity %" PRIu64 " is damaged", id);
}

static bool place_entity(ep_state *state, ep_entity *entity, const char *id, ep_error *error)
{
    ep_frame *frame = ep_state_frame(state, id);
    if (frame == NULL || !ep_entity_fits(entity, frame) ||
        (entity->interior != NULL && ep_frame_is_within(frame, &entity->interior->frame))) {
        return refuse_entity(entity->id, error);
    }
    ep_state_place(state, entity, frame);
    return true;
}

static bool restore_entity(ep_world *world, const ep_row *row, ep_id after, arrivals *aboard, ep_error *error)
{
    ep_state *state = &world->state;
    // A node of a cluster has entities from the blocks of others.
    bool was_made = row->id <= state->entities_made || state->entities_made >= EP_ID_BLOCK;
    ep_entity *entity =
        row->frame != NULL && row->id > after && was_made
            ? ep_entity_read((ep_reader){.next = row->state, .left = row->size}, row->id, &world->classes)
            : NULL;
    if (entity != NULL && (!ep_entity_is_valid(entity, state->tick, ep_state_hz(state)) ||
                           (entity->name != NULL && ep_map_get(&state->entities.by_name, entity->name) != NULL))) {
        ep_entity_free(entity);
        entity = NULL;
    }
    if (entity == NULL) {
        return refuse_entity(row->id, error);
    }
    entity->is_unsaved = true; // Keeps it off the list of changes.
    ep_state_add(state, entity);
    entity->is_unsaved = false;
    if (!ep_is_interior_id(row->frame)) {
        return place_entity(state, entity, row->frame, error);
    }
    EP_PUSH(aboard, (arrival){.entity = entity});
    ep_format(aboard->items[aboard->count - 1].frame, EP_FRAME_ID_SIZE, "%s", row->frame);
    return true;
}

bool ep_restore_rows(ep_world *world, ep_row_reader *read, void *context, ep_error *error)
{
    arrivals aboard = {0};
    ep_row row = {0};
    bool is_sound = true;
    for (ep_id last = 0; is_sound && read(context, &row); last = row.id) {
        is_sound = restore_entity(world, &row, last, &aboard, error);
    }
    EP_EACH (next, &aboard) {
        is_sound = is_sound && place_entity(&world->state, next->entity, next->frame, error);
    }
    free(aboard.items);
    return is_sound;
}

/// Reads the rows of entities, and stops at the first that is none.
typedef struct entity_reader {
    ep_row_reader *read;
    void *context;
    ep_row row;
    bool has_row;
} entity_reader;

static bool read_entity(void *context, ep_row *row)
{
    entity_reader *source = context;
    source->has_row = source->read(source->context, &source->row);
    *row = source->row;
    return source->has_row && ep_is_entity_row(row->id);
}

static bool restore_all_rows(ep_world *world, ep_row_reader *read, void *context, ep_error *error)
{
    entity_reader source = {.read = read, .context = context};
    if (!ep_restore_rows(world, read_entity, &source, error)) {
        return false;
    }
    if (source.has_row && source.row.id == EP_SHOTS_ROW) {
        if (!ep_restore_shots(&world->state.shots, &source.row, &world->universe, world->state.tick)) {
            return EP_FAIL(error, EP_BAD_SAVE, "", "the row of the shots in flight is damaged");
        }
        source.has_row = read(context, &source.row);
    }
    for (ep_id last = 0; source.has_row; source.has_row = read(context, &source.row)) {
        if (source.row.id <= last ||
            !ep_restore_record_row(&world->records, &source.row, world->state.tick, ep_world_tick_hz(world))) {
            return EP_FAIL(error, EP_BAD_SAVE, "", "row %" PRIu64 " of the world data and timers is damaged",
                           source.row.id);
        }
        last = source.row.id;
    }
    return true;
}

static void set_counters(ep_state *state, const ep_checkpoint *checkpoint)
{
    state->tick = checkpoint->tick;
    state->entities_made = checkpoint->entities_made;
    state->maneuvers_made = checkpoint->maneuvers_made;
    state->events_raised = checkpoint->events_raised;
    state->patches = checkpoint->patches;
}

static bool restore_state(ep_world *world, const ep_checkpoint *checkpoint, ep_row_reader *read, void *context,
                          ep_error *error)
{
    ep_state *state = &world->state;
    set_counters(state, checkpoint);
    bool is_in_time = state->tick >= 0 && state->tick <= ep_last_tick(ep_state_hz(state));
    if (is_in_time && !restore_all_rows(world, read, context, error)) {
        return false;
    }
    return (is_in_time && ep_world_hash(world) == checkpoint->hash) ||
           EP_FAIL(error, EP_BAD_SAVE, "",
                   "the checkpoint at tick %" PRId64 " is damaged: its rows do not match its hash", checkpoint->tick);
}

ep_world *ep_world_restore(const ep_world_def *definition, const ep_checkpoint *checkpoint, ep_row_reader *read,
                           void *context, ep_error *error)
{
    ep_world *world = ep_world_empty(definition, error);
    if (world == NULL || !restore_state(world, checkpoint, read, context, error)) {
        ep_world_destroy(world);
        return NULL;
    }
    EP_EACH (entry, &world->state.entities.entries) {
        ep_plan_look(&world->state, entry->entity);
    }
    while (world->next_timed < world->timed.count && world->timed.items[world->next_timed].tick <= checkpoint->tick) {
        world->next_timed++;
    }
    return world;
}

typedef struct copier {
    ep_state *state;
    ep_game_records *records; ///< NULL to leave out all but the entities.
    ep_id last;
} copier;

static bool read_from_world(void *context, ep_row *row)
{
    copier *source = context;
    const ep_entity *entity = ep_entities_next(&source->state->entities, source->last);
    if (entity != NULL) {
        const ep_bytes *bytes = ep_state_encode(source->state, entity);
        *row =
            (ep_row){.id = entity->id, .frame = entity->course.frame->id, .state = bytes->items, .size = bytes->count};
    } else if (source->records == NULL || !((source->last < EP_SHOTS_ROW && ep_shots_row(&source->state->shots, row)) ||
                                            ep_next_record_row(source->records, source->last, row))) {
        return false;
    }
    source->last = row->id;
    return true;
}

ep_world *ep_world_copy(ep_world *world)
{
    ep_error error;
    ep_checkpoint checkpoint = checkpoint_of(world);
    ep_world *copy = ep_world_restore(&world->definition, &checkpoint, read_from_world,
                                      &(copier){.state = &world->state, .records = &world->records}, &error);
    assert(copy != NULL);
    return copy;
}

bool ep_copy_state(ep_world *copy, ep_world *source, ep_error *error)
{
    ep_checkpoint checkpoint = checkpoint_of(source);
    set_counters(&copy->state, &checkpoint);
    ep_row shots;
    if (ep_shots_row(&source->state.shots, &shots)) {
        if (!ep_restore_shots(&copy->state.shots, &shots, &copy->universe, checkpoint.tick)) {
            return EP_FAIL(error, EP_WRONG_STATE, "", "a shot is in flight in a frame that would go");
        }
        copy->state.shots.is_unsaved = true;
    }
    return ep_restore_rows(copy, read_from_world, &(copier){.state = &source->state}, error);
}
