#include "cli/stream.h"

#include "chirp/log.h"
#include "chirp/search.h"
#include "cli/best.h"
#include "cli/report.h"
#include "cli/stop.h"
#include "cli/strain.h"
#include "core/clock.h"
#include "core/text.h"
#include "sink/folder.h"

#include <ctype.h>

static bool stopping(void *context)
{
    (void)context;
    return cli_stop_asked();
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
    cli_strain strain;
    chirp_bank *bank;
    chirp_text settings, fixed_settings;
} inputs;

/* The settings, after a comment that names the strain. */
static chirp_status describe(const cli_args *args, chirp_text *text, chirp_error *err)
{
    CHIRP_TRY(chirp_text_begin(text, err));
    FILE *to = text->to;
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
    return chirp_text_end(text, err);
}

static chirp_status describe_fixed(const cli_args *args, bool follow, chirp_text *text,
                                   chirp_error *err)
{
    CHIRP_TRY(chirp_text_begin(text, err));
    chirp_config_print_fixed(&args->config, args->command->groups, follow, text->to);
    if (!follow)
        chirp_config_print_fixed(&args->config, "simulate", false, text->to);
    return chirp_text_end(text, err);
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

static chirp_status open_strain(const cli_args *args, const cli_task *task, cli_strain *out,
                                chirp_error *err)
{
    const bool merges = task->merged_count > 0;
    const cli_reading reading = task->daemon                      ? CLI_READ_FOLLOW
                                : merges || task->shard.count > 0 ? CLI_READ_SOME
                                                                  : CLI_READ_RANGE;
    const chirp_status status =
        cli_strain_open(&args->config, args->operands, args->operand_count, reading, out, err);
    if (status == CHIRP_OK || !merges || out->source)
        return status;
    return chirp_fail(err, status,
                      "%s; a merge reads the shards' strain: if it has moved, give --strain",
                      err->message);
}

/* Injections that all miss the strain are surely for other GPS times than were meant. */
static chirp_status check_injections(const cli_strain *in, const char *path, chirp_error *err)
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
        CHIRP_TRY(chirp_devices_parse(config->device, &in->devices, err));
    if (args->command->simulates)
        CHIRP_TRY(check_simulation(args, err));
    CHIRP_TRY(open_strain(args, task, &in->strain, err));
    if (config->injections_file && !follow)
        CHIRP_TRY(check_injections(&in->strain, config->injections_file, err));
    if (config->bank_file && filters)
        CHIRP_TRY(chirp_bank_load(config->bank_file, &override, &in->bank, err));
    CHIRP_TRY(describe_fixed(args, follow, &in->fixed_settings, err));
    return describe(args, &in->settings, err);
}

static void unload(inputs *in)
{
    chirp_text_free(&in->settings);
    chirp_text_free(&in->fixed_settings);
    chirp_bank_free(in->bank);
    cli_strain_free(&in->strain);
}

static chirp_status search(const cli_args *args, const cli_task *task, inputs *in, double setup_s,
                           chirp_error *err)
{
    cli_best best = {0};
    bool was_finished = false;
    chirp_search_options options = cli_search_options(&args->config, &in->strain);
    options.engine.devices = in->devices;
    options.bank = in->bank;
    options.shard = task->shard;
    options.inputs = (const char *const *)args->operands;
    options.input_count = args->operand_count;
    options.merged = task->merged;
    options.merged_count = task->merged_count;
    options.was_finished = &was_finished;
    options.folder = args->output;
    options.settings = in->settings.bytes;
    options.fixed_settings = in->fixed_settings.bytes;
    options.setup_s = setup_s;
    options.stopping = stopping;
    options.on_candidate = on_candidate;
    options.context = &best;
    CHIRP_TRY(task->daemon ? task->daemon(args, &options, in->strain.qualities, err)
                           : chirp_search(&options, err));
    if (!was_finished)
        cli_best_print(&best, task->daemon ? "No new candidates." : "No candidates.", stdout);
    if (!was_finished || !chirp_output_exists(args->output, CHIRP_OUTPUT_REPORT))
        cli_report_after(args->output, &in->strain.injections);
    return CHIRP_OK;
}

chirp_status cli_stream(const cli_args *args, const cli_task *task, chirp_error *err)
{
    const double started_s = chirp_clock_s();
    cli_catch_stop("\nchirpd: stopping after the block in hand; Ctrl-C again stops at once\n");
    inputs in = {0};
    chirp_status status = load(args, task, &in, err);
    if (status == CHIRP_OK)
        status = search(args, task, &in, chirp_clock_s() - started_s, err);
    unload(&in);
    return status;
}

chirp_status cli_check_inputs(const cli_args *args, chirp_error *err)
{
    inputs in = {0};
    const chirp_status status = load(args, &(cli_task){0}, &in, err);
    unload(&in);
    return status;
}
