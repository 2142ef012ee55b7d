#include "server/io/pages.h"

#include "proto/worlds/bundled.h"
#include "sim/base/assert.h"
#include "sim/base/hash.h"
#include "sim/base/text.h"

#include <inttypes.h>
#include <sodium.h>
#include <string.h>
#include <time.h>
#include <zlib.h>

const char ep_content_policy[] = "default-src 'self'; img-src 'self' data: blob:; connect-src 'self' data: blob:; "
                                 "script-src 'self' 'wasm-unsafe-eval'; frame-ancestors 'none'; base-uri 'none'";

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
    {"/assets/bundled/corvette.glb", "model/gltf-binary", "corvette"},
    {"/assets/bundled/raider.glb", "model/gltf-binary", "raider"},
};

/// One for each of `FILES`, as it is and gzipped. Neither has a body if the build lacks the file.
typedef struct ep_viewer_file {
    ep_page plain, gzipped;
    char plain_etag[24], gzipped_etag[24];
} ep_viewer_file;

static ep_page gzip(ep_page page)
{
    enum {
        GZIP_WINDOW = 16 + MAX_WBITS,
        MEMORY_LEVEL = 8
    };
    z_stream stream = {.next_in = (Bytef *)page.body, .avail_in = (uInt)page.size};
    int status =
        deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW, MEMORY_LEVEL, Z_DEFAULT_STRATEGY);
    assert(status == Z_OK);
    stream.avail_out = (uInt)deflateBound(&stream, page.size);
    stream.next_out = ep_allocate(stream.avail_out);
    page.body = (const char *)stream.next_out;
    status = deflate(&stream, Z_FINISH);
    assert(status == Z_STREAM_END);
    page.size = stream.total_out;
    page.is_gzipped = true;
    deflateEnd(&stream);
    return page;
}

void ep_pages_start(ep_adapter *adapter)
{
    adapter->viewer_files = ep_allocate(EP_COUNT(FILES) * sizeof(ep_viewer_file));
    for (size_t i = 0; i < EP_COUNT(FILES); i++) {
        const ep_embedded *source = ep_embedded_named(ep_viewer_files, FILES[i].name);
        ep_viewer_file *file = &adapter->viewer_files[i];
        if (source != NULL) {
            uint64_t hash = ep_hash_bytes(source->text, source->size);
            ep_format(file->plain_etag, sizeof file->plain_etag, "\"%016" PRIx64 "\"", hash);
            ep_format(file->gzipped_etag, sizeof file->gzipped_etag, "\"%016" PRIx64 "-gz\"", hash);
            file->plain = (ep_page){.status = 200,
                                    .type = FILES[i].type,
                                    .body = source->text,
                                    .size = source->size,
                                    .etag = file->plain_etag};
            file->gzipped = gzip(file->plain);
            file->gzipped.etag = file->gzipped_etag;
        }
    }
}

void ep_pages_stop(ep_adapter *adapter)
{
    for (size_t i = 0; adapter->viewer_files != NULL && i < EP_COUNT(FILES); i++) {
        free((char *)adapter->viewer_files[i].gzipped.body);
    }
    free(adapter->viewer_files);
}

/// A weight of zero, as in "gzip;q=0", refuses it.
static bool accepts_gzip(const char *accept_encoding)
{
    const char *item = strcasestr(accept_encoding, "gzip");
    const char *weight = item != NULL ? memchr(item, '=', strcspn(item, ",")) : NULL;
    return item != NULL && (weight == NULL || strtod(weight + 1, NULL) > 0);
}

static ep_page viewer_page(const ep_viewer_file *file, const ep_page_request *request)
{
    ep_page page = accepts_gzip(request->accept_encoding) ? file->gzipped : file->plain;
    if (strstr(request->if_none_match, page.etag) != NULL) {
        page.status = 304;
    }
    return page;
}

ep_page ep_message_page(unsigned status, const char *message)
{
    size_t size = strlen(message) + 2;
    char *line = ep_allocate(size);
    ep_format(line, size, "%s\n", message);
    return (ep_page){.status = status, .type = PLAIN, .body = line, .size = size - 1, .owned = line};
}

static ep_page probe_page(const char *problem)
{
    return problem != NULL ? ep_message_page(503, problem) : ep_message_page(200, "ok");
}

static bool may_scrape(const ep_adapter *adapter, const char *token)
{
    const char *own = adapter->hosting->metrics_token;
    ep_claims claims;
    ep_error error;
    if (own != NULL && strlen(own) == strlen(token) && sodium_memcmp(own, token, strlen(own)) == 0) {
        return true;
    }
    return ep_token_check(*adapter->hosted->settings.signer, token, (double)time(NULL), &claims, &error) &&
           claims.role == EP_ROLE_ADMIN;
}

static ep_page metrics_page(const ep_adapter *adapter, const char *authorization)
{
    static const char SCHEME[] = "Bearer ";
    const char *token = NULL;
    if (strncasecmp(authorization, SCHEME, strlen(SCHEME)) == 0) {
        token = authorization + strlen(SCHEME) + strspn(authorization + strlen(SCHEME), " ");
    }
    if (adapter->core == NULL) {
        return probe_page(ep_adapter_status(adapter).readiness_error);
    }
    if (token == NULL || !may_scrape(adapter, token)) {
        return ep_message_page(401, "give the metrics token, or an admin's, as \"Authorization: Bearer TOKEN\"");
    }
    char *metrics = ep_core_metrics(adapter->core);
    return (ep_page){.status = 200,
                     .type = "text/plain; version=0.0.4; charset=utf-8",
                     .body = metrics,
                     .size = strlen(metrics),
                     .owned = metrics};
}

static ep_page asset_page(const char *folder, const char *path, const ep_page_request *request)
{
    if (folder == NULL) {
        return ep_message_page(404, "this server has no assets; it serves those of --assets FOLDER");
    }
    ep_error error;
    ep_asset *asset = EP_NEW(ep_asset);
    if (!ep_find_asset(folder, path, asset, &error)) {
        free(asset);
        unsigned status = error.reason == EP_IO_ERROR ? 500 : error.reason == EP_LIMIT_EXCEEDED ? 403 : 404;
        return ep_message_page(status, error.message);
    }
    return (ep_page){.status = strstr(request->if_none_match, asset->etag) != NULL ? 304 : 200,
                     .type = asset->type,
                     .size = asset->size,
                     .etag = asset->etag,
                     .asset = asset,
                     .owned = asset};
}

ep_page ep_page_at(const ep_adapter *adapter, const ep_page_request *request)
{
    const char *path = request->path;
    if (strcmp(path, "/healthz") == 0) {
        return probe_page(ep_adapter_status(adapter).liveness_error);
    }
    if (strcmp(path, "/readyz") == 0) {
        return probe_page(ep_adapter_status(adapter).readiness_error);
    }
    if (adapter->secure_site != NULL && !request->is_secure) {
        return ep_message_page(403, "this server needs TLS: use https");
    }
    if (strcmp(path, "/metrics") == 0) {
        return metrics_page(adapter, request->authorization);
    }
    for (size_t i = 0; i < EP_COUNT(FILES); i++) {
        if (adapter->viewer_files[i].plain.body != NULL && strcmp(path, FILES[i].path) == 0) {
            return viewer_page(&adapter->viewer_files[i], request);
        }
    }
    const char *asset_path = ep_text_after(path, "/assets/");
    return asset_path != NULL ? asset_page(adapter->hosting->assets, asset_path, request)
                              : ep_message_page(404, "no such page");
}
