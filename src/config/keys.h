/* The table of settings, which parsing, checking, help and the manual all walk. */
#ifndef CHIRP_CONFIG_KEYS_H
#define CHIRP_CONFIG_KEYS_H

#include "chirp/config.h"
#include "config/value.h"

#include <stddef.h>

typedef enum {
    CHIRP_KEY_NUMBER,  /* double */
    CHIRP_KEY_INTEGER, /* int */
    CHIRP_KEY_SEED,    /* uint64_t */
    CHIRP_KEY_TIME,    /* double, GPS seconds; 0 for none */
    CHIRP_KEY_CHOICE,  /* int, or an enum */
    CHIRP_KEY_TEXT,    /* const char * */
    CHIRP_KEY_PATH,    /* const char * */
    CHIRP_KEY_COMMAND  /* const char *, a JSON array of strings */
} chirp_key_type;

typedef struct {
    const char *name;
    int value;
} chirp_choice;

typedef struct {
    const char *name;     /* GROUP.KEY; the rows of a group stand together */
    const char *fallback; /* the default, as -s would give it */
    const char *help;
    chirp_key_type type;
    bool per_detector;   /* the field is a chirp_detector_texts, and the row is named for H1 */
    bool live;           /* a daemon takes a new value within one run */
    size_t offset, size; /* in chirp_config */
    double min, max;
    const chirp_choice *choices; /* ending in {0} */
} chirp_key;

extern const chirp_key chirp_keys[]; /* ending in {0} */

/* On failure the message suggests the nearest key. */
chirp_status chirp_key_find(const char *name, const chirp_key **out, chirp_error *err);

/* NULL unless the key is one for each detector. */
const chirp_detector_texts *chirp_key_detector_texts(const chirp_key *key,
                                                     const chirp_config *config);
/* NULL if the detector has no value of its own. */
const char *chirp_detector_text(const chirp_detector_texts *texts, const char *detector);

/* Whether the key is in these groups, and would be printed differently for the two. */
bool chirp_key_differs(const chirp_key *key, const char *groups, const chirp_config *a,
                       const chirp_config *b);

typedef struct {
    char text[256];
} chirp_key_values;

/* What a key takes, such as "2 to 500" or "direct, fast". */
chirp_key_values chirp_key_describe(const chirp_key *key);

#endif
