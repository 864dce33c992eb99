/* The direct path's own kernels.
 *
 * A long cuFFT transform goes through memory twice. So the kernel that generates and correlates
 * also does the first 64 points of the inverse FFT, in registers and shared memory, and leaves
 * cuFFT 64 short transforms, which take one pass. With N = 64 M and k = c + M r,
 *
 *   z[64 m + j] = sum_c e(c m / M) { e(c j / N) sum_r e(r j / 64) X[c + M r] },
 *
 * where e(x) = exp(2 pi i x). The braces are row j, column c. X is zero from r = 32 on. */
#include "kernels/launch.cuh"

#include "engine/steps/peaks.h"
#include "engine/steps/product.h"

namespace
{

constexpr int COLUMNS = 32, SLOTS_AT_ONCE = 32;

__device__ __forceinline__ chirp_complex times_i(chirp_complex z)
{
    return chirp_cmake(-z.im, z.re);
}

/* Writes every other element of `out`. */
__device__ __forceinline__ void dft4(chirp_complex a, chirp_complex b, chirp_complex c,
                                     chirp_complex d, chirp_complex *out)
{
    const chirp_complex s = chirp_cadd(a, c), t = chirp_csub(a, c);
    const chirp_complex u = chirp_cadd(b, d), v = times_i(chirp_csub(b, d));
    out[0] = chirp_cadd(s, u);
    out[2] = chirp_cadd(t, v);
    out[4] = chirp_csub(s, u);
    out[6] = chirp_csub(t, v);
}

/* The 8-point inverse DFT of x, given x[k] + x[k + 4] and x[k] - x[k + 4]. */
__device__ __forceinline__ void dft8(const chirp_complex *sum, const chirp_complex *difference,
                                     chirp_complex *out)
{
    const chirp_complex eighth = chirp_cmake(0.70710678f, 0.70710678f);
    dft4(sum[0], sum[1], sum[2], sum[3], out);
    dft4(difference[0], chirp_cmul(difference[1], eighth), times_i(difference[2]),
         times_i(chirp_cmul(difference[3], eighth)), out + 1);
}

/* What a thread block needs of its templates. */
struct template_copies {
    chirp_wave waves[SLOTS_AT_ONCE];
    int2 bands[SLOTS_AT_ONCE];
};

__device__ __forceinline__ void copy_templates(const chirp_job &job, int first, int count,
                                               template_copies &out)
{
    constexpr int WORDS = sizeof(chirp_wave) / sizeof(double);
    for (int i = threadIdx.x; i < count * WORDS; i += blockDim.x)
        reinterpret_cast<double *>(out.waves)[i] =
            reinterpret_cast<const double *>(&job.waves[job.ids[first + i / WORDS]])[i % WORDS];
    if ((int)threadIdx.x < count)
        out.bands[threadIdx.x] = {job.shapes[first + threadIdx.x].k_first,
                                  job.shapes[first + threadIdx.x].k_high};
    __syncthreads();
}

__device__ __forceinline__ chirp_complex wave_product(const chirp_wave *wave, chirp_freq freq,
                                                      chirp_complex data)
{
    if (wave->region_end_hz[CHIRP_REGION_TAYLOR] > 0)
        return chirp_product(wave, CHIRP_REGION_TAYLOR, freq, data, 0);
    return chirp_product(wave, chirp_wave_region(wave, freq.f), freq, data, 0);
}

/* With r = r0 + 8 r1 and j = j0 + 8 j1, warp r0 sums over r1, and then warp j0 sums over r0. */
template <bool timed>
__global__ void __launch_bounds__(8 * COLUMNS, 2)
    correlate_kernel(const __grid_constant__ chirp_job job)
{
    __shared__ chirp_complex exchange[2][8][8][COLUMNS];
    __shared__ template_copies copies;
    const int lane = threadIdx.x % COLUMNS, warp = threadIdx.x / COLUMNS;
    const int row_length = job.length / DIRECT_ROWS, column = blockIdx.x * COLUMNS + lane;
    chirp_freq freqs[4];
    chirp_complex data[4], inner[8], outer[8];
#pragma unroll
    for (int r1 = 0; r1 < 4; r1++) {
        freqs[r1] = job.freqs[column + row_length * (warp + 8 * r1)];
        data[r1] = job.data[column + row_length * (warp + 8 * r1)];
    }
#pragma unroll
    for (int i = 0; i < 8; i++) {
        inner[i] = chirp_turnf(warp * i / 64.0f);
        outer[i] = chirp_turnf((float)(column * (warp + 8 * i)) / job.length);
    }

    const int first = blockIdx.y * SLOTS_AT_ONCE, count = min(job.count - first, SLOTS_AT_ONCE);
    copy_templates(job, first, count, copies);
    for (int slot = first; slot < first + count; slot++) {
        const int2 band = copies.bands[slot - first];
        chirp_complex sum[4], difference[4], out[8];
#pragma unroll
        for (int r1 = 0; r1 < 4; r1++) {
            const int k = column + row_length * (warp + 8 * r1);
            sum[r1] = k < band.x || k >= band.y ? chirp_cmake(0, 0)
                      : timed ? chirp_t3_product(&job, k, chirp_t3_spectrum(&job, slot)[k])
                              : wave_product(&copies.waves[slot - first], freqs[r1], data[r1]);
        }
        dft8(sum, sum, out);
        auto &shared = exchange[slot % 2];
#pragma unroll
        for (int j0 = 0; j0 < 8; j0++)
            shared[j0][warp][lane] = chirp_cmul(out[j0], inner[j0]);
        __syncthreads();
#pragma unroll
        for (int r0 = 0; r0 < 4; r0++) {
            sum[r0] = chirp_cadd(shared[warp][r0][lane], shared[warp][r0 + 4][lane]);
            difference[r0] = chirp_csub(shared[warp][r0][lane], shared[warp][r0 + 4][lane]);
        }
        dft8(sum, difference, out);
        chirp_complex *z = job.z + (size_t)slot * job.length + column;
#pragma unroll
        for (int j1 = 0; j1 < 8; j1++)
            z[(size_t)(warp + 8 * j1) * row_length] = chirp_cmul(out[j1], outer[j1]);
    }
}

/* One thread for each cell. */
__global__ void __launch_bounds__(256) maxima_kernel(const __grid_constant__ chirp_job job)
{
    const int cells = job.length / CHIRP_CELL, slot = blockIdx.y;
    const int cell = blockIdx.x * blockDim.x + threadIdx.x;
    if (cell >= cells)
        return;
    chirp_cell_peak peak = {};
    if (chirp_cell_is_searched(&job, cell)) {
        const chirp_complex *z = job.z + (size_t)slot * job.length + cell;
        float most = 0;
        int best = 0;
#pragma unroll 16
        for (int row = 0; row < DIRECT_ROWS; row++) {
            const float power = chirp_cpower(z[(size_t)row * cells]);
            best = power > most ? row : best;
            most = fmaxf(most, power);
        }
        peak = chirp_weigh_cell(&job, &job.shapes[slot], most, cell * CHIRP_CELL + best);
    }
    job.cells[(size_t)slot * cells + cell] = peak;
}

} // namespace

void launch_correlate(cudaStream_t stream, const chirp_job &job)
{
    const dim3 grid(job.length / DIRECT_ROWS / COLUMNS, (job.count - 1) / SLOTS_AT_ONCE + 1);
    if (job.t3)
        correlate_kernel<true><<<grid, 8 * COLUMNS, 0, stream>>>(job);
    else
        correlate_kernel<false><<<grid, 8 * COLUMNS, 0, stream>>>(job);
}

void launch_maxima(cudaStream_t stream, const chirp_job &job)
{
    const dim3 grid((job.length / CHIRP_CELL - 1) / 256 + 1, job.count);
    maxima_kernel<<<grid, 256, 0, stream>>>(job);
}
