#include "proto/client/tls.h"

#include "sim/base/error.h"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

enum {
    BLOCK = 1 << 14
};

struct ep_tls {
    SSL_CTX *context;
    SSL *session;
};

/// Whether the server's very own certificate is among the trusted ones, whatever others are there with it.
static bool is_pinned(X509_STORE_CTX *chain)
{
    const X509 *own = X509_STORE_CTX_get0_cert(chain);
    STACK_OF(X509) *namesakes = X509_STORE_CTX_get1_certs(chain, X509_get_subject_name(own));
    bool is_there = false;
    for (int i = 0; i < sk_X509_num(namesakes); i++) {
        is_there |= X509_cmp(sk_X509_value(namesakes, i), own) == 0;
    }
    sk_X509_pop_free(namesakes, X509_free);
    return is_there;
}

/// A server whose certificate is pinned is that server under any name, such as 127.0.0.1.
static int check_peer(int is_sound, X509_STORE_CTX *chain)
{
    int fault = X509_STORE_CTX_get_error(chain);
    if (!is_sound && (fault == X509_V_ERR_HOSTNAME_MISMATCH || fault == X509_V_ERR_IP_ADDRESS_MISMATCH) &&
        is_pinned(chain)) {
        X509_STORE_CTX_set_error(chain, X509_V_OK);
        return 1;
    }
    return is_sound;
}

static int trust_the_system(SSL_CTX *context)
{
#ifdef _WIN32
    // OpenSSL's own default is a folder of the machine that built it.
    return SSL_CTX_load_verify_store(context, "org.openssl.winstore://");
#else
    return SSL_CTX_set_default_verify_paths(context);
#endif
}

ep_tls *ep_tls_create(const char *host, const char *trusted, ep_error *error)
{
    ep_tls *tls = EP_NEW(ep_tls);
    tls->context = SSL_CTX_new(TLS_client_method());
    if ((trusted != NULL ? SSL_CTX_load_verify_locations(tls->context, trusted, NULL)
                         : trust_the_system(tls->context)) != 1) {
        ep_error_set(error, EP_IO_ERROR, "", "%s: cannot read certificates from it",
                     trusted != NULL ? trusted : "the system");
        ep_tls_destroy(tls);
        return NULL;
    }
    tls->session = SSL_new(tls->context);
    X509_VERIFY_PARAM *checks = SSL_get0_param(tls->session);
    X509_VERIFY_PARAM_set_flags(checks, trusted != NULL ? X509_V_FLAG_PARTIAL_CHAIN : 0);
    if (X509_VERIFY_PARAM_set1_ip_asc(checks, host) != 1) {
        SSL_set1_host(tls->session, host);
        SSL_set_tlsext_host_name(tls->session, host);
    }
    SSL_set_min_proto_version(tls->session, TLS1_2_VERSION);
    SSL_set_mode(tls->session, SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER);
    SSL_set_verify(tls->session, SSL_VERIFY_PEER, trusted != NULL ? check_peer : NULL);
    SSL_set_bio(tls->session, BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
    SSL_set_connect_state(tls->session);
    return tls;
}

void ep_tls_destroy(ep_tls *tls)
{
    if (tls != NULL) {
        SSL_free(tls->session);
        SSL_CTX_free(tls->context);
        free(tls);
    }
}

void ep_tls_seal(ep_tls *tls, ep_bytes *plain, ep_bytes *sealed)
{
    size_t size = 0;
    if (plain->count > 0 && SSL_write_ex(tls->session, plain->items, plain->count, &size) == 1) {
        ep_bytes_drop(plain, size);
    }
    for (uint8_t block[BLOCK]; BIO_read_ex(SSL_get_wbio(tls->session), block, sizeof block, &size) == 1;) {
        ep_put_bytes(sealed, block, size);
    }
}

bool ep_tls_open(ep_tls *tls, const uint8_t *sealed, size_t size, ep_bytes *plain, ep_error *error)
{
    ERR_clear_error();
    BIO_write(SSL_get_rbio(tls->session), sealed, (int)size);
    for (uint8_t block[BLOCK]; SSL_read_ex(tls->session, block, sizeof block, &size) == 1;) {
        ep_put_bytes(plain, block, size);
    }
    long verdict = SSL_get_verify_result(tls->session);
    if (verdict != X509_V_OK) {
        return EP_FAIL(error, EP_IO_ERROR, "", "the server's certificate is not trusted: %s",
                       X509_verify_cert_error_string(verdict));
    }
    return SSL_get_error(tls->session, 0) == SSL_ERROR_WANT_READ ||
           EP_FAIL(error, EP_IO_ERROR, "", "the server closed the connection");
}
