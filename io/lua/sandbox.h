/* Runs a scene file with no access to the system, and with caps on its time and memory.
 *
 * Everything in this folder that takes a lua_State runs under kiln_lua_run, and fails by jumping
 * back to it. So whatever it allocates must already have an owner. */
#pragma once

#include "base/context.h"

#include <lauxlib.h>
#include <lua.h>

enum {
    KILN_LUA_FILE_BYTES = 16 << 20,
    KILN_LUA_MEMORY = 128 << 20,
    KILN_LUA_STRING_BYTES = 64 << 10, /* so that no single step on strings takes long */
    KILN_LUA_STEPS = 100000000,
    KILN_LUA_SECONDS = 2, /* of processor time, for steps that are slower than most */
};

typedef struct {
    kiln_context *ctx;
    const char *path;
    double time;                  /* the file's `t` */
    void (*open)(lua_State *lua); /* defines the names that the file sees */
    bool uses_time;
    const char *text; /* the file, for as long as it runs */
    size_t size, parsed;
    size_t memory;
    const char *refusal; /* why the allocator has stopped */
    double steps, next_look, deadline;
} kiln_sandbox;

/* Runs the file, and then `harvest`, with `user` as its one argument. Set the first four fields.
 */
bool kiln_lua_run(kiln_sandbox *sandbox, lua_CFunction harvest, void *user);

static inline kiln_sandbox *kiln_lua_sandbox(lua_State *lua)
{
    return *(kiln_sandbox **)lua_getextraspace(lua);
}

/* Charges for work that is done outside Lua's own instructions. */
void kiln_lua_spend(lua_State *lua, double steps);

/* The line that is running, or 0. */
int kiln_lua_line(lua_State *lua);

/* Ends the run with FILE:LINE and the cause. */
_Noreturn void kiln_lua_fail(lua_State *lua, int line, const char *format, ...) KILN_PRINTF(3);

/* Ends the run if a call that reports to the context has failed. */
void kiln_lua_need(lua_State *lua, bool succeeded);
