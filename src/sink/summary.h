/* summary.json. */
#ifndef CHIRP_SINK_SUMMARY_H
#define CHIRP_SINK_SUMMARY_H

#include "sink/ledger.h"

#include <inttypes.h>

#include <jansson.h>

/* The reasons for skipping input that was never this run's to search. */
#define CHIRP_OUT_OF_RANGE "outside the range asked for"
#define CHIRP_OTHER_SHARD "in another shard"

/* The false-alarm rates under which candidates are counted: two a decade, from that reported. */
enum { CHIRP_FAR_LEVELS = 25 };
double chirp_far_level_hz(int level);

typedef struct {
    double foreground_s, background_s;
    const size_t *observed; /* coincident candidates under each level; or NULL */
} chirp_significance;

typedef struct {
    const char *state; /* "running", "done", "stopped" or "failed" */
    const char *engine;
    const char *devices[CHIRP_MAX_DEVICES];
    int device_count;
    size_t templates;
    double wall_s;
    chirp_significance significance;
    int detector_count;
    const char *const *detectors;
    const chirp_ledger *ledgers; /* one for each detector */
    int64_t history_count;       /* of the files that hold what the daemon has moved out of them */
} chirp_summary;

/* A new array of their names, or NULL if memory runs out. */
json_t *chirp_summary_devices(const chirp_summary *summary);

/* Formats the folder history/ and a number from 1. */
#define CHIRP_HISTORY_PATH "%s/summary-%06" PRId64 ".json"

/* Replaces the file, whole or not at all. */
chirp_status chirp_summary_write(const chirp_summary *summary, const char *path, chirp_error *err);

#endif
