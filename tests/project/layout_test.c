// A game's bindings to the client library hold these sizes and offsets, so none of them may ever change.
#include "epicycle/client.h"
#include "tests/support/expect.h"

#if UINTPTR_MAX == UINT64_MAX
#define AT(type, member, offset) EXPECT(offsetof(type, member) == (offset))

Test(layout, what_a_game_allocates_keeps_its_size)
{
    EXPECT(sizeof(ep_client_options) == 104);
    EXPECT(sizeof(ep_input) == 120);
    EXPECT(sizeof(ep_sighting) == 240);
    EXPECT(sizeof(ep_pose) == 104);
    EXPECT(sizeof(ep_error) == 516);
}

Test(layout, members_keep_their_places)
{
    AT(ep_client_options, timeout_ms, 20);
    AT(ep_client_options, tls_trust, 32);
    AT(ep_client_options, reconnect, 40);
    AT(ep_input, move, 16);
    AT(ep_input, turns, 66);
    AT(ep_input, pitch_deg, 80);
    AT(ep_sighting, motion, 96);
    AT(ep_sighting, pose, 104);
    AT(ep_error, message, 132);
    AT(ep_message, error, 24);
    AT(ep_message, came_by_udp, 560);
}

Test(layout, enums_grow_only_at_their_ends)
{
    EXPECT(EP_IO_ERROR == 35 && EP_MOTION_BOLTED == 8 && EP_FRAME_INTERIOR == 6 && EP_MESSAGE_CLOSED == 7);
}
#endif
