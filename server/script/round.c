#include "server/script/round.h"

#include "proto/json/records.h"
#include "sim/base/assert.h"
#include "sim/base/text.h"
#include "sim/world/changes.h"

#include <string.h>

/// In place of the index of a call, or of an event.
#define NONE SIZE_MAX

enum {
    /// Times that a handler may run out of budget in one round, before it sits out the rest.
    MOST_STRIKES = 3
};

/// A handler, with the event that it is for, or NONE for the occasion.
typedef struct cursor {
    size_t event, handler;
} cursor;

typedef struct call {
    cursor at;
    size_t cause; ///< The call that raised its event.
    int depth;    ///< Of the chain of causes.
    bool is_open; ///< Its transaction is. A call that failed has none, and has raised only `script_failed`.
    size_t first_event;
    ep_recorder_mark journal;
    uint64_t chained_steps; ///< Those of the round's calls that have a cause, before this one.
} call;

typedef struct round_state {
    ep_runner *runner;
    ep_world *world;
    ep_occasion *occasion;
    EP_ARRAY(call) calls;
    uint64_t chained_steps;
    uint8_t strikes[EP_MAX_SCRIPT_HANDLERS];
} round_state;

static size_t event_count(const round_state *round)
{
    size_t count;
    ep_world_peek_events(round->world, &count);
    return count;
}

static const ep_event *event_at(const round_state *round, size_t index)
{
    return &ep_world_peek_events(round->world, &(size_t){0})[index];
}

