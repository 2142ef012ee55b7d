#include "proto/client/inbox.h"

#include "proto/json/value.h"
#include "sim/base/error.h"
#include "sim/base/text.h"

#include <string.h>

/// A program that only makes calls never takes its snapshots, so past this many messages the oldest snapshot goes.
enum {
    CROWDED = 1024
};

static void free_message(ep_message *message)
{
    free((char *)message->json);
    *message = (ep_message){0};
}

static bool is_snapshot(const ep_message *message)
{
    return message->kind == EP_MESSAGE_JSON_SNAPSHOT || message->kind == EP_MESSAGE_BINARY_SNAPSHOT;
}

static ep_message extract(ep_inbox *inbox, size_t index)
{
    ep_message *items = inbox->messages.items;
    ep_message message = items[index];
    if (index == inbox->first) {
        inbox->first++;
    } else {
        memmove(items + index, items + index + 1, (--inbox->messages.count - index) * sizeof *items);
    }
    if (2 * inbox->first >= inbox->messages.count) {
        inbox->messages.count -= inbox->first;
        memmove(items, items + inbox->first, inbox->messages.count * sizeof *items);
        inbox->first = 0;
    }
    return message;
}

void ep_inbox_add(ep_inbox *inbox, const ep_message *message)
{
    bool must_drop = is_snapshot(message) && inbox->messages.count - inbox->first >= CROWDED;
    for (size_t i = inbox->first; must_drop && i < inbox->messages.count; i++) {
        if (is_snapshot(&inbox->messages.items[i])) {
            ep_message stale = extract(inbox, i);
            free_message(&stale);
            must_drop = false;
        }
    }
    EP_PUSH(&inbox->messages, *message);
}

void ep_inbox_add_snapshot(ep_inbox *inbox, const uint8_t *bytes, size_t size, bool came_by_udp)
{
    if (inbox->replica != NULL && ep_replica_take_packet(inbox->replica, (ep_reader){.next = bytes, .left = size})) {
        ep_inbox_add(inbox, &(ep_message){.kind = EP_MESSAGE_BINARY_SNAPSHOT,
                                          .tick = inbox->replica->head.tick,
                                          .size = size,
                                          .came_by_udp = came_by_udp});
        inbox->early.count = 0;
    } else if (came_by_udp && bytes != inbox->early.items) {
        inbox->early.count = 0;
        ep_put_bytes(&inbox->early, bytes, size);
    }
}

void ep_read_refusal(const cJSON *json, ep_error *error)
{
    const char *name = ep_json_get_text(ep_json_get(json, "data"), "reason");
    const char *message = ep_json_get_text(json, "message");
    ep_reason reason = EP_INVALID_REQUEST; // For a reason that is newer than this library.
    for (ep_reason known = EP_INVALID_PARAMS; name != NULL && known < EP_REASON_COUNT; known++) {
        if (strcmp(ep_reason_name(known), name) == 0) {
            reason = known;
        }
    }
    ep_error_set(error, reason, "", "%s", message != NULL ? message : "the server refused");
}

uint64_t ep_reply_number(const cJSON *reply)
{
    double id = ep_json_get_number(reply, "id");
    return id >= 1 && id < 0x1p53 ? (uint64_t)id : 0;
}

static void add_reply(ep_inbox *inbox, const cJSON *json)
{
    ep_message message = {.request = ep_reply_number(json)};
    if (ep_json_get(json, "error") != NULL) {
        message.kind = EP_MESSAGE_ERROR;
        ep_read_refusal(ep_json_get(json, "error"), &message.error);
        ep_inbox_add(inbox, &message);
    } else if (ep_json_get(json, "result") != NULL) {
        message.kind = EP_MESSAGE_RESULT;
        message.json = cJSON_PrintUnformatted(ep_json_get(json, "result"));
        ep_inbox_add(inbox, &message);
    }
}

static void add_notification(ep_inbox *inbox, const char *method, const cJSON *json)
{
    const cJSON *params = ep_json_get(json, "params");
    if (strcmp(method, "event") == 0 || strcmp(method, "snapshot") == 0) {
        ep_message_kind kind = strcmp(method, "event") == 0 ? EP_MESSAGE_EVENT : EP_MESSAGE_JSON_SNAPSHOT;
        if (inbox->replica != NULL) {
            ep_replica_take_notice(inbox->replica, method, params);
        }
        ep_inbox_add(inbox, &(ep_message){.kind = kind, .json = cJSON_PrintUnformatted(params)});
    } else if (strcmp(method, "binary_snapshot") == 0) {
        ep_bytes bytes = {0};
        if (ep_read_base64(ep_json_get_text(params, "data"), &bytes)) {
            ep_inbox_add_snapshot(inbox, bytes.items, bytes.count, false);
        }
        free(bytes.items);
    } else {
        if (inbox->replica != NULL) {
            ep_replica_take_notice(inbox->replica, method, params);
        }
        if (inbox->early.count > 0) {
            ep_inbox_add_snapshot(inbox, inbox->early.items, inbox->early.count, true);
        }
        if (ep_text_after(method, "excerpt") == NULL) {
            ep_inbox_add(inbox, &(ep_message){.kind = EP_MESSAGE_NOTIFICATION, .json = cJSON_PrintUnformatted(json)});
        }
    }
}

void ep_inbox_add_json(ep_inbox *inbox, const cJSON *json)
{
    const char *method = ep_json_get_text(json, "method");
    if (method == NULL) {
        add_reply(inbox, json);
    } else if (ep_json_get(json, "params") != NULL) {
        add_notification(inbox, method, json);
    }
}

void ep_inbox_add_line(ep_inbox *inbox, const char *line, size_t size)
{
    cJSON *json = ep_json_parse(line, size, &(ep_error){0});
    ep_inbox_add_json(inbox, json);
    cJSON_Delete(json);
}

void ep_inbox_drop_first(ep_inbox *inbox, ep_message_kind kind)
{
    for (size_t i = inbox->first; i < inbox->messages.count; i++) {
        if (inbox->messages.items[i].kind == kind) {
            ep_message dropped = extract(inbox, i);
            free_message(&dropped);
            return;
        }
    }
}

const ep_message *ep_inbox_take(ep_inbox *inbox, uint64_t request)
{
    free_message(&inbox->taken);
    for (size_t i = inbox->first; i < inbox->messages.count; i++) {
        const ep_message *message = &inbox->messages.items[i];
        // An error with no id is the server's answer to a request that it could not read at all.
        if (request == 0 || message->request == request ||
            (message->kind == EP_MESSAGE_ERROR && message->request == 0)) {
            inbox->taken = extract(inbox, i);
            return &inbox->taken;
        }
    }
    return NULL;
}

void ep_inbox_free(ep_inbox *inbox)
{
    while (ep_inbox_take(inbox, 0) != NULL) {
    }
    free(inbox->messages.items);
    free(inbox->early.items);
    ep_replica_destroy(inbox->replica);
}
