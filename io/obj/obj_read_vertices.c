/* The first two passes over an OBJ file: counting, and reading `v`, `vt` and `vn`. */
#include "io/obj/obj_reader.h"

#include "base/memory.h"
#include "io/files/words.h"
#include "io/obj/obj_colors.h"

static char lower(char letter)
{
    return (char)(letter | 0x20);
}

kiln_obj_statement kiln_obj_classify(const kiln_lines *lines, char **cursor)
{
    char *text = *cursor = lines->text;
    kiln_obj_statement statement = KILN_OBJ_FACE;
    if (lower(*text) == 'v') {
        const char second = lower(text[1]);
        statement = second == 't'   ? KILN_OBJ_UV
                    : second == 'n' ? KILN_OBJ_NORMAL
                                    : KILN_OBJ_POSITION;
        text += statement != KILN_OBJ_POSITION;
    } else if (lower(*text) != 'f') {
        return KILN_OBJ_OTHER;
    } else if (lower(text[1]) == 'o' && kiln_is_blank(text[2])) {
        text++; /* "face outline", the older spelling */
    }
    text++;
    /* "v,1,2,3" is a vertex, if a malformed one: skipping it would shift every later index. */
    const bool no_break_space = text[0] == '\xc2' && text[1] == '\xa0';
    if ((lower(*text) >= 'a' && lower(*text) <= 'z') || *text == '_' ||
        ((unsigned char)*text >= 0x80 && !no_break_space))
        return KILN_OBJ_OTHER;
    *cursor = text;
    return statement;
}

bool kiln_obj_refuse_change(const kiln_obj_reader *reader)
{
    return kiln_lines_fail(&reader->lines, "the file changed while it was being read; try again");
}

static size_t count_words(const char *text)
{
    size_t count = 0;
    for (bool in_word = false; !kiln_is_end(*text); text++) {
        count += !in_word && !kiln_is_blank(*text);
        in_word = !kiln_is_blank(*text);
    }
    return count;
}

static bool count_face(kiln_obj_reader *reader, const char *text)
{
    const size_t corners = count_words(text);
    if (corners < 3)
        return kiln_lines_fail(&reader->lines,
                               "a face of %zu corner%s%s; it needs at least 3, with blanks between",
                               corners, corners == 1 ? "" : "s",
                               reader->lines.terminated ? "" : " where the file is cut short");
    if (corners > KILN_MAX_CORNERS)
        return kiln_lines_fail(&reader->lines, "a face of %zu corners; the limit is %d", corners,
                               KILN_MAX_CORNERS);
    reader->counts[KILN_OBJ_FACE] += corners - 2;
    return reader->counts[KILN_OBJ_FACE] <= KILN_MAX_TRIANGLES ||
           kiln_lines_fail(&reader->lines, "too many triangles; the limit is %d",
                           KILN_MAX_TRIANGLES);
}

bool kiln_obj_count(kiln_obj_reader *reader)
{
    kiln_lines *lines = &reader->lines;
    while (kiln_lines_next(lines)) {
        char *cursor;
        const kiln_obj_statement statement = kiln_obj_classify(lines, &cursor);
        if (statement == KILN_OBJ_FACE && !count_face(reader, cursor))
            return false;
        if (statement < KILN_OBJ_FACE && ++reader->counts[statement] > KILN_MAX_VERTICES)
            return kiln_lines_fail(lines, "too many vertices; the limit is %d", KILN_MAX_VERTICES);
    }
    if (!kiln_lines_ended(lines))
        return false;
    lines->number += lines->number == 0;
    return reader->counts[KILN_OBJ_FACE] > 0 ||
           kiln_lines_fail(lines, "the file ends with no faces; a scene is a Wavefront OBJ file "
                                  "with `f` statements (export curves and surfaces as polygons)");
}

/* Leaves `cursor` at the first of the `count` words that is not a number within `limit`. */
static bool take_coordinates(char **cursor, int count, double limit, double *values)
{
    for (int i = 0; i < count; i++) {
        char *after = *cursor;
        if (!kiln_take_number(&after, &values[i]) || fabs(values[i]) > limit)
            return false;
        *cursor = after;
    }
    return true;
}

static kiln_vec3 read_position(kiln_obj_reader *reader, char **cursor)
{
    double xyz[3];
    if (take_coordinates(cursor, 3, KILN_MAX_COORDINATE, xyz))
        return kiln_vec3_from(xyz);
    if (reader->malformed_positions++ == 0)
        reader->first_malformed_line = reader->lines.number;
    return (kiln_vec3){NAN, 0, 0};
}

static kiln_uv read_uv(char *cursor)
{
    double u, v = 0;
    const bool ok =
        take_coordinates(&cursor, 1, KILN_MAX_UV, &u) &&
        (kiln_is_end(*kiln_skip_blanks(cursor)) || take_coordinates(&cursor, 1, KILN_MAX_UV, &v));
    return ok ? (kiln_uv){(float)u, (float)v} : (kiln_uv){NAN, 0};
}

