#include "sim/handoff/arrival.h"

#include "sim/base/error.h"
#include "sim/base/instant.h"
#include "sim/base/text.h"
#include "sim/cluster/addresses.h"
#include "sim/handoff/departure.h"
#include "sim/lookup/sensors.h"
#include "sim/rules/activity.h"
#include "sim/rules/membership.h"
#include "sim/rules/tick.h"
#include "sim/rules/zones.h"
#include "sim/state/fields.h"
#include "sim/state/row_ids.h"
#include "sim/state/validate.h"
#include "sim/state/weapons.h"
#include "sim/world/internal.h"
#include "sim/world/prediction_state.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct newcomer {
    ep_entity *entity;
    char *frame;
} newcomer;

typedef EP_ARRAY(newcomer) newcomers;

/// Its class may have been retuned while it was on its way.
static bool refit(const ep_state *state, ep_entity *entity)
{
    if (!ep_entity_is_valid(entity, state->tick, ep_state_hz(state))) {
        ep_refit_weapons(entity);
        ep_edit_cold(entity)->parts.count = 0;
    }
    return ep_entity_is_valid(entity, state->tick, ep_state_hz(state));
}

static bool add_newcomer(ep_world *world, ep_id id, ep_reader *in, newcomers *added)
{
    ep_state *state = &world->state;
    char *frame = ep_get_text(in);
    size_t size = (size_t)ep_get_below(in, in->left + 1);
    const uint8_t *saved = ep_get_bytes(in, size);
    bool is_new = !in->failed && frame != NULL && ep_is_entity_row(id) && ep_entities_get(&state->entities, id) == NULL;
    ep_entity *entity = is_new ? ep_entity_read((ep_reader){.next = saved, .left = size}, id, &world->classes) : NULL;
    if (entity == NULL || !refit(state, entity)) {
        if (entity != NULL) {
            ep_entity_free(entity);
        }
        free(frame);
        return false;
    }
    if (entity->name != NULL && ep_map_get(&state->entities.by_name, entity->name) != NULL) {
        free(entity->name);
        entity->name = NULL;
    }
    ep_state_add(state, entity);
    EP_PUSH(added, (newcomer){.entity = entity, .frame = frame});
    return true;
}

static bool place_newcomer(ep_state *state, const newcomer *next)
{
    ep_entity *entity = next->entity;
    ep_frame *frame = ep_state_frame(state, next->frame);
    if (frame != NULL && entity->motion == EP_MOTION_SEATED && !ep_entity_fits(entity, frame)) {
        // A patch has taken its seat away.
        entity->motion = EP_MOTION_MOVING;
        ep_edit_cold(entity)->berth = 0;
    }
    bool fits = frame != NULL && ep_entity_fits(entity, frame) &&
                (entity->interior == NULL || !ep_frame_is_within(frame, &entity->interior->frame));
    if (fits) {
        ep_state_place(state, entity, frame);
    }
    return fits;
}

/// Adds a letter's entities, and returns 0, or else the id of one that does not fit. It then leaves the world half
/// done.
static ep_id add_entities(ep_world *world, ep_reader *in, ep_entities *placed)
{
    newcomers added = {0};
    ep_id misfit = 0;
    for (ep_id id = ep_get_varint(in); id != 0 && misfit == 0; id = ep_get_varint(in)) {
        misfit = add_newcomer(world, id, in, &added) ? 0 : id;
    }
    EP_EACH (next, &added) {
        if (misfit == 0 && !place_newcomer(&world->state, next)) {
            misfit = next->entity->id;
        }
        EP_PUSH(placed, next->entity);
        free(next->frame);
    }
    free(added.items);
    for (size_t i = 0; misfit == 0 && i < placed->count; i++) {
        ep_plan_look(&world->state, placed->items[i]);
    }
    return misfit;
}

/// The twin knew nothing of what is here, so each newcomer now joins its neighbours.
static void settle_in(ep_state *state, const ep_entities *placed, const char *node)
{
    EP_EACH (item, placed) {
        ep_entity *entity = *item;
        if (ep_host_of(entity->course.frame) == NULL) {
            ep_resolve_newcomer(state, entity);
            ep_disturb_zones(state, entity);
            ep_linger_in_company(state, entity);
            ep_plan_look(state, entity);
        }
        if (ep_host_of(entity->course.frame) == NULL && node != NULL) {
            ep_event *event = ep_raise(state, EP_EVENT_NODE_ENTERED, entity, ep_now(state));
            event->name = ep_event_text(state, node);
        }
    }
}

