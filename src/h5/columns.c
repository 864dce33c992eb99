#include "h5/columns.h"

#include "core/array.h"
#include "core/fields.h"
#include "core/table.h"
#include "h5/h5.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { VALUE_BYTES = 8 };
_Static_assert(sizeof(char *) == VALUE_BYTES, "every kind of column has values of one size");

typedef struct {
    char text[64];
} column_name;

static column_name first_name(const chirp_column *column)
{
    column_name name;
    snprintf(name.text, sizeof name.text, "%.*s", (int)strcspn(column->names, "|"), column->names);
    return name;
}

void chirp_columns_locate(const chirp_columns *set, size_t row, chirp_error *err)
{
    if (set->lines)
        chirp_error_set(err, "%s:%zu: row %zu: %s", set->path, set->lines[row], row, err->message);
    else
        chirp_error_set(err, "%s: row %zu: %s", set->path, row, err->message);
}

chirp_status chirp_columns_check_present(const chirp_columns *set, chirp_error *err)
{
    for (int i = 0; i < set->count; i++)
        if (set->columns[i].required && !set->columns[i].present)
            return chirp_fail(err, CHIRP_ERR_INPUT, "%s: no column is named %s", set->path,
                              first_name(&set->columns[i]).text);
    return CHIRP_OK;
}

/* New values are zero. */
static chirp_status grow(chirp_columns *set, size_t rows, chirp_error *err)
{
    if (rows > set->max_rows)
        return chirp_fail(err, CHIRP_ERR_INPUT, "%s: more than the limit of %zu rows", set->path,
                          set->max_rows);
    for (chirp_column *column = set->columns; column < set->columns + set->count; column++)
        if (column->present && rows > set->rows) {
            CHIRP_TRY(chirp_reserve(&column->numbers, &column->capacity, rows, VALUE_BYTES, err));
            memset(column->numbers + set->rows, 0, (rows - set->rows) * VALUE_BYTES);
        }
    set->rows = rows;
    return CHIRP_OK;
}

chirp_status chirp_columns_add_row(chirp_columns *set, size_t line, chirp_error *err)
{
    CHIRP_TRY(chirp_reserve(&set->lines, &set->lines_capacity, set->rows + 1, sizeof(size_t), err));
    set->lines[set->rows] = line;
    return grow(set, set->rows + 1, err);
}

static chirp_status store_text(chirp_column *column, size_t row, const char *text, chirp_error *err)
{
    char *previous = row > 0 ? column->texts[row - 1] : NULL;
    column->texts[row] = previous && strcmp(previous, text) == 0 ? previous : strdup(text);
    return column->texts[row] ? CHIRP_OK : chirp_fail_memory(err, column->names);
}

/* An unsigned one keeps its bits. */
static bool parse_integer(const char *field, int64_t *out)
{
    char *end;
    errno = 0;
    *out = strchr(field, '-') ? strtoll(field, &end, 10) : (int64_t)strtoull(field, &end, 10);
    return errno == 0 && *end == '\0';
}

chirp_status chirp_columns_store(chirp_columns *set, int column, const char *field,
                                 chirp_error *err)
{
    chirp_column *to = &set->columns[column];
    const size_t row = set->rows - 1;
    if (to->kind == CHIRP_COLUMN_TEXT)
        return store_text(to, row, field, err);
    const bool whole = to->kind == CHIRP_COLUMN_INTEGER;
    if (*field == '\0' || (whole ? parse_integer(field, &to->integers[row])
                                 : chirp_field_number(field, ',', &to->numbers[row])))
        return CHIRP_OK;
    chirp_error_set(err, "%s is \"%.40s\", which is not a %s", first_name(to).text, field,
                    whole ? "64-bit integer" : "number");
    chirp_columns_locate(set, row, err);
    return CHIRP_ERR_INPUT;
}

static chirp_status read_text_row(chirp_columns *set, const chirp_table *table, const int *sources,
                                  chirp_error *err)
{
    CHIRP_TRY(chirp_columns_add_row(set, chirp_table_line(table), err));
    for (int i = 0; i < set->count; i++) {
        chirp_column *column = &set->columns[i];
        if (column->present && column->kind == CHIRP_COLUMN_NUMBER)
            CHIRP_TRY(chirp_table_number(table, sources[i], &column->numbers[set->rows - 1], err));
        else if (column->present)
            CHIRP_TRY(chirp_columns_store(set, i, chirp_table_text(table, sources[i]), err));
    }
    return CHIRP_OK;
}

