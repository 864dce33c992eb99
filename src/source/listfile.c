#include "source/listfile.h"

#include "core/array.h"
#include "core/file.h"
#include "core/input.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BLOCK_BYTES = 1 << 16, MAX_LIST_BYTES = 1 << 28 };

static const char BLANKS[] = " \t";

/* The caller frees *text, even on failure. */
static chirp_status read_text(const char *path, gzFile file, char **text, chirp_error *err)
{
    size_t size = 0, capacity = 0;
    for (size_t got = BLOCK_BYTES; got == BLOCK_BYTES; size += got) {
        if (size >= MAX_LIST_BYTES)
            return chirp_fail(err, CHIRP_ERR_INPUT, "%s: is past the limit of 256 MiB for a list",
                              path);
        CHIRP_TRY(chirp_reserve((void *)text, &capacity, size + BLOCK_BYTES + 1, 1, err));
        CHIRP_TRY(chirp_input_read(file, path, *text + size, BLOCK_BYTES, &got, err));
        if (memchr(*text + size, '\0', got))
            return chirp_fail(err, CHIRP_ERR_INPUT,
                              "%s: is not HDF5, GWF, or a list of files (save text as UTF-8)",
                              path);
        (*text)[size + got] = '\0';
    }
    return CHIRP_OK;
}

/* Cuts blanks, and then a pair of quotes, from the ends. */
static char *trim(char *text)
{
    text += strspn(text, BLANKS);
    size_t length = strlen(text);
    while (length > 0 && strchr(BLANKS, text[length - 1]))
        text[--length] = '\0';
    if (length < 2 || !strchr("\"'", text[0]) || text[length - 1] != text[0])
        return text;
    text[length - 1] = '\0';
    return text + 1;
}

static bool names_strain(const char *text, size_t length)
{
    chirp_path copy;
    snprintf(copy.text, sizeof copy.text, "%.*s", (int)length, text);
    return chirp_name_format(trim(copy.text)) != CHIRP_FILE_OTHER;
}

/* A # after a blank starts a comment, unless it is part of the path of a strain file. */
static void cut_comment(char *line)
{
    char *first = NULL;
    for (char *mark = strchr(line + 1, '#'); mark; mark = strchr(mark + 1, '#')) {
        if (!strchr(BLANKS, mark[-1]))
            continue;
        if (names_strain(line, (size_t)(mark - line))) {
            *mark = '\0';
            return;
        }
        first = first ? first : mark;
    }
    if (first && !names_strain(line, strlen(line)))
        *first = '\0';
}

/* A cache writes "-" for a time that it does not know. */
static bool read_time(const char *field, double *out)
{
    char *end;
    *out = strtod(field, &end);
    const char *after = end == field && *field == '-' ? field + 1 : end;
    return after > field && *after && strchr(BLANKS, *after);
}

/* Gives the line's location, having taken a cache's four fields from before it. */
static char *split_cache_line(char *line, chirp_list_line *out)
{
    char *fields[5] = {line};
    for (int i = 1; i < 5; i++) {
        fields[i] = fields[i - 1] + strcspn(fields[i - 1], BLANKS);
        fields[i] += strspn(fields[i], BLANKS);
    }
    double start_s, duration_s;
    if (!*fields[4] || memchr(line, '/', (size_t)(fields[2] - line)) ||
        !read_time(fields[2], &start_s) || !read_time(fields[3], &duration_s))
        return line;
    fields[2][-1] = '\0';
    out->type = line;
    out->span = chirp_name_span(start_s, duration_s);
    return trim(fields[4]);
}

static void decode_escapes(char *text)
{
    char *to = text;
    for (const char *from = text; *from; from++, to++) {
        *to = *from;
        if (*from == '%' && isxdigit((unsigned char)from[1]) && isxdigit((unsigned char)from[2])) {
            *to = (char)strtol((char[]){from[1], from[2], '\0'}, NULL, 16);
            from += 2;
        }
    }
    *to = '\0';
}

