// The files of --assets, as curl and a slow reader fetch them.
#include <string.h>

#include "tests/support/program.h"

TestSuite(assets, .init = enter_sandbox);

#define CURL "curl -sS --noproxy '*' --path-as-is "

static server *start_with_assets(const char *arguments)
{
    output_of("mkdir -p art/ships && echo hull > art/ships/tug.glb");
    return start_server(text("sol --assets art %s", arguments));
}

/// The body, and then the status.
static const char *fetch(const server *host, const char *path)
{
    return output_of(CURL "-w '%%{http_code}' 'http://%s%s'", host->address, path);
}

Test(assets, each_file_comes_whole_and_with_its_type)
{
    const char *const cases[][2] = {
        {"a.glb", "model/gltf-binary"}, {"a.gltf", "model/gltf+json"}, {"a.bin", "application/octet-stream"},
        {"a.png", "image/png"},         {"a.jpg", "image/jpeg"},       {"A.JPEG", "image/jpeg"},
    };
    server *host = start_with_assets("");
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        in_case("%s", cases[i][0]);
        // From an empty file, through whole numbers of chunks and halves of them.
        output_of("head -c %zu /dev/urandom > art/%s", i * 32768, cases[i][0]);
        EXPECT_TEXT(output_of(CURL "-o got -w '%%{content_type}' http://%s/assets/%s && cmp got art/%s", host->address,
                              cases[i][0], cases[i][0]),
                    cases[i][1]);
    }
    output_of("echo spaced > 'art/ships/old tug.glb'");
    EXPECT_TEXT(fetch(host, "/assets/ships/old%20tug.glb?v=2"), "spaced\n200");
}

Test(assets, no_path_leads_out_of_the_folder_or_to_what_is_hidden_in_it)
{
    const char *const paths[] = {
        "/assets/../outside.glb",
        "/assets/ships/../../outside.glb",
        "/assets/%2e%2e/outside.glb",
        "/assets/..%2foutside.glb",
        "/assets/%2e%2e%2foutside.glb",
        "/assets/%252e%252e/outside.glb",
        "/assets/..%5coutside.glb",
        text("/assets/%s/outside.glb", output_of("printf %%s \"$PWD\"")),
        "/assets/link.glb",
        "/assets/up/outside.glb",
        "/assets/.hidden.glb",
        "/assets/%2ehidden.glb",
        "/assets/.git/inner.glb",
        "/assets/pipe.glb",
        "/assets/folder.glb",
        "/assets/",
        "/assets/ships",
        "/assets/page.html",
        "/assets/world.db",
        text("/assets/%01100d.glb", 0),
    };
    server *host = start_with_assets("");
    output_of("mkdir art/.git art/folder.glb && mkfifo art/pipe.glb && ln -s ../outside.glb art/link.glb && "
              "ln -s .. art/up && echo private | tee outside.glb art/.hidden.glb art/.git/inner.glb art/page.html "
              "art/world.db");
    for (size_t i = 0; i < sizeof paths / sizeof paths[0]; i++) {
        in_case("%s", paths[i]);
        const char *answer = fetch(host, paths[i]);
        EXPECT(strstr(answer, "private") == NULL);
        EXPECT_CONTAINS(answer, "\n404");
    }
    EXPECT_TEXT(fetch(host, "/assets/ships/tug.glb"), "hull\n200");
}

Test(assets, a_refusal_names_its_cause)
{
    expect_failure(2, "epicycle serve sol --assets nowhere", "--assets: nowhere: No such file or directory");
    server *host = start_with_assets("");
    output_of("truncate -s 67108865 art/huge.glb");
    EXPECT_TEXT(fetch(host, "/assets/huge.glb"), "an asset may be at most 64 MiB\n403");
    EXPECT_CONTAINS(fetch(host, "/assets/tug.fbx"), "must end in one of .glb .gltf");
    EXPECT_CONTAINS(fetch(start_server("sol --db bare.db"), "/assets/ships/tug.glb"), "--assets FOLDER\n404");
}

Test(assets, a_file_is_sent_again_only_once_it_has_changed)
{
    const char *url = text("http://%s/assets/ships/tug.glb", start_with_assets("")->address);
    output_of(CURL "--etag-save tag %s", url);
    const char *again = text(CURL "-H \"If-None-Match: $(cat tag)\" -w '%%{http_code}' %s", url);
    EXPECT_TEXT(output_of("%s", again), "304");
    write_file("art/ships/tug.glb", "refitted\n");
    EXPECT_TEXT(output_of("%s", again), "refitted\n200");
}

Test(assets, only_the_listed_origins_may_read_them_from_another_site)
{
    const char *url = text("http://%s/assets/ships/tug.glb", start_with_assets("--origins https://game.test")->address);
    EXPECT_CONTAINS(output_of(CURL "-i -H 'Origin: https://game.test' %s", url),
                    "access-control-allow-origin: https://game.test\r\n");
    EXPECT(strstr(output_of(CURL "-i -H 'Origin: https://other.test' %s", url), "access-control") == NULL);
}

Test(assets, the_world_ticks_while_the_largest_file_is_on_its_way)
{
    server *host = start_with_assets("");
    output_of("truncate -s 64M art/large.bin");
    int link = open_socket(host);
    send_text(link, "GET /assets/large.bin HTTP/1.1\r\nHost: here\r\n\r\n");
    EXPECT_CONTAINS(receive_until(link, "\r\n\r\n"), "content-length: 67108864");
    ep_client *admin = connect_as(host, "admin", false);
    double start = number_at(ask(admin, "world.get", " "), "tick");
    output_of(CURL "http://%s/assets/large.bin | cmp - art/large.bin && sleep 0.1", host->address);
    EXPECT(number_at(ask(admin, "world.get", " "), "tick") > start);
}

Test(assets, a_file_that_changes_on_its_way_is_cut_off_and_not_mixed)
{
    enum {
        PARTIAL_FILE = 18
    };
    server *host = start_with_assets("");
    output_of("truncate -s 64M art/large.bin");
    // The pipe holds the download up until the file has been touched.
    shell("{ " CURL "http://%s/assets/large.bin; echo $? > status; } | { head -c 1; touch art/large.bin; wc -c; }",
          host->address);
    EXPECT_TEXT(read_file("status"), text("%d\n", PARTIAL_FILE));
}

Test(assets, downloads_are_charged_to_their_address)
{
    enum {
        FAR_MORE_THAN_A_SHARE = 60
    };
    server *host = start_with_assets("");
    output_of("truncate -s 64M art/large.bin");
    outcome greedy = shell(CURL "--fail-early -w '%%{stderr}%%{size_download} bytes' "
                                "'http://%s/assets/large.bin?[1-%d]' > /dev/null",
                           host->address, FAR_MORE_THAN_A_SHARE);
    EXPECT(greedy.status != 0);
    EXPECT_CONTAINS(greedy.err, "67108864 bytes");
}

Test(assets, the_demos_models_come_with_the_viewer_and_need_no_folder)
{
    server *host = start_server("demo");
    if (strcmp(output_of(CURL "-o got -w '%%{http_code}' http://%s/viewer.js", host->address), "200") != 0) {
        cr_skip_test("this build has no viewer");
    }
    output_of("for ship in corvette raider; do " CURL
              "--compressed http://%s/assets/bundled/$ship.glb | cmp - " SOURCE_ROOT
              "/proto/worlds/demo/$ship.glb || exit; done",
              host->address);
}
