#include "cli/stream.h"
#include "search/files/shards.h"
#include "sink/folder.h"
#include "sink/shard_inputs.h"

static const cli_option options[] = {
    {"strain", "PATH", "the shards' input, as [IFO:]FILE|DIR, if it has moved (repeatable)"},
    {0},
};

/* The shard's settings, but for those that the command line gives. */
static chirp_status read_settings(const cli_args *args, const char *shard, chirp_config *out,
                                  chirp_error *err)
{
    chirp_path path;
    CHIRP_TRY(chirp_config_init(out, err));
    if (args->config.bank_file)
        return chirp_fail(err, CHIRP_ERR_CONFIG, "merge takes no bank: it uses the shards' own");
    CHIRP_TRY(chirp_output_path(shard, CHIRP_OUTPUT_SETTINGS, &path, err));
    CHIRP_TRY(chirp_config_read(out, path.text, err));
    CHIRP_TRY(chirp_config_overlay(out, &args->config, err));
    return chirp_config_check(out, err);
}

/* Runs the shards' own search, with nothing left to filter. */
static chirp_status finish(const cli_args *args, const chirp_shards *shards, chirp_error *err)
{
    const cli_task task = {.merged = shards->folders, .merged_count = shards->count};
    chirp_h5_strings recorded = {0};
    cli_args search = {.command = &cli_search, .output = args->output};
    chirp_status status = read_settings(args, shards->folders[0], &search.config, err);
    if (status == CHIRP_OK)
        status = chirp_shard_inputs_read(shards->folders[0], &recorded, err);
    search.operands = args->repeat_count > 0 ? (char **)args->repeats : recorded.items;
    search.operand_count = args->repeat_count > 0 ? args->repeat_count : (int)recorded.count;
    if (status == CHIRP_OK)
        status = cli_stream(&search, &task, err);
    chirp_config_free(&search.config);
    chirp_h5_strings_free(&recorded);
    return status;
}

static chirp_status run(cli_args *args, chirp_error *err)
{
    chirp_shards shards;
    chirp_status status =
        chirp_shards_open((const char *const *)args->operands, args->operand_count, &shards, err);
    if (status == CHIRP_OK)
        status = finish(args, &shards, err);
    chirp_shards_free(&shards);
    return status;
}

const cli_command cli_merge = {
    .name = "merge",
    .usage = "[options] -o DIR DIR...",
    .summary = "Join the shards of a search, and print the best candidates",
    .details = "Give every shard's folder, in any order. The results are those of one search of\n"
               "it all. Candidates are followed up on the CPU, in the shards' strain.\n\n"
               "  chirpd merge -o out shard-*",
    .output = "folder for the results",
    .operands = "folders of shards",
    .groups = "",
    .options = options,
    .repeatable = "strain",
    .run = run,
};
