#include "server/cli/connect.h"

#include "proto/wire/endpoint.h"
#include "sim/base/error.h"
#include "sim/base/text.h"

#include <string.h>

const ep_option ep_connection_options[] = {
    {.name = "server",
     .value = "HOST:PORT",
     .help = "By default, where EPICYCLE_LISTEN says, or else " EP_DEFAULT_ADDRESS ".",
     .is_variable = true},
    {.name = "tls", .value = NULL, .help = "Use TLS, and trust the system's authorities.", .is_variable = true},
    {.name = "tls-trust",
     .value = "FILE",
     .help = "Use TLS, and trust this authority or this server's certificate.",
     .is_variable = true},
    {0},
};

bool ep_find_destination(const ep_arguments *arguments, ep_destination *destination, ep_error *error)
{
    const char *local = ep_variable("listen") != NULL ? ep_variable("listen") : EP_DEFAULT_ADDRESS;
    ep_endpoint server;
    if (!ep_parse_endpoint(ep_given_or(arguments, "server", local), &server, error)) {
        return EP_WITHIN(error, "--server");
    }
    const char *host =
        strcmp(server.host, "0.0.0.0") == 0 || strcmp(server.host, "::") == 0 ? "127.0.0.1" : server.host;
    ep_format(destination->address, sizeof destination->address, strchr(host, ':') != NULL ? "[%s]:%s" : "%s:%s", host,
              server.port);
    const char *trusted =
        ep_given_or(arguments, "tls-trust", ep_given(arguments, "tls") == NULL ? ep_variable("tls-certificate") : NULL);
    destination->options = (ep_client_options){.server = destination->address,
                                               .udp = true,
                                               .tls = trusted != NULL || ep_given(arguments, "tls") != NULL,
                                               .tls_trust = trusted};
    return true;
}
