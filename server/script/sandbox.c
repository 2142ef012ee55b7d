#include "server/script/sandbox.h"

#include "epicycle/limits.h"
#include "sim/base/assert.h"
#include "sim/base/text.h"

#include <inttypes.h>
#include <string.h>

enum {
    INSTRUCTIONS_A_HOOK = 100,
    /// Comparing two strings is one instruction, so each costs a step more for this many bytes of the longest.
    BYTES_COMPARED_A_STEP = 1024,
    STRING_HEADER_BYTES = 32,
    DEEPEST_TRACEBACK = 12,
};

static _Thread_local ep_sandbox *running;

ep_sandbox *ep_running_sandbox(void)
{
    return running;
}

/// Fills in the traceback, and returns the innermost file and line. It allocates nothing in Lua.
static ep_printable trace(lua_State *lua, ep_fault *fault)
{
    ep_printable innermost = {0};
    lua_Debug call;
    for (int level = 0; level < DEEPEST_TRACEBACK && lua_getstack(lua, level, &call); level++) {
        lua_getinfo(lua, "Sln", &call);
        if (call.currentline <= 0) {
            continue;
        }
        if (innermost.text[0] == '\0') {
            innermost = ep_printable_of("%s:%d: ", call.short_src, call.currentline);
        }
        ep_printable function = call.name != NULL       ? ep_printable_of("%s", call.name)
                                : call.linedefined == 0 ? ep_printable_of("the main chunk")
                                                        : ep_printable_of("the function at line %d", call.linedefined);
        size_t length = strlen(fault->traceback);
        ep_format(fault->traceback + length, sizeof fault->traceback - length, "%s%s", length > 0 ? "\n" : "",
                  ep_printable_of("%s:%d: in %s", call.short_src, call.currentline, function.text).text);
    }
    return innermost;
}

/// Whether a message starts as "game.lua:12:" does.
static bool has_place(const char *message)
{
    const char *colon = strchr(message, ':');
    return colon != NULL && ep_is_digit(colon[1]) && colon[1 + strspn(colon + 1, "0123456789")] == ':';
}

static void set_fault(ep_fault *fault, ep_fault_kind kind, const char *place, const char *message)
{
    fault->kind = kind;
    ep_format(fault->message, sizeof fault->message, "%s", ep_printable_of("%s%s", place, message).text);
}

static void describe(lua_State *lua, ep_fault_kind kind, const char *message)
{
    ep_fault *fault = ep_sandbox_of(lua)->fault;
    fault->traceback[0] = '\0';
    ep_printable place = trace(lua, fault);
    set_fault(fault, kind, kind == EP_FAULT_REFUSAL || has_place(message) ? "" : place.text, message);
}

void ep_sandbox_escape(lua_State *lua, ep_fault_kind kind, const char *message)
{
    describe(lua, kind, message);
    longjmp(ep_sandbox_of(lua)->escape, 1);
}

void ep_spend(lua_State *lua, double steps)
{
    ep_sandbox *sandbox = ep_sandbox_of(lua);
    if (sandbox->exhausted != NULL) {
        ep_sandbox_escape(lua, EP_FAULT_BUDGET, sandbox->exhausted);
    }
    if (steps > (double)(sandbox->budget - sandbox->steps)) {
        sandbox->steps = sandbox->budget;
        ep_sandbox_escape(lua, EP_FAULT_BUDGET,
                          ep_printable_of("it was stopped at its budget of %" PRId64 " steps", sandbox->budget).text);
    }
    sandbox->steps += steps > 0 ? (int64_t)steps : 0;
}

static void count_instructions(lua_State *lua, lua_Debug *call)
{
    size_t weight = 1 + ep_sandbox_of(lua)->longest_string / BYTES_COMPARED_A_STEP;
    ep_spend(lua, (double)(INSTRUCTIONS_A_HOOK * weight));
    // Passing on `...` is one instruction too, however many values it holds.
    for (int count = 32; lua_getlocal(lua, call, -count) != NULL; count *= 2) {
        lua_pop(lua, 1);
        ep_spend(lua, 4 * count);
    }
}

/// Lua's stack may be on the move during an allocation, so the line is found at the next instruction.
static void note_exhausted(ep_sandbox *sandbox, const char *message)
{
    if (sandbox->exhausted == NULL) {
        sandbox->exhausted = message;
        lua_sethook(sandbox->lua, count_instructions, LUA_MASKCOUNT, 1);
    }
}

