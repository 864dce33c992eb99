/* The fast engine's first level: each reference's SNR series, cut into blocks. A reference has its
 * template's phase, a Newtonian amplitude and the whole band, so that it hides nothing from any
 * member. The band is at most half the sample rate wide, so the series keeps every other sample. */
#ifndef CHIRP_ENGINE_STEPS_REFERENCE_H
#define CHIRP_ENGINE_STEPS_REFERENCE_H

#include "engine/steps/places.h"
#include "engine/steps/product.h"

CHIRP_HD int chirp_wrap(int index, int length)
{
    index %= length;
    return index < 0 ? index + length : index;
}

CHIRP_TEAM void chirp_turn_region(const chirp_job *job, const chirp_wave *wave, int region,
                                  int first, int end, chirp_complex *out)
{
    CHIRP_SIMD()
    CHIRP_SHARE(k, first, end)
    {
        out[k] =
            chirp_cmul(job->data[k], chirp_turn(chirp_wave_cycles_in(wave, region, job->freqs[k])));
    }
}

/* Step, for each chunk of bins of each group: the spectrum of the reference's series. Groups come
 * innermost, so that the tables of one chunk stay in the cache. */
CHIRP_TEAM void chirp_step_reference(const chirp_job *job, int item)
{
    const int group = item % job->fast.group_count;
    const chirp_chunk bins = chirp_chunk_at(item / job->fast.group_count, job->length / 2);
    const chirp_wave *wave = chirp_reference_of(job, group);
    chirp_complex *out = chirp_series_of(job, group);
    const int first = CHIRP_MIN(CHIRP_MAX(bins.first, job->fast.reference_firsts[group]), bins.end);
    CHIRP_SHARE(k, bins.first, first)
    {
        out[k] = chirp_cmake(0, 0);
    }
    CHIRP_BY_REGION(job, wave, first, bins.end,
                    chirp_turn_region(job, wave, region, from, to, out));
}

/* Step, for each group. */
CHIRP_TEAM void chirp_step_reference_cycles(const chirp_job *job, int group)
{
    const chirp_wave *wave = chirp_reference_of(job, group);
    double *cycles = chirp_reference_cycles_of(job, group);
    CHIRP_SHARE(j, 0, CHIRP_INTERVALS + 1)
    {
        cycles[j] = chirp_wave_cycles(wave, job->noise.nodes[j]);
    }
    chirp_team_sync();
    if (CHIRP_LANE == 0)
        job->fast.reference_firsts[group] = chirp_first_bin(job, cycles);
}

/* Copies one block of a group's series to `out`, if it `copies`, scaled for an unnormalised
 * transform there and back, and tapered over `ramp` samples at each end. Gives the lane's part of
 * the block's sum of |z|^2. */
CHIRP_TEAM float chirp_copy_block(const chirp_job *job, chirp_cut cut, int group, int block,
                                  int ramp, int copies, chirp_complex *out)
{
    const int length = cut.length / 2, period = job->length / 2;
    const chirp_complex *series = chirp_series_of(job, group);
    const float scale = 1.0f / length, slope = ramp ? 1.0f / ramp : 2;
    float energy = 0;
    int source = chirp_wrap((cut.origin + block * cut.hop) / 2, period);
    for (int done = 0, run; done < length; done += run, source = 0) {
        run = CHIRP_MIN(length - done, period - source);
        CHIRP_SIMD(reduction(+ : energy))
        CHIRP_SHARE(i, done, done + run)
        {
            const chirp_complex z = series[source + i - done];
            const float rise = (CHIRP_MIN(i, length - 1 - i) + 0.5f) * slope;
            const float x = CHIRP_MIN(rise, 1.0f);
            if (copies)
                out[i] = chirp_cscale(z, scale * x * x * (3 - 2 * x));
            energy += chirp_cpower(z);
        }
    }
    return energy;
}

/* A signal of SNR r adds about r^2 / 130 Hz to the integral of |z|^2; noise gives 2 a second. */
CHIRP_TEAM void chirp_note_loudness(const chirp_job *job, int group, int block, float energy)
{
    const float beyond_noise =
        (2 * chirp_team_sum(energy) - 1.25f * 2 * job->fast.screen.length) / job->rate_hz;
    if (CHIRP_LANE == 0)
        chirp_loudness_of(job, group)[block] = sqrtf(130 * fmaxf(beyond_noise, 0));
}

/* Step, for each screen block of each group. */
CHIRP_TEAM void chirp_step_cut_screen(const chirp_job *job, int item)
{
    const chirp_cut cut = job->fast.screen;
    const int group = item / cut.count, block = item % cut.count;
    chirp_complex *out = job->fast.screen_spectra + (size_t)item * (cut.length / 2);
    chirp_note_loudness(job, group, block, chirp_copy_block(job, cut, group, block, 0, 1, out));
}

/* Step, for each outer block of each group. */
CHIRP_TEAM void chirp_step_outer_loudness(const chirp_job *job, int item)
{
    const chirp_cut cut = job->fast.screen;
    const int group = item / (2 * CHIRP_OUTER_BLOCKS),
              i = item % (2 * CHIRP_OUTER_BLOCKS) - CHIRP_OUTER_BLOCKS;
    const int block = i < 0 ? i : cut.count + i;
    /* Beyond the block's ends lies only what wraps round. */
    const int start = cut.origin + block * cut.hop;
    const int is_inside = start + cut.length > 0 && start < job->length;
    chirp_note_loudness(job, group, block,
                        is_inside ? chirp_copy_block(job, cut, group, block, 0, 0, NULL) : 0);
}

/* The taper keeps what wraps round out of the middle. */
CHIRP_TEAM void chirp_cut_tapered(const chirp_job *job, chirp_cut cut, int item, chirp_complex *out)
{
    chirp_copy_block(job, cut, item / cut.count, item % cut.count, cut.length / 16, 1,
                     out + (size_t)item * (cut.length / 2));
}

/* Step, for each fine block of each group. */
CHIRP_TEAM void chirp_step_cut_fine(const chirp_job *job, int item)
{
    chirp_cut_tapered(job, job->fast.fine, item, job->fast.fine_spectra);
}

/* Step, for each brief block of each group. */
CHIRP_TEAM void chirp_step_cut_brief(const chirp_job *job, int item)
{
    chirp_cut_tapered(job, job->fast.brief, item, job->fast.brief_spectra);
}

#endif
