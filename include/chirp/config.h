/* The settings, as files and the command line give them. docs/settings.md lists the keys. */
#ifndef CHIRP_CONFIG_H
#define CHIRP_CONFIG_H

#include "chirp/bank.h"
#include "chirp/candidate.h"
#include "chirp/engine.h"
#include "chirp/error.h"
#include "chirp/place.h"
#include "chirp/quality.h"
#include "chirp/search.h"
#include "chirp/sim.h"
#include "chirp/source.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { CHIRP_CONFIG_FROM_BANK = -1, CHIRP_CONFIG_MAX_KEYS = 256, CHIRP_DAY_S = 86400 };

#define CHIRP_DEFAULT_LISTEN "127.0.0.1:8642"

/* The values of a key that names a detector, such as psd.H1. */
typedef struct {
    int count;
    struct {
        char detector[3];
        const char *text;
    } items[CHIRP_MAX_DETECTORS];
} chirp_detector_texts;

/* A new key is a field here, or in a layer's options held here, and a row in src/config/keys.c.
 * Text that is empty is NULL, and paths are absolute. */
typedef struct {
    int model, order; /* or CHIRP_CONFIG_FROM_BANK */

    const char *bank_file;
    chirp_place_options place; /* incomplete: use chirp_config_place_options */
    int verify_signals;
    int verify_model, verify_order; /* or CHIRP_CONFIG_FROM_BANK */

    chirp_engine_options engine; /* all but `devices`: give `device` to chirp_devices_parse */
    const char *device;

    chirp_detector_texts channels, state_channels, state_masks;

    const char *psd_file, *asd_file;
    chirp_detector_texts psd_files, asd_files;
    double drift_window_s;
    double gate_threshold;
    const char *gate_file, *veto_file, *segments_file;
    chirp_detector_texts gate_files, veto_files, segments_files;
    const char *injections_file;

    int simulate_start_s, simulate_duration_s;
    const char *simulate_detectors;
    uint64_t simulate_seed;
    double simulate_glitch_rate_hz;

    double coinc_cluster_window_s, coinc_pad_s;
    chirp_statistic statistic;
    double followup_far_hz, coinc_far_hz;
    double trigger_threshold, retention_days;
    double search_from_s, search_to_s; /* GPS; 0 for none */
    int search_stride_s, serve_stride_s;
    double serve_timeout_s, serve_lookahead_s;
    const char *early_frequencies; /* use chirp_config_early_cuts */

    const char *listen;
    double stall_timeout_s;
    const char *alert_command; /* a JSON array of strings */
    double alert_far_hz, alert_snr, alert_timeout_s;
    int alert_retries;

    bool is_set[CHIRP_CONFIG_MAX_KEYS]; /* for each row of the table */
    struct chirp_config_text *texts;    /* holds the text of the fields above */
} chirp_config;

/* Sets every default. The caller frees the settings, even on failure. */
chirp_status chirp_config_init(chirp_config *config, chirp_error *err);
void chirp_config_free(chirp_config *config);

/* Each changes only the keys that it is given: those of a libconfig file, "KEY=VALUE", or one. */
chirp_status chirp_config_read(chirp_config *config, const char *path, chirp_error *err);
chirp_status chirp_config_assign(chirp_config *config, const char *assignment, chirp_error *err);
chirp_status chirp_config_set(chirp_config *config, const char *name, const char *value,
                              chirp_error *err);

/* The same for the keys that have been set in `changes`, which must outlive the settings. */
chirp_status chirp_config_overlay(chirp_config *config, const chirp_config *changes,
                                  chirp_error *err);

/* Whether one of those has named the key, even if only to give it its default. */
bool chirp_config_is_set(const chirp_config *config, const char *name);

/* Refuses settings that contradict each other. Call it after the last change. */
chirp_status chirp_config_check(const chirp_config *config, chirp_error *err);

chirp_bank_override chirp_config_bank_override(const chirp_config *config);
chirp_place_options chirp_config_place_options(const chirp_config *config);

chirp_status chirp_config_early_cuts(const chirp_config *config, chirp_early_cuts *out,
                                     chirp_error *err);

/* For a list of files. They refer to the settings' text. */
chirp_source_options chirp_config_source_options(const chirp_config *config);

/* A detector's own PSD or ASD file, else that of all detectors, else NULL. With `detector` NULL,
 * that of all detectors. */
const char *chirp_config_spectrum_file(const chirp_config *config, const char *detector,
                                       bool *is_asd);

/* Reads that file up to f_high_hz. With no file, succeeds with *out all zeros. The caller frees it.
 */
chirp_status chirp_config_psd(const chirp_config *config, const char *detector, double f_high_hz,
                              chirp_psd *out, chirp_error *err);

/* The same, but with no file it gives Advanced LIGO's design curve. */
chirp_status chirp_config_psd_or_design(const chirp_config *config, const char *detector,
                                        double f_high_hz, chirp_psd *out, chirp_error *err);

/* Reads a detector's lists: the gates and vetoes of all detectors and its own, and its own
 * segments, else those of all. The caller frees *out, even on failure. */
chirp_status chirp_config_quality(const chirp_config *config, const char *detector,
                                  chirp_quality *out, chirp_error *err);

/* The model, order and low cut-off of a signal that names none of its own. */
chirp_template chirp_config_signal_defaults(const chirp_config *config);
/* Reads injections.file. With no file, succeeds with *out empty. The caller frees it. */
chirp_status chirp_config_injections(const chirp_config *config, chirp_injections *out,
                                     chirp_error *err);

/* The noise of simulate.*, with the spectra of psd.* and asd.*, or else the design curve. The
 * caller frees *out, even on failure. */
chirp_status chirp_config_simulation(const chirp_config *config, int sample_rate_hz,
                                     chirp_simulation *out, chirp_error *err);

/* Every setting, explained, as a file that reads back the same. */
void chirp_config_print(const chirp_config *config, FILE *to);

/* A line KEY=VALUE for each key of these groups that results depend on, but for the names of files.
 * With `online`, also leaves out those that a daemon may change as it runs. */
void chirp_config_print_fixed(const chirp_config *config, const char *groups, bool online,
                              FILE *to);

/* The keys of some groups, such as "bank psd", or of all if `groups` is NULL, with their values. */
void chirp_config_print_help(const chirp_config *config, const char *groups, FILE *to);
/* The table in docs/settings.md. */
void chirp_config_print_markdown(FILE *to);

#ifdef __cplusplus
}
#endif
#endif
