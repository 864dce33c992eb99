/* The workload that times `chirpd serve` from a merger to its alert. This process lands each frame
 * as its last sample is due, and reads the alerts that the daemon's command appends to a file. So
 * the latency is by one clock, and owes nothing to the daemon's own. */
#include "cli/bench_site.h"

#include "chirp/log.h"
#include "cli/frames.h"
#include "cli/signals.h"
#include "core/array.h"
#include "core/clock.h"
#include "core/hd.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The daemon starts on a backlog, which gives it a spectrum, a background and whole templates. */
enum { LEAST_BACKLOG_S = 64, TAIL_S = 5, MOST_INJECTIONS = 100000 };
static const double LEAST_SNR = 12, MOST_SNR = 24;
static const double MOST_BACKLOG_WAIT = 4; /* times its length */
static const double MATCH_S = 0.1;         /* between an alert's time and its injection's */

typedef struct {
    const cli_bench_site *site;
    chirp_simulation noise;
    int64_t backlog_s, count;
    double spacing_s;
    double *latencies_s; /* of each injection; INFINITY until it is alerted */

    chirp_path signals, alerts_path;
    chirp_path inputs[CHIRP_MAX_DETECTORS]; /* IFO:FOLDER */
    pid_t daemon;
    FILE *alerts;
    double zero_s; /* the clock when the first sample was due */
} live;

static double merger_s(const live *l, int64_t i)
{
    return (double)l->backlog_s + ((double)i + 0.5) * l->spacing_s;
}

static int64_t end_s(const live *l)
{
    return (int64_t)merger_s(l, l->count - 1) + TAIL_S;
}

/* Binaries from all over the bank, with SNRs from all over their range. */
static chirp_status draw_signals(const live *l, chirp_injection *signals, chirp_error *err)
{
    const cli_bench_setup *setup = l->site->setup;
    for (int64_t i = 0; i < l->count; i++) {
        double draws[2];
        chirp_uniform_fill(l->noise.seed, 0, (uint64_t)i, CHIRP_COUNT(draws), draws);
        const size_t row = (size_t)(draws[0] * (double)chirp_bank_count(setup->bank));
        chirp_injection *signal = &signals[i];
        *signal = (chirp_injection){.binary = chirp_bank_templates(setup->bank)[row],
                                    .gps_s = (double)l->noise.start_s + merger_s(l, i)};
        signal->binary.f_lower_hz = fmax(signal->binary.f_lower_hz, setup->engine.f_low_hz);
        CHIRP_TRY(cli_place_signal(&l->noise, setup->engine.f_low_hz,
                                   LEAST_SNR + draws[1] * (MOST_SNR - LEAST_SNR), signal, err));
    }
    return CHIRP_OK;
}

static chirp_status write_signals(const live *l, chirp_error *err)
{
    chirp_injections signals = {calloc((size_t)l->count, sizeof *signals.items), (size_t)l->count};
    chirp_status status =
        signals.items ? draw_signals(l, signals.items, err) : chirp_fail_memory(err, "the signals");
    if (status == CHIRP_OK)
        status = cli_save_signals(&signals, l->signals.text, err);
    chirp_injections_free(&signals);
    return status;
}

static chirp_status make_frames(live *l, chirp_error *err)
{
    const cli_bench_site *site = l->site;
    CHIRP_TRY(chirp_path_join(site->root.text, "signals.txt", &l->signals, err));
    CHIRP_TRY(write_signals(l, err));
    chirp_path duration, signals;
    CHIRP_TRY(chirp_path_format(&duration, err, "%" PRId64, end_s(l)));
    CHIRP_TRY(chirp_path_format(&signals, err, "injections.file=%s", l->signals.text));
    return cli_bench_run((const char *const[]){"chirpd", "simulate", "-c", site->settings.text,
                                               "-s", signals.text, "--duration", duration.text,
                                               "--frame-length", "1", "-o", site->frames.text,
                                               NULL},
                         NULL, err);
}

static const char *folder_of(const live *l, int detector)
{
    return strchr(l->inputs[detector].text, ':') + 1;
}

