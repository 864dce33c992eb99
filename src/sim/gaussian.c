/* White Gaussian noise that can be entered at any sample: the counter-based generator
 * Philox4x32-10 (Salmon et al. 2011) and the Box-Muller transform, in loops that vectorise. */
#include "chirp/sim.h"
#include "core/complex.h"

#include <string.h>

/* Samples are always made a whole batch at a time, so none depends on where a call starts. */
enum { LANES = 64, BATCH = 4 * LANES };

CHIRP_HD void philox(uint64_t seed, uint64_t stream, uint64_t first, int lanes,
                     uint32_t words[4][LANES])
{
    for (int i = 0; i < lanes; i++) {
        words[0][i] = (uint32_t)first + (uint32_t)i; /* first is a multiple of LANES: no carry */
        words[1][i] = (uint32_t)(first >> 32);
        words[2][i] = (uint32_t)stream;
        words[3][i] = (uint32_t)(stream >> 32);
    }
    uint32_t key0 = (uint32_t)seed, key1 = (uint32_t)(seed >> 32);
    for (int round = 0; round < 10; round++, key0 += 0x9E3779B9u, key1 += 0xBB67AE85u) {
        for (int i = 0; i < lanes; i++) {
            const uint64_t a = (uint64_t)0xD2511F53u * words[0][i];
            const uint64_t b = (uint64_t)0xCD9E8D57u * words[2][i];
            words[0][i] = (uint32_t)(b >> 32) ^ words[1][i] ^ key0;
            words[1][i] = (uint32_t)b;
            words[2][i] = (uint32_t)(a >> 32) ^ words[3][i] ^ key1;
            words[3][i] = (uint32_t)a;
        }
    }
}

/* ln x to float precision, for normal x > 0: x = m 2^e with m within sqrt(2) of 1, and
 * ln m = 2 artanh((m - 1) / (m + 1)). */
CHIRP_HD float logarithm(float x)
{
    enum { SQRT_HALF_BITS = 0x3F3504F3, MANTISSA_BITS = 23 };
    int32_t bits;
    memcpy(&bits, &x, sizeof bits);
    const int32_t exponent = (bits - SQRT_HALF_BITS) >> MANTISSA_BITS;
    bits -= exponent * (1 << MANTISSA_BITS);
    float m;
    memcpy(&m, &bits, sizeof m);
    const float s = (m - 1) / (m + 1), u = s * s;
    return 0.69314718f * (float)exponent +
           2 * s * (1 + u * (1.f / 3 + u * (1.f / 5 + u * (1.f / 7 + u * (1.f / 9)))));
}

CHIRP_HD float uniform(uint32_t word)
{
    return ((float)(int32_t)(word >> 1) + 0.5f) * 0x1p-31f;
}

CHIRP_VECTORISED static void make_batch(uint64_t seed, uint64_t stream, uint64_t batch,
                                        float *restrict out)
{
    uint32_t words[4][LANES];
    philox(seed, stream, batch * LANES, LANES, words);
    for (int pair = 0; pair < 4; pair += 2) {
        for (int i = 0; i < LANES; i++) {
            const float radius = sqrtf(-2 * logarithm(uniform(words[pair][i])));
            const chirp_complex direction = chirp_turnf(uniform(words[pair + 1][i]));
            out[pair * LANES + i] = radius * direction.re;
            out[(pair + 1) * LANES + i] = radius * direction.im;
        }
    }
}

void chirp_gaussian_fill(uint64_t seed, uint64_t stream, int64_t first, size_t count, float *out)
{
    for (size_t done = 0; done < count;) {
        const uint64_t sample = (uint64_t)first + done;
        const size_t skip = sample % BATCH, take = CHIRP_MIN(BATCH - skip, count - done);
        float batch[BATCH];
        make_batch(seed, stream, sample / BATCH, batch);
        memcpy(out + done, batch + skip, take * sizeof *out);
        done += take;
    }
}

void chirp_uniform_fill(uint64_t seed, uint64_t stream, uint64_t item, size_t count, double *out)
{
    uint32_t words[4][LANES];
    philox(seed, stream, item * LANES, (int)count, words);
    for (size_t i = 0; i < count; i++)
        out[i] = ((double)((uint64_t)words[0][i] << 20 | words[1][i] >> 12) + 0.5) * 0x1p-52;
}
