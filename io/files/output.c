#include "io/files/output.h"

#include "base/memory.h"
#include "base/team.h"
#include "io/files/destination.h"
#include "io/files/replace.h"
#include "scene/scene.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { TEMPORARY_NAME_SIZE = 48 };

typedef enum { EXPECTED, OPEN, WRITTEN, PLACED, COMMITTED } output_state;

struct kiln_output {
    kiln_output *next;
    char *path; /* as the caller spelled it */
    kiln_destination destination;
    char *temporary;
    atomic_bool temporary_exists; /* while the file is PLACED, it is the old one */
    output_state state;
    FILE *stream;
    int cause; /* the errno of the first failed write */
};

typedef struct new_folder {
    struct new_folder *next;
    atomic_bool exists;
    char path[];
} new_folder;

/* Both lists start with the latest entry, which is whole before it is linked in, for signal
 * handlers. */
struct kiln_outputs {
    _Atomic(kiln_output *) files;
    _Atomic(new_folder *) folders;
    struct stat *inputs;
    size_t input_count;
    unsigned temporary_count;
    bool lasts_one_call;
};

kiln_outputs *kiln_output_set_new(kiln_context *ctx)
{
    return kiln_alloc(ctx, 1, sizeof(kiln_outputs));
}

void kiln_output_abandon(const kiln_outputs *outputs)
{
    for (const kiln_output *file = outputs ? outputs->files : NULL; file; file = file->next)
        if (file->temporary_exists)
            unlink(file->temporary);
    for (const new_folder *folder = outputs ? outputs->folders : NULL; folder;
         folder = folder->next)
        if (folder->exists)
            rmdir(folder->path); /* it fails unless the folder is empty */
}

static void free_file(kiln_output *file)
{
    if (file->stream)
        fclose(file->stream);
    kiln_free(file->temporary);
    kiln_free(file->destination.target);
    kiln_free(file->path);
    kiln_free(file);
}

void kiln_output_set_free(kiln_outputs *outputs)
{
    if (!outputs)
        return;
    kiln_output_abandon(outputs);
    for (kiln_output *file = outputs->files, *next; file; file = next) {
        next = file->next;
        free_file(file);
    }
    for (new_folder *folder = outputs->folders, *next; folder; folder = next) {
        next = folder->next;
        kiln_free(folder);
    }
    kiln_free(outputs->inputs);
    kiln_free(outputs);
}

static bool spares_inputs(kiln_context *ctx, const kiln_outputs *outputs, const kiln_output *file)
{
    for (size_t i = 0; file->destination.exists && i < outputs->input_count; i++)
        if (kiln_same_file(&outputs->inputs[i], &file->destination.status))
            return kiln_fail(ctx, KILN_ERR_OUTPUT,
                             "%s: is one of the input files; choose another name for the output",
                             file->path);
    return true;
}

bool kiln_output_protect(kiln_context *ctx, kiln_outputs *outputs, const char *const *paths,
                         size_t count)
{
    if (!KILN_RESERVE(ctx, outputs->inputs, outputs->input_count + count))
        return false;
    for (size_t i = 0; i < count; i++) {
        struct stat *input = &outputs->inputs[outputs->input_count];
        if (stat(paths[i], input) != 0 || !S_ISREG(input->st_mode))
            continue;
        const struct stat *first = outputs->inputs; /* an animation reads its files many times */
        while (!kiln_same_file(first, input))
            first++;
        outputs->input_count += first == input;
    }
    for (const kiln_output *file = outputs->files; file; file = file->next)
        if (!spares_inputs(ctx, outputs, file))
            return false;
    return true;
}

static bool is_unique(kiln_context *ctx, const kiln_outputs *outputs, const kiln_output *file)
{
    const char *target = file->destination.target;
    for (const kiln_output *other = outputs->files; target && other; other = other->next)
        if (other->destination.target && strcmp(other->destination.target, target) == 0)
            return kiln_fail(ctx, KILN_ERR_ARGUMENT,
                             "%s: would be written twice; give each output a name of its own",
                             file->path);
    return true;
}

static kiln_output *add_file(kiln_context *ctx, kiln_outputs *outputs, const char *path)
{
    kiln_output *file;
    if (!KILN_NEW(ctx, file, 1))
        return NULL;
    if (!kiln_team_leads(ctx))
        path = "/dev/null";
    file->path = kiln_copy_text(ctx, path);
    if (!file->path || !kiln_destination_find(ctx, path, &file->destination) ||
        !spares_inputs(ctx, outputs, file) || !is_unique(ctx, outputs, file) ||
        (file->destination.target &&
         !KILN_NEW(ctx, file->temporary, strlen(file->destination.target) + TEMPORARY_NAME_SIZE))) {
        free_file(file);
        return NULL;
    }
    file->next = outputs->files;
    outputs->files = file;
    return file;
}

