#include "server/script/runner.h"

#include "sim/base/assert.h"
#include "sim/base/hash.h"
#include "sim/base/text.h"

#include <string.h>

/// Restoring the image, and the transaction.
enum {
    STEPS_A_CALL = 500
};

static cJSON *answer(void *context, const char *method, cJSON *params, double *steps, ep_error *error)
{
    ep_runner *runner = context;
    ep_arena_reuse(&runner->scratch);
    return ep_answer_script(&runner->settings.reach, method, params, &runner->scratch, steps, error);
}

static void log_line(const ep_runner *runner, ep_printable line)
{
    runner->settings.log(runner->settings.log_context, line.text);
}

static void print(void *context, const char *line)
{
    log_line(context, ep_printable_of("script: %s", line));
}

/// An event's `seq` is its place in history. An action has none, so the state's hash stands in. Players can learn all
/// of those, but not the script's text, which keeps them from working out a roll in advance.
static uint64_t seed(void *context)
{
    const ep_runner *runner = context;
    ep_world *world = runner->settings.reach.world;
    const char *text = ep_world_definition(world)->seed;
    uint64_t secret = ep_hash_mix(ep_hash_text(text != NULL ? text : ""), runner->script_hash);
    return ep_hash_mix(ep_hash_mix(secret, runner->handler), runner->event != 0 ? runner->event : ep_world_hash(world));
}

static void log_fault(const ep_runner *runner, const char *what, const ep_fault *fault)
{
    log_line(runner, ep_printable_of("script failed %s: %s", what, fault->message));
    for (const char *line = fault->traceback; *line != '\0';) {
        size_t length = strcspn(line, "\n");
        log_line(runner, ep_printable_of("    %.*s", (int)length, line));
        line += length + (line[length] != '\0');
    }
}

void ep_runner_free(ep_runner *runner)
{
    ep_script_free(runner->script);
    free(runner->metrics);
    ep_arena_free(&runner->scratch);
    *runner = (ep_runner){.settings = runner->settings, .steps = runner->steps};
}

void ep_runner_load(ep_runner *runner, const ep_script_def *definition, uint64_t hash)
{
    ep_fault fault;
    ep_runner_free(runner);
    runner->script_hash = hash;
    runner->script = ep_script_load(
        definition, (ep_script_host){.context = runner, .call = answer, .print = print, .seed = seed}, &fault);
    if (runner->script == NULL) {
        log_fault(runner, "to load", &fault);
        return;
    }
    runner->handlers = ep_script_handlers(runner->script, &runner->handler_count);
    runner->metrics = ep_allocate(runner->handler_count * sizeof *runner->metrics);
    for (size_t i = 0; i < runner->handler_count; i++) {
        runner->metrics[i].label = runner->handlers[i].label;
    }
}

static char *text_of_result(cJSON *returned, ep_fault *fault)
{
    ep_json_sort(returned);
    char *text = ep_json_finish(returned);
    if (strlen(text) <= EP_MAX_DATA_BYTES) {
        return text;
    }
    *fault = (ep_fault){.kind = EP_FAULT_ERROR};
    ep_format(fault->message, sizeof fault->message, "its result is %zu bytes of JSON, and the limit is %d",
              strlen(text), EP_MAX_DATA_BYTES);
    free(text);
    return NULL;
}

static double read_stopwatch(const ep_runner *runner)
{
    return runner->settings.stopwatch != NULL ? runner->settings.stopwatch() : 0;
}

bool ep_runner_call(ep_runner *runner, size_t handler, uint64_t event, const cJSON *arguments, char **result,
                    ep_fault *fault)
{
    double start = read_stopwatch(runner);
    cJSON *returned = NULL;
    runner->handler = handler;
    runner->event = event;
    if (ep_script_run(runner->script, &runner->handlers[handler], arguments, result != NULL ? &returned : NULL,
                      fault) &&
        result != NULL) {
        *result = text_of_result(returned, fault);
    }
    runner->steps += STEPS_A_CALL + (uint64_t)ep_script_steps(runner->script);
    runner->metrics[handler].calls++;
    runner->metrics[handler].seconds += read_stopwatch(runner) - start;
    return fault->kind == EP_FAULT_NONE;
}

void ep_runner_report(ep_runner *runner, size_t handler, const ep_fault *fault)
{
    const char *label = runner->handlers[handler].label;
    runner->metrics[handler].failures++;
    log_fault(runner, ep_printable_of("in %s", label).text, fault);

    const ep_script_reach *reach = &runner->settings.reach;
    ep_command command = {
        .method = EP_SCRIPT_FAIL,
        .params.script_fail = {.handler = label, .message = fault->message, .traceback = fault->traceback}};
    bool is_applied = ep_world_apply(reach->world, &command, NULL, &(ep_error){0});
    assert(is_applied);
    if (reach->recorder != NULL) {
        ep_record_command(reach->recorder, &command);
    }
}
