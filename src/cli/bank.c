#include "chirp/log.h"
#include "cli/bank_verify.h"
#include "cli/strain.h"
#include "core/clock.h"
#include "core/file.h"
#include "search/run.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const cli_option options[] = {
    {"force", NULL, "replace the -o file if it exists"},
    {0},
};

static chirp_status typical_psd(const chirp_config *config, const cli_strain *strain,
                                chirp_psd *out, chirp_error *err)
{
    const chirp_search_options search = cli_search_options(config, strain);
    chirp_condition_options conditions[CHIRP_MAX_DETECTORS];
    for (int d = 0; d < chirp_source_detector_count(strain->source); d++)
        conditions[d] = chirp_search_condition_options(&search, d, 0);
    CHIRP_TRY(chirp_condition_typical_psd(conditions, strain->source, out, err));
    if (out->count == 0)
        return chirp_fail(err, CHIRP_ERR_INPUT, "the strain has too little valid data for a PSD");
    return CHIRP_OK;
}

static chirp_status strain_psd(const chirp_config *config, char **inputs, int count, chirp_psd *out,
                               chirp_error *err)
{
    cli_strain strain = {0};
    chirp_status status = cli_strain_open(config, inputs, count, CLI_READ_RANGE, &strain, err);
    if (status == CHIRP_OK)
        status = typical_psd(config, &strain, out, err);
    cli_strain_free(&strain);
    return status;
}

/* That of the strain, as a search would take it; else that of psd.file; else the design curve. */
static chirp_status choose_psd(const chirp_config *config, char **inputs, int count, chirp_psd *out,
                               chirp_error *err)
{
    if (count > 0)
        return strain_psd(config, inputs, count, out, err);
    const bool has_file = config->psd_file || config->asd_file;
    if (!has_file && config->psd_files.count + config->asd_files.count > 0)
        return chirp_fail(err, CHIRP_ERR_CONFIG,
                          "a detector's own PSD applies only to its strain; name the strain, or "
                          "set psd.file or asd.file");
    if (!has_file)
        chirp_log_info("no strain, psd.file or asd.file: using Advanced LIGO's design curve");
    return chirp_config_psd_or_design(config, NULL, config->engine.sample_rate_hz / 2.0, out, err);
}

static chirp_status place(const cli_args *args, const chirp_psd *psd, chirp_error *err)
{
    const chirp_place_options space = chirp_config_place_options(&args->config);
    const double start_s = chirp_clock_s();
    chirp_bank *bank;
    CHIRP_TRY(chirp_place(&space, psd, &bank, err));
    const chirp_status status = chirp_bank_save(bank, args->output, err);
    if (status == CHIRP_OK)
        printf("%zu templates in %s (%.2f s)\n", chirp_bank_count(bank), args->output,
               chirp_clock_s() - start_s);
    chirp_bank_free(bank);
    return status;
}

/* Finds a path that cannot be written before the work is done, and not after. */
static chirp_status prepare_output(const cli_args *args, chirp_error *err)
{
    struct stat old;
    const bool exists = stat(args->output, &old) == 0;
    if (exists && !S_ISREG(old.st_mode))
        return chirp_fail(err, CHIRP_ERR_CONFIG, "-o %s is not a plain file", args->output);
    if (exists && old.st_size > 0 && !cli_value(args, "force"))
        return chirp_fail(err, CHIRP_ERR_CONFIG, "%s exists; name another file, or add --force",
                          args->output);
    chirp_path folder;
    CHIRP_TRY(chirp_path_folder(args->output, &folder, err));
    CHIRP_TRY(chirp_make_folders(folder.text, err));
    if (access(folder.text, W_OK) != 0)
        return chirp_fail(err, CHIRP_ERR_CONFIG, "cannot write to %s: %s", folder.text,
                          strerror(errno));
    return CHIRP_OK;
}

static chirp_status run(cli_args *args, chirp_error *err)
{
    const bool verifies = args->operand_count > 0 && strcmp(args->operands[0], "verify") == 0;
    const int first_strain = verifies ? 2 : 0;
    if (args->operand_count < first_strain)
        return chirp_fail(err, CHIRP_ERR_CONFIG, "no bank file given (see 'chirpd bank --help')");
    if (!verifies && !args->output)
        return chirp_fail(err, CHIRP_ERR_CONFIG,
                          "-o is missing: name the bank file (see 'chirpd bank --help')");
    if (args->output)
        CHIRP_TRY(prepare_output(args, err));
    chirp_psd psd = {0};
    chirp_status status = choose_psd(&args->config, args->operands + first_strain,
                                     args->operand_count - first_strain, &psd, err);
    if (status == CHIRP_OK)
        status =
            verifies ? cli_verify_bank(args, args->operands[1], &psd, err) : place(args, &psd, err);
    chirp_psd_free(&psd);
    return status;
}

const cli_command cli_bank = {
    .name = "bank",
    .usage = "[options] -o FILE [STRAIN...]\n       chirpd bank verify [options] FILE [STRAIN...]",
    .summary = "Place a template bank, or measure how well one covers its space",
    .details =
        "The noise is that of the strain ([IFO:]FILE or DIR), else of psd.file or asd.file,\n"
        "else Advanced LIGO's design curve. 'verify' draws signals from the bank's own range\n"
        "of masses and spins, but for the bank.* limits that you set.\n\n"
        "  chirpd bank -s bank.mass_max=3 -o bns.h5\n"
        "  chirpd bank verify -s verify.model=imrphenomd bns.h5",
    .output = "bank file (HDF5); for 'verify', a table of every signal's fitting factor",
    .output_optional = true,
    .operands = "strain files",
    .operands_optional = true,
    .groups = "waveform bank verify filter channel state_channel state_mask psd asd veto segments",
    .options = options,
    .run = run,
};
