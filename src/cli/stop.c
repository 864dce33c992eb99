#include "cli/stop.h"

#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

static atomic_bool stop_asked;
static const char *stop_notice;

static void on_signal(int number)
{
    const bool again = atomic_exchange(&stop_asked, true);
    if (number != SIGINT)
        return;
    if (again) {
        signal(SIGINT, SIG_DFL);
        raise(SIGINT);
    } else if (write(STDERR_FILENO, stop_notice, strlen(stop_notice)) < 0) {
        return; /* nobody is listening */
    }
}

void cli_catch_stop(const char *notice)
{
    const struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    stop_notice = notice;
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

bool cli_stop_asked(void)
{
    return atomic_load(&stop_asked);
}
