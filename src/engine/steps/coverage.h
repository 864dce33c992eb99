/* The share of a template's power whose part of the track lies in valid data. */
#ifndef CHIRP_ENGINE_STEPS_COVERAGE_H
#define CHIRP_ENGINE_STEPS_COVERAGE_H

#include "engine/job.h"

/* Cells of missing data before a time, given in cells. The block repeats, unless its history is
 * short. */
CHIRP_HD double chirp_missing_before(const chirp_job *job, double time)
{
    const int cells = job->length / CHIRP_CELL;
    double before = 0;
    if (time < 0 && job->history_s > 0)
        return time;
    if (time < 0) {
        time = fmax(time + cells, 0.0);
        before = -job->missing[cells];
    }
    const int cell = CHIRP_MIN((int)time, cells - 1);
    return before + job->missing[cell] +
           (time - cell) * (job->missing[cell + 1] - job->missing[cell]);
}

typedef enum { CHIRP_NONE_MISSING, CHIRP_SOME_MISSING, CHIRP_ALL_MISSING } chirp_cover;

/* Of the track from quantile q to q_end, for a t = 0 anywhere from `early` to `late`. The extra
 * cell allows for a track that turns back during ringdown. */
CHIRP_HD chirp_cover chirp_cover_of(const chirp_job *job, const chirp_shape *shape, int q,
                                    int q_end, double early, double late)
{
    const double from = early - shape->track[q] - 1, to = late - shape->track[q_end] + 1;
    const double missing = chirp_missing_before(job, to) - chirp_missing_before(job, from);
    if (missing <= 0)
        return CHIRP_NONE_MISSING;
    return missing >= to - from - 1e-6 ? CHIRP_ALL_MISSING : CHIRP_SOME_MISSING;
}

/* The most that quantile q misses, for a t = 0 anywhere from `early` to `late`; from 0 to 1. */
CHIRP_HD float chirp_quantile_missing(const chirp_job *job, const chirp_shape *shape, int q,
                                      double early, double late)
{
    const double longer = CHIRP_MAX(shape->track[q], shape->track[q + 1]) + 1e-3;
    const double shorter = CHIRP_MIN(shape->track[q], shape->track[q + 1]);
    const float missing = (float)(chirp_missing_before(job, late - shorter) -
                                  chirp_missing_before(job, early - longer)) /
                          (float)(longer - shorter);
    return CHIRP_MIN(missing, 1.0f);
}

/* The least share that is kept, for a t = 0 anywhere from `early` to `late`. */
CHIRP_HD float chirp_kept_between(const chirp_job *job, const chirp_shape *shape, double early,
                                  double late)
{
    enum { RUN = 8 };
    if (!job->missing || !chirp_cover_of(job, shape, 0, CHIRP_QUANTILES, early, late))
        return 1;
    float missing = 0;
    for (int run = 0; run < CHIRP_QUANTILES; run += RUN) {
        const chirp_cover cover = chirp_cover_of(job, shape, run, run + RUN, early, late);
        if (cover == CHIRP_ALL_MISSING)
            missing += RUN;
        for (int q = run; cover == CHIRP_SOME_MISSING && q < run + RUN; q++)
            missing += chirp_quantile_missing(job, shape, q, early, late);
    }
    return 1 - missing / CHIRP_QUANTILES;
}

/* The samples of a cell share one norm: the larger of those at its ends, or noise would ring
 * wherever a short template slides into a gate. */
CHIRP_HD float chirp_kept_at(const chirp_job *job, const chirp_shape *shape, int sample)
{
    const int cell = sample / CHIRP_CELL;
    const float early = chirp_kept_between(job, shape, cell, cell);
    return early < 1 ? fmaxf(early, chirp_kept_between(job, shape, cell + 1, cell + 1)) : 1;
}

/* What turns a raw |z|^2 into SNR^2; 0 where too little of the template is kept. */
CHIRP_HD float chirp_gain(const chirp_shape *shape, float kept)
{
    return kept >= CHIRP_LEAST_KEPT && shape->power > 0 ? 1 / (shape->power * kept) : 0;
}

#endif
