// What an operator relies on: variables, secrets, logs, probes, metrics and stopping.
#include <fcntl.h>
#include <signal.h>
#include <sqlite3.h>
#include <string.h>
#include <sys/stat.h>

#include "tests/support/expect.h"
#include "tests/support/program.h"

TestSuite(hosting, .init = enter_sandbox);

#define ANYWHERE "EPICYCLE_LISTEN=127.0.0.1:0"
#define SECRET "a secret of more than thirty-two bytes"

static char *get(const server *host, const char *path, const char *headers)
{
    int link = open_socket(host);
    send_text(link, text("GET %s HTTP/1.1\r\nHost: game.test:7\r\n%s\r\n", path, headers));
    return receive_until(link, strcmp(path, "/ws") == 0 ? "\r\n\r\n" : NULL);
}

static char *metrics_for(const server *host, const char *token)
{
    return get(host, "/metrics", text("Connection: close\r\nAuthorization: Bearer %s\r\n", token));
}

Test(hosting, every_option_of_serve_is_also_a_variable_and_a_flag_wins)
{
    EXPECT_TEXT(output_of("epicycle serve --help | grep -c '^  --' || true"), "0\n");
    write_file("key", SECRET "\n");
    server *host = start_program(
        ANYWHERE " EPICYCLE_WORLD=sol EPICYCLE_DB=a.db EPICYCLE_WARP=5 EPICYCLE_SECRET_FILE=key EPICYCLE_AUDIENCE=eu",
        "serve --warp 0");
    cJSON *status = parsed(output_of("EPICYCLE_SECRET='" SECRET
                                     "' EPICYCLE_AUDIENCE=eu EPICYCLE_LISTEN=0.0.0.0:%d epicycle ctl status --json",
                                     port_of(host)));
    EXPECT(number_at(status, "warp") == 0 && number_at(status, "entities") == 0);
    EXPECT_EQUAL(stop_server(host, SIGTERM), 0);
    EXPECT_TEXT(output_of("ls"), "a.db\nkey\n");
    expect_failure(2, ANYWHERE " EPICYCLE_IDLE=soon epicycle serve", "--idle: \"soon\" is no duration");
    expect_failure(1, ANYWHERE " EPICYCLE_SECRET= epicycle serve", "at least 32 bytes");
}

Test(hosting, a_token_is_printed_only_to_a_terminal)
{
    server *host = start_server("");
    EXPECT(strstr(host->greeting, "eyJ") == NULL && strstr(host->greeting, "#token=TOKEN") != NULL);
    const char *shown = output_of("script -qec 'epicycle serve --db b.db --listen 127.0.0.1:0 --idle 0.1' /dev/null");
    EXPECT_CONTAINS(shown, "/#token=eyJ");
    EXPECT_CONTAINS(shown, "without a player");
}

Test(hosting, a_json_log_holds_players_text_as_text_and_no_secret)
{
    server *host = start_program(ANYWHERE " EPICYCLE_LOG_FORMAT=json EPICYCLE_SECRET='" SECRET "'", "serve");
    output_of("export EPICYCLE_SECRET='" SECRET
              "'; epicycle ctl world.get --server %s --token $(epicycle token --role player --account 'a\"}\\n')",
              host->address);
    EXPECT_EQUAL(stop_server(host, SIGTERM), 0);
    char *rest = read_file(".server");
    const char *messages = "";
    EXPECT(strstr(rest, SECRET) == NULL && strstr(rest, "eyJ") == NULL);
    for (char *line = strsep(&rest, "\n"); *line != '\0'; line = strsep(&rest, "\n")) {
        messages = text("%s%s: %s\n", messages, text_at(parsed(line), "level"), text_at(parsed(line), "message"));
    }
    EXPECT_CONTAINS(messages, "info: \"a\"}\\n\" joined\n");
    EXPECT_TEXT(text_at(parsed(shell(ANYWHERE " epicycle serve none --db b.db --log-format json").err), "level"),
                "error");
}

/// A world that is read from a pipe loads only when the test writes it.
Test(hosting, a_loading_server_is_well_but_not_ready)
{
    uint16_t port = port_of(start_server("--db first.db --idle 0.01"));
    await_text(".server", "saved");
    EXPECT(mkfifo("slow.json", 0600) == 0);
    const char *told =
        output_of("export EPICYCLE_LISTEN=127.0.0.1:%d; timeout %d epicycle serve slow.json --idle 60 >/dev/null & "
                  "until epicycle health 2>/dev/null; do kill -0 $! || exit; done; epicycle health --ready 2>&1; echo "
                  "{} > slow.json; "
                  "until epicycle health --ready 2>/dev/null; do kill -0 $! || exit; done; kill $!; wait $!",
                  port, PATIENCE);
    EXPECT_TEXT(told, "ok\nepicycle: the world is loading\nok\n");
}

