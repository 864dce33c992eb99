#include "search/daemon/checkpoint.h"

#include "h5/stored.h"
#include "search/identity.h"
#include "sink/json.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FORMAT = 1 };

static const char *path_of(const chirp_checkpoint *c)
{
    return chirp_folder_path(c->run->folder, CHIRP_OUTPUT_CHECKPOINT);
}

static chirp_h5_name search_group(const chirp_live_search *search)
{
    char name[32];
    snprintf(name, sizeof name, "%g", search->cutoff_hz);
    return chirp_h5_member("searches", search->cutoff_hz > 0 ? name : "whole");
}

chirp_status chirp_dated_psd_set(chirp_dated_psd *to, const chirp_psd *psd, int64_t time_s,
                                 chirp_error *err)
{
    CHIRP_TRY(chirp_psd_copy(psd, &to->psd, err));
    to->time_s = time_s;
    return CHIRP_OK;
}

static chirp_status save_detector(const chirp_checkpoint *c, int d, chirp_h5 *file,
                                  chirp_error *err)
{
    const char *detector = c->run->detectors[d];
    const chirp_h5_name name = chirp_h5_member(detector, "psd");
    const chirp_dated_psd *dated = &c->psds[d];
    chirp_h5_write(file, name.text, CHIRP_H5_F64, dated->psd.values, dated->psd.count);
    chirp_h5_write_attribute(file, name.text, "df_hz", CHIRP_H5_F64, &dated->psd.df_hz);
    chirp_h5_write_attribute(file, name.text, "gps", CHIRP_H5_I64, &dated->time_s);
    return chirp_ledger_save(&c->ledgers[d], (chirp_segment){INT64_MIN, INT64_MAX}, file,
                             chirp_h5_member(detector, "ledger").text, err);
}

static chirp_status load_psd(chirp_h5 *file, const char *detector, chirp_dated_psd *out,
                             chirp_error *err)
{
    const chirp_h5_name name = chirp_h5_member(detector, "psd");
    chirp_psd *psd = &out->psd;
    CHIRP_TRY(chirp_h5_read_rows(file, name.text, CHIRP_H5_F64, 1, (void *)&psd->values,
                                 &psd->count, err));
    CHIRP_TRY(chirp_h5_read_attribute(file, name.text, "df_hz", CHIRP_H5_F64, &psd->df_hz, err));
    if (psd->count > 0 && !(psd->df_hz > 0))
        return chirp_h5_fail_damaged(file, name.text, err);
    return chirp_h5_read_attribute(file, name.text, "gps", CHIRP_H5_I64, &out->time_s, err);
}

static chirp_status load_detector(chirp_checkpoint *c, int d, chirp_h5 *file, chirp_error *err)
{
    const char *detector = c->run->detectors[d];
    CHIRP_TRY(load_psd(file, detector, &c->psds[d], err));
    return chirp_ledger_load(&c->ledgers[d], file, chirp_h5_member(detector, "ledger").text, err);
}

chirp_status chirp_checkpoint_recall(chirp_run *run, chirp_error *err)
{
    if (!chirp_folder_has(run->folder, CHIRP_OUTPUT_BANK))
        return CHIRP_OK;
    chirp_h5 *file;
    CHIRP_TRY(chirp_h5_open(chirp_folder_path(run->folder, CHIRP_OUTPUT_CHECKPOINT), &file, err));
    chirp_status status = chirp_h5_check_version(file, FORMAT, err);
    for (int d = 0; d < run->detector_count && status == CHIRP_OK; d++)
        if (chirp_h5_find(file, run->detectors[d]) != CHIRP_H5_ABSENT)
            status = load_psd(file, run->detectors[d], &run->earlier_psds[d], err);
    chirp_h5_close(file);
    if (status != CHIRP_OK || run->bank)
        return status;
    CHIRP_TRY(chirp_bank_load(chirp_folder_path(run->folder, CHIRP_OUTPUT_BANK), NULL, &run->placed,
                              err));
    run->bank = run->placed;
    return CHIRP_OK;
}

