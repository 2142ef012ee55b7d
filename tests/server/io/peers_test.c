#include "server/io/peers.h"

#include "tests/support/expect.h"

Test(peers, a_client_is_the_last_address_that_is_no_trusted_proxys)
{
    static const char *const CASES[][2] = {
        {"192.0.2.7", "192.0.2.7"},
        {"198.51.100.1, 192.0.2.7", "192.0.2.7"},
        {"198.51.100.1,192.0.2.7 , 10.200.0.1,fd00::9", "192.0.2.7"},
        {"192.0.2.7, 11.0.0.1", "11.0.0.1"},
        {"192.0.2.7:4711", "192.0.2.7"},
        {"::ffff:192.0.2.7", "192.0.2.7"},
        {"2001:db8:1:2:3:4:5:6", "2001:db8:1:2::/64"},
        {"[2001:db8:1:2::7]:4711", "2001:db8:1:2::/64"},
        {"192.0.2.7, nonsense", "unknown"},
        {"192.0.2.7, 127.0.0.1", ""},
        {"10.0.0.1", ""},
        {" , ", ""},
        {"", ""},
    };
    ep_proxy_list proxies = {0};
    ep_error error;
    EXPECT(ep_parse_proxies("10.0.0.0/8, fd00::/8,203.0.113.5", &proxies, &error));
    for (size_t i = 0; i < EP_COUNT(CASES); i++) {
        in_case("%s", CASES[i][0]);
        ep_peer peer = ep_peer_behind_proxy(&proxies, CASES[i][0]);
        EXPECT_TEXT(peer.name, CASES[i][1]);
    }
}

Test(peers, a_mistaken_proxy_is_named)
{
    static const char *const CASES[] = {"nginx", "10.0.0.0/33", "10.0.0.0/", "10.0.0.0/-1", "::/129", "10.0.0"};
    for (size_t i = 0; i < EP_COUNT(CASES); i++) {
        ep_error error;
        EXPECT(!ep_parse_proxies(CASES[i], &(ep_proxy_list){0}, &error));
        EXPECT_CONTAINS(error.message, CASES[i]);
    }
}
