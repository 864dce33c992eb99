#include "engine/plan.h"

#include "engine/steps/ratio.h"

#include <stdlib.h>

/* Below this threshold noise rings so often that screening saves nothing. */
#define LEAST_FAST_THRESHOLD 3.9

static double start_hz(const chirp_plan *plan, const chirp_wave *wave)
{
    return fmax(plan->options.f_low_hz, wave->f_lower_hz);
}

static chirp_status make_waves(chirp_plan *plan, const chirp_template *templates, chirp_error *err)
{
    plan->waves = calloc(plan->count + 1, sizeof *plan->waves);
    if (!plan->waves)
        return chirp_fail_memory(err, "the bank's waveforms");
    double lowest_hz = INFINITY, longest_s = 0;
#pragma omp parallel for reduction(min                                                             \
                                   : lowest_hz) reduction(max                                      \
                                                          : longest_s) if (plan->count > 4096)
    for (size_t i = 0; i < plan->count; i++) {
        chirp_wave_init(&templates[i], &plan->waves[i]);
        if (plan->options.cut_hz > 0)
            chirp_wave_time_from(&plan->waves[i], plan->options.cut_hz);
        const double f_hz = start_hz(plan, &plan->waves[i]);
        lowest_hz = fmin(lowest_hz, f_hz);
        longest_s = fmax(longest_s, chirp_wave_delay_s(&plan->waves[i], f_hz));
    }
    plan->longest_s = longest_s;
    if (lowest_hz < plan->options.sample_rate_hz / 4.0)
        plan->options.f_low_hz = lowest_hz;
    return CHIRP_OK;
}

static chirp_status list_templates(chirp_plan *plan, const chirp_template *templates,
                                   chirp_error *err)
{
    const double nyquist_hz = plan->options.sample_rate_hz / 2.0;
    plan->direct.ids = calloc(plan->count + 1, sizeof(uint32_t));
    plan->timed.ids = calloc(plan->count + 1, sizeof(uint32_t));
    if (!plan->direct.ids || !plan->timed.ids)
        return chirp_fail_memory(err, "the bank's lists");
    for (size_t i = 0; i < plan->count; i++) {
        const chirp_wave *wave = &plan->waves[i];
        chirp_direct_list *list =
            wave->model == CHIRP_MODEL_TAYLORT3 ? &plan->timed : &plan->direct;
        if (fmin(wave->f_end_hz, nyquist_hz) > start_hz(plan, wave))
            list->ids[list->count++] = (uint32_t)i;
    }
    plan->timed.t3 = calloc(plan->timed.count + 1, sizeof(chirp_t3));
    if (!plan->timed.t3)
        return chirp_fail_memory(err, "the bank's time-domain waveforms");
#pragma omp parallel for if (plan->timed.count > 1024)
    for (size_t i = 0; i < plan->timed.count; i++)
        chirp_t3_init(&templates[plan->timed.ids[i]], plan->options.f_low_hz, nyquist_hz,
                      &plan->timed.t3[i]);
    return CHIRP_OK;
}

/* How long a ratio filter rings beyond the delay between two tracks. */
static double guard_s(const chirp_plan *plan)
{
    return fmax(1.7 / plan->options.f_low_hz, 0.06);
}

/* Rows at each end of a screen block that may go to the guard. A very low cut-off has a long one,
 * and with one row it would force a narrow band. */
static int guard_rows(const chirp_plan *plan)
{
    return guard_s(plan) > 0.25 ? 2 : 1;
}

/* A longer screen block has a narrower band, so it is quicker but needs a lower limit. That pays
 * only while noise rarely reaches the limit. */
static int screen_seconds(const chirp_plan *plan)
{
    static const int choices[] = {4, 6, 8, 12, 16};
    const double threshold = plan->options.snr_threshold;
    const int wanted = threshold < 5.2 ? 4 : threshold < 5.9 ? 6 : threshold < 7.5 ? 8 : 12;
    const int rate = plan->options.sample_rate_hz;
    int seconds = 0;
    for (size_t i = 0; i < CHIRP_COUNT(choices); i++) {
        const int step = choices[i] * rate / CHIRP_SCREEN_LENGTH;
        if (step < 2 || step > CHIRP_HIT_SPAN || step * CHIRP_SCREEN_LENGTH != choices[i] * rate)
            continue;
        seconds = choices[i];
        if (seconds >= wanted &&
            seconds * guard_rows(plan) >= 2 * CHIRP_SCREEN_ROWS * guard_s(plan))
            break;
    }
    return seconds;
}

