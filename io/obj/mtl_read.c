#include "io/obj/mtl_read.h"

#include "base/memory.h"
#include "io/files/lines.h"
#include "io/files/words.h"

#include <string.h>

#define MAX_SETTING 1e9 /* of a scalar or a map's option */

typedef struct {
    kiln_lines lines;
    kiln_mtl_library *library;
    kiln_mtl_entry *entry; /* NULL within a definition that is passed over */
    bool by_blender, by_cinema_4d;
} mtl_reader;

void kiln_mtl_entry_free(kiln_mtl_entry *entry)
{
    for (int slot = 0; slot < KILN_MTL_MAPS; slot++)
        kiln_free(entry->maps[slot].file);
}

void kiln_mtl_library_free(kiln_mtl_library *library)
{
    for (size_t i = 0; i < library->names.count; i++)
        kiln_mtl_entry_free(&library->entries[i]);
    kiln_free(library->entries);
    kiln_name_set_free(&library->keys);
    kiln_name_set_free(&library->names);
}

/* The folded name, less what may be a comment: "red #warm", but not "Material #25". */
static const char *key_of(const char *name, char key[KILN_FOLDED_SIZE])
{
    if (kiln_name_fold(name, key) != key)
        return name;
    char *hash = strstr(key, " #");
    if (hash && hash[2 + strspn(hash + 2, "0123456789abcdef")] && !kiln_is_digit(hash[2]))
        *hash = '\0';
    return key;
}

bool kiln_mtl_want(kiln_context *ctx, kiln_mtl_library *library, const char *name)
{
    char key[KILN_FOLDED_SIZE];
    uint32_t number;
    return kiln_name_set_add(ctx, &library->keys, key_of(name, key), &number);
}

kiln_mtl_entry *kiln_mtl_find(const kiln_mtl_library *library, const char *name)
{
    char key[KILN_FOLDED_SIZE];
    uint32_t entry = kiln_name_set_find(&library->names, name);
    if (entry == KILN_NONE) {
        const uint32_t number = kiln_name_set_find(&library->keys, key_of(name, key));
        entry = number == KILN_NONE ? KILN_NONE : library->keys.values[number];
    }
    return entry == KILN_NONE ? NULL : &library->entries[entry];
}

static bool start_material(mtl_reader *reader, char *cursor)
{
    const kiln_lines *lines = &reader->lines;
    kiln_mtl_library *library = reader->library;
    const char *name = kiln_take_name(&cursor);
    char key[KILN_FOLDED_SIZE];
    const uint32_t wanted = kiln_name_set_find(&library->keys, key_of(name, key));
    reader->entry = NULL;
    if (wanted == KILN_NONE)
        return true;
    uint32_t number = kiln_name_set_find(&library->names, name);
    if (number != KILN_NONE) {
        kiln_tally_add(&library->repeated,
                       "%s:%zu: material \"%s\" is defined again; the one at %s:%zu is used",
                       lines->path, lines->number, name, library->entries[number].path,
                       library->entries[number].line);
        return true;
    }
    if (!KILN_RESERVE(lines->ctx, library->entries, library->names.count + 1) ||
        !kiln_name_set_add(lines->ctx, &library->names, name, &number))
        return false;
    if (library->keys.values[wanted] == KILN_NONE)
        library->keys.values[wanted] = number;
    reader->entry = &library->entries[number];
    *reader->entry = (kiln_mtl_entry){.name = library->names.texts[number],
                                      .path = lines->path,
                                      .line = lines->number,
                                      .by_blender = reader->by_blender,
                                      .by_cinema_4d = reader->by_cinema_4d};
    return true;
}

/* A value that shapes the light must be right. Any other is skipped with a warning. */
static bool reject(mtl_reader *reader, bool essential, const char *keyword, const char *cause)
{
    const kiln_lines *lines = &reader->lines;
    if (essential)
        return kiln_lines_fail(lines, "%s of material \"%s\": %s", keyword, reader->entry->name,
                               cause);
    kiln_tally_add(&reader->library->skipped, "%s:%zu: %s of material \"%s\" is skipped: %s",
                   lines->path, lines->number, keyword, reader->entry->name, cause);
    return true;
}

