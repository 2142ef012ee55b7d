// The script that some seeds run, and what must hold of it.
#include <string.h>

#include "tests/simulator/simulator.h"
#include "tests/support/random_commands.h"
#include "tests/support/scripts.h"

#define COUNTED "frame_changed door_opened player_joined player_left teleported"

/// It counts the events of some kinds, and its own timer's. Its other handlers fail, after a change that must not stay.
static const char RULES[] =
    "local function bump(key) call('data.set', {key = key, value = (call('data.get', {key = key}).value or 0) + 1}) "
    "end\n"
    "on('start', function() call('timer.set', {name = 'script beat', after = 0.5, every = 0.5}) end)\n"
    "for kind in ('" COUNTED "'):gmatch('%S+') do on(kind, function() bump('script tally') end) end\n"
    "on('timer', function(event) if event.name == 'script beat' then bump('script tally') end end)\n"
    "on('player_left', function() bump('script tally') error('secret') end)\n"
    "on('custom', function(event) if event.name == 'echo' then\n"
    "  bump('script tally') call('event.emit', {name = 'echo'}) end end)\n"
    "action('gamble', function()\n"
    "  bump('script tally') call('entity.push', {entity = 'hopper', impulse = {0, 0, 0}})\n"
    "  if math.random(2) == 1 then refuse('bad luck') else error('secret') end\n"
    "end)\n"
    "action('shout', function(caller) call('event.emit', {name = 'shout', data = caller.account}) end)\n";

void give_script(test_world *place)
{
    with_script(place, RULES);
}

const char *use_of_script(ep_random *random, bool is_admin)
{
    if (is_admin) {
        return ONE_OF(
            random, "'event.emit', 'params': {'name': 'echo'}",
            text("'script.set', 'params': {'source': %s}", quoted(text("%s -- %d", RULES, (int)random->drawn))));
    }
    return ONE_OF(random, "'action.call', 'params': {'name': 'gamble'}", "'action.call', 'params': {'name': 'shout'}",
                  "'action.call', 'params': {'name': 'shout', 'key': 'once'}", "'script.get'");
}

static long tally_of(const ep_world *world)
{
    ep_data_info entry = {.value = "0"};
    ep_world_get_data(world, "script tally", &entry);
    return strtol(entry.value, NULL, 10);
}

void check_handled(const ep_world *world, const ep_commit *saved)
{
    long counted = 0;
    EP_EACH (event, &saved->events) {
        counted += strstr(" " COUNTED " ", text(" %s ", event->kind)) != NULL ||
                   strstr(event->json, "\"script beat\"") != NULL;
    }
    REQUIRE(tally_of(world) == counted, "%ld events are saved, and the script has counted %ld", counted,
            tally_of(world));
}

void check_fork_goes_on(const simulation *run, int64_t tick)
{
    ep_error error;
    ep_commit recalled = {0};
    ep_world *world = ep_store_branch(run->store, (ep_moment){.tick = tick, .seq = INT64_MAX}, &recalled, &error);
    REQUIRE(world != NULL, "%s", error.message);
    check_handled(world, &recalled);
    ep_commit_clear(&recalled);
    test_world *fork = test_world_around(world);
    long before = tally_of(world);
    run_for(fork, 1);
    EXPECT(tally_of(world) >= before + 2);
}
