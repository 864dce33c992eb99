/* A whole search: strain in, an output folder of candidates and triggers out. */
#ifndef CHIRP_SEARCH_H
#define CHIRP_SEARCH_H

#include "chirp/bank.h"
#include "chirp/candidate.h"
#include "chirp/engine.h"
#include "chirp/observer.h"
#include "chirp/place.h"
#include "chirp/quality.h"
#include "chirp/sim.h"
#include "chirp/source.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { CHIRP_MAX_EARLY_CUTS = 8 };

/* The frequencies at which early warning cuts templates, in rising order. */
typedef struct {
    size_t count;
    double hz[CHIRP_MAX_EARLY_CUTS];
} chirp_early_cuts;

/* One of `count` shares of a search's chunks of time. All zeros is the whole search. */
typedef struct {
    int index, count;
} chirp_shard;

typedef struct {
    /* A list of files is searched to its end. Folders are followed until `stopping` says so, and
     * each candidate is then reported at once, without waiting for a better one, and again
     * once it is followed up. Such a run resumes any that its folder holds. */
    chirp_source *source;
    const chirp_psd *psds[CHIRP_MAX_DETECTORS]; /* for each of its detectors; NULL to estimate it */
    const chirp_injections *injections;         /* or NULL */
    const chirp_quality *qualities;             /* for each of its detectors; or NULL */
    double gate_threshold, drift_window_s;

    const chirp_bank *bank; /* NULL to place one with `place`, on the strain's own spectrum */
    chirp_place_options place;
    chirp_engine_options engine;
    int stride_s;                /* strain filtered at a time; 0 to suit the bank */
    double lookahead_s;          /* when following: strain past a span that is waited for */
    chirp_early_cuts early_cuts; /* when following */

    /* For a list of files. Strain outside the range still gives spectra and templates' pasts. */
    chirp_gps from, to; /* the range to search; 0 for no limit */
    chirp_shard shard;
    const char *const *inputs; /* recorded, for a merge to open the source again */
    size_t input_count;
    const char *const *merged; /* folders of shards to join, in place of filtering; or NULL */
    size_t merged_count;
    bool *was_finished; /* set to whether the folder already held it all; or NULL */

    double coinc_pad_s, coinc_cluster_window_s;
    chirp_statistic statistic;
    double followup_far_hz; /* a candidate is followed up if its rate may be under this */
    double coinc_far_hz;    /* and then gets a coinc.xml if it may be under this too */

    const char *folder;
    const char *settings; /* the text of config.cfg */
    /* Lines of KEY=VALUE, which must be the same to resume a run or to merge shards; or NULL. */
    const char *fixed_settings;
    double trigger_threshold; /* the least reweighted SNR written */
    double retention_s;       /* when following: how long trigger files are kept; 0 for ever */
    double setup_s;           /* time already spent on this run, to count in its wall time */

    /* Either may be NULL. They are called on any thread. */
    bool (*stopping)(void *context);
    void (*on_candidate)(void *context, const chirp_candidate *candidate); /* one call at a time */
    void *context;
    const chirp_observer *observer; /* or NULL */
} chirp_search_options;

/* The same options resume an unfinished run. A finished shard or merge is left as it is, and any
 * other folder that holds results is refused.
 * A run that fails or is stopped keeps what it has analysed, and says in summary.json what it has
 * not. One that fails before analysing anything leaves nothing behind. Being stopped is a failure
 * only for a list of files. */
chirp_status chirp_search(const chirp_search_options *options, chirp_error *err);

#ifdef __cplusplus
}
#endif
#endif
