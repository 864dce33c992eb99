/* The strain that a command reads, with all that the settings say about it. */
#ifndef CHIRP_CLI_STRAIN_H
#define CHIRP_CLI_STRAIN_H

#include "chirp/search.h"
#include "cli/cli.h"

/* Start from all zeros. The source points into it: do not copy it. */
typedef struct {
    chirp_simulation simulation;
    chirp_source *source;
    chirp_psd psds[CHIRP_MAX_DETECTORS];
    chirp_quality qualities[CHIRP_MAX_DETECTORS];
    chirp_injections injections;
} cli_strain;

typedef enum {
    CLI_READ_RANGE, /* files, of which those from search.from to search.to will be read */
    CLI_READ_SOME,  /* files, of which few will be read; which, is known once all are listed */
    CLI_READ_FOLLOW /* folders in which frames land */
} cli_reading;

/* Opens the inputs, or the simulation if there are none. The settings must outlive *out, which the
 * caller frees even on failure. */
chirp_status cli_strain_open(const chirp_config *config, char *const *inputs, int count,
                             cli_reading reading, cli_strain *out, chirp_error *err);
void cli_strain_free(cli_strain *strain);

/* All the options that follow from the settings and the strain. The devices, the bank and the
 * output folder are not among them. */
chirp_search_options cli_search_options(const chirp_config *config, const cli_strain *strain);

#endif
