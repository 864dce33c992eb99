#include "cli/exhaustion.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

static struct sigaction usual_abort, usual_fault;

/* errno is that of the thread that failed. */
static void on_crash(int number)
{
    static const char message[] = "chirpd: error: out of memory\n";
    if (errno == ENOMEM && write(STDERR_FILENO, message, sizeof message - 1) > 0)
        _exit(1);
    sigaction(number, number == SIGABRT ? &usual_abort : &usual_fault, NULL);
    raise(number);
}

void cli_catch_exhaustion(void)
{
    const struct sigaction action = {.sa_handler = on_crash};
    sigaction(SIGABRT, &action, &usual_abort);
    sigaction(SIGSEGV, &action, &usual_fault);
}
