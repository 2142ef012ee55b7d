#include "server/io/reload.h"

#include "server/io/certificate.h"
#include "sim/base/error.h"
#include "sim/base/hash.h"

#include <sys/stat.h>

/// Seconds between looks at the files.
static const double INTERVAL = 1;

static uint64_t state_of_files(const ep_hosting *hosting)
{
    const char *const paths[] = {hosting->certificate, hosting->key, hosting->jwks};
    uint64_t hash = 0;
    for (size_t i = 0; i < EP_COUNT(paths); i++) {
        struct stat file;
        if (paths[i] != NULL && stat(paths[i], &file) == 0) {
            const uint64_t facts[] = {file.st_ino, (uint64_t)file.st_size, (uint64_t)file.st_mtim.tv_sec,
                                      (uint64_t)file.st_mtim.tv_nsec};
            hash = ep_hash_mix(hash, ep_hash_bytes(facts, sizeof facts));
        }
    }
    return hash;
}

void ep_note_key_files(ep_adapter *adapter)
{
    adapter->key_files_state = state_of_files(adapter->hosting);
    adapter->key_files_due = ep_seconds_now() + INTERVAL;
}

static bool reload_certificate(ep_adapter *adapter, ep_error *error)
{
    SSL_CTX *fresh = ep_load_certificate(adapter->hosting->certificate, adapter->hosting->key, error);
    if (fresh != NULL) {
        SSL_CTX_free(adapter->certificate);
        adapter->certificate = fresh;
    }
    return fresh != NULL;
}

static void report(const ep_adapter *adapter, const char *what, bool is_reloaded, ep_error *error)
{
    if (is_reloaded) {
        ep_log_info(adapter->hosting->log, "reloaded %s", what);
    } else {
        ep_error_locate(error, "");
        ep_log_error(adapter->hosting->log, "kept %s as before: %s", what, error->message);
    }
}

void ep_keep_keys_fresh(ep_adapter *adapter)
{
    const ep_hosting *hosting = adapter->hosting;
    if (!adapter->wants_reload && ep_seconds_now() < adapter->key_files_due) {
        return;
    }
    uint64_t before = adapter->key_files_state;
    ep_note_key_files(adapter);
    if (adapter->wants_reload || adapter->key_files_state != before) {
        ep_error error;
        adapter->wants_reload = false;
        if (hosting->certificate != NULL) {
            report(adapter, "the certificate", reload_certificate(adapter, &error), &error);
        }
        report(adapter, "the keys for tokens", hosting->reload(hosting->context, &error), &error);
    }
}
