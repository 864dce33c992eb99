/* The strain and the noise spectrum around a candidate, for pictures and sky maps. */
#ifndef CHIRP_SEARCH_SURROUNDINGS_H
#define CHIRP_SEARCH_SURROUNDINGS_H

#include "search/run.h"
#include "sink/series.h"

/* Fills `whitened`, `psd` and `f_start_hz`, for a template whose t = 0 falls at `sample` of the
 * block. `variance` is the noise's there, against the block's PSD. */
chirp_status chirp_surroundings(const chirp_engine_options *options,
                                const chirp_conditioned *strain, const chirp_template *tmpl,
                                size_t sample, double variance, chirp_detector_series *out,
                                chirp_error *err);

#endif
