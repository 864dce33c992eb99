/* Settings from a libconfig file. Each value is turned to text, and set as -s would set it. */
#include "config/keys.h"
#include "core/file.h"

#include <ctype.h>
#include <errno.h>
#include <jansson.h>
#include <libconfig.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_FILE_BYTES = 1 << 20, MAX_INCLUDE_DEPTH = 10 };

/* Gives the text in a buffer of MAX_FILE_BYTES + 1. libconfig exits if a read of its own fails. */
static chirp_status read_text(const char *path, char *text, chirp_error *err)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return chirp_fail(err, CHIRP_ERR_CONFIG, "%s: %s", path, strerror(errno));
    const size_t size = fread(text, 1, MAX_FILE_BYTES, file);
    const int cause = ferror(file) ? errno : 0;
    fclose(file);
    text[size] = '\0';
    if (cause != 0)
        return chirp_fail(err, CHIRP_ERR_CONFIG, "%s: %s", path, strerror(cause));
    if (size == MAX_FILE_BYTES || strlen(text) != size)
        return chirp_fail(err, CHIRP_ERR_CONFIG,
                          "%s: not a settings file, which is UTF-8 text of under 1 MiB", path);
    if (strncmp(text, "\xef\xbb\xbf", 3) == 0)
        memset(text, ' ', 3);
    /* With bare CRs for line ends, libconfig would take a whole file for its first comment. */
    for (char *at = strchr(text, '\r'); at; at = strchr(at + 1, '\r'))
        *at = at[1] == '\n' ? ' ' : '\n';
    return CHIRP_OK;
}

/* libconfig 1.5 silently wraps an integer past 32 bits that lacks the L suffix. Gives the first
 * such integer outside strings and comments, or NULL. */
static const char *find_wrapped_integer(const char *text)
{
    for (const char *at = text; *at; at++) {
        if (*at == '"') {
            while (at[1] && *++at != '"')
                at += *at == '\\' && at[1];
        } else if (*at == '#' || strncmp(at, "//", 2) == 0) {
            at += strcspn(at, "\n") - 1;
        } else if (strncmp(at, "/*", 2) == 0 && strstr(at + 2, "*/")) {
            at = strstr(at + 2, "*/") + 1;
        } else if (isalnum((unsigned char)*at) || *at == '.') {
            const char *start = at;
            while (isalnum((unsigned char)at[1]) || at[1] == '.')
                at++;
            char *end;
            const long long value = strtoll(start, &end, tolower(start[1]) == 'x' ? 16 : 10);
            if (end == at + 1 && value > INT_MAX)
                return start;
        }
    }
    return NULL;
}

static chirp_status check_integers(const char *path, const char *text, chirp_error *err)
{
    const char *integer = find_wrapped_integer(text);
    if (!integer)
        return CHIRP_OK;
    int line = 1;
    for (const char *at = text; at < integer; at++)
        line += *at == '\n';
    return chirp_fail(err, CHIRP_ERR_CONFIG,
                      "%s:%d: an integer this large needs the suffix L, as in 5000000000L", path,
                      line);
}

/* Sets *name to what the line includes, or else to "". */
static void included_name(const char *line, chirp_path *name)
{
    static const char directive[] = "@include";
    name->text[0] = '\0';
    line += strspn(line, " \t");
    if (strncmp(line, directive, strlen(directive)) != 0)
        return;
    line += strlen(directive);
    line += strspn(line, " \t");
    if (*line++ == '"')
        snprintf(name->text, sizeof name->text, "%.*s", (int)strcspn(line, "\""), line);
}

/* libconfig reads included files itself, with the same traps, so they are checked before it does.
 * One that is missing is left for it to report. */
static chirp_status check_includes(const char *folder, const char *text, int depth,
                                   chirp_error *err)
{
    for (const char *line = text; line; line = strchr(line, '\n')) {
        line += *line == '\n';
        chirp_path path;
        included_name(line, &path);
        if (!path.text[0])
            continue;
        CHIRP_TRY(chirp_path_join(folder, path.text, &path, err));
        if (access(path.text, F_OK) != 0)
            continue;
        if (depth == MAX_INCLUDE_DEPTH)
            return chirp_fail(err, CHIRP_ERR_CONFIG, "%s: includes nest more than %d deep",
                              path.text, MAX_INCLUDE_DEPTH);
        char *part = malloc(MAX_FILE_BYTES + 1);
        chirp_status status =
            part ? read_text(path.text, part, err) : chirp_fail_memory(err, path.text);
        if (status == CHIRP_OK)
            status = check_integers(path.text, part, err);
        if (status == CHIRP_OK)
            status = check_includes(folder, part, depth + 1, err);
        free(part);
        CHIRP_TRY(status);
    }
    return CHIRP_OK;
}

