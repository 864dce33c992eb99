#include "engine/fast.h"

#include "engine/direct.h"
#include "engine/steps/peaks.h"
#include "engine/steps/shape.h"
#include "engine/steps/treble.h"

#include <stdlib.h>

static void load_plan(chirp_worker *worker, const chirp_plan *plan)
{
    const chirp_groups *groups = &plan->groups;
    const size_t members = (size_t)groups->starts[groups->count];
    chirp_fast_job *fast = &worker->job.fast;
    fast->all_ids = chirp_worker_mirror(worker, CHIRP_BUFFER_MEMBER_IDS, groups->ids,
                                        members * sizeof(uint32_t));
    fast->all_members = chirp_worker_mirror(worker, CHIRP_BUFFER_MEMBERS, groups->members,
                                            members * sizeof(chirp_member));
    fast->reference_ids =
        chirp_worker_mirror(worker, CHIRP_BUFFER_REFERENCE_IDS, groups->reference_ids,
                            groups->count * sizeof(uint32_t));
    fast->tables =
        chirp_worker_mirror(worker, CHIRP_BUFFER_SCREEN_TABLES, &plan->screen, sizeof plan->screen);
    fast->fine_positions =
        chirp_worker_mirror(worker, CHIRP_BUFFER_FINE_POSITIONS, plan->fine_positions,
                            (plan->fine_length + plan->brief_length) / 2 * sizeof(float));
    fast->brief_band = plan->brief_band;
    fast->step = plan->step;
    fast->edge_rows = plan->edge_rows;
    fast->treble_reach = plan->treble_reach;
}

/* Blocks whose middle `hop` samples cover all that is searched, for a member of any shift. */
static chirp_cut cut_of(const chirp_job *job, int length, int hop, int most_shift)
{
    const int margin = most_shift + 2 * CHIRP_HIT_SPAN;
    const int first = (chirp_searched_first(job) - margin) & ~1,
              end = chirp_searched_end(job) + margin;
    return (chirp_cut){first - (length - hop) / 2, length, hop, (end - first + hop - 1) / hop};
}

static size_t series_bytes(const chirp_job *job)
{
    return job->length / 2 * sizeof(chirp_complex);
}

static size_t spectra_bytes(chirp_cut cut)
{
    return cut.count * (cut.length / 2 * sizeof(chirp_complex));
}

static size_t limits_bytes(const chirp_job *job)
{
    return job->fast.screen.count * (CHIRP_SCREEN_ROWS * sizeof(chirp_limits));
}

static int group_room(const chirp_worker *worker, const chirp_plan *plan)
{
    const chirp_job *job = &worker->job;
    /* The FFTs need as much again as the series, and the packed blocks less than the screen's. */
    const size_t bytes = 2 * series_bytes(job) + 2 * spectra_bytes(job->fast.screen) +
                         spectra_bytes(job->fast.fine) + spectra_bytes(job->fast.brief);
    /* A batch takes its members from these groups alone, and needs many however long the block. */
    const size_t ideal = worker->backend->reference_samples / CHIRP_MIN(job->length, 1 << 21);
    return chirp_worker_fit(worker, CHIRP_MIN(ideal, (size_t)plan->groups.count), bytes, 0.25);
}

static int slot_room(const chirp_worker *worker, const chirp_plan *plan)
{
    const chirp_job *job = &worker->job;
    const size_t bytes = sizeof(chirp_shape) + sizeof(chirp_ratio) + limits_bytes(job) +
                         job->fast.hit_room * sizeof(chirp_hit) +
                         job->fast.refined_room * (sizeof(chirp_refined) + 2 * sizeof(chirp_peak) +
                                                   sizeof(chirp_trigger));
    const int ideal =
        CHIRP_MIN(worker->backend->fast_slots, plan->groups.starts[plan->groups.count]);
    return 2 * chirp_worker_fit(worker, ideal / 2, 2 * bytes, 0.25);
}

static void find_unrest(chirp_worker *worker, const chirp_round *round)
{
    chirp_job *job = &worker->job;
    chirp_fast_job *fast = &job->fast;
    const int cells = job->length / CHIRP_CELL;
    const chirp_noise_table *noise = &round->tables->noise;
    fast->k_treble = chirp_bin_of(job, round->plan->treble_hz);
    fast->treble_power = (float)(chirp_noise_below(noise, job->rate_hz / 2.0) -
                                 chirp_noise_below(noise, round->plan->treble_hz));
    fast->treble_peaks =
        chirp_worker_buffer(worker, CHIRP_BUFFER_TREBLE_PEAKS, cells * sizeof(float));
    fast->unrest = chirp_worker_buffer(worker, CHIRP_BUFFER_UNREST, cells * sizeof(float));
    chirp_worker_run(worker, CHIRP_STEP_treble, chirp_chunks(job->length / 2));
    chirp_worker_fft(worker, CHIRP_FFT_INVERSE, job->length / 2, 1, fast->series, fast->series);
    chirp_worker_run(worker, CHIRP_STEP_treble_peaks, cells / CHIRP_TREBLE_RUN);
    chirp_worker_run(worker, CHIRP_STEP_unrest, chirp_chunks(cells));
}

