/* What the cases of time_calls share. */
#ifndef TIME_CALLS_H
#define TIME_CALLS_H

#include <chirp/campaign.h>
#include <chirp/condition.h>
#include <chirp/config.h>

enum { START_S = 1400000000, RATE_HZ = 2048, RAW_RATE_HZ = 4096, F_LOW_HZ = 30 };

extern chirp_error err;
extern chirp_devices devices;
extern chirp_psd design; /* up to half of RAW_RATE_HZ */

/* Each ends the program on failure. */
void must(chirp_status status);
void *allocate(size_t count, size_t size);
FILE *create(const char *path);

typedef struct {
    double wall_s, cpu_s;
} clocks;

typedef struct {
    const char *name, *unit;
    double units;
    clocks start; /* of the calls that count */
    long calls;
    double first_s;
    bool done;
} stopwatch;

clocks clocks_now(void);
void stopwatch_lap(stopwatch *watch);

/* Runs the statement that follows once, and again for a while if it is quick. Prints a row. */
#define TIMED(label, count, what)                                                                  \
    for (stopwatch watch = {.name = (label),                                                       \
                           .unit = (what),                                                         \
                           .units = (double)(count),                                               \
                           .start = clocks_now()};                                                 \
         !watch.done; stopwatch_lap(&watch))

/* Random binaries with small spins. The caller frees them. */
chirp_template *make_templates(size_t count, double mass_min, double mass_max);
/* Two detectors of design noise. It holds nothing to free. */
chirp_simulation make_network(size_t duration_s);
chirp_place_options make_space(double mass_min, double mass_max, double spin_max);
/* One every 30 s from START_S. The caller frees them. */
chirp_injections make_injections(size_t count, double mass_min, double mass_max);

void time_config(size_t assignments);
void time_segments(size_t count);
void time_psd(size_t rows);
void time_bank(size_t count);
void time_strain(size_t duration_s);
void time_frames(size_t count);

void time_templates(size_t count);
void time_noise(size_t duration_s);
void time_injections(size_t count);
void time_injector(size_t count);

void time_conditioning(size_t duration_s);
void time_placement(size_t extent);
void time_fast_engine(size_t count);
void time_direct_engine(size_t count);
void time_search(size_t duration_s);

#endif
