#include "io/lua/fields.h"

#include "base/text.h"
#include "mesh/model.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST_FIELD = 32, LONGEST_TEXT = 1000, STEPS_PER_VALUE = 10 };

static bool is_in_name(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

/* Lua knows only the line on which a constructor starts. A field of it is the next "name =" in the
 * text, or failing that the last one before. */
int kiln_field_line(const kiln_item *item, const char *name)
{
    const char *text = kiln_lua_sandbox(item->reader->lua)->text;
    const size_t length = strnlen(name, LONGEST_FIELD);
    int line = 1, found = 0;
    for (const char *at = text; *at && found < (item->line > 0 ? item->line : 1); at++) {
        line += *at == '\n' || (*at == '\r' && at[1] != '\n');
        if (length > 0 && (at == text || !is_in_name(at[-1])) && strncmp(at, name, length) == 0 &&
            at[length + strspn(at + length, " \t")] == '=')
            found = line;
    }
    return found ? found : item->line;
}

/* The field's place among the item's, counted from 1; 0 if it has no such field. */
static int place_of(const kiln_item *item, const char *name)
{
    const size_t length = strlen(name);
    int place = 1;
    for (const char *at = item->fields; *at; at = strchr(at, ' ') + 1, place++)
        if (strncmp(at, name, length) == 0 && at + length == strchr(at, ' '))
            return place;
    return 0;
}

static _Noreturn void refuse_field_name(const kiln_item *item, const char *name)
{
    lua_State *lua = item->reader->lua;
    char word[LONGEST_FIELD], best[LONGEST_FIELD] = "";
    size_t least = SIZE_MAX;
    for (const char *at = item->fields; *at; at = strchr(at, ' ') + 1) {
        snprintf(word, sizeof word, "%.*s", (int)strcspn(at, " "), at);
        const size_t distance = kiln_spelling_distance(name, word);
        if (distance < least) {
            least = distance;
            memcpy(best, word, sizeof best);
        }
    }
    const int line = kiln_field_line(item, name);
    if (*best)
        kiln_lua_fail(lua, line, "a %s has no field \"%.80s\"; did you mean \"%s\"?", item->word,
                      name, best);
    kiln_lua_fail(lua, line, "a %s has no field \"%.80s\"; it has %.*s", item->word, name,
                  *item->fields ? (int)strlen(item->fields) - 1 : 4,
                  *item->fields ? item->fields : "none");
}

lua_Integer kiln_item_check(const kiln_item *item)
{
    lua_State *lua = item->reader->lua;
    const char *unknown = NULL; /* the first by spelling, since a table's own order varies */
    lua_Integer last = 0;
    for (lua_pushnil(lua); lua_next(lua, item->index); lua_pop(lua, 1)) {
        kiln_lua_spend(lua, STEPS_PER_VALUE);
        if (lua_type(lua, -2) == LUA_TSTRING) {
            const char *name = lua_tostring(lua, -2);
            if (!place_of(item, name) && (!unknown || strcmp(name, unknown) < 0))
                unknown = name;
        } else if (lua_isinteger(lua, -2) && lua_tointeger(lua, -2) > 0) {
            last = lua_tointeger(lua, -2) > last ? lua_tointeger(lua, -2) : last;
        } else {
            kiln_lua_fail(lua, item->line, "a %s has a key that is not a name or 1, 2, 3 and so on",
                          item->word);
        }
    }
    if (unknown)
        refuse_field_name(item, unknown);
    if (item->ordered != KILN_ANY_COUNT && last > item->ordered)
        kiln_lua_fail(lua, item->line,
                      "a %s has %lld values without a name; it takes %d, and others as in "
                      "`name = value`",
                      item->word, (long long)last, item->ordered);
    return last;
}

bool kiln_field_push(const kiln_item *item, const char *name)
{
    lua_State *lua = item->reader->lua;
    const int place = item->ordered > 0 ? place_of(item, name) : 0;
    lua_pushstring(lua, name);
    const bool named = lua_rawget(lua, item->index) != LUA_TNIL;
    if (place > 0 && place <= item->ordered) {
        if (lua_rawgeti(lua, item->index, place) != LUA_TNIL && named)
            kiln_lua_fail(lua, item->line, "a %s has its %s twice: by name, and as value %d",
                          item->word, name, place);
        lua_remove(lua, named ? -1 : -2);
    }
    if (kiln_lua_resolve(lua) != LUA_TNIL)
        return true;
    lua_pop(lua, 1);
    return false;
}

static const char *describe_top(lua_State *lua)
{
    int line;
    if (lua_type(lua, -1) == LUA_TSTRING)
        return "a string";
    if (!lua_istable(lua, -1))
        return lua_isfunction(lua, -1) ? "a function" : luaL_tolstring(lua, -1, NULL);
    const kiln_tag tag = kiln_lua_tag(lua, -1, &line);
    return tag == KILN_TAG_NONE
               ? lua_pushfstring(lua, "a list of %I", (lua_Integer)lua_rawlen(lua, -1))
               : lua_pushfstring(lua, "a %s", kiln_tag_word(tag));
}

void kiln_field_refuse(const kiln_item *item, const char *name, const char *allowed)
{
    lua_State *lua = item->reader->lua;
    const char *found = describe_top(lua);
    lua_pushstring(lua, name);
    const bool named = lua_rawget(lua, item->index) != LUA_TNIL;
    kiln_lua_fail(lua, named ? kiln_field_line(item, name) : item->line,
                  "%s of a %s: found %s; it must be %s", name, item->word, found, allowed);
}

void kiln_item_require(const kiln_item *item, bool present, const char *form)
{
    if (!present)
        kiln_lua_fail(item->reader->lua, item->line, "a %s lacks a value; write %s { %s }",
                      item->word, item->word, form);
}

static double take_number(const kiln_item *item, const char *name, double low, double high)
{
    lua_State *lua = item->reader->lua;
    const double number = lua_tonumber(lua, -1);
    if (lua_type(lua, -1) != LUA_TNUMBER || !(number >= low && number <= high)) {
        char allowed[80];
        snprintf(allowed, sizeof allowed, "a number from %g to %g", low, high);
        kiln_field_refuse(item, name, allowed);
    }
    lua_pop(lua, 1);
    return number;
}

/* The length of the list at the top; 0 if it is something else, or has other keys too. */
static int list_length(lua_State *lua)
{
    if (!lua_istable(lua, -1))
        return 0;
    lua_Unsigned keys = 0;
    for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1))
        keys++;
    return keys == lua_rawlen(lua, -1) ? (int)keys : 0;
}

