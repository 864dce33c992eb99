/* SIGINT and SIGTERM, as a request to stop in good order. */
#ifndef CHIRP_CLI_STOP_H
#define CHIRP_CLI_STOP_H

#include <stdbool.h>

/* The first SIGINT prints `notice`, which must last. One that follows a request ends the process.
 */
void cli_catch_stop(const char *notice);
bool cli_stop_asked(void);

#endif
