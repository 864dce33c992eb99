/* Folders in which files land. inotify reports a file at once. What it misses, such as a file that
 * another host wrote, is found within a tick by guessing its name, or else by listing the folder.
 * A listing is spread over the ticks, so their cost does not grow with the folder. */
#include "chirp/log.h"
#include "core/array.h"
#include "core/clock.h"
#include "source/intake.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <unistd.h>

static const double TICK_S = 0.02;
static const double LISTING_PAUSE_S = 1; /* while nothing suggests that a file has been missed */

/* Names listed in a tick: as a rule, and while files may be being missed. */
enum { USUAL_NAMES = 64, URGENT_NAMES = 2048 };

typedef struct {
    chirp_intake intake;
    int watch;
    struct stat info; /* of the folder, at the last tick; all zeros while it is gone */
    DIR *listing;     /* in progress, or NULL */
    bool has_changed; /* since the last listing began */
    bool is_urgent;   /* the listing in progress */
    bool list_all;    /* at the next tick, however long that takes */
    double listed_s;  /* when the last listing ended */
    double hungry_s;  /* when the next file is overdue, unless inotify or a guess finds one */
} folder;

struct chirp_watch {
    int inotify;
    double tick_at_s;
    size_t count;
    folder folders[];
};

static void close_listing(folder *dir)
{
    if (dir->listing)
        closedir(dir->listing);
    dir->listing = NULL;
}

/* Opening the folder makes a network file system look at it afresh. One that has gone may come
 * back, or be replaced. */
static bool look_at(const chirp_watch *watch, folder *dir)
{
    const char *path = dir->intake.path.text;
    const struct stat before = dir->info;
    const int descriptor = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    const bool is_there = descriptor >= 0 && fstat(descriptor, &dir->info) == 0;
    if (!is_there && before.st_ino != 0)
        chirp_log_warn("%s: %s; it is watched for its return", path, strerror(errno));
    if (descriptor >= 0)
        close(descriptor);
    if (!is_there) {
        dir->info = (struct stat){0};
        close_listing(dir);
        return false;
    }
    dir->has_changed |= chirp_written_unix_s(&before) != chirp_written_unix_s(&dir->info);
    dir->list_all |= before.st_ino != dir->info.st_ino || before.st_dev != dir->info.st_dev;
    if (dir->list_all) {
        const int old = dir->watch;
        dir->watch =
            inotify_add_watch(watch->inotify, path, IN_CLOSE_WRITE | IN_MOVED_TO | IN_ONLYDIR);
        if (old > 0 && old != dir->watch)
            inotify_rm_watch(watch->inotify, old);
    }
    return true;
}

typedef struct {
    char **items;
    size_t count, capacity;
} name_list;

