#include "sim/query/net_state.h"

#include "sim/base/hash.h"
#include "sim/lookup/lookup.h"
#include "sim/rules/attachment.h"

static ep_revisions *revisions_of(ep_world *world)
{
    if (world->state.revisions == NULL) {
        world->state.revisions = EP_NEW(ep_revisions);
    }
    return world->state.revisions;
}

uint32_t ep_world_revision(ep_world *world, ep_id id)
{
    return revisions_of(world)->slots[id % EP_REVISION_SLOTS].count;
}

ep_revised ep_world_take_revised(ep_world *world)
{
    ep_revisions *revisions = revisions_of(world);
    ep_revised taken = {
        .ids = revisions->revised, .count = revisions->revised_count, .is_complete = revisions->is_complete};
    for (size_t i = 0; i < taken.count; i++) {
        revisions->slots[taken.ids[i] % EP_REVISION_SLOTS].listed = 0;
    }
    revisions->revised_count = 0;
    revisions->is_complete = true;
    return taken;
}

static uint64_t facts_of(const ep_entity *entity, const ep_entity *host)
{
    const ep_entity *load = ep_is_character(entity) ? ep_holder_of(entity, EP_MOTION_CARRIED, 0) : NULL;
    bool is_berthed = entity->motion == EP_MOTION_SEATED || entity->motion == EP_MOTION_DOCKED;
    uint64_t berth =
        is_berthed && host != NULL ? ep_hash_mix(ep_hash_mix(host->id, entity->cold->berth), entity->cold->port) : 0;
    return ep_hash_mix(ep_hash_mix(entity->cold->relabellings, entity->cold->open_doors),
                       berth + (load != NULL ? load->id : 0));
}

uint64_t ep_part_stamp(const ep_part_state *part)
{
    uint64_t stamp = (part->part * EP_MAX_STOPS + part->stop) * EP_PART_PHASE_COUNT + part->phase;
    if (part->phase == EP_PART_AIMED) {
        // A turret can be aimed twice in one tick.
        stamp = ep_hash_mix(stamp, ep_hash_bytes((const uint8_t *)&part->orientation, sizeof part->orientation));
    }
    return ep_hash_mix(ep_hash_mix(stamp, (uint64_t)part->since), (uint64_t)part->ticks);
}

static uint64_t stamp_of_parts(const ep_entity *entity)
{
    uint64_t stamp = 0;
    EP_EACH (part, &entity->cold->parts) {
        stamp = ep_hash_mix(stamp, ep_part_stamp(part));
    }
    return stamp;
}

bool ep_world_net_state(ep_world *world, ep_id id, ep_net_state *net_state)
{
    const ep_entity *entity = ep_entities_get(&world->state.entities, id);
    if (entity == NULL) {
        return false;
    }
    const ep_entity *host = ep_host_of(entity->course.frame);
    bool is_steady = entity->motion == EP_MOTION_COASTING
                         ? !entity->is_locked
                         : ep_is_zero(entity->course.point.velocity) && ep_is_zero(entity->attitude.angular_velocity);
    *net_state = (ep_net_state){.facts = facts_of(entity, host),
                                .parts = stamp_of_parts(entity),
                                .frame = entity->course.frame->id,
                                .host = host != NULL ? host->id : 0,
                                .motion = entity->motion,
                                .is_hull = ep_is_hull(entity),
                                .is_steady = is_steady,
                                .pose = ep_pose_now(&world->state, entity)};
    return true;
}

void ep_world_prefetch_entity(const ep_world *world, ep_id id)
{
    const ep_entity *entity = ep_entities_get(&world->state.entities, id);
    if (entity != NULL) {
        ep_prefetch_entity(entity);
    }
}

void ep_world_prefetch_details(const ep_world *world, ep_id id)
{
    const ep_entity *entity = ep_entities_get(&world->state.entities, id);
    if (entity != NULL) {
        ep_prefetch(&entity->cold->owner);
        ep_prefetch(&entity->cold->open_doors);
        ep_prefetch(&entity->cold->parts);
        ep_prefetch(&entity->cold->relabellings);
    }
}

void ep_world_census(const ep_world *world, size_t counts[EP_MOTION_COUNT])
{
    for (int motion = 0; motion < EP_MOTION_COUNT; motion++) {
        counts[motion] = 0;
    }
    EP_EACH (entry, &world->state.entities.entries) {
        if (entry->entity != NULL) {
            counts[entry->entity->motion]++;
        }
    }
}