static chirp_status read_text(chirp_columns *set, chirp_table *table, chirp_error *err)
{
    if (chirp_table_columns(table) == 0)
        return CHIRP_OK;
    int sources[CHIRP_FIELDS_MAX] = {0};
    for (int i = 0; i < set->count; i++) {
        sources[i] = chirp_table_find(table, set->columns[i].names);
        set->columns[i].present = sources[i] >= 0;
    }
    if (chirp_columns_check_present(set, err) != CHIRP_OK)
        return chirp_fail(err, CHIRP_ERR_INPUT,
                          "%s (a header must name each of the %d fields of line %zu)", err->message,
                          chirp_table_columns(table), chirp_table_line(table));
    for (;;) {
        bool found;
        CHIRP_TRY(chirp_table_next(table, &found, err));
        if (!found)
            return CHIRP_OK;
        CHIRP_TRY(read_text_row(set, table, sources, err));
    }
}

/* Marks the columns that are present, and gives the length that the datasets among them share. */
static chirp_status survey_h5(chirp_columns *set, chirp_h5 *file, size_t *rows, chirp_error *err)
{
    const chirp_column *measured = NULL;
    *rows = 1;
    for (chirp_column *column = set->columns; column < set->columns + set->count; column++) {
        const column_name name = first_name(column);
        const bool is_dataset = chirp_h5_find(file, name.text) == CHIRP_H5_DATASET;
        column->present = is_dataset || chirp_h5_has_attribute(file, "/", name.text);
        if (!is_dataset)
            continue;
        size_t length;
        CHIRP_TRY(chirp_h5_length(file, name.text, &length, err));
        if (measured && length != *rows)
            return chirp_fail(err, CHIRP_ERR_INPUT, "%s: %s has %zu rows, but %s has %zu",
                              set->path, name.text, length, first_name(measured).text, *rows);
        measured = column;
        *rows = length;
    }
    return chirp_columns_check_present(set, err);
}

static chirp_status read_h5_dataset(chirp_column *column, size_t rows, chirp_h5 *file,
                                    chirp_h5_type type, chirp_error *err)
{
    const column_name name = first_name(column);
    if (column->kind != CHIRP_COLUMN_TEXT)
        return chirp_h5_read(file, name.text, type, 0, rows, column->numbers, err);
    chirp_h5_strings strings;
    chirp_status status = chirp_h5_read_strings(file, name.text, NULL, &strings, err);
    for (size_t row = 0; row < rows && status == CHIRP_OK; row++)
        status = store_text(column, row, strings.items[row], err);
    chirp_h5_strings_free(&strings);
    return status;
}

static chirp_status read_h5_attribute(chirp_column *column, size_t rows, chirp_h5 *file,
                                      chirp_h5_type type, chirp_error *err)
{
    const column_name name = first_name(column);
    if (column->kind == CHIRP_COLUMN_TEXT) {
        char text[256];
        CHIRP_TRY(chirp_h5_read_string(file, "/", name.text, text, sizeof text, err));
        CHIRP_TRY(store_text(column, 0, text, err));
    } else {
        CHIRP_TRY(chirp_h5_read_attribute(file, "/", name.text, type, column->numbers, err));
    }
    for (size_t row = 1; row < rows; row++)
        memcpy(column->numbers + row, column->numbers, VALUE_BYTES);
    return CHIRP_OK;
}

static chirp_status read_h5(chirp_columns *set, chirp_h5 *file, chirp_error *err)
{
    size_t rows;
    CHIRP_TRY(survey_h5(set, file, &rows, err));
    CHIRP_TRY(grow(set, rows, err));
    for (chirp_column *column = set->columns; column < set->columns + set->count; column++) {
        if (!column->present || rows == 0)
            continue;
        const chirp_h5_type type =
            column->kind == CHIRP_COLUMN_INTEGER ? CHIRP_H5_I64 : CHIRP_H5_F64;
        if (chirp_h5_find(file, first_name(column).text) == CHIRP_H5_DATASET)
            CHIRP_TRY(read_h5_dataset(column, rows, file, type, err));
        else
            CHIRP_TRY(read_h5_attribute(column, rows, file, type, err));
    }
    return CHIRP_OK;
}

chirp_status chirp_columns_read(chirp_columns *set, chirp_error *err)
{
    chirp_status status;
    if (chirp_h5_recognise(set->path)) {
        chirp_h5 *file;
        CHIRP_TRY(chirp_h5_open(set->path, &file, err));
        status = read_h5(set, file, err);
        chirp_h5_close(file);
    } else {
        chirp_table *table;
        CHIRP_TRY(chirp_table_open(set->path, &table, err));
        status = read_text(set, table, err);
        chirp_table_close(table);
    }
    return status;
}

void chirp_columns_free(chirp_columns *set)
{
    for (chirp_column *column = set->columns; column < set->columns + set->count; column++) {
        if (column->present && column->kind == CHIRP_COLUMN_TEXT)
            for (size_t row = 0; row < set->rows; row++)
                if (row + 1 == set->rows || column->texts[row] != column->texts[row + 1])
                    free(column->texts[row]);
        free(column->numbers);
    }
    free(set->lines);
}
