/* Lists of names for messages. */
#pragma once

#include <stdio.h>
#include <string.h>

/* Appends `name` in quotes to the text `list`, after a comma unless it is the first. A long name is
 * cut short, and so is a list that outgrows its `size`. */
static inline void kiln_list_name(char *list, size_t size, const char *name)
{
    const size_t used = strlen(list);
    snprintf(list + used, size - used, "%s\"%.100s\"", used ? ", " : "", name);
}
