#include "engine/groups.h"

#include "core/array.h"

#include <stdlib.h>

enum {
    PROBES = 12,

    MOST_MEMBERS = 4096, /* a group is the least that a worker takes, so keep them short */
    TRIALS = 12,         /* references tried for each group */
    TRIAL_SAMPLE = 200   /* members that each is tried on */
};

/* Where tracks are compared, in units of the low cut-off; closest where delays change fastest. */
static const double probe_ratios[PROBES] = {1, 1.1, 1.22, 1.38, 1.6, 1.9, 2.4, 3.2, 4.6, 8, 16, 43};

typedef struct {
    float delays_s[PROBES];
    float ringdown_s;
    uint32_t id;
    unsigned char first, last; /* the probes that span its band */
    unsigned char taken;
} track;

typedef struct {
    float spread_s, middle_s;
} lag;

static track track_of(const chirp_group_options *options, const chirp_wave *wave, uint32_t id)
{
    track t = {.id = id};
    for (int i = 0; i < PROBES; i++) {
        const double f_hz = fmin(probe_ratios[i] * options->f_low_hz, options->rate_hz / 2.0);
        t.delays_s[i] = (float)chirp_wave_delay_s(wave, f_hz);
        if (f_hz <= wave->f_lower_hz)
            t.first = (unsigned char)i;
        if (f_hz < wave->f_end_hz)
            t.last = (unsigned char)CHIRP_MIN(i + 1, PROBES - 1);
    }
    /* IMRPhenomD ends at 0.2 / M, and rings for about 60 M. */
    t.ringdown_s = wave->model == CHIRP_MODEL_IMRPHENOMD ? (float)(12 / wave->f_end_hz) : 0;
    return t;
}

/* Sorting these is much quicker than sorting tracks. */
typedef struct {
    float delay_s;
    uint32_t id;
} length;

static int longest_first(const void *a, const void *b)
{
    const length *x = a, *y = b;
    if (x->delay_s != y->delay_s)
        return x->delay_s > y->delay_s ? -1 : 1;
    return x->id < y->id ? -1 : 1;
}

/* The templates' tracks, longest first; NULL if there is no memory. */
static track *sorted_tracks(const chirp_group_options *options, const chirp_wave *waves,
                            const uint32_t *ids, size_t count)
{
    length *lengths = calloc(count + 1, sizeof *lengths);
    track *tracks = lengths ? calloc(count + 1, sizeof *tracks) : NULL;
    if (tracks) {
#pragma omp parallel for if (count > 4096)
        for (size_t i = 0; i < count; i++)
            lengths[i] =
                (length){(float)chirp_wave_delay_s(&waves[ids[i]], options->f_low_hz), ids[i]};
        qsort(lengths, count, sizeof *lengths, longest_first);
#pragma omp parallel for if (count > 4096)
        for (size_t i = 0; i < count; i++)
            tracks[i] = track_of(options, &waves[lengths[i].id], lengths[i].id);
    }
    free(lengths);
    return tracks;
}

static lag lag_of(const track *member, const track *reference)
{
    float least = INFINITY, most = -INFINITY;
    for (int i = member->first; i <= member->last; i++) {
        const float delay_s = member->delays_s[i] - reference->delays_s[i];
        least = CHIRP_MIN(least, delay_s);
        most = CHIRP_MAX(most, delay_s);
    }
    const float ringdown_s = CHIRP_MAX(member->ringdown_s, reference->ringdown_s);
    return (lag){most - least + 2 * ringdown_s, (most + least) / 2};
}

/* The shift is bounded too, because every member's blocks are laid out for the largest. */
static int fits(const track *member, const track *reference, float spread_s)
{
    const lag own = lag_of(member, reference);
    return own.spread_s <= spread_s && fabsf(own.middle_s) <= spread_s;
}

/* The first track after `from` that is more than `by_s` shorter. */
static size_t shorter_than(const track *tracks, size_t from, size_t count, float by_s)
{
    const float limit_s = tracks[from].delays_s[0] - by_s;
    size_t i = from + 1;
    CHIRP_BISECT(i, count, tracks[i].delays_s[0] >= limit_s);
    return i;
}

static size_t sampled_catch(const track *tracks, size_t first, size_t end, const track *reference,
                            float spread_s)
{
    size_t caught = 0;
    for (size_t i = first; i < end; i += 1 + (end - first) / TRIAL_SAMPLE)
        caught += !tracks[i].taken && fits(&tracks[i], reference, spread_s);
    return caught;
}

