/* Each span record is a head, a span_row, and then for each detector a detector_row and the rows
 * that it counts. Numbers are in the machine's byte order. */
#include "sink/journal.h"

#include "core/array.h"
#include "core/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>
#include <zlib.h>

enum { FORMAT = 1 };

typedef struct {
    uint32_t format, crc;
    uint64_t size; /* of the rest, which the CRC covers */
} head;

typedef struct {
    int64_t start, end;
    double threshold;
} span_row;

typedef struct {
    int64_t epoch;
    double sample_ns;
    uint64_t entries, gates, triggers;
} detector_row;

typedef struct {
    int64_t start, end;
    char reason[112]; /* empty if the time was analysed */
} entry_row;

typedef struct {
    int64_t peak, start, end;
    double peak_sigma;
} gate_row;

typedef struct {
    uint32_t template_id, sample, chisq_bins;
    float snr, phase_rad, sigmasq, chisq;
} trigger_row;

static chirp_status fail(const chirp_journal *journal, const char *verb, chirp_error *err)
{
    return chirp_fail(err, CHIRP_ERR_IO, "cannot %s %s: %s", verb, journal->path, strerror(errno));
}

chirp_status chirp_journal_open(const char *path, chirp_journal *out, chirp_error *err)
{
    *out = (chirp_journal){path, open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666), 0};
    if (out->descriptor < 0)
        return fail(out, "open", err);
    /* A network file system can lock a file, though not its folder. */
    if (flock(out->descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return chirp_fail(err, CHIRP_ERR_CONFIG, "%s: another run is writing to this file", path);
    return CHIRP_OK;
}

void chirp_journal_close(chirp_journal *journal)
{
    if (journal->path && journal->descriptor >= 0)
        close(journal->descriptor);
}

chirp_status chirp_journal_clear(chirp_journal *journal, chirp_error *err)
{
    if (ftruncate(journal->descriptor, 0) != 0 || fdatasync(journal->descriptor) != 0)
        return fail(journal, "write", err);
    journal->place = 0;
    return CHIRP_OK;
}

#define PUT(to, type, ...) fwrite(&(type){__VA_ARGS__}, sizeof(type), 1, to)

static void put_detector(FILE *to, const chirp_ledger *ledger, const chirp_singles *singles)
{
    PUT(to, detector_row, singles->epoch, singles->sample_ns, ledger->count, ledger->gate_count,
        singles->triggers.count);
    for (size_t i = 0; i < ledger->count; i++) {
        const chirp_account *entry = &ledger->entries[i];
        entry_row row = {entry->span.start, entry->span.end, ""};
        snprintf(row.reason, sizeof row.reason, "%s", entry->reason ? entry->reason : "");
        fwrite(&row, sizeof row, 1, to);
    }
    for (size_t i = 0; i < ledger->gate_count; i++) {
        const chirp_gate *gate = &ledger->gates[i];
        PUT(to, gate_row, gate->peak, gate->zeroed.start, gate->zeroed.end, gate->peak_sigma);
    }
    for (size_t i = 0; i < singles->triggers.count; i++) {
        const chirp_trigger *t = &singles->triggers.items[i];
        PUT(to, trigger_row, t->template_id, t->sample, t->chisq_bins, t->snr, t->phase_rad,
            t->sigmasq, t->chisq);
    }
}

static chirp_status write_durably(chirp_journal *journal, const char *bytes, size_t size,
                                  chirp_error *err)
{
    for (size_t done = 0; done < size;) {
        const ssize_t count =
            pwrite(journal->descriptor, bytes + done, size - done, journal->place + (off_t)done);
        if (count < 0)
            return fail(journal, "write", err);
        done += count;
    }
    journal->place += (off_t)size;
    return fdatasync(journal->descriptor) == 0 ? CHIRP_OK : fail(journal, "write", err);
}

chirp_status chirp_journal_append(chirp_journal *journal, const chirp_span_record *record,
                                  chirp_error *err)
{
    chirp_text text;
    CHIRP_TRY(chirp_text_begin(&text, err));
    FILE *to = text.to;
    PUT(to, head, 0);
    PUT(to, span_row, record->span.start, record->span.end, record->threshold);
    for (int d = 0; d < record->detector_count; d++)
        put_detector(to, &record->ledgers[d], &record->singles[d]);
    chirp_status status = chirp_text_end(&text, err);
    if (status == CHIRP_OK) {
        const size_t rest = text.size - sizeof(head);
        const head first = {FORMAT, crc32_z(0, (Bytef *)text.bytes + sizeof(head), rest), rest};
        memcpy(text.bytes, &first, sizeof first);
        status = write_durably(journal, text.bytes, text.size, err);
    }
    chirp_text_free(&text);
    return status;
}

typedef struct {
    const char *path;
    FILE *from;
    size_t template_count;
} reading;

static chirp_status fail_foreign(const reading *r, chirp_error *err)
{
    return chirp_fail(err, CHIRP_ERR_INPUT, "%s is not the journal of this search", r->path);
}

static chirp_status get(const reading *r, void *row, size_t size, chirp_error *err)
{
    return fread(row, size, 1, r->from) == 1 ? CHIRP_OK : fail_foreign(r, err);
}

static chirp_status get_ledger(const reading *r, detector_row counts, chirp_ledger *ledger,
                               chirp_error *err)
{
    for (size_t i = 0; i < counts.entries; i++) {
        entry_row row;
        CHIRP_TRY(get(r, &row, sizeof row, err));
        row.reason[sizeof row.reason - 1] = '\0';
        CHIRP_TRY(
            chirp_ledger_enter_text(ledger, (chirp_segment){row.start, row.end}, row.reason, err));
    }
    for (size_t i = 0; i < counts.gates; i++) {
        gate_row row;
        CHIRP_TRY(get(r, &row, sizeof row, err));
        const chirp_gate gate = {row.peak, row.peak_sigma, {row.start, row.end}};
        CHIRP_TRY(chirp_ledger_add_gates(ledger, &gate, 1, err));
    }
    return CHIRP_OK;
}

static chirp_status get_singles(const reading *r, detector_row counts, chirp_singles *singles,
                                chirp_error *err)
{
    *singles = (chirp_singles){.epoch = counts.epoch, .sample_ns = counts.sample_ns};
    chirp_triggers *to = &singles->triggers;
    while (to->count < counts.triggers) {
        trigger_row row;
        CHIRP_TRY(get(r, &row, sizeof row, err));
        if (row.template_id >= r->template_count)
            return fail_foreign(r, err);
        CHIRP_TRY(chirp_reserve(&to->items, &to->capacity, to->count + 1, sizeof *to->items, err));
        to->items[to->count++] = (chirp_trigger){.template_id = row.template_id,
                                                 .sample = row.sample,
                                                 .snr = row.snr,
                                                 .phase_rad = row.phase_rad,
                                                 .sigmasq = row.sigmasq,
                                                 .chisq = row.chisq,
                                                 .chisq_bins = row.chisq_bins};
    }
    return CHIRP_OK;
}

static chirp_status get_record(const reading *r, chirp_span_record *record, chirp_error *err)
{
    span_row row;
    CHIRP_TRY(get(r, &row, sizeof row, err));
    record->span = (chirp_segment){row.start, row.end};
    record->threshold = row.threshold;
    for (int d = 0; d < record->detector_count; d++) {
        detector_row counts;
        CHIRP_TRY(get(r, &counts, sizeof counts, err));
        CHIRP_TRY(get_ledger(r, counts, &record->ledgers[d], err));
        CHIRP_TRY(get_singles(r, counts, &record->singles[d], err));
    }
    return CHIRP_OK;
}

static chirp_status read_fully(const chirp_journal *journal, void *bytes, size_t size, off_t place,
                               chirp_error *err)
{
    for (size_t done = 0; done < size;) {
        const ssize_t count =
            pread(journal->descriptor, (char *)bytes + done, size - done, place + (off_t)done);
        if (count <= 0)
            return fail(journal, "read", err);
        done += count;
    }
    return CHIRP_OK;
}

static chirp_status read_rest(chirp_journal *journal, head first, void *bytes,
                              size_t template_count, chirp_span_record *record, chirp_error *err)
{
    CHIRP_TRY(read_fully(journal, bytes, first.size, journal->place + (off_t)sizeof first, err));
    if (crc32_z(0, bytes, first.size) != first.crc)
        return CHIRP_OK;
    if (first.format > FORMAT)
        return chirp_fail(err, CHIRP_ERR_INPUT,
                          "%s has format version %u, which needs a later chirpd", journal->path,
                          first.format);
    journal->place += (off_t)(sizeof first + first.size);
    const reading r = {journal->path, fmemopen(bytes, first.size, "rb"), template_count};
    if (!r.from)
        return chirp_fail_memory(err, journal->path);
    const chirp_status status = get_record(&r, record, err);
    fclose(r.from);
    return status;
}

chirp_status chirp_journal_read(chirp_journal *journal, size_t template_count,
                                chirp_span_record *record, chirp_error *err)
{
    head first;
    const off_t left = lseek(journal->descriptor, 0, SEEK_END) - journal->place;
    if (left < (off_t)sizeof first)
        return CHIRP_OK;
    CHIRP_TRY(read_fully(journal, &first, sizeof first, journal->place, err));
    if (first.size == 0 || first.size > left - sizeof first)
        return CHIRP_OK;
    void *bytes = malloc(first.size);
    if (!bytes)
        return chirp_fail_memory(err, journal->path);
    const chirp_status status = read_rest(journal, first, bytes, template_count, record, err);
    free(bytes);
    return status;
}