/* Templates with cut-offs of their own ring for longer, and need longer fine blocks. */
static int fine_seconds(const chirp_plan *plan, int screen_s)
{
    size_t late = 0;
    for (size_t i = 0; i < plan->direct.count; i++)
        late += plan->waves[plan->direct.ids[i]].f_lower_hz > plan->options.f_low_hz;
    return late > plan->direct.count / 100 ? 32 : screen_s > 8 || guard_rows(plan) > 1 ? 16 : 8;
}

/* See chirp_ratio_in. */
static void fill_positions(const chirp_plan *plan, int length, int count, float *positions)
{
    const double f_low_hz = plan->options.f_low_hz, rate_hz = plan->options.sample_rate_hz;
    const double pieces_an_e_fold = CHIRP_INTERVALS / 2.0 / log(rate_hz / 2 / f_low_hz);
    for (int k = 0; k < count; k++) {
        const double ratio = k * rate_hz / length / f_low_hz;
        positions[k] = (float)fmin(pieces_an_e_fold * (ratio < 1 ? ratio - 1 : log(ratio)),
                                   CHIRP_INTERVALS / 2.0 - 1e-4);
    }
}

static double sine_squared(double turns)
{
    return pow(sin(CHIRP_PI / 2 * fmin(turns, 1)), 2);
}

static void fill_screen_tables(chirp_plan *plan)
{
    const int length = plan->step * CHIRP_SCREEN_LENGTH;
    chirp_screen_tables *tables = &plan->screen;
    fill_positions(plan, length, CHIRP_SCREEN_LENGTH, tables->positions);

    /* The filter fades at both ends of the band, which keeps its response short. */
    const double rise = 0.75 * plan->options.f_low_hz * length / plan->options.sample_rate_hz;
    const double fall = 0.05 * CHIRP_SCREEN_LENGTH;
    for (int k = 0; k < CHIRP_SCREEN_LENGTH; k++)
        tables->window[k] =
            (float)(sine_squared(k / rise) * sine_squared((CHIRP_SCREEN_LENGTH - k) / fall));

    /* A Hann-windowed sinc, moved to the middle of the band's clean part. Tap i of a gap that
     * starts at sample n takes sample n + 1 + i - CHIRP_SCREEN_TAPS / 2. */
    for (int offset = 0; offset < CHIRP_SCREEN_OFFSETS; offset++)
        for (int i = 0; i < CHIRP_SCREEN_TAPS; i++) {
            const double x =
                (offset + 0.5) / CHIRP_SCREEN_OFFSETS - (1 + i - CHIRP_SCREEN_TAPS / 2.0);
            const double weight =
                sin(CHIRP_PI * x) / (CHIRP_PI * x) * pow(cos(CHIRP_PI * x / CHIRP_SCREEN_TAPS), 2);
            tables->taps[offset * CHIRP_SCREEN_TAPS + i] =
                chirp_cscale(chirp_turn(x * CHIRP_SCREEN_CLEAN / 2), (float)weight);
        }
}

static void find_treble(chirp_plan *plan)
{
    plan->treble_hz = 0.85 * plan->options.sample_rate_hz / plan->step;
    double longest_s = 0;
    for (int i = 0; i < plan->groups.count; i++) {
        const chirp_wave *wave = &plan->waves[plan->groups.ids[plan->groups.starts[i]]];
        if (wave->f_end_hz > plan->treble_hz)
            longest_s = fmax(longest_s, chirp_wave_delay_s(wave, plan->treble_hz));
    }
    plan->treble_reach = (int)(longest_s * plan->options.sample_rate_hz);
}

/* How far a member's delay from its reference may vary, with this many rows given up to that. */
static double spread_s(const chirp_plan *plan, int edge_rows)
{
    return 2 * ((double)edge_rows * CHIRP_SCREEN_ROW * plan->step / plan->options.sample_rate_hz -
                guard_s(plan));
}

/* Wider edges make the screen slower and the references fewer, which pays in a sparse bank. The
 * delay must also keep a peak clear of a fine block's tapers. */
