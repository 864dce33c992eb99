/* Folders in which one-second frames of H1 and L1 land, and a daemon that follows them. */
#ifndef CHIRP_TESTS_SITE_H
#define CHIRP_TESTS_SITE_H

#include "support/results.h"
#include "support/waiting.h"

#include "core/file.h"

enum { SITE_START_S = 1400000000 }; /* seconds below are counted from here */

typedef struct {
    test_path root, store;  /* the second holds the frames, as `chirpd simulate` wrote them */
    chirp_path out, h1, l1; /* the last two as operands */
} test_site;

/* Writes frames to a store; the arguments are added to those of `chirpd simulate`. */
#define SITE_SIMULATE(store, ...)                                                                  \
    test_run_ok("simulate", "--sample-rate=2048", "--frame-length=1", "-o", (store).text,          \
                __VA_ARGS__)

#define SITE_SERVE(s, ...)                                                                         \
    test_start("serve", "-o", (s).out.text, (s).h1.text, (s).l1.text, __VA_ARGS__)

test_site site_make(const char *name, test_path store);

/* A frame in the store, and where it lands. */
chirp_path site_stored(const test_site *s, const char *detector, int second);
chirp_path site_landed(const test_site *s, const char *detector, int second);
chirp_path site_output(const test_site *s, const char *name);

/* With `detector` NULL, these are for both. */
void site_land(const test_site *s, const char *detector, int from_s, int to_s);
void site_delete(const test_site *s, const char *detector, int from_s, int to_s);

/* The GPS time up to which summary.json has H1 analysed: 0 if none, and -1 with no such file. */
double site_analysed_gps(const test_site *s);
#define site_await(s, second) assert_eventually(site_analysed_gps(s) >= SITE_START_S + (second))
#define site_await_start(s) assert_eventually(site_analysed_gps(s) >= 0)

/* The last of the lines near a time. It fails unless they are of one event, none is written twice,
 * and the last is the best and on time. */
json_t *site_final_word(const test_site *s, double second);

/* The seconds skipped for `reason`, or analysed if that is NULL. It fails unless every moment up to
 * end_s is accounted for once. */
double site_accounted_s(const test_site *s, const char *detector, int end_s, const char *reason);

#endif
