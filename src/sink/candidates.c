#include "sink/candidates.h"

#include "sink/folder.h"
#include "sink/json.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

struct chirp_candidate_file {
    const char *path;
    int descriptor;
    off_t size;
};

static chirp_status open_file(const char *path, int flags, chirp_candidate_file **out,
                              chirp_error *err)
{
    *out = NULL;
    const int descriptor = open(path, flags | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return chirp_fail(err, errno == EEXIST ? CHIRP_ERR_CONFIG : CHIRP_ERR_IO,
                          "cannot create %s: %s", path, strerror(errno));
    *out = malloc(sizeof **out);
    if (!*out) {
        close(descriptor);
        return chirp_fail_memory(err, path);
    }
    **out = (chirp_candidate_file){path, descriptor, 0};
    return CHIRP_OK;
}

chirp_status chirp_candidate_file_create(const char *path, chirp_candidate_file **out,
                                         chirp_error *err)
{
    return open_file(path, O_WRONLY | O_EXCL, out, err);
}

void chirp_candidate_file_close(chirp_candidate_file *file)
{
    if (file)
        close(file->descriptor);
    free(file);
}

static json_t *triggers_json(const chirp_candidate_trigger *triggers, int count)
{
    json_t *detectors = json_object();
    for (int i = 0; i < count; i++) {
        const chirp_candidate_trigger *t = &triggers[i];
        if (!t->detector[0])
            continue;
        json_t *trigger = json_pack(
            "{sf sf sf sf sf sf}", "gps", chirp_gps_seconds(t->time), "snr",
            chirp_json_rounded(t->snr), "phase", chirp_json_rounded(t->phase_rad), "chisq_reduced",
            chirp_json_rounded(t->chisq_reduced), "sigmasq", chirp_json_rounded(t->sigmasq),
            "effective_distance_mpc", chirp_json_rounded(sqrt(t->sigmasq) / t->snr));
        if (json_object_set_new(detectors, t->detector, trigger) != 0) {
            json_decref(detectors);
            return NULL;
        }
    }
    return detectors;
}

static json_t *followup_json(const chirp_candidate *c)
{
    if (!c->series_file[0])
        return json_null();
    return json_pack("{ss ss? so}", "file", c->series_file, "coinc_xml",
                     c->coinc_file[0] ? c->coinc_file : NULL, "detectors",
                     triggers_json(c->exact, CHIRP_MAX_DETECTORS));
}

static json_t *hardware_json(unsigned kinds)
{
    json_t *names = json_array();
    for (int kind = 0; kind < CHIRP_HARDWARE_KINDS; kind++)
        if (kinds >> kind & 1)
            names = chirp_json_appended(names, json_string(chirp_hardware_kind_name(kind)));
    return names;
}

static json_t *online_json(const chirp_candidate *c)
{
    return json_pack("{ss sf sb so*}", "event_id", c->event_id, "latency_s",
                     chirp_json_rounded(c->latency_s), "early_warning", c->cutoff_hz > 0,
                     "cutoff_hz", c->cutoff_hz > 0 ? json_real(c->cutoff_hz) : NULL);
}

static json_t *candidate_json(const chirp_candidate *c)
{
    /* clang-format off */
    json_t *line = json_pack("{sf sf sf so sb sI sf sf sf sf sf so so so si}",
        "gps", chirp_gps_seconds(c->time),
        "network_snr", chirp_json_rounded(c->network_snr),
        "stat", chirp_json_rounded(c->stat),
        "far_hz", c->far.hz > 0 ? json_real(chirp_json_rounded(c->far.hz)) : json_null(),
        "far_is_limit", c->far.is_limit,
        "template_id", (json_int_t)c->template_id,
        "mass1", c->tmpl.mass1,
        "mass2", c->tmpl.mass2,
        "spin1z", c->tmpl.spin1z,
        "spin2z", c->tmpl.spin2z,
        "chirp_mass", chirp_template_chirp_mass(&c->tmpl),
        "detectors", triggers_json(c->triggers, c->trigger_count),
        "followup", followup_json(c),
        "hardware_injections", hardware_json(c->hardware_injections),
        "format_version", CHIRP_OUTPUT_FORMAT);
    /* clang-format on */
    if (c->event_id[0] && json_object_update_new(line, online_json(c))) {
        json_decref(line);
        return NULL;
    }
    return line;
}

static chirp_status fail_write(const chirp_candidate_file *file, chirp_error *err)
{
    return chirp_fail(err, CHIRP_ERR_IO, "cannot write %s: %s", file->path, strerror(errno));
}

static chirp_status append_line(chirp_candidate_file *file, const char *line, chirp_error *err)
{
    if (dprintf(file->descriptor, "%s", line) >= 0) {
        file->size += (off_t)strlen(line);
        return CHIRP_OK;
    }
    const chirp_status status = fail_write(file, err);
    if (ftruncate(file->descriptor, file->size) != 0)
        chirp_error_set(err, "%s; its last line may be cut short", err->message);
    return status;
}

chirp_status chirp_candidate_file_append(chirp_candidate_file *file,
                                         const chirp_candidate *candidate, chirp_error *err)
{
    char *line;
    CHIRP_TRY(chirp_json_text(candidate_json(candidate), 0, file->path, &line, err));
    const chirp_status status = append_line(file, line, err);
    free(line);
    return status;
}

chirp_status chirp_candidate_file_sync(chirp_candidate_file *file, chirp_error *err)
{
    return fdatasync(file->descriptor) == 0 ? CHIRP_OK : fail_write(file, err);
}

static bool parse_line(const char *text, size_t length, chirp_line *out)
{
    json_t *root = json_loadb(text, length, 0, NULL), *detectors;
    double gps_s;
    json_int_t template_id;
    const char *event_id;
    *out = (chirp_line){0};
    const bool whole = json_unpack(root, "{sF sF s?F sI so ss}", "gps", &gps_s, "stat", &out->stat,
                                   "cutoff_hz", &out->cutoff_hz, "template_id", &template_id,
                                   "detectors", &detectors, "event_id", &event_id) == 0;
    if (whole) {
        out->time = chirp_gps_from_seconds(gps_s);
        out->template_id = (uint32_t)template_id;
        out->latency_s = json_number_value(json_object_get(root, "latency_s"));
        out->far = (chirp_far){json_number_value(json_object_get(root, "far_hz")),
                               json_is_true(json_object_get(root, "far_is_limit"))};
        out->is_followed_up = json_is_object(json_object_get(root, "followup"));
        out->trigger_count = (int)json_object_size(detectors);
        snprintf(out->event_id, sizeof out->event_id, "%s", event_id);
    }
    json_decref(root);
    return whole;
}

/* Where the line starts that holds the byte before `end`. */
static size_t line_start(const char *text, size_t end)
{
    const char *newline = memrchr(text, '\n', end - 1);
    return newline ? (size_t)(newline + 1 - text) : 0;
}

/* A power cut can leave the last line short, or with zeros in it. Gives the size without that. */
static size_t whole_size(const char *text, size_t size)
{
    const size_t last = line_start(text, size);
    return text[size - 1] == '\n' && !memchr(text + last, 0, size - last) ? size : last;
}

static chirp_status recall_lines(const char *text, size_t size, chirp_gps from,
                                 chirp_line_reader *recall, void *context, chirp_error *err)
{
    chirp_line line;
    size_t start = size;
    while (start > 0) {
        const size_t before = line_start(text, start);
        if (parse_line(text + before, start - before, &line) && line.time < from)
            break;
        start = before;
    }
    for (size_t end; start < size; start = end) {
        end = (size_t)((const char *)memchr(text + start, '\n', size - start) + 1 - text);
        if (parse_line(text + start, end - start, &line))
            CHIRP_TRY(recall(context, &line, err));
    }
    return CHIRP_OK;
}

chirp_status chirp_candidate_file_resume(const char *path, chirp_gps from,
                                         chirp_line_reader *recall, void *context,
                                         chirp_candidate_file **out, chirp_error *err)
{
    CHIRP_TRY(open_file(path, O_RDWR, out, err));
    chirp_candidate_file *file = *out;
    const off_t size = lseek(file->descriptor, 0, SEEK_END);
    if (size <= 0)
        return CHIRP_OK;
    char *text = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file->descriptor, 0);
    if (text == MAP_FAILED)
        return chirp_fail(err, CHIRP_ERR_IO, "cannot read %s: %s", path, strerror(errno));
    file->size = (off_t)whole_size(text, size);
    const chirp_status status = recall_lines(text, file->size, from, recall, context, err);
    munmap(text, size);
    CHIRP_TRY(status);
    if (file->size < size && ftruncate(file->descriptor, file->size) != 0)
        return fail_write(file, err);
    return chirp_candidate_file_sync(file, err);
}
