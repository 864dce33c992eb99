/* A daemon's settings, read again while it runs. */
#ifndef CHIRP_CLI_RELOAD_H
#define CHIRP_CLI_RELOAD_H

#include "chirp/search.h"
#include "cli/cli.h"
#include "service/service.h"

/* Settings that have been read and checked, with the lists that they name. */
typedef struct cli_revision cli_revision;

/* The caller frees out->alert.command. The rest lasts as long as the settings. */
chirp_status cli_service_options(const chirp_config *config, chirp_service_options *out,
                                 chirp_error *err);

/* Reads the files of the command line `args` again, gives the service its part, and logs the
 * outcome. Gives the search's part, which the caller frees; or NULL, having changed nothing. */
cli_revision *cli_reload(const cli_args *args, const chirp_source *source, chirp_service *service);

/* Call it with no span in hand. `qualities` are those of the options. */
void cli_revision_apply(cli_revision *revision, chirp_search_options *options,
                        chirp_quality *qualities);
void cli_revision_free(cli_revision *revision); /* accepts NULL */

#endif
