#include "chirp/log.h"
#include "cli/frames.h"
#include "cli/signals.h"
#include "core/array.h"
#include "core/file.h"
#include "core/hd.h"
#include "core/threads.h"

#include <inttypes.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

static const cli_option options[] = {
    CLI_NOISE_OPTIONS,
    {"duration", "S", "seconds of strain (256)"},
    {"frame-length", "S", "seconds in each file (4096)"},
    CLI_FRAME_OPTIONS,
    {"sample-rate", "HZ", "a power of two (4096)"},
    {"no-noise", NULL, "write the signals alone"},
    {"signal", "M1,M2", "add a binary of these masses; M1,M2,S1,S2 gives it aligned spins"},
    {"snr", "SNR", "its network SNR from filter.f_low (20)"},
    {"merger", "S", "its merger, in seconds after the start (three quarters of the way)"},
    {0},
};

enum { MAX_FILE_SAMPLES = 1 << 28, SAMPLES_AT_ONCE = 1 << 27 };

static const char *const presets[] = {"simulate.duration=256", NULL};

typedef struct {
    const char *folder;
    chirp_simulation noise;
    int64_t frame_s;
    chirp_frame form; /* what all the frames share */
    bool noiseless;
    double f_low_hz;
    chirp_injections signals;
} simulation;

static chirp_status read_options(const cli_args *args, simulation *sim, chirp_error *err)
{
    *sim = (simulation){.folder = args->output,
                        .frame_s = 4096,
                        .noiseless = cli_value(args, "no-noise") != NULL,
                        .f_low_hz = args->config.engine.f_low_hz};
    int64_t rate_hz = 4096;
    CHIRP_TRY(cli_integer(args, "frame-length", 1, CHIRP_FRAME_MAX_S, &sim->frame_s, err));
    CHIRP_TRY(cli_integer(args, "sample-rate", 512, CHIRP_MAX_STRAIN_RATE_HZ, &rate_hz, err));
    if (rate_hz & (rate_hz - 1))
        return chirp_fail(err, CHIRP_ERR_CONFIG,
                          "--sample-rate must be a power of two, not %" PRId64, rate_hz);
    if (sim->noiseless && args->config.simulate_glitch_rate_hz > 0)
        return chirp_fail(err, CHIRP_ERR_CONFIG, "give --no-noise or --glitch-rate, not both");
    sim->frame_s = CHIRP_MIN(sim->frame_s, args->config.simulate_duration_s);
    if (sim->frame_s * rate_hz > MAX_FILE_SAMPLES)
        return chirp_fail(err, CHIRP_ERR_CONFIG,
                          "a file may hold up to %d samples: lower --frame-length",
                          MAX_FILE_SAMPLES);
    sim->form = (chirp_frame){.kind = CLI_SIMULATED_KIND, .sample_rate_hz = (int)rate_hz};
    CHIRP_TRY(cli_frame_format(args, &sim->form, err));
    return chirp_config_simulation(&args->config, (int)rate_hz, &sim->noise, err);
}

static chirp_status read_binary(const char *text, chirp_template *binary, chirp_error *err)
{
    double *const fields[] = {&binary->mass1, &binary->mass2, &binary->spin1z, &binary->spin2z};
    const char *at = text;
    for (size_t i = 0; i < CHIRP_COUNT(fields); i++) {
        char *end;
        *fields[i] = strtod(at, &end);
        if (end != at && !*end && i % 2 == 1)
            return CHIRP_OK;
        if (end == at || *end != ',')
            break;
        at = end + 1;
    }
    return chirp_fail(err, CHIRP_ERR_CONFIG, "--signal must be M1,M2 or M1,M2,S1,S2, not '%s'",
                      text);
}

static chirp_status make_signal(const cli_args *args, const simulation *sim,
                                chirp_injection *signal, chirp_error *err)
{
    double snr = 20, merger_s = 0.75 * (double)sim->noise.duration_s;
    CHIRP_TRY(cli_number(args, "snr", 0.1, 1e5, &snr, err));
    CHIRP_TRY(cli_number(args, "merger", 0, (double)sim->noise.duration_s, &merger_s, err));
    *signal = (chirp_injection){.binary = chirp_config_signal_defaults(&args->config),
                                .gps_s = (double)sim->noise.start_s + merger_s};
    CHIRP_TRY(read_binary(cli_value(args, "signal"), &signal->binary, err));
    if (cli_place_signal(&sim->noise, sim->f_low_hz, snr, signal, err) != CHIRP_OK)
        return chirp_fail(err, CHIRP_ERR_CONFIG, "--signal: %s", err->message);
    return CHIRP_OK;
}

static chirp_status load_signals(const cli_args *args, simulation *sim, chirp_error *err)
{
    chirp_injections *signals = &sim->signals;
    const bool one_more = cli_value(args, "signal") != NULL;
    if (!one_more && (cli_value(args, "snr") || cli_value(args, "merger")))
        return chirp_fail(err, CHIRP_ERR_CONFIG, "--snr and --merger need --signal");
    CHIRP_TRY(chirp_config_injections(&args->config, signals, err));
    for (int i = 0; i < sim->noise.detector_count && (one_more || signals->count > 0); i++) {
        const chirp_detector *site;
        CHIRP_TRY(chirp_detector_require(sim->noise.detectors[i].name, &site, err));
    }
    if (!one_more)
        return CHIRP_OK;
    size_t capacity = signals->count;
    CHIRP_TRY(
        chirp_reserve(&signals->items, &capacity, signals->count + 1, sizeof *signals->items, err));
    return make_signal(args, sim, &signals->items[signals->count++], err);
}

