#include "server/rpc/keys.h"

#include "sim/base/error.h"

bool ep_check_key(const char *key, ep_error *error)
{
    return ep_is_plain_name(key) ||
           EP_INVALID(error, "key", "it must be 1 to %d bytes of plain text", EP_MAX_NAME_BYTES);
}

const ep_idempotency_record *ep_find_key(const ep_context *context, const ep_session *session, const char *key)
{
    // While the disk is failing, even a record may be for a command that is not yet safe.
    return ep_save_fault(context) == NULL ? ep_account_find_key(session->account, key) : NULL;
}

bool ep_check_retry(const ep_idempotency_record *record, uint64_t request, ep_error *error)
{
    return record->request == request ||
           EP_FAIL(error, EP_KEY_REUSED, "key", "\"%s\" was the key of a different command", record->key);
}

void ep_remember_key(ep_context *context, const ep_session *session, ep_idempotency_record record)
{
    ep_commit *commit = &context->saving.recorder.open;
    record.account = ep_arena_text(&commit->arena, session->account->name);
    record.key = ep_arena_text(&commit->arena, record.key);
    record.ids = ep_arena_text(&commit->arena, record.ids);
    record.entries = commit->entries.count;
    ep_account_remember_key(session->account, &record);
    if (!session->is_guest) {
        EP_PUSH(&commit->receipts, record);
        context->saving.recorder.has_promises = true;
    }
}
