/* The workload that times a whole `chirpd search` process, from files to candidates. */
#include "cli/bench_site.h"

#include "core/clock.h"

#include <inttypes.h>

static chirp_status time_search(const cli_bench_site *site, json_t *report, chirp_error *err)
{
    char duration[32];
    snprintf(duration, sizeof duration, "%" PRId64, site->setup->duration_s);
    /* The search adds any injections itself. */
    CHIRP_TRY(cli_bench_run((const char *const[]){"chirpd", "simulate", "-c", site->settings.text,
                                                  "-s", "injections.file=", "--duration", duration,
                                                  "-o", site->frames.text, NULL},
                            NULL, err));
    struct rusage usage;
    const double start_s = chirp_clock_s();
    CHIRP_TRY(
        cli_bench_run((const char *const[]){"chirpd", "search", "-c", site->settings.text, "-s",
                                            "simulate.duration=0", "--bank", site->bank.text, "-o",
                                            site->results.text, site->frames.text, NULL},
                      &usage, err));
    const double wall_s = chirp_clock_s() - start_s;

    json_t *summary;
    CHIRP_TRY(cli_bench_summary(site, &summary, err));
    cli_bench_describe(summary, &usage, report);
    const double templates = (double)chirp_bank_count(site->setup->bank);
    json_object_update_new(report, json_pack("{sf sf}", "wall_s", wall_s, "trt",
                                             templates * cli_bench_analysed_s(summary) / wall_s));
    json_decref(summary);
    return CHIRP_OK;
}

chirp_status cli_bench_whole(const cli_bench_setup *setup, json_t *report, chirp_error *err)
{
    return cli_bench_on_site(setup, time_search, report, err);
}
