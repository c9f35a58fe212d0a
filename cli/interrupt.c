#include "cli/interrupt.h"

#include "cli/claims.h"
#include "cli/commands.h"
#include "cli/messages.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const int watched[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGXCPU};
enum { WATCHED_COUNT = sizeof watched / sizeof *watched };

/* A signal handler can reach nothing but globals. */
static pthread_t main_thread;
static _Atomic(const kiln_outputs *) pending_outputs;

/* The main thread alone makes files, so none can appear while it is in here. */
static void on_signal(int number)
{
    if (!pthread_equal(pthread_self(), main_thread)) {
        pthread_kill(main_thread, number);
        return;
    }
    kiln_outputs_abandon(pending_outputs);
    cli_claims_abandon();
    const char *message =
        isatty(STDERR_FILENO) ? "\r\033[Kkiln: interrupted\n" : "kiln: interrupted\n";
    (void)!write(STDERR_FILENO, message, strlen(message));
    signal(number, SIG_DFL); /* dying of the signal tells a calling script to stop too */
    raise(number);
}

static sigset_t watched_set(void)
{
    sigset_t set;
    sigemptyset(&set);
    for (int i = 0; i < WATCHED_COUNT; i++)
        sigaddset(&set, watched[i]);
    return set;
}

void cli_interrupt_watch(const kiln_outputs *outputs)
{
    main_thread = pthread_self();
    pending_outputs = outputs;
    const struct sigaction action = {
        .sa_handler = on_signal, .sa_mask = watched_set(), .sa_flags = SA_RESTART};
    for (int i = 0; i < WATCHED_COUNT; i++) {
        struct sigaction old;
        if (sigaction(watched[i], NULL, &old) == 0 && old.sa_handler != SIG_IGN) /* as by nohup */
            sigaction(watched[i], &action, NULL);
    }
}

void cli_abort(const char *message)
{
    kiln_outputs_abandon(pending_outputs);
    cli_claims_abandon();
    cli_say("%s", message);
    _Exit(CLI_FAILED);
}
