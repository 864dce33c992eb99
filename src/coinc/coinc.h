/* From each detector's stream of triggers to one stream of ranked and clustered events, and their
 * false-alarm rates. Memory goes with the triggers of one chunk. */
#ifndef CHIRP_COINC_COINC_H
#define CHIRP_COINC_COINC_H

#include "coinc/event.h"
#include "coinc/options.h"
#include "coinc/singles.h"
#include "h5/h5.h"

typedef struct chirp_coinc chirp_coinc; /* one thread at a time may use it */

/* What the options point to must outlive *out, which the caller frees; on failure it is NULL. */
chirp_status chirp_coinc_create(const chirp_coinc_options *options, chirp_coinc **out,
                                chirp_error *err);
void chirp_coinc_free(chirp_coinc *coinc); /* accepts NULL */

/* Takes the next span: a list for each detector, as chirp_seam_join leaves it. Spans go forward in
 * time, with or without gaps. Events are coincidences, and single triggers at times when no other
 * detector is analysed. Appends them to `out` in time order, and none twice: once their
 * chunk is ranked and nothing can displace them. */
chirp_status chirp_coinc_add(chirp_coinc *coinc, chirp_segment span, const chirp_singles *singles,
                             chirp_events *out, chirp_error *err);

/* Ends the chunk in hand, slides it, and appends the remaining events. Of all that came before,
 * later chunks depend only on the last moment's triggers: their events are not clustered with
 * these.
 */
chirp_status chirp_coinc_cut(chirp_coinc *coinc, chirp_events *out, chirp_error *err);

/* The backgrounds of ended chunks wait to be pooled or dropped, and may be saved meanwhile. Loading
 * pools those of a file. */
void chirp_coinc_pool(chirp_coinc *coinc);
void chirp_coinc_drop(chirp_coinc *coinc);
chirp_status chirp_coinc_save(const chirp_coinc *coinc, chirp_h5 *file, chirp_error *err);
chirp_status chirp_coinc_load(chirp_coinc *coinc, chirp_h5 *file, chirp_error *err);

/* From what has been pooled, as are the times below. */
chirp_far chirp_coinc_far(const chirp_coinc *coinc, const chirp_event *event);

/* The time so far in which two or more detectors were analysed, and its total over the slides. */
double chirp_coinc_foreground_s(const chirp_coinc *coinc);
double chirp_coinc_background_s(const chirp_coinc *coinc);

#endif
