/* Over so narrow a band a signal's power is nearly level, so the mismatch of two templates is half
 * the variance of their difference in phase, once a straight line is taken out of that. */
#include "place/thin.h"

#include "core/array.h"
#include "waveform/wave.h"

#include <stdbool.h>
#include <stdlib.h>

enum { NODES = 12 };
static const double RADIUS_RAD = 0.2;

typedef struct {
    double at[NODES]; /* scaled so that distances are rms radians */
} phases;

typedef struct {
    double bend; /* the part of its phases that is quadratic */
    uint32_t row;
    float lead_s; /* 0 if it gives no warning */
} entry;

typedef struct {
    const chirp_template *templates;
    double cut_hz;
    chirp_freq nodes[NODES];
    phases line, parabola; /* of unit length, and with no mean */
} band;

static double dot(const phases *a, const phases *b)
{
    double sum = 0;
    for (int i = 0; i < NODES; i++)
        sum += a->at[i] * b->at[i];
    return sum;
}

static void centre(phases *p)
{
    double mean = 0;
    for (int i = 0; i < NODES; i++)
        mean += p->at[i] / NODES;
    for (int i = 0; i < NODES; i++)
        p->at[i] -= mean;
}

static phases unit_power(int degree)
{
    phases p;
    for (int i = 0; i < NODES; i++)
        p.at[i] = pow(i - (NODES - 1) / 2.0, degree);
    centre(&p);
    const double length = sqrt(dot(&p, &p));
    for (int i = 0; i < NODES; i++)
        p.at[i] /= length;
    return p;
}

static phases phases_of(const band *b, const chirp_wave *wave)
{
    phases p;
    for (int i = 0; i < NODES; i++)
        p.at[i] = 2 * CHIRP_PI / sqrt(NODES) * chirp_wave_cycles(wave, b->nodes[i]);
    centre(&p);
    const double slope = dot(&p, &b->line);
    for (int i = 0; i < NODES; i++)
        p.at[i] -= slope * b->line.at[i];
    return p;
}

static entry entry_of(const band *b, size_t row)
{
    chirp_wave wave;
    chirp_wave_init(&b->templates[row], &wave);
    const double lead_s = chirp_wave_delay_s(&wave, b->cut_hz);
    if (!(wave.f_lower_hz < b->cut_hz && b->cut_hz < wave.f_end_hz && lead_s >= CHIRP_LEAST_LEAD_S))
        return (entry){INFINITY, (uint32_t)row, 0};
    const phases p = phases_of(b, &wave);
    return (entry){dot(&p, &b->parabola), (uint32_t)row, (float)lead_s};
}

static int by_bend(const void *a, const void *b)
{
    const entry *x = a, *y = b;
    return x->bend != y->bend ? (x->bend > y->bend ? 1 : -1) : x->row > y->row ? 1 : -1;
}

/* Whether one of those kept stands for it. They are in order of their bend, and it has the most. */
static bool is_covered(const entry *kept, const phases *kept_phases, size_t count, double bend,
                       const phases *own)
{
    for (size_t i = count; i-- > 0 && bend - kept[i].bend < RADIUS_RAD;) {
        phases apart;
        for (int k = 0; k < NODES; k++)
            apart.at[k] = own->at[k] - kept_phases[i].at[k];
        if (dot(&apart, &apart) < RADIUS_RAD * RADIUS_RAD)
            return true;
    }
    return false;
}

/* Moves the entries that are kept to the front. */
static chirp_status keep_distinct(const band *b, entry *entries, size_t count, size_t *kept,
                                  chirp_error *err)
{
    phases *kept_phases = NULL;
    size_t capacity = 0;
    *kept = 0;
    chirp_status status = CHIRP_OK;
    for (size_t i = 0; i < count && entries[i].lead_s > 0 && status == CHIRP_OK; i++) {
        chirp_wave wave;
        chirp_wave_init(&b->templates[entries[i].row], &wave);
        const phases own = phases_of(b, &wave);
        if (is_covered(entries, kept_phases, *kept, entries[i].bend, &own))
            continue;
        status = chirp_reserve(&kept_phases, &capacity, *kept + 1, sizeof own, err);
        if (status == CHIRP_OK) {
            kept_phases[*kept] = own;
            entries[(*kept)++] = entries[i];
        }
    }
    free(kept_phases);
    return status;
}

static chirp_status list_kept(const entry *entries, chirp_thinned *out, chirp_error *err)
{
    out->rows = calloc(out->count + 1, sizeof *out->rows);
    out->leads_s = calloc(out->count + 1, sizeof *out->leads_s);
    if (!out->rows || !out->leads_s)
        return chirp_fail_memory(err, "the early-warning templates");
    for (size_t i = 0; i < out->count; i++) {
        out->rows[i] = entries[i].row;
        out->leads_s[i] = entries[i].lead_s;
    }
    return CHIRP_OK;
}

chirp_status chirp_thin_bank(const chirp_bank *bank, double f_low_hz, double cut_hz,
                             chirp_thinned *out, chirp_error *err)
{
    *out = (chirp_thinned){0};
    band b = {.templates = chirp_bank_templates(bank),
              .cut_hz = cut_hz,
              .line = unit_power(1),
              .parabola = unit_power(2)};
    for (int i = 0; i < NODES; i++)
        b.nodes[i] = chirp_freq_at(f_low_hz + (cut_hz - f_low_hz) * (i + 0.5) / NODES);
    const size_t count = chirp_bank_count(bank);
    entry *entries = calloc(count, sizeof *entries);
    if (!entries)
        return chirp_fail_memory(err, "the early-warning templates");
#pragma omp parallel for if (count > 4096)
    for (size_t row = 0; row < count; row++)
        entries[row] = entry_of(&b, row);
    qsort(entries, count, sizeof *entries, by_bend);
    chirp_status status = keep_distinct(&b, entries, count, &out->count, err);
    if (status == CHIRP_OK)
        status = list_kept(entries, out, err);
    free(entries);
    return status;
}

void chirp_thinned_free(chirp_thinned *thinned)
{
    free(thinned->rows);
    free(thinned->leads_s);
}
