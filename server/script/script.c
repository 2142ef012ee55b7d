#include "server/script/script.h"

#include "server/script/library.h"
#include "server/script/modules.h"
#include "server/script/values.h"
#include "sim/base/error.h"
#include "sim/base/text.h"

struct ep_script {
    ep_sandbox sandbox; ///< First, so that a Lua state leads here.
    ep_script_host host;
    const ep_script_def *definition; ///< Only while it loads.
    EP_ARRAY(ep_handler) handlers;

    // Of the present run.
    const ep_handler *handler;
    const cJSON *arguments;
    bool wants_result;
    cJSON *held; ///< An array of the trees that are being converted, since a run can be left at any point.
};

static ep_script *script_of(lua_State *lua)
{
    return (ep_script *)ep_sandbox_of(lua);
}

static void release_held(ep_script *script)
{
    while (script->held->child != NULL) {
        cJSON_DeleteItemFromArray(script->held, 0);
    }
}

/// For the arguments (name, function).
static int add_handler(lua_State *lua, int kind)
{
    ep_script *script = script_of(lua);
    ep_handler added = {.kind = kind};
    ep_format(added.name, sizeof added.name, "%s", lua_tostring(lua, 1));
    luaL_checktype(lua, 2, LUA_TFUNCTION);
    if (ep_sandbox_is_frozen(&script->sandbox)) {
        return luaL_error(lua, "a handler cannot add another; register them all as the script loads");
    }
    if (script->handlers.count == EP_MAX_SCRIPT_HANDLERS) {
        return luaL_error(lua, "a script may have at most %d handlers and actions", EP_MAX_SCRIPT_HANDLERS);
    }
    int number = 1;
    EP_EACH (other, &script->handlers) {
        number += other->kind == kind && strcmp(other->name, added.name) == 0;
    }
    if (kind == EP_ON_ACTION && number > 1) {
        return luaL_error(lua, "there is already an action \"%s\"", added.name);
    }
    ep_format(added.label, sizeof added.label, number > 1 ? "%s%s#%d" : "%s%s", kind == EP_ON_ACTION ? "action:" : "",
              added.name, number);
    lua_Debug caller = {.short_src = "script"};
    if (lua_getstack(lua, 1, &caller)) {
        lua_getinfo(lua, "Sl", &caller);
    }
    ep_format(added.place, sizeof added.place, "%s",
              ep_printable_of("%s:%d", caller.short_src, caller.currentline).text);
    lua_settop(lua, 2);
    added.reference = luaL_ref(lua, LUA_REGISTRYINDEX);
    EP_PUSH(&script->handlers, added);
    return 0;
}

static int on(lua_State *lua)
{
    ep_suggestion suggestion = {.word = luaL_checkstring(lua, 1)};
    for (int kind = 0; kind <= EP_ON_START; kind++) {
        const char *name = kind == EP_ON_START ? "start" : ep_event_name((ep_event_kind)kind);
        if (strcmp(name, suggestion.word) == 0) {
            return add_handler(lua, kind);
        }
    }
    ep_spend(lua, 100 * (double)lua_rawlen(lua, 1));
    ep_suggest(&suggestion, "start");
    for (int kind = 0; kind < EP_EVENT_KIND_COUNT; kind++) {
        ep_suggest(&suggestion, ep_event_name((ep_event_kind)kind));
    }
    return luaL_error(lua, "no event \"%s\"%s", suggestion.word,
                      suggestion.hint[0] != '\0' ? suggestion.hint
                                                 : "; one that `event.emit` raises is a \"custom\" with a `name`");
}

