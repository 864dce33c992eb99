#include "config/keys.h"

#include "source/names.h"

#include <ctype.h>
#include <string.h>

/* A row whose type does not suit its field does not compile. */
#define FIELD(kind, c_type, field)                                                                 \
    .type = (kind), .size = sizeof(c_type),                                                        \
    .offset = _Generic(((chirp_config *)0)->field, c_type /* NOLINT(bugprone-macro-parentheses) */ \
                       : offsetof(chirp_config, field))
#define NUMBER(field, low, high) FIELD(CHIRP_KEY_NUMBER, double, field), .min = (low), .max = (high)
#define INTEGER(field, low, high) FIELD(CHIRP_KEY_INTEGER, int, field), .min = (low), .max = (high)
#define SEED(field) FIELD(CHIRP_KEY_SEED, uint64_t, field)
#define TIME(field) FIELD(CHIRP_KEY_TIME, double, field)
#define CHOICE(c_type, field, list) FIELD(CHIRP_KEY_CHOICE, c_type, field), .choices = (list)
#define TEXT(field) FIELD(CHIRP_KEY_TEXT, const char *, field)
#define PATH(field) FIELD(CHIRP_KEY_PATH, const char *, field)
#define COMMAND(field) FIELD(CHIRP_KEY_COMMAND, const char *, field)
#define PER_DETECTOR(kind, field) FIELD(kind, chirp_detector_texts, field), .per_detector = true
#define DETECTOR_PATHS(field) PER_DETECTOR(CHIRP_KEY_PATH, field)

static const chirp_choice models[] = {
    {"bank", CHIRP_CONFIG_FROM_BANK},       {"auto", CHIRP_MODEL_AUTO},
    {"taylorf2", CHIRP_MODEL_TAYLORF2},     {"taylort3", CHIRP_MODEL_TAYLORT3},
    {"imrphenomd", CHIRP_MODEL_IMRPHENOMD}, {0}};
static const chirp_choice orders[] = {
    {"bank", CHIRP_CONFIG_FROM_BANK}, {"2", CHIRP_ORDER_2PN}, {"3.5", CHIRP_ORDER_35PN}, {0}};
static const chirp_choice engines[] = {
    {"fast", CHIRP_ENGINE_FAST}, {"direct", CHIRP_ENGINE_DIRECT}, {0}};
static const chirp_choice statistics[] = {
    {"likelihood", CHIRP_STATISTIC_LIKELIHOOD}, {"quadrature", CHIRP_STATISTIC_QUADRATURE}, {0}};
static const chirp_choice rates[] = {
    {"512", 512}, {"1024", 1024}, {"2048", 2048}, {"4096", 4096}, {"8192", 8192}, {"16384", 16384},
    {0}};

