#include "bank/ligolw.h"
#include "bank/rows.h"
#include "bank/template_columns.h"
#include "chirp/log.h"
#include "h5/h5.h"

#include <inttypes.h>

enum { HASH = CHIRP_TEMPLATE_COLUMNS, F_FINAL, COLUMNS };

static chirp_status check_version(const char *path, chirp_error *err)
{
    chirp_h5 *file;
    CHIRP_TRY(chirp_h5_open(path, &file, err));
    int64_t version = CHIRP_BANK_VERSION;
    chirp_status status = CHIRP_OK;
    if (chirp_h5_has_attribute(file, "/", CHIRP_BANK_VERSION_ATTRIBUTE))
        status = chirp_h5_read_attribute(file, "/", CHIRP_BANK_VERSION_ATTRIBUTE, CHIRP_H5_I64,
                                         &version, err);
    chirp_h5_close(file);
    if (status == CHIRP_OK && version > CHIRP_BANK_VERSION)
        return chirp_fail(err, CHIRP_ERR_INPUT,
                          "%s: the bank has format version %" PRId64
                          ", but this chirpd reads only up to %d",
                          path, version, CHIRP_BANK_VERSION);
    return status;
}

static chirp_status read_columns(chirp_columns *set, chirp_error *err)
{
    if (chirp_ligolw_recognise(set->path))
        return chirp_ligolw_read(set, "sngl_inspiral", err);
    if (chirp_h5_recognise(set->path))
        CHIRP_TRY(check_version(set->path, err));
    return chirp_columns_read(set, err);
}

static chirp_status make_template(const chirp_column *columns, size_t row,
                                  const chirp_bank_override *override, chirp_template *tmpl,
                                  chirp_error *err)
{
    chirp_template_take_binary(columns, row, tmpl);
    if (!override->order && chirp_template_take_order(columns, row, tmpl, err) != CHIRP_OK)
        return chirp_fail(err, CHIRP_ERR_INPUT, "%s; set waveform.order to use the bank anyway",
                          err->message);
    if (override->has_model)
        tmpl->model = override->model;
    else if (chirp_template_take_model(columns, row, tmpl, err) != CHIRP_OK)
        return chirp_fail(err, CHIRP_ERR_INPUT, "%s; set waveform.model to use the bank anyway",
                          err->message);
    if (override->order)
        tmpl->order = override->order;
    return chirp_template_resolve(tmpl, err);
}

static chirp_status make_bank(const chirp_columns *set, const chirp_bank_override *override,
                              chirp_bank **out, chirp_error *err)
{
    chirp_status status = chirp_bank_allocate(set->rows, out, err);
    for (size_t row = 0; row < set->rows && status == CHIRP_OK; row++)
        if (make_template(set->columns, row, override, &(*out)->templates[row], err) != CHIRP_OK) {
            chirp_columns_locate(set, row, err);
            return CHIRP_ERR_INPUT;
        }
    if (status == CHIRP_OK && set->columns[HASH].present)
        status = chirp_bank_set_hashes(*out, set->columns[HASH].integers, err);
    else if (status == CHIRP_OK)
        chirp_bank_make_hashes(*out);
    return status == CHIRP_OK ? status : chirp_fail(err, status, "%s: %s", set->path, err->message);
}

static void warn_of_f_final(const chirp_columns *set)
{
    size_t count = 0;
    for (size_t row = 0; row < set->rows; row++)
        count += chirp_column_number(&set->columns[F_FINAL], row, 0) > 0;
    if (count > 0)
        chirp_log_warn(
            "%s: f_final, which %zu of %zu rows give, is not used: a template ends where "
            "its waveform model does",
            set->path, count, set->rows);
}

chirp_status chirp_bank_load(const char *path, const chirp_bank_override *override,
                             chirp_bank **out, chirp_error *err)
{
    static const chirp_bank_override none;
    chirp_column columns[COLUMNS] = {
        [HASH] = {.names = "template_hash", .kind = CHIRP_COLUMN_INTEGER},
        [F_FINAL] = {.names = "f_final", .kind = CHIRP_COLUMN_NUMBER},
    };
    chirp_template_columns(columns);
    chirp_columns set = {
        .path = path, .columns = columns, .count = COLUMNS, .max_rows = CHIRP_BANK_MAX_TEMPLATES};
    *out = NULL;
    chirp_status status = read_columns(&set, err);
    if (status == CHIRP_OK)
        status = make_bank(&set, override ? override : &none, out, err);
    if (status == CHIRP_OK)
        warn_of_f_final(&set);
    chirp_columns_free(&set);
    if (status != CHIRP_OK) {
        chirp_bank_free(*out);
        *out = NULL;
    }
    return status;
}