Test(hosting, a_stalled_loop_fails_its_health_check)
{
    server *host = start_server("sol");
    kill(host->process, SIGSTOP);
    outcome stalled = shell("epicycle health --timeout 0.2 --server %s", host->address);
    kill(host->process, SIGCONT);
    EXPECT(stalled.status == 1 && strstr(stalled.err, "does not answer") != NULL);
    output_of("epicycle health --timeout %d --server %s", PATIENCE, host->address);
}

Test(hosting, a_drain_keeps_its_players_and_takes_no_more)
{
    server *host = start_server("demo --drain 1h");
    ep_client *player = connect_as(host, "player", false);
    kill(host->process, SIGTERM);
    EXPECT_CONTAINS(await_message(player, EP_MESSAGE_NOTIFICATION)->json, "\"stopping\",\"params\":{\"seconds\":3600}");
    expect_failure(1, text("epicycle health --ready --server %s", host->address), "stopping");
    expect_failure(1, text("epicycle ctl world.get --server %s --token %s", host->address, token_of("player", "bo")),
                   "stopping");
    ask(player, "world.get", " ");
    output_of("epicycle ctl kick ada --server %s || true", host->address);
    EXPECT_EQUAL(stop_server(host, 0), 0);
}

Test(hosting, metrics_need_a_bearer_token)
{
    server *host = start_program(ANYWHERE " EPICYCLE_METRICS_TOKEN=scrape", "serve");
    ep_client *player = connect_as(host, "player", true);
    ask(player, "watch", "'encoding': 'binary', 'entity': '%s'", text_at(parsed(ep_client_welcome(player)), "entity"));
    await_message(player, EP_MESSAGE_BINARY_SNAPSHOT);
    EXPECT_CONTAINS(get(host, "/metrics", "Connection: close\r\n"), " 401 ");
    EXPECT_CONTAINS(metrics_for(host, "scrap"), " 401 ");
    EXPECT_CONTAINS(metrics_for(host, token_of("spectator", "eve")), " 401 ");
    EXPECT_CONTAINS(metrics_for(host, token_of("admin", "root")), " 200 ");
    const char *metrics = strstr(metrics_for(host, "scrape"), "\r\n\r\n") + 4;
    EXPECT_CONTAINS(metrics, "epicycle_clients{role=\"player\"} 1\n");
    EXPECT_CONTAINS(metrics, "epicycle_entities{motion=\"landed\"} 2\n");
    EXPECT(strstr(metrics, "packets_sent_total 0\n") == NULL && strstr(metrics, "save_bytes 0\n") == NULL);
}

Test(hosting, a_page_may_connect_only_from_the_server_itself_or_a_listed_origin)
{
    static const char *const CASES[][2] = {
        {"http://game.test:7", " 101 "}, {"https://studio.test", " 101 "},        {"https://b.test", " 101 "},
        {"http://game.test:8", NULL},    {"https://studio.test.evil.test", NULL}, {"null", NULL}};
    server *host = start_server("sol --origins 'https://studio.test/, https://b.test'");
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        in_case("%s", CASES[i][0]);
        const char *answer = get(host, "/ws",
                                 text("Upgrade: websocket\r\nConnection: Upgrade\r\nOrigin: %s\r\n"
                                      "Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\nSec-WebSocket-Version: 13\r\n",
                                      CASES[i][0]));
        EXPECT((strstr(answer, " 101 ") != NULL) == (CASES[i][1] != NULL));
    }
}

/// The test holds the save locked, which stands in for a migration that takes long.
Test(hosting, a_server_answers_its_probes_while_it_migrates)
{
    uint16_t port = port_of(start_server("--db first.db --idle 0.01"));
    await_text(".server", "saved");
    sqlite3 *db = NULL;
    copy_file(SOURCE_ROOT "/tests/fixtures/format-2.db", "world.db");
    EXPECT(sqlite3_open("world.db", &db) == SQLITE_OK &&
           sqlite3_exec(db, "BEGIN EXCLUSIVE", NULL, NULL, NULL) == SQLITE_OK);
    const char *told = output_of("export EPICYCLE_LISTEN=127.0.0.1:%d; timeout %d epicycle serve >/dev/null & "
                                 "until epicycle health 2>/dev/null; do kill -0 $! || exit; done; wait $! || true",
                                 port, PATIENCE);
    sqlite3_close(db);
    EXPECT_TEXT(told, "ok\n");
}
