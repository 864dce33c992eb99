/* Setting keys, and checking them against each other. */
#include "config/keys.h"
#include "core/file.h"
#include "core/hd.h"

#include <errno.h>
#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

struct chirp_config_text {
    struct chirp_config_text *next;
    char text[];
};

static chirp_status keep_text(chirp_config *config, const char *text, const char **out,
                              chirp_error *err)
{
    *out = NULL;
    if (!*text)
        return CHIRP_OK;
    const size_t size = strlen(text) + 1;
    struct chirp_config_text *kept = malloc(sizeof *kept + size);
    if (!kept)
        return chirp_fail_memory(err, "a setting");
    kept->next = config->texts;
    config->texts = kept;
    *out = memcpy(kept->text, text, size);
    return CHIRP_OK;
}

/* Absolute, so that saved settings repeat a run from any folder. */
static chirp_status keep_path(chirp_config *config, const char *text, const char **out,
                              chirp_error *err)
{
    if (!*text || *text == '/')
        return keep_text(config, text, out, err);
    chirp_path path;
    if (!getcwd(path.text, sizeof path.text))
        return chirp_fail(err, CHIRP_ERR_CONFIG, "needs the working folder: %s", strerror(errno));
    CHIRP_TRY(chirp_path_join(path.text, text, &path, err));
    return keep_text(config, path.text, out, err);
}

/* The text is a list of quoted words, or else the program alone. */
static chirp_status keep_command(chirp_config *config, const char *text, const char **out,
                                 chirp_error *err)
{
    if (!*text)
        return keep_text(config, text, out, err);
    json_t *words = *text == '[' ? json_loads(text, 0, NULL) : json_pack("[s]", text);
    size_t count = 0;
    while (json_is_string(json_array_get(words, count)))
        count++;
    char *list = count == json_array_size(words) ? json_dumps(words, 0) : NULL;
    json_decref(words);
    if (!list)
        return chirp_fail(err, CHIRP_ERR_CONFIG,
                          "must be a list of quoted strings, as in [\"notify\", \"--urgent\"]");
    const chirp_status status = keep_text(config, count > 0 ? list : "", out, err);
    free(list);
    return status;
}

/* The detector's index, or the count if it has none. */
static int find_detector(const chirp_detector_texts *texts, const char *detector)
{
    int i = 0;
    while (i < texts->count && strcmp(texts->items[i].detector, detector) != 0)
        i++;
    return i;
}

static const char *detector_text(const chirp_detector_texts *texts, const char *detector)
{
    const int i = find_detector(texts, detector);
    return i < texts->count ? texts->items[i].text : NULL;
}

static chirp_status set_detector_text(chirp_config *config, const chirp_key *key,
                                      const char *detector, const char *text, chirp_error *err)
{
    chirp_detector_texts *texts = (void *)((char *)config + key->offset);
    int64_t integer;
    if (key->type == CHIRP_KEY_INTEGER && *text)
        CHIRP_TRY(chirp_value_integer(text, (int64_t)key->min, (int64_t)key->max, &integer, err));
    const int i = find_detector(texts, detector);
    if (i == texts->count) {
        if (!*text)
            return CHIRP_OK;
        if (i == CHIRP_MAX_DETECTORS)
            return chirp_fail(err, CHIRP_ERR_CONFIG, "is past the limit of %d detectors", i);
        memcpy(texts->items[texts->count++].detector, detector, sizeof texts->items->detector);
    }
    return (key->type == CHIRP_KEY_PATH ? keep_path : keep_text)(config, text,
                                                                 &texts->items[i].text, err);
}

static chirp_status set_choice(const chirp_key *key, const char *text, int *out, chirp_error *err)
{
    double number; /* 2.0 is the choice 2 */
    const bool is_number = chirp_value_number(text, 0, 1e9, &number, err) == CHIRP_OK;
    const chirp_number_text plain = chirp_value_format(is_number ? number : 0);
    for (const chirp_choice *choice = key->choices; choice->name; choice++) {
        if (strcasecmp(choice->name, is_number ? plain.text : text) == 0) {
            *out = choice->value;
            return CHIRP_OK;
        }
    }
    return chirp_fail(err, CHIRP_ERR_CONFIG, "must be one of %s, not '%s'",
                      chirp_key_describe(key).text, text);
}

