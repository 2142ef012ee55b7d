// A session's path for datagrams. Nothing larger than the question goes to an address until it has shown, by
// returning a challenge, that it receives what is sent there.
#pragma once

#include "server/session/session.h"

/// Makes the session's keys, and returns what its client needs to know of them.
cJSON *ep_udp_offer(const ep_core *core, ep_session *session);

void ep_udp_receive(ep_core *core, const ep_io_event *datagram);

/// False if there is no path just now.
bool ep_udp_send(ep_core *core, ep_session *session, const ep_bytes *payload);
