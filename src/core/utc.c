#include "core/utc.h"

#include "core/hd.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>

enum { GPS_EPOCH_UNIX_S = 315964800 };

/* The GPS second of each leap, from 1981 to the end of 2016. */
static const int64_t leaps_s[] = {46828800,   78364801,   109900802, 173059203, 252028804,
                                  315187205,  346723206,  393984007, 425520008, 457056009,
                                  504489610,  551750411,  599184012, 820108813, 914803214,
                                  1025136015, 1119744016, 1167264017};

int chirp_leap_seconds(double gps_s)
{
    int count = 0;
    for (size_t i = 0; i < CHIRP_COUNT(leaps_s); i++)
        count += gps_s >= (double)leaps_s[i];
    return count;
}

chirp_utc chirp_utc_text(chirp_gps time)
{
    const int64_t gps_s = chirp_floor_div(time, CHIRP_SECOND);
    const int leaps = chirp_leap_seconds((double)gps_s);
    const time_t unix_s = gps_s - leaps + GPS_EPOCH_UNIX_S;
    struct tm date = {0};
    gmtime_r(&unix_s, &date);
    date.tm_sec += leaps - chirp_leap_seconds((double)gps_s - 1);
    chirp_utc out = {""};
    strftime(out.text, sizeof out.text, "%Y-%m-%d %H:%M:%S", &date);
    return out;
}

static int64_t gps_of_minute(time_t unix_s)
{
    int64_t gps_s = unix_s - GPS_EPOCH_UNIX_S;
    for (size_t i = 0; i < CHIRP_COUNT(leaps_s); i++)
        gps_s += gps_s >= leaps_s[i];
    return gps_s;
}

/* Each reader gives what follows its part, or NULL if the text is not that. */

static const char *read_day(const char *text, struct tm *date)
{
    static const char *const forms[] = {"%Y-%m-%d", "%Y/%m/%d",  "%d %b %Y",
                                        "%d-%b-%Y", "%b %d, %Y", "%b %d %Y"};
    for (size_t i = 0; i < CHIRP_COUNT(forms); i++) {
        const char *rest = strptime(text, forms[i], date);
        if (rest && date->tm_year >= 80 && !isdigit((unsigned char)*rest))
            return rest + strspn(rest, " ,Tt_");
    }
    return NULL;
}

static const char *read_clock(const char *text, struct tm *date, double *seconds)
{
    if (!isdigit((unsigned char)*text))
        return text;
    const char *rest = strptime(text, "%H:%M", date);
    if (!rest || rest[0] != ':' || !isdigit((unsigned char)rest[1]))
        return rest;
    char *end;
    *seconds = strtod(rest + 1, &end);
    return end;
}

static const char *read_zone(const char *text, long *offset_s)
{
    text += strspn(text, " ");
    if (strncasecmp(text, "UTC", 3) == 0 || strncasecmp(text, "GMT", 3) == 0)
        text += 3;
    else if (toupper((unsigned char)*text) == 'Z')
        return text + 1;
    if (*text != '+' && *text != '-')
        return text;
    struct tm zone = {0};
    text = strptime(text, "%z", &zone);
    *offset_s = zone.tm_gmtoff;
    return text;
}

bool chirp_utc_read(const char *text, double *gps_s)
{
    struct tm date = {0};
    double seconds = 0;
    long offset_s = 0;
    const char *rest = read_day(text, &date);
    rest = rest ? read_clock(rest, &date, &seconds) : NULL;
    rest = rest ? read_zone(rest, &offset_s) : NULL;
    if (!rest || rest[strspn(rest, " ")])
        return false;
    const int day = date.tm_mday;
    const time_t minute_s = timegm(&date) - offset_s; /* which moves 30 February into March */
    *gps_s = (double)gps_of_minute(minute_s) + seconds;
    return date.tm_mday == day && *gps_s < (double)gps_of_minute(minute_s + 60);
}