static chirp_status save_contents(const chirp_checkpoint *c, chirp_h5 *file, chirp_error *err)
{
    char *identity;
    CHIRP_TRY(chirp_json_text(json_incref(c->identity), 0, path_of(c), &identity, err));
    chirp_h5_write_version(file, FORMAT);
    chirp_h5_write_string(file, "identity", NULL, identity);
    free(identity);
    chirp_h5_write_attribute(file, "/", "position_ns", CHIRP_H5_I64, &c->position);
    chirp_h5_write_attribute(file, "/", "wall_s", CHIRP_H5_F64, &c->wall_s);
    chirp_h5_write_attribute(file, "/", "foreground_s", CHIRP_H5_F64, &c->foreground_s);
    chirp_h5_write_attribute(file, "/", "history_count", CHIRP_H5_I64, &c->history_count);
    for (int d = 0; d < c->run->detector_count; d++)
        CHIRP_TRY(save_detector(c, d, file, err));
    for (size_t i = 0; i < c->search_count; i++)
        CHIRP_TRY(
            chirp_live_save(c->searches[i].live, file, search_group(&c->searches[i]).text, err));
    return chirp_h5_commit(file, err);
}

chirp_status chirp_checkpoint_save(const chirp_checkpoint *checkpoint, chirp_error *err)
{
    chirp_h5 *file;
    CHIRP_TRY(chirp_h5_create(path_of(checkpoint), &file, err));
    const chirp_status status = save_contents(checkpoint, file, err);
    chirp_h5_close(file);
    return status;
}

static chirp_status check_identity(const chirp_checkpoint *c, chirp_h5 *file, chirp_error *err)
{
    chirp_h5_strings text;
    CHIRP_TRY(chirp_h5_read_strings(file, "identity", NULL, &text, err));
    json_t *stored = text.count > 0 ? json_loads(text.items[0], 0, NULL) : NULL;
    chirp_h5_strings_free(&text);
    if (!stored)
        return chirp_h5_fail_damaged(file, "identity", err);
    const chirp_status status =
        chirp_identity_check(stored, c->identity, c->run->options->folder, err);
    json_decref(stored);
    if (status != CHIRP_OK)
        chirp_error_set(err, "%s: restore that to resume, or give -o another folder", err->message);
    return status;
}

static chirp_status load_contents(chirp_checkpoint *c, chirp_h5 *file, chirp_error *err)
{
    CHIRP_TRY(chirp_h5_check_version(file, FORMAT, err));
    CHIRP_TRY(chirp_h5_read_attribute(file, "/", "position_ns", CHIRP_H5_I64, &c->position, err));
    /* A first start that was cut short before it saved its bank has nothing to resume. */
    if (c->position == 0 && !chirp_folder_has(c->run->folder, CHIRP_OUTPUT_BANK))
        return CHIRP_OK;
    CHIRP_TRY(check_identity(c, file, err));
    CHIRP_TRY(chirp_h5_read_attribute(file, "/", "wall_s", CHIRP_H5_F64, &c->wall_s, err));
    CHIRP_TRY(
        chirp_h5_read_attribute(file, "/", "foreground_s", CHIRP_H5_F64, &c->foreground_s, err));
    CHIRP_TRY(
        chirp_h5_read_attribute(file, "/", "history_count", CHIRP_H5_I64, &c->history_count, err));
    for (int d = 0; d < c->run->detector_count; d++)
        CHIRP_TRY(load_detector(c, d, file, err));
    for (size_t i = 0; i < c->search_count; i++) {
        const chirp_h5_name group = search_group(&c->searches[i]);
        if (i == 0 || chirp_h5_find(file, group.text) != CHIRP_H5_ABSENT)
            CHIRP_TRY(chirp_live_load(c->searches[i].live, file, group.text, err));
    }
    return CHIRP_OK;
}

chirp_status chirp_checkpoint_open(chirp_checkpoint *checkpoint, chirp_error *err)
{
    CHIRP_TRY(chirp_identity_make(checkpoint->run, &checkpoint->identity, err));
    if (!chirp_folder_has(checkpoint->run->folder, CHIRP_OUTPUT_CHECKPOINT))
        return CHIRP_OK;
    chirp_h5 *file;
    CHIRP_TRY(chirp_h5_open(path_of(checkpoint), &file, err));
    const chirp_status status = load_contents(checkpoint, file, err);
    chirp_h5_close(file);
    return status;
}

void chirp_checkpoint_free(chirp_checkpoint *checkpoint)
{
    json_decref(checkpoint->identity);
    for (int d = 0; d < CHIRP_MAX_DETECTORS; d++) {
        chirp_ledger_free(&checkpoint->ledgers[d]);
        chirp_psd_free(&checkpoint->psds[d].psd);
    }
}
