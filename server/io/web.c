// Starting libwebsockets, and handing it sockets.
#include "server/io/web.h"

#include "server/io/agones.h"
#include "server/io/certificate.h"
#include "sim/base/error.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/// A handshake runs on the loop and takes a millisecond or so. This many a second may, and as many at once.
enum {
    HANDSHAKES_A_SECOND = 100
};

static int on_web(struct lws *socket, enum lws_callback_reasons reason, void *user, void *in, size_t size)
{
    if (reason == LWS_CALLBACK_OPENSSL_LOAD_EXTRA_SERVER_VERIFY_CERTS) {
        ep_adapter *adapter = lws_context_user(lws_get_context(socket));
        ep_present_certificate(user, &adapter->certificate);
        return 0;
    }
    // For these the socket may be only a stand-in.
    if (socket == NULL || reason == LWS_CALLBACK_PROTOCOL_INIT || reason == LWS_CALLBACK_PROTOCOL_DESTROY ||
        reason == LWS_CALLBACK_OPENSSL_LOAD_EXTRA_CLIENT_VERIFY_CERTS) {
        return 0;
    }
    ep_web_link *link = lws_get_opaque_user_data(socket);
    if (link != NULL && reason == LWS_CALLBACK_WSI_DESTROY) {
        lws_set_opaque_user_data(socket, NULL);
        ep_web_remove(link);
        free(link->page.owned);
        free(link->waiting.items);
        free(link);
        return 0;
    }
    if (link == NULL || link->is_removed) {
        return 0;
    }
    int answer = ep_on_http(link, reason, in);
    return answer != 0 ? answer : ep_on_messages(link, reason, in, size);
}

/// Under TLS, whatever is not HTTP falls back to being JSON lines.
static bool start_secure_site(ep_adapter *adapter, struct lws_context_creation_info info, ep_error *error)
{
    // libwebsockets would only say that it failed.
    adapter->certificate = ep_load_certificate(adapter->hosting->certificate, adapter->hosting->key, error);
    if (adapter->certificate == NULL) {
        return false;
    }
    info.vhost_name = "secure";
    info.options |= LWS_SERVER_OPTION_FALLBACK_TO_APPLY_LISTEN_ACCEPT_CONFIG;
    info.listen_accept_role = "raw-skt";
    info.listen_accept_protocol = "epicycle";
    info.ssl_cert_filepath = adapter->hosting->certificate;
    info.ssl_private_key_filepath = adapter->hosting->key;
    adapter->secure_site = lws_create_vhost(adapter->web, &info);
    return adapter->secure_site != NULL || EP_FAIL(error, EP_IO_ERROR, "", "libwebsockets cannot start TLS");
}

bool ep_web_start(ep_adapter *adapter, ep_error *error)
{
    static const struct lws_protocols PROTOCOLS[] = {
        {.name = "epicycle", .callback = on_web, .rx_buffer_size = 4096, .tx_packet_size = 1 << 16}, {0}};
    static const struct lws_protocols SIDECAR_PROTOCOLS[] = {{.name = EP_SIDECAR_PROTOCOL, .callback = ep_on_sidecar},
                                                             {0}};
    // Proxies cut a connection that is silent for 60 s, as a rule.
    static const lws_retry_bo_t PINGS = {.secs_since_valid_ping = 20,
                                         .secs_since_valid_hangup = 20 + EP_MAX_STALL_SECONDS};
    void *loops[] = {&adapter->loop};
    struct lws_context_creation_info info = {
        .port = CONTEXT_PORT_NO_LISTEN_SERVER,
        .protocols = PROTOCOLS,
        .options = LWS_SERVER_OPTION_LIBUV | LWS_SERVER_OPTION_EXPLICIT_VHOSTS |
                   LWS_SERVER_OPTION_UV_NO_SIGSEGV_SIGFPE_SPIN |
                   (adapter->hosting->certificate != NULL ? LWS_SERVER_OPTION_DO_SSL_GLOBAL_INIT : 0),
        .alpn = "http/1.1",
        // The sidecar is on this machine, whatever proxy the environment names.
        .http_proxy_address = "",
        .foreign_loops = loops,
        .user = adapter,
        .pcontext = &adapter->web,
        .fd_limit_per_thread = 2 * EP_MAX_CONNECTIONS,
        .max_http_header_data = EP_LONGEST_HEADERS,
        .retry_and_idle_policy = &PINGS,
    };
    lws_set_log_level(0, NULL);
    adapter->web = lws_create_context(&info);
    adapter->site = adapter->web != NULL ? lws_create_vhost(adapter->web, &info) : NULL;
    if (adapter->site != NULL) {
        struct lws_context_creation_info outgoing = info;
        outgoing.vhost_name = "sidecar";
        outgoing.protocols = SIDECAR_PROTOCOLS;
        adapter->sidecar_site = lws_create_vhost(adapter->web, &outgoing);
    }
    if (adapter->sidecar_site == NULL) {
        return EP_FAIL(error, EP_IO_ERROR, "",
                       "libwebsockets cannot start on libuv; is libwebsockets-evlib-uv installed?");
    }
    ep_pages_start(adapter);
    return adapter->hosting->certificate == NULL || start_secure_site(adapter, info, error);
}

static bool may_shake_hands(ep_adapter *adapter)
{
    double now = ep_seconds_now();
    if (adapter->secure_site == NULL || adapter->handshakes_until > now + 1) {
        return false;
    }
    adapter->handshakes_until =
        (adapter->handshakes_until > now ? adapter->handshakes_until : now) + 1.0 / HANDSHAKES_A_SECOND;
    return true;
}

bool ep_web_adopt(ep_adapter *adapter, size_t number, int socket, bool is_secure)
{
    int copy = !is_secure || may_shake_hands(adapter) ? fcntl(socket, F_DUPFD_CLOEXEC, 0) : -1;
    struct lws *adopted =
        copy >= 0 ? lws_adopt_socket_vhost(is_secure ? adapter->secure_site : adapter->site, copy) : NULL;
    if (adopted == NULL) {
        return false;
    }
    ep_connection *connection = &adapter->connections.items[number];
    ep_web_link *link = EP_NEW(ep_web_link);
    *link = (ep_web_link){
        .adapter = adapter, .socket = adopted, .number = number, .is_from_proxy = connection->peer.is_proxy};
    lws_set_opaque_user_data(adopted, link);
    connection->ops = &ep_web_link_ops;
    connection->link = link;
    return true;
}

void ep_web_stop(ep_adapter *adapter)
{
    if (adapter->web != NULL) {
        lws_context_destroy(adapter->web);
    }
}
