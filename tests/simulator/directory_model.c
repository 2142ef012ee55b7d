#include "tests/simulator/directory_model.h"

#include <stdlib.h>
#include <string.h>

#include "proto/json/value.h"
#include "sim/base/text.h"

const char *const MODEL_NAMES[MODEL_NODES + 1] = {"a", "b", "c", "*"};

static int node_in(const cJSON *record)
{
    int node = 0;
    while (node < THE_LOG && strcmp(MODEL_NAMES[node], ep_json_get_text(record, "node")) != 0) {
        node++;
    }
    return node;
}

static cJSON *add_record(cJSON *list, const char *key, int node)
{
    cJSON *record = cJSON_CreateObject();
    ep_json_set_text(record, key, MODEL_NAMES[node]);
    cJSON_AddItemToArray(list, record);
    return record;
}

static void put(mailbox *box, uint64_t seq, const char *body)
{
    while (box->letters.count < seq) {
        EP_PUSH(&box->letters, NULL);
    }
    if (box->letters.items[seq - 1] == NULL) {
        box->letters.items[seq - 1] = ep_text_copy(body);
    }
}

static void post(directory_model *model, int source, const cJSON *letter)
{
    uint64_t seq = (uint64_t)ep_json_get_number(letter, "seq");
    const char *body = ep_json_get_text(letter, "body");
    if (node_in(letter) != THE_LOG) {
        mailbox *box = &model->boxes[source][node_in(letter)];
        put(box, model->fault == SEQ_UNCHECKED ? box->letters.count + 1 : seq, body);
        box->acknowledged = model->fault == CLEARED_WHEN_POSTED ? box->letters.count : box->acknowledged;
    } else if (seq == model->notices[source] + 1) {
        model->notices[source] = seq;
        put(&model->log, model->log.letters.count + 1, body);
    }
}

/// It sends again what has been fetched already, which the real one does only if an answer is lost.
static void fetch(directory_model *model, int me, const cJSON *inboxes, cJSON *letters)
{
    for (int source = 0; source <= THE_LOG; source++) {
        mailbox *box = source != THE_LOG ? &model->boxes[source][me] : &model->log;
        uint64_t stored = 0;
        for (const cJSON *inbox = inboxes->child; inbox != NULL; inbox = inbox->next) {
            stored = node_in(inbox) == source ? (uint64_t)ep_json_get_number(inbox, "stored") : stored;
        }
        box->acknowledged = stored > box->acknowledged ? stored : box->acknowledged;
        for (uint64_t seq = stored + 1; seq <= box->letters.count; seq++) {
            if (box->letters.items[seq - 1] != NULL) {
                cJSON *letter = add_record(letters, "node", source);
                ep_json_set_number(letter, "seq", (double)seq);
                ep_json_set_text(letter, "body", box->letters.items[seq - 1]);
            }
        }
    }
}

static cJSON *keep_clock(directory_model *model, double now, const cJSON *request)
{
    double own = ep_json_get_number(request, "tick");
    model->tick += (now - model->since) * model->rate * model->tick_hz;
    model->since = now;
    if (ep_json_get(request, "clock") != NULL) {
        model->tick = own;
        model->rate = ep_json_get_number(ep_json_get(request, "clock"), "rate");
    } else if (own > model->tick + 0.25 * model->rate * model->tick_hz) {
        model->tick = own;
    }
    cJSON *clock = cJSON_CreateObject();
    ep_json_set_number(clock, "tick", model->tick);
    ep_json_set_number(clock, "rate", model->rate);
    return clock;
}

/// It calls every node up, so that letters go to those that are down too.
static cJSON *roster_of(const directory_model *model)
{
    cJSON *roster = cJSON_CreateObject();
    cJSON *nodes = ep_json_set(roster, "nodes", cJSON_CreateArray());
    cJSON *regions = ep_json_set(roster, "regions", cJSON_CreateArray());
    for (int node = 0; node < MODEL_NODES; node++) {
        ep_json_set(add_record(nodes, "name", node), "up", cJSON_CreateTrue());
    }
    for (int i = 0; i < MODEL_REGIONS; i++) {
        ep_json_set_text(add_record(regions, "node", model->hosts[i]), "id", model->regions[i]);
    }
    return roster;
}

char *model_exchange(directory_model *model, double now, const char *request)
{
    cJSON *asked = ep_json_parse(request, strlen(request), &(ep_error){0});
    cJSON *answer = cJSON_CreateObject();
    int me = node_in(asked);
    for (const cJSON *letter = ep_json_get(asked, "letters")->child; letter != NULL; letter = letter->next) {
        post(model, me, letter);
    }
    fetch(model, me, ep_json_get(asked, "inboxes"), ep_json_set(answer, "letters", cJSON_CreateArray()));
    cJSON *outboxes = ep_json_set(answer, "outboxes", cJSON_CreateArray());
    for (int node = 0; node <= THE_LOG; node++) {
        uint64_t seq = node != THE_LOG ? model->boxes[me][node].acknowledged : model->notices[me];
        ep_json_set_number(add_record(outboxes, "node", node), "acknowledged", (double)seq);
    }
    ep_json_set(answer, "clock", keep_clock(model, now, asked));
    ep_json_set(answer, "roster", roster_of(model));
    cJSON_Delete(asked);
    return ep_json_finish(answer);
}

static void empty(mailbox *box)
{
    EP_EACH (letter, &box->letters) {
        free(*letter);
        *letter = NULL;
    }
}

void model_lose_mail(directory_model *model)
{
    for (int i = 0; i < MODEL_NODES * MODEL_NODES; i++) {
        empty(&model->boxes[i / MODEL_NODES][i % MODEL_NODES]);
    }
}

void model_free(directory_model *model)
{
    model_lose_mail(model);
    for (int i = 0; i < MODEL_NODES * MODEL_NODES; i++) {
        free((void *)model->boxes[i / MODEL_NODES][i % MODEL_NODES].letters.items);
    }
    empty(&model->log);
    free((void *)model->log.letters.items);
}
