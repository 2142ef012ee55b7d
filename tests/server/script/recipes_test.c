// The guide's recipes, all in one world.
#include <string.h>

#include "tests/support/fake_host.h"
#include "tests/support/program.h"
#include "tests/support/scripts.h"

static const char *recipes(void)
{
    const char *all = "";
    const char *rest = strstr(read_file(SOURCE_ROOT "/docs/scripts.md"), "## Recipes");
    while ((rest = strstr(rest, "```lua\n")) != NULL) {
        rest += strlen("```lua\n");
        all = text("%s%.*s", all, (int)(strstr(rest, "```") - rest), rest);
    }
    return all;
}

static test_world *open_game(void)
{
    test_world *place = open_test_world(
        "'classes': [{'name': 'yard', 'zones': [{'name': 'repair', 'radius': 500}]}], 'script': {'source': %s}, "
        "'players': {'spawn': {'class': 'shuttle', 'frame': 'Earth', 'orbit': {'altitude': 4e5}}}",
        quoted(recipes()));
    call(place, "player.spawn", "'account': 'ada'");
    call(place, "player.join", "'account': 'ada'");
    return place;
}

Test(script_recipes, a_docking_scores)
{
    test_world *place = open_game();
    SPAWN(place, "'name': 'host', 'class': 'shuttle', 'frame': 'Moon', 'position': [3e6, 0, 0]");
    call(place, "entity.teleport",
         "'entity': '1', 'frame': 'Moon', 'position': [3000008.1, 0, 0], 'rotation_deg': [0, 180, 0]");
    call(place, "hull.dock", "'entity': '1', 'target': 'host'");
    await_event(place, "docked", 10);
    EXPECT_TEXT(stored(place, "score/ada"), "10");
}

Test(script_recipes, a_player_comes_back_five_seconds_after_each_death)
{
    test_world *place = open_game();
    for (int life = 1; life <= 2; life++) {
        call(place, "entity.destroy", "'entity': '%d'", life);
        run_for(place, 4.9);
        EXPECT_EQUAL(ep_world_stats(place->world).entities, 0);
        run_for(place, 0.1);
        EXPECT_TEXT(entity(place, text("%d", life + 1)).owner, "ada");
    }
    EXPECT_EQUAL(count_events(place, "script_failed"), 0);
}

Test(script_recipes, the_shop_sells_until_the_money_runs_out)
{
    fake_host *test = open_fake_host(open_game());
    join(test, 0, EP_ROLE_PLAYER);
    const char *engine = "'name': 'buy', 'params': {'item': 'engine', 'price': -1}";
    EXPECT_EQUAL(number_at(request(test, 0, "action.call", engine), "result.left"), 40);
    EXPECT_TEXT(text_at(request(test, 0, "action.call", engine), "error.message"), "too dear");
    EXPECT_TEXT(verdict_on(test, 0, "action.call", "'name': 'buy'"), "refused");
}

Test(script_recipes, each_wave_is_larger)
{
    test_world *place = open_game();
    run_to(place, 180);
    EXPECT_EQUAL(ep_world_stats(place->world).entities, 1 + 1 + 2 + 3);
    EXPECT_EQUAL(count_events(place, "custom"), 3);
}

Test(script_recipes, a_yard_repairs_a_ship_that_drifts_in)
{
    test_world *place = open_game();
    SPAWN(place, "'class': 'yard', 'frame': 'Moon', 'position': [3e6, 0, 0]");
    call(place, "entity.teleport",
         "'entity': '1', 'frame': 'Moon', 'position': [3e6, 100, 600], 'velocity': [0, 0, -50]");
    EXPECT_TEXT(text_at(await_event(place, "custom", 5), "name"), "repaired");
}

Test(script_recipes, the_first_example_does_what_the_guide_says, .init = enter_sandbox)
{
    const char *block = "awk '/^```/ { if (on) exit; on = /%s/; next } on' " SOURCE_ROOT "/docs/scripts.md";
    output_of("%s > world.json; %s > game.lua", text(block, "json"), text(block, "lua"));
    outcome ran = shell("set -e; %s", output_of(block, "sh"));
    EXPECT_EQUAL(ran.status, 0);
    EXPECT_TEXT(ran.err, "script: hour 1\nscript: hour 2\nscript: hour 3\n");
}
