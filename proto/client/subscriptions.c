#include "proto/client/subscriptions.h"

#include "sim/base/text.h"

#include <string.h>

static const char WATCH[] = "watch";
static const char UNWATCH[] = "unwatch";
static const char SUBSCRIBE[] = "event.subscribe";

/// Whether `cause`, which has just been granted, ends `held`.
typedef bool ending(const ep_subscription *cause, const ep_subscription *held);

/// A reference may be text or a number, and both keep their text.
static const char *text_of(const cJSON *params, const char *key)
{
    const cJSON *member = ep_json_get(params, key);
    const char *text = member != NULL ? ep_json_raw_text(member) : NULL;
    return text != NULL ? text : "";
}

static bool has_same(const cJSON *a, const cJSON *b, const char *key)
{
    return strcmp(text_of(a, key), text_of(b, key)) == 0;
}

static bool has_same_view(const cJSON *a, const cJSON *b)
{
    return has_same(a, b, "entity") && has_same(a, b, "frame");
}

static bool is_binary(const ep_subscription *watch)
{
    return strcmp(text_of(watch->params, "encoding"), "binary") == 0;
}

static bool replaces(const ep_subscription *cause, const ep_subscription *held)
{
    return cause->method == held->method &&
           (has_same_view(cause->params, held->params) || (is_binary(cause) && is_binary(held)) ||
            (held->request == 0 && strcmp(cause->id.text, held->id.text) == 0));
}

static bool unwatches(const ep_subscription *cause, const ep_subscription *held)
{
    const char *id = text_of(cause->params, "id");
    bool is_all = has_same_view(cause->params, NULL);
    return held->method == WATCH &&
           (*id != '\0' ? strcmp(id, held->id.text) == 0 : is_all || has_same_view(cause->params, held->params));
}

static void drop_ended(ep_subscriptions *all, const ep_subscription *cause, ending *ends)
{
    size_t kept = 0;
    EP_EACH (held, all) {
        if (held->is_held && ends(cause, held)) {
            cJSON_Delete(held->params);
        } else {
            all->items[kept++] = *held;
        }
    }
    all->count = kept;
}

static void resume_after(ep_subscription *subscription, const cJSON *seq)
{
    if (ep_json_is_number(seq)) {
        cJSON_DeleteItemFromObjectCaseSensitive(subscription->params, "after");
        ep_json_set_number(subscription->params, "after", seq->valuedouble);
    }
}

void ep_subscriptions_note_request(ep_subscriptions *all, uint64_t request, const char *method, const cJSON *params)
{
    const char *const methods[] = {WATCH, UNWATCH, SUBSCRIBE};
    for (size_t i = 0; i < EP_COUNT(methods); i++) {
        if (strcmp(method, methods[i]) == 0 && cJSON_IsObject(params)) {
            EP_PUSH(all, (ep_subscription){
                             .method = methods[i], .params = cJSON_Duplicate(params, true), .request = request});
        }
    }
}

const ep_subscription *ep_subscriptions_find(const ep_subscriptions *all, uint64_t request)
{
    EP_EACH (subscription, all) {
        if (request != 0 && subscription->request == request) {
            return subscription;
        }
    }
    return NULL;
}

void ep_subscriptions_note_reply(ep_subscriptions *all, uint64_t request, const cJSON *result)
{
    const ep_subscription *found = ep_subscriptions_find(all, request);
    if (found == NULL) {
        return;
    }
    ep_subscription answered = *found;
    size_t index = (size_t)(found - all->items);
    memmove(all->items + index, found + 1, (--all->count - index) * sizeof *found);
    if (result != NULL) {
        ep_format(answered.id.text, sizeof answered.id.text, "%s", text_of(result, "id"));
        drop_ended(all, &answered, answered.method == UNWATCH ? unwatches : replaces);
    }
    if (result == NULL || answered.method == UNWATCH) {
        cJSON_Delete(answered.params);
        return;
    }
    if (answered.method == SUBSCRIBE) {
        resume_after(&answered, ep_json_get(result, "seq"));
    }
    answered.request = 0;
    answered.is_held = true;
    EP_PUSH(all, answered);
}

static bool has_same_id(const ep_subscription *cause, const ep_subscription *held)
{
    return held->method == WATCH && held->request == 0 && strcmp(cause->id.text, held->id.text) == 0;
}

void ep_subscriptions_note_notification(ep_subscriptions *all, const char *method, const cJSON *params)
{
    if (strcmp(method, "watch_ended") == 0) {
        ep_subscription ended = {0};
        ep_format(ended.id.text, sizeof ended.id.text, "%s", text_of(params, "watch"));
        drop_ended(all, &ended, has_same_id);
    } else if (strcmp(method, "event") == 0) {
        EP_EACH (held, all) {
            if (held->method == SUBSCRIBE && held->is_held) {
                resume_after(held, ep_json_get(params, "seq"));
            }
        }
    }
}

void ep_subscriptions_drop_unanswered(ep_subscriptions *all)
{
    size_t kept = 0;
    EP_EACH (subscription, all) {
        if (subscription->is_held) {
            all->items[kept++] = *subscription;
        } else {
            cJSON_Delete(subscription->params);
        }
    }
    all->count = kept;
}

void ep_subscriptions_free(ep_subscriptions *all)
{
    EP_EACH (subscription, all) {
        cJSON_Delete(subscription->params);
    }
    free(all->items);
}
