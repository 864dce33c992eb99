#include "cli/report.h"

#include "chirp/log.h"
#include "cli/cli.h"
#include "cli/signals.h"
#include "report/report.h"
#include "sink/folder.h"

#include <unistd.h>

static chirp_status write_page(const char *folder, const char *injections_file, bool keep_signals,
                               chirp_error *err)
{
    chirp_injections signals;
    chirp_error problem;
    const bool loaded = cli_run_signals(folder, injections_file, &signals, &problem) == CHIRP_OK;
    const chirp_report_options options = {folder, &signals, loaded ? NULL : problem.message};
    chirp_status status = chirp_report_write(&options, err);
    if (status == CHIRP_OK && !loaded)
        chirp_log_warn("the report lacks the injections: %s", problem.message);
    if (status == CHIRP_OK && keep_signals)
        status = cli_keep_run_signals(folder, &signals, err);
    chirp_injections_free(&signals);
    return status;
}

void cli_report_after(const char *folder)
{
    chirp_error err;
    chirp_path summary;
    /* A daemon that is stopped before it has a bank leaves nothing. */
    if (chirp_path_join(folder, chirp_output_name(CHIRP_OUTPUT_SUMMARY), &summary, &err) ==
            CHIRP_OK &&
        access(summary.text, F_OK) == 0 && write_page(folder, NULL, true, &err) != CHIRP_OK)
        chirp_log_warn("%s; 'chirpd report' can try again", err.message);
}

static chirp_status run(cli_args *args, chirp_error *err)
{
    const char *folder = args->operands[0];
    chirp_path page;
    if (args->operand_count > 1)
        return chirp_fail(err, CHIRP_ERR_CONFIG, "unexpected argument '%s'", args->operands[1]);
    CHIRP_TRY(chirp_path_join(folder, chirp_output_name(CHIRP_OUTPUT_REPORT), &page, err));
    CHIRP_TRY(write_page(folder, args->config.injections_file, false, err));
    puts(page.text);
    return CHIRP_OK;
}

const cli_command cli_report = {
    .name = "report",
    .usage = "[options] DIR",
    .summary = "Write DIR/report.html, a page about a run's results",
    .details =
        "search, merge and serve write it when they end. This makes it afresh, even while the\n"
        "run goes on. If the strain itself held signals, name them with injections.file.",
    .operands = "output folder",
    .groups = "injections",
    .run = run,
};
