// The first commit of a new save.
#include "server/store/store.h"

bool ep_start_save(ep_store *store, ep_recorder *recorder, uint64_t fingerprint, const ep_commit *recalled,
                   ep_error *error)
{
    ep_commit commit = ep_recorder_seal_first(recorder, fingerprint);
    for (size_t i = 0; recalled != NULL && i < recalled->bans.count; i++) {
        EP_PUSH(&commit.bans, recalled->bans.items[i]);
    }
    for (size_t i = 0; recalled != NULL && i < recalled->receipts.count; i++) {
        EP_PUSH(&commit.receipts, recalled->receipts.items[i]);
    }
    for (size_t i = 0; recalled != NULL && i < recalled->events.count; i++) {
        EP_PUSH(&commit.events, recalled->events.items[i]);
    }
    bool is_saved = ep_store_write(store, &commit, error);
    ep_commit_clear(&commit);
    return is_saved;
}
