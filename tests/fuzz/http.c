// What libwebsockets passes on from an HTTP request. The pieces are the path, the headers Authorization,
// Accept-Encoding, If-None-Match and X-Forwarded-For, and the list of trusted proxies.
#include <string.h>

#include "server/io/pages.h"
#include "sim/base/text.h"
#include "tests/fuzz/bench.h"

#define METRICS_TOKEN "scraper"

/// It has one file that may be served.
static const char ASSETS[] = SOURCE_ROOT "/tests/import";

/// No request changes it, so one serves for all.
static const ep_adapter *server(void)
{
    static const ep_hosting HOSTING = {.assets = ASSETS, .metrics_token = METRICS_TOKEN};
    static bench test;
    static ep_hosted hosted;
    static ep_adapter adapter = {.hosting = &HOSTING, .hosted = &hosted};
    if (adapter.core == NULL) {
        open_bench(&test, EP_ROLE_ADMIN, 0);
        hosted.settings = test.core->context.settings;
        adapter.core = test.core;
        ep_pages_start(&adapter);
    }
    return &adapter;
}

static void read_header(ep_reader *input, char *header, size_t size)
{
    char *text = next_text(input);
    ep_format(header, size, "%s", strlen(text) < size ? text : "");
    free(text);
}

static bool get_page(ep_reader *input)
{
    char *path = next_text(input);
    ep_page_request request = {.path = path};
    read_header(input, request.authorization, sizeof request.authorization);
    read_header(input, request.accept_encoding, sizeof request.accept_encoding);
    read_header(input, request.if_none_match, sizeof request.if_none_match);
    ep_page page = ep_page_at(server(), &request);
    INSIST(page.type != NULL && (page.body != NULL) != (page.asset != NULL), "%s has no page", path);
    INSIST(page.asset == NULL || strcmp(page.asset->path, "three_decks.glb") == 0, "%s is served", path);
    INSIST(page.status != 200 || strcmp(path, "/metrics") != 0 || strstr(request.authorization, METRICS_TOKEN) != NULL,
           "the metrics are open to %s", request.authorization);
    free(page.owned);
    free(path);
    return page.status == 200;
}

static bool find_peer(ep_reader *input)
{
    ep_error error;
    ep_proxy_list proxies = {0};
    char *forwarded_for = next_text(input);
    char *trusted = next_text(input);
    bool is_list = ep_parse_proxies(trusted, &proxies, &error);
    if (is_list) {
        ep_peer peer = ep_peer_behind_proxy(&proxies, forwarded_for);
        INSIST(strcmp(peer.name, "unknown") == 0 || peer.name[strspn(peer.name, "0123456789abcdef.:/")] == '\0',
               "a peer is called %s", peer.name);
    } else {
        insist_on_explanation(&error);
    }
    free(forwarded_for);
    free(trusted);
    return is_list;
}

static bool run(ep_reader input)
{
    bool is_served = get_page(&input);
    return find_peer(&input) && is_served;
}

static void sow(seed_taker *take, void *context)
{
    static const char *const SEEDS[] = {
        "/\n--\n\n--\nbr, gzip;q=0.5\n--\n'0'\n--\n192.0.2.1:4711, 10.0.0.2\n--\n10.0.0.0/8",
        "/metrics\n--\nbearer  " METRICS_TOKEN "\n--\n\n--\n\n--\n[2001:db8::1]:4711,fd00::2\n--\nfd00::/8, 127.0.0.1",
        "/assets/three_decks.glb\n--\nBearer a.b.c\n--\n\n--\nW/'1'\n--\n::ffff:192.0.2.1, unknown\n--\n::1",
    };
    for (size_t i = 0; i < EP_COUNT(SEEDS); i++) {
        sow_json(SEEDS[i], take, context);
    }
}

const fuzz_target http_target = {"http", run, sow};
