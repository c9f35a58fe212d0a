/* The fields that place an item: scale first, then rotate, then axes, then the two shifts. */
#include "io/lua/items.h"
#include "mesh/model.h"

static kiln_transform scaling(const kiln_item *item)
{
    lua_State *lua = item->reader->lua;
    double factors[KILN_AXES] = {1, 1, 1, 1};
    if (kiln_field_push(item, "scale")) {
        if (lua_istable(lua, -1)) {
            kiln_take_point(item, "scale", factors);
            factors[3] += item->reader->description->dimensions == 3;
        } else {
            lua_pop(lua, 1);
            kiln_field_number(item, "scale", -KILN_MAX_COORDINATE, KILN_MAX_COORDINATE, factors);
            factors[1] = factors[2] = factors[3] = factors[0];
        }
    }
    kiln_transform transform = {0};
    for (int i = 0; i < KILN_AXES; i++)
        transform.axes[i][i] = factors[i];
    return transform;
}

/* Rodrigues: v cos + (n x v) sin + n (n . v) (1 - cos). Quarter turns come out exact. */
static void turn(kiln_transform *transform, kiln_vec3 axis, double degrees)
{
    const double angle = fmod(degrees, 360) * KILN_PI / 180;
    const bool square = fmod(degrees, 90) == 0;
    const double cosine = square ? round(cos(angle)) : cos(angle);
    const double sine = square ? round(sin(angle)) : sin(angle);
    for (int i = 0; i < 3; i++) {
        const kiln_vec3 v = kiln_vec3_from(transform->axes[i]);
        const kiln_vec3 turned =
            kiln_add_scaled(kiln_add_scaled(kiln_scale(v, cosine), kiln_cross(axis, v), sine), axis,
                            kiln_dot(axis, v) * (1 - cosine));
        kiln_vec3_store(turned, transform->axes[i]);
    }
}

static void rotate(const kiln_item *item, kiln_transform *transform)
{
    lua_State *lua = item->reader->lua;
    if (!kiln_field_push(item, "rotate"))
        return;
    const lua_Unsigned count = lua_istable(lua, -1) ? lua_rawlen(lua, -1) : 0;
    double values[KILN_AXES] = {0}, degrees = 0;
    if (count == 3) {
        kiln_take_point(item, "rotate", values);
        for (int i = 0; i < 3; i++)
            turn(transform, (kiln_vec3){i == 0, i == 1, i == 2}, values[i]);
        return;
    }
    if (count != 2)
        kiln_field_refuse(item, "rotate", "{x, y, z} in degrees, or {axis, degrees}");
    const kiln_item pair = {item->reader, lua_gettop(lua), item->line,
                            "rotation",   "axis angle ",   2};
    kiln_item_check(&pair);
    kiln_field_point(&pair, "axis", values);
    kiln_field_number(&pair, "angle", -KILN_MAX_COORDINATE, KILN_MAX_COORDINATE, &degrees);
    if (item->reader->description->dimensions == 4)
        kiln_lua_fail(lua, item->line, "a 4-D rotation has no axis; give `axes` instead");
    kiln_item_normalise(&pair, values, "has an axis of no length");
    turn(transform, kiln_vec3_from(values), degrees);
    lua_pop(lua, 1);
}

static kiln_transform frame_of(const kiln_item *item)
{
    lua_State *lua = item->reader->lua;
    kiln_transform frame = kiln_transform_identity();
    double shift[KILN_AXES] = {0};
    kiln_field_point(item, "origin", frame.origin);
    kiln_field_point(item, "translate", shift);
    for (int k = 0; k < KILN_AXES; k++)
        frame.origin[k] += shift[k];
    if (!kiln_field_push(item, "axes"))
        return frame;
    const lua_Unsigned count = lua_istable(lua, -1) ? lua_rawlen(lua, -1) : 0;
    for (lua_Unsigned i = 0; i < count && i < KILN_AXES; i++) {
        lua_rawgeti(lua, -1, (lua_Integer)i + 1);
        kiln_lua_resolve(lua);
        kiln_take_point(item, "axes", frame.axes[i]);
    }
    if (count == 0 || count != (lua_Unsigned)item->reader->description->dimensions)
        kiln_field_refuse(item, "axes", "one row for each axis");
    lua_pop(lua, 1);
    return frame;
}

kiln_transform kiln_read_transform(const kiln_item *item, const kiln_transform *outer)
{
    kiln_transform transform = scaling(item);
    rotate(item, &transform);
    const kiln_transform frame = frame_of(item);
    transform = kiln_transform_compose(&frame, &transform);
    transform = kiln_transform_compose(outer, &transform);
    for (int i = 0; i <= KILN_AXES; i++)
        for (int k = 0; k < KILN_AXES; k++)
            if (!(fabs(i < KILN_AXES ? transform.axes[i][k] : transform.origin[k]) <=
                  KILN_MAX_COORDINATE))
                kiln_lua_fail(item->reader->lua, item->line,
                              "this %s is scaled or moved too far; the limit is %g", item->word,
                              KILN_MAX_COORDINATE);
    if (!item->reader->singular_line && kiln_transform_is_singular(&transform))
        item->reader->singular_line = item->line;
    return transform;
}
