#include "io/view3d/vs3.h"

#include "base/memory.h"
#include "base/tally.h"
#include "io/files/words.h"
#include "io/view3d/vs3_fields.h"

#include <string.h>

static const size_t most_bytes = (size_t)256 << 20;

typedef struct {
    kiln_context *ctx;
    kiln_vs3_fields fields;
    kiln_vs3 *model;
    bool is_format_3a;
    size_t vertex_count;
    kiln_vec3 *vertices;
    kiln_tally ignored, emittances;
} reader;

void kiln_vs3_free(kiln_vs3 *model)
{
    for (size_t i = 0; i < model->surface_count; i++)
        kiln_free(model->surfaces[i].name);
    kiln_free(model->surfaces);
    *model = (kiln_vs3){0};
}

static char capital(char c)
{
    return c >= 'a' && c <= 'z' ? (char)(c - 'a' + 'A') : c;
}

static bool is_word(char *word, const char *expected)
{
    return kiln_take_word(&word, expected);
}

static bool read_switch(reader *r, const char *name, bool *is_on)
{
    size_t value = 0;
    const bool ok = kiln_vs3_whole(&r->fields, name, 0, 1, &value);
    *is_on = value == 1;
    return ok;
}

static bool read_control(reader *r, char *name)
{
    /* These steer View3D's own integration and its log. */
    static const char *const idle[] = {"maxu", "maxo", "mino", "maxv", "prjd", "list", NULL};
    const kiln_lines *lines = &r->fields.lines;
    if (is_word(name, "encl"))
        return read_switch(r, "encl", &r->model->enclosure);
    if (is_word(name, "emit"))
        return read_switch(r, "emit", &r->model->total_exchange);
    double value;
    if (!kiln_vs3_number(&r->fields, "the value of a control", &value))
        return false;
    if (is_word(name, "eps")) {
        r->model->tolerance = value;
        return (value > 0 && value < 1) ||
               kiln_lines_fail(lines, "eps is %g; a tolerance such as 1e-4 is expected", value);
    }
    for (const char *const *known = idle; *known; known++)
        if (is_word(name, *known))
            return true;
    if (!is_word(name, "out") && !is_word(name, "row") && !is_word(name, "col"))
        kiln_tally_add(&r->ignored, "%s:%zu: the control \"%.*s\" is unknown, and was ignored",
                       lines->path, lines->number, kiln_quoted_length(name), name);
    else if (value != 0)
        kiln_tally_add(&r->ignored, "%s:%zu: %s=%g was ignored; all factors are written, as text",
                       lines->path, lines->number, name, value);
    return true;
}

static bool read_controls(reader *r)
{
    for (char *sign = r->fields.cursor; (sign = strchr(sign, '='));)
        *sign = ' ';
    for (char *name; (name = kiln_vs3_word(&r->fields));)
        if (!read_control(r, name))
            return false;
    return true;
}

static bool read_format(reader *r)
{
    char *format = kiln_vs3_word(&r->fields);
    r->is_format_3a = format && is_word(format, "3a");
    return r->is_format_3a || (format && is_word(format, "3")) ||
           kiln_lines_fail(&r->fields.lines, "the format is \"%.8s\"; 3 and 3a are allowed",
                           format ? format : "");
}

static bool read_vertex(reader *r)
{
    size_t number = r->vertex_count + 1;
    double xyz[3];
    return kiln_vs3_whole(&r->fields, "the vertex's number", number, number, &number) &&
           kiln_vs3_coordinates(&r->fields, "a coordinate", false, 3, xyz) &&
           KILN_PUSH(r->ctx, r->vertices, r->vertex_count, kiln_vec3_from(xyz));
}

static bool read_corners(reader *r, kiln_vs3_surface *surface)
{
    if (r->vertex_count == 0)
        return kiln_lines_fail(&r->fields.lines, "a surface before any vertex; V lines come first");
    for (int i = 0; i < 4; i++) {
        size_t vertex;
        if (!kiln_vs3_whole(&r->fields, "a corner's vertex", i < 3, r->vertex_count, &vertex))
            return false;
        if (vertex > 0)
            surface->corners[surface->corner_count++] = r->vertices[vertex - 1];
    }
    return true;
}

