// The life cycle, against a sidecar of the test's own.
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

#include "tests/support/expect.h"
#include "tests/support/program.h"

TestSuite(agones, .init = enter_sandbox);

typedef struct sidecar {
    int listener;
    const char *state;
    const char *heard; ///< A line for each request since this was last emptied: method, path and body.
    server *host;
} sidecar;

/// Until it listens, connections to it are refused.
static sidecar start_beside(const char *arguments)
{
    uint16_t port;
    sidecar agones = {bind_loopback(SOCK_STREAM, &port), "Scheduled", ""};
    agones.host = start_program(text("http_proxy=127.0.0.1:1 AGONES_SDK_HTTP_PORT=%d", port),
                                text("serve --listen 127.0.0.1:0 %s", arguments));
    return agones;
}

static void answer(sidecar *agones, int link)
{
    char *request = receive_until(link, "\r\n\r\n");
    if (strstr(request, "\r\n\r\n") == NULL) {
        return;
    }
    bool is_get = strncmp(request, "GET", 3) == 0;
    request = is_get || strchr(request, '}') != NULL ? request : text("%s%s", request, receive_until(link, "}"));
    EXPECT(is_get || strcasestr(request, "content-type: application/json") != NULL);
    agones->state = strstr(request, "POST /ready")      ? "Ready"
                    : strstr(request, "POST /allocate") ? "Allocated"
                                                        : agones->state;
    agones->heard = text("%s%.*s %s\n", agones->heard, (int)(strstr(request, " HTTP/") - request), request,
                         strstr(request, "\r\n\r\n") + 4);
    const char *body = is_get ? json_text("{'status': {'state': '%s', 'ports': [{'name': 'game-tcp', 'port': 7123}, "
                                          "{'name': 'game-udp', 'port': 7123}]}}",
                                          agones->state)
                              : "{}";
    const char *reply =
        text("HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: %zu\r\n\r\n%s", strlen(body), body);
    send(link, reply, strlen(reply), MSG_NOSIGNAL);
}

static void serve_until(sidecar *agones, const char *request)
{
    EXPECT(listen(agones->listener, 64) == 0);
    for (time_t deadline = time(NULL) + PATIENCE; strstr(agones->heard, request) == NULL;) {
        REQUIRE(time(NULL) < deadline, "no %s in %s", request, agones->heard);
        if (poll(&(struct pollfd){agones->listener, POLLIN}, 1, 100) == 1) {
            int link = accept4(agones->listener, NULL, NULL, SOCK_CLOEXEC);
            answer(agones, link);
            close(link);
        }
    }
}

Test(agones, a_server_is_ready_then_allocated_and_shuts_down_when_idle)
{
    sidecar agones = start_beside("demo --idle 0.5");
    await_text(".server", "the Agones sidecar does not answer");
    serve_until(&agones, "POST /health {}");
    serve_until(&agones, "POST /ready {}");
    serve_until(&agones, "PATCH /v1beta1/counters/players {\"count\":\"0\"}");
    agones.heard = "";
    serve_until(&agones, "POST /health {}");
    EXPECT(strstr(agones.heard, "/shutdown") == NULL && strstr(agones.heard, "/allocate") == NULL);

    ep_client *player = connect_as(agones.host, "player", false);
    EXPECT_EQUAL(number_at(parsed(ep_client_welcome(player)), "udp.port"), 7123);
    serve_until(&agones, "POST /allocate {}");
    serve_until(&agones, "{\"count\":\"1\"}");
    output_of("epicycle ctl kick ada --server %s", agones.host->address);
    serve_until(&agones, "POST /shutdown {}");
    EXPECT_EQUAL(stop_server(agones.host, 0), 0);
    output_of("epicycle replay world.db --verify");
}

Test(agones, a_server_with_no_idle_time_is_ready_again_once_its_players_have_left)
{
    sidecar agones = start_beside("demo");
    serve_until(&agones, "POST /ready {}");
    connect_as(agones.host, "player", false);
    serve_until(&agones, "POST /allocate {}");
    agones.heard = "";
    output_of("epicycle ctl kick ada --server %s", agones.host->address);
    serve_until(&agones, "POST /ready {}");
}

Test(agones, an_allocation_that_nobody_joins_ends_too)
{
    sidecar agones = start_beside("sol --idle 0.2");
    serve_until(&agones, "POST /ready {}");
    agones.state = "Allocated";
    serve_until(&agones, "POST /shutdown {}");
    EXPECT_EQUAL(stop_server(agones.host, 0), 0);
}

Test(agones, a_sidecar_that_hangs_holds_up_nothing_and_is_asked_again)
{
    sidecar agones = start_beside("demo");
    EXPECT(listen(agones.listener, 64) == 0);
    EXPECT(poll(&(struct pollfd){agones.listener, POLLIN}, 1, 1000 * PATIENCE) == 1);
    int hung = accept4(agones.listener, NULL, NULL, SOCK_CLOEXEC);
    ep_client *admin = connect_as(agones.host, "admin", false);
    double tick = number_at(ask(admin, "world.get", " "), "tick");
    receive_until(hung, NULL);
    close(hung);
    EXPECT(number_at(ask(admin, "world.get", " "), "tick") > tick);
    serve_until(&agones, "POST /ready {}");
}

Test(agones, a_ready_that_lands_after_a_player_has_come_is_put_right)
{
    sidecar agones = start_beside("demo");
    serve_until(&agones, "POST /ready {}");
    connect_as(agones.host, "player", false);
    serve_until(&agones, "POST /allocate {}");
    agones.heard = "";
    serve_until(&agones, "GET /gameserver");
    agones.state = "Ready";
    agones.heard = "";
    serve_until(&agones, "POST /allocate {}");
}
