#include "server/replication/follow.h"

#include "sim/base/interior_id.h"
#include "sim/base/text.h"
#include "sim/query/net_state.h"
#include "sim/world/authority.h"

void ep_follow(ep_world *world, ep_watch *watch)
{
    ep_net_state viewer;
    ep_frame_info frame;
    ep_error error;
    ep_instant now = ep_at_tick(ep_world_tick(world));
    if (ep_world_net_state(world, watch->view.entity, &viewer)) {
        if (viewer.host == 0 && strcmp(watch->outside, viewer.frame) == 0 &&
            strcmp(watch->view.frame, viewer.frame) == 0) {
            return;
        }
        memcpy(watch->view.frame, viewer.frame, sizeof watch->view.frame);
    }
    ep_id host = ep_interior_host(watch->view.frame);
    if ((host != 0 && !ep_world_shows_entity(world, watch->view.account, host)) ||
        !ep_world_get_frame(world, watch->view.frame, now, &frame, &error)) {
        // A replay can go back to before a body was added.
        bool exists = ep_world_get_frame(world, watch->outside, now, &frame, &error);
        ep_format(watch->view.frame, sizeof watch->view.frame, "%s", exists ? frame.id : "universe");
        memcpy(watch->outside, watch->view.frame, sizeof watch->outside);
        return;
    }
    while (frame.kind == EP_FRAME_INTERIOR && ep_world_get_frame(world, frame.parent, now, &frame, &error)) {
    }
    memcpy(watch->outside, frame.id, sizeof frame.id);
}
