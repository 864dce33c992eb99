#include "core/table.h"

#include "core/fields.h"
#include "core/file.h"
#include "core/hd.h"
#include "core/input.h"
#include "core/units.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum {
    LINE_BYTES = 65536,
    MAX_LINES_BEFORE_DATA = 100000,
    MAX_PIPED_LINES = 10000000, /* a pipe may never end */
    PREAMBLE_LINES = 64         /* the header is sought among this many lines before the data */
};

static const char separators[] = ";|,\t "; /* in order of precedence */

struct chirp_table {
    char *path;
    gzFile file;
    size_t line_number;
    size_t start, end; /* the unread part of buffer */
    bool is_pipe, file_ended;
    char *preamble[PREAMBLE_LINES]; /* the latest first */
    char separator;
    int columns;
    bool header_is_comment;
    bool row_waiting;  /* `row` has been read, and not yet given out */
    size_t first_line; /* of the data */
    chirp_fields row, header, units;
    char header_text[LINE_BYTES + 1], units_text[LINE_BYTES + 1], trial_text[LINE_BYTES + 1];
    char buffer[LINE_BYTES + 1];
};

void chirp_table_locate(const chirp_table *table, chirp_error *err)
{
    chirp_error_set(err, "%s:%zu: %s", table->path, table->line_number, err->message);
}

static chirp_status refill(chirp_table *table, chirp_error *err)
{
    const size_t kept = table->end - table->start;
    if (kept == LINE_BYTES)
        return chirp_fail(err, CHIRP_ERR_INPUT, "%s:%zu: the line is longer than %d bytes",
                          table->path, table->line_number + 1, LINE_BYTES);
    memmove(table->buffer, table->buffer + table->start, kept);
    size_t got;
    CHIRP_TRY(chirp_input_read(table->file, table->path, table->buffer + kept, LINE_BYTES - kept,
                               &got, err));
    if (memchr(table->buffer + kept, '\0', got))
        return chirp_fail(err, CHIRP_ERR_INPUT,
                          "%s: not a text table: it is binary or UTF-16 (save text as UTF-8)",
                          table->path);
    table->start = 0;
    table->end = kept + got;
    table->buffer[table->end] = '\0';
    table->file_ended = table->end < LINE_BYTES;
    return CHIRP_OK;
}

/* A spreadsheet's error values would otherwise pass for comments, and their rows be lost. */
static chirp_status refuse_error_value(const chirp_table *table, const char *line, chirp_error *err)
{
    static const char *const values[] = {"#N/A",  "#DIV/0!", "#VALUE!", "#REF!",
                                         "#NUM!", "#NAME?",  "#NULL!"};
    const char *mark = strchr(line, '#');
    for (size_t i = 0; mark && i < CHIRP_COUNT(values); i++)
        if (strncmp(mark, values[i], strlen(values[i])) == 0)
            return chirp_table_fail(table, err, "a field holds the spreadsheet error %s",
                                    values[i]);
    return CHIRP_OK;
}

/* *out is NULL at the end of the file. */
static chirp_status read_line(chirp_table *table, char **out, chirp_error *err)
{
    size_t length = strcspn(table->buffer + table->start, "\r\n");
    while (table->start + length + 1 >= table->end && !table->file_ended) {
        CHIRP_TRY(refill(table, err));
        length = strcspn(table->buffer, "\r\n");
    }
    *out = NULL;
    if (table->start == table->end)
        return CHIRP_OK;
    if (table->is_pipe && table->line_number == MAX_PIPED_LINES)
        return chirp_fail(err, CHIRP_ERR_INPUT,
                          "%s: more than the limit of %d lines for a pipe; save it as a file",
                          table->path, MAX_PIPED_LINES);
    char *line = table->buffer + table->start, *ending = line + length;
    table->start += length + (ending[0] != '\0') + (ending[0] == '\r' && ending[1] == '\n');
    *ending = '\0';
    table->line_number++;
    *out = strncmp(line, "\xEF\xBB\xBF", 3) == 0 ? line + 3 : line;
    return refuse_error_value(table, line, err);
}

