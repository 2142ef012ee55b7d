// Sending pages.
#include "server/io/web.h"

#include <string.h>

enum {
    CHUNK = 1 << 16
};

static void drop_page(ep_web_link *link)
{
    free(link->page.owned);
    link->page = (ep_page){0};
    link->sent = 0;
}

static bool add_headers(struct lws *socket, const ep_page *page, uint8_t **next, uint8_t *end)
{
    const char *const headers[][2] = {{"content-security-policy:", ep_content_policy},
                                      {"x-content-type-options:", "nosniff"},
                                      {"cache-control:", "no-cache"},
                                      {"www-authenticate:", page->status == 401 ? "Bearer" : NULL}};
    bool is_well = lws_add_http_common_headers(socket, page->status, page->type, strlen(page->body), next, end) == 0;
    for (size_t i = 0; is_well && i < EP_COUNT(headers) && headers[i][1] != NULL; i++) {
        is_well = lws_add_http_header_by_name(socket, (const uint8_t *)headers[i][0], (const uint8_t *)headers[i][1],
                                              (int)strlen(headers[i][1]), next, end) == 0;
    }
    return is_well;
}

static int start_page(const ep_adapter *adapter, struct lws *socket, ep_web_link *link, const char *path)
{
    char authorization[2 * EP_MAX_TEXT_BYTES] = "";
    uint8_t headers[LWS_PRE + 1024];
    uint8_t *next = headers + LWS_PRE;
    uint8_t *end = headers + sizeof headers;
    lws_hdr_copy(socket, authorization, sizeof authorization, WSI_TOKEN_HTTP_AUTHORIZATION);
    drop_page(link);
    link->page = ep_page_at(adapter, path, authorization, lws_is_ssl(socket));
    if (!add_headers(socket, &link->page, &next, end) ||
        lws_finalize_write_http_header(socket, headers + LWS_PRE, &next, end) != 0) {
        return -1;
    }
    link->page.body = lws_hdr_total_length(socket, WSI_TOKEN_HEAD_URI) > 0 ? "" : link->page.body;
    lws_callback_on_writable(socket);
    return 0;
}

static int continue_page(struct lws *socket, ep_web_link *link)
{
    size_t size = strnlen(link->page.body + link->sent, CHUNK);
    if (!ep_web_write(socket, link->page.body + link->sent, size,
                      size < CHUNK ? LWS_WRITE_HTTP_FINAL : LWS_WRITE_HTTP)) {
        return -1;
    }
    link->sent += size;
    if (size == CHUNK) {
        lws_callback_on_writable(socket);
        return 0;
    }
    drop_page(link);
    return lws_http_transaction_completed(socket) == 0 ? 0 : -1;
}

int ep_on_http(ep_adapter *adapter, struct lws *socket, enum lws_callback_reasons reason, ep_web_link *link,
               const char *path)
{
    switch (reason) {
    case LWS_CALLBACK_HTTP:
        return start_page(adapter, socket, link, path);
    case LWS_CALLBACK_HTTP_WRITEABLE:
        return link != NULL && link->page.body != NULL ? continue_page(socket, link) : 0;
    case LWS_CALLBACK_HTTP_DROP_PROTOCOL:
    case LWS_CALLBACK_CLOSED_HTTP:
        if (link != NULL && link->page.body != NULL) {
            drop_page(link);
        }
        return 0;
    default:
        return 0;
    }
}
