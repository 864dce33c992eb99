#include "chirp/campaign.h"
#include "chirp/log.h"
#include "cli/cli.h"
#include "cli/signals.h"
#include "sink/json.h"

#include <math.h>
#include <stdlib.h>

static const cli_option options[] = {
    {"far", "HZ", "one false-alarm rate (each power of ten that the background reaches)"},
    {"window", "S", "greatest time between a signal and its candidate (0.25)"},
    {"json", NULL, "print JSON, with the outcome of each signal"},
    {0},
};

enum { FIRST_DECADE = -2, MAX_RATES = 20 };

typedef struct {
    chirp_injections injections;
    chirp_campaign campaign;
    double rates_hz[MAX_RATES];
    int rate_count;
} study;

static chirp_status load_injections(const cli_args *args, study *s, chirp_error *err)
{
    const char *folder = args->operands[0];
    CHIRP_TRY(cli_run_signals(folder, args->config.injections_file, &s->injections, err));
    if (s->injections.count == 0)
        return chirp_fail(err, CHIRP_ERR_INPUT,
                          "%s: the search had no injections.file; if its strain held the signals, "
                          "name them with -s injections.file=FILE",
                          folder);
    return CHIRP_OK;
}

static chirp_status choose_rates(const cli_args *args, study *s, chirp_error *err)
{
    const double background_s = s->campaign.background_s;
    if (cli_value(args, "far")) {
        CHIRP_TRY(cli_number(args, "far", 1e-30, 0.01, &s->rates_hz[s->rate_count++], err));
        if (s->rates_hz[0] * background_s < 1)
            chirp_log_warn("%g s of background cannot show a rate as low as %g Hz", background_s,
                           s->rates_hz[0]);
        return CHIRP_OK;
    }
    do {
        s->rates_hz[s->rate_count] = pow(10, FIRST_DECADE - s->rate_count);
    } while (s->rates_hz[s->rate_count++] * background_s >= 10 && s->rate_count < MAX_RATES);
    return CHIRP_OK;
}

static void print_table(const study *s)
{
    printf("%zu signals in %.0f s, with %.3g s of background\n", s->campaign.count,
           s->campaign.analysed_s, s->campaign.background_s);
    printf("%8s  %10s  %7s  %20s  %22s\n", "far_hz", "ifar_days", "found", "distance_mpc",
           "volume_mpc3");
    for (int i = 0; i < s->rate_count; i++) {
        const chirp_sensitivity at = chirp_campaign_sensitivity(&s->campaign, s->rates_hz[i]);
        printf("%8.3g  %10.3g  %7zu", s->rates_hz[i], 1 / (s->rates_hz[i] * 86400), at.found);
        if (!isnan(at.volume_mpc3))
            printf("  %9.1f +/- %6.1f  %10.3e +/- %7.1e", at.distance_mpc, at.distance_error_mpc,
                   at.volume_mpc3, at.volume_error_mpc3);
        putchar('\n');
    }
}

static json_t *number(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

static json_t *rates_json(const study *s)
{
    json_t *list = json_array();
    for (int i = 0; i < s->rate_count; i++) {
        const chirp_sensitivity at = chirp_campaign_sensitivity(&s->campaign, s->rates_hz[i]);
        /* clang-format off */
        list = chirp_json_appended(list, json_pack("{sf sI so so so so}",
            "far_hz", s->rates_hz[i],
            "found", (json_int_t)at.found,
            "distance_mpc", number(at.distance_mpc),
            "distance_error_mpc", number(at.distance_error_mpc),
            "volume_mpc3", number(at.volume_mpc3),
            "volume_error_mpc3", number(at.volume_error_mpc3)));
        /* clang-format on */
    }
    return list;
}

static json_t *outcomes_json(const chirp_campaign *campaign)
{
    json_t *list = json_array();
    for (size_t i = 0; i < campaign->count; i++) {
        const chirp_outcome *o = &campaign->outcomes[i];
        /* clang-format off */
        list = chirp_json_appended(list, json_pack("{sI sf sf sf so so so so}",
            "row", (json_int_t)o->row,
            "gps", o->injection.gps_s,
            "chirp_mass", chirp_template_chirp_mass(&o->injection.binary),
            "distance_mpc", o->injection.distance_mpc,
            "volume_mpc3", number(o->injection.volume_mpc3 > 0 ? o->injection.volume_mpc3 : NAN),
            "far_hz", number(o->far_hz),
            "stat", number(o->stat),
            "network_snr", number(o->network_snr)));
        /* clang-format on */
    }
    return list;
}

static chirp_status print_json(const study *s, chirp_error *err)
{
    char *text;
    json_t *report =
        json_pack("{si sf sf so so}", "format_version", 1, "analysed_s", s->campaign.analysed_s,
                  "background_s", s->campaign.background_s, "sensitivity", rates_json(s),
                  "injections", outcomes_json(&s->campaign));
    CHIRP_TRY(chirp_json_text(report, JSON_INDENT(1), "the report", &text, err));
    fputs(text, stdout);
    free(text);
    return CHIRP_OK;
}

static chirp_status measure(const cli_args *args, study *s, chirp_error *err)
{
    double window_s = CHIRP_CAMPAIGN_WINDOW_S;
    if (args->operand_count > 1)
        return chirp_fail(err, CHIRP_ERR_CONFIG, "unexpected argument '%s'", args->operands[1]);
    CHIRP_TRY(cli_number(args, "window", 0.001, 100, &window_s, err));
    CHIRP_TRY(load_injections(args, s, err));
    CHIRP_TRY(chirp_campaign_load(args->operands[0], &s->injections, window_s, &s->campaign, err));
    CHIRP_TRY(choose_rates(args, s, err));
    if (isnan(chirp_campaign_sensitivity(&s->campaign, 0).volume_mpc3))
        chirp_log_warn("injections.file has no volume column, as 'chirpd inject' writes, so "
                       "signals are only counted");
    if (cli_value(args, "json"))
        return print_json(s, err);
    print_table(s);
    return CHIRP_OK;
}

static chirp_status run(cli_args *args, chirp_error *err)
{
    study s = {0};
    const chirp_status status = measure(args, &s, err);
    chirp_campaign_free(&s.campaign);
    chirp_injections_free(&s.injections);
    return status;
}

const cli_command cli_sensitivity = {
    .name = "sensitivity",
    .usage = "[options] DIR",
    .summary = "Give a search's sensitive distance and volume, from its injections",
    .details =
        "DIR holds the results of a search with injections.file: see 'chirpd inject --help'.",
    .operands = "output folder",
    .groups = "injections",
    .options = options,
    .run = run,
};
