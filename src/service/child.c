#include "service/child.h"

#include "core/clock.h"
#include "core/file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static bool is_executable(const char *path)
{
    struct stat info;
    return stat(path, &info) == 0 && S_ISREG(info.st_mode) && access(path, X_OK) == 0;
}

static bool is_on_path(const char *program)
{
    const char *folders = getenv("PATH");
    for (const char *at = folders ? folders : "/bin:/usr/bin"; *at; at += *at == ':') {
        const int length = (int)strcspn(at, ":");
        chirp_path path;
        chirp_error too_long;
        if (chirp_path_format(&path, &too_long, "%.*s/%s", length, at, program) == CHIRP_OK &&
            is_executable(path.text))
            return true;
        at += length;
    }
    return false;
}

chirp_status chirp_child_check(const char *program, chirp_error *err)
{
    if (strchr(program, '/') ? is_executable(program) : is_on_path(program))
        return CHIRP_OK;
    return chirp_fail(err, CHIRP_ERR_CONFIG, "'%s' is not a program that can be run%s", program,
                      strchr(program, ' ')
                          ? "; there is no shell, so list its words, as in [\"notify\", \"-u\"]"
                          : "");
}

/* These would let the child speak to systemd for the daemon, or pass for part of its alert. */
static bool is_withheld(const char *variable)
{
    static const char *const prefixes[] = {"NOTIFY_SOCKET=", "WATCHDOG_", "CHIRP_ALERT_", NULL};
    for (const char *const *prefix = prefixes; *prefix; prefix++)
        if (strncmp(variable, *prefix, strlen(*prefix)) == 0)
            return true;
    return false;
}

/* The strings, then those of `inherited`, then NULL. The caller frees the list alone. */
static char **list_strings(const json_t *strings, char *const *inherited)
{
    size_t count = json_array_size(strings), more = 0;
    while (inherited && inherited[more])
        more++;
    char **list = (char **)calloc(count + more + 1, sizeof *list);
    for (size_t i = 0; list && i < count; i++)
        list[i] = (char *)json_string_value(json_array_get(strings, i));
    for (size_t i = 0; list && i < more; i++)
        if (!is_withheld(inherited[i]))
            list[count++] = inherited[i];
    return list;
}

/* A process group of its own, and signals as a shell would leave them. */
static void set_attributes(posix_spawnattr_t *attributes)
{
    sigset_t signals;
    posix_spawnattr_init(attributes);
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(attributes, &signals);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(attributes, &signals);
    posix_spawnattr_setflags(attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK |
                                             POSIX_SPAWN_SETSIGDEF);
}

/* Gives 0, or the cause of the failure. The daemon's stdout is for results, so the child's goes to
 * the log. */
static int spawn(pid_t *pid, const json_t *words, const json_t *variables, int input)
{
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_t files;
    set_attributes(&attributes);
    posix_spawn_file_actions_init(&files);
    char **argv = list_strings(words, NULL), **envp = list_strings(variables, environ);
    const bool ready = argv && argv[0] && envp &&
                       !posix_spawn_file_actions_adddup2(&files, input, STDIN_FILENO) &&
                       !posix_spawn_file_actions_adddup2(&files, STDERR_FILENO, STDOUT_FILENO) &&
                       !posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
    const int cause = ready ? posix_spawnp(pid, argv[0], &files, &attributes, argv, envp) : ENOMEM;
    free((void *)argv);
    free((void *)envp);
    posix_spawn_file_actions_destroy(&files);
    posix_spawnattr_destroy(&attributes);
    return cause;
}

/* Stdin is a file in memory, so a child that does not read it holds nobody up. */
static int spawn_with_input(pid_t *pid, const json_t *words, const json_t *variables,
                            const char *input)
{
    const int file = memfd_create("candidate", MFD_CLOEXEC);
    if (file < 0)
        return errno;
    const size_t size = strlen(input);
    const int cause =
        pwrite(file, input, size, 0) == (ssize_t)size ? spawn(pid, words, variables, file) : ENOMEM;
    close(file);
    return cause;
}

/* When either end of this pipe closes, the kernel sends the other's signal to the child's group.
 * The daemon holds both, so this happens even if it is killed: no command then finishes unseen, to
 * be run again after the restart. */
static void tie_lifeline(const chirp_child *child)
{
    for (int end = 0; end < 2; end++) {
        fcntl(child->lifeline[end], F_SETOWN, -child->pid);
        fcntl(child->lifeline[end], F_SETSIG, SIGKILL);
        fcntl(child->lifeline[end], F_SETFL, O_ASYNC);
    }
}

static void cut_lifeline(chirp_child *child)
{
    close(child->lifeline[0]);
    close(child->lifeline[1]);
    child->pid = 0;
}

chirp_status chirp_child_start(chirp_child *child, const json_t *words, const json_t *variables,
                               const char *input, double timeout_s, chirp_error *err)
{
    *child = (chirp_child){.started_s = chirp_clock_s(), .timeout_s = timeout_s};
    if (pipe2(child->lifeline, O_CLOEXEC) != 0)
        return chirp_fail(err, CHIRP_ERR_IO, "could not be started: %s", strerror(errno));
    const int cause = spawn_with_input(&child->pid, words, variables, input);
    if (cause != 0) {
        cut_lifeline(child);
        return chirp_fail(err, CHIRP_ERR_IO, "could not be started: %s", strerror(cause));
    }
    tie_lifeline(child);
    return CHIRP_OK;
}

bool chirp_child_ended(chirp_child *child, chirp_status *outcome, chirp_error *err)
{
    const bool overdue = chirp_clock_s() - child->started_s >= child->timeout_s;
    int status = 0;
    const pid_t ended = waitpid(child->pid, &status, WNOHANG);
    if (ended == 0) {
        if (overdue)
            kill(-child->pid, SIGKILL);
        return false;
    }
    *outcome = CHIRP_ERR_IO;
    if (ended < 0)
        chirp_error_set(err, "was lost: %s", strerror(errno));
    else if (WIFSIGNALED(status) && overdue)
        chirp_error_set(err, "timed out after %g s", child->timeout_s);
    else if (WIFSIGNALED(status))
        chirp_error_set(err, "was ended by signal %d", WTERMSIG(status));
    else if (WEXITSTATUS(status) != 0)
        chirp_error_set(err, "exited with %d", WEXITSTATUS(status));
    else
        *outcome = CHIRP_OK;
    cut_lifeline(child);
    return true;
}
