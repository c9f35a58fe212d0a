/* The last pass over an OBJ file: faces, and the statements that name and group them. */
#include "io/obj/obj_reader.h"

#include "base/memory.h"
#include "io/files/words.h"
#include "io/obj/mtl.h"
#include "mesh/triangulate/triangulate.h"

/* A name in force. It enters the model only when a face uses it. */
typedef struct {
    char *text; /* NULL or empty for none */
    size_t line;
    uint32_t number; /* KILN_NONE until a face uses it */
} label;

typedef struct {
    uint32_t index[KILN_OBJ_FACE]; /* by kind of vertex */
} corner;

/* Faces of a shape that needs care, and the object of the first. */
typedef struct {
    size_t count;
    uint32_t object;
} shape_count;

typedef struct {
    kiln_obj_reader *reader;
    size_t seen[KILN_OBJ_FACE]; /* vertices so far, from which negative indices count back */
    label object, group, material;
    uint32_t smoothing, polygon;
    corner *corners;
    kiln_vec3 *points;
    size_t corner_count, previous_corner_count;
    bool uses_last_position;
    kiln_triangulator triangulator;
    kiln_tally lost[KILN_OBJ_FACE];
    shape_count concave, warped, tangled;
} face_pass;

static bool is_set(const label *name)
{
    return name->text && *name->text;
}

static bool set_label(face_pass *pass, label *name, char *cursor)
{
    kiln_free(name->text);
    *name = (label){kiln_copy_text(pass->reader->ctx, kiln_take_name(&cursor)),
                    pass->reader->lines.number, KILN_NONE};
    return name->text != NULL;
}

/* An object ends the group before it, unless that group has no face yet. */
static bool start_object(face_pass *pass, char *cursor)
{
    if (pass->group.text && pass->group.number != KILN_NONE)
        pass->group.text[0] = '\0';
    return set_label(pass, &pass->object, cursor);
}

static bool add_with_line(kiln_obj_reader *reader, kiln_name_set *names, const char *text,
                          size_t line, uint32_t *number)
{
    if (!kiln_name_set_add(reader->ctx, names, text, number))
        return false;
    if (names->values[*number] == KILN_NONE)
        names->values[*number] = (uint32_t)line;
    return true;
}

static bool use_label(kiln_obj_reader *reader, kiln_name_set *names, label *name, const char *unset)
{
    return name->number != KILN_NONE ||
           add_with_line(reader, names, is_set(name) ? name->text : unset, name->line,
                         &name->number);
}

static bool name_face(face_pass *pass, kiln_face *face)
{
    kiln_obj_reader *reader = pass->reader;
    label *object = is_set(&pass->object) || !is_set(&pass->group) ? &pass->object : &pass->group;
    label *group = is_set(&pass->group) ? &pass->group : object;
    if (!use_label(reader, &reader->names, object, "default") ||
        !use_label(reader, &reader->names, group, "default") ||
        !use_label(reader, &reader->materials, &pass->material, ""))
        return false;
    *face = (kiln_face){.material = pass->material.number,
                        .object = object->number,
                        .group = group->number,
                        .polygon = pass->polygon++};
    return reader->materials.count <= KILN_MAX_MATERIALS ||
           kiln_lines_fail(&reader->lines, "too many materials; the limit is %d",
                           KILN_MAX_MATERIALS);
}

/* Reads a whole number, if there is one. Huge ones saturate, and never wrap into range. */
static bool take_integer(char **cursor, int64_t *value)
{
    char *text = *cursor + (**cursor == '-' || **cursor == '+');
    if (!kiln_is_digit(*text))
        return false;
    int64_t magnitude = 0;
    for (; kiln_is_digit(*text); text++)
        if (magnitude <= UINT32_MAX)
            magnitude = 10 * magnitude + (*text - '0');
    *value = **cursor == '-' ? -magnitude : magnitude;
    *cursor = text;
    return true;
}

static uint32_t resolve(const face_pass *pass, kiln_obj_statement kind, int64_t written,
                        size_t count)
{
    const int64_t index = written < 0 ? (int64_t)pass->seen[kind] + written : written - 1;
    return index >= 0 && index < (int64_t)count ? (uint32_t)index : KILN_NONE;
}

