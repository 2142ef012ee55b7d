// A session's path for datagrams. Nothing larger than the question goes to an address until it has shown, by
// returning a challenge, that it receives what is sent there.
#pragma once

#include "server/session/session.h"

/// Makes the session's keys, and returns what its client needs to know of them.
cJSON *ep_udp_offer(ep_context *context, ep_session *session);

/// The session whose number a datagram has, or NULL.
ep_session *ep_udp_addressee(const ep_context *context, const ep_io_event *datagram);
/// Whether it has all of the id of a session, which may be NULL. That does not show that it is genuine.
bool ep_udp_is_for(const ep_session *session, const ep_io_event *datagram);

/// Opens a datagram, and answers it if it is a knock. Returns its session, or NULL if none sealed it.
ep_session *ep_udp_receive(ep_context *context, const ep_io_event *datagram, ep_datagram *payload);

bool ep_udp_has_path(const ep_context *context, const ep_session *session);
