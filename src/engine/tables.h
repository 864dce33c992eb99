/* The small tables that the host makes for each block: its noise, and where data is missing. */
#ifndef CHIRP_ENGINE_TABLES_H
#define CHIRP_ENGINE_TABLES_H

#include "engine/job.h"

typedef struct {
    chirp_noise_table noise; /* points into what follows */
    chirp_freq nodes[CHIRP_INTERVALS + 1];
    chirp_interval intervals[CHIRP_INTERVALS];
    float *density;
    double *cumulative, *newtonian; /* the latter is f^(-7/3) */
    double *missing;
    int any_missing;
    size_t density_room, cumulative_room, newtonian_room, missing_room;
    double cut_hz; /* see chirp_engine_options */
} chirp_tables;

/* `tables` starts as all zeros. */
void chirp_tables_init(chirp_tables *tables, double f_low_hz, double cut_hz, int rate_hz);
chirp_status chirp_tables_fill(chirp_tables *tables, const chirp_block *block, chirp_error *err);
void chirp_tables_free(chirp_tables *tables);

#endif
