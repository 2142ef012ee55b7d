// The command that sends a moving part to one of its stops.
#include "sim/state/parts.h"

#include "sim/commands/appliers.h"

bool ep_apply_part_move(ep_world *world, const ep_command *command, ep_id *created, ep_error *error)
{
    const ep_part_move *move = &command->params.part_move;
    ep_state *state = &world->state;
    ep_entity *hull = ep_find_kind(world, move->entity, EP_CLASS_HULL, "entity", error);
    size_t part;
    size_t stop;
    *created = 0;
    if (hull == NULL || !ep_find_stop(hull->class, move->part, move->stop, &part, &stop, error)) {
        return false;
    }
    const ep_part_state *now = ep_part_state_of(hull, part);
    if (now == NULL || now->phase != EP_PART_MOVING || now->stop != stop) {
        ep_start_part(hull, part, stop, state->tick, ep_state_hz(state));
        ep_mark_dirty(state, hull);
        ep_schedule_now(state, hull);
    }
    return true;
}
