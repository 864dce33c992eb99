#include "chirp/log.h"
#include "chirp/source.h"
#include "cli/frames.h"
#include "core/array.h"
#include "core/clock.h"
#include "core/file.h"
#include "core/hd.h"

#include <inttypes.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const cli_option options[] = {
    {"speed", "X", "seconds of strain for each second of the clock; 0 for no waiting (1)"},
    {"frame-length", "S", "seconds in each frame (1)"},
    CLI_FRAME_OPTIONS,
    {"keep", "S", "delete each frame when the strain is this far past its end (never)"},
    {0},
};

/* One detector's way from the input files to its folder. */
typedef struct {
    chirp_reader *reader;
    chirp_segments spanned; /* by its files */
    chirp_path folder;
    chirp_frame frame; /* its rate is the last one seen, and 0 before any valid strain */
    size_t capacity, injected_capacity;
    bool due; /* whether the frame is to be written */
    bool is_staged;
    chirp_staged_frame staged;
    chirp_segment *kept; /* the seconds of the frames that are still to be deleted, from `oldest` */
    size_t oldest, kept_count, kept_capacity;
} feed;

typedef struct {
    double speed;
    int64_t frame_s, keep_s;
    chirp_frame form; /* what all the frames share */
    sigset_t endings; /* signals that wait until no hidden frame would be left behind */
    int ended_by;
    chirp_source *source;
    chirp_segments seconds; /* whole GPS seconds in which some detector has data */
    feed feeds[CHIRP_MAX_DETECTORS];
    int feed_count;
} replay;

static chirp_status add_seconds(chirp_segments *seconds, const chirp_segments *times,
                                chirp_error *err)
{
    for (size_t i = 0; i < times->count; i++) {
        const chirp_segment whole = {chirp_floor_div(times->items[i].start, CHIRP_SECOND),
                                     chirp_ceil_div(times->items[i].end, CHIRP_SECOND)};
        CHIRP_TRY(chirp_segments_add(seconds, whole, err));
    }
    return CHIRP_OK;
}

static chirp_status open_feeds(const cli_args *args, replay *play, chirp_error *err)
{
    const chirp_source_options archived = chirp_config_source_options(&args->config);
    CHIRP_TRY(chirp_source_open(&archived, (const char *const *)args->operands,
                                (size_t)args->operand_count, &play->source, err));
    play->feed_count = chirp_source_detector_count(play->source);
    for (int i = 0; i < play->feed_count; i++) {
        feed *each = &play->feeds[i];
        each->frame = play->form;
        each->frame.detector = chirp_source_detector_name(play->source, i);
        CHIRP_TRY(chirp_path_join(args->output, each->frame.detector, &each->folder, err));
        CHIRP_TRY(chirp_make_folders(each->folder.text, err));
        CHIRP_TRY(chirp_reader_create(play->source, i, false, &each->reader, err));
        CHIRP_TRY(chirp_source_segments(play->source, i, &each->spanned, err));
        CHIRP_TRY(add_seconds(&play->seconds, &each->spanned, err));
    }
    return CHIRP_OK;
}

static chirp_status clear_frame(feed *each, int rate_hz, chirp_error *err)
{
    const size_t count = (size_t)(each->frame.duration_s * rate_hz);
    CHIRP_TRY(chirp_reserve(&each->frame.samples, &each->capacity, count, sizeof(double), err));
    for (size_t i = 0; i < count; i++)
        each->frame.samples[i] = NAN;
    each->frame.sample_rate_hz = rate_hz;
    return CHIRP_OK;
}

/* Strain that is not valid becomes NaN. Where the files hold nothing, no frame is due. */
static chirp_status read_frame(feed *each, chirp_segment seconds, chirp_error *err)
{
    chirp_frame *frame = &each->frame;
    frame->start_s = seconds.start;
    frame->duration_s = seconds.end - seconds.start;
    CHIRP_TRY(clear_frame(each, frame->sample_rate_hz, err));
    chirp_segment left = {seconds.start * CHIRP_SECOND, seconds.end * CHIRP_SECOND};
    const bool has_files = chirp_segments_length(&each->spanned, left) > 0;
    for (chirp_strain strain; left.start < left.end; left.start = strain.span.end) {
        CHIRP_TRY(chirp_reader_read(each->reader, left, &strain, err));
        if (strain.reason == CHIRP_SKIP_NONE) {
            if (strain.rate_hz != frame->sample_rate_hz)
                CHIRP_TRY(clear_frame(each, strain.rate_hz, err));
            memcpy(frame->samples + (strain.first - seconds.start * strain.rate_hz), strain.samples,
                   strain.count * sizeof *strain.samples);
        }
    }
    each->due = has_files && frame->sample_rate_hz > 0;
    return CHIRP_OK;
}

static chirp_status copy_flags(replay *play, int detector, chirp_error *err)
{
    feed *each = &play->feeds[detector];
    chirp_frame *frame = &each->frame;
    CHIRP_TRY(chirp_reserve(&frame->injected, &each->injected_capacity, (size_t)frame->duration_s,
                            sizeof *frame->injected, err));
    for (int64_t i = 0; i < frame->duration_s; i++) {
        const chirp_gps start = (frame->start_s + i) * CHIRP_SECOND;
        frame->injected[i] = chirp_source_hardware_injections(
            play->source, detector, (chirp_segment){start, start + CHIRP_SECOND});
    }
    return CHIRP_OK;
}