bool kiln_output_make_folder(kiln_context *ctx, kiln_outputs *outputs, const char *path)
{
    const size_t size = strlen(path) + 1;
    new_folder *folder = kiln_alloc(ctx, 1, sizeof *folder + size);
    if (!folder)
        return false;
    memcpy(folder->path, path, size);
    folder->next = outputs->folders;
    folder->exists = true; /* first, since a signal may come at any time */
    outputs->folders = folder;
    folder->exists = mkdir(path, 0777) == 0;
    return folder->exists || errno == EEXIST || kiln_cannot_write(ctx, path, errno);
}

/* Returns a descriptor, or -1 with errno set. mkstemp would ignore the umask. */
static int create_temporary(kiln_outputs *outputs, kiln_output *file)
{
    const kiln_destination *destination = &file->destination;
    const size_t folder = (size_t)(strrchr(destination->target, '/') - destination->target);
    memcpy(file->temporary, destination->target, folder);
    int descriptor;
    do {
        snprintf(file->temporary + folder, TEMPORARY_NAME_SIZE, "/.kiln-%ld-%u.tmp", (long)getpid(),
                 outputs->temporary_count++);
        file->temporary_exists = true; /* first, since a signal may come at any time */
        descriptor = open(file->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                          destination->exists ? 0600 : 0666);
        file->temporary_exists = descriptor >= 0;
    } while (descriptor < 0 && errno == EEXIST);
    return descriptor;
}

/* As far as this user and the file system allow. A group that changes loses its rights. */
static void inherit_permissions(int descriptor, const struct stat *old)
{
    const bool same_group = fchown(descriptor, old->st_uid, old->st_gid) == 0 ||
                            fchown(descriptor, (uid_t)-1, old->st_gid) == 0;
    fchmod(descriptor, old->st_mode & (same_group ? 0777 : 0707));
}

bool kiln_output_expect(kiln_context *ctx, kiln_outputs *outputs, const char *path)
{
    kiln_output *file = add_file(ctx, outputs, path);
    if (!file || file->destination.is_stream)
        return file != NULL;
    const int descriptor = create_temporary(outputs, file);
    if (descriptor < 0)
        return kiln_cannot_write(ctx, path, errno);
    close(descriptor);
    unlink(file->temporary);
    file->temporary_exists = false;
    return true;
}

static int open_descriptor(kiln_outputs *outputs, kiln_output *file)
{
    const kiln_destination *destination = &file->destination;
    if (destination->standard >= 0)
        return fcntl(destination->standard, F_DUPFD_CLOEXEC, 0);
    if (destination->is_stream)
        return open(file->path, O_WRONLY | O_NOCTTY | O_CLOEXEC);
    const int descriptor = create_temporary(outputs, file);
    if (descriptor >= 0 && destination->exists)
        inherit_permissions(descriptor, &destination->status);
    return descriptor;
}

kiln_output *kiln_output_open(kiln_context *ctx, kiln_outputs *outputs, const char *path)
{
    kiln_output *file = outputs->files;
    while (file && !(file->state == EXPECTED && strcmp(file->path, path) == 0))
        file = file->next;
    if (!file && !(file = add_file(ctx, outputs, path)))
        return NULL;
    file->state = OPEN;
    const int descriptor = open_descriptor(outputs, file);
    if (descriptor >= 0 && (file->stream = fdopen(descriptor, "wb")))
        return file;
    kiln_cannot_write(ctx, path, errno);
    if (descriptor >= 0)
        close(descriptor);
    return NULL;
}

static void note_failure(kiln_output *file, bool failed)
{
    if (failed && !file->cause)
        file->cause = errno ? errno : EIO;
}

void kiln_output_write(kiln_output *file, const void *bytes, size_t size)
{
    note_failure(file, size && fwrite(bytes, 1, size, file->stream) != size);
}

void kiln_output_print(kiln_output *file, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    note_failure(file, vfprintf(file->stream, format, arguments) < 0);
    va_end(arguments);
}

int kiln_output_descriptor(const kiln_output *file)
{
    return fileno(file->stream);
}

