#include <signal.h>
#include <string.h>

#include "tests/support/expect.h"
#include "tests/support/program.h"

/// An authority, and a certificate from it for localhost alone.
static void make_certificates(void)
{
    static const char NEW[] = "openssl req -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes";
    enter_sandbox();
    output_of("%s -x509 -subj /CN=authority -keyout ca.key -out ca.pem && %s -x509 -subj /CN=other -keyout other.key "
              "-out other.pem && "
              "%s -x509 -subj /CN=localhost -addext subjectAltName=DNS:localhost -CA ca.pem -CAkey ca.key -keyout "
              "key.pem -out cert.pem",
              NEW, NEW, NEW);
}

TestSuite(tls, .init = make_certificates);

#define SECURE "--tls-certificate cert.pem --tls-key key.pem"

Test(tls, the_stream_carries_large_messages_and_the_keys_for_udp)
{
    server *host = start_server(SECURE);
    ep_client *client = connect_with((ep_client_options){text("localhost:%d", port_of(host)), token_of("admin", "ada"),
                                                         true, .tls = true, .tls_trust = "ca.pem"});
    EXPECT_EQUAL(
        count_at(ask(client, "terrain.patch", "'body': 'Moon', 'spacing': 9, 'side': 65%*s", 200000, ""), "heights"),
        65 * 65);
    ask(client, "watch", "'entity': 'station', 'encoding': 'binary'");
    for (int i = 0; !await_message(client, EP_MESSAGE_BINARY_SNAPSHOT)->came_by_udp; i++) {
        EXPECT(i < 20 * PATIENCE);
    }
    EXPECT_CONTAINS(output_of("curl -sS --noproxy '*' --cacert ca.pem https://localhost:%d/", port_of(host)),
                    "Epicycle");
}

Test(tls, a_client_trusts_only_the_right_name_from_its_authority_or_the_very_certificate)
{
    server *host = start_server(SECURE);
    const char *ctl = text("epicycle ctl status --server %s", host->address);
    output_of("%s --tls-trust cert.pem", ctl);
    output_of("EPICYCLE_TLS_CERTIFICATE=cert.pem %s", ctl);
    expect_failure(1, text("%s --tls-trust ca.pem", ctl), "not trusted: IP address mismatch");
    expect_failure(1, text("%s --tls-trust other.pem", ctl), "not trusted");
    expect_failure(1, text("%s --tls", ctl), "not trusted");
    expect_failure(1, text("%s --tls-trust none.pem", ctl), "none.pem");
}

Test(tls, without_it_only_the_probes_answer)
{
    server *host = start_server(SECURE);
    expect_failure(1, text("epicycle ctl status --server %s", host->address), "this server needs TLS");
    EXPECT_CONTAINS(output_of("curl -sS --noproxy '*' http://%s/", host->address), "needs TLS");
    output_of("epicycle health --ready --server %s", host->address);
    int link = open_socket(host);
    send_text(link, "GET /ws HTTP/1.1\r\nHost: localhost\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
                    "Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\nSec-WebSocket-Version: 13\r\n\r\n");
    EXPECT(strstr(receive_until(link, "\r\n\r\n"), " 101 ") == NULL);
}

Test(tls, a_mistake_on_either_side_is_named)
{
    static const char SERVE[] = "epicycle serve --listen 127.0.0.1:0 --tls-certificate";
    expect_failure(2, text("%s cert.pem", SERVE), "go together");
    expect_failure(1, text("%s none.pem --tls-key key.pem", SERVE), "none.pem: No such file");
    expect_failure(1, text("%s key.pem --tls-key key.pem", SERVE), "key.pem: this is no certificate");
    expect_failure(1, text("%s cert.pem --tls-key other.key", SERVE), "other.key: this is not the key of cert.pem");
    expect_failure(1, text("epicycle ctl status --tls --server %s", start_server("")->address), "it has no TLS");
}

/// As ACME gives it: the server's certificate, and then an intermediate authority's, without the root.
static void make_chain(void)
{
    static const char NEW[] = "openssl req -newkey rsa:2048 -nodes -x509";
    output_of("%s -subj /CN=intermediate -CA ca.pem -CAkey ca.key -keyout middle.key -out middle.pem && "
              "%s -subj /CN=game.test -addext subjectAltName=DNS:game.test -CA middle.pem -CAkey middle.key -keyout "
              "leaf.key -out leaf.pem && "
              "cat leaf.pem middle.pem > chain.pem",
              NEW, NEW);
}

Test(tls, ctl_trusts_a_server_by_the_chain_that_it_was_given)
{
    make_chain();
    const char *ctl = text("epicycle ctl status --server %s",
                           start_server("--tls-certificate chain.pem --tls-key leaf.key")->address);
    output_of("%s --tls-trust chain.pem && EPICYCLE_TLS_CERTIFICATE=chain.pem %s", ctl, ctl);
    expect_failure(1, text("%s --tls-trust middle.pem", ctl), "not trusted: IP address mismatch");
}

Test(tls, a_hangup_takes_up_a_new_certificate_of_any_kind_and_keeps_the_connections)
{
    make_chain();
    server *host = start_server(SECURE);
    const char *ctl = text("epicycle ctl status --server %s --tls-trust", host->address);
    output_of("cp cert.pem first.pem");
    ep_client *client = connect_with(
        (ep_client_options){host->address, token_of("admin", "ada"), .tls = true, .tls_trust = "first.pem"});
    output_of("cp chain.pem cert.pem");
    kill(host->process, SIGHUP);
    await_text(".server", "kept the certificate as before: key.pem: this is not the key");
    output_of("%s first.pem && cp leaf.key key.pem", ctl);
    kill(host->process, SIGHUP);
    await_text(".server", "reloaded the certificate");
    output_of("%s chain.pem", ctl);
    expect_failure(1, text("%s first.pem", ctl), "not trusted");
    ask(client, "world.get", " ");
}
