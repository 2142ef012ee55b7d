#include "server/script/values.h"

#include "sim/base/text.h"

#include <math.h>

/// The registry's key for the metatable that marks a table as a list, even while it is empty.
#define LIST_MARK "list"

static const double STEPS_A_VALUE = 20;
static const double STEPS_A_BYTE = 0.25;

static int make_list(lua_State *lua)
{
    if (lua_isnoneornil(lua, 1)) {
        lua_settop(lua, 0);
        lua_newtable(lua);
    }
    luaL_checktype(lua, 1, LUA_TTABLE);
    lua_settop(lua, 1);
    luaL_setmetatable(lua, LIST_MARK);
    return 1;
}

void ep_add_value_helpers(lua_State *lua)
{
    luaL_newmetatable(lua, LIST_MARK);
    lua_pop(lua, 1);
    lua_pushcfunction(lua, make_list);
    lua_setfield(lua, -2, "list");
    lua_pushlightuserdata(lua, NULL);
    lua_setfield(lua, -2, "null");
}

/// `lua_pushstring` keeps a cache by address, which would make the bytes that a run uses vary.
static void push_text(lua_State *lua, const char *text)
{
    size_t size = strlen(text);
    ep_spend(lua, STEPS_A_BYTE * (double)size);
    lua_pushlstring(lua, text, size);
}

/// A larger whole number stays a float, since Lua's integers wrap around when two of those are multiplied.
static void push_number(lua_State *lua, double value)
{
    static const double LARGEST_INTEGER = 0x1p31;
    if (fabs(value) <= LARGEST_INTEGER && value == floor(value)) {
        lua_pushinteger(lua, (lua_Integer)value);
    } else {
        lua_pushnumber(lua, value);
    }
}

static void push_list(lua_State *lua, const cJSON *json)
{
    lua_createtable(lua, cJSON_GetArraySize(json), 0);
    luaL_setmetatable(lua, LIST_MARK);
    lua_Integer count = 0;
    for (const cJSON *item = json->child; item != NULL; item = item->next) {
        if (cJSON_IsNull(item)) {
            lua_pushlightuserdata(lua, NULL);
        } else {
            ep_push_json(lua, item);
        }
        lua_rawseti(lua, -2, ++count);
    }
}

static void push_object(lua_State *lua, const cJSON *json)
{
    lua_createtable(lua, 0, cJSON_GetArraySize(json));
    for (const cJSON *member = json->child; member != NULL; member = member->next) {
        push_text(lua, member->string);
        ep_push_json(lua, member);
        lua_rawset(lua, -3);
    }
}

void ep_push_json(lua_State *lua, const cJSON *json)
{
    ep_spend(lua, STEPS_A_VALUE);
    luaL_checkstack(lua, 4, NULL);
    switch (json != NULL ? json->type & 0xff : cJSON_NULL) {
    case cJSON_Raw:
        push_number(lua, json->valuedouble);
        break;
    case cJSON_String:
        push_text(lua, json->valuestring);
        break;
    case cJSON_Array:
        push_list(lua, json);
        break;
    case cJSON_Object:
        push_object(lua, json);
        break;
    case cJSON_NULL:
        lua_pushnil(lua);
        break;
    default:
        lua_pushboolean(lua, cJSON_IsTrue(json));
    }
}

/// Where a value goes. Each is put there before anything else can fail, so that an error leaks nothing.
typedef struct place {
    cJSON *parent;
    const char *key;   ///< NULL in an array.
    const char *label; ///< The nearest key, for an error.
    int depth;
} place;

static void refuse_value(lua_State *lua, const place *where, const char *what)
{
    luaL_error(lua, where->label != NULL ? "JSON cannot hold %s, at \"%s\"" : "JSON cannot hold %s", what,
               where->label);
}

static cJSON *put(const place *where, cJSON *json)
{
    if (where->key != NULL) {
        cJSON_AddItemToObject(where->parent, where->key, json);
    } else {
        cJSON_AddItemToArray(where->parent, json);
    }
    return json;
}

