#include "bank/ligolw.h"

#include "core/fields.h"
#include "core/input.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

bool chirp_ligolw_recognise(const char *path)
{
    struct stat info;
    gzFile file;
    chirp_error ignored;
    /* Looking into a pipe would use up its start. */
    if (stat(path, &info) != 0 || !S_ISREG(info.st_mode) ||
        chirp_input_open(path, &file, &ignored) != CHIRP_OK)
        return false;
    char start[64] = "";
    gzread(file, start, sizeof start - 1);
    gzclose(file);
    return start[strspn(start, "\xEF\xBB\xBF \t\r\n")] == '<';
}

#ifdef CHIRP_HAVE_EXPAT
#include <expat.h>

enum { NAME_BYTES = 64, FIELD_BYTES = 256, READ_BYTES = 1 << 16 };
enum { TAG_BYTES = 1 << 20, MAX_DEPTH = 64 }; /* expat holds a whole tag, and all open ones */

typedef struct {
    XML_Parser parser;
    chirp_columns *set;
    const char *table;
    chirp_status status;
    chirp_error *err;
    enum { BEFORE_TABLE, IN_TABLE, IN_STREAM, AFTER_TABLE } place;
    int depth;

    int width; /* the table's columns */
    char names[CHIRP_FIELDS_MAX][NAME_BYTES];
    int targets[CHIRP_FIELDS_MAX]; /* each one's column of the set, or -1 */

    char delimiter;
    int column; /* of the field being read */
    bool quoted, escaped;
    size_t length;
    char field[FIELD_BYTES];
} reader;

static size_t line_of(const reader *r)
{
    return XML_GetCurrentLineNumber(r->parser);
}

#define reader_fail(r, format, ...)                                                                \
    chirp_fail((r)->err, CHIRP_ERR_INPUT, "%s:%zu: " format, (r)->set->path, line_of(r),           \
               __VA_ARGS__)

static const char *attribute(const char **attributes, const char *name, const char *fallback)
{
    for (; *attributes; attributes += 2)
        if (strcmp(attributes[0], name) == 0)
            return attributes[1];
    return fallback;
}

/* Older files write "group:sngl_inspiral:table" and "sngl_inspiral:mass1". */
static void bare_name(const char **attributes, char out[NAME_BYTES])
{
    static const char suffix[] = ":table";
    const char *name = attribute(attributes, "Name", "");
    const char *end = strrchr(name, ':');
    if (!end || strcmp(end, suffix) != 0)
        end = name + strlen(name);
    const char *colon = memrchr(name, ':', end - name), *start = colon ? colon + 1 : name;
    snprintf(out, NAME_BYTES, "%.*s", (int)(end - start), start);
}

static chirp_status start_stream(reader *r, const char **attributes)
{
    char *names[CHIRP_FIELDS_MAX];
    for (int i = 0; i < r->width; i++) {
        names[i] = r->names[i];
        r->targets[i] = -1;
    }
    for (int i = 0; i < r->set->count; i++) {
        const int source = chirp_fields_find(names, r->width, r->set->columns[i].names);
        r->set->columns[i].present = source >= 0;
        if (source >= 0)
            r->targets[source] = i;
    }
    r->delimiter = attribute(attributes, "Delimiter", ",")[0];
    r->place = IN_STREAM;
    return chirp_columns_check_present(r->set, r->err);
}

static chirp_status start_element(reader *r, const char *element, const char **attributes)
{
    if (++r->depth > MAX_DEPTH)
        return reader_fail(r, "elements nest more than %d deep", MAX_DEPTH);
    if (strcmp(element, "Table") == 0) {
        char name[NAME_BYTES];
        bare_name(attributes, name);
        if (strcmp(name, r->table) != 0)
            return CHIRP_OK;
        if (r->place != BEFORE_TABLE)
            return reader_fail(r, "a second %s table", r->table);
        r->place = IN_TABLE;
    } else if (r->place == IN_TABLE && strcmp(element, "Column") == 0) {
        if (r->width == CHIRP_FIELDS_MAX)
            return reader_fail(r, "more than %d columns", CHIRP_FIELDS_MAX);
        bare_name(attributes, r->names[r->width++]);
    } else if (r->place == IN_TABLE && strcmp(element, "Stream") == 0) {
        return start_stream(r, attributes);
    }
    return CHIRP_OK;
}