void chirp_fast_take_room(chirp_worker *worker, const chirp_plan *plan)
{
    const chirp_job *job = &worker->job;
    chirp_fast_job *fast = &worker->job.fast;
    const size_t groups = group_room(worker, plan), blocks = groups * fast->screen.count;
    fast->reference_cycles = chirp_worker_buffer(worker, CHIRP_BUFFER_REFERENCE_CYCLES,
                                                 groups * (CHIRP_INTERVALS + 1) * sizeof(double));
    fast->reference_firsts =
        chirp_worker_buffer(worker, CHIRP_BUFFER_REFERENCE_FIRSTS, groups * sizeof(int));
    fast->series = chirp_worker_buffer(worker, CHIRP_BUFFER_SERIES, groups * series_bytes(job));
    fast->screen_spectra = chirp_worker_buffer(worker, CHIRP_BUFFER_SCREEN_SPECTRA,
                                               groups * spectra_bytes(fast->screen));
    fast->fine_spectra =
        chirp_worker_buffer(worker, CHIRP_BUFFER_FINE_SPECTRA, groups * spectra_bytes(fast->fine));
    fast->brief_spectra = chirp_worker_buffer(worker, CHIRP_BUFFER_BRIEF_SPECTRA,
                                              groups * spectra_bytes(fast->brief));
    fast->packed =
        chirp_worker_buffer(worker, CHIRP_BUFFER_PACKED, blocks * worker->backend->packed_bytes);
    fast->loudness = chirp_worker_buffer(
        worker, CHIRP_BUFFER_LOUDNESS, (blocks + groups * 2 * CHIRP_OUTER_BLOCKS) * sizeof(float));

    const size_t slots = slot_room(worker, plan);
    fast->ratios = chirp_worker_buffer(worker, CHIRP_BUFFER_RATIOS, slots * sizeof(chirp_ratio));
    fast->limits = chirp_worker_buffer(worker, CHIRP_BUFFER_LIMITS, slots * limits_bytes(job));
    fast->hits =
        chirp_worker_buffer(worker, CHIRP_BUFFER_HITS, slots * fast->hit_room * sizeof(chirp_hit));
    fast->rejected = chirp_worker_buffer(worker, CHIRP_BUFFER_REJECTED, slots * sizeof(uint32_t));
}

void chirp_fast_load_block(chirp_worker *worker, const chirp_round *round)
{
    const chirp_plan *plan = round->plan;
    chirp_job *job = &worker->job;
    chirp_fast_job *fast = &job->fast;
    if (!fast->all_members)
        load_plan(worker, plan);
    const int shift = plan->groups.most_shift;
    const int row = CHIRP_SCREEN_ROW * plan->step;
    fast->screen = cut_of(job, CHIRP_SCREEN_ROWS * row,
                          (CHIRP_SCREEN_ROWS - 2 * plan->edge_rows) * row, shift);
    fast->fine = cut_of(job, plan->fine_length, plan->fine_length / 2, shift);
    if (plan->brief_length)
        fast->brief = cut_of(job, plan->brief_length, plan->brief_length / 2, 0);
    fast->hit_room = job->length / 128;
    fast->refined_room = job->length / 1024;

    chirp_fast_take_room(worker, plan);
    find_unrest(worker, round);
    chirp_worker_end_stage(worker, CHIRP_STAGE_STRAIN);
}

int chirp_fast_run_end(const chirp_worker *worker, const chirp_round *round, int first)
{
    const chirp_groups *groups = &round->plan->groups;
    const int last = CHIRP_MIN(first + group_room(worker, round->plan), groups->count);
    /* Several workers get about two runs each at the least, so that they finish together. */
    const int share = groups->starts[groups->count] / (2 * round->workers - 1);
    const int slots = CHIRP_MIN(slot_room(worker, round->plan), share);
    int end = first + 1;
    while (end < last && groups->starts[end + 1] - groups->starts[first] <= slots)
        end++;
    return end;
}

static void transform_blocks(chirp_worker *worker, chirp_step cutting, chirp_cut cut,
                             chirp_complex *spectra)
{
    const int blocks = worker->job.fast.group_count * cut.count;
    chirp_worker_run(worker, cutting, blocks);
    if (blocks > 0)
        chirp_worker_fft(worker, CHIRP_FFT_FORWARD, cut.length / 2, blocks, spectra, spectra);
}

