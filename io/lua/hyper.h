/* What scene files get for four dimensions: `givens` and `tesseract`. */
#pragma once

#include "io/lua/globals.h"

void kiln_lua_open_hyper(lua_State *lua);