static chirp_status set_field(chirp_config *config, const chirp_key *key, const char *name,
                              const char *text, chirp_error *err)
{
    void *field = (char *)config + key->offset;
    int64_t integer;
    if (key->per_detector)
        return set_detector_text(config, key, name + strlen(name) - 2, text, err);
    switch (key->type) {
    case CHIRP_KEY_NUMBER:
        return chirp_value_number(text, key->min, key->max, field, err);
    case CHIRP_KEY_INTEGER:
        CHIRP_TRY(chirp_value_integer(text, (int64_t)key->min, (int64_t)key->max, &integer, err));
        *(int *)field = (int)integer;
        return CHIRP_OK;
    case CHIRP_KEY_SEED:
        return chirp_value_integer(text, 0, INT64_MAX, field, err);
    case CHIRP_KEY_TIME:
        return chirp_value_time(text, field, err);
    case CHIRP_KEY_CHOICE:
        return set_choice(key, text, field, err);
    case CHIRP_KEY_TEXT:
        return keep_text(config, text, field, err);
    case CHIRP_KEY_PATH:
        return keep_path(config, text, field, err);
    default:
        return keep_command(config, text, field, err);
    }
}

chirp_status chirp_config_set(chirp_config *config, const char *name, const char *value,
                              chirp_error *err)
{
    const chirp_key *key;
    CHIRP_TRY(chirp_key_find(name, &key, err));
    config->is_set[key - chirp_keys] = true;
    const chirp_status status = set_field(config, key, name, value, err);
    return status == CHIRP_OK ? status : chirp_fail(err, status, "%s %s", name, err->message);
}

static chirp_status copy_field(chirp_config *config, const chirp_key *key, const void *from,
                               chirp_error *err)
{
    void *field = (char *)config + key->offset;
    if (!key->per_detector) {
        memcpy(field, from, key->size);
        return CHIRP_OK;
    }
    const chirp_detector_texts *texts = from;
    for (int i = 0; i < texts->count; i++)
        CHIRP_TRY(set_detector_text(config, key, texts->items[i].detector,
                                    texts->items[i].text ? texts->items[i].text : "", err));
    return CHIRP_OK;
}

chirp_status chirp_config_overlay(chirp_config *config, const chirp_config *changes,
                                  chirp_error *err)
{
    for (const chirp_key *key = chirp_keys; key->name; key++)
        if (changes->is_set[key - chirp_keys])
            CHIRP_TRY(copy_field(config, key, (const char *)changes + key->offset, err));
    return CHIRP_OK;
}

bool chirp_config_is_set(const chirp_config *config, const char *name)
{
    const chirp_key *key;
    chirp_error unknown;
    return chirp_key_find(name, &key, &unknown) == CHIRP_OK && config->is_set[key - chirp_keys];
}

/* Cuts blanks, and then a pair of double quotes, from the ends of the text. */
static char *trim(char *text)
{
    text += strspn(text, " \t");
    size_t length = strlen(text);
    while (length > 0 && strchr(" \t", text[length - 1]))
        length--;
    const bool quoted = length >= 2 && text[0] == '"' && text[length - 1] == '"';
    text[length - quoted] = '\0';
    return text + quoted;
}

chirp_status chirp_config_assign(chirp_config *config, const char *assignment, chirp_error *err)
{
    const size_t split = strcspn(assignment, "=");
    if (!assignment[split])
        return chirp_fail(err, CHIRP_ERR_CONFIG, "a setting is KEY=VALUE, not '%s'", assignment);
    char *copy = strdup(assignment);
    if (!copy)
        return chirp_fail_memory(err, "a setting");
    copy[split] = '\0';
    const chirp_status status = chirp_config_set(config, trim(copy), trim(copy + split + 1), err);
    free(copy);
    return status;
}

chirp_status chirp_config_init(chirp_config *config, chirp_error *err)
{
    *config = (chirp_config){0};
    for (const chirp_key *key = chirp_keys; key->name; key++)
        CHIRP_TRY(set_field(config, key, key->name, key->fallback, err));
    return CHIRP_OK;
}

