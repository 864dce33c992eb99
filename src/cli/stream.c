#include "cli/stream.h"

#include "chirp/log.h"
#include "chirp/search.h"
#include "cli/best.h"
#include "cli/report.h"
#include "core/clock.h"
#include "core/file.h"
#include "sink/folder.h"

#include <ctype.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

static atomic_bool stop_asked;

static void on_signal(int number)
{
    static const char notice[] = "\nchirpd: stopping after the block in hand; "
                                 "Ctrl-C again stops at once\n";
    const bool again = atomic_exchange(&stop_asked, true);
    if (number != SIGINT)
        return;
    if (again) {
        signal(SIGINT, SIG_DFL);
        raise(SIGINT);
    } else if (write(STDERR_FILENO, notice, sizeof notice - 1) < 0) {
        return; /* nobody is listening */
    }
}

static void catch_signals(void)
{
    const struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

static bool stopping(void *context)
{
    (void)context;
    return atomic_load(&stop_asked);
}

static void on_candidate(void *best, const chirp_candidate *candidate)
{
    cli_best_offer(best, candidate);
    if (candidate->event_id[0] && !candidate->series_file[0])
        chirp_log_info("%s %s%s: GPS %.3f, network SNR %.1f, chirp mass %.3f, false-alarm rate %s, "
                       "latency %.1f s",
                       candidate->is_update ? "update to" : "candidate", candidate->event_id,
                       candidate->cutoff_hz > 0 ? " (early warning)" : "",
                       chirp_gps_seconds(candidate->time), candidate->network_snr,
                       chirp_template_chirp_mass(&candidate->tmpl),
                       cli_far_text(candidate->far, " Hz").text, candidate->latency_s);
}

/* What the settings and operands name, loaded. */
typedef struct {
    chirp_devices devices;
    chirp_simulation simulation;
    chirp_source *source;
    chirp_psd psds[CHIRP_MAX_DETECTORS];
    chirp_quality qualities[CHIRP_MAX_DETECTORS];
    chirp_injections injections;
    chirp_bank *bank;
    char *settings, *fixed_settings;
} inputs;

/* The settings, after a comment that names the strain. */
static chirp_status describe(const cli_args *args, char **text, chirp_error *err)
{
    size_t size;
    FILE *to = open_memstream(text, &size);
    if (!to)
        return chirp_fail_memory(err, "the settings");
    fprintf(to, "# To repeat this run: chirpd %s -c config.cfg -o DIR%s\n", args->command->name,
            args->operand_count > 0 ? ", with these inputs:" : "");
    for (int i = 0; i < args->operand_count; i++) {
        fputs("#   ", to);
        for (const char *c = args->operands[i]; *c; c++)
            fputc(iscntrl((unsigned char)*c) ? '?' : *c, to);
        fputc('\n', to);
    }
    fputc('\n', to);
    chirp_config_print(&args->config, to);
    return fclose(to) == 0 ? CHIRP_OK : chirp_fail_memory(err, "the settings");
}

static chirp_status describe_fixed(const cli_args *args, bool follow, char **text, chirp_error *err)
{
    size_t size;
    FILE *to = open_memstream(text, &size);
    if (!to)
        return chirp_fail_memory(err, "the settings");
    chirp_config_print_fixed(&args->config, args->command->groups, follow, to);
    if (!follow)
        chirp_config_print_fixed(&args->config, "simulate", false, to);
    return fclose(to) == 0 ? CHIRP_OK : chirp_fail_memory(err, "the settings");
}

static chirp_status load_by_detector(const chirp_config *config, inputs *in, chirp_error *err)
{
    for (int d = 0; d < chirp_source_detector_count(in->source); d++) {
        const char *name = chirp_source_detector_name(in->source, d);
        CHIRP_TRY(
            chirp_config_psd(config, name, config->engine.sample_rate_hz / 2.0, &in->psds[d], err));
        CHIRP_TRY(chirp_config_quality(config, name, &in->qualities[d], err));
    }
    return CHIRP_OK;
}

static chirp_status check_simulation(const cli_args *args, chirp_error *err)
{
    static const cli_option noise[] = {CLI_NOISE_OPTIONS, {0}};
    const bool simulated = args->config.simulate_duration_s > 0;
    if (simulated && args->operand_count > 0)
        return chirp_fail(err, CHIRP_ERR_CONFIG,
                          "give strain files or --simulate (simulate.duration), not both");
    for (const cli_option *option = noise; option->name && !simulated; option++)
        if (cli_value(args, option->name))
            return chirp_fail(err, CHIRP_ERR_CONFIG, "--%s needs --simulate", option->name);
    return CHIRP_OK;
}

static chirp_status open_files(const cli_args *args, const cli_task *task, inputs *in,
                               chirp_error *err)
{
    const chirp_config *config = &args->config;
    chirp_source_options source = chirp_config_source_options(config);
    source.follow = task->daemon;
    /* A shard needs few of the files, and cannot tell which until they are all listed. */
    chirp_segment range = {0};
    if (task->shard.count == 0 && task->merged_count == 0)
        range = (chirp_segment){
            chirp_gps_from_seconds(config->search_from_s),
            config->search_to_s > 0 ? chirp_gps_from_seconds(config->search_to_s) : INT64_MAX};
    source.range = task->daemon ? NULL : &range;
    const chirp_status status = chirp_source_open(&source, (const char *const *)args->operands,
                                                  args->operand_count, &in->source, err);
    if (status == CHIRP_OK || task->merged_count == 0)
        return status;
    return chirp_fail(err, status,
                      "%s; a merge reads the shards' strain: if it has moved, give --strain",
                      err->message);
}

static chirp_status open_source(const cli_args *args, const cli_task *task, inputs *in,
                                chirp_error *err)
{
    const chirp_config *config = &args->config;
    if (args->operand_count > 0)
        return open_files(args, task, in, err);
    CHIRP_TRY(chirp_config_simulation(config, config->engine.sample_rate_hz, &in->simulation, err));
    return chirp_source_simulate(&in->simulation, &in->source, err);
}

/* Injections that all miss the strain are surely for other GPS times than were meant. */
static chirp_status check_injections(const inputs *in, const char *path, chirp_error *err)
{
    chirp_segments data = {0};
    chirp_status status = CHIRP_OK;
    bool any = false;
    for (int d = 0; d < chirp_source_detector_count(in->source) && status == CHIRP_OK; d++) {
        status = chirp_source_segments(in->source, d, &data, err);
        for (size_t i = 0; i < in->injections.count && !any; i++)
            any = chirp_segments_hold(&data,
                                      (chirp_gps)(in->injections.items[i].gps_s * CHIRP_SECOND));
    }
    chirp_segments_free(&data);
    if (status == CHIRP_OK && !any)
        chirp_log_warn("%s: no injection merges within the strain", path);
    return status;
}

static chirp_status load(const cli_args *args, const cli_task *task, inputs *in, chirp_error *err)
{
    const bool follow = task->daemon, filters = task->merged_count == 0;
    const chirp_config *config = &args->config;
    const chirp_bank_override override = chirp_config_bank_override(config);
    if (filters)
        CHIRP_TRY(chirp_devices_parse(config->device ? config->device : "auto", &in->devices, err));
    if (args->command->simulates)
        CHIRP_TRY(check_simulation(args, err));
    CHIRP_TRY(open_source(args, task, in, err));
    CHIRP_TRY(load_by_detector(config, in, err));
    CHIRP_TRY(chirp_config_injections(config, &in->injections, err));
    if (config->injections_file && !follow)
        CHIRP_TRY(check_injections(in, config->injections_file, err));
    if (config->bank_file && filters)
        CHIRP_TRY(chirp_bank_load(config->bank_file, &override, &in->bank, err));
    CHIRP_TRY(describe_fixed(args, follow, &in->fixed_settings, err));
    return describe(args, &in->settings, err);
}

static void unload(inputs *in)
{
    free(in->settings);
    free(in->fixed_settings);
    chirp_bank_free(in->bank);
    chirp_injections_free(&in->injections);
    for (int d = 0; d < CHIRP_MAX_DETECTORS; d++) {
        chirp_psd_free(&in->psds[d]);
        chirp_quality_free(&in->qualities[d]);
    }
    chirp_source_free(in->source);
    chirp_simulation_free(&in->simulation);
}

static bool has_report(const char *folder)
{
    chirp_path path;
    chirp_error too_long;
    return chirp_path_join(folder, chirp_output_name(CHIRP_OUTPUT_REPORT), &path, &too_long) ==
               CHIRP_OK &&
           access(path.text, F_OK) == 0;
}

static chirp_status search(const cli_args *args, const cli_task *task, inputs *in, double setup_s,
                           bool *was_finished, chirp_error *err)
{
    const chirp_config *config = &args->config;
    const bool follow = chirp_source_follows(in->source);
    cli_best best = {0};
    chirp_search_options options = {
        .source = in->source,
        .injections = config->injections_file ? &in->injections : NULL,
        .qualities = in->qualities,
        .drift_window_s = config->drift_window_s,
        .gate_threshold = config->gate_threshold,
        .bank = in->bank,
        .place = chirp_config_place_options(config),
        .engine = config->engine,
        .stride_s = follow ? config->serve_stride_s : config->search_stride_s,
        .from = chirp_gps_from_seconds(config->search_from_s),
        .to = chirp_gps_from_seconds(config->search_to_s),
        .shard = task->shard,
        .inputs = (const char *const *)args->operands,
        .input_count = args->operand_count,
        .merged = task->merged,
        .merged_count = task->merged_count,
        .was_finished = was_finished,
        .coinc_pad_s = config->coinc_pad_s,
        .coinc_cluster_window_s = config->coinc_cluster_window_s,
        .statistic = config->statistic,
        .followup_far_hz = config->followup_far_hz,
        .coinc_far_hz = config->coinc_far_hz,
        .folder = args->output,
        .settings = in->settings,
        .fixed_settings = in->fixed_settings,
        .trigger_threshold = config->trigger_threshold,
        .retention_s = config->retention_days * CHIRP_DAY_S,
        .setup_s = setup_s,
        .stopping = stopping,
        .on_candidate = on_candidate,
        .context = &best,
    };
    options.engine.devices = in->devices;
    for (int d = 0; d < CHIRP_MAX_DETECTORS; d++)
        options.psds[d] = in->psds[d].count > 0 ? &in->psds[d] : NULL;
    CHIRP_TRY(task->daemon ? task->daemon(args, &options, in->qualities, err)
                           : chirp_search(&options, err));
    if (!*was_finished)
        cli_best_print(&best, stdout);
    return CHIRP_OK;
}

chirp_status cli_stream(const cli_args *args, const cli_task *task, chirp_error *err)
{
    const double started_s = chirp_clock_s();
    catch_signals();
    inputs in = {0};
    bool was_finished = false;
    chirp_status status = load(args, task, &in, err);
    if (status == CHIRP_OK)
        status = search(args, task, &in, chirp_clock_s() - started_s, &was_finished, err);
    unload(&in);
    if (status == CHIRP_OK && !(was_finished && has_report(args->output)))
        cli_report_after(args->output);
    return status;
}

chirp_status cli_check_inputs(const cli_args *args, chirp_error *err)
{
    inputs in = {0};
    const chirp_status status = load(args, &(cli_task){0}, &in, err);
    unload(&in);
    return status;
}