static bool read_shape(reader *r, char *shape)
{
    const char *word = kiln_vs3_word(&r->fields);
    *shape = word ? capital(*word) : '?';
    return strchr("RTQ", *shape) ||
           kiln_lines_fail(&r->fields.lines, "the shape is \"%.8s\"; R, T and Q are allowed",
                           word ? word : "");
}

/* Format 3a: an origin, an azimuth and a tilt, and then the corners in that plane. */
static bool read_placed_corners(reader *r, char shape, kiln_vs3_surface *surface)
{
    double place[5], xy[8];
    surface->corner_count = shape == 'T' ? 3 : 4;
    r->fields.cursor += strlen(r->fields.cursor);
    if (!kiln_vs3_coordinates(&r->fields, "the origin, azimuth or tilt", true, 5, place) ||
        !kiln_vs3_coordinates(&r->fields, "a size or corner", true,
                              shape == 'R' ? 2 : 2 * surface->corner_count, xy))
        return false;
    if (shape == 'R')
        memcpy(xy, (const double[]){0, xy[1], 0, 0, xy[0], 0, xy[0], xy[1]}, sizeof xy);
    const double azimuth = place[3] * KILN_PI / 180, tilt = place[4] * KILN_PI / 180;
    const kiln_vec3 x = {-cos(azimuth), sin(azimuth), 0};
    const kiln_vec3 y = {-cos(tilt) * sin(azimuth), -cos(tilt) * cos(azimuth), sin(tilt)};
    for (int i = 0; i < surface->corner_count; i++)
        surface->corners[i] =
            kiln_add_scaled(kiln_add_scaled(kiln_vec3_from(place), x, xy[2 * i]), y, xy[2 * i + 1]);
    return true;
}

static bool read_emittance(reader *r, kiln_vs3_surface *surface)
{
    const kiln_lines *lines = &r->fields.lines;
    double value;
    if (!kiln_vs3_number(&r->fields, "the emittance", &value))
        return false;
    if (value == 0 && r->fields.ended_at_tight_comma)
        return kiln_lines_fail(lines, "the emittance has a decimal comma; write 0.9 for 0,9");
    if (value < 0 || value > 1)
        kiln_tally_add(&r->emittances, "%s:%zu: the emittance %g was limited to 0.001 to 0.999",
                       lines->path, lines->number, value);
    surface->emittance = kiln_clamp(value, 0.001, 0.999);
    return true;
}

/* The fields `base cmb emit name`. */
static bool read_properties(reader *r, kiln_vs3_surface *surface)
{
    size_t base, combined;
    if (!kiln_vs3_whole(&r->fields, "the base surface", 0, KILN_VS3_MOST_SURFACES, &base) ||
        !kiln_vs3_whole(&r->fields, "the earlier surface to combine with", 0,
                        r->model->surface_count - 1, &combined) ||
        !read_emittance(r, surface))
        return false;
    surface->base = base ? (uint32_t)(base - 1) : KILN_NONE;
    surface->combined = combined ? (uint32_t)(combined - 1) : KILN_NONE;
    const char *name = kiln_vs3_word(&r->fields);
    if (!name && !r->fields.lines.terminated)
        return kiln_lines_fail(&r->fields.lines, "the name is missing; the file may be cut short");
    return !name || (surface->name = kiln_copy_text(r->ctx, name)) != NULL;
}

