#include "support/program.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { NOT_LOADED = 127 };

/* Gives the exit code of a short search under a limit on memory, or -1 if it crashed. */
static int search_within(int mebibytes, const char *bank)
{
    char name[32];
    snprintf(name, sizeof name, "out-%d", mebibytes);
    const test_path folder = test_scratch(name);
    const char *program = getenv("CHIRPD");
    const pid_t child = fork();
    if (child == 0) {
        const rlim_t bytes = (rlim_t)mebibytes << 20;
        const int nowhere = open("/dev/null", O_WRONLY);
        dup2(nowhere, STDOUT_FILENO);
        dup2(nowhere, STDERR_FILENO);
        setrlimit(RLIMIT_AS, &(struct rlimit){bytes, bytes});
        execl(program ? program : "build/chirpd", "chirpd", "search", "--device", "cpu",
              "--simulate", "32", "--bank", bank, "-o", folder.text, NULL);
        _exit(NOT_LOADED);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

static void running_out_of_memory_is_a_plain_failure(void **state)
{
    (void)state;
    const test_path bank = test_write_text("bank.txt", "mass1 mass2\n10 10\n");
    setenv("OMP_NUM_THREADS", "2", 1);
    if (search_within(8192, bank.text) != 0)
        skip(); /* a sanitizer reserves terabytes */
    for (int mebibytes = 104; mebibytes < 140; mebibytes += 6) {
        const int code = search_within(mebibytes, bank.text);
        if (code != 0 && code != 1 && code != NOT_LOADED)
            fail_msg("within %d MiB the exit code is %d", mebibytes, code);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(running_out_of_memory_is_a_plain_failure)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