/* Rows are not marked: the fields of the whole table are one list. */
static chirp_status end_field(reader *r)
{
    if (r->column == 0)
        CHIRP_TRY(chirp_columns_add_row(r->set, line_of(r), r->err));
    const int target = r->targets[r->column];
    const size_t length = r->length;
    r->length = 0;
    if (++r->column == r->width)
        r->column = 0;
    if (target < 0)
        return CHIRP_OK;
    if (length >= FIELD_BYTES)
        return reader_fail(r, "a field is longer than %d bytes", FIELD_BYTES - 1);
    r->field[length] = '\0';
    return chirp_columns_store(r->set, target, r->field, r->err);
}

static chirp_status take_character(reader *r, char c)
{
    const bool literal = r->escaped;
    r->escaped = r->quoted && !literal && c == '\\';
    if (c == '"' && !literal) {
        r->quoted = !r->quoted;
    } else if (c == r->delimiter && !r->quoted) {
        return end_field(r);
    } else if (!r->escaped && (r->quoted || (unsigned char)c > ' ')) {
        if (r->length < FIELD_BYTES)
            r->field[r->length++] = c;
    }
    return CHIRP_OK;
}

static chirp_status end_element(reader *r, const char *element)
{
    r->depth--;
    if (r->place == IN_TABLE && strcmp(element, "Table") == 0)
        r->place = AFTER_TABLE;
    if (r->place != IN_STREAM)
        return CHIRP_OK;
    r->place = AFTER_TABLE;
    if (r->length > 0 || r->column > 0)
        CHIRP_TRY(end_field(r));
    if (r->column > 0)
        return reader_fail(r, "the last row has %d of its %d fields", r->column, r->width);
    return CHIRP_OK;
}

static void on_start(void *context, const char *element, const char **attributes)
{
    reader *r = context;
    if (r->status == CHIRP_OK)
        r->status = start_element(r, element, attributes);
}

static void on_text(void *context, const char *text, int length)
{
    reader *r = context;
    for (int i = 0; i < length && r->place == IN_STREAM && r->status == CHIRP_OK; i++)
        r->status = take_character(r, text[i]);
}

static void on_end(void *context, const char *element)
{
    reader *r = context;
    if (r->status == CHIRP_OK)
        r->status = end_element(r, element);
}

static chirp_status parse(reader *r, gzFile file)
{
    XML_SetUserData(r->parser, r);
    XML_SetElementHandler(r->parser, on_start, on_end);
    XML_SetCharacterDataHandler(r->parser, on_text);
    for (size_t got = READ_BYTES; got == READ_BYTES;) {
        void *buffer = XML_GetBuffer(r->parser, READ_BYTES);
        if (!buffer)
            return chirp_fail_memory(r->err, r->set->path);
        CHIRP_TRY(chirp_input_read(file, r->set->path, buffer, READ_BYTES, &got, r->err));
        const bool parsed = XML_ParseBuffer(r->parser, (int)got, got < READ_BYTES) == XML_STATUS_OK;
        CHIRP_TRY(r->status);
        if (!parsed)
            return reader_fail(r, "damaged or truncated XML: %s",
                               XML_ErrorString(XML_GetErrorCode(r->parser)));
        if (gztell(file) - XML_GetCurrentByteIndex(r->parser) > TAG_BYTES)
            return reader_fail(r, "a tag or comment is longer than %d bytes", TAG_BYTES);
    }
    if (r->place == BEFORE_TABLE)
        return chirp_fail(r->err, CHIRP_ERR_INPUT, "%s: no %s table", r->set->path, r->table);
    return CHIRP_OK;
}

chirp_status chirp_ligolw_read(chirp_columns *set, const char *table, chirp_error *err)
{
    gzFile file;
    CHIRP_TRY(chirp_input_open(set->path, &file, err));
    reader r = {.parser = XML_ParserCreate(NULL), .set = set, .table = table, .err = err};
    const chirp_status status = r.parser ? parse(&r, file) : chirp_fail_memory(err, set->path);
    XML_ParserFree(r.parser);
    gzclose(file);
    return status;
}

#else

chirp_status chirp_ligolw_read(chirp_columns *set, const char *table, chirp_error *err)
{
    return chirp_fail(err, CHIRP_ERR_INPUT,
                      "%s: cannot read the %s table: chirpd was built without expat, which XML "
                      "needs (install libexpat1-dev and build again)",
                      set->path, table);
}

#endif