static kiln_vec3 read_normal(char *cursor)
{
    double xyz[3];
    const bool ok = take_coordinates(&cursor, 3, 1e100, xyz) &&
                    kiln_length(kiln_vec3_from(xyz)) > 1e-100; /* so that its square is exact */
    return ok ? kiln_unit(kiln_vec3_from(xyz)) : (kiln_vec3){NAN, 0, 0};
}

static bool allocate_model(kiln_obj_reader *reader)
{
    kiln_context *ctx = reader->ctx;
    kiln_model *model = reader->model;
    const size_t *counts = reader->counts;
    const size_t bytes = counts[KILN_OBJ_POSITION] * sizeof *model->positions +
                         counts[KILN_OBJ_UV] * sizeof *model->uvs +
                         counts[KILN_OBJ_NORMAL] * sizeof *model->normals +
                         counts[KILN_OBJ_FACE] * sizeof *model->faces;
    return kiln_memory_expect(ctx, "reading the scene", (double)bytes) &&
           KILN_NEW(ctx, model->positions, counts[KILN_OBJ_POSITION]) &&
           KILN_NEW(ctx, model->uvs, counts[KILN_OBJ_UV]) &&
           KILN_NEW(ctx, model->normals, counts[KILN_OBJ_NORMAL]) &&
           KILN_NEW(ctx, model->faces, counts[KILN_OBJ_FACE]);
}

static bool read_vertices(kiln_obj_reader *reader, kiln_obj_colors *colors)
{
    kiln_model *model = reader->model;
    size_t seen[KILN_OBJ_FACE] = {0};
    for (kiln_lines_rewind(&reader->lines); kiln_lines_next(&reader->lines);) {
        char *cursor;
        const kiln_obj_statement statement = kiln_obj_classify(&reader->lines, &cursor);
        if (statement == KILN_OBJ_OTHER && *cursor == '#' &&
            !kiln_obj_colors_take_comment(colors, cursor + 1))
            return false;
        if (statement >= KILN_OBJ_FACE)
            continue;
        if (seen[statement]++ == reader->counts[statement])
            return kiln_obj_refuse_change(reader);
        if (statement == KILN_OBJ_UV) {
            model->uvs[model->uv_count++] = read_uv(cursor);
        } else if (statement == KILN_OBJ_NORMAL) {
            model->normals[model->normal_count++] = read_normal(cursor);
        } else {
            model->positions[model->position_count] = read_position(reader, &cursor);
            if (!kiln_obj_colors_take(colors, model->position_count++, cursor))
                return false;
        }
    }
    return kiln_lines_ended(&reader->lines);
}

bool kiln_obj_read_vertices(kiln_obj_reader *reader)
{
    kiln_obj_colors colors = {.lines = &reader->lines,
                              .vertex_count = reader->counts[KILN_OBJ_POSITION]};
    const bool ok = allocate_model(reader) && read_vertices(reader, &colors) &&
                    kiln_obj_colors_finish(&colors, reader->model);
    kiln_free(colors.numbers);
    return ok;
}

bool kiln_obj_refuse_position(kiln_obj_reader *reader, size_t position)
{
    kiln_lines *lines = &reader->lines;
    const size_t face_line = lines->number;
    size_t seen = 0;
    for (kiln_lines_rewind(lines); kiln_lines_next(lines);) {
        char *cursor, cause[KILN_CAUSE_SIZE];
        if (kiln_obj_classify(lines, &cursor) != KILN_OBJ_POSITION || seen++ < position)
            continue;
        double xyz[3];
        take_coordinates(&cursor, 3, KILN_MAX_COORDINATE, xyz);
        if (kiln_take_number(&cursor, xyz))
            snprintf(cause, sizeof cause, "a coordinate of %g; the limit is %g either way", xyz[0],
                     KILN_MAX_COORDINATE);
        else
            kiln_explain_number(cursor, cause);
        return kiln_lines_fail(lines, "%s (the face on line %zu uses this vertex)", cause,
                               face_line);
    }
    return kiln_obj_refuse_change(reader);
}

void kiln_obj_clear_malformed(kiln_obj_reader *reader)
{
    kiln_model *model = reader->model;
    for (size_t i = 0; i < model->position_count; i++)
        if (isnan(model->positions[i].x))
            model->positions[i] = model->positions[model->faces[0].position[0]];
    for (size_t i = 0; i < model->uv_count; i++)
        if (isnan(model->uvs[i].u))
            model->uvs[i].u = 0;
    for (size_t i = 0; i < model->normal_count; i++)
        if (isnan(model->normals[i].x))
            model->normals[i].x = 1;
    if (reader->malformed_positions > 0)
        kiln_report(reader->ctx, KILN_NOTE_WARNING, "malformed-vertex",
                    "%s:%zu: a vertex is malformed or cut short (%zu in all); no face uses it",
                    reader->lines.path, reader->first_malformed_line, reader->malformed_positions);
}