static void filter_references(chirp_worker *worker, int first, int end)
{
    const chirp_job *job = &worker->job;
    chirp_fast_job *fast = &worker->job.fast;
    const int groups = end - first;

    fast->first_group = first;
    fast->group_count = groups;
    chirp_worker_run(worker, CHIRP_STEP_reference_cycles, groups);
    chirp_worker_run(worker, CHIRP_STEP_reference, groups * chirp_chunks(job->length / 2));
    chirp_worker_fft(worker, CHIRP_FFT_INVERSE, job->length / 2, groups, fast->series,
                     fast->series);

    chirp_worker_run(worker, CHIRP_STEP_outer_loudness,
                     job->chisq_bins ? groups * 2 * CHIRP_OUTER_BLOCKS : 0);
    transform_blocks(worker, CHIRP_STEP_cut_screen, fast->screen, fast->screen_spectra);
    chirp_worker_run(worker, CHIRP_STEP_pack, groups * fast->screen.count);
    transform_blocks(worker, CHIRP_STEP_cut_fine, fast->fine, fast->fine_spectra);
    transform_blocks(worker, CHIRP_STEP_cut_brief, fast->brief, fast->brief_spectra);
    chirp_worker_end_stage(worker, CHIRP_STAGE_REFERENCES);
    worker->profile.references += groups;
}

static int by_id(const void *a, const void *b)
{
    const uint32_t x = *(const uint32_t *)a, y = *(const uint32_t *)b;
    return (x > y) - (x < y);
}

/* The device lists them in no set order; sorting makes the batches the same in every run. */
static void filter_rejected(chirp_worker *worker, const chirp_round *round, size_t count)
{
    const chirp_direct_list list = {count, calloc(count, sizeof(uint32_t)), NULL};
    if (!list.ids) {
        worker->status = chirp_fail_memory(&worker->error, "a list of templates");
        return;
    }
    chirp_worker_download(worker, list.ids, worker->job.fast.rejected, count * sizeof(uint32_t));
    qsort(list.ids, count, sizeof(uint32_t), by_id);
    chirp_direct_filter(worker, round, list);
    free(list.ids);
}

static void filter_members(chirp_worker *worker, const chirp_round *round, int first, int count)
{
    chirp_job *job = &worker->job;
    chirp_start_batch(worker, job->fast.all_ids + first, count, slot_room(worker, round->plan));
    job->fast.members = job->fast.all_members + first;
    chirp_worker_run(worker, CHIRP_STEP_ratio, count);
    chirp_worker_run(worker, CHIRP_STEP_limits, count);
    chirp_worker_end_stage(worker, CHIRP_STAGE_NORMALISE);

    chirp_worker_run(worker, CHIRP_STEP_screen, count / 2);
    chirp_worker_end_stage(worker, CHIRP_STAGE_SCREEN);

    chirp_worker_run(worker, CHIRP_STEP_select, count);
    const chirp_counts counts = chirp_batch_counts(worker, round);
    const size_t peak_bytes = counts.refined * sizeof(chirp_peak);
    job->fast.peaks = chirp_worker_buffer(worker, CHIRP_BUFFER_PEAKS, peak_bytes);
    job->exact_peaks = chirp_worker_buffer(worker, CHIRP_BUFFER_EXACT_PEAKS, peak_bytes);
    job->fast.refined =
        chirp_worker_buffer(worker, CHIRP_BUFFER_REFINED, counts.refined * sizeof(chirp_refined));
    chirp_worker_run(worker, CHIRP_STEP_list_chosen, counts.refined ? count : 0);
    chirp_worker_run(worker, CHIRP_STEP_refine, counts.refined);
    chirp_worker_run(worker, CHIRP_STEP_cluster_refined, counts.refined ? count : 0);
    chirp_worker_end_stage(worker, CHIRP_STAGE_REFINE);
    chirp_end_batch(worker, round);

    worker->profile.fast_templates += count;
    worker->profile.refined_hits += counts.refined;
    if (counts.rejected && worker->status == CHIRP_OK)
        filter_rejected(worker, round, counts.rejected);
}

void chirp_fast_filter(chirp_worker *worker, const chirp_round *round, int first, int end)
{
    const int *starts = round->plan->groups.starts, room = slot_room(worker, round->plan);
    filter_references(worker, first, end);
    for (int member = starts[first]; member < starts[end] && worker->status == CHIRP_OK;
         member += room)
        filter_members(worker, round, member, CHIRP_MIN(room, starts[end] - member));
}
