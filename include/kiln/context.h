/* A context holds what every call needs: threads, a memory budget, progress, notes and the last
 * error. One thread uses a context at a time. Free what was made with it before you free it.
 * The library never prints and never exits. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct kiln_context kiln_context;

typedef enum {
    KILN_OK,
    KILN_ERR_ARGUMENT, /* an option or argument is out of range */
    KILN_ERR_INPUT,    /* a file is missing, malformed or past a limit */
    KILN_ERR_OUTPUT,   /* a file could not be written; what was there before is intact */
    KILN_ERR_MEMORY,
    KILN_ERR_NUMERIC,
    KILN_ERR_CANCELLED,
    KILN_ERR_TEAM,        /* another member of the team has failed */
    KILN_ERR_UNSUPPORTED, /* a library that Kiln uses was built without what Kiln needs */
} kiln_status;

typedef enum { KILN_NOTE_INFO, KILN_NOTE_REPAIR, KILN_NOTE_WARNING } kiln_note_level;

/* Something the user should know. The text is one line of valid UTF-8 with no control codes. */
typedef struct {
    kiln_note_level level;
    const char *code; /* names the kind of note for programs, such as "missing-texture" */
    const char *text;
} kiln_note;

/* Processes that share the rays of a bake or a render, as MPI's ranks do. All make the same calls
 * on the same input and get the same results, and rank 0 alone writes files. */
typedef struct {
    int rank, size;
    /* `all` has `size` bytes for each rank, of which this one has filled its own. Fills the others,
     * and returns NULL; or returns why it cannot, such as that another rank has failed. */
    const char *(*gather_all)(void *user, void *all, size_t size);
    void *user;
} kiln_team;

/* All zeros are the defaults. Callbacks run on the thread that called the library. */
typedef struct {
    int threads;   /* 0: one per core. Results do not depend on it. */
    size_t memory; /* bytes that the library may hold; 0: what the machine and its limits allow */
    /* `done` rises from 0 to 1 within each call of the library. Return false to cancel. */
    bool (*on_progress)(void *user, const char *stage, double done);
    void (*on_note)(void *user, const kiln_note *note);
    void *user;
    kiln_team team;
} kiln_context_options;

/* NULL `options` selects the defaults. Returns NULL if memory has run out. */
kiln_context *kiln_context_new(const kiln_context_options *options);
void kiln_context_free(kiln_context *ctx);

/* Why the last call failed, as `FILE:LINE: what was found; what is allowed`; else "". */
const char *kiln_context_error(const kiln_context *ctx);

/* The notes so far, oldest first. The array is valid until the next call with `ctx`. */
const kiln_note *kiln_context_notes(const kiln_context *ctx, size_t *count);

/* The most bytes that the library has held at once. */
size_t kiln_context_peak_memory(const kiln_context *ctx);

/* Fails with KILN_ERR_MEMORY unless `bytes` of the caller's own fit the budget beside what the
 * library holds now. `purpose` starts the message, as in "the report". */
kiln_status kiln_context_expect_memory(kiln_context *ctx, const char *purpose, size_t bytes);

const char *kiln_version(void);
