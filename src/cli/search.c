#include "cli/stream.h"

static const cli_option options[] = {
    {"simulate", "S", "search this many seconds of simulated noise, in place of files"},
    CLI_NOISE_OPTIONS,
    {0},
};

static chirp_status run(cli_args *args, chirp_error *err)
{
    const bool simulated = args->config.simulate_duration_s > 0;
    if (simulated && args->operand_count > 0)
        return chirp_fail(err, CHIRP_ERR_CONFIG,
                          "give strain files or --simulate (simulate.duration), not both");
    for (const cli_option *own = options + 1; own->name && !simulated; own++)
        if (cli_value(args, own->name))
            return chirp_fail(err, CHIRP_ERR_CONFIG, "--%s needs --simulate", own->name);
    return cli_stream(args, NULL, err);
}

const cli_command cli_search = {
    .name = "search",
    .usage = "[options] -o DIR [IFO:]FILE|DIR...",
    .summary = "Search archived strain, and print the best candidates",
    .details = "Files may come in any order. IFO:, such as H1:, is needed only where a file does\n"
               "not name its detector. With no --bank, one is placed on the strain's spectrum.\n\n"
               "  chirpd search -o out H-*.hdf5 L-*.hdf5\n"
               "  chirpd search --bank bank.h5 --simulate 86400 --glitch-rate 0.02 -o out",
    .output = "folder for the results",
    .operands = "strain files",
    .groups = "waveform bank filter psd asd gate veto segments injections coinc output search",
    .options = options,
    .simulates = true,
    .run = run,
};
