#include "cli/bench.h"

#include "bank/durations.h"
#include "chirp/log.h"
#include "core/hd.h"
#include "search/schedule.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const cli_option options[] = {
    {"workload", "NAME", "classic, loop, whole or live (classic)"},
    {"verify", NULL, "compare the fast engine's triggers with the direct engine's"},
    {"templates", "N", "use only this many templates, evenly spread over the bank"},
    {"samples", "N", "classic: samples in the block (1048576)"},
    {"duration", "S", "seconds of noise (loop 4096, whole 2048, --verify 256)"},
    {"injections", "N", "live: mergers to time (100)"},
    {"json", NULL, "print the results as JSON"},
    {0},
};

typedef struct {
    const char *name;
    const char *const *presets;
    const char *size; /* the option that says how much work it does */
    int duration_s;
    chirp_status (*run)(const cli_bench_setup *setup, json_t *report, chirp_error *err);
} workload;

static const workload workloads[] = {
    {"classic",
     (const char *const[]){"waveform.model=taylorf2", "waveform.order=2", "bank.mass_max=3",
                           "filter.sample_rate=4096", "filter.snr_threshold=5.5",
                           "filter.chisq_bins=0", NULL},
     "samples", 0, cli_bench_classic},
    {"loop",
     (const char *const[]){"bank.spin_max=0.99", "filter.snr_threshold=6", "filter.chisq_bins=0",
                           NULL},
     "duration", 4096, cli_bench_loop},
    {"whole", (const char *const[]){"bank.spin_max=0.99", NULL}, "duration", 2048, cli_bench_whole},
    {"live", (const char *const[]){"bank.spin_max=0.99", "simulate.detectors=H1,L1,V1", NULL},
     "injections", 0, cli_bench_live},
};
static const workload verification = {"verify", NULL, "duration", 256, cli_bench_verify};

/* NULL if there is none of that name. --verify alone takes a search's defaults. */
static const workload *named_workload(const cli_args *args)
{
    const char *name = cli_value(args, "workload");
    if (!name)
        return cli_value(args, "verify") ? &verification : &workloads[0];
    for (size_t i = 0; i < CHIRP_COUNT(workloads); i++)
        if (strcasecmp(name, workloads[i].name) == 0)
            return &workloads[i];
    return NULL;
}

static const char *const *presets(const cli_args *args)
{
    const workload *named = named_workload(args);
    return named ? named->presets : NULL;
}

chirp_status cli_bench_sample(const chirp_bank *bank, size_t count, chirp_template **out,
                              chirp_error *err)
{
    *out = calloc(count, sizeof **out);
    if (!*out)
        return chirp_fail_memory(err, "a sample of the bank");
    for (size_t i = 0; i < count; i++)
        (*out)[i] = chirp_bank_templates(bank)[i * chirp_bank_count(bank) / count];
    return CHIRP_OK;
}

static chirp_status thin_bank(cli_bench_setup *setup, chirp_error *err)
{
    int64_t count = 0;
    CHIRP_TRY(cli_integer(setup->args, "templates", 1, (int64_t)chirp_bank_count(setup->bank),
                          &count, err));
    if (count == 0)
        return CHIRP_OK;
    chirp_template *sample;
    CHIRP_TRY(cli_bench_sample(setup->bank, (size_t)count, &sample, err));
    chirp_bank_free(setup->bank);
    const chirp_status status = chirp_bank_create(sample, (size_t)count, &setup->bank, err);
    free(sample);
    return status;
}

static chirp_status get_bank(cli_bench_setup *setup, chirp_error *err)
{
    const chirp_config *config = &setup->args->config;
    const chirp_bank_override override = chirp_config_bank_override(config);
    const chirp_place_options space = chirp_config_place_options(config);
    if (config->bank_file) {
        CHIRP_TRY(chirp_bank_load(config->bank_file, &override, &setup->bank, err));
    } else {
        chirp_log_info("placing a bank from %g to %g Msun", space.mass_min, space.mass_max);
        CHIRP_TRY(chirp_place(&space, &setup->psd, &setup->bank, err));
    }
    CHIRP_TRY(thin_bank(setup, err));
    chirp_durations durations;
    CHIRP_TRY(chirp_bank_durations(setup->bank, space.f_low_hz, &durations, err));
    setup->longest_s = durations.longest_s;
    free(durations.each_s);
    return chirp_bank_check_band(setup->bank, space.f_low_hz, err);
}