static bool reject_number(mtl_reader *reader, bool essential, const char *keyword, char *cursor)
{
    char cause[KILN_CAUSE_SIZE];
    kiln_explain_number(cursor, cause);
    return reject(reader, essential, keyword, cause);
}

/* CIE XYZ to Rec. 709, clipped to the gamut. */
static void convert_xyz(double color[3])
{
    const double x = color[0], y = color[1], z = color[2];
    color[0] = fmax(0, 3.2406 * x - 1.5372 * y - 0.4986 * z);
    color[1] = fmax(0, -0.9689 * x + 1.8758 * y + 0.0415 * z);
    color[2] = fmax(0, 0.0557 * x - 0.2040 * y + 1.0570 * z);
}

static bool store_color(mtl_reader *reader, kiln_mtl_color which, const char *keyword,
                        const double color[3])
{
    const kiln_lines *lines = &reader->lines;
    kiln_mtl_entry *entry = reader->entry;
    const double least = fmin(color[0], fmin(color[1], color[2]));
    const double most = fmax(color[0], fmax(color[1], color[2]));
    if (least < 0 || most > KILN_MAX_RADIANCE) {
        char cause[KILN_CAUSE_SIZE];
        snprintf(cause, sizeof cause, "%g is out of range; a %s lies between 0 and %g",
                 least < 0 ? least : most, which == KILN_KE ? "radiance" : "reflectance",
                 which == KILN_KE ? KILN_MAX_RADIANCE : 1);
        return reject(reader, which == KILN_KD || which == KILN_KE, keyword, cause);
    }
    entry->has_color[which] = true;
    entry->colors[which] = kiln_rgb_from(color);
    if (which == KILN_KE || most <= 1)
        return true;
    entry->colors[which] = kiln_rgb_min(entry->colors[which], kiln_grey(1));
    if (which != KILN_KA)
        kiln_tally_add(&reader->library->capped,
                       "%s:%zu: material \"%s\" has %s %g; it is capped at 1", lines->path,
                       lines->number, entry->name, keyword, most);
    return true;
}

static bool read_color(mtl_reader *reader, kiln_mtl_color which, const char *keyword, char *cursor)
{
    const bool essential = which == KILN_KD || which == KILN_KE;
    if (kiln_take_word(&cursor, "spectral"))
        return reject(reader, false, keyword, "spectral curves are not read; give R G B");
    const bool is_xyz = kiln_take_word(&cursor, "xyz");
    double color[3];
    if (!kiln_take_number(&cursor, &color[0]))
        return reject_number(reader, essential, keyword, cursor);
    color[1] = color[2] = color[0];
    if (!kiln_is_end(*kiln_skip_blanks(cursor)) &&
        (!kiln_take_number(&cursor, &color[1]) || !kiln_take_number(&cursor, &color[2])))
        return reject_number(reader, essential, keyword, cursor);
    if (is_xyz)
        convert_xyz(color);
    return store_color(reader, which, keyword, color);
}

static bool take_setting(char **cursor, float *setting)
{
    double value;
    if (!kiln_take_number(cursor, &value))
        return false;
    *setting = (float)kiln_clamp(value, -MAX_SETTING, MAX_SETTING);
    return true;
}

static bool read_scalar(mtl_reader *reader, kiln_mtl_scalar which, const char *keyword,
                        char *cursor)
{
    const kiln_lines *lines = &reader->lines;
    const bool is_coverage = which == KILN_D || which == KILN_TR;
    float *value = &reader->entry->scalars[which];
    kiln_take_word(&cursor, "-halo");
    if (!take_setting(&cursor, value))
        return reject_number(reader, is_coverage, keyword, cursor);
    reader->entry->has_scalar[which] = true;
    if (is_coverage && (*value < 0 || *value > 1)) {
        kiln_tally_add(&reader->library->capped,
                       "%s:%zu: material \"%s\" has %s %g; it is kept between 0 and 1", lines->path,
                       lines->number, reader->entry->name, keyword, *value);
        *value = *value > 1;
    }
    return true;
}

