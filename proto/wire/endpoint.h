// HOST:PORT, as people write it.
#pragma once

#include "epicycle/types.h"

#define EP_DEFAULT_ADDRESS "127.0.0.1:7777"

typedef struct ep_endpoint {
    char host[256]; ///< Without the brackets of an IPv6 address.
    char port[6];
} ep_endpoint;

bool ep_parse_endpoint(const char *text, ep_endpoint *endpoint, ep_error *error);
