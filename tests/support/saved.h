/* Helpers for tests of saved solutions. */
#pragma once

#include "tests/support/loading.h"

/* Gives a changed .kiln file the right length and checksum. */
void reseal_saved(uint8_t *bytes, size_t size);

/* Loads the file, which must be refused cleanly, or else get through an export, a check and every
 * kind of picture without a crash. Returns the status of the load. */
kiln_status use_saved(workspace *space, const char *name);