/* Gives false if a signal comes first. */
static bool sleep_until(replay *play, double clock_s)
{
    do {
        const double left_s = fmax(0, clock_s - chirp_clock_s());
        const struct timespec pause = {(time_t)left_s, (long)(fmod(left_s, 1) * 1e9)};
        const int number = sigtimedwait(&play->endings, NULL, &pause);
        play->ended_by = CHIRP_MAX(0, number);
    } while (!play->ended_by && chirp_clock_s() < clock_s);
    return !play->ended_by;
}

static chirp_status delete_old_frames(feed *each, int64_t before_s, chirp_error *err)
{
    for (; each->oldest < each->kept_count && each->kept[each->oldest].end <= before_s;
         each->oldest++) {
        chirp_frame old = each->frame;
        old.start_s = each->kept[each->oldest].start;
        old.duration_s = each->kept[each->oldest].end - old.start_s;
        chirp_path path;
        CHIRP_TRY(chirp_frame_path(&old, each->folder.text, &path, err));
        unlink(path.text);
    }
    if (each->oldest > each->kept_count / 2) {
        each->kept_count -= each->oldest;
        memmove(each->kept, each->kept + each->oldest, each->kept_count * sizeof *each->kept);
        each->oldest = 0;
    }
    return CHIRP_OK;
}

static chirp_status keep_frame(feed *each, chirp_segment seconds, chirp_error *err)
{
    CHIRP_TRY(chirp_reserve(&each->kept, &each->kept_capacity, each->kept_count + 1,
                            sizeof *each->kept, err));
    each->kept[each->kept_count++] = seconds;
    return CHIRP_OK;
}

/* The files are written beforehand, so that only their renaming is left when they are due. */
static chirp_status play_frame(replay *play, chirp_segment seconds, double due_s, chirp_error *err)
{
    feed *const end = play->feeds + play->feed_count;
    for (feed *each = play->feeds; each < end; each++) {
        CHIRP_TRY(read_frame(each, seconds, err));
        CHIRP_TRY(copy_flags(play, (int)(each - play->feeds), err));
        if (each->due)
            CHIRP_TRY(chirp_frame_stage(&each->frame, each->folder.text, &each->staged, err));
        each->is_staged = each->due;
    }
    if (!sleep_until(play, due_s))
        return CHIRP_OK;
    for (feed *each = play->feeds; each < end; each++) {
        each->is_staged = false;
        if (each->due)
            CHIRP_TRY(chirp_frame_land(&each->staged, err));
    }
    for (feed *each = play->feeds; each < end && play->keep_s > 0; each++) {
        if (each->due)
            CHIRP_TRY(keep_frame(each, seconds, err));
        CHIRP_TRY(delete_old_frames(each, seconds.end - play->keep_s, err));
    }
    return CHIRP_OK;
}

/* Each frame lands when its last sample would have been taken. */
static chirp_status play_all(replay *play, chirp_error *err)
{
    sigemptyset(&play->endings);
    sigaddset(&play->endings, SIGINT);
    sigaddset(&play->endings, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &play->endings, NULL);
    double due_s = chirp_clock_s();
    for (size_t i = 0; i < play->seconds.count && !play->ended_by; i++) {
        const chirp_segment stretch = play->seconds.items[i];
        chirp_log_info("replaying GPS %" PRId64 " to %" PRId64, stretch.start, stretch.end);
        for (int64_t start = stretch.start; start < stretch.end && !play->ended_by;
             start += play->frame_s) {
            const chirp_segment seconds = {start, CHIRP_MIN(start + play->frame_s, stretch.end)};
            if (play->speed > 0)
                due_s += (double)(seconds.end - seconds.start) / play->speed;
            CHIRP_TRY(play_frame(play, seconds, due_s, err));
        }
    }
    return CHIRP_OK;
}

static chirp_status run(cli_args *args, chirp_error *err)
{
    replay play = {.speed = 1, .frame_s = 1, .form.kind = "REPLAY"};
    CHIRP_TRY(cli_number(args, "speed", 0, 1e6, &play.speed, err));
    CHIRP_TRY(cli_integer(args, "frame-length", 1, CHIRP_FRAME_MAX_S, &play.frame_s, err));
    CHIRP_TRY(cli_integer(args, "keep", 1, 1000000000, &play.keep_s, err));
    CHIRP_TRY(cli_frame_format(args, &play.form, err));
    if (args->config.injections_file)
        chirp_log_warn("replay adds no signals: give injections.file to serve or simulate");
    chirp_status status = open_feeds(args, &play, err);
    if (status == CHIRP_OK)
        status = play_all(&play, err);
    for (feed *each = play.feeds; each < play.feeds + play.feed_count; each++) {
        if (each->is_staged)
            unlink(each->staged.hidden.text);
        free(each->kept);
        chirp_reader_free(each->reader);
        chirp_segments_free(&each->spanned);
        free(each->frame.samples);
        free(each->frame.injected);
    }
    chirp_segments_free(&play.seconds);
    chirp_source_free(play.source);
    if (play.ended_by) {
        raise(play.ended_by);
        pthread_sigmask(SIG_UNBLOCK, &play.endings, NULL);
    }
    return status;
}

const cli_command cli_replay = {
    .name = "replay",
    .usage = "[options] -o DIR [IFO:]FILE|DIR...",
    .summary = "Feed strain files out as live frames, in DIR/IFO/",
    .details = "For example:\n  chirpd replay --speed 10 -o live H-*.hdf5 L-*.hdf5",
    .output = "folder for the frames",
    .operands = "strain files",
    .groups = "channel state_channel state_mask",
    .options = options,
    .run = run,
};