/* Of the templates that suit the longest one left, the one that suits most others. */
static size_t choose_reference(const track *tracks, size_t first, size_t end, float spread_s)
{
    const size_t near = shorter_than(tracks, first, end, spread_s) - first;
    size_t best = first, best_catch = 0;
    for (size_t trial = 0; trial < TRIALS; trial++)
        for (size_t i = near * (trial + 1) / TRIALS; i-- > near * trial / TRIALS;) {
            if (!fits(&tracks[first], &tracks[first + i], spread_s))
                continue;
            const size_t caught = sampled_catch(tracks, first, end, &tracks[first + i], spread_s);
            if (caught >= best_catch) {
                best = first + i;
                best_catch = caught;
            }
            break;
        }
    return best;
}

/* Appends the free tracks that suit the reference as a group, unless they are too few. */
static int add_group(const chirp_group_options *options, track *tracks, size_t first, size_t end,
                     const track *reference, chirp_groups *out)
{
    size_t chosen[MOST_MEMBERS];
    int count = 0;
    for (size_t i = first; i < end && count < MOST_MEMBERS; i++)
        if (!tracks[i].taken && fits(&tracks[i], reference, (float)options->spread_s))
            chosen[count++] = i;
    if (count < options->least_members)
        return 0;
    const int start = out->starts[out->count], even = count + count % 2;
    for (int i = 0; i < even; i++) {
        track *member = &tracks[chosen[CHIRP_MIN(i, count - 1)]];
        const int shift = (int)lroundf(lag_of(member, reference).middle_s * options->rate_hz);
        member->taken = 1;
        out->ids[start + i] = member->id;
        out->members[start + i] = (chirp_member){out->count, shift, i == count};
        out->most_shift = CHIRP_MAX(out->most_shift, abs(shift));
    }
    out->reference_ids[out->count++] = reference->id;
    out->starts[out->count] = start + even;
    return 1;
}

typedef struct {
    int start, size;
    uint32_t reference_id;
} extent;

static int largest_first(const void *a, const void *b)
{
    const extent *x = a, *y = b;
    return x->size != y->size ? y->size - x->size : x->start - y->start;
}

/* Workers take groups in order, and finish closest together if the small ones come last. */
static chirp_status sort_groups(chirp_groups *groups, chirp_error *err)
{
    const size_t total = (size_t)groups->starts[groups->count] + 1;
    extent *extents = calloc(groups->count + 1, sizeof *extents);
    uint32_t *ids = calloc(total, sizeof *ids);
    chirp_member *members = calloc(total, sizeof *members);
    if (!extents || !ids || !members) {
        free(extents), free(ids), free(members);
        return chirp_fail_memory(err, "the bank's groups");
    }
    int *starts = groups->starts;
    for (int g = 0; g < groups->count; g++)
        extents[g] = (extent){starts[g], starts[g + 1] - starts[g], groups->reference_ids[g]};
    qsort(extents, groups->count, sizeof *extents, largest_first);
    for (int g = 0; g < groups->count; g++) {
        groups->reference_ids[g] = extents[g].reference_id;
        starts[g + 1] = starts[g] + extents[g].size;
        for (int to = starts[g], from = extents[g].start; to < starts[g + 1]; to++, from++) {
            ids[to] = groups->ids[from];
            members[to] = groups->members[from];
            members[to].group = g;
        }
    }
    free(extents), free(groups->ids), free(groups->members);
    groups->ids = ids;
    groups->members = members;
    return CHIRP_OK;
}

chirp_status chirp_groups_make(const chirp_group_options *options, const chirp_wave *waves,
                               uint32_t *ids, size_t *count, chirp_groups *out, chirp_error *err)
{
    const size_t n = *count, most_groups = n / options->least_members + 1;
    track *tracks = sorted_tracks(options, waves, ids, n);
    out->reference_ids = calloc(most_groups, sizeof *out->reference_ids);
    out->starts = calloc(most_groups + 1, sizeof *out->starts);
    out->ids = calloc(n + most_groups, sizeof *out->ids);
    out->members = calloc(n + most_groups, sizeof *out->members);
    if (!tracks || !out->reference_ids || !out->starts || !out->ids || !out->members) {
        free(tracks);
        return chirp_fail_memory(err, "the bank's groups");
    }

    const float spread_s = (float)options->spread_s;
    *count = 0;
    for (size_t first = 0; first < n; first++) {
        if (tracks[first].taken)
            continue;
        const size_t end = shorter_than(tracks, first, n, 2 * spread_s);
        const track *reference = &tracks[choose_reference(tracks, first, end, spread_s)];
        if (!fits(&tracks[first], reference, spread_s) ||
            !add_group(options, tracks, first, end, reference, out))
            ids[(*count)++] = tracks[first].id;
    }
    free(tracks);
    return sort_groups(out, err);
}

void chirp_groups_free(chirp_groups *groups)
{
    free(groups->reference_ids);
    free(groups->starts);
    free(groups->ids);
    free(groups->members);
}
