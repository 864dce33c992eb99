/* Hides a chirp in white noise, and finds it with libchirp: on a GPU, or else on the CPU.
 *   find_chirp [auto | cpu | GPU number] */
#include <chirp/engine.h>
#include <chirp/sim.h>

#include <math.h>
#include <stdio.h>

enum { RATE_HZ = 4096, LENGTH = 1 << 20, MERGER = 200 * RATE_HZ, BINS = 2 * RATE_HZ + 1 };
static const double distance_mpc = 200, noise_per_hz = 1e-47;
static const chirp_template binary = {
    .mass1 = 1.4, .mass2 = 1.3, .f_lower_hz = 30, .model = CHIRP_MODEL_TAYLORT3};

/* Fills `whitened` with noise of unit variance and the signal. Gives the signal's SNR. */
static double make_strain(float *whitened)
{
    static double before_s[MERGER], strain[MERGER];
    for (int i = 0; i < MERGER; i++)
        before_s[i] = (double)(MERGER - i) / RATE_HZ;
    chirp_template_series(&binary, before_s, MERGER, strain);
    chirp_gaussian_fill(1, 0, 0, LENGTH, whitened);
    double power = 0;
    for (int i = 0; i < MERGER; i++) {
        const double signal = strain[i] / distance_mpc * sqrt(2 / (RATE_HZ * noise_per_hz));
        whitened[i] += (float)signal;
        power += signal * signal;
    }
    return sqrt(power);
}

/* The engine generates the template, normalises it, filters, and gives the peaks. */
static chirp_status filter(const char *device, const chirp_block *block, chirp_triggers *peaks,
                           chirp_error *err)
{
    chirp_engine_options options = {.kind = CHIRP_ENGINE_DIRECT,
                                    .sample_rate_hz = RATE_HZ,
                                    .f_low_hz = 30,
                                    .snr_threshold = 4,
                                    .cluster_window_s = 1};
    chirp_engine *engine;
    CHIRP_TRY(chirp_devices_parse(device, &options.devices, err));
    CHIRP_TRY(chirp_engine_create(&options, &binary, 1, &engine, err));
    printf("Filtering on %s\n", chirp_engine_worker_name(engine, 0));
    const chirp_status status = chirp_engine_filter(engine, block, peaks, err);
    chirp_engine_free(engine);
    return status;
}

int main(int argc, char **argv)
{
    static float whitened[LENGTH];
    const double snr = make_strain(whitened);
    static double flat[BINS];
    for (int k = 0; k < BINS; k++)
        flat[k] = noise_per_hz;
    const chirp_psd psd = {.df_hz = 0.25, .count = BINS, .values = flat};
    /* Peaks are sought from 64 s on, which leaves room for the template before them. */
    const chirp_block block = {
        .whitened = whitened, .length = LENGTH, .psd = &psd, .first = 64 * RATE_HZ, .end = LENGTH};

    chirp_triggers peaks = {0};
    chirp_error err;
    const chirp_status status = filter(argc > 1 ? argv[1] : "auto", &block, &peaks, &err);
    chirp_trigger best = {0};
    for (size_t i = 0; i < peaks.count; i++)
        if (peaks.items[i].snr > best.snr)
            best = peaks.items[i];
    chirp_triggers_free(&peaks);
    if (status != CHIRP_OK) {
        fprintf(stderr, "%s\n", err.message);
        return 1;
    }
    printf("Hidden: SNR %.2f at %.4f s, %.0f Mpc\n", snr, (double)MERGER / RATE_HZ, distance_mpc);
    printf("Found:  SNR %.2f at %.4f s, %.0f Mpc\n", best.snr, (double)best.sample / RATE_HZ,
           sqrtf(best.sigmasq) / best.snr);

    /* The noise moves the SNR by 1, rms, but does not change the template's norm. */
    const int right = fabs(best.snr - snr) < 3 && fabs((double)best.sample - MERGER) <= 2 &&
                      fabs(sqrtf(best.sigmasq) / distance_mpc / snr - 1) < 0.03;
    return right ? 0 : 1;
}
