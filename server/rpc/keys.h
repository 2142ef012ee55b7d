// Idempotency keys: a request that is sent again with its key is answered as it first was, and not applied twice.
#pragma once

#include "server/session/session.h"

/// Refuses a key that is no plain name. NULL is refused too.
bool ep_check_key(const char *key, ep_error *error);

/// What the account's request with this key did, or NULL if there was none.
const ep_idempotency_record *ep_find_key(const ep_context *context, const ep_session *session, const char *key);

/// Refuses a retry whose `request` hash is not that of the record.
bool ep_check_retry(const ep_idempotency_record *record, uint64_t request, ep_error *error);

/// Remembers what has just been journalled. The record goes into the same commit, so a crash keeps both or neither.
void ep_remember_key(ep_context *context, const ep_session *session, ep_idempotency_record record);
