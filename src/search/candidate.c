#include "search/candidate.h"

#include "core/clock.h"

#include <math.h>
#include <stdio.h>

double chirp_latency_s(const chirp_run *run, chirp_gps time)
{
    const double now_s = chirp_read_clock_s(CLOCK_REALTIME);
    double waited_s = 0;
    for (int d = 0; d < run->detector_count; d++) {
        const double landed_s = chirp_source_landed_unix_s(run->options->source, d, time);
        if (landed_s > 0)
            waited_s = fmax(waited_s, now_s - landed_s);
    }
    return waited_s + chirp_gps_seconds(CHIRP_SECOND - time % CHIRP_SECOND);
}

unsigned chirp_hardware_near(const chirp_run *run, chirp_gps time)
{
    const chirp_segment near = {time - CHIRP_SECOND, time + CHIRP_SECOND};
    unsigned kinds = 0;
    for (int d = 0; d < run->detector_count; d++)
        kinds |= chirp_source_hardware_injections(run->options->source, d, near);
    return kinds;
}

chirp_candidate_trigger chirp_candidate_trigger_make(const char *detector, chirp_gps time,
                                                     const chirp_trigger *trigger)
{
    chirp_candidate_trigger part = {.time = time,
                                    .snr = trigger->snr,
                                    .phase_rad = trigger->phase_rad,
                                    .chisq_reduced = chirp_trigger_reduced_chisq(trigger),
                                    .sigmasq = trigger->sigmasq};
    snprintf(part.detector, sizeof part.detector, "%s", detector);
    return part;
}

void chirp_candidate_make(const chirp_run *run, const chirp_event *event, chirp_far far,
                          chirp_candidate *candidate)
{
    chirp_candidate next = {.time = event->time,
                            .stat = event->stat,
                            .far = far,
                            .hardware_injections = chirp_hardware_near(run, event->time),
                            .template_id = event->template_id,
                            .tmpl = chirp_bank_templates(run->bank)[event->template_id]};
    for (int d = 0; d < run->detector_count; d++) {
        if (!(event->detectors >> d & 1))
            continue;
        chirp_candidate_trigger *part = &next.triggers[next.trigger_count++];
        *part = chirp_candidate_trigger_make(run->detectors[d], event->parts[d].time,
                                             &event->parts[d].trigger);
        next.network_snr = hypot(next.network_snr, part->snr);
    }
    *candidate = next;
}
