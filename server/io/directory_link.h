// A serving node's connection to its directory, by libpq's asynchronous calls. Only the lookup of a host's name can
// wait.
#pragma once

#include "server/io/adapter.h"

typedef struct ep_directory_link ep_directory_link;

typedef void ep_event_sink(ep_adapter *adapter, ep_io_event event);

ep_directory_link *ep_directory_link_create(ep_adapter *adapter);
/// Starts to close it. It is freed once the loop has drained. It may be NULL.
void ep_directory_link_close(ep_directory_link *link);
/// Sends a request, connecting first if need be. `deliver` gets EP_EXCHANGED in a later turn of the loop, and from then
/// on EP_MAIL.
void ep_directory_link_send(ep_directory_link *link, const char *request, ep_event_sink *deliver);
