/* Turns events into candidates. */
#ifndef CHIRP_SEARCH_CANDIDATE_H
#define CHIRP_SEARCH_CANDIDATE_H

#include "coinc/event.h"
#include "search/run.h"

/* Fills in all that the event tells, and zeros the rest. */
void chirp_candidate_make(const chirp_run *run, const chirp_event *event, chirp_far far,
                          chirp_candidate *candidate);

/* The kinds of hardware injection that the strain read so far flags near a time. */
unsigned chirp_hardware_near(const chirp_run *run, chirp_gps time);

chirp_candidate_trigger chirp_candidate_trigger_make(const char *detector, chirp_gps time,
                                                     const chirp_trigger *trigger);

/* The time since the merger's sample was taken, had each second of strain landed as it ended. That
 * holds for replayed strain too, whose GPS times say nothing about the clock. */
double chirp_latency_s(const chirp_run *run, chirp_gps time);

#endif
