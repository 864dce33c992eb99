/* Strain whose every sample tells its own time, for the tests of sources. */
#ifndef CHIRP_TESTS_RAMP_H
#define CHIRP_TESTS_RAMP_H

#include "core/hd.h"
#include "support/program.h"
#include "support/strain_files.h"

enum { RATE = 512, SECONDS = 400 };

/* Sample i of the test's time holds i + 1, once fill_ramp has run as the group's set-up. */
extern double ramp[SECONDS * RATE];
int fill_ramp(void **state);

test_path write_ramp(const char *name, const char *channel, int from_s, int to_s);
test_path write_without_strain(const char *name);

/* FOLDER/X-TEST-START-1.hdf5, for a second of the test's time. */
test_path frame_name(const char *folder, int second);

typedef struct {
    double end_s;
    chirp_skip_reason reason;
} stretch;

/* Reads the first detector from the test's start, and checks each stretch's reason, and the ramp
 * where it is valid. */
#define assert_stretches(source, ...)                                                              \
    do {                                                                                           \
        const stretch want_[] = {__VA_ARGS__};                                                     \
        check_stretches(source, want_, CHIRP_COUNT(want_));                                        \
    } while (0)
void check_stretches(chirp_source *source, const stretch *want, size_t count);

/* Fails unless the input is refused with a message that names it and holds `text`. */
void assert_not_opened(const char *input, bool follow, const char *text);
void assert_not_opened_with(const chirp_source_options *options, const char *input,
                            const char *text);

chirp_source *open_with(const chirp_source_options *options, const char *input);

#endif
