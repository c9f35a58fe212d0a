/* A context and a temporary folder, for tests that read and write files. */
#pragma once

#include "base/context.h"
#include "tests/support/check.h"

typedef struct {
    kiln_context *ctx;
    char folder[256];
    char path[1024];
} workspace;

/* Set-up and tear-down. The second removes the folder, and fails the test if memory leaked. */
int open_workspace(void **state);
int close_workspace(void **state);

#define workspace_test(test) cmocka_unit_test_setup_teardown(test, open_workspace, close_workspace)

/* Each returns the path of `name` in the folder, valid until the next call. Writing makes the
 * folders that `name` needs. */
const char *workspace_path(workspace *space, const char *name);
const char *workspace_write(workspace *space, const char *name, const char *text);
const char *workspace_write_bytes(workspace *space, const char *name, const void *bytes,
                                  size_t size);
