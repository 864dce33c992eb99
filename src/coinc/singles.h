/* One detector's triggers from one block, placed in GPS time. */
#ifndef CHIRP_COINC_SINGLES_H
#define CHIRP_COINC_SINGLES_H

#include "chirp/engine.h"
#include "chirp/segments.h"

/* Time slides, trigger files and shards stay inside chunks that start at multiples of this. */
enum { CHIRP_CHUNK_S = 2048 };
#define CHIRP_CHUNK (CHIRP_CHUNK_S * CHIRP_SECOND)

/* How far before its start a block may report a trigger. Adjacent blocks are whitened with
 * different spectra, so each may see a peak on their common edge as lying in the other. */
#define CHIRP_LOOK_BACK (CHIRP_SECOND / 8)

typedef struct {
    chirp_triggers triggers;
    chirp_gps epoch; /* of sample 0 */
    double sample_ns;
    const chirp_segments *analysed; /* the time that the block answers for */
} chirp_singles;

static inline chirp_gps chirp_singles_time(const chirp_singles *singles,
                                           const chirp_trigger *trigger)
{
    return singles->epoch + (chirp_gps)(trigger->sample * singles->sample_ns);
}

#endif
