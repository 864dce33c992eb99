/* What the parts of a source share. */
#ifndef CHIRP_SOURCE_INTERNAL_H
#define CHIRP_SOURCE_INTERNAL_H

#include "core/file.h"
#include "source/layout.h"
#include "source/timeline.h"

#include <pthread.h>
#include <sys/stat.h>

typedef struct chirp_watch chirp_watch;

typedef struct {
    struct chirp_shelved *places;
    size_t count, capacity;
    int readers;
} chirp_shelf;

typedef struct {
    chirp_timeline line;
    chirp_gps ready;
    double moved_s;      /* when the latest frame that moved `ready` was seen */
    bool is_down;        /* it has timed out, and is no longer waited for */
    chirp_gps forgotten; /* files that end before this are of no more use */
    chirp_segments injected[CHIRP_HARDWARE_KINDS];
    struct chirp_second_digest *digests; /* of the strain last read; may be NULL */
    chirp_shelf shelf;
} chirp_feed;

struct chirp_source {
    chirp_source_options options;
    pthread_mutex_t lock; /* over the feeds' frames, times and shelves, and the next two */
    /* Where the stream is. A followed frame outside it has a wild time, or starts a jump. */
    chirp_segment believed;
    double moved_unix_s; /* when the latest frame that moved any feed was written */
    chirp_feed feeds[CHIRP_MAX_DETECTORS];
    int count;
    chirp_watch *watch;                 /* NULL for a list of files */
    const chirp_simulation *simulation; /* or NULL */
};

/* A source with no detector yet. The caller frees *out; on failure *out is NULL. */
chirp_status chirp_source_create(const chirp_source_options *options, chirp_source **out,
                                 chirp_error *err);

/* The detector's feed, which is made if it is new. That moves the others. */
chirp_status chirp_source_feed(chirp_source *source, chirp_ifo ifo, chirp_feed **out,
                               chirp_error *err);

double chirp_written_unix_s(const struct stat *info);

/* Adds a frame that stands for the file at `path`, with the channel's detector, span and rate. */
chirp_status chirp_source_add(chirp_source *source, const chirp_channel *channel, const char *path,
                              const struct stat *info, chirp_error *err);

/* Notes that the span holds these kinds of hardware injection, with a bit for each. */
chirp_status chirp_source_note_hardware(chirp_source *source, int detector, chirp_segment span,
                                        unsigned kinds, chirp_error *err);

/* Adds the strain of every file, list and folder. */
chirp_status chirp_source_list(chirp_source *source, const char *const *inputs, size_t count,
                               chirp_error *err);

/* Sets source->watch, even on failure. */
chirp_status chirp_watch_start(chirp_source *source, const char *const *inputs, size_t count,
                               chirp_error *err);
void chirp_watch_free(chirp_watch *watch); /* accepts NULL */

/* Moves each feed's `ready` as far as it may go at this time, and says whether any moved. */
bool chirp_source_advance(chirp_source *source, double now_s);

/* Waits again for a detector that was down, if this frame of its is recent. Needs the lock. */
void chirp_source_rejoin(const chirp_source *source, chirp_feed *feed, const chirp_entry *frame);

/* Copies out the frame of this rank among those that hold `time`, with its path in *path. If there
 * is none, gives false and sets frame->span.start to where the next begins. */
bool chirp_source_frame_at(chirp_source *source, int detector, chirp_gps time, int rank,
                           chirp_entry *frame, chirp_path *path);

#endif