static int best_edge_rows(const chirp_plan *plan)
{
    const double reference_cost = 30.0 * plan->step; /* in members screened */
    const double references = plan->groups.count + (double)plan->direct.count / 3;
    const double members = plan->groups.starts[plan->groups.count];
    const double most_spread_s = 0.175 * plan->fine_length / plan->options.sample_rate_hz;
    int best = plan->edge_rows;
    double least = INFINITY;
    for (int rows = best; rows <= 3 && spread_s(plan, rows) <= most_spread_s; rows++) {
        const double cost =
            reference_cost * references * spread_s(plan, plan->edge_rows) / spread_s(plan, rows) +
            members * (CHIRP_SCREEN_ROWS - 2) / (CHIRP_SCREEN_ROWS - 2 * rows);
        best = cost < least ? rows : best;
        least = fmin(cost, least);
    }
    return best;
}

/* A reference costs about two direct templates. But the direct path's chi-squared takes the whole
 * block for each trigger, which costs far more once long templates make the blocks long. */
static int least_members(const chirp_plan *plan)
{
    return plan->options.chisq_bins && plan->longest_s > 256 ? 1 : 4;
}

/* Puts any members back on the direct list, and groups that list anew. */
static chirp_status group(chirp_plan *plan, int edge_rows, chirp_error *err)
{
    chirp_groups *groups = &plan->groups;
    for (int i = 0; groups->count && i < groups->starts[groups->count]; i++)
        if (!groups->members[i].filler)
            plan->direct.ids[plan->direct.count++] = groups->ids[i];
    chirp_groups_free(groups);
    *groups = (chirp_groups){0};
    plan->edge_rows = edge_rows;
    const chirp_group_options options = {plan->options.f_low_hz, plan->options.sample_rate_hz,
                                         spread_s(plan, edge_rows), least_members(plan)};
    return chirp_groups_make(&options, plan->waves, plan->direct.ids, &plan->direct.count, groups,
                             err);
}

/* Above some 200 Hz a member differs from its reference by milliseconds, so blocks of 2 s will do
 * for most of the bins. They repay their making only where there are many hits to refine. */
static void choose_brief(chirp_plan *plan)
{
    const int rate = plan->options.sample_rate_hz,
              members = plan->groups.starts[plan->groups.count];
    if (rate < 2048 || plan->options.snr_threshold >= 5 || members < 8 * plan->groups.count)
        return;
    plan->brief_length = 2 * rate;
    plan->brief_band = (int)ceil(224.0 * 2 * CHIRP_NARROW_BANDS / rate);
}

static chirp_status plan_fast(chirp_plan *plan, chirp_error *err)
{
    const int rate = plan->options.sample_rate_hz, screen_s = screen_seconds(plan);
    plan->step = screen_s * rate / CHIRP_SCREEN_LENGTH;
    plan->fine_length = fine_seconds(plan, screen_s) * rate;
    if (spread_s(plan, guard_rows(plan)) <= 0 || plan->options.f_low_hz > 0.2 * rate / plan->step)
        return CHIRP_OK;
    CHIRP_TRY(group(plan, guard_rows(plan), err));
    if (best_edge_rows(plan) > plan->edge_rows)
        CHIRP_TRY(group(plan, best_edge_rows(plan), err));
    if (plan->groups.count == 0)
        return CHIRP_OK;
    choose_brief(plan);
    plan->fine_positions = calloc((plan->fine_length + plan->brief_length) / 2, sizeof(float));
    if (!plan->fine_positions)
        return chirp_fail_memory(err, "the fast engine's tables");
    fill_positions(plan, plan->fine_length, plan->fine_length / 2, plan->fine_positions);
    fill_positions(plan, plan->brief_length, plan->brief_length / 2,
                   plan->fine_positions + plan->fine_length / 2);
    fill_screen_tables(plan);
    find_treble(plan);
    return CHIRP_OK;
}

chirp_status chirp_plan_make(const chirp_engine_options *options, const chirp_template *templates,
                             size_t count, chirp_plan *plan, chirp_error *err)
{
    plan->options = *options;
    plan->count = count;
    CHIRP_TRY(make_waves(plan, templates, err));
    CHIRP_TRY(list_templates(plan, templates, err));
    if (options->kind == CHIRP_ENGINE_FAST && options->snr_threshold >= LEAST_FAST_THRESHOLD)
        return plan_fast(plan, err);
    return CHIRP_OK;
}

void chirp_plan_free(chirp_plan *plan)
{
    free(plan->waves);
    free(plan->direct.ids);
    free(plan->timed.ids);
    free(plan->timed.t3);
    free(plan->fine_positions);
    chirp_groups_free(&plan->groups);
}