/// The last call that began before the event was raised.
static size_t cause_of(const round_state *round, size_t event)
{
    size_t low = 0;
    for (size_t high = event != NONE ? round->calls.count : 0; low < high;) {
        size_t middle = (low + high) / 2;
        if (round->calls.items[middle].first_event <= event) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low > 0 ? low - 1 : NONE;
}

static void begin_call(round_state *round, cursor at, size_t cause)
{
    ep_recorder *recorder = round->runner->settings.reach.recorder;
    call begun = {.at = at,
                  .cause = cause,
                  .depth = cause != NONE ? round->calls.items[cause].depth + 1 : 0,
                  .is_open = true,
                  .first_event = event_count(round),
                  .journal = recorder != NULL ? ep_recorder_mark_now(recorder) : (ep_recorder_mark){0},
                  .chained_steps = round->chained_steps};
    EP_PUSH(&round->calls, begun);
    ep_world_begin(round->world);
}

/// Undoes the call at `index` and all that came after it. It stays on the list, as the cause of its own failure.
static void undo_from(round_state *round, size_t index)
{
    for (size_t i = round->calls.count; i-- > index;) {
        if (round->calls.items[i].is_open) {
            ep_world_rollback(round->world);
        }
    }
    round->calls.count = index + 1;
    round->calls.items[index].is_open = false;
    if (round->runner->settings.reach.recorder != NULL) {
        ep_recorder_rewind(round->runner->settings.reach.recorder, round->calls.items[index].journal);
    }
}

static void fail_call(round_state *round, size_t index, ep_fault *fault)
{
    undo_from(round, index);
    cursor at = round->calls.items[index].at;
    if (fault->kind == EP_FAULT_BUDGET && ++round->strikes[at.handler] == MOST_STRIKES) {
        size_t length = strlen(fault->message);
        ep_format(fault->message + length, sizeof fault->message - length,
                  "; it is not called for the rest of these events");
    }
    if (at.event == NONE) {
        free(round->occasion->result);
        round->occasion->result = NULL;
        round->occasion->fault = *fault;
    }
    if (fault->kind != EP_FAULT_REFUSAL) {
        ep_runner_report(round->runner, at.handler, fault);
    }
}

/// Of the chain that ends in `last`, the earliest call whose handler comes up again, or else the first that succeeded.
static size_t start_of_cycle(const round_state *round, size_t last)
{
    bool is_met[EP_MAX_SCRIPT_HANDLERS] = {0};
    size_t recurring = NONE;
    size_t first = last;
    for (size_t index = last; index != NONE; index = round->calls.items[index].cause) {
        const call *link = &round->calls.items[index];
        if (link->is_open) {
            first = index;
            recurring = is_met[link->at.handler] ? index : recurring;
        }
        is_met[link->at.handler] = true;
    }
    return recurring != NONE ? recurring : first;
}

/// Undoes the chain that has led to the last call. Returns where the round goes on from.
static cursor stop_chain(round_state *round)
{
    size_t culprit = start_of_cycle(round, round->calls.count - 1);
    ep_fault fault = {.kind = EP_FAULT_BUDGET};
    ep_format(fault.message, sizeof fault.message,
              "%s: it set off handlers that went on triggering each other, past the limit of %d deep or %d steps",
              round->runner->handlers[round->calls.items[culprit].at.handler].place, EP_MAX_SCRIPT_CHAIN,
              EP_MAX_SCRIPT_CHAIN_STEPS);
    round->chained_steps = round->calls.items[culprit].chained_steps;
    fail_call(round, culprit, &fault);
    return round->calls.items[culprit].at;
}

static bool call_for_event(round_state *round, cursor at, ep_fault *fault)
{
    const ep_event *event = event_at(round, at.event);
    cJSON *arguments = cJSON_CreateArray();
    cJSON_AddItemToArray(arguments, ep_event_json(event, ep_world_tick_hz(round->world)));
    ep_json_expand(arguments);
    bool is_well = ep_runner_call(round->runner, at.handler, event->seq, arguments, NULL, fault);
    cJSON_Delete(arguments);
    return is_well;
}

static bool call_for_occasion(round_state *round, size_t handler, ep_fault *fault)
{
    ep_occasion *occasion = round->occasion;
    if (occasion->kind == EP_ON_START) {
        return ep_runner_call(round->runner, handler, 0, &(cJSON){.type = cJSON_Array}, NULL, fault);
    }
    return ep_runner_call(round->runner, handler, 0, occasion->arguments, &occasion->result, fault);
}

/// Returns where the round goes on from, which is `at` unless calls before it have been undone.
static cursor make_call(round_state *round, cursor at)
{
    size_t cause = cause_of(round, at.event);
    begin_call(round, at, cause);
    size_t index = round->calls.count - 1;
    if (round->calls.items[index].depth > EP_MAX_SCRIPT_CHAIN ||
        (cause != NONE && round->chained_steps > EP_MAX_SCRIPT_CHAIN_STEPS)) {
        return stop_chain(round);
    }
    ep_fault fault;
    uint64_t steps = round->runner->steps;
    if (!(at.event != NONE ? call_for_event(round, at, &fault) : call_for_occasion(round, at.handler, &fault))) {
        fail_call(round, index, &fault);
    }
    round->chained_steps += cause != NONE ? round->runner->steps - steps : 0;
    return at;
}

/// Whether a handler of `script_failed` has led to this event. Handling its failure could go on for ever.
static bool follows_from_failure(const round_state *round, size_t event)
{
    for (size_t index = cause_of(round, event); index != NONE; index = round->calls.items[index].cause) {
        if (round->runner->handlers[round->calls.items[index].at.handler].kind == EP_EVENT_SCRIPT_FAILED) {
            return true;
        }
    }
    return false;
}

static bool is_wanted(const round_state *round, cursor at)
{
    const ep_handler *handler = &round->runner->handlers[at.handler];
    if (at.event == NONE) {
        assert(round->occasion != NULL);
        return handler->kind == round->occasion->kind &&
               (handler->kind != EP_ON_ACTION || strcmp(handler->name, round->occasion->name) == 0);
    }
    return handler->kind == (int)event_at(round, at.event)->kind && round->strikes[at.handler] < MOST_STRIKES &&
           (handler->kind != EP_EVENT_SCRIPT_FAILED || !follows_from_failure(round, at.event));
}

void ep_run_round(ep_runner *runner, ep_occasion *occasion, size_t first_event)
{
    round_state round = {.runner = runner, .world = runner->settings.reach.world, .occasion = occasion};
    cursor at = {.event = occasion != NULL ? NONE : first_event};
    while (at.event == NONE || at.event < event_count(&round)) {
        for (at.handler = 0; at.handler < runner->handler_count; at.handler++) {
            if (is_wanted(&round, at)) {
                at = make_call(&round, at);
            }
        }
        at.event = at.event == NONE ? first_event : at.event + 1;
    }
    EP_EACH (made, &round.calls) {
        if (made->is_open) {
            ep_world_commit(round.world);
        }
    }
    free(round.calls.items);
}
