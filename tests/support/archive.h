/* An archive of several chunks that is quick to search: short stretches across their edges. */
#ifndef CHIRP_TESTS_ARCHIVE_H
#define CHIRP_TESTS_ARCHIVE_H

#include "support/results.h"

#include <stdbool.h>

enum { TEST_EDGES = 4, TEST_EDGE_REACH_S = 48 };

typedef struct {
    test_path settings, strain;
    test_path whole; /* the results of one unbroken search */
} test_archive;

/* Edge i, from 0. */
double test_edge_s(int edge);

/* H1 and L1, with noise triggers all along and these signals: one whose triggers lie on both sides
 * of edge 0, one 0.06 s before edge 1, two 7 s apart across edge 2, and one 20 s after edge 3. */
test_archive test_archive_make(void);

/* Adds one stretch of strain to a folder. */
void test_archive_stretch(const char *folder, int edge, int reach_s, const char *option);

/* Leaves a finished folder as if its run had been killed at the last moment. */
void test_unfinish(const char *folder);

/* The number of paths that match a pattern within a folder. */
size_t test_count_files(const char *folder, const char *pattern);

/* A digest of the names, sizes and times of everything in a folder. */
uint64_t test_folder_state(const char *folder);

/* Fails unless both have the same candidates, triggers, follow-up, accounts and significance. */
void assert_same_results(const char *folder, const char *other);

#endif
