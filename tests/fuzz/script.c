// Lua scripts. Whatever one does, it must end, do the same twice, and leave a sound world.
#include <string.h>

#include "proto/json/script_files.h"
#include "server/rpc/script_queries.h"
#include "server/script/scripting.h"
#include "sim/base/text.h"
#include "tests/fuzz/target.h"

static void check_line(void *context, const char *line)
{
    (void)context;
    INSIST(!ep_text_has_control(line) && ep_utf8_prefix(line, strlen(line)) == strlen(line), "it logged %s", line);
}

/// Every module is empty.
static bool read_nothing(const char *path, size_t most, ep_bytes *bytes, ep_error *error)
{
    (void)most, (void)bytes, (void)error;
    INSIST(path[0] != '/' && strstr(path, "..") == NULL, "a module is looked for at %s", path);
    return true;
}

static void find_modules(const char *source)
{
    cJSON *world = cJSON_CreateObject();
    ep_json_set_text(ep_json_set(world, "script", cJSON_CreateObject()), "source", source);
    ep_include_script(world, "world.json", read_nothing, &(ep_error){0});
    cJSON_Delete(world);
}

static uint64_t hash_after(const ep_command *set_script)
{
    ep_world *world = open_busy_world();
    ep_scripting *scripting =
        ep_scripting_create(&(ep_scripting_settings){.reach = ep_script_reach_of(world, NULL), .log = check_line});
    ep_error error;
    if (ep_world_apply(world, set_script, NULL, &error)) {
        ep_scripting_react(scripting);
        ep_scripting_advance(scripting, ep_world_tick(world) + 3, 1000);
    }
    uint64_t hash = ep_world_hash(world);
    ep_scripting_destroy(scripting);
    insist_on_health(world);
    ep_world_destroy(world);
    return hash;
}

static bool run(ep_reader input)
{
    ep_error error;
    char *source = text_of(input);
    ep_command command = {.method = EP_SCRIPT_SET, .params.script = {.source = source}};
    find_modules(source);
    bool is_accepted = ep_check_script(&command.params.script, &error);
    if (is_accepted) {
        INSIST(hash_after(&command) == hash_after(&command), "two runs of one script differ");
    } else {
        insist_on_explanation(&error);
    }
    free(source);
    return is_accepted;
}

static void sow(seed_taker *take, void *context)
{
    static const char *const SEEDS[] = {
        "on('start', function() call('timer.set', {name = 't', after = 0.02, every = 0.02, data = {1, null}}) end)\n"
        "on('timer', function(e) call('data.set', {key = e.name .. e.seq, value = {math.random(9) ^ 0.3, e}}) end)",
        "on('start', function() for _, e in pairs(call('entity.list').entities) do\n"
        "  print(try_call('entity.push', {entity = e.id, impulse = {1, math.sin(e.mass), 0}})) end end)",
        "--[==[ require 'a' ]==] local t = {('a(b)c 12'):match('^(%a)%b()[^%d]-(%d+)$')} table.sort(t)\n"
        "for w in ('%5.2f %q'):format(1, 'x'):gsub('%f[%w].', '%0%0'):gmatch('()%S*') do table.insert(t, 1, w) end",
        "on('custom', function() call('event.emit', {name = 'a'}) end) on('script_failed', error)\n"
        "on('start', function() pcall(require, 'm') call('event.emit', {name = utf8.char(955)}) end)",
    };
    for (size_t i = 0; i < EP_COUNT(SEEDS); i++) {
        take(context, SEEDS[i], strlen(SEEDS[i]));
    }
}

const fuzz_target script_target = {"script", run, sow};
