// HTTP and WebSocket as browsers, curl and a real nginx use them.
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "tests/support/expect.h"
#include "tests/support/program.h"

TestSuite(web, .init = enter_sandbox);

#define CURL "curl -sS --noproxy '*' "

static int upgrade(const server *host, const char *headers, const char *status)
{
    int link = open_socket(host);
    send_text(link, text("GET /ws HTTP/1.1\r\nHost: %s\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
                         "Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\nSec-WebSocket-Version: 13\r\n%s\r\n",
                         host->address, headers));
    const char *answer = receive_until(link, "\r\n\r\n");
    REQUIRE(status != NULL ? strstr(answer, status) != NULL : strstr(answer, " 101 ") == NULL, "%s", answer);
    return link;
}

/// One frame, under a mask of zeros.
static void send_frame(int link, const char *payload)
{
    size_t size = strlen(payload);
    uint8_t head[8] = {0x81, 0x80 | (size < 126 ? (uint8_t)size : 126), (uint8_t)(size >> 8), (uint8_t)size};
    memset(head + 2, 0, size < 126 ? 2 : 0);
    EXPECT(send(link, head, size < 126 ? 6 : 8, MSG_NOSIGNAL) > 0);
    send_text(link, payload);
}

static const char *hello_as_guest(int link)
{
    send_frame(link, json_text("{'jsonrpc': '2.0', 'id': 1, 'method': 'hello', 'params': {'protocol': 1}}"));
    const char *frame = receive_until(link, "}}}");
    return strchr(frame[1] == 126 ? frame + 4 : frame + 2, '{');
}

/// Passes over frames until one has this opcode, and returns the first two bytes of that as a number.
static int await_frame(int link, int opcode)
{
    for (;;) {
        uint8_t bytes[1 << 16] = {0};
        EXPECT(recv(link, bytes, 2, MSG_WAITALL) == 2);
        bool is_wanted = (bytes[0] & 15) == opcode;
        size_t size = bytes[1];
        if (size == 126) {
            EXPECT(recv(link, bytes, 2, MSG_WAITALL) == 2);
            size = (size_t)bytes[0] << 8 | bytes[1];
        }
        EXPECT(size == 0 || recv(link, bytes, size, MSG_WAITALL) == (ssize_t)size);
        if (is_wanted) {
            return bytes[0] << 8 | bytes[1];
        }
    }
}

enum {
    CLOSE = 8,
    PING = 9
};

static server *start_with_guests(const char *arguments)
{
    write_file("world.json", "{\"players\": {\"guests\": true}}");
    return start_server(text("world.json %s", arguments));
}

Test(web, a_websocket_is_closed_with_a_close_frame)
{
    server *host = start_with_guests("");
    int kicked = upgrade(host, "", " 101 ");
    int other = upgrade(host, "", " 101 ");
    hello_as_guest(other);
    output_of("epicycle ctl kick %s --server %s", text_at(parsed(hello_as_guest(kicked)), "result.account"),
              host->address);
    EXPECT_EQUAL(await_frame(kicked, CLOSE), 1000);
    kill(host->process, SIGTERM);
    EXPECT_EQUAL(await_frame(other, CLOSE), 1001);
    EXPECT_EQUAL(stop_server(host, 0), 0);
}

Test(web, the_sidecars_protocol_is_not_on_the_public_port)
{
    server *host = start_server("sol");
    upgrade(host, "Sec-WebSocket-Protocol: agones\r\n", NULL);
    upgrade(host, "Sec-WebSocket-Protocol: epicycle\r\n", " 101 ");
}

Test(web, an_offer_of_h2c_is_passed_over)
{
    server *host = start_server("sol");
    EXPECT_TEXT(output_of(CURL "--http2 -w '%%{http_version}' http://%s/healthz", host->address), "ok\n1.1");
}

Test(web, the_viewer_is_compressed_and_need_not_be_sent_twice)
{
    const char *url = text("http://%s/", start_server("sol")->address);
    output_of(CURL "%s -o plain --etag-save plain.tag && " CURL
                   "-H 'Accept-Encoding: br, gzip' %s -D head -o small --etag-save small.tag",
              url, url);
    output_of("gzip -dc small | cmp - plain && grep -qi 'content-encoding: gzip' head && ! cmp -s plain.tag small.tag");
    output_of(CURL "-H 'Accept-Encoding: gzip;q=0' %s | cmp - plain", url);
    EXPECT_TEXT(
        output_of(CURL "-H \"If-None-Match: $(cat plain.tag)\" -w '%%{http_code} %%{size_download} ' %s %s", url, url),
        "304 0 304 0 ");
    EXPECT_TEXT(output_of(CURL "-H 'If-None-Match: \"stale\"' -o again -w '%%{http_code}' %s", url), "200");
}

