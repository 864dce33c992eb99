#include "cli/bench_site.h"

#include "cli/stop.h"
#include "core/text.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static chirp_status furnish(cli_bench_site *site, chirp_error *err)
{
    CHIRP_TRY(chirp_path_join(site->root.text, "settings.cfg", &site->settings, err));
    CHIRP_TRY(chirp_path_join(site->root.text, "bank.h5", &site->bank, err));
    CHIRP_TRY(chirp_path_join(site->root.text, "frames", &site->frames, err));
    CHIRP_TRY(chirp_path_join(site->root.text, "results", &site->results, err));
    chirp_text settings;
    CHIRP_TRY(chirp_text_begin(&settings, err));
    chirp_config_print(&site->setup->args->config, settings.to);
    CHIRP_TRY(chirp_text_save(&settings, site->settings.text, err));
    return chirp_bank_save(site->setup->bank, site->bank.text, err);
}

chirp_status cli_bench_on_site(const cli_bench_setup *setup, cli_bench_task *task, json_t *report,
                               chirp_error *err)
{
    const char *parent = getenv("TMPDIR");
    cli_bench_site site = {.setup = setup};
    CHIRP_TRY(chirp_path_join(parent && *parent ? parent : "/tmp", "chirpd-bench-XXXXXX",
                              &site.root, err));
    cli_catch_stop("");
    if (!mkdtemp(site.root.text))
        return chirp_fail(err, CHIRP_ERR_IO, "cannot make %.900s: %s", site.root.text,
                          strerror(errno));
    chirp_status status = furnish(&site, err);
    if (status == CHIRP_OK)
        status = task(&site, report, err);
    chirp_remove_tree(site.root.text);
    return status;
}

chirp_status cli_bench_start(const char *const *arguments, pid_t *child, chirp_error *err)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    const int failure =
        posix_spawn(child, "/proc/self/exe", &actions, NULL, (char *const *)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    return failure ? chirp_fail(err, CHIRP_ERR_IO, "cannot start chirpd %s: %s", arguments[1],
                                strerror(failure))
                   : CHIRP_OK;
}

bool cli_bench_is_over(pid_t child)
{
    siginfo_t info = {0};
    return cli_stop_asked() ||
           waitid(P_PID, (id_t)child, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid;
}

chirp_status cli_bench_await(pid_t child, const char *command, struct rusage *usage,
                             chirp_error *err)
{
    while (!cli_bench_is_over(child))
        usleep(CLI_BENCH_POLL_US);
    if (cli_stop_asked())
        kill(child, SIGTERM);
    int status;
    const bool failed = wait4(child, &status, 0, usage) < 0 || status != 0;
    if (cli_stop_asked())
        return chirp_fail(err, CHIRP_ERR_IO, "stopped before the end of the benchmark");
    if (failed)
        return chirp_fail(err, CHIRP_ERR_IO, "chirpd %s failed", command);
    return CHIRP_OK;
}

chirp_status cli_bench_run(const char *const *arguments, struct rusage *usage, chirp_error *err)
{
    pid_t child;
    CHIRP_TRY(cli_bench_start(arguments, &child, err));
    return cli_bench_await(child, arguments[1], usage, err);
}

chirp_status cli_bench_summary(const cli_bench_site *site, json_t **out, chirp_error *err)
{
    chirp_path path;
    json_error_t problem;
    CHIRP_TRY(chirp_path_join(site->results.text, "summary.json", &path, err));
    *out = json_load_file(path.text, 0, &problem);
    return *out ? CHIRP_OK : chirp_fail(err, CHIRP_ERR_IO, "the run's summary: %s", problem.text);
}

double cli_bench_analysed_s(json_t *summary)
{
    const char *detector;
    json_t *segments, *segment;
    size_t i;
    double total_s = 0;
    json_object_foreach(json_object_get(summary, "analysed"), detector, segments)
    {
        json_array_foreach(segments, i, segment)
        {
            total_s += json_number_value(json_array_get(segment, 1)) -
                       json_number_value(json_array_get(segment, 0));
        }
    }
    return total_s;
}

void cli_bench_describe(json_t *summary, const struct rusage *usage, json_t *report)
{
    json_object_update_new(
        report, json_pack("{sO* sO* sf sf}", "engine", json_object_get(summary, "engine"), "device",
                          json_array_get(json_object_get(summary, "devices"), 0), "detector_s",
                          cli_bench_analysed_s(summary), "host_memory_gib",
                          (double)usage->ru_maxrss / (1 << 20)));
}
