/* The daemon: a search of followed folders, tended by a second thread. */
#include "cli/reload.h"
#include "cli/stream.h"
#include "core/threads.h"
#include "service/wake.h"

#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

enum { PAUSE_US = 2000 };

static atomic_bool reload_asked;

static void on_hangup(int number)
{
    (void)number;
    reload_asked = true;
}

typedef struct {
    const cli_args *args;
    const chirp_search_options *given; /* whose functions those below go on to call */
    chirp_search_options options;
    chirp_quality *qualities;
    chirp_service *service;
    cli_revision *_Atomic revision; /* waiting for the search to take it */
    sem_t wake;
    atomic_bool ended;
} daemon_run;

static bool stopping(void *context)
{
    const daemon_run *d = context;
    return d->given->stopping(d->given->context);
}

static void on_candidate(void *context, const chirp_candidate *candidate)
{
    const daemon_run *d = context;
    chirp_service_on_candidate(d->service);
    d->given->on_candidate(d->given->context, candidate);
}

static bool paused(void *context)
{
    daemon_run *d = context;
    if (!d->revision)
        return false;
    if (chirp_service_has_span_in_hand(d->service)) {
        usleep(PAUSE_US);
        return true;
    }
    cli_revision *revision = atomic_exchange(&d->revision, NULL);
    cli_revision_apply(revision, &d->options, d->qualities);
    cli_revision_free(revision);
    return false;
}

static void on_feed(void *context, double strain_s)
{
    chirp_service_on_feed(((daemon_run *)context)->service, strain_s);
}

static void on_span(void *context, const chirp_progress *progress)
{
    chirp_service_on_span(((daemon_run *)context)->service, progress);
}

static void *tend(void *context)
{
    daemon_run *d = context;
    while (!d->ended) {
        if (atomic_exchange(&reload_asked, false)) {
            cli_revision *revision = cli_reload(d->args, d->given->source, d->service);
            if (revision)
                cli_revision_free(atomic_exchange(&d->revision, revision));
        }
        chirp_service_tick(d->service, stopping(d));
        chirp_sleep_until_woken(&d->wake, CHIRP_SERVICE_TICK_S);
    }
    chirp_service_tick(d->service, true);
    return NULL;
}

static chirp_status search_tended(daemon_run *d, chirp_error *err)
{
    const chirp_observer observer = {paused, on_feed, on_span, d};
    d->options.observer = &observer;
    d->options.stopping = stopping;
    d->options.on_candidate = on_candidate;
    d->options.context = d;
    pthread_t tender;
    CHIRP_TRY(chirp_thread_start(&tender, tend, d, err));
    const chirp_status status = chirp_search(&d->options, err);
    d->ended = true;
    sem_post(&d->wake);
    pthread_join(tender, NULL);
    return status;
}

static chirp_status serve(const cli_args *args, const chirp_search_options *options,
                          chirp_quality *qualities, chirp_error *err)
{
    daemon_run d = {.args = args, .given = options, .options = *options, .qualities = qualities};
    d.options.lookahead_s = args->config.serve_lookahead_s;
    CHIRP_TRY(chirp_config_early_cuts(&args->config, &d.options.early_cuts, err));
    chirp_service_options service;
    CHIRP_TRY(cli_service_options(&args->config, &service, err));
    chirp_status status = chirp_service_create(args->output, &service, &d.service, err);
    json_decref(service.alert.command);
    sem_init(&d.wake, 0, 0);
    if (status == CHIRP_OK)
        status = search_tended(&d, err);
    sem_destroy(&d.wake);
    cli_revision_free(d.revision);
    chirp_service_free(d.service);
    return status;
}

static chirp_status run(cli_args *args, chirp_error *err)
{
    sigaction(SIGHUP, &(struct sigaction){.sa_handler = on_hangup, .sa_flags = SA_RESTART}, NULL);
    signal(SIGPIPE, SIG_IGN); /* a log that has lost its reader must not end the daemon */
    signal(SIGCHLD, SIG_DFL); /* if it came ignored, alert commands would have no exit status */
    /* Left to itself, malloc comes to keep large buffers in heaps that fragment over the months. */
    mallopt(M_MMAP_THRESHOLD, 1 << 18);
    return cli_stream(args, &(cli_task){.daemon = serve}, err);
}

const cli_command cli_serve = {
    .name = "serve",
    .usage = "[options] -o DIR IFO:DIR...",
    .summary = "Follow folders of frames, and report each candidate as it is found",
    .details = "It starts with the frames that are already there, and runs until SIGTERM or\n"
               "SIGINT. SIGHUP reloads the settings. With no --bank, one is placed on the first\n"
               "strain. A live page is at http://" CHIRP_DEFAULT_LISTEN "/.\n\n"
               "  chirpd serve --bank bank.h5 -o out H1:frames/H1 L1:frames/L1",
    .output = "folder for the results",
    .operands = "folders of frames",
    .groups = "waveform bank filter channel state_channel state_mask psd asd gate veto segments "
              "injections coinc output serve "
              "early_warning service alert",
    .run = run,
};
