#include "support/program.h"

#include "core/array.h"
#include "core/file.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static test_path capture_path(int number, const char *stream)
{
    char name[64];
    snprintf(name, sizeof name, "chirpd-%d.%s", number, stream);
    return test_scratch(name);
}

test_path test_log_path(test_process process)
{
    return capture_path(process.number, "err");
}

static void redirect(int descriptor, const char *path)
{
    const int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (file < 0 || dup2(file, descriptor) < 0)
        _exit(126);
}

/* A daemon takes no port unless its test names one. */
static const char *settings_without_port(void)
{
    static test_path path;
    if (!path.text[0])
        path = test_write_text("no-port.cfg", "service = { listen = \"\"; };\n");
    return path.text;
}

test_process test_start_list(const char *const *arguments)
{
    enum { MAX_ARGUMENTS = 128 };
    static int started;
    const char *program = getenv("CHIRPD");
    const char *argv[MAX_ARGUMENTS + 2] = {program ? program : "build/chirpd"};
    for (int i = 0, count = 1; arguments[i]; i++) {
        assert_true(count < MAX_ARGUMENTS);
        argv[count++] = arguments[i];
        if (i == 0 && strcmp(arguments[0], "serve") == 0) {
            argv[count++] = "-c";
            argv[count++] = settings_without_port();
        }
    }
    test_process process = {.number = started++};
    const test_path out = capture_path(process.number, "out");
    const test_path err = capture_path(process.number, "err");
    close(creat(out.text, 0600)); /* a test may kill it before it gets that far */
    close(creat(err.text, 0600));
    process.pid = fork();
    assert_true(process.pid >= 0);
    if (process.pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL); /* a failed test leaves no daemon behind */
        redirect(STDOUT_FILENO, out.text);
        redirect(STDERR_FILENO, err.text);
        execv(argv[0], (char *const *)argv);
        _exit(127);
    }
    return process;
}

test_process test_finish(test_process process, int signal_number)
{
    if (signal_number != 0)
        assert_int_equal(kill(process.pid, signal_number), 0);
    int status;
    assert_int_equal(waitpid(process.pid, &status, 0), process.pid);
    process.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    process.out = test_read_text(capture_path(process.number, "out").text);
    process.err = test_read_text(capture_path(process.number, "err").text);
    return process;
}

test_process test_succeeded(test_process process)
{
    if (process.status != 0)
        fail_msg("chirpd exited with %d:\n%s", process.status, process.err);
    return process;
}

void assert_refused(test_process process, int status, const char *text)
{
    const char *line = strstr(process.err, "chirpd: error: ");
    if (process.status != status || !line || !strstr(line, text) ||
        strcspn(line, "\n") + 1 != strlen(line))
        fail_msg("wanted exit code %d and one line with \"%s\", but got %d and:\n%s", status, text,
                 process.status, process.err);
}

void assert_contains(const char *text, const char *part)
{
    if (!strstr(text, part))
        fail_msg("\"%s\" is not in:\n%s", part, text);
}

const char *test_read_text(const char *path)
{
    static char **kept;
    static size_t count, capacity;
    chirp_error err;
    assert_ok(chirp_reserve(&kept, &capacity, count + 1, sizeof *kept, &err), err);
    struct stat info;
    if (stat(path, &info) != 0)
        fail_msg("%s is missing", path);
    char *text = kept[count++] = calloc((size_t)info.st_size + 1, 1);
    assert_non_null(text);
    FILE *file = fopen(path, "rbe");
    assert_non_null(file);
    assert_int_equal(fread(text, 1, (size_t)info.st_size, file), info.st_size);
    fclose(file);
    return text;
}

test_path test_write_text(const char *name, const char *text)
{
    const test_path path = test_scratch(name);
    chirp_error err;
    assert_ok(chirp_file_write(path.text, text, strlen(text), &err), err);
    return path;
}