/* What follows the marks that make `line` a comment; NULL if it is none. */
static const char *comment_text(const char *line)
{
    line += strspn(line, " \t");
    const size_t marks = strspn(line, "#%");
    return marks ? line + marks : NULL;
}

static bool is_empty(const char *line)
{
    return line[strspn(line, ";|,\t \"")] == '\0';
}

static void split_copy(const char *line, char separator, char *copy, chirp_fields *out)
{
    memcpy(copy, line, strlen(line) + 1);
    chirp_fields_split(copy, separator, out);
}

static bool looks_like_data(const chirp_fields *fields, char separator)
{
    int balance = 0;
    for (int i = 0; i < fields->filled && i < CHIRP_FIELDS_MAX; i++) {
        double value;
        const bool is_number = chirp_field_number(fields->items[i], separator, &value);
        if (is_number && i == 0)
            return true;
        balance += is_number ? 1 : -(fields->items[i][0] != '\0');
    }
    return balance > 0;
}

static bool row_fits(const chirp_fields *row, int columns)
{
    return row->filled <= columns && columns <= row->count && columns <= CHIRP_FIELDS_MAX;
}

static const char *repeated_name(const chirp_fields *header)
{
    for (int i = 0; i < header->filled; i++)
        for (int j = 0; j < i; j++)
            if (header->items[i][0] && strcasecmp(header->items[i], header->items[j]) == 0)
                return header->items[i];
    return NULL;
}

/* Whether the line has a word for each field of the row. */
static bool try_labels(const chirp_fields *row, const char *line, char *copy, chirp_fields *out)
{
    for (const char *separator = separators; *separator; separator++) {
        split_copy(line, *separator, copy, out);
        if (looks_like_data(out, *separator))
            return false;
        if (row_fits(row, out->filled))
            return true;
    }
    return false;
}

static bool try_header(chirp_table *table, const char *line)
{
    return try_labels(&table->row, line, table->header_text, &table->header);
}

/* Units are in brackets, or repeat, or are a dash; a column's name does none of these. */
static bool looks_like_units(const chirp_fields *row)
{
    for (int i = 0; i < row->filled; i++)
        if ((row->items[i][0] && strchr("([-", row->items[i][0])) ||
            chirp_unit_instead(row->items[i]))
            return true;
    return repeated_name(row) != NULL;
}

/* Whether the header is this line of the preamble, or else the one above it, if these are units. */
static bool try_header_or_units(chirp_table *table, int line)
{
    if (!try_header(table, table->preamble[line]))
        return false;
    const char *above = line + 1 < PREAMBLE_LINES ? table->preamble[line + 1] : NULL;
    if (!above || comment_text(above) || !looks_like_units(&table->header))
        return true;
    if (try_header(table, above))
        return try_labels(&table->row, table->preamble[line], table->units_text, &table->units);
    return try_header(table, table->preamble[line]);
}

/* A plain row is preferred to a comment. */
static bool find_header(chirp_table *table)
{
    for (int in_comments = 0; in_comments <= 1; in_comments++)
        for (int i = 0; i < PREAMBLE_LINES && table->preamble[i]; i++) {
            const char *comment = comment_text(table->preamble[i]);
            table->header_is_comment = comment != NULL;
            if (table->header_is_comment == in_comments &&
                (comment ? try_header(table, comment) : try_header_or_units(table, i)))
                return true;
        }
    table->header.filled = 0;
    return false;
}

static bool has_large_field(const chirp_fields *row)
{
    for (int i = 0; i < row->filled && i < CHIRP_FIELDS_MAX; i++)
        if (chirp_field_is_large(row->items[i]))
            return true;
    return false;
}

/* Words may outnumber numbers, as in "H1,SCIENCE,1400000000,1400000100". Such a row, or one that
 * is damaged, must not be lost as a title. */