/* Up to three numbers. The last word of the line is the file, even if it looks like one. */
static void take_vector(char **cursor, kiln_uv *uv)
{
    float unused, *parts[3] = {&uv->u, &uv->v, &unused};
    for (int i = 0; i < 3; i++) {
        char *after = *cursor;
        float value;
        if (!take_setting(&after, &value) || !*kiln_skip_blanks(after))
            return;
        *parts[i] = value;
        *cursor = after;
    }
}

static char *skip_word(char *cursor)
{
    for (cursor = kiln_skip_blanks(cursor); *cursor && !kiln_is_blank(*cursor);)
        cursor++;
    return cursor;
}

static int take_channel(char **cursor)
{
    static const char *const channels[] = {"r", "g", "b", "m"};
    for (int i = 0; i < 4; i++)
        if (kiln_take_word(cursor, channels[i]))
            return i;
    *cursor = skip_word(*cursor);
    return -1;
}

static bool take_option(char **cursor, kiln_mtl_map *map)
{
    static const char *const of_one_word[] = {"-blendu", "-blendv", "-cc",        "-boost",
                                              "-texres", "-type",   "-colorspace"};
    for (size_t i = 0; i < sizeof of_one_word / sizeof *of_one_word; i++)
        if (kiln_take_word(cursor, of_one_word[i])) {
            *cursor = skip_word(*cursor);
            return true;
        }
    kiln_uv unused;
    if (kiln_take_word(cursor, "-s"))
        take_vector(cursor, &map->map.scale);
    else if (kiln_take_word(cursor, "-o"))
        take_vector(cursor, &map->map.offset);
    else if (kiln_take_word(cursor, "-t") || kiln_take_word(cursor, "-mm"))
        take_vector(cursor, &unused);
    else if (kiln_take_word(cursor, "-bm"))
        take_setting(cursor, &map->strength);
    else if (kiln_take_word(cursor, "-imfchan"))
        map->channel = take_channel(cursor);
    else if (kiln_take_word(cursor, "-clamp"))
        map->map.sampler = !kiln_take_word(cursor, "off") && kiln_take_word(cursor, "on")
                               ? KILN_CLAMPED
                               : KILN_REPEATED;
    else
        return false;
    return true;
}

/* Options come before the file's name, which may hold blanks, and sometimes after it. */
static bool read_map(mtl_reader *reader, kiln_mtl_slot slot, char *cursor)
{
    kiln_mtl_map map = {
        .line = reader->lines.number, .map.scale = {1, 1}, .channel = -1, .strength = 1};
    while (take_option(&cursor, &map))
        continue;
    char *file = cursor;
    for (char *end = skip_word(file); *end; end = skip_word(end)) {
        cursor = end;
        if (!take_option(&cursor, &map))
            continue;
        while (take_option(&cursor, &map))
            continue;
        *end = '\0';
        break;
    }
    file = kiln_take_name(&file);
    if (!*file)
        return true;
    map.file = kiln_copy_text(reader->lines.ctx, file);
    kiln_free(reader->entry->maps[slot].file);
    reader->entry->maps[slot] = map;
    return map.file != NULL;
}

static void note_unused_map(const mtl_reader *reader, const char *keyword)
{
    kiln_mtl_library *library = reader->library;
    kiln_tally_add(&library->unused_maps, "%s:%zu: %s of material \"%s\"", reader->lines.path,
                   reader->lines.number, keyword, reader->entry->name);
    char *list = library->unused_keywords;
    const size_t length = strlen(list);
    char item[16];
    snprintf(item, sizeof item, " %s", keyword);
    if (!strstr(list, item))
        snprintf(list + length, sizeof library->unused_keywords - length, "%s%s", length ? "," : "",
                 item);
}