const chirp_key chirp_keys[] = {
    {"waveform.model", "bank",
     "Waveform model. bank is the bank's own, else auto, which is TaylorF2 below 4 Msun in total "
     "and IMRPhenomD above",
     CHOICE(int, model, models)},
    {"waveform.order", "bank",
     "Post-Newtonian order of a Taylor phase. bank is the bank's own, else 3.5. TaylorT3 is 2PN",
     CHOICE(int, order, orders)},

    {"bank.file", "", "Template bank: PyCBC HDF5, LIGO_LW XML or text. With none, one is placed",
     PATH(bank_file)},
    {"bank.mass_min", "1", "Least mass of each body in a new bank, Msun",
     NUMBER(place.mass_min, 0.1, 1000)},
    {"bank.mass_max", "100", "Greatest mass of each body, Msun", NUMBER(place.mass_max, 0.1, 1000)},
    {"bank.spin_max", "0", "Greatest aligned spin, either way", NUMBER(place.spin_max, 0, 1)},
    {"bank.ns_mass_max", "2", "A body lighter than this is a neutron star, Msun",
     NUMBER(place.ns_mass_max, 0, 1000)},
    {"bank.ns_spin_max", "0.05", "Greatest spin of a neutron star, if less than bank.spin_max",
     NUMBER(place.ns_spin_max, 0, 1)},
    {"bank.min_match", "0.97", "Match that a signal should have with its nearest template",
     NUMBER(place.min_match, 0.5, 0.999)},
    {"bank.seed", "1", "Seed for placing and verifying a bank", SEED(place.seed)},

    {"verify.signals", "2000", "Random signals that verifying a bank tries",
     INTEGER(verify_signals, 1, 1e7)},
    {"verify.model", "bank", "Waveform model of those signals. bank is that of the templates",
     CHOICE(int, verify_model, models)},
    {"verify.order", "bank",
     "Their Taylor order. bank is that of the templates, or the highest that verify.model has",
     CHOICE(int, verify_order, orders)},

    {"filter.engine", "fast",
     "Matched filter. fast leaves to direct the templates it does not suit",
     CHOICE(chirp_engine_kind, engine.kind, engines)},
    {"filter.device", "auto", "auto (every GPU, else the CPU), cpu, or a list of GPUs such as 0,1",
     TEXT(device)},
    {"filter.f_low", "24", "Lowest frequency filtered, Hz", NUMBER(engine.f_low_hz, 2, 500)},
    {"filter.sample_rate", "2048", "Rate at which strain is filtered, Hz",
     CHOICE(int, engine.sample_rate_hz, rates)},
    {"filter.snr_threshold", "4.5", "Least SNR of a trigger",
     NUMBER(engine.snr_threshold, 3, 1000)},
    {"filter.chisq_bins", "16", "Bins of the power chi-squared: 2 or more, or 0 for no test",
     INTEGER(engine.chisq_bins, 0, CHIRP_MAX_CHISQ_BINS)},
    {"filter.cluster_window", "1", "A trigger is its template's loudest this far either side, s",
     NUMBER(engine.cluster_window_s, 0.125, 64)},

    {"channel.H1", "",
     "Strain channel of H1, L1 and so on. With none, the one that is named as strain",
     PER_DETECTOR(CHIRP_KEY_TEXT, channels)},
    {"state_channel.H1", "",
     "Its state vector, or none to ignore it. If empty, the usual one, in a file that has one",
     PER_DETECTOR(CHIRP_KEY_TEXT, state_channels)},
    {"state_mask.H1", "",
     "State bits that must all be set for strain to be searched. If empty, 3, or 1027 for Virgo's",
     PER_DETECTOR(CHIRP_KEY_INTEGER, state_masks), .min = 1, .max = UINT32_MAX},

    {"psd.file", "",
     "Noise PSD of every detector: columns of Hz and 1/Hz. With none, it is estimated",
     PATH(psd_file)},
    {"psd.H1", "", "The same for one detector: H1, L1, V1 and so on", DETECTOR_PATHS(psd_files)},
    {"psd.drift_window", "16",
     "Time over which drift from an estimated PSD is measured, s; 0 for no correction",
     NUMBER(drift_window_s, 0, 256)},

    {"asd.file", "", "In place of psd.file: columns of Hz and 1/sqrt(Hz)", PATH(asd_file)},
    {"asd.H1", "", "The same for one detector", DETECTOR_PATHS(asd_files)},

    {"gate.threshold", "50", "Whitened strain beyond this many standard deviations is gated",
     NUMBER(gate_threshold, 5, 1e30)},
    {"gate.file", "",
     "Further gates in every detector: columns of GPS time, half-width and taper, s",
     PATH(gate_file), .live = true},
    {"gate.H1", "", "More of them for one detector", DETECTOR_PATHS(gate_files), .live = true},

    {"veto.file", "", "Time not to search in any detector: columns of GPS start and end",
     PATH(veto_file), .live = true},
    {"veto.H1", "", "More of it for one detector", DETECTOR_PATHS(veto_files), .live = true},

    {"segments.file", "",
     "The only time to search: columns of GPS start and end. With none, all of it",
     PATH(segments_file), .live = true},
    {"segments.H1", "", "In its place for one detector", DETECTOR_PATHS(segments_files),
     .live = true},

    {"injections.file", "", "Signals to add to the strain: a text table or PyCBC HDF5",
     PATH(injections_file)},

    {"simulate.duration", "0", "Simulated noise to search in place of files, s; 0 for none",
     INTEGER(simulate_duration_s, 0, 1e8)},
    {"simulate.start", "1400000000", "GPS time of its first sample, s",
     INTEGER(simulate_start_s, 0, 2e9)},
    {"simulate.detectors", "H1,L1", "Its detectors", TEXT(simulate_detectors)},
    {"simulate.seed", "1", "Its seed", SEED(simulate_seed)},
    {"simulate.glitch_rate", "0", "Its glitches in each detector, per second",
     NUMBER(simulate_glitch_rate_hz, 0, 1)},

    {"coinc.cluster_window", "10", "An event is the best coincidence this far either side, s",
     NUMBER(coinc_cluster_window_s, 0.1, 1000)},
    {"coinc.pad", "0.005", "Added to the light travel time between detectors, s",
     NUMBER(coinc_pad_s, 0, 0.05)},
    {"coinc.statistic", "likelihood",
     "Rank of an event. quadrature is the plain sum of reweighted SNRs, which sees less far",
     CHOICE(chirp_statistic, statistic, statistics)},

    {"output.trigger_threshold", "5.5",
     "Least reweighted SNR written to triggers/; 0 for all. Coincidence always uses all",
     NUMBER(trigger_threshold, 0, 1000), .live = true},
    {"output.retention", "0", "The daemon deletes trigger files this many days old; 0 for never",
     NUMBER(retention_days, 0, 36500), .live = true},
    {"output.followup_far", "0.01",
     "Candidates whose false-alarm rate may be under this are followed up, Hz; 0 for none",
     NUMBER(followup_far_hz, 0, CHIRP_REPORTED_FAR_HZ), .live = true},
    {"output.coinc_far", "0.0003",
     "Of those, the ones whose rate may be under this get a coinc.xml, Hz; 0 for none",
     NUMBER(coinc_far_hz, 0, CHIRP_REPORTED_FAR_HZ), .live = true},

    {"search.from", "", "Search only from this time on: GPS seconds, or UTC as in 2017-08-17 12:41",
     TIME(search_from_s)},
    {"search.to", "", "Search only up to this time", TIME(search_to_s)},
    {"search.stride", "0", "Strain that a search filters at a time, s; 0 to suit the bank",
     INTEGER(search_stride_s, 0, 65536)},

    {"serve.stride", "1", "Strain that the daemon filters at a time, s",
     INTEGER(serve_stride_s, 1, 256)},
    {"serve.lookahead", "0.875",
     "Strain past a merger that the daemon waits for, s. Less is quicker, and less exact",
     NUMBER(serve_lookahead_s, 0.5, 4)},
    {"serve.timeout", "10", "How long the daemon waits for a detector that lags the others, s",
     NUMBER(serve_timeout_s, 0, 86400), .live = true},

    {"early_warning.frequencies", "",
     "The daemon also searches with templates that end at these, as in 38,49, Hz; empty for none",
     TEXT(early_frequencies)},

    {"service.listen", CHIRP_DEFAULT_LISTEN,
     "HOST:PORT of the daemon's status page and metrics; port 0 for any free one, \"\" for none",
     TEXT(listen), .live = true},
    {"service.stall_timeout", "60",
     "The daemon is unhealthy once it has been stuck, or without strain, for this long, s",
     NUMBER(stall_timeout_s, 0.1, 86400), .live = true},

    {"alert.command", "",
     "Program and arguments that the daemon runs for an alert, as in [\"notify\", \"--urgent\"]",
     COMMAND(alert_command), .live = true},
    {"alert.far", "3.9e-7",
     "An alert is a candidate whose false-alarm rate, or limit on it, is under this, Hz",
     NUMBER(alert_far_hz, 0, CHIRP_REPORTED_FAR_HZ), .live = true},
    {"alert.snr", "0", "So is one of this network SNR or more, whatever its rate; 0 for none",
     NUMBER(alert_snr, 0, 1000), .live = true},
    {"alert.timeout", "30", "How long the command may run, s", NUMBER(alert_timeout_s, 0.1, 3600),
     .live = true},
    {"alert.retries", "8", "Further tries after it fails, 1, 2, 4 and at most 60 s apart",
     INTEGER(alert_retries, 0, 100000), .live = true},

    {0},
};

