#include "server/core/board.h"

#include "sim/base/hash.h"
#include "sim/world/glance.h"

/// A prime, so that ids which are evenly spaced still spread out.
enum {
    PLACES = 8191
};

const ep_bulletin *ep_board_read(ep_board *board, ep_world *world, ep_id id, uint32_t revision)
{
    if (board->bulletins == NULL) {
        board->bulletins = ep_allocate(PLACES * sizeof *board->bulletins);
    }
    ep_bulletin *bulletin = &board->bulletins[id % PLACES];
    ep_glance *glance = &bulletin->glance;
    if (bulletin->id != id || bulletin->revision != revision || bulletin->slot.tick != ep_world_tick(world)) {
        if (!ep_world_glance(world, id, glance)) {
            return NULL;
        }
        bulletin->id = id;
        bulletin->revision = revision;
        bulletin->frame = ep_hash_text(glance->frame);
        bulletin->slot = ep_slot_of(&(ep_record){ep_world_tick(world), 0, glance->motion, glance->pose},
                                    glance->motion == EP_MOTION_COASTING);
    }
    return bulletin;
}

void ep_board_clear(ep_board *board)
{
    free(board->bulletins);
    board->bulletins = NULL;
}