Test(web, the_bearer_scheme_is_taken_in_any_case)
{
    server *host = start_server("sol");
    EXPECT_CONTAINS(
        output_of(CURL "-H 'Authorization: bEARER %s' http://%s/metrics", token_of("admin", "root"), host->address),
        "epicycle_clients");
}

Test(web, sockets_that_say_nothing_or_half_a_request_do_not_shut_out_probes_or_an_admin)
{
    enum {
        SOCKETS = 800
    };
    server *host = start_program("ulimit -n 768;", "serve sol --listen 127.0.0.1:0");
    for (int i = 0; i < SOCKETS; i++) {
        int link = open_socket(host);
        EXPECT(i % 2 == 0 || send(link, "GET /", 5, MSG_NOSIGNAL) == 5);
    }
    output_of("epicycle health --server %s && epicycle ctl status --server %s", host->address, host->address);
    EXPECT_CONTAINS(read_file(".server"), "all 512 connections are in use");
}

static void stop_nginx(void *proxy)
{
    kill(((server *)proxy)->process, SIGTERM);
}

/// nginx's own documented set-up for WebSocket, with more directives.
static server *start_nginx(const server *behind, const char *directives)
{
    uint16_t port;
    int reserved = bind_loopback(SOCK_STREAM, &port);
    setsockopt(reserved, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    write_file("nginx.conf",
               text("master_process off; pid nginx.pid; error_log nginx.log; events {}\n"
                    "http { access_log off; client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; "
                    "uwsgi_temp_path .; scgi_temp_path .;\n"
                    "server { listen 127.0.0.1:%d; location / { proxy_pass http://%s; proxy_http_version 1.1;\n"
                    "proxy_set_header Upgrade $http_upgrade; proxy_set_header Connection \"upgrade\"; %s } } }",
                    port, behind->address, directives));
    output_of("PATH=$PATH:/usr/sbin nginx -p \"$PWD\" -e nginx.log -c nginx.conf >/dev/null");
    server *proxy = keep(EP_NEW(server), free);
    *proxy = (server){.process = (pid_t)strtol(await_text("nginx.pid", "\n"), NULL, 10),
                      .address = text("127.0.0.1:%d", port)};
    return keep(proxy, stop_nginx);
}

Test(web, behind_nginx_a_page_whose_host_is_lost_is_told_why_and_so_is_the_log)
{
    server *proxy = start_nginx(start_server("sol"), "");
    EXPECT_CONTAINS(output_of(CURL "http://%s/", proxy->address), "Epicycle");
    upgrade(proxy, text("Origin: http://%s\r\n", proxy->address), " 403 ");
    EXPECT_CONTAINS(read_file(".server"), text("a page from http://%s may not connect", proxy->address));
}

Test(web, behind_nginx_a_guest_is_banned_by_their_own_address_and_an_idle_one_is_pinged)
{
    server *host = start_with_guests("--trusted-proxies 127.0.0.0/8");
    server *proxy = start_nginx(
        host, "proxy_set_header Host $http_host; proxy_set_header X-Forwarded-For $proxy_add_x_forwarded_for;");
    // Everything here is on loopback, so the test stands in for a first proxy that saw these addresses.
    const char *from = text("Origin: http://%s\r\nX-Forwarded-For: 198.51.100.9, 192.0.2.", proxy->address);
    const char *guest =
        text_at(parsed(hello_as_guest(upgrade(proxy, text("%s1\r\n", from), " 101 "))), "result.account");
    output_of("epicycle ctl ban %s --server %s", guest, host->address);
    EXPECT_CONTAINS(hello_as_guest(upgrade(proxy, text("%s1\r\n", from), " 101 ")),
                    "guests from this address are banned");
    int idle = upgrade(proxy, text("%s2\r\n", from), " 101 ");
    EXPECT_CONTAINS(hello_as_guest(idle), "\"result\"");
    // nginx would cut the connection after 60 s of silence.
    await_frame(idle, PING);
}

Test(web, a_forwarded_address_is_believed_only_from_a_trusted_proxy)
{
    static const char FROM[] = "X-Forwarded-For: 192.0.2.1\r\n";
    server *host = start_with_guests("--trusted-proxies 10.0.0.0/8");
    output_of("epicycle ctl ban %s --server %s",
              text_at(parsed(hello_as_guest(upgrade(host, FROM, " 101 "))), "result.account"), host->address);
    EXPECT_CONTAINS(hello_as_guest(upgrade(host, FROM, " 101 ")), "\"result\"");
}
