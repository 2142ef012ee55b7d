#include "server/core/board.h"

#include "sim/base/hash.h"
#include "sim/base/memory.h"

/// Powers of two. The longest holds a state for every tick of two waits of 2 s, which a crowd's budget comes to.
enum {
    SHORTEST_RING = 4,
    LONGEST_RING = 512
};

/// The link that points to the entity's bulletin, or that would.
static ep_bulletin **link_to(const ep_board *board, ep_id id)
{
    ep_bulletin **link = &board->buckets[ep_spread_id(id) & (board->bucket_count - 1)];
    while (*link != NULL && (*link)->id != id) {
        link = &(*link)->next;
    }
    return link;
}

static void add_buckets(ep_board *board)
{
    ep_board old = *board;
    board->bucket_count = old.bucket_count > 0 ? 2 * old.bucket_count : 64;
    board->buckets = ep_allocate(board->bucket_count * sizeof *board->buckets);
    for (size_t i = 0; i < old.bucket_count; i++) {
        for (ep_bulletin *bulletin = old.buckets[i], *next; bulletin != NULL; bulletin = next) {
            next = bulletin->next;
            bulletin->next = NULL;
            *link_to(board, bulletin->id) = bulletin;
        }
    }
    free(old.buckets);
}

ep_bulletin *ep_board_follow(ep_board *board, ep_id id)
{
    if (board->count >= board->bucket_count) {
        add_buckets(board);
    }
    ep_bulletin **link = link_to(board, id);
    if (*link == NULL) {
        *link = EP_NEW(ep_bulletin);
        **link = (ep_bulletin){++board->made, .tick = -1, .id = id};
        board->count++;
    }
    (*link)->readers++;
    return *link;
}

void ep_board_leave(ep_board *board, ep_bulletin *bulletin)
{
    if (--bulletin->readers > 0) {
        return;
    }
    *link_to(board, bulletin->id) = bulletin->next;
    free(bulletin->ring);
    free(bulletin);
    if (--board->count == 0) {
        free(board->buckets);
        *board = (ep_board){.made = board->made};
    }
}

bool ep_bulletin_renew(ep_bulletin *bulletin, ep_world *world, uint32_t revision)
{
    ep_glance *glance = &bulletin->glance;
    ep_motion motion = glance->motion;
    if (!ep_world_glance(world, bulletin->id, glance)) {
        return false;
    }
    uint64_t frame = ep_hash_text(glance->frame);
    bulletin->era += frame != bulletin->frame || motion != glance->motion;
    bulletin->frame = frame;
    bulletin->tick = ep_world_tick(world);
    bulletin->revision = revision;
    bulletin->is_exact = glance->motion == EP_MOTION_COASTING || !ep_fits_steps(&glance->pose);
    bulletin->is_in_ring = false;
    return true;
}

static void lengthen_ring(ep_bulletin *bulletin)
{
    ep_bulletin old = *bulletin;
    bulletin->capacity = old.capacity > 0 ? 2 * old.capacity : SHORTEST_RING;
    bulletin->ring = ep_allocate(bulletin->capacity * sizeof *bulletin->ring);
    for (uint32_t serial = old.newest; old.newest - serial < old.count; serial--) {
        bulletin->ring[serial & (bulletin->capacity - 1)] = old.ring[serial & (old.capacity - 1)];
    }
    free(old.ring);
}

void ep_bulletin_post(ep_bulletin *bulletin, uint32_t needed)
{
    bool is_tight = needed != 0 && bulletin->newest - needed >= bulletin->capacity / 2;
    if (bulletin->capacity == 0 ||
        (is_tight && bulletin->count == bulletin->capacity && bulletin->capacity < LONGEST_RING)) {
        lengthen_ring(bulletin);
    }
    if (!bulletin->is_in_ring) {
        bulletin->newest += bulletin->newest == UINT32_MAX ? 2 : 1;
        bulletin->count += bulletin->count < bulletin->capacity;
        bulletin->ring[bulletin->newest & (bulletin->capacity - 1)] =
            ep_steps_of(bulletin->tick, &bulletin->glance.pose);
        bulletin->is_in_ring = true;
    }
}
