#include "io/image/rgbe_read.h"

#include "base/memory.h"
#include "io/files/words.h"

#include <string.h>

enum { LINE_SIZE = 256 };

/* Keeps the start of a long line. */
static bool take_line(kiln_rgbe_file *file, char line[LINE_SIZE])
{
    const uint8_t *end = memchr(file->at, '\n', (size_t)(file->end - file->at));
    if (!end)
        return false;
    const size_t length = end - file->at < LINE_SIZE ? (size_t)(end - file->at) : LINE_SIZE - 1;
    memcpy(line, file->at, length);
    line[length] = '\0';
    file->at = end + 1;
    return true;
}

static bool take_setting(char *line, const char *key, int count, double *values)
{
    if (strncmp(line, key, strlen(key)) != 0)
        return false;
    line += strlen(key);
    for (int i = 0; i < count; i++)
        if (!kiln_take_number(&line, &values[i]))
            return false;
    return true;
}

/* Exposures accumulate. Some programs write zeros for what they do not know. An indented line is
 * the history of an earlier file, and matches no key. */
static void read_setting(char *line, kiln_panorama_header *header)
{
    double values[8];
    const bool is_grey = take_setting(line, "EXPOSURE=", 1, values);
    if (is_grey || take_setting(line, "COLORCORR=", 3, values))
        for (int i = 0; i < 3; i++)
            header->exposure[i] *= values[is_grey ? 0 : i] > 0 ? values[is_grey ? 0 : i] : 1;
    else if (take_setting(line, "PRIMARIES=", 8, values))
        memcpy(header->primaries, values, sizeof values);
}

/* "-Y 2 +X 4" is two rows from the top, each of four pixels from the left. */
static bool read_resolution(char *line, kiln_rgbe_file *file)
{
    static const char *const directions[] = {"+x", "-x", "-y", "+y"};
    int64_t sizes[2] = {0};
    for (int i = 0; i < 2; i++) {
        int way = 0;
        while (way < 4 && !kiln_take_word(&line, directions[way]))
            way++;
        double size;
        if (way == 4 || !kiln_take_number(&line, &size) || size < 1 || size > 1e15)
            return false;
        sizes[way / 2] = (int64_t)size;
        file->is_reversed[way / 2] = way % 2;
        file->is_by_columns = way / 2;
    }
    file->header.data = file->header.display = (kiln_window){0, 0, sizes[0], sizes[1]};
    return sizes[0] > 0 && sizes[1] > 0;
}

bool kiln_rgbe_open(kiln_rgbe_file *file)
{
    static const double xyz[4][2] = {{1, 0}, {0, 1}, {0, 0}, {1.0 / 3, 1.0 / 3}};
    file->header = (kiln_panorama_header){.exposure = {1, 1, 1}};
    char line[LINE_SIZE];
    bool is_xyz = false;
    while (take_line(file, line) && strspn(line, "\r") < strlen(line)) {
        is_xyz |= strncmp(line, "FORMAT=", 7) == 0 && strstr(line, "xyze");
        read_setting(line, &file->header);
    }
    if (is_xyz)
        memcpy(file->header.primaries, xyz, sizeof xyz);
    return take_line(file, line) && read_resolution(line, file);
}

/* Each of the four bytes has its runs apart: a count over 128 repeats one value. */
static bool unpack_planes(kiln_rgbe_file *file, uint8_t (*pixels)[4], size_t length)
{
    for (int plane = 0; plane < 4; plane++)
        for (size_t i = 0; i < length;) {
            if (file->at == file->end)
                return false;
            const bool is_run = *file->at > 128;
            const size_t count = *file->at++ - (is_run ? 128 : 0), stored = is_run ? 1 : count;
            if (count > length - i || stored > (size_t)(file->end - file->at))
                return false;
            for (size_t k = 0; k < count; k++)
                pixels[i++][plane] = file->at[is_run ? 0 : k];
            file->at += stored;
        }
    return true;
}

/* Whole pixels. 1 1 1 n repeats the last n times, and 256 times that for each such just before. */
static bool unpack_pixels(kiln_rgbe_file *file, uint8_t (*pixels)[4], size_t length)
{
    int shift = 0;
    for (size_t i = 0; i < length; file->at += 4) {
        if (file->end - file->at < 4 || shift > 16)
            return false;
        if (i == 0 || memcmp(file->at, "\1\1\1", 3) != 0) {
            memcpy(pixels[i++], file->at, 4);
            shift = 0;
            continue;
        }
        size_t count = (size_t)file->at[3] << shift;
        if (count > length - i)
            return false;
        for (; count > 0; count--, i++)
            memcpy(pixels[i], pixels[i - 1], 4);
        shift += 8;
    }
    return true;
}

static bool unpack_scanline(kiln_rgbe_file *file, uint8_t (*pixels)[4], size_t length)
{
    const uint8_t *mark = file->at;
    if (length < 8 || file->end - mark < 4 || mark[0] != 2 || mark[1] != 2 || mark[2] >= 128)
        return unpack_pixels(file, pixels, length);
    file->at += 4;
    return (size_t)(mark[2] << 8 | mark[3]) == length && unpack_planes(file, pixels, length);
}

bool kiln_rgbe_read(kiln_context *ctx, kiln_rgbe_file *file, kiln_rgb *texels)
{
    const size_t sizes[2] = {(size_t)file->header.data.width, (size_t)file->header.data.height};
    const int along = file->is_by_columns, across = !along;
    float units[256] = {0};
    for (int exponent = 1; exponent < 256; exponent++)
        units[exponent] = ldexpf(1, exponent - 136);
    uint8_t(*pixels)[4];
    bool ok = KILN_NEW(ctx, pixels, sizes[along]);
    for (size_t line = 0; ok && line < sizes[across]; line++) {
        ok = unpack_scanline(file, pixels, sizes[along]) && kiln_still_wanted(ctx);
        size_t at[2];
        at[across] = file->is_reversed[across] ? sizes[across] - 1 - line : line;
        for (size_t i = 0; ok && i < sizes[along]; i++) {
            at[along] = file->is_reversed[along] ? sizes[along] - 1 - i : i;
            texels[at[1] * sizes[0] + at[0]] = kiln_rgb_scale(
                (kiln_rgb){pixels[i][0], pixels[i][1], pixels[i][2]}, units[pixels[i][3]]);
        }
    }
    kiln_free(pixels);
    return ok;
}
