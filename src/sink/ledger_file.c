/* A ledger as a group of an HDF5 file. Times are nanoseconds. */
#include "sink/ledger.h"

#include "core/array.h"
#include "h5/stored.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    chirp_segment span;
    int64_t reason; /* an index into "reasons", where time that was analysed has "" */
} entry_row;

typedef struct {
    chirp_gps peak;
    chirp_segment zeroed;
} gate_row;

enum { WIDTH = 3 }; /* of both */

static size_t index_of(const char **texts, size_t *count, const char *text)
{
    size_t i = 0;
    while (i < *count && strcmp(texts[i], text) != 0)
        i++;
    if (i == *count)
        texts[(*count)++] = text;
    return i;
}

static chirp_status save_entries(const chirp_ledger *ledger, chirp_segment within, chirp_h5 *file,
                                 const char *group, chirp_error *err)
{
    size_t first = 0, kinds = 0;
    CHIRP_BISECT(first, ledger->count, ledger->entries[first].span.end <= within.start);
    size_t end = first;
    CHIRP_BISECT(end, ledger->count, ledger->entries[end].span.start < within.end);
    entry_row *rows = calloc(end - first + 1, sizeof *rows);
    const char **reasons = (const char **)calloc(end - first + 1, sizeof *reasons);
    const chirp_status status = rows && reasons ? CHIRP_OK : chirp_fail_memory(err, group);
    if (status == CHIRP_OK) {
        index_of(reasons, &kinds, "");
        for (size_t i = first; i < end; i++) {
            const chirp_account entry = ledger->entries[i];
            const size_t reason = entry.reason ? index_of(reasons, &kinds, entry.reason) : 0;
            rows[i - first] =
                (entry_row){chirp_segment_overlap(entry.span, within), (int64_t)reason};
        }
        chirp_h5_write(file, chirp_h5_member(group, "entries").text, CHIRP_H5_I64, rows,
                       WIDTH * (end - first));
        chirp_h5_write_strings(file, chirp_h5_member(group, "reasons").text, NULL, reasons, kinds);
    }
    free(rows);
    free((void *)reasons);
    return status;
}

static chirp_status save_gates(const chirp_ledger *ledger, chirp_segment within, chirp_h5 *file,
                               const char *group, chirp_error *err)
{
    size_t first = 0;
    CHIRP_BISECT(first, ledger->gate_count, ledger->gates[first].peak < within.start);
    size_t end = first;
    CHIRP_BISECT(end, ledger->gate_count, ledger->gates[end].peak < within.end);
    const size_t count = end - first;
    gate_row *rows = calloc(count + 1, sizeof *rows);
    double *sigmas = calloc(count + 1, sizeof *sigmas);
    const chirp_status status = rows && sigmas ? CHIRP_OK : chirp_fail_memory(err, group);
    if (status == CHIRP_OK) {
        for (size_t i = 0; i < count; i++) {
            const chirp_gate *gate = &ledger->gates[first + i];
            rows[i] = (gate_row){gate->peak, gate->zeroed};
            sigmas[i] = gate->peak_sigma;
        }
        chirp_h5_write(file, chirp_h5_member(group, "gates").text, CHIRP_H5_I64, rows,
                       WIDTH * count);
        chirp_h5_write(file, chirp_h5_member(group, "sigmas").text, CHIRP_H5_F64, sigmas, count);
    }
    free(rows);
    free(sigmas);
    return status;
}

chirp_status chirp_ledger_save(const chirp_ledger *ledger, chirp_segment within, chirp_h5 *file,
                               const char *group, chirp_error *err)
{
    CHIRP_TRY(save_entries(ledger, within, file, group, err));
    return save_gates(ledger, within, file, group, err);
}

/* The same text, lasting as long as the process; NULL if memory ran out. */
static const char *lasting(const char *text)
{
    for (int reason = CHIRP_SKIP_NONE + 1; reason < CHIRP_SKIP_REASONS; reason++)
        if (strcmp(chirp_skip_reason_text(reason), text) == 0)
            return chirp_skip_reason_text(reason);
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static struct kept {
        struct kept *next;
        char text[];
    } * all;
    pthread_mutex_lock(&lock);
    struct kept *found = all;
    while (found && strcmp(found->text, text) != 0)
        found = found->next;
    const size_t size = strlen(text) + 1;
    if (!found && (found = malloc(sizeof *found + size))) {
        memcpy(found->text, text, size);
        found->next = all;
        all = found;
    }
    pthread_mutex_unlock(&lock);
    return found ? found->text : NULL;
}

chirp_status chirp_ledger_enter_text(chirp_ledger *ledger, chirp_segment span, const char *text,
                                     chirp_error *err)
{
    const char *reason = text[0] ? lasting(text) : NULL;
    if (text[0] && !reason)
        return chirp_fail_memory(err, text);
    return chirp_ledger_enter(ledger, span, reason, err);
}

static chirp_status load_entries(chirp_ledger *ledger, chirp_h5 *file, const char *group,
                                 chirp_error *err)
{
    chirp_h5_strings reasons;
    CHIRP_TRY(
        chirp_h5_read_strings(file, chirp_h5_member(group, "reasons").text, NULL, &reasons, err));
    entry_row *rows;
    size_t count;
    chirp_status status = chirp_h5_read_rows(file, chirp_h5_member(group, "entries").text,
                                             CHIRP_H5_I64, WIDTH, (void *)&rows, &count, err);
    for (size_t i = 0; i < count && status == CHIRP_OK; i++)
        status =
            (uint64_t)rows[i].reason < reasons.count
                ? chirp_ledger_enter_text(ledger, rows[i].span, reasons.items[rows[i].reason], err)
                : chirp_h5_fail_damaged(file, group, err);
    free(rows);
    chirp_h5_strings_free(&reasons);
    return status;
}

static chirp_status load_gates(chirp_ledger *ledger, chirp_h5 *file, const char *group,
                               chirp_error *err)
{
    gate_row *rows;
    double *sigmas = NULL;
    size_t count, sigma_count = 0;
    chirp_status status = chirp_h5_read_rows(file, chirp_h5_member(group, "gates").text,
                                             CHIRP_H5_I64, WIDTH, (void *)&rows, &count, err);
    if (status == CHIRP_OK)
        status = chirp_h5_read_rows(file, chirp_h5_member(group, "sigmas").text, CHIRP_H5_F64, 1,
                                    (void *)&sigmas, &sigma_count, err);
    if (status == CHIRP_OK && sigma_count != count)
        status = chirp_h5_fail_damaged(file, group, err);
    for (size_t i = 0; i < count && status == CHIRP_OK; i++) {
        const chirp_gate gate = {rows[i].peak, sigmas[i], rows[i].zeroed};
        status = chirp_ledger_add_gates(ledger, &gate, 1, err);
    }
    free(rows);
    free(sigmas);
    return status;
}

chirp_status chirp_ledger_load(chirp_ledger *ledger, chirp_h5 *file, const char *group,
                               chirp_error *err)
{
    CHIRP_TRY(load_entries(ledger, file, group, err));
    return load_gates(ledger, file, group, err);
}