/* Reads the "/vt" or "/vn" of a corner, if it is there. */
static uint32_t take_attribute(face_pass *pass, char **cursor, kiln_obj_statement kind)
{
    if (**cursor != '/')
        return KILN_NONE;
    const char *word = ++*cursor;
    int64_t written;
    if (!take_integer(cursor, &written))
        return KILN_NONE;
    const kiln_model *model = pass->reader->model;
    const bool is_uv = kind == KILN_OBJ_UV;
    const uint32_t index =
        resolve(pass, kind, written, is_uv ? model->uv_count : model->normal_count);
    if (index != KILN_NONE && !isnan(is_uv ? model->uvs[index].u : model->normals[index].x))
        return index;
    const kiln_lines *lines = &pass->reader->lines;
    kiln_tally_add(&pass->lost[kind], "%s:%zu: %s %.*s %s; the face goes without %s", lines->path,
                   lines->number, is_uv ? "vt" : "vn",
                   *cursor - word < 20 ? (int)(*cursor - word) : 20, word,
                   index == KILN_NONE ? "does not exist"
                   : is_uv            ? "is malformed"
                                      : "is malformed or zero",
                   is_uv ? "texture coordinates" : "normals");
    return KILN_NONE;
}

static bool take_corner(face_pass *pass, char **cursor, corner *taken)
{
    kiln_obj_reader *reader = pass->reader;
    const kiln_model *model = reader->model;
    const char *word = *cursor;
    int64_t written = 0;
    const bool has_position = take_integer(cursor, &written);
    taken->index[KILN_OBJ_UV] = take_attribute(pass, cursor, KILN_OBJ_UV);
    taken->index[KILN_OBJ_NORMAL] = take_attribute(pass, cursor, KILN_OBJ_NORMAL);
    if (!has_position || !kiln_ends_word(**cursor))
        return kiln_lines_fail(&reader->lines,
                               "\"%.*s\" is not a corner; write indices as 1, 1/2, 1//3 or 1/2/3",
                               kiln_quoted_length(word), word);
    const uint32_t position = resolve(pass, KILN_OBJ_POSITION, written, model->position_count);
    if (position == KILN_NONE)
        return kiln_lines_fail(
            &reader->lines,
            "the vertex index in \"%.*s\" is out of range; indices count from 1 or back from -1, "
            "and %zu vertices %s",
            kiln_quoted_length(word), word,
            written < 0 ? pass->seen[KILN_OBJ_POSITION] : model->position_count,
            written < 0 ? "come before it" : "are in the file");
    taken->index[KILN_OBJ_POSITION] = position;
    pass->uses_last_position |= position + 1 == model->position_count;
    return !isnan(model->positions[position].x) || kiln_obj_refuse_position(reader, position);
}

static bool take_corners(face_pass *pass, char *cursor)
{
    kiln_obj_reader *reader = pass->reader;
    size_t count = 0;
    for (; !kiln_is_end(*(cursor = kiln_skip_blanks(cursor))); count++) {
        if (count % 16 == 0 && (!KILN_RESERVE(reader->ctx, pass->corners, count + 16) ||
                                !KILN_RESERVE(reader->ctx, pass->points, count + 16)))
            return false;
        corner *taken = &pass->corners[count];
        if (!take_corner(pass, &cursor, taken))
            return false;
        pass->points[count] = reader->model->positions[taken->index[KILN_OBJ_POSITION]];
    }
    pass->previous_corner_count = pass->corner_count;
    pass->corner_count = count;
    return (count >= 3 && reader->model->face_count + count - 2 <= reader->counts[KILN_OBJ_FACE]) ||
           kiln_obj_refuse_change(reader);
}

static bool all_corners_have(const face_pass *pass, kiln_obj_statement kind)
{
    for (size_t i = 0; i < pass->corner_count; i++)
        if (pass->corners[i].index[kind] == KILN_NONE)
            return false;
    return true;
}

static void count_shape(shape_count *shapes, uint32_t object)
{
    if (shapes && shapes->count++ == 0)
        shapes->object = object;
}

static bool read_face(face_pass *pass, char *cursor)
{
    kiln_obj_reader *reader = pass->reader;
    kiln_triangulator *triangulator = &pass->triangulator;
    kiln_face face;
    if (!take_corners(pass, cursor) || !name_face(pass, &face) ||
        !kiln_triangulate(reader->ctx, triangulator, pass->points, pass->corner_count))
        return false;
    count_shape(triangulator->warped    ? &pass->warped
                : triangulator->tangled ? &pass->tangled
                : triangulator->concave ? &pass->concave
                                        : NULL,
                face.object);

    const bool has_uvs = all_corners_have(pass, KILN_OBJ_UV);
    const bool has_normals = all_corners_have(pass, KILN_OBJ_NORMAL);
    const bool smoothed = pass->smoothing && !has_normals;
    if (smoothed && !reader->smoothing &&
        !KILN_NEW(reader->ctx, reader->smoothing, reader->counts[KILN_OBJ_FACE]))
        return false;
    for (size_t triangle = 0; triangle < pass->corner_count - 2; triangle++) {
        for (int i = 0; i < 3; i++) {
            const uint32_t *index = pass->corners[triangulator->corners[3 * triangle + i]].index;
            face.position[i] = index[KILN_OBJ_POSITION];
            face.uv[i] = has_uvs ? index[KILN_OBJ_UV] : KILN_NONE;
            face.normal[i] = has_normals ? index[KILN_OBJ_NORMAL] : KILN_NONE;
        }
        if (smoothed)
            reader->smoothing[reader->model->face_count] = pass->smoothing;
        reader->model->faces[reader->model->face_count++] = face;
    }
    return true;
}