static void take_numbers(const kiln_item *item, const char *name, int count, double low,
                         double high, double *numbers)
{
    lua_State *lua = item->reader->lua;
    for (int i = 0; i < count; i++) {
        if (lua_istable(lua, -1))
            lua_rawgeti(lua, -1, i + 1);
        else
            lua_pushvalue(lua, -1);
        kiln_lua_resolve(lua);
        numbers[i] = take_number(item, name, low, high);
    }
    lua_pop(lua, 1);
}

kiln_rgb kiln_take_color(const kiln_item *item, const char *name, double most)
{
    lua_State *lua = item->reader->lua;
    if (lua_type(lua, -1) != LUA_TNUMBER && list_length(lua) != 3)
        kiln_field_refuse(item, name, "a number or {r, g, b}");
    double rgb[3];
    take_numbers(item, name, 3, 0, most, rgb);
    return kiln_rgb_from(rgb);
}

void kiln_take_point(const kiln_item *item, const char *name, double point[KILN_AXES])
{
    lua_State *lua = item->reader->lua;
    kiln_description *description = item->reader->description;
    const int count = list_length(lua);
    if (count != 3 && count != 4)
        kiln_field_refuse(item, name, "{x, y, z}");
    if (description->dimensions == 0) {
        description->dimensions = count;
        description->dimensions_line = item->line;
    }
    if (count != description->dimensions)
        kiln_lua_fail(lua, item->line,
                      "%s of a %s has %d coordinates, but line %d has %d; a scene is all 3-D or "
                      "all 4-D",
                      name, item->word, count, description->dimensions_line,
                      description->dimensions);
    point[3] = 0;
    take_numbers(item, name, count, -KILN_MAX_COORDINATE, KILN_MAX_COORDINATE, point);
}

const char *kiln_take_text(const kiln_item *item, const char *name)
{
    kiln_lua_reader *reader = item->reader;
    size_t size = 0;
    const char *text =
        lua_type(reader->lua, -1) == LUA_TSTRING ? lua_tolstring(reader->lua, -1, &size) : "";
    if (size == 0 || size > LONGEST_TEXT || strlen(text) != size)
        kiln_field_refuse(item, name, "text in quotes, of 1 to 1000 bytes");
    uint32_t number;
    kiln_lua_need(reader->lua, kiln_name_set_add(reader->ctx, &reader->texts, text, &number));
    lua_pop(reader->lua, 1);
    return reader->texts.texts[number];
}

bool kiln_field_number(const kiln_item *item, const char *name, double low, double high,
                       double *number)
{
    if (!kiln_field_push(item, name))
        return false;
    *number = take_number(item, name, low, high);
    return true;
}

bool kiln_field_flag(const kiln_item *item, const char *name, bool *flag)
{
    lua_State *lua = item->reader->lua;
    if (!kiln_field_push(item, name))
        return false;
    if (!lua_isboolean(lua, -1))
        kiln_field_refuse(item, name, "true or false");
    *flag = lua_toboolean(lua, -1);
    lua_pop(lua, 1);
    return true;
}

bool kiln_field_color(const kiln_item *item, const char *name, double most, kiln_rgb *color)
{
    if (!kiln_field_push(item, name))
        return false;
    *color = kiln_take_color(item, name, most);
    return true;
}

bool kiln_field_pair(const kiln_item *item, const char *name, double pair[2])
{
    lua_State *lua = item->reader->lua;
    if (!kiln_field_push(item, name))
        return false;
    if (lua_type(lua, -1) != LUA_TNUMBER && list_length(lua) != 2)
        kiln_field_refuse(item, name, "a number or a list of two");
    take_numbers(item, name, 2, KILN_MIN_DIAGONAL, KILN_MAX_COORDINATE, pair);
    return true;
}

bool kiln_field_point(const kiln_item *item, const char *name, double point[KILN_AXES])
{
    if (!kiln_field_push(item, name))
        return false;
    kiln_take_point(item, name, point);
    return true;
}

bool kiln_field_text(const kiln_item *item, const char *name, const char **text)
{
    if (!kiln_field_push(item, name))
        return false;
    *text = kiln_take_text(item, name);
    return true;
}

const char *kiln_item_name(const kiln_item *item)
{
    const char *name = NULL;
    if (kiln_field_text(item, "name", &name) ||
        !(name = kiln_lua_variable(item->reader->lua, item->index)))
        return name;
    lua_pushstring(item->reader->lua, name);
    return kiln_take_text(item, "name");
}

void kiln_item_normalise(const kiln_item *item, double vector[KILN_AXES], const char *cause)
{
    const double length = hypot(hypot(vector[0], vector[1]), hypot(vector[2], vector[3]));
    if (!(length > 0 && isfinite(length)))
        kiln_lua_fail(item->reader->lua, item->line, "a %s %s", item->word, cause);
    for (int k = 0; k < KILN_AXES; k++)
        vector[k] /= length;
}
