#include "server/journal/digests.h"

#include "sim/world/changes.h"

static int compare_ids(const void *left, const void *right)
{
    return EP_ORDER(*(const ep_id *)left, *(const ep_id *)right);
}

void ep_take_digests(ep_world *world, ep_bytes *digests)
{
    EP_ARRAY(ep_id) ids = {0};
    size_t count;
    const ep_id *changed = ep_world_take_changes(world, &count);
    for (size_t i = 0; i < count; i++) {
        EP_PUSH(&ids, changed[i]);
    }
    EP_SORT(&ids, compare_ids);
    for (size_t i = 0; i < ids.count; i++) {
        // One that has been to another node and back is listed twice.
        if (i > 0 && ids.items[i] == ids.items[i - 1]) {
            continue;
        }
        ep_put_varint(digests, ids.items[i] - (i > 0 ? ids.items[i - 1] : 0));
        ep_put_uint(digests, ep_world_entity_hash(world, ids.items[i]), 2);
    }
    free(ids.items);
}

/// Past the end, `id` is the highest that there is.
static uint64_t next_digest(ep_reader *in, ep_id *id)
{
    *id = in->left > 0 && !in->failed ? *id + ep_get_varint(in) : UINT64_MAX;
    return ep_get_uint(in, 2);
}

/// The saved list may have more, since an entity can change and change back between two marks.
ep_id ep_find_stray(ep_world *world, const ep_bytes *digests)
{
    ep_bytes own = {0};
    ep_take_digests(world, &own);
    ep_reader saved = {.next = digests->items, .left = digests->count};
    ep_reader replayed = {.next = own.items, .left = own.count};
    ep_id id = 0;
    ep_id changed = 0;
    next_digest(&replayed, &changed);
    for (uint64_t digest = next_digest(&saved, &id);
         id <= changed && id != UINT64_MAX && digest == (uint16_t)ep_world_entity_hash(world, id);
         digest = next_digest(&saved, &id)) {
        if (changed == id) {
            next_digest(&replayed, &changed);
        }
    }
    free(own.items);
    id = id < changed ? id : changed;
    return id != UINT64_MAX ? id : 0;
}
