/* What the fuzz targets share. A target defines LLVMFuzzerTestOneInput, and may use cmocka's
 * assertions. */
#pragma once

#include "tests/support/loading.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* One folder for the whole run, which holds opaque.png, holes.png and "Maps/two words.png", and
 * a fresh context for each input. fuzz_end checks that nothing leaked. */
workspace *fuzz_begin(void);
void fuzz_end(workspace *space);

/* Whether text might name a file outside that folder. Such input is passed over, since the outcome
 * would depend on the machine. */
bool fuzz_leaves_folder(const uint8_t *data, size_t size);

/* Loads the file, which must give a sound scene or a clean refusal. */
void fuzz_load(workspace *space, const char *name);
