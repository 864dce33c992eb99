#include "service/alerts.h"

#include "chirp/log.h"
#include "core/threads.h"
#include "service/lines.h"
#include "service/wake.h"

#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>

enum { MOST_RUNNING = 8, LONGEST_PAUSE_S = 60 };
static const double BUSY_TICK_S = 0.005, IDLE_TICK_S = 0.25;

struct chirp_alerts {
    const char *given_folder;
    pthread_t thread;
    sem_t wake;
    atomic_bool begun, stopping;

    pthread_mutex_t lock; /* for these two; never held over a system call */
    chirp_alert_policy next_policy;
    chirp_alert_counts shown;

    /* The thread's own. */
    char *folder; /* absolute; NULL until the outbox is loaded */
    chirp_alert_policy policy;
    chirp_line_file file;
    chirp_outbox outbox;
    chirp_alert_counts counts;
    chirp_error last_failure; /* of the command; empty once it has succeeded */
    int running;
    double last_start_s; /* when stopping; otherwise 0 */
};

static chirp_status open_outbox(chirp_alerts *a, chirp_error *err)
{
    if (flock(a->file.descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return chirp_fail(err, CHIRP_ERR_IO, "the daemon before this one is still sending alerts");
    CHIRP_TRY(chirp_outbox_load(a->given_folder, &a->outbox, err));
    if (a->outbox.cursor > a->file.size) /* left by a run whose candidates were deleted */
        a->outbox = (chirp_outbox){.changed = true};
    a->folder = realpath(a->given_folder, NULL);
    return a->folder ? CHIRP_OK
                     : chirp_fail(err, CHIRP_ERR_IO, "%s: %s", a->given_folder, strerror(errno));
}

static bool rate_is_unmeasured(const json_t *line)
{
    return !json_is_number(json_object_get(line, "far_hz")) ||
           json_is_true(json_object_get(line, "far_is_limit"));
}

static void consider(chirp_alerts *a, int64_t offset, const json_t *line)
{
    const char *event_id = chirp_line_event_id(line);
    if (!line)
        chirp_log_warn("%s: no candidate at byte %" PRId64, a->file.path.text, offset);
    else if (a->policy.command && chirp_policy_selects(&a->policy, line))
        chirp_outbox_add(&a->outbox, offset, event_id);
    else if (a->policy.command && rate_is_unmeasured(line))
        chirp_log_info("no alert for %s: the background is too short to show a rate under "
                       "alert.far",
                       event_id);
}

static chirp_status take_new_lines(chirp_alerts *a, chirp_error *err)
{
    CHIRP_TRY(chirp_line_file_refresh(&a->file, a->given_folder, err));
    if (!a->folder)
        CHIRP_TRY(open_outbox(a, err));
    chirp_outbox *outbox = &a->outbox;
    while (outbox->count < CHIRP_OUTBOX_SIZE) {
        const int64_t offset = outbox->cursor;
        json_t *line;
        CHIRP_TRY(chirp_line_file_read(&a->file, &outbox->cursor, &line, err));
        if (outbox->cursor == offset)
            break;
        outbox->changed = true;
        consider(a, offset, line);
        json_decref(line);
    }
    return CHIRP_OK;
}

static void conclude_try(chirp_alerts *a, chirp_alert *alert, chirp_status outcome,
                         const chirp_error *cause)
{
    const char *kind = alert->is_update ? "updated alert" : "alert";
    if (outcome == CHIRP_OK) {
        a->counts.sent++;
        a->last_failure.message[0] = '\0';
        chirp_log_info("%s for %s sent", kind, alert->event_id);
        chirp_outbox_remove(&a->outbox, alert);
        return;
    }
    a->counts.failed_tries++;
    chirp_error_set(&a->last_failure, "alert.command %s", cause->message);
    const bool last = alert->tries > a->policy.retries;
    chirp_log_warn("%s for %s, try %d: %s; %s", kind, alert->event_id, alert->tries,
                   a->last_failure.message, last ? "giving up" : "it will be tried again");
    alert->due_s = chirp_clock_s() + fmin(ldexp(1, alert->tries - 1), LONGEST_PAUSE_S);
    if (last) {
        a->counts.abandoned++;
        chirp_outbox_remove(&a->outbox, alert);
    }
}

static void collect_children(chirp_alerts *a)
{
    for (size_t i = a->outbox.count; i-- > 0;) {
        chirp_alert *alert = &a->outbox.pending[i];
        chirp_status outcome;
        chirp_error cause;
        if (alert->child.pid != 0 && chirp_child_ended(&alert->child, &outcome, &cause)) {
            a->running--;
            conclude_try(a, alert, outcome, &cause);
        }
    }
}

static bool is_first_of_event(const chirp_outbox *outbox, const chirp_alert *alert)
{
    for (const chirp_alert *earlier = outbox->pending; earlier < alert; earlier++)
        if (strcmp(earlier->event_id, alert->event_id) == 0)
            return false;
    return true;
}

/* An event's alerts go out in order, and new alerts go before those that have failed. */
static chirp_alert *next_due(chirp_alerts *a)
{
    const double now_s = chirp_clock_s();
    chirp_alert *best = NULL;
    for (chirp_alert *it = a->outbox.pending; it < a->outbox.pending + a->outbox.count; it++)
        if (it->child.pid == 0 && it->due_s <= now_s && (!best || it->tries < best->tries) &&
            is_first_of_event(&a->outbox, it))
            best = it;
    const bool too_late =
        a->last_start_s > 0 && best && (best->tries > 0 || now_s > a->last_start_s);
    return too_late ? NULL : best;
}

static void start_children(chirp_alerts *a)
{
    for (chirp_alert *alert;
         a->policy.command && a->running < MOST_RUNNING && (alert = next_due(a));) {
        int64_t offset = alert->offset;
        json_t *line;
        chirp_error cause;
        alert->tries++;
        chirp_status status = chirp_line_file_read(&a->file, &offset, &line, &cause);
        if (status == CHIRP_OK)
            status = chirp_policy_run(&a->policy, a->folder, line, alert, &cause);
        json_decref(line);
        if (status == CHIRP_OK)
            a->running++;
        else
            conclude_try(a, alert, status, &cause);
    }
}

/* Trouble with the files is told once, and tried again at every step. */
static void show(chirp_alerts *a, const chirp_error *trouble)
{
    if (*trouble->message && strcmp(trouble->message, a->counts.problem.message) != 0)
        chirp_log_warn("alerts: %s", trouble->message);
    const bool is_owing = a->outbox.count > 0 && a->policy.command;
    a->counts.pending = a->outbox.count;
    a->counts.problem = *trouble->message || !is_owing ? *trouble : a->last_failure;
    pthread_mutex_lock(&a->lock);
    a->shown = a->counts;
    pthread_mutex_unlock(&a->lock);
}

/* Commands start before the outbox is saved: a line past the saved cursor is found again. */
static void step(chirp_alerts *a)
{
    chirp_error trouble = {""};
    collect_children(a);
    const bool readable = take_new_lines(a, &trouble) == CHIRP_OK;
    if (readable)
        start_children(a);
    if (a->folder && a->outbox.changed)
        chirp_outbox_save(&a->outbox, a->folder, &trouble);
    show(a, &trouble);
}

static void *work(void *context)
{
    chirp_alerts *a = context;
    for (;;) {
        const bool stopping = a->stopping, begun = a->begun; /* before the policy is read */
        pthread_mutex_lock(&a->lock);
        chirp_policy_copy(&a->policy, &a->next_policy);
        pthread_mutex_unlock(&a->lock);
        if (stopping && a->last_start_s == 0)
            a->last_start_s = chirp_clock_s() + a->policy.timeout_s;
        if (begun)
            step(a);
        if (a->last_start_s > 0 && a->running == 0)
            return NULL;
        chirp_sleep_until_woken(&a->wake, a->running > 0 ? BUSY_TICK_S : IDLE_TICK_S);
    }
}

static void release(chirp_alerts *a)
{
    chirp_line_file_close(&a->file);
    json_decref(a->policy.command);
    json_decref(a->next_policy.command);
    sem_destroy(&a->wake);
    free(a->folder);
    free(a);
}

chirp_status chirp_alerts_create(const char *folder, chirp_alerts **out, chirp_error *err)
{
    chirp_alerts *a = *out = calloc(1, sizeof *a);
    if (!a)
        return chirp_fail_memory(err, "alerts");
    a->given_folder = folder;
    pthread_mutex_init(&a->lock, NULL);
    sem_init(&a->wake, 0, 0);
    const chirp_status status = chirp_thread_start(&a->thread, work, a, err);
    if (status != CHIRP_OK) {
        release(a);
        *out = NULL;
    }
    return status;
}

void chirp_alerts_free(chirp_alerts *alerts)
{
    if (!alerts)
        return;
    alerts->stopping = true;
    sem_post(&alerts->wake);
    pthread_join(alerts->thread, NULL);
    if (alerts->outbox.count > 0)
        chirp_log_warn("alerts left for the next start in this folder: %zu", alerts->outbox.count);
    release(alerts);
}

void chirp_alerts_set_policy(chirp_alerts *alerts, const chirp_alert_policy *policy)
{
    pthread_mutex_lock(&alerts->lock);
    chirp_policy_copy(&alerts->next_policy, policy);
    pthread_mutex_unlock(&alerts->lock);
}

void chirp_alerts_wake(chirp_alerts *alerts)
{
    alerts->begun = true;
    sem_post(&alerts->wake);
}

chirp_alert_counts chirp_alerts_counts(chirp_alerts *alerts)
{
    pthread_mutex_lock(&alerts->lock);
    const chirp_alert_counts counts = alerts->shown;
    pthread_mutex_unlock(&alerts->lock);
    return counts;
}
