#include "io/lua/hyper.h"

#include "base/transform.h"

enum { CORNERS = 1 << KILN_AXES, STEPS_PER_TESSERACT = 1000 };

static void push_point(lua_State *lua, const double point[KILN_AXES])
{
    lua_createtable(lua, KILN_AXES, 0);
    for (int k = 0; k < KILN_AXES; k++) {
        lua_pushnumber(lua, point[k]);
        lua_rawseti(lua, -2, k + 1);
    }
}

static bool is_axis(lua_State *lua, int index)
{
    return lua_tointeger(lua, index) >= 1 && lua_tointeger(lua, index) <= KILN_AXES;
}

/* givens(i, j, degrees, ...): the axes after each turn in order, from axis i toward axis j. */
static int givens(lua_State *lua)
{
    kiln_transform turned = kiln_transform_identity();
    const int count = lua_gettop(lua);
    kiln_lua_spend(lua, 10.0 * count);
    for (int at = 1; at == 1 || at <= count; at += 3) {
        if (!is_axis(lua, at) || !is_axis(lua, at + 1) || !lua_isnumber(lua, at + 2) ||
            lua_tointeger(lua, at) == lua_tointeger(lua, at + 1))
            kiln_lua_fail(lua, kiln_lua_line(lua),
                          "givens takes two different axes from 1 to 4 and an angle for each turn, "
                          "as in givens(1, 4, 30)");
        const lua_Integer i = lua_tointeger(lua, at) - 1, j = lua_tointeger(lua, at + 1) - 1;
        const double angle = fmod(lua_tonumber(lua, at + 2), 360) * KILN_PI / 180;
        kiln_transform turn = kiln_transform_identity();
        turn.axes[i][i] = turn.axes[j][j] = cos(angle);
        turn.axes[i][j] = sin(angle);
        turn.axes[j][i] = -sin(angle);
        turned = kiln_transform_compose(&turn, &turned);
    }
    lua_createtable(lua, KILN_AXES, 0);
    for (int k = 0; k < KILN_AXES; k++) {
        push_point(lua, turned.axes[k]);
        lua_rawseti(lua, -2, k + 1);
    }
    return 1;
}

/* Removes a length from the table, where it stands by name or in its place. */
static double take_length(lua_State *lua, const char *name, int place, double usual)
{
    const bool named = lua_getfield(lua, 1, name) != LUA_TNIL;
    const bool placed = lua_rawgeti(lua, 1, place) != LUA_TNIL;
    const double length = named || placed ? lua_tonumber(lua, named ? -2 : -1) : usual;
    if ((named && placed) || !(length > 0))
        kiln_lua_fail(lua, kiln_lua_line(lua),
                      "a tesseract takes one %s, a number above 0 that is defined before it", name);
    lua_pop(lua, 2);
    lua_pushnil(lua);
    lua_setfield(lua, 1, name);
    return length;
}

/* Adds to the group a sphere on a corner if `axis` is KILN_AXES, or else the edge from there. The
 * edges' materials, or nil, are second on the stack. */
static void add_part(lua_State *lua, int corner, int axis, double side, double radius)
{
    const bool is_edge = axis < KILN_AXES;
    lua_createtable(lua, 3, 1);
    for (int end = 0; end <= is_edge; end++) {
        double point[KILN_AXES];
        for (int k = 0; k < KILN_AXES; k++)
            point[k] = (corner | end << axis) >> k & 1 ? side / 2 : -side / 2;
        push_point(lua, point);
        lua_rawseti(lua, -2, end + 1);
    }
    lua_pushnumber(lua, is_edge ? radius : 1.6 * radius);
    lua_setfield(lua, -2, "radius");
    if (is_edge && lua_istable(lua, 2)) {
        lua_rawgeti(lua, 2, axis + 1);
        lua_setfield(lua, -2, "material");
    }
    kiln_lua_mark(lua, is_edge ? KILN_TAG_CYLINDER : KILN_TAG_SPHERE);
}

/* tesseract { side, radius }: turns its table into a group of 32 edges and 16 corners. */
static int tesseract(lua_State *lua)
{
    if (lua_gettop(lua) != 1 || !lua_istable(lua, 1) || lua_rawlen(lua, 1) > 2)
        kiln_lua_fail(lua, kiln_lua_line(lua), "write tesseract { side, radius }, in braces");
    kiln_lua_spend(lua, STEPS_PER_TESSERACT);
    const double side = take_length(lua, "side", 1, 2);
    const double radius = take_length(lua, "radius", 2, side / 32);
    if (lua_getfield(lua, 1, "edges") != LUA_TNIL &&
        (!lua_istable(lua, 2) || lua_rawlen(lua, 2) != KILN_AXES))
        kiln_lua_fail(lua, kiln_lua_line(lua),
                      "edges of a tesseract must be a list, defined before it, of four materials");
    lua_pushnil(lua);
    lua_setfield(lua, 1, "edges");
    lua_Integer count = 0;
    for (int corner = 0; corner < CORNERS; corner++)
        for (int axis = 0; axis <= KILN_AXES; axis++)
            if (!(corner >> axis & 1)) {
                add_part(lua, corner, axis, side, radius);
                lua_rawseti(lua, 1, ++count);
            }
    lua_settop(lua, 1);
    kiln_lua_mark(lua, KILN_TAG_GROUP);
    return 1;
}

void kiln_lua_open_hyper(lua_State *lua)
{
    lua_register(lua, "givens", givens);
    lua_register(lua, "tesseract", tesseract);
}
