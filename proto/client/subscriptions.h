// The watches and the subscription to events that a client holds, remembered so as to ask for them again.
#pragma once

#include "proto/json/value.h"
#include "sim/base/text.h"

/// A `watch`, an `unwatch` or an `event.subscribe`.
typedef struct ep_subscription {
    const char *method;
    cJSON *params;
    uint64_t request; ///< 0 once the server has granted it.
    ep_id_text id;    ///< Of a watch, on the last connection that granted it.
    bool is_held;     ///< Some connection has granted it.
} ep_subscription;

/// Empty when zeroed.
typedef EP_ARRAY(ep_subscription) ep_subscriptions;

// Each of these takes any request or message, and passes over those that do not bear on it.
void ep_subscriptions_note_request(ep_subscriptions *all, uint64_t request, const char *method, const cJSON *params);
/// `result` is NULL for a refusal.
void ep_subscriptions_note_reply(ep_subscriptions *all, uint64_t request, const cJSON *result);
void ep_subscriptions_note_notification(ep_subscriptions *all, const char *method, const cJSON *params);

/// The one that waits for the reply to `request`, or NULL.
const ep_subscription *ep_subscriptions_find(const ep_subscriptions *all, uint64_t request);
/// For a lost connection: forgets all that was never granted.
void ep_subscriptions_drop_unanswered(ep_subscriptions *all);
void ep_subscriptions_free(ep_subscriptions *all);
