#include "sim/query/armament.h"

#include "sim/lookup/lookup.h"
#include "sim/state/weapons.h"

static ep_triggered_weapon describe(const ep_entity *entity, size_t index, bool is_seated)
{
    return (ep_triggered_weapon){.entity = entity->id,
                                 .name = entity->class->weapons[index].name,
                                 .is_seated = is_seated,
                                 .ready_tick = ep_instant_ceiling(ep_weapon_state_of(entity, index).ready)};
}

bool ep_weapon_on_trigger(const ep_world *world, ep_id entity, size_t trigger, ep_triggered_weapon *weapon)
{
    const ep_entity *holder = ep_entities_get(&world->state.entities, entity);
    if (holder == NULL) {
        return false;
    }
    const ep_entity *hull = holder->motion == EP_MOTION_SEATED ? ep_host_of(holder->course.frame) : NULL;
    size_t turrets = 0;
    for (size_t i = 0; hull != NULL && i < hull->class->weapon_count; i++) {
        if (ep_weapon_of(hull, i)->seat == holder->cold->berth && turrets++ == trigger) {
            *weapon = describe(hull, i, true);
            return true;
        }
    }
    if (turrets > 0 || trigger >= holder->class->weapon_count) {
        return false;
    }
    *weapon = describe(holder, trigger, false);
    return true;
}

double ep_flight_time(const ep_world *world, const ep_weapon_fire *fire)
{
    const ep_entity *entity = ep_entities_lookup(&world->state.entities, fire->entity);
    for (size_t i = 0; entity != NULL && i < entity->class->weapon_count; i++) {
        const ep_weapon_def *def = &entity->class->weapons[i];
        if (strcmp(def->name, fire->weapon) == 0 && !ep_is_beam(def)) {
            return ep_weapon_of(entity, i)->range / def->speed;
        }
    }
    return 0;
}

size_t ep_world_shots_in_flight(const ep_world *world)
{
    return world->state.shots.count;
}
