/* The GPU's screen. A thread block takes two members through all of their reference's blocks. It
 * keeps their filters in registers, inverts each block on the chip, and writes nothing but hits. */
#include "kernels/launch.cuh"

#include "engine/steps/hits.h"
#include "kernels/screen_fft.cuh"

namespace
{

constexpr int LOADS = sizeof(lane_bins) / sizeof(uint4);

struct shared_memory {
    exchange blocks[3];
    factor taps[2][2][32]; /* [half of the window][real, imaginary][lane] */
    int hit_counts[2];
};

/* Narrows a block's bins to half precision, in the order in which the screen reads them. */
__global__ void __launch_bounds__(SCREEN_THREADS) pack_kernel(const __grid_constant__ chirp_job job)
{
    __shared__ exchange staging[2];
    const chirp_complex *in =
        job.fast.screen_spectra + (size_t)blockIdx.x * (job.fast.screen.length / 2);
    lane_bins bins;
    distribute([=](int k) { return in[k]; }, (half2 *)staging, bins);
    uint4 *out =
        (uint4 *)job.fast.packed + (size_t)blockIdx.x * LOADS * SCREEN_THREADS + threadIdx.x;
#pragma unroll
    for (int i = 0; i < LOADS; i++)
        out[SCREEN_THREADS * i] = reinterpret_cast<const uint4 *>(&bins)[i];
}

__device__ __forceinline__ void load_bins(const uint4 *packed, lane_bins &bins)
{
#pragma unroll
    for (int i = 0; i < LOADS; i++)
        reinterpret_cast<uint4 *>(&bins)[i] = __ldg(packed + SCREEN_THREADS * i);
}

__device__ __forceinline__ void make_filter(const chirp_job &job, int slot, shared_memory &shared,
                                            lane_bins &filter)
{
    const chirp_screen_view view = chirp_screen_view_of(&job, slot);
    const chirp_screen_tables *tables = job.fast.tables;
    const chirp_ratio *ratio = &job.fast.ratios[slot];
    distribute(
        [=](int k) {
            return chirp_screen_filter(view, k, chirp_ratio_at(ratio, tables->positions[k]),
                                       tables->window[k]);
        },
        (half2 *)shared.blocks, filter);
}

/* The weight of sample m for point 4 i + j, which lies (j - 1.5) / 4 samples after sample i. */
__device__ __forceinline__ chirp_complex tap_of(const chirp_job &job, int point, int m)
{
    static_assert(CHIRP_SCREEN_OFFSETS == 4, "a matrix has four points for each of four samples");
    const int gap = (point + 2) / 4 - 1, tap = CHIRP_SCREEN_TAPS / 2 - 1 + m - gap;
    return tap >= 0 && tap < CHIRP_SCREEN_TAPS
               ? job.fast.tables->taps[(point + 2) % 4 * CHIRP_SCREEN_TAPS + tap]
               : chirp_cmake(0, 0);
}

/* Interpolation as a matrix: 16 points about samples 0 to 3, from samples -16 to 15. Its columns
 * are in the order in which samples_at gives them. */
__device__ __forceinline__ void make_taps(const chirp_job &job, shared_memory &shared)
{
    const int half = threadIdx.x / 128, part = threadIdx.x / 32 % 4, lane = threadIdx.x % 32;
    const int point = lane_row() + part % 2 * 8, m = 16 * (half - 1) + 2 * lane_column() + part / 2;
    const chirp_complex a = tap_of(job, point, m), b = tap_of(job, point, m + 2);
    shared.taps[half][0][lane].parts[part] = bits_of(__floats2half2_rn(a.re, b.re));
    shared.taps[half][1][lane].parts[part] = bits_of(__floats2half2_rn(a.im, b.im));
}

/* |z|^2 at four points about each of 32 samples. Lane 4 g + c gets, in power[2 r + e], point g % 4
 * of sample 8 c + 4 e + 2 r + g / 4. */
__device__ __forceinline__ void interpolate(const shared_memory &shared, const exchange &block,
                                            int first, float *power)
{
    tile re = {}, im = {}; /* here a tile's parts are the upper and lower halves of a real matrix */
#pragma unroll
    for (int half = 0; half < 2; half++) {
        const int group = first / 4 + lane_row() + 4 * (half - 1) + threadIdx.x % 4;
        const tile even = samples_at(block, group, 0), odd = samples_at(block, group, 1);
        const factor &taps_re = shared.taps[half][0][threadIdx.x % 32];
        const factor &taps_im = shared.taps[half][1][threadIdx.x % 32];
        re = multiply(taps_im, {-even.im, -odd.im}, multiply(taps_re, {even.re, odd.re}, re));
        im = multiply(taps_im, {even.re, odd.re}, multiply(taps_re, {even.im, odd.im}, im));
    }
#pragma unroll
    for (int r = 0; r < 2; r++) {
        const float2 x = __half22float2(r ? re.im : re.re), y = __half22float2(r ? im.im : im.re);
        power[2 * r] = x.x * x.x + y.x * y.x;
        power[2 * r + 1] = x.y * x.y + y.y * y.y;
    }
}

/* Lists the hits among 32 samples, which start at `start` of the member's series. */
__device__ __forceinline__ void list_hits(const chirp_job &job, int slot, int start,
                                          const float *power, float limit, int *hit_count)
{
    const int lane = threadIdx.x % 32;
    float own = 0; /* the largest about sample `lane` */
#pragma unroll
    for (int i = 0; i < 4; i++) {
        float most = fmaxf(power[i], __shfl_xor_sync(WHOLE_WARP, power[i], 4));
        most = fmaxf(most, __shfl_xor_sync(WHOLE_WARP, most, 8));
        most = __shfl_sync(WHOLE_WARP, most, lane % 2 * 16 + lane / 8);
        own = i == (lane & 2) + lane / 4 % 2 ? most : own;
    }
    chirp_hit_maker maker = {hit_count};
    for (unsigned over = __ballot_sync(WHOLE_WARP, own > limit); over; over &= over - 1) {
        const int n = __ffs(over) - 1;
        const float value = __shfl_sync(WHOLE_WARP, own, n);
        if (lane == 0)
            chirp_add_gap(&job, slot, start + n * job.fast.step - job.fast.step / 2, value, &maker);
    }
    chirp_close_hit(&job, slot, &maker);
}

/* `over` has 16 bits set for each of the lane's two rows that holds a sample above its limit. */
__device__ __forceinline__ void examine(const chirp_job &job, shared_memory &shared,
                                        const exchange &samples, int member, int block,
                                        unsigned over)
{
    if (!__any_sync(WHOLE_WARP, over))
        return;
    const int slot = 2 * blockIdx.x + member;
    const chirp_limits *limits = chirp_limits_at(&job, slot, block);
    unsigned rows = over & 0x10001; /* bit g for row 2 g, and bit 16 + g for row 2 g + 1 */
    for (rows = warp_or(rows << lane_row()); rows; rows &= rows - 1) {
        const int bit = __ffs(rows) - 1, row = bit % 16 * 2 + bit / 16;
        const int first = row * CHIRP_SCREEN_ROW + threadIdx.x / 32 * 32;
        const float limit = __ldg(&limits[row].interpolated);
        float power[4];
        interpolate(shared, samples, first, power);
        if (__any_sync(WHOLE_WARP,
                       fmaxf(fmaxf(power[0], power[1]), fmaxf(power[2], power[3])) > limit))
            list_hits(job, slot, chirp_screen_start(&job, slot, block) + first * job.fast.step,
                      power, limit, &shared.hit_counts[member]);
    }
}

/* Finishes a block, and gives `over` for examine. */
__device__ __forceinline__ unsigned finish(const fft_constants &constants, exchange &block,
                                           const float2 &limits)
{
    half2 most[2];
    finish_inverse(constants, block, most);
    return __hgt2_mask(__hmax2(__lows2half2(most[0], most[1]), __highs2half2(most[0], most[1])),
                       __float22half2_rn(limits));
}

/* The limits on the samples of the lane's two rows. */
__device__ __forceinline__ float2 sampled_limits(const chirp_limits *rows)
{
    return {__ldg(&rows[0].sampled), __ldg(&rows[1].sampled)};
}

__global__ void __launch_bounds__(SCREEN_THREADS, 2)
    screen_kernel(const __grid_constant__ chirp_job job)
{
    extern __shared__ uint4 memory[];
    shared_memory &shared = *reinterpret_cast<shared_memory *>(memory);
    const chirp_fast_job &fast = job.fast;
    const int slot = 2 * blockIdx.x, blocks = fast.screen.count;
    if (fast.ratios[slot].skipped && fast.ratios[slot + 1].skipped)
        return;
    if (threadIdx.x < 2)
        shared.hit_counts[threadIdx.x] = 0;
    make_taps(job, shared);
    lane_bins filters[2], data;
    make_filter(job, slot, shared, filters[0]);
    make_filter(job, slot + 1, shared, filters[1]);
    const size_t group = chirp_group_of(&job, slot);
    const uint4 *packed =
        (const uint4 *)fast.packed + group * blocks * LOADS * SCREEN_THREADS + threadIdx.x;
    load_bins(packed, data);
    fft_constants constants;
    make_constants(constants);
    const chirp_limits *limits = chirp_limits_at(&job, slot, 0) + 2 * lane_row();

    /* Between two barriers, one transform is examined, the next finished and a third started. The
     * last one started is never used. */
    int before = 0, now = 1, next = 2;
    unsigned over = 0;
    start_inverse(data, filters[0], constants, shared.blocks[now]);
    for (int block = 0; block < blocks; block++, limits += CHIRP_SCREEN_ROWS) {
#pragma unroll
        for (int member = 0; member < 2; member++) {
            const float2 own_limits = sampled_limits(limits + member * blocks * CHIRP_SCREEN_ROWS);
            __syncthreads();
            examine(job, shared, shared.blocks[before], 1 - member, block + member - 1, over);
            over = finish(constants, shared.blocks[now], own_limits);
            start_inverse(data, filters[1 - member], constants, shared.blocks[next]);
            if (member == 0) {
                packed += block + 1 < blocks ? LOADS * SCREEN_THREADS : 0;
                load_bins(packed, data);
            }
            const int spent = before;
            before = now, now = next, next = spent;
        }
    }
    __syncthreads();
    examine(job, shared, shared.blocks[before], 1, blocks - 1, over);
    __syncthreads();
    if (threadIdx.x < 2)
        fast.ratios[slot + threadIdx.x].hit_count = shared.hit_counts[threadIdx.x];
}

} // namespace

void launch_pack(cudaStream_t stream, const chirp_job &job, int blocks)
{
    pack_kernel<<<blocks, SCREEN_THREADS, 0, stream>>>(job);
}

void launch_screen(cudaStream_t stream, const chirp_job &job, int pairs)
{
    cudaFuncSetAttribute(screen_kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                         sizeof(shared_memory));
    screen_kernel<<<pairs, SCREEN_THREADS, sizeof(shared_memory), stream>>>(job);
}