/* Some tools escape a URL's spaces and some do not, so a % may stand for itself. */
static chirp_status strip_url(char **location, chirp_error *err)
{
    static const char *const prefixes[] = {"file://localhost/", "file:///", "file:/"};
    const size_t scheme = strcspn(*location, ":/");
    const bool has_host = strncmp(*location + scheme, "://", 3) == 0;
    for (int i = 0; i < (has_host ? 2 : 3); i++) {
        if (strncasecmp(*location, prefixes[i], strlen(prefixes[i])) != 0)
            continue;
        *location += strlen(prefixes[i]) - 1;
        if (strchr(*location, '%') && access(*location, F_OK) != 0)
            decode_escapes(*location);
        return CHIRP_OK;
    }
    return has_host ? chirp_fail(err, CHIRP_ERR_INPUT, "%s is not a local file", *location)
                    : CHIRP_OK;
}

/* A relative path starts from the list's folder, or else from the working one. */
static chirp_status resolve(const char *list, const char *path, chirp_path *out, chirp_error *err)
{
    const int folder_length = path[0] == '/' ? 0 : (int)(chirp_path_name(list) - list);
    CHIRP_TRY(chirp_path_format(out, err, "%.*s%s", folder_length, list, path));
    struct stat here, beside;
    if (folder_length == 0 || stat(path, &here) != 0)
        return CHIRP_OK;
    if (stat(out->text, &beside) != 0)
        return chirp_path_format(out, err, "%s", path);
    if (here.st_dev == beside.st_dev && here.st_ino == beside.st_ino)
        return CHIRP_OK;
    return chirp_fail(err, CHIRP_ERR_INPUT,
                      "%s is both beside the list and in the working folder; give its full path",
                      path);
}

typedef struct {
    chirp_input list;
    chirp_list_action act;
    void *context;
    size_t taken;
} list_reader;

static chirp_status read_line(list_reader *reader, char *text, chirp_error *err)
{
    text += strspn(text, BLANKS);
    if (!*text || *text == '#')
        return CHIRP_OK;
    cut_comment(text);
    chirp_list_line line = {.type = ""};
    line.input = chirp_input_parse(split_cache_line(trim(text), &line));
    if (!line.input.ifo.text[0])
        line.input.ifo = reader->list.ifo;
    if (reader->list.ifo.text[0] && !chirp_ifo_equal(line.input.ifo, reader->list.ifo))
        return CHIRP_OK;
    char *location = trim((char *)line.input.path);
    chirp_path path;
    CHIRP_TRY(strip_url(&location, err));
    CHIRP_TRY(resolve(reader->list.path, location, &path, err));
    line.input.path = path.text;
    reader->taken++;
    return reader->act(reader->context, &line, err);
}

static chirp_status read_lines(list_reader *reader, char *text, chirp_error *err)
{
    if (strncmp(text, "\xEF\xBB\xBF", 3) == 0)
        text += 3;
    for (size_t number = 1; *text; number++) {
        char *end = text + strcspn(text, "\r\n");
        char *next = end + (end[0] != '\0') + (end[0] == '\r' && end[1] == '\n');
        *end = '\0';
        const chirp_status status = read_line(reader, text, err);
        if (status != CHIRP_OK)
            return chirp_fail(err, status, "%s:%zu: %s", reader->list.path, number, err->message);
        text = next;
    }
    if (reader->taken == 0)
        return chirp_fail(err, CHIRP_ERR_INPUT, "%s: lists no strain files", reader->list.path);
    return CHIRP_OK;
}

chirp_status chirp_list_file_read(chirp_input list, chirp_list_action act, void *context,
                                  chirp_error *err)
{
    gzFile file;
    char *text = NULL;
    CHIRP_TRY(chirp_input_open(list.path, &file, err));
    chirp_status status = read_text(list.path, file, &text, err);
    gzclose(file);
    if (status == CHIRP_OK)
        status = read_lines(&(list_reader){list, act, context, 0}, text, err);
    free(text);
    return status;
}