void chirp_config_free(chirp_config *config)
{
    for (struct chirp_config_text *text = config->texts, *next; text; text = next) {
        next = text->next;
        free(text);
    }
    *config = (chirp_config){0};
}

static chirp_status check_spectra(const chirp_config *config, chirp_error *err)
{
    const char *twice = config->psd_file && config->asd_file ? "file" : NULL;
    for (int i = 0; i < config->psd_files.count; i++) {
        const char *detector = config->psd_files.items[i].detector;
        if (config->psd_files.items[i].text && detector_text(&config->asd_files, detector))
            twice = detector;
    }
    if (twice)
        return chirp_fail(err, CHIRP_ERR_CONFIG, "psd.%s and asd.%s are both set; keep one", twice,
                          twice);
    return CHIRP_OK;
}

/* These are read once for each detector, and a pipe would be empty for all but the first. */
static chirp_status check_shared_files(const chirp_config *config, chirp_error *err)
{
    const char *const paths[] = {config->psd_file, config->asd_file, config->gate_file,
                                 config->veto_file, config->segments_file};
    for (size_t i = 0; i < CHIRP_COUNT(paths); i++)
        if (paths[i] && chirp_path_is_pipe(paths[i]))
            return chirp_fail(err, CHIRP_ERR_CONFIG,
                              "%s is a pipe, which only one detector could read; save it as a file",
                              paths[i]);
    return CHIRP_OK;
}

chirp_status chirp_config_check(const chirp_config *config, chirp_error *err)
{
    if (config->place.mass_min > config->place.mass_max)
        return chirp_fail(err, CHIRP_ERR_CONFIG, "bank.mass_min (%g) is above bank.mass_max (%g)",
                          config->place.mass_min, config->place.mass_max);
    if (config->engine.f_low_hz >= config->engine.sample_rate_hz / 4.0)
        return chirp_fail(err, CHIRP_ERR_CONFIG,
                          "filter.f_low (%g) must be under a quarter of filter.sample_rate (%d)",
                          config->engine.f_low_hz, config->engine.sample_rate_hz);
    if (config->engine.chisq_bins == 1)
        return chirp_fail(err, CHIRP_ERR_CONFIG,
                          "filter.chisq_bins must be 2 or more, or 0 for no test, not 1");
    if (config->model == CHIRP_MODEL_TAYLORT3 && config->order == CHIRP_ORDER_35PN)
        return chirp_fail(err, CHIRP_ERR_CONFIG, "waveform.order must be 2 for taylort3, not 3.5");
    if (config->search_to_s > 0 && config->search_to_s <= config->search_from_s)
        return chirp_fail(err, CHIRP_ERR_CONFIG,
                          "search.to (GPS %.15g) must be after search.from (GPS %.15g)",
                          config->search_to_s, config->search_from_s);
    if (!config->device)
        return chirp_fail(err, CHIRP_ERR_CONFIG,
                          "filter.device must be auto, cpu or a list of GPUs");
    CHIRP_TRY(chirp_config_early_cuts(config, &(chirp_early_cuts){0}, err));
    CHIRP_TRY(check_shared_files(config, err));
    return check_spectra(config, err);
}

chirp_bank_override chirp_config_bank_override(const chirp_config *config)
{
    const bool has_model = config->model != CHIRP_CONFIG_FROM_BANK;
    return (chirp_bank_override){
        .has_model = has_model,
        .model = has_model ? (chirp_model)config->model : CHIRP_MODEL_AUTO,
        .order = config->order != CHIRP_CONFIG_FROM_BANK ? config->order : 0,
    };
}

chirp_place_options chirp_config_place_options(const chirp_config *config)
{
    const chirp_bank_override waveform = chirp_config_bank_override(config);
    const int highest = waveform.model == CHIRP_MODEL_TAYLORT3 ? CHIRP_ORDER_2PN : CHIRP_ORDER_35PN;
    chirp_place_options options = config->place;
    options.model = waveform.model;
    options.order = waveform.order != 0 ? waveform.order : highest;
    options.f_low_hz = config->engine.f_low_hz;
    options.f_high_hz = config->engine.sample_rate_hz / 2.0;
    return options;
}

