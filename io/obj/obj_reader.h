/* What the passes of the OBJ reader share. The first counts, so that a file past a limit is refused
 * before anything is stored. The second reads vertices, and the third faces, which may therefore
 * use a vertex that comes after them. */
#pragma once

#include "base/name_set.h"
#include "base/tally.h"
#include "io/files/lines.h"
#include "mesh/model.h"

#define KILN_MAX_OBJ_BYTES ((size_t)4095 << 20)

enum { KILN_MAX_CORNERS = 1000000, KILN_MAX_MATERIALS = 1000000 };

typedef enum {
    KILN_OBJ_POSITION,
    KILN_OBJ_UV,
    KILN_OBJ_NORMAL,
    KILN_OBJ_FACE,
    KILN_OBJ_OTHER,
} kiln_obj_statement;

typedef struct {
    kiln_context *ctx;
    kiln_lines lines;
    kiln_model *model;
    size_t counts[KILN_OBJ_OTHER]; /* of each kind of vertex, and of triangles */
    size_t malformed_positions, first_malformed_line;
    kiln_name_set names;     /* of objects and groups */
    kiln_name_set materials; /* that faces use; the value is the line of the first `usemtl` */
    kiln_name_set libraries; /* the text of each `mtllib`; the value is its line */
    uint32_t *smoothing;     /* per face; NULL if no face needs normals made for it */
} kiln_obj_reader;

/* Tells the kind of the current line, and sets `cursor` after the keyword unless it is OTHER. */
kiln_obj_statement kiln_obj_classify(const kiln_lines *lines, char **cursor);

bool kiln_obj_count(kiln_obj_reader *reader);

/* A vertex that cannot be read keeps its place, with NaN as its first coordinate. */
bool kiln_obj_read_vertices(kiln_obj_reader *reader);

/* Fails with the reason why `position` could not be read, at its own line. */
bool kiln_obj_refuse_position(kiln_obj_reader *reader, size_t position);

/* Gives the vertices that could not be read, which no face uses, harmless values. */
void kiln_obj_clear_malformed(kiln_obj_reader *reader);

bool kiln_obj_read_faces(kiln_obj_reader *reader);

/* Fails because a pass found more or less than the first one counted. */
bool kiln_obj_refuse_change(const kiln_obj_reader *reader);
