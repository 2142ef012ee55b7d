// Sending pages, and deciding whether a request may become a WebSocket.
#include "server/io/web.h"

#include "sim/base/text.h"

#include <string.h>

enum {
    CHUNK = 1 << 16,
    LONGEST_ORIGIN = 300
};

static void drop_page(ep_web_link *link)
{
    free(link->page.owned);
    link->page = (ep_page){0};
    link->sent = 0;
}

/// The page of a cluster's node has to open WebSockets to other nodes, which may join after it is loaded.
static ep_printable content_policy(const ep_adapter *adapter)
{
    static const char DIRECTIVE[] = "connect-src";
    const char *rest = strstr(ep_content_policy, DIRECTIVE) + strlen(DIRECTIVE);
    return ep_printable_of("%.*s%s%s", (int)(rest - ep_content_policy), ep_content_policy,
                           adapter->hosting->directory != NULL ? " ws: wss:" : "", rest);
}

/// `allowed_origin` is another site whose pages may read this one, or NULL.
static bool send_headers(const ep_web_link *link, const ep_page *page, const char *allowed_origin)
{
    struct lws *socket = link->socket;
    ep_printable policy = content_policy(link->adapter);
    uint8_t room[LWS_PRE + 1024];
    uint8_t *next = room + LWS_PRE;
    uint8_t *end = room + sizeof room;
    const char *const headers[][2] = {
        {"content-security-policy:", policy.text},
        {"x-content-type-options:", "nosniff"},
        {"cache-control:", "no-cache"},
        {"etag:", page->etag},
        {"vary:", page->asset != NULL  ? "origin"
                  : page->etag != NULL ? "accept-encoding"
                                       : NULL},
        {"access-control-allow-origin:", allowed_origin},
        {"content-encoding:", page->is_gzipped ? "gzip" : NULL},
        {"www-authenticate:", page->status == HTTP_STATUS_UNAUTHORIZED ? "Bearer" : NULL},
    };
    bool is_well = lws_add_http_common_headers(socket, page->status, page->type, page->size, &next, end) == 0;
    for (size_t i = 0; is_well && i < EP_COUNT(headers); i++) {
        is_well = headers[i][1] == NULL ||
                  lws_add_http_header_by_name(socket, (const uint8_t *)headers[i][0], (const uint8_t *)headers[i][1],
                                              (int)strlen(headers[i][1]), &next, end) == 0;
    }
    return is_well && lws_finalize_write_http_header(socket, room + LWS_PRE, &next, end) == 0;
}

/// A proxy may send the requests of many clients on one connection, so each says anew whose it is.
static void note_request(ep_web_link *link)
{
    if (link->is_from_proxy) {
        // There is room for any header, so that padding one cannot hide its end.
        char forwarded_for[EP_LONGEST_HEADERS + 1] = "";
        lws_hdr_copy(link->socket, forwarded_for, sizeof forwarded_for, WSI_TOKEN_X_FORWARDED_FOR);
        link->adapter->connections.items[link->number].peer =
            ep_peer_behind_proxy(&link->adapter->hosting->proxies, forwarded_for);
    }
    ep_deliver_with_peer(link->adapter, EP_RENEWED, link->number, 0);
}

static bool is_listed(const char *origins, const char *origin)
{
    for (const char *next = origins; next != NULL && *(next += strspn(next, ", ")) != '\0';
         next += strcspn(next, ", ")) {
        size_t length = strcspn(next, ", ");
        length -= next[length - 1] == '/';
        if ((length == 1 && *next == '*') || (strlen(origin) == length && strncasecmp(next, origin, length) == 0)) {
            return true;
        }
    }
    return false;
}

static int start_page(ep_web_link *link, const char *path)
{
    ep_page_request request = {.path = path, .is_secure = lws_is_ssl(link->socket)};
    lws_hdr_copy(link->socket, request.authorization, sizeof request.authorization, WSI_TOKEN_HTTP_AUTHORIZATION);
    lws_hdr_copy(link->socket, request.accept_encoding, sizeof request.accept_encoding, WSI_TOKEN_HTTP_ACCEPT_ENCODING);
    lws_hdr_copy(link->socket, request.if_none_match, sizeof request.if_none_match, WSI_TOKEN_HTTP_IF_NONE_MATCH);
    note_request(link);
    drop_page(link);
    link->page = ep_page_at(link->adapter, &request);
    char origin[LONGEST_ORIGIN] = "";
    lws_hdr_copy(link->socket, origin, sizeof origin, WSI_TOKEN_ORIGIN);
    bool is_shared =
        link->page.asset != NULL && origin[0] != '\0' && is_listed(link->adapter->hosting->origins, origin);
    if (link->is_closing || !send_headers(link, &link->page, is_shared ? origin : NULL)) {
        return -1;
    }
    if (link->page.status == HTTP_STATUS_NOT_MODIFIED || lws_hdr_total_length(link->socket, WSI_TOKEN_HEAD_URI) > 0) {
        link->page.size = 0;
    }
    lws_callback_on_writable(link->socket);
    return 0;
}

