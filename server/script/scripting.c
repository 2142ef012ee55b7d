#include "server/script/scripting.h"

#include "server/script/round.h"
#include "sim/base/error.h"
#include "sim/base/hash.h"
#include "sim/base/text.h"
#include "sim/world/changes.h"
#include "sim/world/work.h"

#include <string.h>

/// About as long as one look of the simulation takes.
enum {
    STEPS_A_LOOK = 64,
    GUIDANCE_STEPS_A_LOOK = 2,
};

struct ep_scripting {
    ep_runner runner;
    uint64_t generation; ///< The world's, when its script was last looked at.
    bool has_had_script;
    uint64_t handled; ///< The `seq` of the last event that has been.
};

static uint64_t hash_of(const ep_script_def *script)
{
    uint64_t hash = ep_hash_mix(ep_hash_text(script->source), script->name != NULL ? ep_hash_text(script->name) : 0);
    for (size_t i = 0; i < script->module_count; i++) {
        hash = ep_hash_mix(ep_hash_mix(hash, ep_hash_text(script->modules[i].name)),
                           ep_hash_text(script->modules[i].source));
    }
    return hash;
}

/// Loads the world's script if that has changed, and says whether it is the first that the world has had.
static bool follow_script(ep_scripting *scripting)
{
    const ep_world *world = scripting->runner.settings.reach.world;
    const ep_script_def *script = ep_world_definition(world)->script;
    scripting->generation = ep_world_generation(world);
    if (script == NULL || (scripting->has_had_script && hash_of(script) == scripting->runner.script_hash)) {
        return false;
    }
    bool is_first = !scripting->has_had_script;
    scripting->has_had_script = true;
    ep_runner_load(&scripting->runner, script, hash_of(script));
    return is_first;
}

ep_scripting *ep_scripting_create(const ep_scripting_settings *settings)
{
    ep_scripting *scripting = EP_NEW(ep_scripting);
    scripting->runner.settings = *settings;
    scripting->handled = ep_world_stats(settings->reach.world).events;
    follow_script(scripting);
    return scripting;
}

void ep_scripting_destroy(ep_scripting *scripting)
{
    if (scripting != NULL) {
        ep_runner_free(&scripting->runner);
        free(scripting);
    }
}

/// How many of the events that wait in the world have been handled.
static size_t count_handled(const ep_scripting *scripting)
{
    size_t count;
    const ep_event *events = ep_world_peek_events(scripting->runner.settings.reach.world, &count);
    while (count > 0 && events[count - 1].seq > scripting->handled) {
        count--;
    }
    return count;
}

static void run_round(ep_scripting *scripting, ep_occasion *occasion)
{
    if (scripting->runner.script != NULL) {
        ep_run_round(&scripting->runner, occasion, count_handled(scripting));
    }
    scripting->handled = ep_world_stats(scripting->runner.settings.reach.world).events;
}

void ep_scripting_start(ep_scripting *scripting)
{
    scripting->handled = 0;
    run_round(scripting, &(ep_occasion){.kind = EP_ON_START});
}

void ep_scripting_react(ep_scripting *scripting)
{
    const ep_world *world = scripting->runner.settings.reach.world;
    if (scripting->generation != ep_world_generation(world) && follow_script(scripting)) {
        run_round(scripting, &(ep_occasion){.kind = EP_ON_START});
    } else if (scripting->handled != ep_world_stats(world).events) {
        run_round(scripting, NULL);
    }
}

bool ep_scripting_advance(ep_scripting *scripting, int64_t tick, size_t budget)
{
    ep_world *world = scripting->runner.settings.reach.world;
    uint64_t steps = scripting->runner.steps;
    size_t looks = 0;
    bool has_arrived = false;
    while (!has_arrived && looks + (scripting->runner.steps - steps) / STEPS_A_LOOK < budget) {
        ep_world_work before = ep_world_work_done(world);
        // With the least of budgets, it stops after the first tick at which anything was due.
        has_arrived = ep_world_advance(world, tick, 1);
        ep_world_work after = ep_world_work_done(world);
        looks +=
            1 + (after.looks - before.looks) + (after.guidance_steps - before.guidance_steps) / GUIDANCE_STEPS_A_LOOK;
        ep_scripting_react(scripting);
    }
    return has_arrived;
}

static bool check_action(const ep_runner *runner, const char *name, const cJSON *caller, ep_error *error)
{
    for (size_t i = 0; i < runner->handler_count; i++) {
        if (runner->handlers[i].kind == EP_ON_ACTION && strcmp(runner->handlers[i].name, name) == 0) {
            return true;
        }
    }
    // Only an admin has a hint, since a game may keep some of its actions from its players.
    const char *role = ep_json_get_text(caller, "role");
    bool is_admin = role != NULL && strcmp(role, "admin") == 0;
    ep_suggestion suggestion = {.word = name};
    for (size_t i = 0; is_admin && i < runner->handler_count; i++) {
        if (runner->handlers[i].kind == EP_ON_ACTION) {
            ep_suggest(&suggestion, runner->handlers[i].name);
        }
    }
    return EP_FAIL(error, EP_UNKNOWN_ACTION, "name", "the world's script has no action \"%s\"%s", name,
                   suggestion.hint);
}

char *ep_scripting_act(ep_scripting *scripting, const char *name, const cJSON *caller, const cJSON *params,
                       ep_error *error)
{
    ep_scripting_react(scripting);
    if (!check_action(&scripting->runner, name, caller, error)) {
        return NULL;
    }
    ep_occasion occasion = {.kind = EP_ON_ACTION, .name = name, .arguments = cJSON_CreateArray()};
    cJSON_AddItemReferenceToArray(occasion.arguments, (cJSON *)caller);
    cJSON_AddItemToArray(occasion.arguments, params != NULL && !cJSON_IsNull(params) ? cJSON_Duplicate(params, true)
                                                                                     : cJSON_CreateObject());
    run_round(scripting, &occasion);
    cJSON_Delete(occasion.arguments);
    if (occasion.result == NULL) {
        ep_error_set(error, occasion.fault.kind == EP_FAULT_REFUSAL ? EP_REFUSED : EP_SCRIPT_FAILED, "", "%s",
                     occasion.fault.message);
    }
    return occasion.result;
}

uint64_t ep_scripting_steps(const ep_scripting *scripting)
{
    return scripting->runner.steps;
}

const ep_handler_metrics *ep_scripting_metrics(const ep_scripting *scripting, size_t *count)
{
    *count = scripting->runner.handler_count;
    return scripting->runner.metrics;
}
