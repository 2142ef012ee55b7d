#include "tests/fuzz/node.h"

#include <string.h>

#include "sim/cluster/outbox.h"
#include "sim/cluster/regions.h"
#include "sim/handoff/node_commands.h"

static void order(ep_world *world, ep_node_command command)
{
    ep_error error;
    ep_arena arena = {0};
    INSIST(ep_world_apply_node_command(world, &command, &(ep_notice){0}, &arena, &error), "%s", error.message);
    ep_arena_free(&arena);
}

ep_world *open_node(const char *name)
{
    bool is_founder = strcmp(name, "terra") == 0;
    ep_world *world = open_busy_world();
    order(world,
          (ep_node_command){EP_NODE_JOIN, name, .cluster = "x", .block = is_founder ? 1 : 2, .is_founder = is_founder});
    order(world, (ep_node_command){EP_NODE_ASSIGN, "terra", .region = EP_HOME_REGION});
    order(world, (ep_node_command){EP_NODE_ASSIGN, "luna", .region = LUNA_REGION});
    return world;
}

static void empty_outbox(ep_world *world, const char *node, letter_taker *take, void *context)
{
    for (uint64_t seq = 1; seq <= ep_ledger_count(world, EP_LEDGER_SENT, node); seq++) {
        take(context, ep_letter_in_outbox(world, node, seq));
    }
}

void write_letters(letter_taker *take, void *context)
{
    static const ep_notice NOTICES[] = {
        {.method = "player.ban", .params = "{\"account\":\"bo\",\"reason\":\"why\"}"},
        {.method = "class.set", .params = "{\"class\":{\"name\":\"tug\",\"mass\":9}}"},
    };
    ep_error error;
    ep_world *world = open_node("terra");
    ep_command event = {.method = EP_EVENT_EMIT,
                        .params.event_emit = {.name = "hail", .data = "[1]", .region = "Luna"}};
    INSIST(ep_world_apply(world, &event, NULL, &error), "%s", error.message);
    order(world, (ep_node_command){EP_NODE_DEPART, "luna"});
    order(world, (ep_node_command){EP_NODE_REFER, "luna", .account = "di"});
    for (size_t i = 0; i < EP_COUNT(NOTICES); i++) {
        order(world, (ep_node_command){EP_NODE_ANNOUNCE, EP_EVERY_NODE, .notice = NOTICES[i]});
    }
    order(world, (ep_node_command){EP_NODE_PASS_REGISTER, "luna"});
    // What stands on the ground or orbits alone goes too, once the other node is the home.
    order(world, (ep_node_command){EP_NODE_ASSIGN, "luna", .region = EP_HOME_REGION});
    order(world, (ep_node_command){EP_NODE_DEPART, "luna"});
    empty_outbox(world, "luna", take, context);
    empty_outbox(world, EP_EVERY_NODE, take, context);
    ep_world_destroy(world);
}
