/* The locks on a claim's file:
 *   byte 0     is shared by every task that asks or waits, so the file outlasts them all;
 *   from 1 on  belongs to the task that writes, and the length of that lock is the job's digest.
 * The file is empty until the job is done. */
#include "cli/claims.h"

#include "cli/digest.h"
#include "cli/messages.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { ASKING = 0, WRITING = 1, NAME_SIZE = 32, ASK_AGAIN = -1 };

typedef struct claim {
    struct claim *next;
    int descriptor;
    char path[PATH_MAX + NAME_SIZE];
} claim;

static _Atomic(claim *) held; /* latest first; a signal handler can reach nothing but globals */

static bool lock(int descriptor, int command, short type, off_t start, off_t length)
{
    const struct flock range = {.l_type = type, .l_start = start, .l_len = length};
    return fcntl(descriptor, command, &range) == 0;
}

/* Puts the real path of `output`, or of the nearest folder round it that exists, in `real`. Returns
 * the digest of the path that the output will have. */
static uint64_t locate(const char *output, char real[PATH_MAX])
{
    char path[PATH_MAX], whole[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s%s", *output == '/' ? "/" : "./", output);
    size_t end = strlen(path);
    while (end > 1 && path[end - 1] == '/')
        path[--end] = '\0';
    do
        snprintf(whole, sizeof whole, "%.*s", (int)end, path);
    while (!(strchr("/", path[end]) && realpath(whole, real)) && --end > 0);
    if (end == 0)
        snprintf(real, PATH_MAX, "/");
    snprintf(whole, sizeof whole, "%s%s", real, path + end);
    return cli_digest_text(0, whole);
}

/* The file lies in the nearest folder that existed when it was made. The job that made it may have
 * made further folders since. */
static int open_claim(const char *output, char path[PATH_MAX + NAME_SIZE])
{
    char real[PATH_MAX], name[NAME_SIZE];
    snprintf(name, sizeof name, ".kiln-%016" PRIx64 ".lock", locate(output, real));
    const bool exists = access(output, F_OK) == 0;
    const size_t nearest = exists ? (size_t)(strrchr(real, '/') - real) : strlen(real);
    for (size_t end = 0; end <= nearest; end++) {
        if (real[end] != '/' && end < nearest)
            continue;
        snprintf(path, PATH_MAX + NAME_SIZE, "%.*s/%s", (int)end, real, name);
        const int descriptor =
            open(path, O_RDWR | O_NOFOLLOW | O_CLOEXEC | (end == nearest ? O_CREAT : 0), 0666);
        if (descriptor >= 0)
            return descriptor;
    }
    return -1;
}

static cli_claim await_twin(int descriptor, const char *output)
{
    cli_say(
        "warning: %s: another task has the same job, so this one only waits for it; to share "
        "the work, start a build with MPI by mpirun or srun --mpi=pmix, and in a script by exec",
        output);
    char done;
    return lock(descriptor, F_SETLKW, F_RDLCK, WRITING, 1) && pread(descriptor, &done, 1, 0) == 1
               ? CLI_CLAIM_TWIN_DONE
               : CLI_CLAIM_TWIN_FAILED;
}

/* Returns a cli_claim, or ASK_AGAIN if the last holder is just leaving. */
static int ask(int descriptor, const char *output, uint64_t job)
{
    const off_t length = (off_t)(job >> 2) + 1;
    struct stat status;
    if (!lock(descriptor, F_SETLKW, F_RDLCK, ASKING, 1))
        return CLI_CLAIM_OURS;
    if (fstat(descriptor, &status) != 0 || status.st_nlink == 0)
        return ASK_AGAIN;
    if (lock(descriptor, F_SETLK, F_WRLCK, WRITING, length)) {
        (void)!ftruncate(descriptor, 0);
        lock(descriptor, F_SETLK, F_UNLCK, ASKING, 1);
        return CLI_CLAIM_OURS;
    }
    struct flock holder = {.l_type = F_WRLCK, .l_start = WRITING, .l_len = 1};
    if ((errno != EACCES && errno != EAGAIN) || fcntl(descriptor, F_GETLK, &holder) != 0)
        return CLI_CLAIM_OURS;
    return holder.l_type != F_WRLCK ? ASK_AGAIN
           : holder.l_len != length ? CLI_CLAIM_OTHER_JOB
                                    : (int)await_twin(descriptor, output);
}

cli_claim cli_claim_output(const char *path, uint64_t job)
{
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode))
        return CLI_CLAIM_OURS;
    claim *self = malloc(sizeof *self);
    if (!self)
        return CLI_CLAIM_NO_MEMORY;
    int answer = ASK_AGAIN;
    while (answer == ASK_AGAIN && (self->descriptor = open_claim(path, self->path)) >= 0) {
        answer = ask(self->descriptor, path, job);
        if (answer == CLI_CLAIM_OURS) {
            self->next = held;
            held = self;
            return CLI_CLAIM_OURS;
        }
        close(self->descriptor);
        if (answer == ASK_AGAIN)
            nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    }
    free(self);
    return answer == ASK_AGAIN ? CLI_CLAIM_OURS : (cli_claim)answer;
}

void cli_claims_release(bool done)
{
    for (claim *self; (self = held);) {
        (void)!pwrite(self->descriptor, "\n", done, 0);
        lock(self->descriptor, F_SETLK, F_RDLCK, WRITING, 0); /* lets in those that wait, only */
        lock(self->descriptor, F_SETLKW, F_WRLCK, ASKING, 1);
        unlink(self->path);
        held = self->next;
        close(self->descriptor);
        free(self);
    }
}

void cli_claims_abandon(void)
{
    for (const claim *self = held; self; self = self->next)
        unlink(self->path);
}
