// The ground is dealt out in square districts, and each share has a heightmap of its own. So no two threads write to
// one, and hardly any terrain is measured twice.
#include "sim/rules/ground_samples.h"

#include "sim/base/hash.h"

enum {
    /// Things that are awake in a frame. The ground under so many takes about 0.1 ms, which repays waking a thread.
    LEAST_TO_SHARE = 512,
    MOST_SHARES = 8,
    DISTRICT_METRES = 32
};

static bool has_enough_to_share(const ep_scene_builder *builder)
{
    size_t count = 0;
    for (size_t i = 0; i < builder->things.count && count < LEAST_TO_SHARE; i++) {
        count += builder->scene.bodies.items[i].is_awake;
    }
    return count == LEAST_TO_SHARE;
}

static size_t share_of(ep_vec3 point, size_t shares)
{
    if (shares == 1) {
        return 0;
    }
    uint64_t x = (uint64_t)(int64_t)(point.x / DISTRICT_METRES);
    uint64_t z = (uint64_t)(int64_t)(point.z / DISTRICT_METRES);
    return (size_t)((ep_hash_mix(x << 32, z) >> 32) * shares >> 32);
}

static void answer_share(void *data, size_t index, size_t lane)
{
    (void)lane;
    const ep_scene_builder *builder = data;
    ep_workspace *room = ep_workspace_for_task(builder->workspace, index);
    ep_heightmap_answer(&room->heightmap, &builder->plot, room->height_queries.items, room->height_queries.count);
}

static void deal_queries(const ep_scene_builder *builder, size_t shares)
{
    ep_workspace *rooms[MOST_SHARES];
    for (size_t i = 0; i < shares; i++) {
        rooms[i] = ep_workspace_for_task(builder->workspace, i);
        // With room for all, since a crowd may walk into one district.
        EP_RESERVE(&rooms[i]->height_queries, builder->things.count);
        ep_heightmap_expect(&rooms[i]->heightmap, builder->things.count);
        rooms[i]->height_queries.count = 0;
    }
    for (size_t i = 0; i < builder->things.count; i++) {
        const ep_rigid_body *rigid = &builder->scene.bodies.items[i];
        if (rigid->is_awake) {
            ep_workspace *room = rooms[share_of(rigid->placed.position, shares)];
            ep_height_query *query = &room->height_queries.items[room->height_queries.count++];
            query->point = rigid->placed.position;
            query->asker = i;
        }
    }
}

static void collect_answers(const ep_scene_builder *builder, size_t shares)
{
    ep_neighbours *near = &builder->workspace->stepper.near;
    EP_RESERVE(&near->ground, builder->things.count);
    near->ground.count = builder->things.count;
    memset(near->ground.items, 0, near->ground.count * sizeof(ep_ground_sample));
    for (size_t i = 0; i < shares; i++) {
        const ep_workspace *room = ep_workspace_for_task(builder->workspace, i);
        for (size_t j = 0; j < room->height_queries.count; j++) {
            const ep_height_query *query = &room->height_queries.items[j];
            near->ground.items[query->asker] = (ep_ground_sample){.height = query->height, .normal = query->normal};
        }
    }
}

void ep_sample_ground(const ep_scene_builder *builder, bool may_share)
{
    const ep_thread_pool *pool = &builder->workspace->pool;
    size_t shares = 1;
    if (may_share && pool->threads > 1 && has_enough_to_share(builder)) {
        shares = pool->threads < MOST_SHARES ? pool->threads : MOST_SHARES;
    }
    deal_queries(builder, shares);
    if (shares > 1) {
        pool->for_each(pool->context, shares, answer_share, (void *)builder);
    } else {
        answer_share((void *)builder, 0, 0);
    }
    collect_answers(builder, shares);
}
