#include "server/io/pages.h"

#include "proto/worlds/bundled.h"
#include "sim/base/text.h"

#include <sodium.h>
#include <string.h>
#include <time.h>

const char ep_content_policy[] = "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'; base-uri 'none'";

static const char PLAIN[] = "text/plain; charset=utf-8";

/// tools/viewer/bundle writes this. A build without the viewer has only an index, which says so.
extern const ep_embedded ep_viewer_files[];

static const struct {
    const char *path, *type, *name;
} FILES[] = {
    {"/", "text/html; charset=utf-8", "index"},
    {"/viewer.js", "text/javascript; charset=utf-8", "viewer"},
    {"/style.css", "text/css; charset=utf-8", "style"},
    {"/icon.svg", "image/svg+xml", "icon"},
};

static ep_page message_page(unsigned status, const char *message)
{
    size_t size = strlen(message) + 2;
    char *line = ep_allocate(size);
    ep_format(line, size, "%s\n", message);
    return (ep_page){status, PLAIN, line, line};
}

static ep_page probe_page(const char *problem)
{
    return problem != NULL ? message_page(503, problem) : message_page(200, "ok");
}

static bool may_scrape(const ep_adapter *adapter, const char *token)
{
    const char *own = adapter->hosting->metrics_token;
    ep_claims claims;
    ep_error error;
    if (own != NULL && strlen(own) == strlen(token) && sodium_memcmp(own, token, strlen(own)) == 0) {
        return true;
    }
    return ep_token_check(adapter->hosted->settings.signer, token, (double)time(NULL), &claims, &error) &&
           claims.role == EP_ROLE_ADMIN;
}

static ep_page metrics_page(const ep_adapter *adapter, const char *authorization)
{
    const char *token = ep_text_after(authorization, "Bearer ");
    if (adapter->core == NULL) {
        return probe_page(ep_adapter_status(adapter).hindrance);
    }
    if (token == NULL || !may_scrape(adapter, token)) {
        return message_page(401, "give the metrics token, or an admin's, as \"Authorization: Bearer TOKEN\"");
    }
    char *metrics = ep_core_metrics(adapter->core);
    return (ep_page){200, "text/plain; version=0.0.4; charset=utf-8", metrics, metrics};
}

ep_page ep_page_at(const ep_adapter *adapter, const char *path, const char *authorization, bool is_secure)
{
    if (strcmp(path, "/healthz") == 0) {
        return probe_page(ep_adapter_status(adapter).ailment);
    }
    if (strcmp(path, "/readyz") == 0) {
        return probe_page(ep_adapter_status(adapter).hindrance);
    }
    if (adapter->secure_site != NULL && !is_secure) {
        return message_page(403, "this server needs TLS: use https");
    }
    if (strcmp(path, "/metrics") == 0) {
        return metrics_page(adapter, authorization);
    }
    for (size_t i = 0; i < EP_COUNT(FILES); i++) {
        const ep_embedded *file = ep_embedded_named(ep_viewer_files, FILES[i].name);
        if (file != NULL && strcmp(path, FILES[i].path) == 0) {
            return (ep_page){200, FILES[i].type, file->text};
        }
    }
    return message_page(404, "no such page");
}
