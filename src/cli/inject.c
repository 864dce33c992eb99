#include "chirp/campaign.h"
#include "chirp/log.h"
#include "cli/cli.h"
#include "cli/signals.h"
#include "core/file.h"

#include <unistd.h>

static const cli_option options[] = {
    {"start", "GPS", "start of the time to fill, in whole seconds (1400000000)"},
    {"duration", "S", "its length (30000)"},
    {"spacing", "S", "mean time between mergers (30)"},
    {"detectors", "LIST", "the network whose SNR sets the distances (H1,L1)"},
    {"snr-min", "SNR", "least expected network SNR; keep it below what can be found (5)"},
    {"seed", "N", "seed of the population (1)"},
    {0},
};

static const char *const presets[] = {"simulate.duration=30000", NULL};

static chirp_status read_options(const cli_args *args, chirp_population *out, chirp_error *err)
{
    const chirp_config *config = &args->config;
    *out = (chirp_population){.space = chirp_config_place_options(config),
                              .waveform = chirp_config_signal_defaults(config),
                              .spacing_s = 30,
                              .snr_min = 5};
    CHIRP_TRY(cli_number(args, "spacing", 1, 1e8, &out->spacing_s, err));
    CHIRP_TRY(cli_number(args, "snr-min", 0.1, 1000, &out->snr_min, err));
    const double least_s = (config->coinc_cluster_window_s + 1) / (1 - CHIRP_POPULATION_JITTER);
    if (out->spacing_s < least_s)
        return chirp_fail(err, CHIRP_ERR_CONFIG,
                          "--spacing must be over %.4g s, or signals hide each other within "
                          "coinc.cluster_window",
                          least_s);
    if (access(args->output, F_OK) == 0)
        return chirp_fail(err, CHIRP_ERR_CONFIG, "%s is already there: choose another name",
                          args->output);
    return CHIRP_OK;
}

static chirp_status inject(const cli_args *args, chirp_simulation *network,
                           chirp_injections *signals, chirp_error *err)
{
    chirp_population population;
    chirp_path folder;
    CHIRP_TRY(read_options(args, &population, err));
    CHIRP_TRY(
        chirp_config_simulation(&args->config, args->config.engine.sample_rate_hz, network, err));
    population.network = network;
    CHIRP_TRY(chirp_population_draw(&population, signals, err));
    CHIRP_TRY(chirp_path_folder(args->output, &folder, err));
    CHIRP_TRY(chirp_make_folders(folder.text, err));
    CHIRP_TRY(cli_save_signals(signals, args->output, err));
    chirp_log_info("wrote %zu signals to %s", signals->count, args->output);
    return CHIRP_OK;
}

static chirp_status run(cli_args *args, chirp_error *err)
{
    chirp_simulation network = {0};
    chirp_injections signals = {0};
    const chirp_status status = inject(args, &network, &signals, err);
    chirp_injections_free(&signals);
    chirp_simulation_free(&network);
    return status;
}

const cli_command cli_inject = {
    .name = "inject",
    .usage = "[options] -o FILE",
    .summary = "Draw a population of signals, for measuring sensitivity",
    .details = "Masses and spins fill the limits of bank.*. Distances suit the noise of psd.* or "
               "asd.*,\nor else Advanced LIGO's design curve. For example:\n"
               "  chirpd inject -s bank.mass_min=10 --duration 30000 -o signals.txt\n"
               "  chirpd search -s bank.mass_min=10 --simulate 30000 -s "
               "injections.file=signals.txt -o out\n"
               "  chirpd sensitivity out",
    .output = "text file for the signals",
    .groups = "waveform bank psd asd",
    .presets = presets,
    .options = options,
    .simulates = true,
    .run = run,
};
