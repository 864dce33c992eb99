/* The CPU's screen: in fixed point, with vectors running along the block. */
#ifndef CHIRP_ENGINE_CPU_SCREEN_H
#define CHIRP_ENGINE_CPU_SCREEN_H

#include "engine/job.h"

/* Tables and work space. */
typedef struct chirp_cpu_screen chirp_cpu_screen;

/* NULL when there is no memory. Release it with chirp_cpu_release. */
chirp_cpu_screen *chirp_cpu_screen_create(const chirp_screen_tables *tables);

/* Fills one chirp_fixed_block of the job's `packed`. */
void chirp_cpu_pack(const chirp_job *job, int block);
/* Lists the hits of the first `count` slots. */
void chirp_cpu_screen_members(chirp_cpu_screen *screen, const chirp_job *job, int count);

#endif
