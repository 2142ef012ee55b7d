// Starting libwebsockets, and handing it sockets.
#include "server/io/web.h"

#include "server/io/agones.h"
#include "sim/base/error.h"

#include <errno.h>
#include <openssl/ssl.h>
#include <string.h>
#include <unistd.h>

/// A handshake runs on the loop and takes a millisecond or so. This many a second may, and as many at once.
enum {
    HANDSHAKES_A_SECOND = 100
};

bool ep_web_write(struct lws *socket, const void *bytes, size_t size, enum lws_write_protocol kind)
{
    uint8_t *padded = ep_allocate(LWS_PRE + size);
    memcpy(padded + LWS_PRE, bytes, size);
    bool is_written = lws_write(socket, padded + LWS_PRE, size, kind) >= 0;
    free(padded);
    return is_written;
}

static int on_web(struct lws *socket, enum lws_callback_reasons reason, void *user, void *in, size_t size)
{
    if (socket == NULL) {
        return 0;
    }
    ep_adapter *adapter = lws_context_user(lws_get_context(socket));
    return ep_on_http(adapter, socket, reason, user, in) != 0 ? -1
                                                              : ep_on_messages(adapter, socket, reason, user, in, size);
}

static bool check_readable(const char *path, ep_error *error)
{
    return access(path, R_OK) == 0 || EP_FAIL(error, EP_IO_ERROR, "", "%s: %s", path, strerror(errno));
}

/// libwebsockets would only say that it failed.
static bool check_certificate(const ep_hosting *hosting, ep_error *error)
{
    SSL_CTX *trial = SSL_CTX_new(TLS_server_method());
    SSL_CTX_set_default_passwd_cb_userdata(trial, "");
    bool is_sound = check_readable(hosting->certificate, error) && check_readable(hosting->key, error) &&
                    (SSL_CTX_use_certificate_chain_file(trial, hosting->certificate) == 1 ||
                     EP_INVALID(error, "", "%s: this is no certificate in PEM", hosting->certificate)) &&
                    ((SSL_CTX_use_PrivateKey_file(trial, hosting->key, SSL_FILETYPE_PEM) == 1 &&
                      SSL_CTX_check_private_key(trial) == 1) ||
                     EP_INVALID(error, "", "%s: this is not the key of %s, in PEM and with no passphrase", hosting->key,
                                hosting->certificate));
    SSL_CTX_free(trial);
    return is_sound;
}

/// Under TLS, whatever is not HTTP falls back to being JSON lines.
static bool start_secure_site(ep_adapter *adapter, struct lws_context_creation_info info, ep_error *error)
{
    if (!check_certificate(adapter->hosting, error)) {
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
        {"epicycle", on_web, sizeof(ep_web_link), 4096, .tx_packet_size = 1 << 16},
        {EP_SIDECAR_PROTOCOL, ep_on_sidecar},
        {0}};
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
        .max_http_header_data = 16384,
        .gid = -1,
        .uid = -1,
    };
    lws_set_log_level(0, NULL);
    adapter->web = lws_create_context(&info);
    adapter->site = adapter->web != NULL ? lws_create_vhost(adapter->web, &info) : NULL;
    if (adapter->site == NULL) {
        return EP_FAIL(error, EP_IO_ERROR, "",
                       "libwebsockets cannot start on libuv; is libwebsockets-evlib-uv installed?");
    }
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

void ep_web_adopt(ep_adapter *adapter, int socket, bool is_secure)
{
    if (socket >= 0 && (!is_secure || may_shake_hands(adapter))) {
        lws_adopt_socket_vhost(is_secure ? adapter->secure_site : adapter->site, socket);
    } else if (socket >= 0) {
        close(socket);
    }
}

void ep_web_stop(ep_adapter *adapter)
{
    if (adapter->web != NULL) {
        lws_context_destroy(adapter->web);
    }
}