bool kiln_output_progress(kiln_context *ctx, const kiln_output *file, double share_of_stage)
{
    return file->cause ? kiln_cannot_write(ctx, file->path, file->cause)
                       : kiln_progress(ctx, share_of_stage);
}

bool kiln_output_close(kiln_context *ctx, kiln_output *file)
{
    note_failure(file, fflush(file->stream) != 0);
    /* An old file is given up only for bytes that have reached the disk. */
    if (file->destination.exists && !file->destination.is_stream)
        note_failure(file, fsync(fileno(file->stream)) != 0 && errno != EINVAL);
    note_failure(file, fclose(file->stream) != 0);
    file->stream = NULL;
    if (file->cause)
        return kiln_cannot_write(ctx, file->path, file->cause);
    file->state = WRITTEN;
    return true;
}

bool kiln_output_whole(kiln_context *ctx, kiln_outputs *outputs, const char *path,
                       const void *bytes, size_t size)
{
    kiln_output *file = kiln_output_open(ctx, outputs, path);
    if (file)
        kiln_output_write(file, bytes, size);
    return file && kiln_output_close(ctx, file);
}

/* Returns an errno, or 0. The last file to be placed need not keep its old one. */
static int place(kiln_output *file, bool is_last)
{
    const char *target = file->destination.target;
    int cause = is_last ? ENOENT : kiln_swap_files(file->temporary, target);
    if (cause == ENOENT) {
        cause = rename(file->temporary, target) == 0 ? 0 : errno;
        file->temporary_exists = cause != 0;
    }
    file->state = cause ? WRITTEN : PLACED;
    return cause;
}

static void put_back(kiln_context *ctx, kiln_output *file)
{
    if (!file->temporary_exists)
        unlink(file->destination.target);
    else if (rename(file->temporary, file->destination.target) != 0)
        kiln_record_failure(ctx, KILN_ERR_OUTPUT,
                            "%s: was replaced and cannot be put back; the old file is now %s",
                            file->path, file->temporary);
    file->temporary_exists = false;
}

static bool place_all(kiln_context *ctx, kiln_outputs *outputs, size_t count)
{
    const kiln_output *failed = NULL;
    int cause = 0;
    for (kiln_output *file = outputs->files; file && !failed; file = file->next)
        if (file->state == WRITTEN && file->destination.target &&
            (cause = place(file, --count == 0)))
            failed = file;
    for (kiln_output *file = outputs->files; failed && file; file = file->next) {
        if (file->state == PLACED)
            put_back(ctx, file);
        if (file->state == PLACED || file->state == WRITTEN)
            file->state = OPEN; /* so that no later commit places a part of the set */
    }
    if (failed)
        return kiln_cannot_write(ctx, failed->path, cause);
    for (kiln_output *file = outputs->files; file; file = file->next) {
        if (file->temporary_exists)
            unlink(file->temporary);
        file->temporary_exists = false;
        file->state = file->state == EXPECTED ? EXPECTED : COMMITTED;
    }
    return true;
}

bool kiln_output_commit(kiln_context *ctx, kiln_outputs *outputs)
{
    size_t count = 0;
    for (const kiln_output *file = outputs->files; file; file = file->next) {
        if (file->state == OPEN)
            return kiln_fail(ctx, KILN_ERR_OUTPUT, "%s: was not written whole", file->path);
        count += file->state == WRITTEN && file->destination.target;
    }
    /* A handler that abandoned the set midway would remove old files. */
    sigset_t all, callers;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &callers);
    const bool ok = place_all(ctx, outputs, count);
    pthread_sigmask(SIG_SETMASK, &callers, NULL);
    return ok;
}

kiln_outputs *kiln_output_begin(kiln_context *ctx, kiln_outputs *outputs, const kiln_scene *scene)
{
    kiln_outputs *set = outputs ? outputs : kiln_output_set_new(ctx);
    if (!set)
        return NULL;
    set->lasts_one_call = !outputs;
    const size_t count = scene ? scene->file_count : 0;
    const char *const *inputs = scene ? (const char *const *)scene->files : NULL;
    if (!scene || kiln_output_protect(ctx, set, inputs, count))
        return set;
    kiln_output_end(ctx, set, false);
    return NULL;
}

bool kiln_output_end(kiln_context *ctx, kiln_outputs *set, bool written)
{
    written = set && written && kiln_progress(ctx, 1);
    if (!set || !set->lasts_one_call)
        return written;
    written = written && kiln_output_commit(ctx, set);
    kiln_output_set_free(set);
    return written;
}
