/* Tells a run's observer, if it has one, what the loop is doing. */
#ifndef CHIRP_SEARCH_DAEMON_OBSERVE_H
#define CHIRP_SEARCH_DAEMON_OBSERVE_H

#include "coinc/singles.h"
#include "search/run.h"

bool chirp_observe_paused(const chirp_run *run);
void chirp_observe_feed(const chirp_run *run, double strain_s);
void chirp_observe_span(const chirp_run *run, chirp_segment span, const chirp_conditioned *blocks,
                        const chirp_singles *singles, bool catching_up, double background_s);

#endif
