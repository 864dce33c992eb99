/* The settings as a file, as help, and as the manual's table. */
#include "config/keys.h"
#include "core/text.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

enum { PAGE_WIDTH = 100 };

static int group_length(const chirp_key *key)
{
    return (int)strcspn(key->name, ".");
}

static bool same_group(const chirp_key *key, const chirp_key *other)
{
    return other->name && strncmp(key->name, other->name, (size_t)group_length(key) + 1) == 0;
}

static bool in_groups(const chirp_key *key, const char *groups)
{
    for (const char *at = groups; *at; at += strspn(at, " ")) {
        const size_t length = strcspn(at, " ");
        if (length == (size_t)group_length(key) && strncmp(at, key->name, length) == 0)
            return true;
        at += length;
    }
    return false;
}

static void print_explanation(const chirp_key *key, const char *margin, FILE *to)
{
    const chirp_key_values values = chirp_key_describe(key);
    char text[1024];
    snprintf(text, sizeof text, *values.text ? "%s (%s)" : "%s", key->help, values.text);
    const size_t width = PAGE_WIDTH - strlen(margin);
    for (const char *line = text; *line; line += *line == ' ') {
        const char *space = strlen(line) > width ? memrchr(line, ' ', width + 1) : NULL;
        const size_t length = space ? (size_t)(space - line) : strlen(line);
        fprintf(to, "%s%.*s\n", margin, (int)length, line);
        line += length;
    }
}

static void print_quoted(const char *text, FILE *to)
{
    fputc('"', to);
    for (const unsigned char *at = (const unsigned char *)(text ? text : ""); *at; at++) {
        if (*at < ' ')
            fprintf(to, "\\x%02x", *at);
        else
            fprintf(to, *at == '"' || *at == '\\' ? "\\%c" : "%c", *at);
    }
    fputc('"', to);
}

static void print_command(const char *list, FILE *to)
{
    json_t *words = list ? json_loads(list, 0, NULL) : NULL;
    fputc('[', to);
    for (size_t i = 0; i < json_array_size(words); i++) {
        fputs(i > 0 ? ", " : "", to);
        print_quoted(json_string_value(json_array_get(words, i)), to);
    }
    fputc(']', to);
    json_decref(words);
}

static void print_number(double value, FILE *to)
{
    const chirp_number_text number = chirp_value_format(value);
    const bool would_wrap = value > INT32_MAX && !strpbrk(number.text, ".e");
    fprintf(to, "%s%s", number.text, would_wrap ? ".0" : "");
}

static void print_choice(const chirp_choice *choice, int value, FILE *to)
{
    while (choice[1].name && choice->value != value)
        choice++;
    if (strtod(choice->name, NULL) != 0)
        fputs(choice->name, to);
    else
        print_quoted(choice->name, to);
}

static void print_value(const chirp_config *config, const chirp_key *key, FILE *to)
{
    const void *field = (const char *)config + key->offset;
    if (key->per_detector) {
        print_quoted(NULL, to);
        return;
    }
    switch (key->type) {
    case CHIRP_KEY_NUMBER:
        print_number(*(const double *)field, to);
        break;
    case CHIRP_KEY_TIME:
        if (*(const double *)field > 0)
            print_number(*(const double *)field, to);
        else
            print_quoted(NULL, to);
        break;
    case CHIRP_KEY_INTEGER:
        fprintf(to, "%d", *(const int *)field);
        break;
    case CHIRP_KEY_SEED:
        fprintf(to, "%" PRIu64 "%s", *(const uint64_t *)field,
                *(const uint64_t *)field > INT32_MAX ? "L" : "");
        break;
    case CHIRP_KEY_CHOICE:
        print_choice(key->choices, *(const int *)field, to);
        break;
    case CHIRP_KEY_COMMAND:
        print_command(*(const char *const *)field, to);
        break;
    default:
        print_quoted(*(const char *const *)field, to);
    }
}

