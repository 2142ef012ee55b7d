// What each HTTP path answers.
#pragma once

#include "server/io/adapter.h"

typedef struct ep_page {
    unsigned status;
    const char *type;
    const char *body;
    char *owned; ///< For the caller to free. It may be NULL.
} ep_page;

/// What a browser may do with any page: talk to this server, and to nothing else.
extern const char ep_content_policy[];

/// `authorization` is that header, or empty. Where the server has TLS, a request without it gets only the probes.
ep_page ep_page_at(const ep_adapter *adapter, const char *path, const char *authorization, bool is_secure);
