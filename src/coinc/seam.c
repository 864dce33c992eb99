#include "coinc/seam.h"

#include <stdbool.h>
#include <stdlib.h>

/* A change of spectrum does not make a peak this much louder. A peak that is, is another one, which
 * the earlier block lacked the data to see. */
static const float DISTINCT_SNR_RATIO = 1.5f;

typedef struct {
    chirp_gps time;
    float snr; /* 0 for none */
} peak;

struct chirp_seam {
    chirp_gps window;
    bool online;
    chirp_segment last_analysed;
    peak latest[]; /* of each template */
};

chirp_status chirp_seam_create(size_t template_count, double cluster_window_s, bool online,
                               chirp_seam **out, chirp_error *err)
{
    *out = calloc(1, sizeof **out + template_count * sizeof(peak));
    if (!*out)
        return chirp_fail_memory(err, "each template's latest trigger");
    (*out)->online = online;
    (*out)->window = (chirp_gps)(cluster_window_s * CHIRP_SECOND);
    return CHIRP_OK;
}

void chirp_seam_free(chirp_seam *seam)
{
    free(seam);
}

static bool is_analysed(const chirp_seam *seam, const chirp_segments *analysed, chirp_gps time)
{
    const chirp_segment first = analysed->items[0], before = seam->last_analysed;
    if (time < first.start)
        return before.end == first.start && time >= before.start &&
               time >= first.start - CHIRP_LOOK_BACK;
    if (time < first.end)
        return true;
    return chirp_segments_hold(analysed, time);
}

/* Online the earlier block has not seen the whole window, so a louder peak beyond the time that
 * the two share is news. */
static bool repeats(const chirp_seam *seam, peak earlier, peak found)
{
    const chirp_gps apart = found.time - earlier.time;
    const bool unseen = seam->online && apart > CHIRP_LOOK_BACK;
    return apart <= seam->window && found.snr < (unseen ? 1 : DISTINCT_SNR_RATIO) * earlier.snr;
}

chirp_status chirp_seam_join(chirp_seam *seam, chirp_singles *singles, chirp_error *err)
{
    chirp_triggers *triggers = &singles->triggers;
    const chirp_segments *analysed = singles->analysed;
    if (analysed->count == 0) {
        triggers->count = 0;
        return CHIRP_OK;
    }
    CHIRP_TRY(chirp_triggers_sort(triggers, err));
    size_t kept = 0;
    for (size_t i = 0; i < triggers->count;) {
        const uint32_t id = triggers->items[i].template_id;
        const peak earlier = seam->latest[id];
        for (; i < triggers->count && triggers->items[i].template_id == id; i++) {
            const chirp_trigger trigger = triggers->items[i];
            const peak found = {chirp_singles_time(singles, &trigger), trigger.snr};
            if (is_analysed(seam, analysed, found.time) && !repeats(seam, earlier, found)) {
                seam->latest[id] = found;
                triggers->items[kept++] = trigger;
            }
        }
    }
    triggers->count = kept;
    seam->last_analysed = analysed->items[analysed->count - 1];
    return CHIRP_OK;
}
