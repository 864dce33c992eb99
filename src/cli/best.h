/* The table of a run's best candidates. */
#ifndef CHIRP_CLI_BEST_H
#define CHIRP_CLI_BEST_H

#include "chirp/candidate.h"

#include <stdio.h>

enum { CLI_BEST_ROWS = 10 };

/* Start from all zeros. */
typedef struct {
    chirp_candidate rows[CLI_BEST_ROWS]; /* best first */
    size_t count;
    size_t events; /* offered, not counting updates */
} cli_best;

typedef struct {
    char text[24];
} cli_far;

/* Such as "<1.2e-04" and then the unit, or "unknown". */
cli_far cli_far_text(chirp_far far, const char *unit);

void cli_best_offer(cli_best *best, const chirp_candidate *candidate);
/* With no rows, it prints the line `none`. */
void cli_best_print(const cli_best *best, const char *none, FILE *to);

#endif
