/* A set of distinct strings, numbered in the order of their arrival. All zeros is an empty set. */
#pragma once

#include "base/hash.h"

typedef struct {
    size_t count;
    char **texts;
    uint32_t *values; /* one per string, for the caller's use; KILN_NONE at first */
    kiln_hash_table numbers;
} kiln_name_set;

void kiln_name_set_free(kiln_name_set *names);

/* The number of `text`, or KILN_NONE. */
uint32_t kiln_name_set_find(const kiln_name_set *names, const char *text);

/* Gives the number of `text`, adding a copy if it is new. */
bool kiln_name_set_add(kiln_context *ctx, kiln_name_set *names, const char *text, uint32_t *number);

/* Adds `wanted`, or else the first free of "wanted.2", "wanted.3" and so on. The value of a name is
 * then the last suffix that it was given. */
bool kiln_name_set_add_unique(kiln_context *ctx, kiln_name_set *names, const char *wanted,
                              uint32_t *number);

/* Hands the strings and their array to the caller, and empties the set. */
char **kiln_name_set_release(kiln_name_set *names, size_t *count);

enum { KILN_FOLDED_SIZE = 2048 };

/* A key shared by spellings that differ only in case, in Unicode normal form, or in the blanks
 * and underscores between words. A name that is too long, or is not UTF-8, is its own key. */
const char *kiln_name_fold(const char *name, char key[KILN_FOLDED_SIZE]);

bool kiln_name_is_utf8(const char *name);