static chirp_status prepare(cli_bench_setup *setup, chirp_error *err)
{
    const chirp_config *config = &setup->args->config;
    const double nyquist_hz = config->engine.sample_rate_hz / 2.0;
    CHIRP_TRY(cli_integer(setup->args, "duration", 1, 100000000, &setup->duration_s, err));
    setup->engine = config->engine;
    CHIRP_TRY(chirp_devices_parse(config->device, &setup->engine.devices, err));
    CHIRP_TRY(chirp_config_psd_or_design(config, NULL, nyquist_hz, &setup->psd, err));
    CHIRP_TRY(get_bank(setup, err));
    setup->stride_s = (int)chirp_schedule_stride_s(config->search_stride_s, setup->longest_s);
    return CHIRP_OK;
}

static chirp_status report_on(const workload *chosen, const cli_bench_setup *setup,
                              chirp_error *err)
{
    json_t *report = json_pack("{ss ss sI}", "version", CHIRP_VERSION, "workload", chosen->name,
                               "templates", (json_int_t)chirp_bank_count(setup->bank));
    const chirp_status status = chosen->run(setup, report, err);
    const bool failed = json_is_false(json_object_get(report, "passed"));
    if (status == CHIRP_OK && cli_value(setup->args, "json")) {
        json_dumpf(report, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(6));
        putchar('\n');
    } else if (status == CHIRP_OK) {
        cli_bench_print(report);
    }
    json_decref(report);
    return failed ? chirp_fail(err, CHIRP_ERR_IO, "the engines differ by more than they may")
                  : status;
}

static chirp_status run(cli_args *args, chirp_error *err)
{
    const workload *chosen = named_workload(args);
    if (!chosen)
        return chirp_fail(err, CHIRP_ERR_CONFIG,
                          "--workload must be classic, loop, whole or live, not '%s'",
                          cli_value(args, "workload"));
    if (cli_value(args, "verify"))
        chosen = &verification;
    else if (args->operand_count > 0)
        return chirp_fail(err, CHIRP_ERR_CONFIG,
                          "unexpected argument '%s': only --verify takes strain",
                          args->operands[0]);
    for (const workload *other = workloads; other < workloads + CHIRP_COUNT(workloads); other++)
        if (cli_value(args, other->size) && strcmp(other->size, chosen->size) != 0)
            return chirp_fail(err, CHIRP_ERR_CONFIG, "%s takes --%s, not --%s", chosen->name,
                              chosen->size, other->size);
    cli_bench_setup setup = {.args = args, .duration_s = chosen->duration_s};
    chirp_status status = prepare(&setup, err);
    if (status == CHIRP_OK)
        status = report_on(chosen, &setup, err);
    chirp_bank_free(setup.bank);
    chirp_psd_free(&setup.psd);
    return status;
}

const cli_command cli_bench = {
    .name = "bench",
    .usage = "[options] [--json]\n       chirpd bench --verify [options] [[IFO:]FILE|DIR...]",
    .summary = "Measure template rates, or check the fast engine against the direct one",
    .details = "  classic  a 2PN bank of 1 to 3 Msun on one block, with each engine, by stage\n"
               "  loop     the spin bank over 4096 s, at threshold 6 with no chi-squared\n"
               "  whole    a whole search of two detectors' files with the spin bank\n"
               "  live     the daemon on three detectors' frames, timed from merger to alert\n\n"
               "--verify takes a search's settings, and Gaussian noise unless it is given strain.",
    .operands = "strain files",
    .operands_optional = true,
    .groups = "waveform bank filter psd asd",
    .more_presets = presets,
    .options = options,
    .run = run,
};
