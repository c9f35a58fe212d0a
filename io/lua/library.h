/* The part of Lua's standard library that is bounded in time and gives the same on every run. */
#pragma once

#include "io/lua/sandbox.h"

void kiln_lua_open_library(lua_State *lua);

/* Pushes a list of the table's keys: booleans, then numbers, then strings, each in rising order. */
void kiln_lua_push_keys(lua_State *lua, int table);
