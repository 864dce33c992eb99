#include "cli/report.h"

#include "chirp/log.h"
#include "cli/cli.h"
#include "cli/signals.h"
#include "report/report.h"
#include "sink/folder.h"

static chirp_status write_page(const char *folder, const char *injections_file, chirp_error *err)
{
    chirp_injections signals;
    chirp_error problem;
    const bool loaded = cli_run_signals(folder, injections_file, &signals, &problem) == CHIRP_OK;
    const chirp_report_options options = {folder, &signals, loaded ? NULL : problem.message};
    const chirp_status status = chirp_report_write(&options, err);
    if (status == CHIRP_OK && !loaded)
        chirp_log_warn("the report lacks the injections: %s", problem.message);
    chirp_injections_free(&signals);
    return status;
}

void cli_report_after(const char *folder, const chirp_injections *signals)
{
    /* A daemon that is stopped before it has a bank leaves nothing. */
    if (!chirp_output_exists(folder, CHIRP_OUTPUT_SUMMARY))
        return;
    chirp_error err;
    if (cli_keep_run_signals(folder, signals, &err) != CHIRP_OK)
        chirp_log_warn("%s", err.message);
    if (chirp_report_write(&(chirp_report_options){folder, signals, NULL}, &err) != CHIRP_OK)
        chirp_log_warn("%s; 'chirpd report' can try again", err.message);
}

static chirp_status run(cli_args *args, chirp_error *err)
{
    const char *folder = args->operands[0];
    chirp_path page;
    if (args->operand_count > 1)
        return chirp_fail(err, CHIRP_ERR_CONFIG, "unexpected argument '%s'", args->operands[1]);
    CHIRP_TRY(chirp_output_path(folder, CHIRP_OUTPUT_REPORT, &page, err));
    CHIRP_TRY(write_page(folder, args->config.injections_file, err));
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