static chirp_status write_frames(const simulation *sim, chirp_noise *noise,
                                 chirp_injector *injector, chirp_frame frame, chirp_segment files,
                                 chirp_error *err)
{
    const int64_t start_s = sim->noise.start_s + files.start * sim->frame_s;
    const int64_t end_s =
        sim->noise.start_s + CHIRP_MIN(files.end * sim->frame_s, sim->noise.duration_s);
    for (frame.start_s = start_s; frame.start_s < end_s; frame.start_s += sim->frame_s) {
        frame.duration_s = CHIRP_MIN(sim->frame_s, end_s - frame.start_s);
        const int64_t first = frame.start_s * sim->noise.sample_rate_hz;
        const size_t count = (size_t)(frame.duration_s * sim->noise.sample_rate_hz);
        if (noise)
            chirp_noise_fill(noise, first, count, frame.samples);
        else
            memset(frame.samples, 0, count * sizeof *frame.samples);
        CHIRP_TRY(
            chirp_injector_add(injector, first, frame.sample_rate_hz, frame.samples, count, err));
        CHIRP_TRY(chirp_frame_write(&frame, sim->folder, err));
    }
    return CHIRP_OK;
}

/* The detector's files of these numbers. */
static chirp_status write_files(const simulation *sim, const char *name, chirp_segment files,
                                chirp_error *err)
{
    chirp_frame frame = sim->form;
    frame.detector = name;
    frame.samples = malloc((size_t)(sim->frame_s * frame.sample_rate_hz) * sizeof(double));
    if (!frame.samples)
        return chirp_fail_memory(err, "a frame: lower --frame-length");
    chirp_noise *noise = NULL;
    chirp_injector *injector;
    chirp_status status = chirp_injector_create(&sim->signals, name, &injector, err);
    if (status == CHIRP_OK && !sim->noiseless)
        status = chirp_simulation_noise(&sim->noise, name, &noise, err);
    if (status == CHIRP_OK)
        status = write_frames(sim, noise, injector, frame, files, err);
    chirp_noise_free(noise);
    chirp_injector_free(injector);
    free(frame.samples);
    return status;
}

/* Threads take a detector each, or a share of one as far as memory allows. */
static chirp_status write_detectors(const simulation *sim, chirp_error *err)
{
    const int detectors = sim->noise.detector_count;
    const int64_t files = chirp_ceil_div(sim->noise.duration_s, sim->frame_s);
    const int64_t threads = CHIRP_MIN(omp_get_max_threads(),
                                      SAMPLES_AT_ONCE / (sim->frame_s * sim->noise.sample_rate_hz));
    const int shares = (int)CHIRP_MAX(1, CHIRP_MIN(files, threads / detectors));
    chirp_status status = CHIRP_OK;
#pragma omp parallel for schedule(dynamic)
    for (int i = 0; i < detectors * shares; i++) {
        const int share = i / detectors;
        const chirp_segment own = {files * share / shares, files * (share + 1) / shares};
        chirp_error own_err;
        chirp_keep_failure(
            write_files(sim, sim->noise.detectors[i % detectors].name, own, &own_err), &own_err,
            &status, err);
    }
    return status;
}

/* A table that injections.file reads, of the signals that merge in the simulated time. */
static void print_signals(const simulation *sim)
{
    cli_print_signal_header(stdout);
    puts(" network_snr");
    size_t outside = 0;
    for (size_t i = 0; i < sim->signals.count; i++) {
        const chirp_injection *s = &sim->signals.items[i];
        if (s->gps_s < (double)sim->noise.start_s ||
            s->gps_s > (double)(sim->noise.start_s + sim->noise.duration_s)) {
            outside++;
            continue;
        }
        cli_print_signal(s, stdout);
        printf(" %.2f\n", cli_network_snr(&sim->noise, sim->f_low_hz, s));
    }
    if (outside > 0)
        chirp_log_warn("%zu of %zu signals merge outside the simulated time (see --start)", outside,
                       sim->signals.count);
}

static chirp_status simulate(const cli_args *args, simulation *sim, chirp_error *err)
{
    CHIRP_TRY(read_options(args, sim, err));
    CHIRP_TRY(load_signals(args, sim, err));
    CHIRP_TRY(chirp_make_folders(sim->folder, err));
    CHIRP_TRY(write_detectors(sim, err));
    chirp_log_info("wrote GPS %" PRId64 " to %" PRId64 " in %s", sim->noise.start_s,
                   sim->noise.start_s + sim->noise.duration_s, sim->folder);
    if (sim->signals.count > 0)
        print_signals(sim);
    return CHIRP_OK;
}

static chirp_status run(cli_args *args, chirp_error *err)
{
    simulation sim;
    const chirp_status status = simulate(args, &sim, err);
    chirp_simulation_free(&sim.noise);
    chirp_injections_free(&sim.signals);
    return status;
}

const cli_command cli_simulate = {
    .name = "simulate",
    .usage = "[options] -o DIR",
    .summary = "Write coloured noise with glitches and signals, as frames",
    .details =
        "The noise follows psd.* or asd.*, or else Advanced LIGO's design curve. Signals come "
        "from\n--signal and injections.file, and are listed on stdout. For example:\n"
        "  chirpd simulate --signal 1.4,1.3 --snr 25 -o frames",
    .output = "folder for the frames",
    .groups = "waveform psd asd injections",
    .presets = presets,
    .options = options,
    .simulates = true,
    .run = run,
};
