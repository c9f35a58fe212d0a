/* The types of options' values, each with the type of the field that it fills. */
#pragma once

#include "cli/options.h"
#include "kiln/kiln.h"

enum { CLI_MOST_PATHS = 64, CLI_MOST_OVERRIDES = 1024, CLI_MOST_DIMMERS = 64 };

typedef struct {
    size_t count;
    const char *items[CLI_MOST_PATHS];
} cli_path_list;

typedef struct {
    size_t count;
    kiln_material_override items[CLI_MOST_OVERRIDES];
} cli_override_list;

typedef struct {
    size_t count;
    kiln_dimmer items[CLI_MOST_DIMMERS];
} cli_dimmer_list;

extern const cli_type cli_number;    /* double, in the option's range */
extern const cli_type cli_int;       /* int, in the range */
extern const cli_type cli_size;      /* size_t, in the range */
extern const cli_type cli_seed;      /* uint64_t */
extern const cli_type cli_memory;    /* size_t: bytes, from 512M or 1.5G */
extern const cli_type cli_color;     /* double[3], in the range; one number is grey */
extern const cli_type cli_sky;       /* kiln_scene_options: a colour, the gradient or a file */
extern const cli_type cli_point;     /* double[3] */
extern const cli_type cli_direction; /* double[3], not zero */
extern const cli_type cli_choice;    /* an enum: the index among the option's choices */
extern const cli_type cli_either;    /* bool: whether it is the second of two choices */
extern const cli_type cli_path;      /* const char * */
extern const cli_type cli_paths;     /* cli_path_list; the option may repeat */
extern const cli_type cli_overrides; /* cli_override_list; the option may repeat */
extern const cli_type cli_dimmers;   /* cli_dimmer_list, in the range; the option may repeat */

/* Whether the path ends, in any case, in one of `extensions`, which have blanks between them. */
bool cli_has_extension(const char *path, const char *extensions);

/* Reads up to `most` finite numbers with commas between them. Returns how many, or 0 if `text`
 * holds anything else. */
int cli_read_numbers(const char *text, double *numbers, int most);