static bool read_property(mtl_reader *reader, char *cursor)
{
    enum { COLOR, SCALAR, MAP, UNUSED_MAP };
    static const struct {
        const char *word, *spelling;
        int kind, which;
    } statements[] = {
        {"kd", "Kd", COLOR, KILN_KD},
        {"ks", "Ks", COLOR, KILN_KS},
        {"ke", "Ke", COLOR, KILN_KE},
        {"ka", "Ka", COLOR, KILN_KA},
        {"tf", "Tf", COLOR, KILN_TF},
        {"kt", "Kt", COLOR, KILN_TF},
        {"d", "d", SCALAR, KILN_D},
        {"tr", "Tr", SCALAR, KILN_TR},
        {"ns", "Ns", SCALAR, KILN_NS},
        {"ni", "Ni", SCALAR, KILN_NI},
        {"pr", "Pr", SCALAR, KILN_PR},
        {"pm", "Pm", SCALAR, KILN_PM},
        {"illum", "illum", SCALAR, KILN_ILLUM},
        {"map_kd", NULL, MAP, KILN_MAP_KD},
        {"map_ke", NULL, MAP, KILN_MAP_KE},
        {"map_d", NULL, MAP, KILN_MAP_D},
        {"map_bump", NULL, MAP, KILN_MAP_BUMP},
        {"bump", NULL, MAP, KILN_MAP_BUMP},
        {"norm", NULL, MAP, KILN_MAP_NORM},
        {"map_kn", NULL, MAP, KILN_MAP_NORM},
        {"map_pr", NULL, MAP, KILN_MAP_PR},
        {"map_pm", NULL, MAP, KILN_MAP_PM},
        {"map_ps", "map_Ps", UNUSED_MAP, 0},
        {"map_ks", "map_Ks", UNUSED_MAP, 0},
        {"map_ns", "map_Ns", UNUSED_MAP, 0},
        {"map_tr", "map_Tr", UNUSED_MAP, 0},
        {"refl", "refl", UNUSED_MAP, 0},
        {"map_refl", "map_refl", UNUSED_MAP, 0},
        {"disp", "disp", UNUSED_MAP, 0},
        {"decal", "decal", UNUSED_MAP, 0},
    };
    for (size_t i = 0; i < sizeof statements / sizeof *statements; i++) {
        if (!kiln_take_word(&cursor, statements[i].word))
            continue;
        const int which = statements[i].which;
        if (statements[i].kind == COLOR)
            return read_color(reader, which, statements[i].spelling, cursor);
        if (statements[i].kind == SCALAR)
            return read_scalar(reader, which, statements[i].spelling, cursor);
        if (statements[i].kind == MAP)
            return read_map(reader, which, cursor);
        if (*kiln_take_name(&cursor))
            note_unused_map(reader, statements[i].spelling);
        break;
    }
    return true;
}

static bool read_statement(mtl_reader *reader)
{
    char *cursor = reader->lines.text;
    if (*cursor == '#') {
        cursor++;
        reader->by_cinema_4d |= strstr(cursor, "CINEMA 4D") || strstr(cursor, "Cinema 4D");
        reader->by_blender |= kiln_take_word(&cursor, "blender") && strstr(cursor, "MTL File");
        return true;
    }
    if (kiln_take_word(&cursor, "newmtl"))
        return start_material(reader, cursor);
    return !reader->entry || read_property(reader, cursor);
}

bool kiln_mtl_read(kiln_context *ctx, const char *path, kiln_mtl_library *library)
{
    mtl_reader reader = {.library = library};
    bool ok = kiln_lines_open(ctx, path, KILN_MAX_MTL_BYTES, &reader.lines);
    while (ok && kiln_lines_next(&reader.lines))
        ok = read_statement(&reader);
    ok = ok && kiln_lines_ended(&reader.lines);
    kiln_lines_close(&reader.lines);
    return ok;
}