static chirp_status take_command(chirp_config *config, const config_setting_t *list,
                                 const char *name, chirp_error *err)
{
    json_t *words = json_array();
    for (int i = 0; i < config_setting_length(list); i++) {
        json_t *word = json_string(config_setting_get_string_elem(list, i));
        json_array_append_new(words, word ? word : json_null());
    }
    char *text = json_dumps(words, 0);
    json_decref(words);
    const chirp_status status =
        text ? chirp_config_set(config, name, text, err) : chirp_fail_memory(err, name);
    free(text);
    return status;
}

/* NULL unless it is one number or string. */
static const char *text_of(const config_setting_t *setting, chirp_number_text *number)
{
    switch (config_setting_type(setting)) {
    case CONFIG_TYPE_INT:
    case CONFIG_TYPE_INT64:
        snprintf(number->text, sizeof number->text, "%lld", config_setting_get_int64(setting));
        return number->text;
    case CONFIG_TYPE_FLOAT:
        *number = chirp_value_format(config_setting_get_float(setting));
        return number->text;
    default:
        return config_setting_get_string(setting);
    }
}

/* An array such as [0, 1] or ["H1", "L1"] is its items with commas between. */
static chirp_status take_items(chirp_config *config, const config_setting_t *list, const char *name,
                               chirp_error *err)
{
    chirp_path text = {""};
    for (int i = 0; i < config_setting_length(list); i++) {
        chirp_number_text number;
        const char *item = text_of(config_setting_get_elem(list, i), &number);
        const chirp_path before = text;
        if (!item)
            return chirp_fail(err, CHIRP_ERR_CONFIG, "%s must hold numbers or quoted strings",
                              name);
        CHIRP_TRY(chirp_path_format(&text, err, "%s%s%s", before.text, i ? "," : "", item));
    }
    return chirp_config_set(config, name, text.text, err);
}

static chirp_status take_value(chirp_config *config, const config_setting_t *setting,
                               const char *name, chirp_error *err)
{
    const chirp_key *key;
    CHIRP_TRY(chirp_key_find(name, &key, err));
    if (key->type == CHIRP_KEY_COMMAND && config_setting_is_aggregate(setting))
        return take_command(config, setting, name, err);
    if (key->type == CHIRP_KEY_TEXT && config_setting_is_aggregate(setting) &&
        !config_setting_is_group(setting))
        return take_items(config, setting, name, err);
    chirp_number_text number;
    const char *text = text_of(setting, &number);
    return text ? chirp_config_set(config, name, text, err)
                : chirp_fail(err, CHIRP_ERR_CONFIG, "%s must be one number or quoted string", name);
}

static chirp_status take_setting(chirp_config *config, const char *path,
                                 const config_setting_t *setting, chirp_error *err)
{
    const char *group = config_setting_name(config_setting_parent(setting));
    char name[256];
    snprintf(name, sizeof name, "%s%s%s", group ? group : "", group ? "." : "",
             config_setting_name(setting));
    const chirp_status status = take_value(config, setting, name, err);
    if (status == CHIRP_OK)
        return status;
    const char *included = config_setting_source_file(setting);
    return chirp_fail(err, status, "%s:%u: %s", included ? included : path,
                      config_setting_source_line(setting), err->message);
}

static chirp_status take_settings(chirp_config *config, const char *path,
                                  const config_setting_t *root, chirp_error *err)
{
    for (int i = 0; i < config_setting_length(root); i++) {
        const config_setting_t *group = config_setting_get_elem(root, i);
        if (!config_setting_is_group(group))
            return take_setting(config, path, group, err); /* no key stands outside a group */
        for (int j = 0; j < config_setting_length(group); j++)
            CHIRP_TRY(take_setting(config, path, config_setting_get_elem(group, j), err));
    }
    return CHIRP_OK;
}

static chirp_status parse(chirp_config *config, const char *path, const char *text,
                          config_t *parsed, chirp_error *err)
{
    chirp_path folder;
    CHIRP_TRY(chirp_path_folder(path, &folder, err));
    CHIRP_TRY(check_includes(folder.text, text, 0, err));
    config_set_include_dir(parsed, folder.text);
    if (!config_read_string(parsed, text)) {
        const char *included = config_error_file(parsed), *cause = config_error_text(parsed);
        const bool syntax = strcmp(cause, "syntax error") == 0;
        return chirp_fail(err, CHIRP_ERR_CONFIG, "%s:%d: %s%s", included ? included : path,
                          config_error_line(parsed), cause,
                          syntax ? "; the form is: filter = { f_low = 30; engine = \"direct\"; };"
                                 : "");
    }
    CHIRP_TRY(check_integers(path, text, err));
    return take_settings(config, path, config_root_setting(parsed), err);
}

chirp_status chirp_config_read(chirp_config *config, const char *path, chirp_error *err)
{
    char *text = malloc(MAX_FILE_BYTES + 2);
    if (!text)
        return chirp_fail_memory(err, path);
    chirp_status status = read_text(path, text, err);
    if (status == CHIRP_OK) {
        memcpy(text + strlen(text), "\n", 2); /* a comment on the last line needs its end */
        config_t parsed;
        config_init(&parsed);
        status = parse(config, path, text, &parsed, err);
        config_destroy(&parsed);
    }
    free(text);
    return status;
}
