/* What the parts of `chirpd bench` share. */
#ifndef CHIRP_CLI_BENCH_H
#define CHIRP_CLI_BENCH_H

#include "cli/cli.h"

#include <jansson.h>

typedef struct {
    const cli_args *args;
    chirp_engine_options engine; /* with its devices */
    chirp_psd psd;               /* psd.file, else the design curve */
    chirp_bank *bank;
    double longest_s;   /* of its templates */
    int stride_s;       /* of a search */
    int64_t duration_s; /* of noise */
} cli_bench_setup;

/* Each adds its results to `report`. */
chirp_status cli_bench_classic(const cli_bench_setup *setup, json_t *report, chirp_error *err);
chirp_status cli_bench_loop(const cli_bench_setup *setup, json_t *report, chirp_error *err);
chirp_status cli_bench_whole(const cli_bench_setup *setup, json_t *report, chirp_error *err);
chirp_status cli_bench_live(const cli_bench_setup *setup, json_t *report, chirp_error *err);
chirp_status cli_bench_verify(const cli_bench_setup *setup, json_t *report, chirp_error *err);

/* `count` rows, evenly spread over the bank. The caller frees *out. */
chirp_status cli_bench_sample(const chirp_bank *bank, size_t count, chirp_template **out,
                              chirp_error *err);

/* A report as text: a line for each value, and a table for each list of objects. */
void cli_bench_print(json_t *report);

#endif
