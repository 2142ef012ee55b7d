#include "server/cli/ctl_aliases.h"

#include "sim/base/error.h"
#include "sim/base/memory.h"
#include "sim/base/text.h"

#include <string.h>

static const ep_alias ALIASES[] = {
    {.name = "status", .operands = "", .method = "server.get"},
    {.name = "players", .operands = "", .method = "player.list"},
    {.name = "inspect", .operands = "ENTITY [FRAME]", .method = "entity.get", .keys = {"entity", "frame"}, .least = 1},
    {.name = "teleport",
     .operands = "ENTITY FRAME [X,Y,Z]",
     .method = "entity.teleport",
     .keys = {"entity", "frame", "position"},
     .least = 2},
    {.name = "kick",
     .operands = "ACCOUNT [REASON]",
     .method = "player.kick",
     .keys = {"account", "reason"},
     .least = 1},
    {.name = "ban", .operands = "ACCOUNT [REASON]", .method = "player.ban", .keys = {"account", "reason"}, .least = 1},
    {.name = "unban", .operands = "ACCOUNT", .method = "player.unban", .keys = {"account"}, .least = 1},
    {.name = "pause", .operands = "", .method = "warp.set", .fixed = "{\"rate\": 0}"},
    {.name = "resume", .operands = "", .method = "warp.set", .fixed = "{\"rate\": 1}"},
    {.name = "warp", .operands = "RATE", .method = "warp.set", .keys = {"rate"}, .least = 1},
    {.name = "checkpoint", .operands = "", .method = "save.checkpoint"},
    {.name = "bookmark", .operands = "NAME", .method = "bookmark.add", .keys = {"name"}, .least = 1},
    {.name = "cluster", .operands = "", .method = "cluster.get"},
    {.name = "move", .operands = "REGION NODE", .method = "cluster.move", .keys = {"region", "to"}, .least = 2},
    {.name = "drain", .operands = "NODE [TO]", .method = "cluster.drain", .keys = {"node", "to"}, .least = 1},
    {.name = "events", .operands = "[AFTER]", .method = "event.subscribe", .keys = {"after"}},
};

const char ep_aliases_summary[] =
    "Calls a method of a running server with PARAMS in JSON, and prints the result as JSON. A watch goes on.\n"
    "If PARAMS is -, they are read from the standard input.\n"
    "`epicycle reference methods` lists the methods. These words stand for common calls, and print tables:\n\n"
    "  status | players | inspect ENTITY [FRAME] | events [AFTER]\n"
    "  teleport ENTITY FRAME [X,Y,Z] | teleport ENTITY PARAMS\n"
    "  kick ACCOUNT [REASON] | ban ACCOUNT [REASON] | unban ACCOUNT\n"
    "  pause | resume | warp RATE | checkpoint | bookmark NAME\n"
    "  cluster | move REGION NODE | drain NODE [TO]";

const ep_alias *ep_alias_named(const char *name)
{
    for (size_t i = 0; i < EP_COUNT(ALIASES); i++) {
        if (strcmp(ALIASES[i].name, name) == 0) {
            return &ALIASES[i];
        }
    }
    return NULL;
}

/// What is no number goes as text, for the server to refuse by name.
static cJSON *value_for(const char *key, const char *operand)
{
    char json[256];
    ep_error error;
    bool is_vector = strcmp(key, "position") == 0;
    ep_format(json, sizeof json, is_vector && operand[0] != '[' ? "[%s]" : "%s", operand);
    cJSON *value = is_vector || strcmp(key, "rate") == 0 || strcmp(key, "after") == 0
                       ? ep_json_parse(json, strlen(json), &error)
                       : NULL;
    return value != NULL ? value : ep_json_text(operand);
}

cJSON *ep_alias_params(const ep_alias *alias, const char *const *operands, ep_error *error)
{
    int count = 0;
    while (count < 3 && operands[count] != NULL) {
        count++;
    }
    if (count < alias->least || (count > 0 && alias->keys[count - 1] == NULL)) {
        ep_error_set(error, EP_INVALID_PARAMS, "", "%s takes %s", alias->name,
                     alias->keys[0] != NULL ? alias->operands : "nothing more");
        return NULL;
    }
    const char *start = alias->fixed != NULL ? alias->fixed : "{}";
    start = count == 2 && alias->keys[2] != NULL && operands[1][0] == '{' ? operands[--count] : start;
    cJSON *params = ep_json_parse(start, strlen(start), error);
    for (int i = 0; params != NULL && i < count; i++) {
        ep_json_set(params, alias->keys[i], value_for(alias->keys[i], operands[i]));
    }
    return params;
}
