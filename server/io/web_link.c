// What the files for each kind of web connection share.
#include "server/io/web.h"

#include <string.h>

bool ep_web_write(struct lws *socket, const void *bytes, size_t size, enum lws_write_protocol kind)
{
    uint8_t *padded = ep_allocate(LWS_PRE + size);
    memcpy(padded + LWS_PRE, bytes, size);
    bool is_written = lws_write(socket, padded + LWS_PRE, size, kind) >= 0;
    free(padded);
    return is_written;
}

void ep_web_remove(ep_web_link *link)
{
    if (!link->is_removed) {
        link->is_removed = true;
        ep_connection_remove(link->adapter, link->number);
    }
}
