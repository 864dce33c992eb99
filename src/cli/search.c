#include "cli/stream.h"

#include <ctype.h>
#include <stdlib.h>

enum { MAX_SHARDS = 1000000 };

static const cli_option options[] = {
    {"shard", "I/N", "search only share I of N, from 0; 'chirpd merge' joins them"},
    CLI_INPUT_OPTIONS,
    {0},
};

static chirp_status read_shard(const char *text, chirp_shard *out, chirp_error *err)
{
    char *end;
    const long index = strtol(text, &end, 10);
    const long count = isdigit((unsigned char)*text) && *end == '/' ? strtol(end + 1, &end, 10) : 0;
    if (*end || index >= count || count < 1 || count > MAX_SHARDS)
        return chirp_fail(err, CHIRP_ERR_CONFIG,
                          "--shard must be I/N, with I from 0 to N - 1 and N at most %d, not '%s'",
                          MAX_SHARDS, text);
    *out = (chirp_shard){(int)index, (int)count};
    return CHIRP_OK;
}

static chirp_status run(cli_args *args, chirp_error *err)
{
    cli_task task = {0};
    if (cli_value(args, "shard"))
        CHIRP_TRY(read_shard(cli_value(args, "shard"), &task.shard, err));
    return cli_stream(args, &task, err);
}

const cli_command cli_search = {
    .name = "search",
    .usage = "[options] -o DIR [IFO:]FILE|DIR...",
    .summary = "Search archived strain, and print the best candidates",
    .details = "Files may come in any order. IFO:, such as H1:, is needed only where a file does\n"
               "not name its detector. With no --bank, one is placed on the strain's spectrum.\n"
               "The same command resumes a search that was interrupted.\n\n"
               "  chirpd search -o out H-*.hdf5 L-*.hdf5\n"
               "  chirpd search --from 2017-08-17 --to 2017-08-18 --shard 0/4 -o shard-0 O2/\n"
               "  chirpd search --bank bank.h5 --simulate 86400 --glitch-rate 0.02 -o out",
    .output = "folder for the results",
    .operands = "strain files",
    .groups = CLI_SEARCH_GROUPS,
    .options = options,
    .simulates = true,
    .run = run,
};
