/* Reads the fields of a scene file's tables, and refuses what does not belong in them. */
#pragma once

#include "base/name_set.h"
#include "io/lua/globals.h"
#include "scene/description.h"

typedef struct {
    lua_State *lua;
    kiln_context *ctx;
    kiln_description *description;
    kiln_name_set texts;
    int known;         /* the stack index of a table from materials and shapes to their numbers */
    int singular_line; /* of the first transform that flattens */
} kiln_lua_reader;

/* A table on the stack. */
typedef struct {
    kiln_lua_reader *reader;
    int index, line;
    const char *word; /* what messages call it */
    /* Its fields' names, each followed by a blank. The first `ordered` may go without their names,
     * in this order. If `ordered` is KILN_ANY_COUNT, the values without names are a list. */
    const char *fields;
    int ordered;
} kiln_item;

enum { KILN_ANY_COUNT = -1 };

#define KILN_TRANSFORM_FIELDS "origin axes translate rotate scale "

/* Refuses fields that the item does not have. Returns the last index of its list. */
lua_Integer kiln_item_check(const kiln_item *item);

/* The line on which `name =` most likely stands. */
int kiln_field_line(const kiln_item *item, const char *name);

/* Pushes the field's value and returns true, or pushes nothing. */
bool kiln_field_push(const kiln_item *item, const char *name);

/* "FILE:LINE: `name` of a WORD is VALUE; it must be `allowed`", for the value at the top. */
_Noreturn void kiln_field_refuse(const kiln_item *item, const char *name, const char *allowed);

/* Refuses the item unless `present`; `form` shows how it is written. */
void kiln_item_require(const kiln_item *item, bool present, const char *form);

/* These return false, and leave the value alone, if the field is absent. A colour may be one
 * number. A point settles the scene's dimensions, or must agree with them. */
bool kiln_field_number(const kiln_item *item, const char *name, double low, double high,
                       double *number);
bool kiln_field_flag(const kiln_item *item, const char *name, bool *flag);
bool kiln_field_color(const kiln_item *item, const char *name, double most, kiln_rgb *color);
bool kiln_field_pair(const kiln_item *item, const char *name, double pair[2]); /* both positive */
bool kiln_field_point(const kiln_item *item, const char *name, double point[KILN_AXES]);
bool kiln_field_text(const kiln_item *item, const char *name, const char **text);

/* The same for the value at the top, which they pop. */
kiln_rgb kiln_take_color(const kiln_item *item, const char *name, double most);
void kiln_take_point(const kiln_item *item, const char *name, double point[KILN_AXES]);
const char *kiln_take_text(const kiln_item *item, const char *name);

/* Its `name`, or else the variable that holds it, or NULL. */
const char *kiln_item_name(const kiln_item *item);

/* Scales a vector to unit length, and refuses the item with `cause` if it has none. */
void kiln_item_normalise(const kiln_item *item, double vector[KILN_AXES], const char *cause);

/* Adds an item to one of the description's arrays. */
#define KILN_APPEND(reader, array, count, value)                                                   \
    kiln_lua_need((reader)->lua, KILN_PUSH((reader)->ctx, (reader)->description->array,            \
                                           (reader)->description->count, value))