static int matches(const chirp_key *key, const char *name)
{
    if (!key->per_detector)
        return strcmp(key->name, name) == 0;
    const size_t group = strlen(key->name) - 2;
    return strlen(name) == group + 2 && strncmp(key->name, name, group) == 0 &&
           isupper((unsigned char)name[group]) && isdigit((unsigned char)name[group + 1]);
}

/* The table's row for each detector is named for H1, which may not be the one that was meant. */
static chirp_key_values suggest(const char *typed)
{
    chirp_nearest nearest = {.word = typed};
    for (const chirp_key *key = chirp_keys; key->name; key++)
        chirp_nearest_offer(&nearest, key->name);
    chirp_key_values out;
    snprintf(out.text, sizeof out.text, "%s", nearest.best);
    const char *dot = strrchr(typed, '.');
    const chirp_ifo meant = chirp_ifo_parse(dot ? dot + 1 : "");
    char *detector = strstr(out.text, ".H1");
    if (detector && meant.text[0])
        memcpy(detector + 1, meant.text, sizeof meant.text);
    return out;
}

chirp_status chirp_key_find(const char *name, const chirp_key **out, chirp_error *err)
{
    for (*out = chirp_keys; (*out)->name; ++*out)
        if (matches(*out, name))
            return CHIRP_OK;
    return chirp_fail(err, CHIRP_ERR_CONFIG, "unknown setting '%s'; did you mean '%s'?", name,
                      suggest(name).text);
}

chirp_key_values chirp_key_describe(const chirp_key *key)
{
    chirp_key_values out = {""};
    if (key->type == CHIRP_KEY_NUMBER || key->type == CHIRP_KEY_INTEGER)
        snprintf(out.text, sizeof out.text, "%.10g to %.10g", key->min, key->max);
    for (const chirp_choice *choice = key->choices; choice && choice->name; choice++) {
        const size_t used = strlen(out.text);
        snprintf(out.text + used, sizeof out.text - used, "%s%s", used ? ", " : "", choice->name);
    }
    return out;
}
