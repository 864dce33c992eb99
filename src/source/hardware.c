/* The time that files flag as holding a hardware injection. It is noted as the strain is read,
 * since a followed file may be gone by the time that a candidate is found. */
#include "source/internal.h"

const char *chirp_hardware_kind_name(chirp_hardware_kind kind)
{
    static const char *const names[CHIRP_HARDWARE_KINDS] = {"cbc", "burst", "detchar"};
    return names[kind];
}

chirp_status chirp_source_note_hardware(chirp_source *source, int detector, chirp_segment span,
                                        unsigned kinds, chirp_error *err)
{
    chirp_status status = CHIRP_OK;
    pthread_mutex_lock(&source->lock);
    for (int kind = 0; kind < CHIRP_HARDWARE_KINDS && status == CHIRP_OK; kind++)
        if (kinds >> kind & 1)
            status = chirp_segments_add(&source->feeds[detector].injected[kind], span, err);
    pthread_mutex_unlock(&source->lock);
    return status;
}

unsigned chirp_source_hardware_injections(chirp_source *source, int detector, chirp_segment span)
{
    unsigned kinds = 0;
    pthread_mutex_lock(&source->lock);
    for (int kind = 0; kind < CHIRP_HARDWARE_KINDS; kind++)
        if (chirp_segments_length(&source->feeds[detector].injected[kind], span) > 0)
            kinds |= 1u << kind;
    pthread_mutex_unlock(&source->lock);
    return kinds;
}
