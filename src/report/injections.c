/* Found and missed injections. */
#include "chirp/campaign.h"
#include "chirp/candidate.h"
#include "report/page.h"

#include <float.h>
#include <math.h>

enum { MOST_DOTS = 3000, MOST_RATES = 12 };

typedef enum { MISSED, MARGINAL, CONFIDENT, VERDICTS } verdict;

typedef struct {
    const chirp_page *page;
    chirp_campaign campaign;
    double longest_ifar_s, confident_hz;
    chirp_run_clock clock;
} study;

static verdict verdict_of(const study *s, const chirp_outcome *outcome)
{
    return outcome->far_hz <= s->confident_hz ? CONFIDENT
           : isfinite(outcome->far_hz)        ? MARGINAL
                                              : MISSED;
}

typedef struct {
    double x, y;
} place;

static place by_mass(const study *s, const chirp_injection *injection)
{
    (void)s;
    return (place){chirp_template_chirp_mass(&injection->binary), injection->distance_mpc};
}

/* The distance at which 1.4 + 1.4 Msun would have the same amplitude of inspiral. */
static place by_time(const study *s, const chirp_injection *injection)
{
    const double reference =
        chirp_template_chirp_mass(&(chirp_template){.mass1 = 1.4, .mass2 = 1.4});
    const double ratio = reference / chirp_template_chirp_mass(&injection->binary);
    return (place){chirp_run_clock_at(&s->clock, injection->gps_s),
                   injection->distance_mpc * pow(ratio, 5.0 / 6)};
}

static void draw(const study *s, const char *title, chirp_axis x, const char *y_label,
                 place (*place_of)(const study *, const chirp_injection *))
{
    static const char *const colours[VERDICTS] = {"#e0502a", "#9cc3ea", "#1560b3"};
    static const char *const names[VERDICTS] = {"missed", "marginal", "confident"};
    const chirp_outcome *outcomes = s->campaign.outcomes;
    const size_t count = s->campaign.count, step = 1 + (count - 1) / MOST_DOTS;
    chirp_plot plot = {
        s->page->to, x, {.label = y_label, .min = INFINITY, .log = true}, .height_px = 260};
    for (size_t i = 0; i < count; i += step) {
        const place at = place_of(s, &outcomes[i].injection);
        chirp_axis_include(&plot.x, at.x);
        chirp_axis_include(&plot.y, at.y);
    }
    if (plot.x.log)
        chirp_axis_pad(&plot.x);
    chirp_axis_pad(&plot.y);
    chirp_figure_begin(plot.to, title);
    for (int v = VERDICTS - 1; v >= 0; v--)
        chirp_figure_key(plot.to, CHIRP_PLOT_DOTS, colours[v], names[v]);
    chirp_plot_begin(&plot);
    for (verdict v = MISSED; v < VERDICTS; v++) {
        chirp_plot_path(&plot, CHIRP_PLOT_DOTS, colours[v]);
        for (size_t i = 0; i < count; i += step) {
            const place at = place_of(s, &outcomes[i].injection);
            if (verdict_of(s, &outcomes[i]) == v)
                chirp_plot_dot(&plot, at.x, at.y);
        }
        chirp_plot_path_end(&plot);
    }
    chirp_plot_end(&plot);
    chirp_figure_end(plot.to);
}

static void write_rates(const study *s)
{
    FILE *to = s->page->to;
    chirp_html_table(to, "FAR under|IFAR over|Found|Missed|Sensitive distance");
    for (int i = 0; i < MOST_RATES; i++) {
        const double far_hz = CHIRP_REPORTED_FAR_HZ * pow(10, -i);
        if (i > 0 && far_hz * s->longest_ifar_s < 1)
            break;
        const chirp_sensitivity at = chirp_campaign_sensitivity(&s->campaign, far_hz);
        fprintf(to, "<tr><td>10<sup>&minus;%.0f</sup> Hz<td>%s<td>%zu<td>%zu<td>", -log10(far_hz),
                chirp_words_duration(1 / far_hz).text, at.found, s->campaign.count - at.found);
        if (isnan(at.distance_mpc))
            fputs("&mdash;\n", to);
        else
            fprintf(to, "%.0f &plusmn; %.0f Mpc\n", at.distance_mpc, at.distance_error_mpc);
    }
    chirp_html_table_end(to);
}

static void write_study(study *s)
{
    const chirp_campaign *campaign = &s->campaign;
    FILE *to = s->page->to;
    s->longest_ifar_s = fmax(campaign->background_s, campaign->analysed_s);
    /* Noise does as well once in a hundred such runs, unless the background is too short to tell.
     */
    s->confident_hz =
        fmin(CHIRP_REPORTED_FAR_HZ, fmax(0.01 / campaign->analysed_s, 2 / s->longest_ifar_s));
    chirp_page_clock(s->page, &s->clock);
    fprintf(
        to,
        "<p>Of %zu in the analysed time, %zu have a candidate, and %zu a confident one: with an "
        "IFAR over %s.</p>\n<div class=grid>",
        campaign->count, chirp_campaign_sensitivity(campaign, DBL_MAX).found,
        chirp_campaign_sensitivity(campaign, s->confident_hz).found,
        chirp_words_duration(1 / s->confident_hz).text);
    draw(s, "By mass", (chirp_axis){.label = "Chirp mass (M&odot;)", .min = INFINITY, .log = true},
         "Distance (Mpc)", by_mass);
    draw(s, "By time", s->clock.axis, "Chirp distance (Mpc)", by_time);
    fputs("</div>\n<p class=aside>The chirp distance is that at which 1.4 + 1.4 M<sub>&odot;</sub> "
          "would give an inspiral as strong.",
          to);
    if (campaign->count > MOST_DOTS)
        fputs(" The plots show an even sample.", to);
    fputs("</p>\n", to);
    write_rates(s);
}

void chirp_section_injections(const chirp_page *page)
{
    const chirp_report_options *options = page->options;
    if (options->injections->count == 0 && !options->injections_problem)
        return;
    fputs("<h2>Injections</h2>\n", page->to);
    study s = {.page = page};
    chirp_error err;
    if (options->injections_problem)
        chirp_html_note(page->to, "They cannot be read: %s.", options->injections_problem);
    else if (chirp_campaign_load(options->folder, options->injections, CHIRP_CAMPAIGN_WINDOW_S,
                                 &s.campaign, &err) != CHIRP_OK)
        chirp_html_note(page->to, "They cannot be matched to candidates: %s.", err.message);
    else
        write_study(&s);
    chirp_campaign_free(&s.campaign);
}
