#include "server/io/certificate.h"

#include "sim/base/error.h"

#include <errno.h>
#include <openssl/err.h>
#include <string.h>
#include <unistd.h>

static bool check_readable(const char *path, ep_error *error)
{
    return access(path, R_OK) == 0 || EP_FAIL(error, EP_IO_ERROR, "", "%s: %s", path, strerror(errno));
}

SSL_CTX *ep_load_certificate(const char *certificate, const char *key, ep_error *error)
{
    SSL_CTX *holder = SSL_CTX_new(TLS_server_method());
    SSL_CTX_set_default_passwd_cb_userdata(holder, "");
    bool is_sound =
        check_readable(certificate, error) && check_readable(key, error) &&
        (SSL_CTX_use_certificate_chain_file(holder, certificate) == 1 ||
         EP_INVALID(error, "", "%s: this is no certificate in PEM", certificate)) &&
        ((SSL_CTX_use_PrivateKey_file(holder, key, SSL_FILETYPE_PEM) == 1 && SSL_CTX_check_private_key(holder) == 1) ||
         EP_INVALID(error, "", "%s: this is not the key of %s, in PEM and with no passphrase", key, certificate));
    // What is left there would be taken for a fault of some connection's TLS.
    ERR_clear_error();
    if (!is_sound) {
        SSL_CTX_free(holder);
        return NULL;
    }
    return holder;
}

static int choose_certificate(SSL *session, void *context)
{
    SSL_CTX *holder = *(SSL_CTX **)context;
    STACK_OF(X509) *chain = NULL;
    SSL_CTX_get0_chain_certs(holder, &chain);
    // The first may have been for another kind of key, and would stay beside this one.
    SSL_certs_clear(session);
    return SSL_use_cert_and_key(session, SSL_CTX_get0_certificate(holder), SSL_CTX_get0_privatekey(holder), chain, 1);
}

void ep_present_certificate(SSL_CTX *site, SSL_CTX **current)
{
    SSL_CTX_set_cert_cb(site, choose_certificate, current);
}
