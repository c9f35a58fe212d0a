#include "io/lua/library.h"

#include <lualib.h>
#include <math.h>
#include <string.h>

typedef bool (*ordering)(lua_State *lua); /* whether the value at -2 comes before that at -1 */

static bool key_precedes(lua_State *lua)
{
    const int first = lua_type(lua, -2), second = lua_type(lua, -1);
    if (first != second)
        return first < second;
    if (first == LUA_TSTRING)
        return strcmp(lua_tostring(lua, -2), lua_tostring(lua, -1)) < 0;
    return first == LUA_TBOOLEAN ? lua_toboolean(lua, -1) : lua_compare(lua, -2, -1, LUA_OPLT);
}

/* By the function that was given to table.sort, if any. */
static bool item_precedes(lua_State *lua)
{
    if (lua_isnil(lua, 2))
        return lua_compare(lua, -2, -1, LUA_OPLT);
    lua_pushvalue(lua, 2);
    lua_pushvalue(lua, -3);
    lua_pushvalue(lua, -3);
    lua_call(lua, 2, 1);
    const bool precedes = lua_toboolean(lua, -1);
    lua_pop(lua, 1);
    return precedes;
}

/* A merge sort, since Lua's own takes its pivots from the clock. Both lists are stack indices. */
static void sort_run(lua_State *lua, int list, int spare, lua_Integer first, lua_Integer end,
                     ordering precedes)
{
    if (end - first < 2)
        return;
    const lua_Integer middle = first + (end - first) / 2;
    sort_run(lua, list, spare, first, middle, precedes);
    sort_run(lua, list, spare, middle, end, precedes);
    for (lua_Integer i = first; i < middle; i++) {
        lua_rawgeti(lua, list, i);
        lua_rawseti(lua, spare, i - first + 1);
    }
    for (lua_Integer left = first, right = middle, to = first; left < middle; to++) {
        kiln_lua_spend(lua, 4);
        lua_rawgeti(lua, list, right);
        lua_rawgeti(lua, spare, left - first + 1);
        if (right < end && precedes(lua)) {
            lua_insert(lua, -2);
            right++;
        } else {
            left++;
        }
        lua_rawseti(lua, list, to);
        lua_pop(lua, 1);
    }
}

static void sort_list(lua_State *lua, int list, ordering precedes)
{
    const lua_Integer count = (lua_Integer)lua_rawlen(lua, list);
    kiln_lua_spend(lua, (double)count);
    lua_newtable(lua);
    sort_run(lua, list, lua_gettop(lua), 1, count + 1, precedes);
    lua_pop(lua, 1);
}

static int sort(lua_State *lua)
{
    luaL_checktype(lua, 1, LUA_TTABLE);
    lua_settop(lua, 2);
    sort_list(lua, 1, item_precedes);
    return 0;
}

static bool is_plain(lua_State *lua, int index)
{
    return lua_isstring(lua, index) || lua_isboolean(lua, index) || lua_isnil(lua, index);
}

void kiln_lua_push_keys(lua_State *lua, int table)
{
    table = lua_absindex(lua, table);
    lua_newtable(lua);
    lua_pushnil(lua);
    for (lua_Integer count = 1; lua_next(lua, table); count++) {
        lua_pop(lua, 1);
        if (!is_plain(lua, -1))
            kiln_lua_fail(lua, kiln_lua_line(lua),
                          "a %s as a key has no order; keys are strings or numbers",
                          luaL_typename(lua, -1));
        lua_pushvalue(lua, -1);
        lua_rawseti(lua, -3, count);
    }
    sort_list(lua, lua_gettop(lua), key_precedes);
}

/* Its upvalues are the table, its keys and the number of those that are done. */
static int next_pair(lua_State *lua)
{
    for (lua_Integer i = lua_tointeger(lua, lua_upvalueindex(3)) + 1;; i++) {
        lua_pushinteger(lua, i);
        lua_replace(lua, lua_upvalueindex(3));
        if (lua_rawgeti(lua, lua_upvalueindex(2), i) == LUA_TNIL)
            return 1;
        lua_pushvalue(lua, -1);
        if (lua_rawget(lua, lua_upvalueindex(1)) != LUA_TNIL)
            return 2;
        lua_pop(lua, 2);
    }
}

static int pairs(lua_State *lua)
{
    luaL_checktype(lua, 1, LUA_TTABLE);
    lua_settop(lua, 1);
    kiln_lua_push_keys(lua, 1);
    lua_pushinteger(lua, 0);
    lua_pushcclosure(lua, next_pair, 3);
    return 1;
}

