// What Lua's own code calls that would differ between machines or processes, or go uncounted. The linker's --wrap
// sends it here.
#include "server/script/library.h"

#include <math.h>
#include <string.h>

/// A value as Lua 5.4 lays it out. Its headers do not say.
typedef struct tagged_value {
    double number;
    uint8_t tag;
} tagged_value;

enum {
    FLOAT_TAG = LUA_TNUMBER | 1 << 4
};

_Static_assert(LUA_VERSION_NUM == 504, "these overrides know the insides of Lua 5.4");

// NOLINTBEGIN(clang-diagnostic-reserved-identifier): the linker chooses these names.
double __real_pow(double base, double exponent);
double __wrap_pow(double base, double exponent);
int __real_strcoll(const char *left, const char *right);
int __wrap_strcoll(const char *left, const char *right);
unsigned __wrap_luaS_hash(const char *bytes, size_t size, unsigned seed);
void __real_luaO_tostring(lua_State *lua, tagged_value *value);
void __wrap_luaO_tostring(lua_State *lua, tagged_value *value);
const void *__real_luaT_gettm(void *metatable, int event, void *name);
const void *__wrap_luaT_gettm(void *metatable, int event, void *name);
const void *__real_luaT_gettmbyobj(lua_State *lua, const void *value, int event);
const void *__wrap_luaT_gettmbyobj(lua_State *lua, const void *value, int event);

/// The operator ^, also where the compiler folds it.
double __wrap_pow(double base, double exponent)
{
    return ep_running_sandbox() != NULL ? ep_script_power(base, exponent) : __real_pow(base, exponent);
}

/// The operator < on strings, once for each stretch between their zero bytes.
int __wrap_strcoll(const char *left, const char *right)
{
    ep_sandbox *sandbox = ep_running_sandbox();
    if (sandbox == NULL) {
        return __real_strcoll(left, right);
    }
    ep_spend(sandbox->lua, 1);
    return strcmp(left, right);
}

/// The one call from outside Lua's string module makes the seed of its hash tables, from the clock and some addresses.
unsigned __wrap_luaS_hash(const char *bytes, size_t size, unsigned seed)
{
    (void)bytes, (void)size, (void)seed;
    return 0x9e3779b9U;
}

/// A number becoming text, as for the operator `..`. The sign of a NaN depends on the processor.
void __wrap_luaO_tostring(lua_State *lua, tagged_value *value)
{
    if (value->tag == FLOAT_TAG && isnan(value->number)) {
        value->number = fabs(value->number);
    }
    __real_luaO_tostring(lua, value);
}

/// Finding a table's metamethod. One instruction can follow a chain of 2,000 `__index` or `__newindex` tables.
const void *__wrap_luaT_gettm(void *metatable, int event, void *name)
{
    if (ep_running_sandbox() != NULL) {
        ep_spend(ep_running_sandbox()->lua, 1);
    }
    return __real_luaT_gettm(metatable, event, name);
}

/// The same for any value. A chain of `__call` has no limit, and each link moves all the arguments up by one.
const void *__wrap_luaT_gettmbyobj(lua_State *lua, const void *value, int event)
{
    static const double STEPS_AN_ARGUMENT = 0.125;
    if (ep_running_sandbox() != NULL) {
        ep_spend(lua, 1 + STEPS_AN_ARGUMENT * lua_gettop(lua));
    }
    return __real_luaT_gettmbyobj(lua, value, event);
}
// NOLINTEND(clang-diagnostic-reserved-identifier)