static bool is_under_header(chirp_table *table)
{
    const char *above = table->preamble[0], *comment = above ? comment_text(above) : NULL;
    return above && has_large_field(&table->row) && try_header(table, comment ? comment : above) &&
           !has_large_field(&table->header);
}

/* Whether `line` is a row of data. If so, it fixes the separator, the header and the columns. */
static bool try_first_row(chirp_table *table, const char *line)
{
    for (const char *separator = separators; *separator; separator++) {
        split_copy(line, *separator, table->trial_text, &table->row);
        if ((table->row.count < 2 && *separator != ' ') ||
            !(looks_like_data(&table->row, *separator) || is_under_header(table)))
            continue;
        table->units.filled = 0;
        const bool has_header = find_header(table);
        if (*separator == '\t' && !has_header)
            continue; /* the tabs may only be there to line the numbers up */
        table->separator = *separator;
        table->columns = has_header ? table->header.filled : table->row.filled;
        return true;
    }
    return false;
}

static chirp_status remember(chirp_table *table, const char *line, chirp_error *err)
{
    free(table->preamble[PREAMBLE_LINES - 1]);
    memmove(table->preamble + 1, table->preamble, (PREAMBLE_LINES - 1) * sizeof(char *));
    table->preamble[0] = strdup(line);
    return table->preamble[0] ? CHIRP_OK : chirp_fail_memory(err, table->path);
}

/* A first row with a bad first field passes for a header, but for the measurement in it. */
static bool is_measurement(const char *name, char separator)
{
    double value;
    return chirp_field_number(name, separator, &value) && (strchr(name, '.') || value > 1e5);
}

/* With no data found, rows of numbers in some unknown notation must not pass for titles. */
static bool may_hold_data(chirp_table *table, const char *line)
{
    for (const char *separator = separators; *separator; separator++) {
        split_copy(line, *separator, table->trial_text, &table->row);
        if (has_large_field(&table->row))
            return true;
    }
    return isdigit((unsigned char)line[strspn(line, " \t\"")]);
}

static chirp_status check_no_data(chirp_table *table, chirp_error *err)
{
    table->header.filled = 0;
    for (int i = 0; i < PREAMBLE_LINES && table->preamble[i]; i++)
        if (!comment_text(table->preamble[i]) && may_hold_data(table, table->preamble[i]))
            return chirp_fail(
                err, CHIRP_ERR_INPUT,
                "%s: no row holds plain numbers alone or under a header; one is: %.60s",
                table->path, table->preamble[i]);
    return CHIRP_OK;
}

/* Between tabs, 1,500 may be one and a half or fifteen hundred. */
static chirp_status check_commas(const chirp_table *table, chirp_error *err)
{
    for (int i = 0; table->separator == ',' && i < table->row.filled; i++) {
        const char *field = table->row.items[i], *tab = strchr(field, '\t');
        if (tab && isdigit((unsigned char)*field) && strchr("-0123456789", tab[1]))
            return chirp_table_fail(table, err,
                                    "commas are ambiguous between tabs; save numbers with a "
                                    "decimal point and no grouping");
    }
    return CHIRP_OK;
}

static chirp_status check_columns(const chirp_table *table, chirp_error *err)
{
    if (table->columns > CHIRP_FIELDS_MAX)
        return chirp_table_fail(table, err, "more than %d columns", CHIRP_FIELDS_MAX);
    CHIRP_TRY(check_commas(table, err));
    if (table->header_is_comment)
        return CHIRP_OK; /* it may be prose */
    char *const *names = table->header.items;
    for (int i = 1; i < table->header.filled; i++)
        if (is_measurement(names[i], table->separator))
            return chirp_fail(err, CHIRP_ERR_INPUT,
                              "%s: the row with %s starts with \"%s\", which is not a number",
                              table->path, names[i], names[0]);
    const char *repeated = repeated_name(&table->header);
    if (repeated)
        return chirp_fail(err, CHIRP_ERR_INPUT, "%s: two columns are named %s", table->path,
                          repeated);
    return CHIRP_OK;
}

