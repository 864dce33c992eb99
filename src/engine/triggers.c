#include "chirp/engine.h"

#include "core/array.h"
#include "core/hd.h"

#include <math.h>
#include <omp.h>
#include <stdlib.h>

enum { LEAST_PART = 1 << 20 }; /* triggers that repay a thread of their own */

static int by_sample(const void *a, const void *b)
{
    const chirp_trigger *x = a, *y = b;
    return (x->sample > y->sample) - (x->sample < y->sample);
}

/* A template has few triggers as a rule, and inserting is then much quicker than qsort. */
static void sort_one_template(chirp_trigger *items, size_t count)
{
    if (count > 256) {
        qsort(items, count, sizeof *items, by_sample);
        return;
    }
    for (size_t i = 1; i < count; i++) {
        const chirp_trigger item = items[i];
        size_t j = i;
        for (; j > 0 && items[j - 1].sample > item.sample; j--)
            items[j] = items[j - 1];
        items[j] = item;
    }
}

/* A counting sort, in which each thread takes one part of the list. */
typedef struct {
    const chirp_trigger *items;
    size_t count, templates;
    int parts;
    size_t *places; /* [part][template]: first a count, then where the next trigger goes */
} sorting;

static size_t template_count(const sorting *s)
{
    uint32_t last = 0;
#pragma omp parallel for num_threads(s->parts) reduction(max : last)
    for (size_t i = 0; i < s->count; i++)
        last = CHIRP_MAX(last, s->items[i].template_id);
    return (size_t)last + 1;
}

/* Advances each trigger's place, and first puts it there unless `sorted` is NULL. */
static void deal(const sorting *s, chirp_trigger *sorted)
{
#pragma omp parallel for num_threads(s->parts)
    for (int part = 0; part < s->parts; part++) {
        size_t *places = s->places + part * s->templates;
        const size_t end = (part + 1) * s->count / s->parts;
        for (size_t i = part * s->count / s->parts; i < end; i++) {
            const size_t place = places[s->items[i].template_id]++;
            if (sorted)
                sorted[place] = s->items[i];
        }
    }
}

static void sort_into(const sorting *s, chirp_trigger *sorted)
{
    deal(s, NULL);
    for (size_t id = 0, total = 0; id < s->templates; id++)
        for (size_t i = id; i < s->parts * s->templates; i += s->templates) {
            total += s->places[i];
            s->places[i] = total - s->places[i];
        }
    deal(s, sorted);
    const size_t *ends = s->places + (s->parts - 1) * s->templates;
#pragma omp parallel for num_threads(s->parts) schedule(dynamic, 256)
    for (size_t id = 0; id < s->templates; id++) {
        const size_t first = id ? ends[id - 1] : 0;
        sort_one_template(sorted + first, ends[id] - first);
    }
}

chirp_status chirp_triggers_sort(chirp_triggers *triggers, chirp_error *err)
{
    if (triggers->count < 2)
        return CHIRP_OK;
    sorting s = {.items = triggers->items, .count = triggers->count};
    s.parts = (int)CHIRP_MIN(s.count / LEAST_PART + 1, (size_t)omp_get_max_threads());
    s.templates = template_count(&s);
    s.places = calloc(s.parts * s.templates, sizeof *s.places);
    chirp_triggers sorted = {.count = s.count};
    const chirp_status status =
        s.places ? chirp_reserve(&sorted.items, &sorted.capacity, s.count, sizeof *s.items, err)
                 : chirp_fail_memory(err, "sorting the triggers");
    if (status == CHIRP_OK) {
        sort_into(&s, sorted.items);
#pragma omp parallel for num_threads(s.parts)
        for (size_t i = 0; i < s.count; i++)
            triggers->items[i] = sorted.items[i];
    }
    free(sorted.items);
    free(s.places);
    return status;
}

void chirp_triggers_free(chirp_triggers *triggers)
{
    free(triggers->items);
    *triggers = (chirp_triggers){0};
}

float chirp_trigger_reduced_chisq(const chirp_trigger *trigger)
{
    return trigger->chisq_bins ? trigger->chisq / (float)(2 * trigger->chisq_bins - 2) : 1;
}

float chirp_trigger_reweighted_snr(const chirp_trigger *trigger)
{
    const float r = chirp_trigger_reduced_chisq(trigger);
    return r > 1 ? trigger->snr * powf((1 + r * r * r) / 2, -1.0f / 6) : trigger->snr;
}