static chirp_status land(const live *l, int64_t second, chirp_error *err)
{
    for (int d = 0; d < l->noise.detector_count; d++) {
        const chirp_frame frame = {.detector = l->noise.detectors[d].name,
                                   .kind = CLI_SIMULATED_KIND,
                                   .start_s = l->noise.start_s + second,
                                   .duration_s = 1};
        chirp_staged_frame staged;
        CHIRP_TRY(chirp_frame_path(&frame, l->site->frames.text, &staged.hidden, err));
        CHIRP_TRY(chirp_frame_path(&frame, folder_of(l, d), &staged.path, err));
        CHIRP_TRY(chirp_frame_land(&staged, err));
    }
    return CHIRP_OK;
}

/* The setting whose command appends each alert to the file. */
static chirp_status alert_setting(const live *l, chirp_path *out, chirp_error *err)
{
    json_t *words = json_pack("[ssssss+]", "dd", "status=none", "oflag=append", "conv=notrunc",
                              "bs=64K", "of=", l->alerts_path.text);
    char *list = json_dumps(words, 0);
    const chirp_status status = list ? chirp_path_format(out, err, "alert.command=%s", list)
                                     : chirp_fail(err, CHIRP_ERR_CONFIG, "TMPDIR must be UTF-8");
    free(list);
    json_decref(words);
    return status;
}

static chirp_status start_daemon(live *l, chirp_error *err)
{
    const cli_bench_site *site = l->site;
    chirp_path command;
    CHIRP_TRY(chirp_path_join(site->root.text, "alerts.jsonl", &l->alerts_path, err));
    if (!(l->alerts = fopen(l->alerts_path.text, "w+e")))
        return chirp_fail(err, CHIRP_ERR_IO, "cannot make %.900s: %s", l->alerts_path.text,
                          strerror(errno));
    CHIRP_TRY(alert_setting(l, &command, err));
    enum { FIXED = 14 };
    const char *arguments[FIXED + CHIRP_MAX_DETECTORS + 1] = {
        "chirpd", "serve",           "-c", site->settings.text,
        "--bank", site->bank.text,   "-s", command.text,
        "-s",     "alert.far=0.01",  "-s", "service.listen=127.0.0.1:0",
        "-o",     site->results.text};
    for (int d = 0; d < l->noise.detector_count; d++) {
        const char *name = l->noise.detectors[d].name;
        CHIRP_TRY(chirp_path_format(&l->inputs[d], err, "%s:%s/%s", name, site->root.text, name));
        CHIRP_TRY(chirp_make_folders(folder_of(l, d), err));
        arguments[FIXED + d] = l->inputs[d].text;
    }
    for (int64_t second = 0; second < l->backlog_s; second++)
        CHIRP_TRY(land(l, second, err));
    return cli_bench_start(arguments, &l->daemon, err);
}

static void await_backlog(const live *l)
{
    const double most_s =
        (l->noise.detector_count *
         ((double)l->backlog_s - TAIL_S - ceil(l->site->setup->args->config.serve_lookahead_s)));
    const double until_s = chirp_clock_s() + MOST_BACKLOG_WAIT * (double)l->backlog_s;
    for (double done_s = 0;
         done_s < most_s && chirp_clock_s() < until_s && !cli_bench_is_over(l->daemon);
         usleep(50 * CLI_BENCH_POLL_US)) {
        json_t *summary = NULL;
        chirp_error not_yet;
        if (cli_bench_summary(l->site, &summary, &not_yet) == CHIRP_OK)
            done_s = cli_bench_analysed_s(summary);
        json_decref(summary);
    }
}

static void note_alert(live *l, json_t *alert)
{
    const double time_s =
        json_number_value(json_object_get(alert, "gps")) - (double)l->noise.start_s;
    const int64_t i = llround((time_s - merger_s(l, 0)) / l->spacing_s);
    if (i >= 0 && i < l->count && fabs(time_s - merger_s(l, i)) <= MATCH_S &&
        !json_is_true(json_object_get(alert, "early_warning")))
        l->latencies_s[i] = fmin(l->latencies_s[i], chirp_clock_s() - l->zero_s - merger_s(l, i));
}