static int action(lua_State *lua)
{
    static const char LETTERS[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./";
    size_t size;
    const char *name = luaL_checklstring(lua, 1, &size);
    if (size == 0 || size > EP_MAX_NAME_BYTES || strspn(name, LETTERS) < size) {
        return luaL_error(lua, "an action's name is 1 to %d letters, digits and _ - . /", EP_MAX_NAME_BYTES);
    }
    return add_handler(lua, EP_ON_ACTION);
}

/// For the arguments (method, params). It pushes the result, or else is false.
static bool ask_host(lua_State *lua, ep_error *error)
{
    ep_script *script = script_of(lua);
    const char *method = luaL_checkstring(lua, 1);
    luaL_argexpected(lua, lua_isnoneornil(lua, 2) || lua_istable(lua, 2), 2, "table");
    if (script->handler == NULL) {
        luaL_error(lua, "the world can be reached only from a handler; to set it up, use on(\"start\", ...)");
    }
    ep_spend_on_strings(lua, 1);
    release_held(script);
    cJSON *params = lua_istable(lua, 2) ? ep_hold_as_json(lua, 2, script->held) : NULL;
    double steps = 0;
    cJSON *result = script->host.call(script->host.context, method, params, &steps, error);
    if (result != NULL) {
        cJSON_AddItemToArray(script->held, result);
    }
    ep_spend(lua, steps);
    ep_push_json(lua, result);
    return result != NULL;
}

static int call(lua_State *lua)
{
    ep_error error;
    if (ask_host(lua, &error)) {
        return 1;
    }
    ep_error_locate(&error, lua_tostring(lua, 1));
    return luaL_error(lua, "%s", error.message);
}

static int try_call(lua_State *lua)
{
    ep_error error;
    if (ask_host(lua, &error)) {
        return 1;
    }
    ep_error_locate(&error, "");
    lua_pushlstring(lua, error.message, strlen(error.message));
    lua_pushstring(lua, ep_reason_name(error.reason));
    return 3;
}

static int refuse(lua_State *lua)
{
    const ep_handler *handler = script_of(lua)->handler;
    if (handler == NULL || handler->kind != EP_ON_ACTION) {
        return luaL_error(lua, "only an action can refuse");
    }
    ep_sandbox_escape(lua, EP_FAULT_REFUSAL, luaL_optstring(lua, 1, "it was refused"));
}

static int print(lua_State *lua)
{
    static const double STEPS_A_LINE = 2000;
    ep_spend(lua, STEPS_A_LINE + 50 * lua_gettop(lua));
    ep_printable line = {0};
    for (int i = 1; i <= lua_gettop(lua); i++) {
        line = ep_printable_of("%s%s%.400s", line.text, i > 1 ? " " : "", ep_push_as_text(lua, i));
        lua_pop(lua, 1);
    }
    ep_script_host host = script_of(lua)->host;
    host.print(host.context, line.text);
    return 0;
}

/// The `__newindex` of the globals. Its upvalue is the table that really holds them.
static int assign_global(lua_State *lua)
{
    if (ep_sandbox_is_frozen(ep_sandbox_of(lua))) {
        return luaL_error(lua,
                          "a handler cannot assign the global \"%s\", since a script has no memory of its own; use "
                          "data.set to keep a value, or else declare it `local`",
                          ep_push_as_text(lua, 2));
    }
    lua_rawset(lua, lua_upvalueindex(1));
    return 0;
}

/// Takes the table on top of the stack as the globals. Chunks see it through an empty one, so no assignment is missed.
static void install_globals(lua_State *lua)
{
    int globals = lua_gettop(lua);
    lua_newtable(lua);
    lua_pushvalue(lua, -1);
    lua_setfield(lua, globals, "_G");
    lua_createtable(lua, 0, 2);
    lua_pushvalue(lua, globals);
    lua_setfield(lua, -2, "__index");
    lua_pushvalue(lua, globals);
    lua_pushcclosure(lua, assign_global, 1);
    lua_setfield(lua, -2, "__newindex");
    lua_setmetatable(lua, -2);
    lua_rawseti(lua, LUA_REGISTRYINDEX, LUA_RIDX_GLOBALS);
    lua_pop(lua, 1);
}

static int run_main_chunk(lua_State *lua)
{
    static const luaL_Reg FUNCTIONS[] = {
        {"on", on}, {"action", action}, {"call", call}, {"try_call", try_call}, {"refuse", refuse}, {"print", print},
        {0}};
    const ep_script_def *definition = script_of(lua)->definition;
    ep_push_library(lua);
    ep_add_value_helpers(lua);
    ep_add_modules(lua, definition);
    luaL_setfuncs(lua, FUNCTIONS, 0);
    install_globals(lua);
    ep_run_main_module(lua);
    return 0;
}

static uint64_t seed_of(ep_sandbox *sandbox)
{
    const ep_script *script = (ep_script *)sandbox;
    return script->handler != NULL ? script->host.seed(script->host.context) : 0;
}

ep_script *ep_script_load(const ep_script_def *definition, ep_script_host host, ep_fault *fault)
{
    ep_script *script = EP_NEW(ep_script);
    *script = (ep_script){.sandbox.seed = seed_of, .host = host, .definition = definition, .held = cJSON_CreateArray()};
    if (!ep_sandbox_init(&script->sandbox, fault) ||
        !ep_sandbox_run(&script->sandbox, run_main_chunk, EP_MAX_SCRIPT_START_STEPS, fault)) {
        ep_script_free(script);
        return NULL;
    }
    script->definition = NULL;
    ep_sandbox_freeze(&script->sandbox);
    return script;
}

void ep_script_free(ep_script *script)
{
    if (script != NULL) {
        ep_sandbox_free(&script->sandbox);
        cJSON_Delete(script->held);
        free(script->handlers.items);
        free(script);
    }
}

const ep_handler *ep_script_handlers(const ep_script *script, size_t *count)
{
    *count = script->handlers.count;
    return script->handlers.items;
}

static int run_handler(lua_State *lua)
{
    ep_script *script = script_of(lua);
    lua_rawgeti(lua, LUA_REGISTRYINDEX, script->handler->reference);
    for (const cJSON *argument = script->arguments->child; argument != NULL; argument = argument->next) {
        ep_push_json(lua, argument);
    }
    lua_call(lua, lua_gettop(lua) - 1, 1);
    release_held(script);
    if (script->wants_result && !lua_isnil(lua, -1)) {
        ep_hold_as_json(lua, -1, script->held);
    }
    return 0;
}

bool ep_script_run(ep_script *script, const ep_handler *handler, const cJSON *arguments, cJSON **result,
                   ep_fault *fault)
{
    script->handler = handler;
    script->arguments = arguments;
    script->wants_result = result != NULL;
    int64_t budget = handler->kind == EP_ON_START ? EP_MAX_SCRIPT_START_STEPS : EP_MAX_SCRIPT_STEPS;
    bool is_well = ep_sandbox_run(&script->sandbox, run_handler, budget, fault);
    if (is_well && result != NULL) {
        *result = script->held->child != NULL ? cJSON_DetachItemFromArray(script->held, 0) : cJSON_CreateObject();
    }
    release_held(script);
    return is_well;
}

int64_t ep_script_steps(const ep_script *script)
{
    return script->sandbox.steps;
}

static void print_nothing(void *context, const char *line)
{
    (void)context, (void)line;
}

bool ep_check_script(const ep_script_def *definition, ep_error *error)
{
    ep_fault fault;
    ep_script *script = ep_script_load(definition, (ep_script_host){.print = print_nothing}, &fault);
    bool is_sound = script != NULL || EP_FAIL(error, EP_SCRIPT_FAILED, "", "%s", fault.message);
    ep_script_free(script);
    return is_sound;
}