#define QUOTE(number) #number
#define TEXT_OF(number) QUOTE(number)

static void *allocate(void *context, void *block, size_t size, size_t new_size)
{
    ep_sandbox *sandbox = context;
    // For a new block, Lua gives the type of the object in place of its size.
    if (block == NULL && size == LUA_TSTRING && new_size > sandbox->longest_string) {
        sandbox->longest_string = new_size;
        if (new_size > (EP_MAX_SCRIPT_STRING_MIB << 20) + STRING_HEADER_BYTES) {
            note_exhausted(sandbox, "a string may be at most " TEXT_OF(EP_MAX_SCRIPT_STRING_MIB) " MiB long");
        }
    }
    void *resized = ep_heap_resize(&sandbox->heap, block, block != NULL ? size : 0, new_size);
    bool is_full = resized == NULL && new_size > 0;
    if (is_full || sandbox->heap.used > (size_t)EP_MAX_SCRIPT_MEMORY_MIB << 20) {
        note_exhausted(sandbox, "it was stopped at its budget of " TEXT_OF(EP_MAX_SCRIPT_MEMORY_MIB) " MiB of memory");
    }
    if (is_full) {
        set_fault(sandbox->fault, EP_FAULT_BUDGET, "", sandbox->exhausted);
        longjmp(sandbox->escape, 1);
    }
    return resized;
}

bool ep_sandbox_init(ep_sandbox *sandbox, ep_fault *fault)
{
    // The room beyond the budget lets the instruction that goes over it finish.
    sandbox->heap = ep_heap_create((size_t)EP_MAX_SCRIPT_MEMORY_MIB << 22);
    if (sandbox->heap.base == NULL) {
        *fault =
            (ep_fault){.kind = EP_FAULT_BUDGET,
                       .message = "a script needs 5 GiB of address space, which it does not fill; raise ulimit -v"};
        return false;
    }
    sandbox->lua = lua_newstate(allocate, sandbox);
    *(ep_sandbox **)lua_getextraspace(sandbox->lua) = sandbox;
    lua_gc(sandbox->lua, LUA_GCSTOP);
    return true;
}

void ep_sandbox_free(ep_sandbox *sandbox)
{
    // All that the state owns is in the heap. Closing it would only run a script's finalisers, with no budget.
    ep_heap_destroy(&sandbox->heap);
}

void ep_sandbox_freeze(ep_sandbox *sandbox)
{
    ep_heap_take_image(&sandbox->heap);
    sandbox->longest_in_image = sandbox->longest_string;
}

static int handle_error(lua_State *lua)
{
    describe(lua, EP_FAULT_ERROR, lua_isstring(lua, 1) ? lua_tostring(lua, 1) : "an error was raised with no text");
    return 1;
}

static void run_protected(ep_sandbox *sandbox, lua_CFunction body)
{
    lua_State *lua = sandbox->lua;
    lua_sethook(lua, count_instructions, LUA_MASKCOUNT, INSTRUCTIONS_A_HOOK);
    lua_pushcfunction(lua, handle_error);
    lua_pushcfunction(lua, body);
    if (lua_pcall(lua, 0, 0, 1) == LUA_OK) {
        sandbox->fault->kind = EP_FAULT_NONE;
    } else if (sandbox->fault->kind == EP_FAULT_NONE) {
        set_fault(sandbox->fault, EP_FAULT_ERROR, "", "its calls nest too deep");
    }
    if (sandbox->exhausted != NULL) {
        set_fault(sandbox->fault, EP_FAULT_BUDGET, "", sandbox->exhausted);
    }
    lua_settop(lua, 0);
}

bool ep_sandbox_run(ep_sandbox *sandbox, lua_CFunction body, int64_t budget, ep_fault *fault)
{
    if (ep_sandbox_is_frozen(sandbox)) {
        ep_heap_restore_image(&sandbox->heap);
        sandbox->longest_string = sandbox->longest_in_image;
    }
    sandbox->steps = 0;
    sandbox->budget = budget;
    sandbox->exhausted = NULL;
    sandbox->is_seeded = false;
    sandbox->fault = fault;
    fault->kind = EP_FAULT_NONE;
    fault->message[0] = fault->traceback[0] = '\0';

    assert(running == NULL);
    running = sandbox;
    if (setjmp(sandbox->escape) == 0) {
        run_protected(sandbox, body);
    }
    running = NULL;
    return fault->kind == EP_FAULT_NONE;
}
