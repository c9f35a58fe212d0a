/* Helpers for tests of the readers. */
#pragma once

#include "scene/scene.h"
#include "tests/support/workspace.h"

#define assert_rgb(found, red, green, blue, tolerance)                                             \
    do {                                                                                           \
        const kiln_rgb color_ = found;                                                             \
        assert_near(color_.r, red, tolerance);                                                     \
        assert_near(color_.g, green, tolerance);                                                   \
        assert_near(color_.b, blue, tolerance);                                                    \
    } while (0)

/* Fails unless the scene keeps every promise of its types: indices in range, finite numbers, unit
 * normals, reflectances that conserve energy. */
void assert_sound_scene(const kiln_scene *scene);

/* Writes scene.obj and loads it, or fails the test. The caller frees the scene. */
kiln_scene *load_obj(workspace *space, const char *text);

/* The file at `path` must be refused with a message that holds `place` and `cause`. */
void assert_refused(kiln_context *ctx, const char *path, const char *place, const char *cause);

/* There must be exactly one note with `code`, and it must hold `words`. */
void assert_noted(const kiln_context *ctx, const char *code, const char *words);
size_t count_warnings(const kiln_context *ctx);

double area_of_faces(const kiln_model *model);

/* Writes a PNG file of one row. */
void write_png_row(workspace *space, const char *name, int width, int channels,
                   const uint8_t *pixels);

/* Writes test.scene and loads it, or fails the test. `options` may be NULL. */
kiln_scene *load_lua(workspace *space, const char *text, const kiln_scene_options *options);
