/* Gathers templates into groups that can share one reference. */
#ifndef CHIRP_ENGINE_GROUPS_H
#define CHIRP_ENGINE_GROUPS_H

#include "engine/job.h"

typedef struct {
    double f_low_hz;
    int rate_hz;
    double spread_s; /* the most by which a member's delay from its reference may vary in band */
    int least_members;
} chirp_group_options;

typedef struct {
    int count;
    uint32_t *reference_ids; /* for each group */
    int *starts;             /* of each group's members, and the end of the last; all even */
    uint32_t *ids;           /* for each member */
    chirp_member *members;
    int most_shift; /* in samples, either way */
} chirp_groups;

/* Groups the `*count` templates in `ids`, and leaves there those with too few neighbours to repay
 * a reference. The result depends on nothing but the arguments. `out` starts as all zeros; free it
 * even on failure. */
chirp_status chirp_groups_make(const chirp_group_options *options, const chirp_wave *waves,
                               uint32_t *ids, size_t *count, chirp_groups *out, chirp_error *err);
void chirp_groups_free(chirp_groups *groups);

#endif