/* Lua's own gives the address of a table. */
static int to_string(lua_State *lua)
{
    luaL_checkany(lua, 1);
    if (is_plain(lua, 1))
        luaL_tolstring(lua, 1, NULL);
    else
        lua_pushstring(lua, luaL_typename(lua, 1));
    return 1;
}

/* The guards below stand in front of Lua's own function, which is their upvalue. */
static int pass_on(lua_State *lua)
{
    return lua_tocfunction(lua, lua_upvalueindex(1))(lua);
}

static int guard_format(lua_State *lua)
{
    size_t size;
    const char *format = luaL_checklstring(lua, 1, &size);
    luaL_argcheck(lua, strlen(format) == size, 1, "contains zeros");
    for (const char *at = strchr(format, '%'); at; at = *at ? strchr(at + 1, '%') : NULL) {
        at += 1 + strspn(at + 1, "-+ #.0123456789");
        luaL_argcheck(lua, *at != 'p', 1, "%p is not available");
    }
    for (int i = 2; i <= lua_gettop(lua); i++)
        luaL_argexpected(lua, is_plain(lua, i), i, "string or number");
    kiln_lua_spend(lua, (double)size);
    return pass_on(lua);
}

static int guard_rep(lua_State *lua)
{
    const double count = (double)luaL_checkinteger(lua, 2);
    luaL_argcheck(lua, count <= KILN_LUA_STRING_BYTES, 2,
                  "the string is too long; the limit is 64 KiB");
    kiln_lua_spend(lua, fmax(count, 0));
    return pass_on(lua);
}

/* A table with a few well-chosen keys has an enormous length, so the price is paid first. */
static int guard_list(lua_State *lua)
{
    luaL_checktype(lua, 1, LUA_TTABLE);
    kiln_lua_spend(lua, (double)lua_rawlen(lua, 1));
    return pass_on(lua);
}

static int guard_insert(lua_State *lua)
{
    return lua_gettop(lua) > 2 ? guard_list(lua) : pass_on(lua);
}

static int guard_remove(lua_State *lua)
{
    return lua_gettop(lua) > 1 ? guard_list(lua) : pass_on(lua);
}

static int guard_results(lua_State *lua)
{
    const int count = pass_on(lua);
    kiln_lua_spend(lua, count);
    return count;
}

/* With no seed, Lua would take one from the clock. */
static int guard_seed(lua_State *lua)
{
    luaL_checknumber(lua, 1);
    lua_pushvalue(lua, lua_upvalueindex(1));
    lua_insert(lua, 1);
    lua_call(lua, lua_gettop(lua) - 1, 0);
    return 0;
}

/* Leaves in the table at the top only what `kept` lists, between blanks. */
static void keep_only(lua_State *lua, const char *kept)
{
    lua_pushnil(lua);
    while (lua_next(lua, -2)) {
        const bool stays = strstr(kept, lua_pushfstring(lua, " %s ", lua_tostring(lua, -2)));
        lua_pop(lua, 2);
        if (!stays) {
            lua_pushvalue(lua, -1);
            lua_pushnil(lua);
            lua_rawset(lua, -4);
        }
    }
}

static void replace(lua_State *lua, const char *name, lua_CFunction function)
{
    lua_getfield(lua, -1, name);
    lua_pushcclosure(lua, function, 1);
    lua_setfield(lua, -2, name);
}

/* Left out are all that reach the system, catch errors, set metatables or match patterns. */
void kiln_lua_open_library(lua_State *lua)
{
    luaL_requiref(lua, LUA_GNAME, luaopen_base, false);
    keep_only(lua, " assert error ipairs select tonumber type ");
    replace(lua, "pairs", pairs);
    replace(lua, "tostring", to_string);

    luaL_requiref(lua, LUA_STRLIBNAME, luaopen_string, true);
    keep_only(lua, " byte char format len lower rep reverse sub upper ");
    replace(lua, "byte", guard_results);
    replace(lua, "format", guard_format);
    replace(lua, "rep", guard_rep);

    luaL_requiref(lua, LUA_TABLIBNAME, luaopen_table, true);
    keep_only(lua, " concat insert pack remove unpack ");
    replace(lua, "concat", guard_list);
    replace(lua, "insert", guard_insert);
    replace(lua, "remove", guard_remove);
    replace(lua, "sort", sort);
    replace(lua, "unpack", guard_results);

    luaL_requiref(lua, LUA_MATHLIBNAME, luaopen_math, true);
    replace(lua, "randomseed", guard_seed);
    lua_getfield(lua, -1, "randomseed");
    lua_pushinteger(lua, 0);
    lua_call(lua, 1, 0);
    lua_pop(lua, 4);
}
