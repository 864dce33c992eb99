#include "config/value.h"

#include "core/hd.h"
#include "core/utc.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool read_number(const char *text, double *out)
{
    char *end;
    *out = strtod(text, &end);
    return end != text && *end == '\0' && isfinite(*out);
}

static bool read_integer(const char *text, int64_t *out)
{
    char *end;
    errno = 0;
    *out = strtoll(text, &end, 10);
    if (end != text && *end == '\0')
        return errno == 0;
    double number;
    if (!read_number(text, &number) || number != floor(number) || fabs(number) > 0x1p53)
        return false;
    *out = (int64_t)number;
    return true;
}

chirp_status chirp_value_number(const char *text, double min, double max, double *out,
                                chirp_error *err)
{
    double value;
    if (!read_number(text, &value) || value < min || value > max)
        return chirp_fail(err, CHIRP_ERR_CONFIG, "must be a number from %g to %g, not '%s'", min,
                          max, text);
    *out = value;
    return CHIRP_OK;
}

chirp_status chirp_value_integer(const char *text, int64_t min, int64_t max, int64_t *out,
                                 chirp_error *err)
{
    int64_t value;
    if (!read_integer(text, &value) || value < min || value > max)
        return chirp_fail(err, CHIRP_ERR_CONFIG,
                          "must be a whole number from %" PRId64 " to %" PRId64 ", not '%s'", min,
                          max, text);
    *out = value;
    return CHIRP_OK;
}

chirp_status chirp_value_time(const char *text, double *gps_s, chirp_error *err)
{
    double value = 0;
    if ((*text && !read_number(text, &value) && !chirp_utc_read(text, &value)) || value < 0 ||
        value > CHIRP_GPS_MAX_S)
        return chirp_fail(err, CHIRP_ERR_CONFIG,
                          "must be GPS seconds, or a date since 1980 such as 2017-08-17 12:41:04 "
                          "or 17 Aug 2017, not '%s'",
                          text);
    *gps_s = value;
    return CHIRP_OK;
}

chirp_number_text chirp_value_format(double value)
{
    chirp_number_text out;
    snprintf(out.text, sizeof out.text, "%.15g", value);
    if (strtod(out.text, NULL) != value)
        snprintf(out.text, sizeof out.text, "%.17g", value);
    return out;
}

/* Levenshtein distance between the starts of two words, ignoring case. */
static int edit_distance(const char *a, const char *b)
{
    enum { LONGEST = 64 };
    const int a_length = (int)strnlen(a, LONGEST), b_length = (int)strnlen(b, LONGEST);
    int row[LONGEST + 1];
    for (int j = 0; j <= LONGEST; j++)
        row[j] = j;
    for (int i = 0; i < a_length; i++) {
        int diagonal = row[0]++;
        for (int j = 0; j < b_length; j++) {
            const int replaced =
                diagonal + (tolower((unsigned char)a[i]) != tolower((unsigned char)b[j]));
            diagonal = row[j + 1];
            row[j + 1] = CHIRP_MIN(replaced, CHIRP_MIN(row[j], diagonal) + 1);
        }
    }
    return row[b_length];
}

static const char *after_group(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot ? dot + 1 : name;
}

void chirp_nearest_offer(chirp_nearest *nearest, const char *candidate)
{
    /* A key in the wrong group, or in none, is a small mistake. */
    const int whole = edit_distance(nearest->word, candidate);
    const int last = 2 + 2 * edit_distance(after_group(nearest->word), after_group(candidate));
    const int distance = 100 * CHIRP_MIN(whole, last) + whole;
    if (!nearest->best || distance < nearest->distance) {
        nearest->best = candidate;
        nearest->distance = distance;
    }
}
