/* What the results of a search of files and those of the daemon have in common. */
#ifndef CHIRP_SEARCH_OUTPUTS_H
#define CHIRP_SEARCH_OUTPUTS_H

#include "coinc/options.h"
#include "search/run.h"
#include "sink/noise.h"
#include "sink/summary.h"
#include "sink/triggers.h"

/* The daemon completes its trigger files at the multiples of this. */
enum { CHIRP_DAEMON_PERIOD_S = 256 };

/* *out points into `injected`, which starts empty, and which the caller frees even on failure. */
chirp_status chirp_outputs_coinc_options(const chirp_run *run, chirp_segments *injected,
                                         chirp_coinc_options *out, chirp_error *err);
chirp_status chirp_outputs_trigger_writer(const chirp_run *run, int detector,
                                          chirp_trigger_writer **out, chirp_error *err);
chirp_noise_log chirp_outputs_noise_log(const chirp_run *run);

/* The summary of a run that has just begun. */
chirp_summary chirp_outputs_summary(const chirp_run *run, const chirp_ledger *ledgers);

/* Makes triggers/, and writes config.cfg and any missing bank.h5. */
chirp_status chirp_outputs_begin(const chirp_run *run, chirp_error *err);

/* Enters as skipped the input that follows each detector's ledger, up to a time. */
chirp_status chirp_outputs_skip(const chirp_run *run, chirp_ledger *ledgers, chirp_gps until,
                                const char *reason, chirp_error *err);

/* The same for what a run that was stopped or failed had still to do. */
chirp_status chirp_outputs_close_ledgers(const chirp_run *run, chirp_ledger *ledgers, bool stopped,
                                         chirp_error *err);

/* Logs the totals of a run that has succeeded, or says where the results of a failed one are. Gives
 * the run's status. */
chirp_status chirp_outputs_conclude(const chirp_run *run, const chirp_ledger *ledgers,
                                    double analysed_s, chirp_status outcome, chirp_error *err);

#endif