/* A missing line end alone is common and harmless, so this looks for a second sign. */
static void warn_if_cut_short(const face_pass *pass)
{
    const corner *first = pass->corners, *last = first + pass->corner_count - 1;
    bool suspect = !pass->uses_last_position || pass->corner_count < pass->previous_corner_count;
    for (int kind = KILN_OBJ_UV; kind <= KILN_OBJ_NORMAL; kind++)
        suspect |= first->index[kind] != KILN_NONE && last->index[kind] == KILN_NONE;
    if (suspect)
        kiln_report(pass->reader->ctx, KILN_NOTE_WARNING, "cut-short",
                    "%s:%zu: the last face has no line end; check that the file is not cut short",
                    pass->reader->lines.path, pass->reader->lines.number);
}

static uint32_t smoothing_group(char *cursor)
{
    int64_t number;
    cursor = kiln_skip_blanks(cursor);
    if (take_integer(&cursor, &number))
        return (uint32_t)number;
    return kiln_take_word(&cursor, "on");
}

static bool add_library(kiln_obj_reader *reader, char *cursor)
{
    const char *text = kiln_take_name(&cursor);
    uint32_t number;
    if (*text && !add_with_line(reader, &reader->libraries, text, reader->lines.number, &number))
        return false;
    return reader->libraries.count <= KILN_MAX_LIBRARIES ||
           kiln_lines_fail(&reader->lines, "too many material libraries; the limit is %d",
                           KILN_MAX_LIBRARIES);
}

static bool read_statement(face_pass *pass)
{
    char *cursor;
    const kiln_obj_statement statement = kiln_obj_classify(&pass->reader->lines, &cursor);
    if (statement < KILN_OBJ_FACE) {
        pass->seen[statement]++;
    } else if (statement == KILN_OBJ_FACE) {
        if (!read_face(pass, cursor))
            return false;
        if (!pass->reader->lines.terminated)
            warn_if_cut_short(pass);
    } else if (kiln_take_word(&cursor, "s")) {
        pass->smoothing = smoothing_group(cursor);
    } else if (kiln_take_word(&cursor, "o")) {
        return start_object(pass, cursor);
    } else if (kiln_take_word(&cursor, "g")) {
        return set_label(pass, &pass->group, cursor);
    } else if (kiln_take_word(&cursor, "usemtl")) {
        return set_label(pass, &pass->material, cursor);
    } else if (kiln_take_word(&cursor, "mtllib")) {
        return add_library(pass->reader, cursor);
    }
    return true;
}

static void report_shapes(const kiln_obj_reader *reader, shape_count shapes, kiln_note_level level,
                          const char *code, const char *kind, const char *outcome)
{
    if (shapes.count > 0)
        kiln_report(reader->ctx, level, code, "split %zu %s face%s into triangles%s, %sin \"%s\"",
                    shapes.count, kind, shapes.count == 1 ? "" : "s", outcome,
                    shapes.count == 1 ? "" : "the first ", reader->names.texts[shapes.object]);
}

static void report(const face_pass *pass)
{
    const kiln_obj_reader *reader = pass->reader;
    kiln_tally_warn(reader->ctx, &pass->lost[KILN_OBJ_UV], "missing-uv");
    kiln_tally_warn(reader->ctx, &pass->lost[KILN_OBJ_NORMAL], "missing-normal");
    report_shapes(reader, pass->concave, KILN_NOTE_REPAIR, "concave-faces", "concave", "");
    report_shapes(reader, pass->warped, KILN_NOTE_REPAIR, "non-planar-faces", "non-planar", "");
    report_shapes(reader, pass->tangled, KILN_NOTE_WARNING, "tangled-faces", "self-crossing",
                  " that may overlap");
}

bool kiln_obj_read_faces(kiln_obj_reader *reader)
{
    const label none = {.number = KILN_NONE};
    face_pass pass = {.reader = reader, .object = none, .group = none, .material = none};
    kiln_lines_rewind(&reader->lines);
    while (kiln_lines_next(&reader->lines) && read_statement(&pass))
        continue;
    const bool ok = kiln_lines_ended(&reader->lines) &&
                    (reader->model->face_count == reader->counts[KILN_OBJ_FACE] ||
                     kiln_obj_refuse_change(reader));
    if (ok)
        report(&pass);
    kiln_triangulator_free(&pass.triangulator);
    kiln_free(pass.points);
    kiln_free(pass.corners);
    kiln_free(pass.material.text);
    kiln_free(pass.group.text);
    kiln_free(pass.object.text);
    return ok;
}