static bool read_surface(reader *r, kiln_vs3_kind kind)
{
    kiln_vs3 *model = r->model;
    size_t number = model->surface_count + 1;
    if (number > KILN_VS3_MOST_SURFACES)
        return kiln_lines_fail(&r->fields.lines, "too many surfaces; a file may list %d",
                               KILN_VS3_MOST_SURFACES);
    if (!kiln_vs3_whole(&r->fields, "the surface's number", number, number, &number) ||
        !KILN_RESERVE(r->ctx, model->surfaces, number))
        return false;
    kiln_vs3_surface *surface = &model->surfaces[model->surface_count++];
    *surface = (kiln_vs3_surface){
        .kind = kind, .base = KILN_NONE, .combined = KILN_NONE, .line = r->fields.lines.number};
    char shape = 0;
    return (r->is_format_3a ? read_shape(r, &shape) : read_corners(r, surface)) &&
           (kind == KILN_VS3_OBSTRUCTION || read_properties(r, surface)) &&
           (!r->is_format_3a || read_placed_corners(r, shape, surface));
}

/* A record is known by the first letter of its first word. */
static bool read_records(reader *r)
{
    const kiln_lines *lines = &r->fields.lines;
    bool ok = true;
    while (ok && kiln_vs3_next_line(&r->fields)) {
        const char *word = kiln_vs3_word(&r->fields);
        const char letter = capital(*word);
        if (letter == 'E' || letter == '*')
            break;
        if (strchr("SMNO", letter))
            ok = read_surface(r, (kiln_vs3_kind)letter);
        else if (letter == 'V')
            ok = read_vertex(r);
        else if (letter == 'C')
            ok = read_controls(r);
        else if (letter == 'F')
            ok = read_format(r);
        else if (letter != 'T' && letter != 'X')
            kiln_tally_add(&r->ignored, "%s:%zu: a line that starts with \"%.*s\" was ignored",
                           lines->path, lines->number, kiln_quoted_length(word), word);
    }
    return ok && kiln_lines_ended(lines) &&
           (r->model->surface_count > 0 ||
            kiln_fail(r->ctx, KILN_ERR_INPUT,
                      "%s:%zu: the data end with no surface; S lines are expected", lines->path,
                      lines->number ? lines->number : 1));
}

/* Why the surface's `base` or `cmb` cannot stand, or NULL. */
static const char *reference_problem(const kiln_vs3 *model, uint32_t index)
{
    const kiln_vs3_surface *surfaces = model->surfaces, *surface = &surfaces[index];
    if (surface->combined != KILN_NONE && surfaces[surface->combined].kind != KILN_VS3_RADIATING &&
        surfaces[surface->combined].kind != KILN_VS3_MASK)
        return "it is combined with a surface that has no row; an S or M surface is allowed";
    const bool needs_base = surface->kind == KILN_VS3_MASK || surface->kind == KILN_VS3_NULL;
    if (surface->base < index && surfaces[surface->base].kind == KILN_VS3_RADIATING)
        return NULL;
    if (needs_base)
        return "an M or N surface needs an earlier S surface as its base";
    if (surface->base == KILN_NONE || (surface->base < model->surface_count &&
                                       surfaces[surface->base].kind == KILN_VS3_OBSTRUCTION))
        return NULL;
    return "its base must be 0, an earlier S surface, or an O surface";
}

static bool check_references(kiln_context *ctx, const char *path, const kiln_vs3 *model)
{
    for (uint32_t i = 0; i < model->surface_count; i++) {
        const char *problem = reference_problem(model, i);
        if (problem)
            return kiln_fail(ctx, KILN_ERR_INPUT, "%s:%zu: surface %u: %s", path,
                             model->surfaces[i].line, i + 1, problem);
    }
    return true;
}

bool kiln_vs3_read(kiln_context *ctx, const char *path, kiln_vs3 *model)
{
    *model = (kiln_vs3){0};
    reader r = {.ctx = ctx, .model = model};
    bool ok = kiln_lines_open(ctx, path, most_bytes, &r.fields.lines);
    r.fields.lines.keeps_backslashes = true;
    ok = ok && read_records(&r) && check_references(ctx, path, model);
    if (ok) {
        kiln_tally_warn(ctx, &r.ignored, "ignored-statement");
        kiln_tally_warn(ctx, &r.emittances, "emittance");
    }
    kiln_free(r.vertices);
    kiln_lines_close(&r.fields.lines);
    return ok;
}