/* An alert that is only partly written is read again the next time. */
static void read_alerts(live *l)
{
    for (;;) {
        const long start = ftell(l->alerts);
        json_t *alert = json_loadf(l->alerts, JSON_DISABLE_EOF_CHECK, NULL);
        if (!alert) {
            fseek(l->alerts, start, SEEK_SET);
            return;
        }
        note_alert(l, alert);
        json_decref(alert);
    }
}

static chirp_status play(live *l, chirp_error *err)
{
    await_backlog(l);
    chirp_log_info("landing frames in real time for %" PRId64 " s", end_s(l) - l->backlog_s);
    l->zero_s = chirp_clock_s() - (double)l->backlog_s;
    for (int64_t second = l->backlog_s; second < end_s(l) && !cli_bench_is_over(l->daemon);
         second++) {
        for (; chirp_clock_s() < l->zero_s + (double)second + 1; usleep(CLI_BENCH_POLL_US))
            read_alerts(l);
        CHIRP_TRY(land(l, second, err));
    }
    return CHIRP_OK;
}

/* An injection with no alert counts as the slowest, and makes a quantile that it reaches null. */
static void report_latencies(const live *l, json_t *report)
{
    static const struct {
        const char *name;
        double share;
    } quantiles[] = {{"latency_median_s", 0.5}, {"latency_p99_s", 0.99}, {"latency_most_s", 1}};
    chirp_sort_doubles(l->latencies_s, (size_t)l->count);
    json_int_t alerted = 0;
    while (alerted < l->count && isfinite(l->latencies_s[alerted]))
        alerted++;
    json_object_update_new(report,
                           json_pack("{si sI sI}", "detectors", l->noise.detector_count,
                                     "injections", (json_int_t)l->count, "alerted", alerted));
    for (size_t i = 0; i < CHIRP_COUNT(quantiles); i++) {
        const int64_t rank = (int64_t)ceil(quantiles[i].share * (double)l->count) - 1;
        json_object_set_new(report, quantiles[i].name,
                            rank < alerted ? json_real(l->latencies_s[rank]) : json_null());
    }
}

static chirp_status measure(live *l, json_t *report, chirp_error *err)
{
    CHIRP_TRY(make_frames(l, err));
    CHIRP_TRY(start_daemon(l, err));
    const chirp_status played = play(l, err);
    kill(l->daemon, SIGTERM);
    struct rusage usage;
    CHIRP_TRY(cli_bench_await(l->daemon, "serve", &usage, err));
    CHIRP_TRY(played);
    read_alerts(l);
    json_t *summary;
    CHIRP_TRY(cli_bench_summary(l->site, &summary, err));
    cli_bench_describe(summary, &usage, report);
    json_decref(summary);
    report_latencies(l, report);
    return CHIRP_OK;
}

static chirp_status time_daemon(const cli_bench_site *site, json_t *report, chirp_error *err)
{
    const cli_bench_setup *setup = site->setup;
    const chirp_config *config = &setup->args->config;
    /* Each merger is an event of its own, and the golden ratio spreads them over the second. */
    live l = {.site = site,
              .backlog_s = CHIRP_MAX(LEAST_BACKLOG_S, (int64_t)setup->longest_s),
              .count = 100,
              .spacing_s = ceil(config->coinc_cluster_window_s) + (1 + sqrt(5)) / 2};
    CHIRP_TRY(cli_integer(setup->args, "injections", 1, MOST_INJECTIONS, &l.count, err));
    if (!(l.latencies_s = calloc((size_t)l.count, sizeof *l.latencies_s)))
        return chirp_fail_memory(err, "latencies");
    for (int64_t i = 0; i < l.count; i++)
        l.latencies_s[i] = INFINITY;
    chirp_config simulated = *config;
    simulated.simulate_duration_s = (int)end_s(&l);
    chirp_status status =
        chirp_config_simulation(&simulated, setup->engine.sample_rate_hz, &l.noise, err);
    if (status == CHIRP_OK)
        status = measure(&l, report, err);
    if (l.alerts)
        fclose(l.alerts);
    chirp_simulation_free(&l.noise);
    free(l.latencies_s);
    return status;
}

chirp_status cli_bench_live(const cli_bench_setup *setup, json_t *report, chirp_error *err)
{
    return cli_bench_on_site(setup, time_daemon, report, err);
}
