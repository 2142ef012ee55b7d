// Tokens of an identity provider, made by another library, and keys that change under a running server.
#include <signal.h>
#include <string.h>

#include "tests/support/expect.h"
#include "tests/support/program.h"

TestSuite(providers, .init = enter_sandbox);

#define ISSUER "/usr/bin/python3 " SOURCE_ROOT "/tests/network/issuer.py"
#define SOUND "'sub': 'ada', 'exp': 1e10, 'aud': ['other', 'eu'], 'iss': 'https://id.test'"

static const char *signed_by(const char *key, const char *claims, const char *headers)
{
    return output_of(ISSUER " sign %s '%s' '%s'", key, json_text("{%s}", claims), json_text("{%s}", headers));
}

/// The role, or the message of the refusal.
static const char *verdict(const server *host, const char *token)
{
    int link = open_socket(host);
    send_text(
        link,
        json_text("{'jsonrpc': '2.0', 'id': 1, 'method': 'hello', 'params': {'protocol': 1, 'token': '%s'}}\n", token));
    cJSON *reply = parsed(receive_until(link, "\n"));
    return text_at(reply, json_at(reply, "result") != NULL ? "result.role" : "error.message");
}

Test(providers, each_algorithm_is_taken_and_no_altered_token_is)
{
    static const char *const KEYS[] = {"a:RS256", "b:ES256", "c:EdDSA"};
    output_of(ISSUER " keys a:RS256 b:ES256 c:EdDSA > keys.json");
    server *host = start_server("sol --jwks keys.json --audience eu");
    for (size_t i = 0; i < 3; i++) {
        in_case("%s", KEYS[i]);
        char *token = text("%s", signed_by(KEYS[i], SOUND ", 'role': 'player'", ""));
        EXPECT_TEXT(verdict(host, token), "player");
        for (char *letter = strchr(token, '.') + 1; letter < token + strlen(token) - 1; letter += 37) {
            char before = *letter;
            *letter = before == 'A' ? 'Q' : 'A';
            EXPECT_CONTAINS(verdict(host, token), "the token ");
            *letter = before;
        }
    }
    EXPECT_CONTAINS(verdict(host, signed_by("d:ES256", SOUND ", 'role': 'admin'", "'kid': 'b'")), "wrong signature");
    EXPECT_CONTAINS(verdict(host, signed_by("b:ES256", SOUND ", 'role': 'admin'", "'kid': 'a'")), "does not have");
    output_of("epicycle ctl status --audience eu --server %s", host->address);
}

Test(providers, the_issuer_the_audience_and_the_roles_claim_are_as_they_were_set)
{
    static const char *const CASES[][3] = {
        {SOUND ", 'realm': {'roles': ['offline', 'player', 'admin']}", "", "admin"},
        {SOUND ", 'realm.roles': 'player'", "", "player"},
        {SOUND ", 'role': 'admin'", "", "spectator"},
        {"'sub': 'ada', 'exp': 1e10, 'iss': 'https://id.test'", "", "\"aud\" does not match"},
        {"'sub': 'ada', 'exp': 1e10, 'aud': 'eu', 'iss': 'https://id.test.evil'", "", "\"iss\" does not match"},
        {"'sub': 'ada', 'exp': 1e10, 'aud': 'eu'", "", "\"iss\" does not match"},
        {SOUND, "'crit': ['new'], 'new': 1", "\"crit\""},
    };
    output_of(ISSUER " keys c:EdDSA > keys.json");
    server *host = start_server("sol --jwks keys.json --audience eu --issuer https://id.test --role-claim realm.roles "
                                "--default-role spectator");
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        in_case("%s", CASES[i][0]);
        EXPECT_CONTAINS(verdict(host, signed_by("c:EdDSA", CASES[i][0], CASES[i][1])), CASES[i][2]);
    }
}

Test(providers, keys_rotate_by_themselves_and_a_broken_file_changes_nothing)
{
    output_of(ISSUER " keys old:EdDSA > keys.json");
    server *host = start_server("sol --jwks keys.json --audience eu");
    const char *old = signed_by("old:EdDSA", SOUND ", 'role': 'player'", "");
    const char *new = signed_by("new:EdDSA", SOUND ", 'role': 'player'", "");
    EXPECT_CONTAINS(verdict(host, new), "does not have: EdDSA, with the \"kid\" \"new\"");
    write_file("keys.json", "<html>");
    await_text(".server", "kept the keys for tokens as before: keys.json");
    EXPECT_TEXT(verdict(host, old), "player");
    output_of(ISSUER " keys new:EdDSA > next.json && mv next.json keys.json");
    await_text(".server", "reloaded the keys");
    EXPECT_TEXT(verdict(host, new), "player");
    EXPECT_CONTAINS(verdict(host, old), "does not have");
}

Test(providers, a_mistake_in_the_options_or_the_keys_is_named)
{
    static const char SERVE[] = "epicycle serve sol --listen 127.0.0.1:0";
    static const char *const CASES[][2] = {
        {"{'kty': 'RSA'}", "no JWKS"},
        {"{'keys': [{'kty': 'oct', 'k': 'AA'}, {'kty': 'RSA', 'use': 'enc'}]}", "none is for RS256"},
        {"{'keys': [{'kty': 'RSA', 'n': 'AQAB', 'e': 'AQAB'}]}", "keys[0].n: it has 17 bits"},
        {"{'keys': [{'kty': 'EC', 'crv': 'P-256', 'x': 'AQAB', 'y': 'AQAB'}]}",
         "keys[0]: it is no sound key for ES256"},
        {"{'keys': [{'kty': 'OKP', 'crv': 'Ed25519'}]}", "keys[0].x: it must be there"},
    };
    expect_failure(2, text("%s --jwks keys.json", SERVE), "--audience: --jwks needs it");
    expect_failure(2, text("%s --issuer me", SERVE), "--jwks: ");
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        write_file("keys.json", json_text("%s", CASES[i][0]));
        expect_failure(1, text("%s --jwks keys.json --audience eu", SERVE), CASES[i][1]);
    }
}

Test(providers, a_hangup_reloads_the_secret_and_the_server_goes_on)
{
    server *host = start_server("demo");
    ep_client *admin = connect_as(host, "admin", false);
    const char *old = token_of("player", "bo");
    write_file("world.db.secret", "another secret of more than thirty-two bytes");
    kill(host->process, SIGHUP);
    await_text(".server", "reloaded the keys");
    EXPECT_CONTAINS(verdict(host, old), "wrong signature");
    EXPECT_TEXT(verdict(host, token_of("player", "bo")), "player");
    ask(admin, "world.get", " ");
    EXPECT_EQUAL(stop_server(host, SIGTERM), 0);
}
