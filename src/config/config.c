/* Setting keys. */
#include "config/keys.h"
#include "core/file.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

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
    chirp_path path = {""};
    if (*text)
        CHIRP_TRY(chirp_path_absolute(text, &path, err));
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

const chirp_detector_texts *chirp_key_detector_texts(const chirp_key *key,
                                                     const chirp_config *config)
{
    return key->per_detector ? (const void *)((const char *)config + key->offset) : NULL;
}

const char *chirp_detector_text(const chirp_detector_texts *texts, const char *detector)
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