static chirp_channel_choice *choice_for(chirp_source_options *options, const char *detector)
{
    chirp_channel_choice *choice = options->choices, *end = choice + options->choice_count;
    while (choice < end && strcmp(choice->detector, detector) != 0)
        choice++;
    if (choice == options->choices + CHIRP_MAX_DETECTORS)
        return NULL;
    options->choice_count += choice == end;
    memcpy(choice->detector, detector, sizeof choice->detector);
    return choice;
}

static void add_choices(const chirp_config *config, const chirp_detector_texts *named,
                        chirp_source_options *options)
{
    for (int i = 0; i < named->count; i++) {
        const char *detector = named->items[i].detector;
        const char *mask = detector_text(&config->state_masks, detector);
        chirp_channel_choice *choice = choice_for(options, detector);
        if (!choice)
            continue;
        choice->strain = detector_text(&config->channels, detector);
        choice->state = detector_text(&config->state_channels, detector);
        choice->mask = mask ? (uint32_t)strtod(mask, NULL) : 0;
    }
}

chirp_source_options chirp_config_source_options(const chirp_config *config)
{
    chirp_source_options options = {.timeout_s = config->serve_timeout_s};
    add_choices(config, &config->channels, &options);
    add_choices(config, &config->state_channels, &options);
    add_choices(config, &config->state_masks, &options);
    return options;
}

const char *chirp_config_spectrum_file(const chirp_config *config, const char *detector,
                                       bool *is_asd)
{
    const char *psd = detector ? detector_text(&config->psd_files, detector) : NULL;
    const char *asd = detector ? detector_text(&config->asd_files, detector) : NULL;
    if (!psd && !asd) {
        psd = config->psd_file;
        asd = config->asd_file;
    }
    *is_asd = asd != NULL;
    return asd ? asd : psd;
}

chirp_status chirp_config_psd(const chirp_config *config, const char *detector, double f_high_hz,
                              chirp_psd *out, chirp_error *err)
{
    bool is_asd;
    const char *path = chirp_config_spectrum_file(config, detector, &is_asd);
    *out = (chirp_psd){0};
    return path ? chirp_psd_read(path, is_asd ? CHIRP_PSD_AMPLITUDE : CHIRP_PSD_POWER,
                                 config->engine.f_low_hz, f_high_hz, out, err)
                : CHIRP_OK;
}

chirp_status chirp_config_quality(const chirp_config *config, const char *detector,
                                  chirp_quality *out, chirp_error *err)
{
    const char *own_segments = detector_text(&config->segments_files, detector);
    const struct {
        const char *path;
        chirp_list_kind kind;
    } lists[] = {{own_segments ? own_segments : config->segments_file, CHIRP_LIST_SEGMENTS},
                 {config->veto_file, CHIRP_LIST_VETOES},
                 {detector_text(&config->veto_files, detector), CHIRP_LIST_VETOES},
                 {config->gate_file, CHIRP_LIST_GATES},
                 {detector_text(&config->gate_files, detector), CHIRP_LIST_GATES}};
    *out = (chirp_quality){0};
    for (size_t i = 0; i < CHIRP_COUNT(lists); i++)
        if (lists[i].path)
            CHIRP_TRY(chirp_quality_read(lists[i].path, lists[i].kind, detector, out, err));
    return CHIRP_OK;
}

chirp_template chirp_config_signal_defaults(const chirp_config *config)
{
    const double usual_f_lower_hz = 20;
    const chirp_bank_override waveform = chirp_config_bank_override(config);
    return (chirp_template){.model = waveform.model,
                            .order = waveform.order,
                            .f_lower_hz = fmin(usual_f_lower_hz, config->engine.f_low_hz)};
}

chirp_status chirp_config_injections(const chirp_config *config, chirp_injections *out,
                                     chirp_error *err)
{
    const chirp_template defaults = chirp_config_signal_defaults(config);
    *out = (chirp_injections){0};
    return config->injections_file
               ? chirp_injections_load(config->injections_file, &defaults, out, err)
               : CHIRP_OK;
}
