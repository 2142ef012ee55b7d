// A Lua state that runs within a budget of steps and bytes. Running out leaves by `longjmp`, past any `pcall`.
#pragma once

#include "server/script/fault.h"
#include "server/script/heap.h"
#include "sim/base/hash.h"

#include <lauxlib.h>
#include <lua.h>
#include <setjmp.h>

typedef struct ep_sandbox {
    lua_State *lua;
    ep_heap heap;
    size_t longest_string, longest_in_image;

    // Of the present run.
    int64_t steps, budget;
    const char *exhausted; ///< What the allocator has run out of, which stops the run at its next instruction.
    ep_fault *fault;
    jmp_buf escape;

    bool is_seeded;
    ep_random random;
    uint64_t (*seed)(struct ep_sandbox *sandbox); ///< Asked when a run first draws a random number.
} ep_sandbox;

/// Fills in a zeroed sandbox, which must then stay where it is. Its state has no library yet.
bool ep_sandbox_init(ep_sandbox *sandbox, ep_fault *fault);
void ep_sandbox_free(ep_sandbox *sandbox);

static inline ep_sandbox *ep_sandbox_of(lua_State *lua)
{
    return *(ep_sandbox **)lua_getextraspace(lua);
}

/// Has every later run start from the state as it is now.
void ep_sandbox_freeze(ep_sandbox *sandbox);

static inline bool ep_sandbox_is_frozen(const ep_sandbox *sandbox)
{
    return sandbox->heap.image != NULL;
}

/// Calls `body`, which may be left at any Lua call, and so must hold nothing that needs freeing. False on a fault.
bool ep_sandbox_run(ep_sandbox *sandbox, lua_CFunction body, int64_t budget, ep_fault *fault);

/// Counts work that is about to be done outside Lua's instructions. It does not return if that is over the budget.
void ep_spend(lua_State *lua, double steps);

/// Ends the run at once.
_Noreturn void ep_sandbox_escape(lua_State *lua, ep_fault_kind kind, const char *message);

/// The sandbox that this thread is running, or NULL.
ep_sandbox *ep_running_sandbox(void);
