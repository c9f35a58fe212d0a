#include "io/obj/obj_colors.h"

#include "base/memory.h"
#include "io/export/export.h"
#include "io/files/words.h"

#include <stdlib.h>
#include <string.h>

#define LEAST_BYTE_PEAK 2 /* colours that reach this run to 255; less is an overshoot of 1 */

static bool store(kiln_obj_colors *colors, size_t vertex, const double numbers[4])
{
    if (!colors->numbers) {
        if (!KILN_NEW(colors->lines->ctx, colors->numbers, colors->vertex_count))
            return false;
        for (size_t i = 0; i < colors->vertex_count; i++)
            colors->numbers[i][0] = NAN;
    }
    for (int i = 0; i < 4; i++)
        colors->numbers[vertex][i] = (float)(fabs(numbers[i]) > 1e9 ? 1e9 : numbers[i]);
    return true;
}

bool kiln_obj_colors_take(kiln_obj_colors *colors, size_t vertex, char *rest)
{
    double numbers[4] = {[3] = NAN};
    int count = 0;
    while (count < 4 && !kiln_is_end(*rest) && kiln_take_number(&rest, &numbers[count]))
        count++;
    return count < 3 || store(colors, vertex, numbers);
}

/* ZBrush writes a mask and a colour for each vertex in turn, as MMRRGGBB in hexadecimal. */
static bool take_polypaint(kiln_obj_colors *colors, const char *digits)
{
    enum { DIGITS = 8 };
    size_t count = strspn(digits, "0123456789abcdefABCDEF") / DIGITS;
    for (; count > 0 && colors->polypainted < colors->vertex_count; count--, digits += DIGITS) {
        char word[DIGITS + 1] = "";
        const unsigned long bits = strtoul(memcpy(word, digits, DIGITS), NULL, 16);
        const double numbers[4] = {(bits >> 16 & 255) / 255.0, (bits >> 8 & 255) / 255.0,
                                   (bits & 255) / 255.0, NAN};
        if (!store(colors, colors->polypainted++, numbers))
            return false;
    }
    return true;
}

bool kiln_obj_colors_take_comment(kiln_obj_colors *colors, char *comment)
{
    comment = kiln_skip_blanks(comment);
    colors->hold_light |= strncmp(comment, KILN_EXPORT_MARK, strlen(KILN_EXPORT_MARK)) == 0;
    return !kiln_take_word(&comment, "mrgb") || take_polypaint(colors, kiln_skip_blanks(comment));
}

/* Four numbers are r g b a, unless the first is always 1 and the last is not: then w r g b. */
static bool starts_with_weight(const kiln_obj_colors *colors)
{
    bool last_varies = false;
    for (size_t i = 0; i < colors->vertex_count; i++) {
        const float *numbers = colors->numbers[i];
        if (isnan(numbers[0]))
            continue;
        if (numbers[0] != 1 || isnan(numbers[3]))
            return false;
        last_varies |= numbers[3] != 1;
    }
    return last_varies;
}

static void leave_out(const kiln_obj_colors *colors, kiln_note_level level, const char *cause)
{
    kiln_report(colors->lines->ctx, level, "unused-vertex-colors",
                "%s: the vertex colours are not used, since %s", colors->lines->path, cause);
}

bool kiln_obj_colors_finish(const kiln_obj_colors *colors, kiln_model *model)
{
    kiln_context *ctx = colors->lines->ctx;
    if (!colors->numbers)
        return true;
    const int first = starts_with_weight(colors);
    float least = 0, peak = 0;
    for (size_t i = 0; i < colors->vertex_count; i++)
        for (int k = first; !isnan(colors->numbers[i][0]) && k < first + 3; k++) {
            least = fminf(least, colors->numbers[i][k]);
            peak = fmaxf(peak, colors->numbers[i][k]);
        }
    if (colors->hold_light) {
        leave_out(colors, KILN_NOTE_INFO, "Kiln baked them, and they hold light");
        return true;
    }
    if (least < -0.1f || peak == 0) {
        leave_out(colors, KILN_NOTE_WARNING,
                  least < 0 ? "some are negative, as normals would be" : "all are black");
        return true;
    }
    const float white = peak < LEAST_BYTE_PEAK ? 1 : 255;
    if (peak > white)
        kiln_report(ctx, KILN_NOTE_WARNING, "capped-reflectance",
                    "%s: a vertex colour has %g; it is capped at %g", colors->lines->path, peak,
                    white);
    if (!KILN_NEW(ctx, model->colors, colors->vertex_count))
        return false;
    for (size_t i = 0; i < colors->vertex_count; i++) {
        double rgb[3] = {NAN};
        for (int k = 0; !isnan(colors->numbers[i][0]) && k < 3; k++)
            rgb[k] = kiln_clamp(kiln_srgb_decode(colors->numbers[i][first + k] / white), 0, 1);
        model->colors[i] = kiln_rgb_from(rgb);
    }
    return true;
}
