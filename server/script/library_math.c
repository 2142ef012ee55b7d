// The `math` module, on the simulation's elementary functions, with random numbers that follow from the world.
#include "server/script/library.h"
#include "sim/math/elementary.h"

#include <lualib.h>

static double logarithm(double x)
{
    return x > 0 ? (isinf(x) ? x : ep_log(x)) : x == 0 ? -INFINITY : NAN;
}

/// By squaring, which is exact whenever the result fits a double.
static double whole_power(double base, unsigned exponent)
{
    double result = 1;
    for (; exponent > 0; exponent /= 2) {
        result *= exponent % 2 == 1 ? base : 1;
        base *= base;
    }
    return result;
}

double ep_script_power(double base, double exponent)
{
    static const double MOST_BY_SQUARING = 1100;
    bool is_whole = exponent == floor(exponent);
    if (is_whole && fabs(exponent) <= MOST_BY_SQUARING) {
        double power = whole_power(base, (unsigned)fabs(exponent));
        if (exponent >= 0) {
            return power;
        }
        return isinf(power) ? whole_power(1 / base, (unsigned)-exponent) : 1 / power;
    }
    if (base < 0 && !is_whole && !isinf(base)) {
        return NAN;
    }
    if (exponent == 0.5) {
        return sqrt(fabs(base));
    }
    double size = fabs(base) == 1 ? 1 : ep_exp(exponent * logarithm(fabs(base)));
    return signbit(base) && fabs(fmod(exponent, 2)) == 1 ? -size : size;
}

static int push_result(lua_State *lua, double value)
{
    static const double STEPS = 8;
    ep_spend_on_strings(lua, 1);
    ep_spend(lua, STEPS);
    lua_pushnumber(lua, value);
    return 1;
}

static ep_sincos sincos_of_first(lua_State *lua)
{
    double angle = luaL_checknumber(lua, 1);
    return isfinite(angle) ? ep_sincos_of(angle) : (ep_sincos){.sin = NAN, .cos = NAN};
}

static int math_sin(lua_State *lua)
{
    return push_result(lua, sincos_of_first(lua).sin);
}

static int math_cos(lua_State *lua)
{
    return push_result(lua, sincos_of_first(lua).cos);
}

static int math_tan(lua_State *lua)
{
    ep_sincos both = sincos_of_first(lua);
    return push_result(lua, both.sin / both.cos);
}

static double angle_of(double y, double x)
{
    if (isnan(y) || isnan(x)) {
        return NAN;
    }
    if (isinf(y) || isinf(x)) {
        return ep_atan2(copysign(isinf(y) ? 1 : 0, y), copysign(isinf(x) ? 1 : 0, x));
    }
    return ep_atan2(y, x);
}

static int math_asin(lua_State *lua)
{
    double sine = luaL_checknumber(lua, 1);
    return push_result(lua, angle_of(sine, sqrt((1 - sine) * (1 + sine))));
}

static int math_acos(lua_State *lua)
{
    double cosine = luaL_checknumber(lua, 1);
    return push_result(lua, angle_of(sqrt((1 - cosine) * (1 + cosine)), cosine));
}

static int math_atan(lua_State *lua)
{
    double y = luaL_checknumber(lua, 1);
    return push_result(lua, angle_of(y, luaL_optnumber(lua, 2, 1)));
}

static int math_exp(lua_State *lua)
{
    return push_result(lua, ep_exp(luaL_checknumber(lua, 1)));
}

static int math_log(lua_State *lua)
{
    double x = luaL_checknumber(lua, 1);
    if (lua_isnoneornil(lua, 2)) {
        return push_result(lua, logarithm(x));
    }
    // A power of the base gives a whole number, as scripts that count digits expect.
    double base = luaL_checknumber(lua, 2);
    double ratio = logarithm(x) / logarithm(base);
    double nearest = floor(ratio + 0.5);
    return push_result(lua, ep_script_power(base, nearest) == x ? nearest : ratio);
}

static uint64_t draw(ep_sandbox *sandbox)
{
    if (!sandbox->is_seeded) {
        sandbox->random = (ep_random){.seed = sandbox->seed(sandbox)};
        sandbox->is_seeded = true;
    }
    return ep_random_bits(&sandbox->random);
}

static int math_random(lua_State *lua)
{
    ep_sandbox *sandbox = ep_sandbox_of(lua);
    if (lua_gettop(lua) == 0) {
        return push_result(lua, ep_hash_fraction(draw(sandbox)));
    }
    ep_spend_on_strings(lua, 1);
    int last = lua_gettop(lua) > 1 ? 2 : 1;
    lua_Integer low = last == 2 ? luaL_checkinteger(lua, 1) : 1;
    lua_Integer high = luaL_checkinteger(lua, last);
    luaL_argcheck(lua, low <= high, last, "interval is empty");
    // Drawing again, in place of taking a remainder, keeps every value equally likely.
    uint64_t span = (uint64_t)high - (uint64_t)low;
    uint64_t mask = span > 0 ? UINT64_MAX >> __builtin_clzll(span) : 0;
    uint64_t offset = draw(sandbox) & mask;
    while (offset > span) {
        offset = draw(sandbox) & mask;
    }
    uint64_t drawn = (uint64_t)low + offset;
    lua_pushinteger(lua, (lua_Integer)drawn);
    return 1;
}

/// It holds until the handler returns.
static int math_randomseed(lua_State *lua)
{
    ep_sandbox *sandbox = ep_sandbox_of(lua);
    ep_spend_on_strings(lua, 1);
    sandbox->random = (ep_random){.seed = ep_hash_mix(0, (uint64_t)luaL_checkinteger(lua, 1))};
    sandbox->is_seeded = true;
    return 0;
}

void ep_add_math(lua_State *lua)
{
    static const ep_library_entry ENTRIES[] = {
        {"abs"},
        {"acos", math_acos},
        {"asin", math_asin},
        {"atan", math_atan},
        {"ceil"},
        {"cos", math_cos},
        {"deg"},
        {"exp", math_exp},
        {"floor"},
        {"fmod"},
        {"huge"},
        {"log", math_log},
        {"max"},
        {"maxinteger"},
        {"min"},
        {"mininteger"},
        {"modf"},
        {"pi"},
        {"rad"},
        {"random", math_random},
        {"randomseed", math_randomseed},
        {"sin", math_sin},
        {"sqrt"},
        {"tan", math_tan},
        {"tointeger"},
        {"type"},
        {"ult"},
        {0},
    };
    lua_newtable(lua);
    ep_add_entries(lua, luaopen_math, ENTRIES);
    lua_setfield(lua, -2, "math");
}
