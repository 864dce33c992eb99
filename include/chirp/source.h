/* Raw strain, from a list of files, from folders in which files land, or from a simulation. */
#ifndef CHIRP_SOURCE_H
#define CHIRP_SOURCE_H

#include "chirp/error.h"
#include "chirp/gps.h"
#include "chirp/segments.h"
#include "chirp/sim.h"

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { CHIRP_MAX_DETECTORS = 16, CHIRP_MAX_STRAIN_RATE_HZ = 65536 };

/* Why time is not searched. */
typedef enum {
    CHIRP_SKIP_NONE,
    CHIRP_SKIP_NO_DATA,
    CHIRP_SKIP_UNREADABLE,
    CHIRP_SKIP_NOT_FINITE,
    CHIRP_SKIP_ZERO,
    CHIRP_SKIP_QUALITY,
    CHIRP_SKIP_UNLISTED,
    CHIRP_SKIP_VETO,
    CHIRP_SKIP_EDGE,
    CHIRP_SKIP_NO_PSD,
    CHIRP_SKIP_NOT_STRAIN,
    CHIRP_SKIP_MISFIT,
    CHIRP_SKIP_LOUD,
    CHIRP_SKIP_REASONS
} chirp_skip_reason;

const char *chirp_skip_reason_text(chirp_skip_reason reason);

/* Which of a file's channels are one detector's. Names may leave out the "H1:". */
typedef struct {
    char detector[3];
    const char *strain; /* NULL for the one that is named as strain */
    const char *state;  /* NULL for the usual state vector, if there is one; "none" for none */
    uint32_t mask;      /* the state bits that must all be set; 0 for the usual ones */
} chirp_channel_choice;

typedef struct {
    bool follow;      /* watch the inputs, which are all IFO:DIR, for files that land later */
    double timeout_s; /* when following: how long a missing or half-written file is waited for */
    /* Or NULL for all time. A listed file whose name or cache line puts it outside this range is
     * taken at its word: it counts in chirp_source_segments, but is opened only if it is read. The
     * range may be empty. It is used only while the source is being opened. */
    const chirp_segment *range;
    int choice_count;
    chirp_channel_choice choices[CHIRP_MAX_DETECTORS]; /* their text must outlive the source */
} chirp_source_options;

typedef struct chirp_source chirp_source; /* threads may share it; one at a time may poll it */

/* Each input is [IFO:]FILE or [IFO:]DIR; a file holds strain, or lists others. Followed folders are
 * first looked into by chirp_source_poll. The caller frees *out; on failure *out is NULL. */
chirp_status chirp_source_open(const chirp_source_options *options, const char *const *inputs,
                               size_t count, chirp_source **out, chirp_error *err);
void chirp_source_free(chirp_source *source); /* accepts NULL */

typedef struct {
    char name[3];
    chirp_psd psd;
} chirp_simulated_detector;

typedef struct {
    int64_t start_s, duration_s;
    int sample_rate_hz;
    uint64_t seed;
    double glitch_rate_hz; /* in each detector */
    int detector_count;
    chirp_simulated_detector detectors[CHIRP_MAX_DETECTORS];
} chirp_simulation;

void chirp_simulation_free(chirp_simulation *simulation); /* its PSDs; accepts all zeros */

/* The noise of one of its detectors. The caller frees *out, even on failure. */
chirp_status chirp_simulation_noise(const chirp_simulation *simulation, const char *detector,
                                    chirp_noise **out, chirp_error *err);

/* A source that makes its strain as it is read, and is otherwise like a list of files. The
 * simulation must outlive it. The caller frees *out; on failure *out is NULL. */
chirp_status chirp_source_simulate(const chirp_simulation *simulation, chirp_source **out,
                                   chirp_error *err);

/* Detectors are numbered in the order of their names, such as "H1". */
int chirp_source_detector_count(const chirp_source *source);
const char *chirp_source_detector_name(const chirp_source *source, int detector);
bool chirp_source_follows(const chirp_source *source);

/* Replaces `out` with the time that the detector's files span, valid or not. When following,
 * a frame whose time is wild is left out. */
chirp_status chirp_source_segments(chirp_source *source, int detector, chirp_segments *out,
                                   chirp_error *err);

/* When following: takes in the files that have landed, waiting up to wait_s for one. A signal ends
 * the wait. A bad file is logged and becomes a gap; it is not an error. */
chirp_status chirp_source_poll(chirp_source *source, double wait_s, chirp_error *err);

/* Changes timeout_s. Call it from the thread that polls. */
void chirp_source_set_timeout(chirp_source *source, double timeout_s);

/* All strain before this time has landed or has been given up on. A hole is given up on when the
 * files on both sides of it are timeout_s old; the far side may be another detector's. A detector
 * that has timed out keeps up with the others until it is back. It never goes back. When following,
 * it is 0 until two frames or 12 s have landed; otherwise it is INT64_MAX. */
chirp_gps chirp_source_ready(chirp_source *source, int detector);

/* When following: lets go of the detector's files that end before this time. Those whose names
 * say so are then never opened. */
void chirp_source_forget(chirp_source *source, int detector, chirp_gps before);

/* The Unix time at which the file that holds this GPS time was written, or 0 if there is none. */
double chirp_source_landed_unix_s(chirp_source *source, int detector, chirp_gps time);

/* Transient hardware injections, in the order of GWOSC's bits. */
typedef enum {
    CHIRP_HARDWARE_CBC,
    CHIRP_HARDWARE_BURST,
    CHIRP_HARDWARE_DETCHAR,
    CHIRP_HARDWARE_KINDS
} chirp_hardware_kind;

const char *chirp_hardware_kind_name(chirp_hardware_kind kind);

/* A bit for each kind that the files flag somewhere in the span, as far as they have been read. */
unsigned chirp_source_hardware_injections(chirp_source *source, int detector, chirp_segment span);

/* A stretch that is all valid and at one rate, or all invalid for one reason. */
typedef struct {
    chirp_segment span;
    chirp_skip_reason reason; /* if there is one, the rest is unset */
    int rate_hz;              /* a power of two */
    int64_t first;            /* samples[i] falls at GPS time (first + i) / rate_hz */
    size_t count;
    const double *samples; /* they last until the next read */
} chirp_strain;

typedef struct chirp_reader chirp_reader; /* one thread at a time; a source may have many */

/* With zeros_are_gaps, a GPS second that holds only zeros is invalid. The source must outlive the
 * reader. The caller frees *out; on failure *out is NULL. */
chirp_status chirp_reader_create(chirp_source *source, int detector, bool zeros_are_gaps,
                                 chirp_reader **out, chirp_error *err);
void chirp_reader_free(chirp_reader *reader); /* accepts NULL */

/* The stretch that starts at span.start. It ends after that, and not after span.end. Reads in time
 * order are the quickest. A file that can no longer be read is an error, or a gap when following.
 */
chirp_status chirp_reader_read(chirp_reader *reader, chirp_segment span, chirp_strain *out,
                               chirp_error *err);

#ifdef __cplusplus
}
#endif
#endif
