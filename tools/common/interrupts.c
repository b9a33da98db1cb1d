#include "common/interrupts.h"

#include <pthread.h>
#include <signal.h>
#include <unistd.h>

static pthread_t main_thread;
static _Thread_local const char *_Atomic unfinished;

static void end_command(int number)
{
    // On the writing thread, the file cannot be made or renamed while this runs.
    if (!pthread_equal(pthread_self(), main_thread)) {
        pthread_kill(main_thread, number);
        return;
    }
    if (unfinished)
        unlink(unfinished);
    // Dying of the signal tells a shell to stop its script too.
    signal(number, SIG_DFL);
    raise(number);
}

void interrupts_catch(void)
{
    main_thread = pthread_self();
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    for (const int *number = (const int[]){SIGINT, SIGTERM, SIGHUP, 0}; *number; number++) {
        struct sigaction before;
        if (!sigaction(*number, NULL, &before) && before.sa_handler == SIG_DFL)
            sigaction(*number,
                      &(struct sigaction){.sa_handler = end_command, .sa_flags = SA_RESTART}, NULL);
    }
}

void interrupts_note_unfinished(const char *path)
{
    unfinished = path;
}
