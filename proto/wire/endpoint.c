#include "proto/wire/endpoint.h"

#include "sim/base/error.h"
#include "sim/base/text.h"

#include <string.h>

bool ep_parse_endpoint(const char *text, ep_endpoint *endpoint, ep_error *error)
{
    const char *colon = strrchr(text, ':');
    int64_t port = -1;
    const char *rest = colon != NULL ? ep_parse_integer(colon + 1, &port) : NULL;
    int length = colon != NULL ? (int)(colon - text) : 0;
    int brackets = length >= 2 && text[0] == '[' && colon[-1] == ']';
    if (rest == NULL || *rest != '\0' || port < 0 || port > UINT16_MAX || length <= 2 * brackets ||
        length >= (int)sizeof endpoint->host || (!brackets && strchr(text, ':') != colon)) {
        return EP_INVALID(error, "", "\"%s\" is no HOST:PORT, such as 127.0.0.1:7777 or [::1]:7777", text);
    }
    ep_format(endpoint->host, sizeof endpoint->host, "%.*s", length - 2 * brackets, text + brackets);
    ep_format(endpoint->port, sizeof endpoint->port, "%d", (int)port);
    return true;
}
