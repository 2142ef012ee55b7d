// One port, as clients with no library of ours meet it.
#include <string.h>
#include <sys/socket.h>

#include "tests/support/program.h"

TestSuite(transport, .init = enter_sandbox);

static const char *hello_line(void)
{
    char *token = output_of("epicycle token --role admin --account ada");
    return json_text("{'jsonrpc': '2.0', 'id': 1, 'method': 'hello', 'params': {'protocol': 1, 'token': '%s'}}",
                     strsep(&token, "\n"));
}

Test(transport, a_client_that_half_closes_still_gets_every_reply)
{
    int link = open_socket(start_server("demo"));
    send_text(
        link,
        json_text("%s\n{nonsense}\n{'jsonrpc': '2.0', 'id': 2, 'method': 'entity.remove', 'params': {'entity': '1'}}",
                  hello_line()));
    shutdown(link, SHUT_WR);
    char *lines = receive_until(link, NULL);
    EXPECT_TEXT(text_at(parsed(strsep(&lines, "\n")), "result.role"), "admin");
    EXPECT_TEXT(text_at(parsed(strsep(&lines, "\n")), "error.data.reason"), "parse_error");
    EXPECT_TEXT(lines, "{\"jsonrpc\":\"2.0\",\"id\":2,\"result\":{}}\n");
}

Test(transport, http_answers_health_checks)
{
    static const char *const CASES[][2] = {{"/healthz", " 200 "}, {"/readyz", " 200 "}, {"/world.db", " 404 "}};
    server *host = start_server("sol");
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        int link = open_socket(host);
        send_text(link, text("GET %s HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n", CASES[i][0]));
        EXPECT_CONTAINS(receive_until(link, NULL), CASES[i][1]);
    }
}

/// The key and its answer are the example of RFC 6455.
Test(transport, a_websocket_carries_the_same_messages)
{
    int link = open_socket(start_server("demo"));
    send_text(link, "GET /ws HTTP/1.1\r\nHost: localhost\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
                    "Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\nSec-WebSocket-Version: 13\r\n\r\n");
    EXPECT_CONTAINS(receive_until(link, "\r\n\r\n"), "s3pPLMBiTxaQ9kYGzzhZRbK+xOo=");
    // One final text frame, with a 16-bit length and a mask of zeros.
    const char *hello = hello_line();
    uint8_t header[8] = {0x81, 0xfe, (uint8_t)(strlen(hello) >> 8), (uint8_t)strlen(hello)};
    EXPECT_EQUAL(send(link, header, sizeof header, 0), sizeof header);
    send_text(link, hello);
    EXPECT_TEXT(text_at(parsed(receive_until(link, "}}}") + 4), "result.account"), "ada");
}

Test(transport, the_server_listens_only_where_it_was_told_to)
{
    const char *port = strchr(start_server("sol")->address, ':') + 1;
    const char *bound = output_of("cat /proc/net/tcp* /proc/net/udp* | awk '$2 ~ /:%04lX$/ && ($4 == \"0A\" || $4 == "
                                  "\"07\") { print $2 }' | cut -d: -f1",
                                  strtol(port, NULL, 10));
    EXPECT_TEXT(bound, "0100007F\n0100007F\n");
}
