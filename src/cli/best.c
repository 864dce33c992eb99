#include "cli/best.h"

#include <math.h>
#include <string.h>

cli_far cli_far_text(chirp_far far, const char *unit)
{
    cli_far out = {"unknown"};
    if (far.hz > 0)
        snprintf(out.text, sizeof out.text, "%s%.1e%s", far.is_limit ? "<" : "", far.hz, unit);
    return out;
}

/* An update replaces its event's row whatever their ranks: an early warning's is on another scale.
 */
static void drop_event(cli_best *best, const char *event_id)
{
    size_t kept = 0;
    for (size_t i = 0; i < best->count; i++)
        if (strcmp(best->rows[i].event_id, event_id) != 0)
            best->rows[kept++] = best->rows[i];
    best->count = kept;
}

void cli_best_offer(cli_best *best, const chirp_candidate *candidate)
{
    best->events += !candidate->is_update;
    if (candidate->is_update)
        drop_event(best, candidate->event_id);
    if (best->count < CLI_BEST_ROWS)
        best->rows[best->count++].stat = -INFINITY;
    size_t row = best->count - 1;
    if (candidate->stat < best->rows[row].stat)
        return;
    for (; row > 0 && best->rows[row - 1].stat < candidate->stat; row--)
        best->rows[row] = best->rows[row - 1];
    best->rows[row] = *candidate;
}

void cli_best_print(const cli_best *best, const char *none, FILE *to)
{
    if (best->count == 0) {
        fprintf(to, "%s\n", none);
        return;
    }
    fprintf(to, "%4s  %15s  %8s  %6s  %11s  %10s  %7s  %7s  %6s  %6s  %s\n", "rank", "gps",
            "far_hz", "stat", "network_snr", "chirp_mass", "mass1", "mass2", "spin1z", "spin2z",
            "snr");
    for (size_t i = 0; i < best->count; i++) {
        const chirp_candidate *c = &best->rows[i];
        fprintf(to, "%4zu  %15.4f  %8s  %6.2f  %11.2f  %10.4f  %7.3f  %7.3f  %6.2f  %6.2f", i + 1,
                chirp_gps_seconds(c->time), cli_far_text(c->far, "").text, c->stat, c->network_snr,
                chirp_template_chirp_mass(&c->tmpl), c->tmpl.mass1, c->tmpl.mass2, c->tmpl.spin1z,
                c->tmpl.spin2z);
        for (int t = 0; t < c->trigger_count; t++)
            fprintf(to, "  %s %.1f", c->triggers[t].detector, c->triggers[t].snr);
        fputs(c->hardware_injections ? "  (hardware injection)\n" : "\n", to);
    }
    if (best->events > best->count)
        fprintf(to, "and %zu more in candidates.jsonl\n", best->events - best->count);
}