static int by_name(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* Closes the listing at its end, and says whether it was whole. */
static chirp_status read_names(folder *dir, size_t most, name_list *news, bool *is_whole,
                               chirp_error *err)
{
    for (size_t i = 0; i < most; i++) {
        errno = 0;
        const struct dirent *entry = readdir(dir->listing);
        if (!entry) {
            *is_whole = errno == 0;
            close_listing(dir);
            break;
        }
        if (!chirp_intake_is_news(&dir->intake, entry->d_name))
            continue;
        CHIRP_TRY(chirp_reserve((void *)&news->items, &news->capacity, news->count + 1,
                                sizeof(char *), err));
        if (!(news->items[news->count++] = strdup(entry->d_name)))
            return chirp_fail_memory(err, "a file's name");
    }
    if (news->count > 0)
        qsort((void *)news->items, news->count, sizeof(char *), by_name);
    return CHIRP_OK;
}

static chirp_status list_some(folder *dir, size_t most, chirp_error *err)
{
    name_list news = {0};
    bool is_whole = false;
    chirp_status status = read_names(dir, most, &news, &is_whole, err);
    if (status == CHIRP_OK)
        status = chirp_intake_listed(&dir->intake, news.items, news.count, err);
    if (status == CHIRP_OK && is_whole)
        chirp_intake_end_listing(&dir->intake);
    for (size_t i = 0; i < news.count; i++)
        free(news.items[i]);
    free((void *)news.items);
    dir->listed_s = chirp_clock_s();
    return status;
}

static chirp_status go_on_listing(folder *dir, double now_s, chirp_error *err)
{
    const bool may_miss_files = dir->has_changed && now_s >= dir->hungry_s;
    if (dir->list_all)
        close_listing(dir);
    if (!dir->listing &&
        (dir->list_all || may_miss_files || now_s >= dir->listed_s + LISTING_PAUSE_S)) {
        dir->listing = opendir(dir->intake.path.text);
        dir->intake.listing++;
        dir->has_changed = dir->is_urgent = false;
    }
    dir->is_urgent |= may_miss_files;
    const size_t most = dir->list_all ? SIZE_MAX : dir->is_urgent ? URGENT_NAMES : USUAL_NAMES;
    dir->list_all = false;
    return dir->listing ? list_some(dir, most, err) : CHIRP_OK;
}

static void note_arrivals(folder *dir, size_t taken_before)
{
    const chirp_segment span = chirp_name_parse(dir->intake.model).span;
    if (dir->intake.taken != taken_before)
        dir->hungry_s = chirp_clock_s() + 1.25 * chirp_gps_seconds(span.end - span.start);
}

static chirp_status tick(chirp_watch *watch, folder *dir, chirp_error *err)
{
    if (!look_at(watch, dir))
        return CHIRP_OK;
    const size_t taken = dir->intake.taken;
    CHIRP_TRY(chirp_intake_refresh(&dir->intake, chirp_clock_s(), err));
    if (!dir->list_all)
        CHIRP_TRY(chirp_intake_guess(&dir->intake, err));
    note_arrivals(dir, taken);
    return go_on_listing(dir, chirp_clock_s(), err);
}

static chirp_status take_event(chirp_watch *watch, const struct inotify_event *event,
                               chirp_error *err)
{
    for (folder *dir = watch->folders; dir < watch->folders + watch->count; dir++) {
        const bool is_own = dir->watch == event->wd;
        if (event->mask & IN_Q_OVERFLOW || (is_own && event->mask & IN_IGNORED)) {
            dir->list_all = true;
            watch->tick_at_s = 0;
        } else if (is_own && event->len > 0) {
            const size_t taken = dir->intake.taken;
            CHIRP_TRY(chirp_intake_written(&dir->intake, event->name, err));
            note_arrivals(dir, taken);
        }
    }
    return CHIRP_OK;
}

/* All of them, so that no detector seems to lag because its events are further down the queue. */
static chirp_status take_events(chirp_watch *watch, chirp_error *err)
{
    alignas(struct inotify_event) char buffer[1 << 16];
    ssize_t size;
    do {
        size = read(watch->inotify, buffer, sizeof buffer);
        for (ssize_t at = 0; at < size;) {
            const struct inotify_event *event = (const struct inotify_event *)(buffer + at);
            at += (ssize_t)(sizeof *event + event->len);
            CHIRP_TRY(take_event(watch, event, err));
        }
    } while (size > (ssize_t)sizeof buffer / 2);
    return CHIRP_OK;
}

chirp_status chirp_source_poll(chirp_source *source, double wait_s, chirp_error *err)
{
    chirp_watch *watch = source->watch;
    if (!watch)
        return CHIRP_OK;
    const double end_s = chirp_clock_s() + wait_s;
    for (bool done = false; !done;) {
        struct pollfd events = {.fd = watch->inotify, .events = POLLIN};
        const double pause_s = fmax(0, fmin(end_s, watch->tick_at_s) - chirp_clock_s());
        const int woken = poll(&events, 1, (int)ceil(1000 * pause_s));
        if (woken > 0)
            CHIRP_TRY(take_events(watch, err));
        if (chirp_clock_s() >= watch->tick_at_s) {
            for (size_t i = 0; i < watch->count; i++)
                CHIRP_TRY(tick(watch, &watch->folders[i], err));
            watch->tick_at_s = chirp_clock_s() + TICK_S;
        }
        const double now_s = chirp_clock_s();
        done = chirp_source_advance(source, now_s) || woken < 0 || now_s >= end_s;
    }
    return CHIRP_OK;
}

static chirp_status add_folder(chirp_source *source, const char *text, chirp_error *err)
{
    const chirp_input input = chirp_input_parse(text);
    if (!input.ifo.text[0])
        return chirp_fail(err, CHIRP_ERR_CONFIG,
                          "%s: a followed folder needs its detector before it, as in H1:%s", text,
                          text);
    DIR *listing = opendir(input.path);
    if (!listing)
        return chirp_fail(err, CHIRP_ERR_INPUT, "%s: %s", input.path, strerror(errno));
    closedir(listing);
    chirp_intake *intake = &source->watch->folders[source->watch->count++].intake;
    intake->source = source;
    intake->ifo = input.ifo;
    CHIRP_TRY(chirp_source_feed(source, input.ifo, &intake->feed, err));
    return chirp_path_format(&intake->path, err, "%s", input.path);
}

chirp_status chirp_watch_start(chirp_source *source, const char *const *inputs, size_t count,
                               chirp_error *err)
{
    chirp_watch *watch = source->watch = calloc(1, sizeof *watch + count * sizeof(folder));
    if (!watch)
        return chirp_fail_memory(err, "the followed folders");
    watch->inotify = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    if (watch->inotify < 0)
        chirp_log_warn("inotify: %s; new files will be found a little later", strerror(errno));
    for (size_t i = 0; i < count; i++)
        CHIRP_TRY(add_folder(source, inputs[i], err));
    for (folder *dir = watch->folders; dir < watch->folders + count; dir++) /* they have moved */
        CHIRP_TRY(chirp_source_feed(source, dir->intake.ifo, &dir->intake.feed, err));
    return CHIRP_OK;
}

void chirp_watch_free(chirp_watch *watch)
{
    if (!watch)
        return;
    for (size_t i = 0; i < watch->count; i++) {
        close_listing(&watch->folders[i]);
        chirp_intake_free(&watch->folders[i].intake);
    }
    if (watch->inotify >= 0)
        close(watch->inotify);
    free(watch);
}