static chirp_status read_to_data(chirp_table *table, chirp_error *err)
{
    for (;;) {
        char *line;
        CHIRP_TRY(read_line(table, &line, err));
        if (!line)
            return check_no_data(table, err);
        if (table->line_number > MAX_LINES_BEFORE_DATA)
            return chirp_fail(err, CHIRP_ERR_INPUT, "%s: no numbers in its first %d lines",
                              table->path, MAX_LINES_BEFORE_DATA);
        if (is_empty(line))
            continue;
        table->first_line = table->line_number;
        table->row_waiting = !comment_text(line) && try_first_row(table, line);
        if (table->row_waiting)
            return check_columns(table, err);
        CHIRP_TRY(remember(table, line, err));
    }
}

chirp_status chirp_table_open(const char *path, chirp_table **out, chirp_error *err)
{
    *out = NULL;
    chirp_table *table = calloc(1, sizeof *table);
    if (!table)
        return chirp_fail_memory(err, path);
    table->path = strdup(path);
    table->is_pipe = chirp_path_is_pipe(path);
    chirp_status status =
        table->path ? chirp_input_open(path, &table->file, err) : chirp_fail_memory(err, path);
    if (status == CHIRP_OK)
        status = read_to_data(table, err);
    if (status == CHIRP_OK)
        *out = table;
    else
        chirp_table_close(table);
    return status;
}

void chirp_table_close(chirp_table *table)
{
    if (!table)
        return;
    gzclose(table->file);
    for (int i = 0; i < PREAMBLE_LINES; i++)
        free(table->preamble[i]);
    free(table->path);
    free(table);
}

int chirp_table_columns(const chirp_table *table)
{
    return table->columns;
}

int chirp_table_find(const chirp_table *table, const char *names)
{
    return chirp_fields_find(table->header.items, table->header.filled, names);
}

chirp_status chirp_table_next(chirp_table *table, bool *found, chirp_error *err)
{
    *found = table->row_waiting;
    table->row_waiting = false;
    while (!*found) {
        char *line;
        CHIRP_TRY(read_line(table, &line, err));
        if (!line)
            return CHIRP_OK;
        if (is_empty(line) || comment_text(line))
            continue;
        chirp_fields_split(line, table->separator, &table->row);
        if (!row_fits(&table->row, table->columns))
            return chirp_table_fail(table, err,
                                    "the row has %d fields, but the table has %d columns",
                                    table->row.count, table->columns);
        *found = true;
    }
    return CHIRP_OK;
}

size_t chirp_table_line(const chirp_table *table)
{
    return table->line_number;
}

const char *chirp_table_text(const chirp_table *table, int column)
{
    return table->row.items[column];
}

/* A column that is never read may be in any unit. */
static chirp_status check_unit(const chirp_table *table, int column, const char *name,
                               chirp_error *err)
{
    const char *unit = column < table->units.filled ? table->units.items[column] : "";
    const char *instead = chirp_unit_instead(*unit ? unit : chirp_unit_start(name));
    if (!instead)
        return CHIRP_OK;
    return chirp_fail(err, CHIRP_ERR_INPUT, "%s: the column %s%s%s must be in %s", table->path,
                      name, *unit ? " in " : "", unit, instead);
}

chirp_status chirp_table_number(const chirp_table *table, int column, double *out, chirp_error *err)
{
    const char *text = table->row.items[column];
    const char *name = column < table->header.filled ? table->header.items[column] : "";
    if (table->line_number == table->first_line)
        CHIRP_TRY(check_unit(table, column, name, err));
    if (chirp_field_number(text, table->separator, out))
        return CHIRP_OK;
    if (*name)
        return chirp_table_fail(table, err, "%s is \"%.40s\", which is not a number", name, text);
    return chirp_table_fail(table, err, "column %d is \"%.40s\", which is not a number", column + 1,
                            text);
}
