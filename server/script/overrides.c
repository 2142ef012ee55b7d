// What Lua's own code calls that would differ between machines or processes. The linker's --wrap sends it here.
#include "server/script/library.h"

#include <string.h>

// NOLINTBEGIN(clang-diagnostic-reserved-identifier): the linker chooses these names.
double __real_pow(double base, double exponent);
double __wrap_pow(double base, double exponent);
int __real_strcoll(const char *left, const char *right);
int __wrap_strcoll(const char *left, const char *right);
unsigned __wrap_luaS_hash(const char *bytes, size_t size, unsigned seed);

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
// NOLINTEND(clang-diagnostic-reserved-identifier)
