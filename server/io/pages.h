// What each HTTP path answers.
#pragma once

#include "server/io/adapter.h"
#include "server/io/assets.h"

typedef struct ep_page {
    unsigned status;
    const char *type;
    const char *body;
    size_t size;
    const char *etag; ///< Or NULL.
    bool is_gzipped;
    const ep_asset *asset; ///< In place of a body: the file to send. It may be NULL.
    void *owned;           ///< For the caller to free. It may be NULL.
} ep_page;

/// A header that is missing, or too long, is empty.
typedef struct ep_page_request {
    const char *path;
    bool is_secure;
    char authorization[2 * EP_MAX_TEXT_BYTES], accept_encoding[256], if_none_match[256];
} ep_page_request;

/// What a browser may do with any page: talk to this server, and to nothing else. `data:` and `blob:` are for the
/// buffers and textures that a model embeds.
extern const char ep_content_policy[];

/// Compresses the viewer's files, once for all requests.
void ep_pages_start(ep_adapter *adapter);
void ep_pages_stop(ep_adapter *adapter);

/// Where the server has TLS, a request without it gets only the probes.
ep_page ep_page_at(const ep_adapter *adapter, const ep_page_request *request);

/// One line of plain text.
ep_page ep_message_page(unsigned status, const char *message);