static const char *text_at(lua_State *lua, int index, const place *where)
{
    size_t size;
    const char *text = lua_tolstring(lua, index, &size);
    ep_spend(lua, STEPS_A_BYTE * (double)size);
    if (strlen(text) < size || ep_utf8_prefix(text, size) < size) {
        refuse_value(lua, where, "a string that is not UTF-8, or has a zero byte");
    }
    return text;
}

static bool is_marked_as_list(lua_State *lua, int table)
{
    if (!lua_getmetatable(lua, table)) {
        return false;
    }
    luaL_getmetatable(lua, LIST_MARK);
    bool is_marked = lua_rawequal(lua, -1, -2);
    lua_pop(lua, 2);
    return is_marked;
}

/// The length of a table that is a list, or -1 for one that is an object.
static lua_Integer list_length(lua_State *lua, int table, const place *where)
{
    lua_Integer count = 0;
    lua_Integer strings = 0;
    lua_Integer highest = 0;
    for (lua_pushnil(lua); lua_next(lua, table); lua_pop(lua, 1)) {
        lua_Integer index = lua_isinteger(lua, -2) && lua_tointeger(lua, -2) > 0 ? lua_tointeger(lua, -2) : 0;
        count++;
        strings += lua_type(lua, -2) == LUA_TSTRING;
        if (index == 0 || index > highest) {
            highest = index > 0 ? index : LUA_MAXINTEGER;
        }
    }
    ep_spend(lua, (double)count);
    if (count == 0 ? !is_marked_as_list(lua, table) : strings == count) {
        return -1;
    }
    if (highest != count) {
        refuse_value(lua, where, "a table unless its keys are all strings, or are 1, 2, 3 and so on with no gap");
    }
    return count;
}

static cJSON *put_value(lua_State *lua, const place *where);

static cJSON *put_table(lua_State *lua, const place *where)
{
    int table = lua_gettop(lua);
    if (where->depth >= EP_MAX_JSON_DEPTH) {
        refuse_value(lua, where, "tables that nest so deep, or one that holds itself");
    }
    luaL_checkstack(lua, 4, NULL);
    lua_Integer length = list_length(lua, table, where);
    place inner = {.parent = put(where, length >= 0 ? cJSON_CreateArray() : cJSON_CreateObject()),
                   .label = where->label,
                   .depth = where->depth + 1};
    for (lua_Integer i = 1; i <= length; i++) {
        lua_rawgeti(lua, table, i);
        put_value(lua, &inner);
        lua_pop(lua, 1);
    }
    if (length < 0) {
        for (lua_pushnil(lua); lua_next(lua, table); lua_pop(lua, 1)) {
            inner.key = inner.label = text_at(lua, -2, where);
            put_value(lua, &inner);
        }
    }
    return inner.parent;
}

/// For the value on top of the stack.
static cJSON *put_value(lua_State *lua, const place *where)
{
    static const double STEPS_A_FRACTION = 150;
    ep_spend(lua, STEPS_A_VALUE);
    switch (lua_type(lua, -1)) {
    case LUA_TNIL:
    case LUA_TLIGHTUSERDATA:
        return put(where, cJSON_CreateNull());
    case LUA_TBOOLEAN:
        return put(where, cJSON_CreateBool(lua_toboolean(lua, -1)));
    case LUA_TNUMBER:
        if (!isfinite(lua_tonumber(lua, -1))) {
            refuse_value(lua, where, "infinity or NaN");
        }
        ep_spend(lua, lua_isinteger(lua, -1) ? 0 : STEPS_A_FRACTION);
        return put(where, ep_json_number(lua_tonumber(lua, -1)));
    case LUA_TSTRING:
        return put(where, cJSON_CreateString(text_at(lua, -1, where)));
    case LUA_TTABLE:
        return put_table(lua, where);
    default:
        refuse_value(lua, where, "a function");
        return NULL;
    }
}

cJSON *ep_hold_as_json(lua_State *lua, int index, cJSON *holder)
{
    lua_pushvalue(lua, index);
    cJSON *json = put_value(lua, &(place){.parent = holder});
    lua_pop(lua, 1);
    return json;
}