/// An asset is read one chunk in each turn of the loop, so ticks run in between, however large it is.
static bool send_chunk(ep_web_link *link, size_t size, enum lws_write_protocol kind)
{
    if (link->page.asset == NULL) {
        return ep_web_write(link->socket, link->page.body + link->sent, size, kind);
    }
    // libwebsockets would otherwise end a download that takes longer than its time for one request.
    lws_set_timeout(link->socket, PENDING_TIMEOUT_HTTP_CONTENT, EP_MAX_STALL_SECONDS);
    uint8_t chunk[CHUNK];
    return ep_read_asset(link->page.asset, link->sent, chunk, size) && ep_web_write(link->socket, chunk, size, kind);
}

static int continue_page(ep_web_link *link)
{
    size_t left = link->page.size - link->sent;
    size_t size = left < CHUNK ? left : CHUNK;
    if (link->is_closing || !send_chunk(link, size, size == left ? LWS_WRITE_HTTP_FINAL : LWS_WRITE_HTTP)) {
        return -1;
    }
    link->sent += size;
    ep_deliver_with_peer(link->adapter, EP_RENEWED, link->number, size);
    if (size < left) {
        lws_callback_on_writable(link->socket);
        return 0;
    }
    drop_page(link);
    return lws_http_transaction_completed(link->socket) == 0 ? 0 : -1;
}

/// Only a browser sends an Origin. The server's own pages may always connect, and so may those of its cluster.
static ep_page check_origin(const ep_web_link *link)
{
    static const double LOG_INTERVAL = 10;
    ep_adapter *adapter = link->adapter;
    char host[100] = "";
    char origin[LONGEST_ORIGIN] = "";
    lws_hdr_copy(link->socket, host, sizeof host, WSI_TOKEN_HOST);
    lws_hdr_copy(link->socket, origin, sizeof origin, WSI_TOKEN_ORIGIN);
    const char *site = strstr(origin, "://");
    if (lws_hdr_total_length(link->socket, WSI_TOKEN_ORIGIN) == 0 ||
        (site != NULL && ep_text_equal_ignoring_case(site + 3, host)) ||
        (site != NULL && adapter->core != NULL && ep_core_has_member_at(adapter->core, site + 3)) ||
        is_listed(adapter->hosting->origins, origin)) {
        return (ep_page){0};
    }
    ep_printable why = ep_printable_of("a page from %.100s may not connect, since it asked for the host %s. List it in "
                                       "--origins, or have the proxy pass on the Host header",
                                       origin, host);
    if (ep_seconds_now() >= adapter->refusals_resume_at) {
        adapter->refusals_resume_at = ep_seconds_now() + LOG_INTERVAL;
        ep_log_info(adapter->hosting->log, "%s", why.text);
    }
    return ep_message_page(HTTP_STATUS_FORBIDDEN, why.text);
}

/// The page that refuses a WebSocket, or one with no body.
static ep_page check_upgrade(const ep_web_link *link)
{
    char path[8] = "";
    lws_hdr_copy(link->socket, path, sizeof path, WSI_TOKEN_GET_URI);
    if (strcmp(path, "/ws") != 0) {
        return ep_message_page(HTTP_STATUS_NOT_FOUND, "the WebSocket is at /ws");
    }
    if (link->adapter->secure_site != NULL && !lws_is_ssl(link->socket)) {
        return ep_message_page(HTTP_STATUS_FORBIDDEN, "this server needs TLS: use wss");
    }
    if (link->adapter->core == NULL) {
        return ep_message_page(HTTP_STATUS_SERVICE_UNAVAILABLE, ep_adapter_status(link->adapter).readiness_error);
    }
    return check_origin(link);
}

static int confirm_upgrade(ep_web_link *link, char *protocol)
{
    enum {
        ANSWERED = 1
    };
    if (!ep_text_equal_ignoring_case(protocol, "websocket")) {
        // An offer of h2c is to be passed over. libwebsockets has no option for that, but looks at the name again.
        protocol[0] = '\0';
        return 0;
    }
    note_request(link);
    ep_page refusal = check_upgrade(link);
    if (refusal.body == NULL) {
        return 0;
    }
    bool is_sent = send_headers(link, &refusal, NULL) &&
                   ep_web_write(link->socket, refusal.body, refusal.size, LWS_WRITE_HTTP_FINAL);
    free(refusal.owned);
    return is_sent ? ANSWERED : -1;
}

int ep_on_http(ep_web_link *link, enum lws_callback_reasons reason, char *text)
{
    switch (reason) {
    case LWS_CALLBACK_HTTP_CONFIRM_UPGRADE:
        return confirm_upgrade(link, text);
    case LWS_CALLBACK_HTTP:
        return start_page(link, text);
    case LWS_CALLBACK_HTTP_WRITEABLE:
        return link->page.body != NULL || link->page.asset != NULL ? continue_page(link) : 0;
    default:
        return 0;
    }
}
