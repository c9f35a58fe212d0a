#define _DEFAULT_SOURCE /* for wait4 */
#include "tests/support/process.h"

#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

process start_process(const workspace *space, const char *const *arguments)
{
    process started = {.out = tmpfile(), .err = tmpfile()};
    assert_true(started.out && started.err);
    started.id = fork();
    assert_true(started.id >= 0);
    if (started.id > 0)
        return started;
    signal(SIGINT, SIG_DFL); /* a shell's background jobs ignore it */
    if (chdir(space->folder) == 0 && dup2(fileno(started.out), STDOUT_FILENO) >= 0 &&
        dup2(fileno(started.err), STDERR_FILENO) >= 0)
        execvp(arguments[0], (char *const *)arguments);
    _exit(127);
}

static void take_text(FILE *file, char *text, size_t size)
{
    rewind(file);
    text[fread(text, 1, size - 1, file)] = '\0';
    fclose(file);
}

const process_result *finish_process(process running)
{
    static process_result result;
    int status;
    struct rusage usage;
    assert_int_equal(wait4(running.id, &status, 0, &usage), running.id);
    result.peak_memory = (size_t)usage.ru_maxrss * 1024;
    result.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    take_text(running.out, result.out, sizeof result.out);
    take_text(running.err, result.err, sizeof result.err);
    return &result;
}

void assert_ended(const process_result *result, int status, const char *words)
{
    if (result->status != status || !strstr(result->err, words))
        fail_msg("expected status %d and \"%s\"; found %d and: %.4000s", status, words,
                 result->status, result->err);
}