/// It is false.
static bool refuse_misfit(ep_id id, ep_error *error)
{
    return EP_FAIL(error, EP_WRONG_STATE, "", "this world has no class or frame that fits entity %" PRIu64, id);
}

bool ep_copy_entities(ep_world *world, ep_world *source, const char *node, ep_error *error)
{
    assert(world->state.tick == source->state.tick);
    ep_bytes rows = {0};
    EP_EACH (entry, &source->state.entities.entries) {
        if (entry->entity != NULL && ep_entities_get(&world->state.entities, entry->id) != NULL) {
            free(rows.items);
            return EP_FAIL(error, EP_WRONG_STATE, "", "entity %" PRIu64 " is here already", entry->id);
        }
        if (entry->entity != NULL) {
            ep_put_entity(&source->state, entry->entity, &rows);
        }
    }
    ep_put_varint(&rows, 0);
    ep_entities placed = {0};
    ep_id misfit = add_entities(world, &(ep_reader){.next = rows.items, .left = rows.count}, &placed);
    if (misfit == 0) {
        settle_in(&world->state, &placed, node);
    }
    // A queue is in the order of its ids, so whatever is added to one must have a higher id than all that came with it.
    if (source->state.maneuvers_made > world->state.maneuvers_made) {
        world->state.maneuvers_made = source->state.maneuvers_made;
    }
    free(rows.items);
    free(placed.items);
    return misfit == 0 || refuse_misfit(misfit, error);
}

static bool read_nothing(void *context, ep_row *row)
{
    (void)context, (void)row;
    return false;
}

/// The twin is kept from one letter to the next, since preparing the classes costs far more than a letter does.
static ep_world *empty_twin(ep_world *world, int64_t tick)
{
    ep_error error;
    if (world->transit == NULL || world->transit_generation != world->generation) {
        ep_world_def setting = world->definition;
        setting.command_count = 0;
        setting.script = NULL;
        ep_world_destroy(world->transit);
        world->transit = ep_world_empty(&setting, &error);
        world->transit_generation = world->generation;
    }
    ep_world *twin = world->transit;
    bool is_empty = twin != NULL && ep_world_adopt(twin, tick, read_nothing, NULL, &error);
    assert(is_empty);
    twin->state.players = &twin->definition.players;
    twin->state.sensors = twin->sensors;
    ep_sensors_forget(twin->sensors);
    return twin;
}

/// What happened on the way is told here, with its own time.
static void retell_events(ep_state *state, const ep_state *twin)
{
    EP_EACH (told, &twin->events) {
        ep_event *event = ep_raise(state, told->kind, NULL, told->at);
        uint64_t seq = event->seq;
        *event = *told;
        event->seq = seq;
        event->part = ep_event_text(state, told->part);
        event->stop = ep_event_text(state, told->stop);
        event->weapon = ep_event_text(state, told->weapon);
    }
}

static bool check_room(const ep_world *world, const ep_world *twin, ep_error *error)
{
    EP_EACH (entry, &twin->state.entities.entries) {
        if (ep_entities_get(&world->state.entities, entry->id) != NULL) {
            return EP_FAIL(error, EP_WRONG_STATE, "", "entity %" PRIu64 " is here already", entry->id);
        }
    }
    return world->state.entities.living + twin->state.entities.living <= EP_MAX_ENTITIES ||
           EP_FAIL(error, EP_LIMIT_EXCEEDED, "", "a node holds at most %d entities", EP_MAX_ENTITIES);
}

bool ep_admit_entities(ep_world *world, const char *node, ep_reader letter, ep_error *error)
{
    int64_t tick = (int64_t)ep_get_below(&letter, INT64_MAX);
    if (tick > world->state.tick) {
        return EP_FAIL(error, EP_TOO_SOON, "", "it is from tick %" PRId64 ", which is still to come", tick);
    }
    ep_world *twin = empty_twin(world, tick);
    twin->state.maneuvers_made = ep_get_below(&letter, EP_LAST_ENTITY_ROW);
    ep_entities placed = {0};
    ep_id misfit = add_entities(twin, &letter, &placed);
    free(placed.items);
    if (misfit != 0) {
        return refuse_misfit(misfit, error);
    }
    if (letter.failed || !ep_are_addresses(letter)) {
        return EP_INVALID(error, "letter", "it is damaged");
    }
    if (!check_room(world, twin, error)) {
        return false;
    }
    ep_world_advance(twin, world->state.tick, SIZE_MAX);
    retell_events(&world->state, &twin->state);
    ep_take_addresses(world, letter);
    bool is_copied = ep_copy_entities(world, twin, node, error);
    assert(is_copied);
    return true;
}