static void print_setting(const chirp_config *config, const chirp_key *key, FILE *to)
{
    print_explanation(key, "    # ", to);
    const chirp_detector_texts *texts = chirp_key_detector_texts(key, config);
    for (int i = 0; texts && i < texts->count; i++) {
        fprintf(to, "    %s = ", texts->items[i].detector);
        print_quoted(texts->items[i].text, to);
        fputs(";\n", to);
    }
    if (!texts || texts->count == 0) {
        fprintf(to, "    %s = ", key->name + group_length(key) + 1);
        print_value(config, key, to);
        fputs(";\n", to);
    }
}

static chirp_status describe(const chirp_config *config, const chirp_key *key, chirp_text *out,
                             chirp_error *err)
{
    CHIRP_TRY(chirp_text_begin(out, err));
    print_setting(config, key, out->to);
    return chirp_text_end(out, err);
}

bool chirp_key_differs(const chirp_key *key, const char *groups, const chirp_config *a,
                       const chirp_config *b)
{
    chirp_text first = {0}, second = {0};
    chirp_error no_memory;
    const bool same = describe(a, key, &first, &no_memory) == CHIRP_OK &&
                      describe(b, key, &second, &no_memory) == CHIRP_OK &&
                      strcmp(first.bytes, second.bytes) == 0;
    chirp_text_free(&first);
    chirp_text_free(&second);
    return !same && in_groups(key, groups);
}

void chirp_config_print(const chirp_config *config, FILE *to)
{
    fputs("# Settings for chirpd " CHIRP_VERSION "\n", to);
    for (const chirp_key *key = chirp_keys; key->name; key++) {
        if (key == chirp_keys || !same_group(key, key - 1))
            fprintf(to, "\n%.*s = {\n", group_length(key), key->name);
        print_setting(config, key, to);
        if (!same_group(key, key + 1))
            fputs("};\n", to);
    }
}

/* On one line, in order of the detectors' names. */
static void print_detector_values(const chirp_config *config, const chirp_key *key, FILE *to)
{
    const chirp_detector_texts *texts = chirp_key_detector_texts(key, config);
    fprintf(to, "%.*s={", group_length(key), key->name);
    for (char name[] = "A0"; name[0] <= 'Z'; name[0]++)
        for (name[1] = '0'; name[1] <= '9'; name[1]++)
            for (int i = 0; i < texts->count; i++)
                if (texts->items[i].text && strcmp(texts->items[i].detector, name) == 0) {
                    fprintf(to, " %s = ", name);
                    print_quoted(texts->items[i].text, to);
                    fputc(';', to);
                }
    fputs(" }\n", to);
}

void chirp_config_print_fixed(const chirp_config *config, const char *groups, bool online, FILE *to)
{
    for (const chirp_key *key = chirp_keys; key->name; key++) {
        if (!in_groups(key, groups) || (online && key->live) || key->type == CHIRP_KEY_PATH ||
            key->offset == offsetof(chirp_config, device))
            continue;
        if (key->per_detector) {
            print_detector_values(config, key, to);
            continue;
        }
        fprintf(to, "%s=", key->name);
        print_value(config, key, to);
        fputc('\n', to);
    }
}

void chirp_config_print_help(const chirp_config *config, const char *groups, FILE *to)
{
    const char *heading = "\nSettings, with their defaults:\n";
    for (const chirp_key *key = chirp_keys; key->name; key++) {
        if (groups && !in_groups(key, groups))
            continue;
        fprintf(to, "%s  %s = ", heading, key->name);
        print_value(config, key, to);
        fputc('\n', to);
        print_explanation(key, "      ", to);
        heading = "";
    }
}

void chirp_config_print_markdown(FILE *to)
{
    fputs("| key | default | values | meaning |\n|---|---|---|---|\n", to);
    for (const chirp_key *key = chirp_keys; key->name; key++)
        fprintf(to, "| `%s` | %s | %s | %s |\n", key->name, *key->fallback ? key->fallback : "none",
                chirp_key_describe(key).text, key->help);
}
