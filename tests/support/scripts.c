#include "tests/support/scripts.h"

#include <string.h>

const char *quoted(const char *lua)
{
    ep_bytes out = {0};
    for (const char *next = printed(keep_json(cJSON_CreateString(lua))); *next != '\0'; next++) {
        ep_put_bytes(&out, *next == '\'' ? "\\u0027" : next, *next == '\'' ? strlen("\\u0027") : 1);
    }
    EP_PUSH(&out, 0);
    return keep(out.items, free);
}

test_world *with_script(test_world *place, const char *lua)
{
    call(place, "script.set", "'name': 'game.lua', 'source': %s", quoted(lua));
    return place;
}

test_world *open_scripted(const char *lua)
{
    return with_script(open_test_world(POINT_MASS), lua);
}

const char *stored(test_world *place, const char *key)
{
    return printed(json_at(call(place, "data.get", "'key': '%s'", key), "value"));
}
