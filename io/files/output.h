/* The one place where files are written. See kiln/outputs.h for what it promises. */
#pragma once

#include "base/context.h"
#include "kiln/outputs.h"
#include "kiln/scene.h"

typedef struct kiln_output kiln_output;

/* The public calls' twins, for use within another call. */
kiln_outputs *kiln_output_set_new(kiln_context *ctx);
void kiln_output_set_free(kiln_outputs *outputs);
void kiln_output_abandon(const kiln_outputs *outputs);
bool kiln_output_protect(kiln_context *ctx, kiln_outputs *outputs, const char *const *paths,
                         size_t count);
bool kiln_output_expect(kiln_context *ctx, kiln_outputs *outputs, const char *path);
bool kiln_output_whole(kiln_context *ctx, kiln_outputs *outputs, const char *path,
                       const void *bytes, size_t size);
bool kiln_output_commit(kiln_context *ctx, kiln_outputs *outputs);

/* For a public call whose `outputs` may be NULL. The first gives the set to write to: `outputs`, or
 * else one of the call's own, which the second commits if all was `written`, and frees. The second
 * takes the first's NULL too. The files of `scene`, unless that is NULL, are protected. */
kiln_outputs *kiln_output_begin(kiln_context *ctx, kiln_outputs *outputs, const kiln_scene *scene);
bool kiln_output_end(kiln_context *ctx, kiln_outputs *set, bool written);

/* Makes a folder whose parent exists. The set removes it again if it is left empty. */
bool kiln_output_make_folder(kiln_context *ctx, kiln_outputs *outputs, const char *path);

/* The set owns the file, which may be left open after a failure. */
kiln_output *kiln_output_open(kiln_context *ctx, kiln_outputs *outputs, const char *path);

/* A failed write is remembered, and reported by the next of the two calls below. */
void kiln_output_write(kiln_output *file, const void *bytes, size_t size);
void kiln_output_print(kiln_output *file, const char *format, ...) KILN_PRINTF(2);

/* For another process to write the whole file through. */
int kiln_output_descriptor(const kiln_output *file);

/* For long writes: as kiln_progress, and false too once a write has failed. */
bool kiln_output_progress(kiln_context *ctx, const kiln_output *file, double share_of_stage);
bool kiln_output_close(kiln_context *ctx, kiln_output *file);
