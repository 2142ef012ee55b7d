// Reports from clients, which carry their inputs and acknowledgements by UDP or on the stream.
#pragma once

#include "server/session/session.h"

/// Takes in a client's report, from after its kind.
void ep_receive_report(ep_context *context, ep_session *session, ep_reader payload);

/// The same from base64, as it comes on the stream. False if that is NULL or no report.
bool ep_take_report(ep_context *context, ep_session *session, const char *data);

void ep_receive_datagram(ep_context *context, const ep_io_event *datagram);
