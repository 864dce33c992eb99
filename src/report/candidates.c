/* The table of the best candidates, and a closer look at the first few. */
#include "report/page.h"

#include <math.h>

enum { CLOSEUPS = 5 };

static chirp_words ifar_of(const json_t *candidate)
{
    const double far_hz = chirp_page_number(candidate, "far_hz");
    chirp_words out = {"unknown"};
    if (far_hz > 0)
        snprintf(out.text, sizeof out.text, "%s%.36s",
                 json_is_true(json_object_get(candidate, "far_is_limit")) ? "&gt;&nbsp;" : "",
                 chirp_words_duration(1 / far_hz).text);
    return out;
}

/* Never -0.00. */
static double spin_of(const json_t *candidate, const char *key)
{
    const double spin = chirp_page_number(candidate, key);
    return fabs(spin) < 0.005 ? 0 : spin;
}

static void write_marks(const chirp_page *page, chirp_shown_event shown)
{
    const chirp_listed_event *event = &page->events.items[shown.index];
    if (event->is_injected)
        fputs(" <mark>injection</mark>", page->to);
    if (json_array_size(json_object_get(shown.line, "hardware_injections")) > 0)
        fputs(" <mark>hardware injection</mark>", page->to);
    if (event->is_early_warning)
        fputs(" <mark>early warning</mark>", page->to);
}

static void write_row(const chirp_page *page, size_t index)
{
    FILE *to = page->to;
    const chirp_shown_event shown = page->events.best[index];
    const json_t *c = shown.line;
    if (index < CLOSEUPS)
        fprintf(to, "<tr><td><a href='#candidate%zu'>%zu</a>", shown.index + 1, shown.index + 1);
    else
        fprintf(to, "<tr><td>%zu", shown.index + 1);
    fprintf(to, "<td>%.3f<td>%s<td>%.1f<td>%.1f<td>%.4g<td>%.3g + %.3g<td>%.2f, %.2f<td>",
            chirp_page_number(c, "gps"), ifar_of(c).text, chirp_page_number(c, "stat"),
            chirp_page_number(c, "network_snr"), chirp_page_number(c, "chirp_mass"),
            chirp_page_number(c, "mass1"), chirp_page_number(c, "mass2"), spin_of(c, "spin1z"),
            spin_of(c, "spin2z"));
    for (int d = 0; d < page->detector_count; d++) {
        const char *name = page->detectors[d];
        const json_t *trigger = json_object_get(json_object_get(c, "detectors"), name);
        if (!trigger)
            continue;
        fprintf(to, "<b style='color:%s'>", chirp_page_colour(name));
        chirp_html_text(to, name);
        fprintf(to, "</b> %.1f (%.1f) ", chirp_page_number(trigger, "snr"),
                chirp_page_number(trigger, "chisq_reduced"));
    }
    write_marks(page, shown);
    fputc('\n', to);
}

static void write_closeup(const chirp_page *page, size_t index)
{
    const chirp_shown_event shown = page->events.best[index];
    const json_t *c = shown.line;
    fprintf(page->to,
            "<details%s><summary><b>%zu. %s UTC</b> &ensp;network SNR %.1f, chirp mass "
            "%.4g&nbsp;M<sub>&odot;</sub>, IFAR %s",
            index == 0 ? " open" : "", shown.index + 1,
            chirp_words_utc(chirp_page_number(c, "gps")).text, chirp_page_number(c, "network_snr"),
            chirp_page_number(c, "chirp_mass"), ifar_of(c).text);
    write_marks(page, shown);
    fprintf(page->to, "</summary><div id=candidate%zu>\n", shown.index + 1);
    chirp_section_closeup(page, c);
    fputs("</div></details>\n", page->to);
}

void chirp_section_candidates(const chirp_page *page)
{
    FILE *to = page->to;
    const chirp_event_list *events = &page->events;
    fputs("<h2>Candidates</h2>\n", to);
    if (events->count == 0) {
        fputs("<p>No candidates.</p>\n", to);
        return;
    }
    chirp_html_table(
        to,
        "#|GPS time|IFAR|Ranking<br>statistic|Network<br>SNR|Chirp mass<br>(M<sub>&odot;</sub>)|"
        "Masses<br>(M<sub>&odot;</sub>)|Spins|SNR (reduced &chi;&sup2;)");
    for (size_t i = 0; i < events->best_count; i++)
        write_row(page, i);
    chirp_html_table_end(to);
    fputs("<p class=aside>", to);
    if (events->count > events->best_count)
        fprintf(to, "The best %zu of the %zu in candidates.jsonl%s. ", events->best_count,
                events->count,
                page->injected.count > 0 ? ", with only the first few injections" : "");
    fputs("IFAR, the inverse false-alarm rate, is how long noise takes to give a rank as high; "
          "&gt; means louder than all of the background. Masses and spins are the template's, in "
          "the detector frame.</p>\n",
          to);
    for (size_t i = 0; i < events->best_count && i < CLOSEUPS; i++)
        write_closeup(page, i);
}
