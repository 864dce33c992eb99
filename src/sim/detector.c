/* Where the detectors are, and how they respond to a wave from a point in the sky. */
#include "chirp/sim.h"
#include "core/hd.h"
#include "core/utc.h"
#include "waveform/constants.h"

#include <math.h>
#include <string.h>

#define EARTH_DIAMETER_M 12.77e6 /* at the equator, between mountain tops */

struct chirp_detector {
    const char *name;
    double vertex_m[3], x_arm[3],
        y_arm[3]; /* in the Earth-fixed frame; the arms are unit vectors */
};

/* The sites' surveyed positions, as LALSuite tabulates them. */
static const chirp_detector detectors[] = {
    {"H1",
     {-2161414.926, -3834695.179, 4600350.227},
     {-0.2238927188, 0.7998306291, 0.5569048530},
     {-0.9139781352, 0.0260938596, -0.4049235470}},
    {"L1",
     {-74276.045, -5496283.720, 3224257.017},
     {-0.9545741259, -0.1415807662, -0.2621891011},
     {0.2977414828, -0.4879103493, -0.8205446365}},
    {"V1",
     {4546374.099, 842989.698, 4378576.962},
     {-0.7004582146, 0.2084894902, 0.6825616618},
     {-0.0537925440, -0.9690818084, 0.2408045077}},
    {"K1",
     {-3777336.024, 3484898.411, 3765313.697},
     {-0.3759039910, -0.8361583393, 0.3994188544},
     {0.7164378822, 0.0111407703, 0.6975619286}},
};

static double dot(const double a[3], const double b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

const chirp_detector *chirp_detector_find(const char *name)
{
    for (size_t i = 0; i < CHIRP_COUNT(detectors); i++)
        if (strcmp(detectors[i].name, name) == 0)
            return &detectors[i];
    return NULL;
}

chirp_status chirp_detector_require(const char *name, const chirp_detector **out, chirp_error *err)
{
    *out = chirp_detector_find(name);
    if (!*out)
        return chirp_fail(err, CHIRP_ERR_CONFIG,
                          "cannot project signals on %s: only H1, L1, V1 and K1 have known sites",
                          name);
    return CHIRP_OK;
}

/* The IAU 1982 expression (Aoki et al. 1982), in seconds of sidereal time. */
double chirp_sidereal_time_rad(double gps_s)
{
    const double day_s = 86400, gps_origin_to_j2000_s = 7300.5 * day_s;
    const double utc_s = gps_s - chirp_leap_seconds(gps_s) - gps_origin_to_j2000_s;
    const double centuries = utc_s / (36525 * day_s);
    const double sidereal_s =
        67310.54841 + fmod(utc_s, day_s) +
        centuries * (8640184.812866 + centuries * (0.093104 - 6.2e-6 * centuries));
    const double turns = sidereal_s / day_s;
    return 2 * CHIRP_PI * (turns - floor(turns));
}

chirp_response chirp_detector_response(const chirp_detector *detector, double sidereal_time_rad,
                                       double ra_rad, double dec_rad, double polarization_rad)
{
    const double longitude = ra_rad - sidereal_time_rad;
    const double cos_l = cos(longitude), sin_l = sin(longitude);
    const double cos_d = cos(dec_rad), sin_d = sin(dec_rad);
    const double source[3] = {cos_d * cos_l, cos_d * sin_l, sin_d};
    const double west[3] = {sin_l, -cos_l, 0};
    const double north[3] = {-sin_d * cos_l, -sin_d * sin_l, cos_d};

    /* The patterns for wave axes that point west and north, then turned about the line of sight. */
    const double xw = dot(detector->x_arm, west), xn = dot(detector->x_arm, north);
    const double yw = dot(detector->y_arm, west), yn = dot(detector->y_arm, north);
    const double plus = (xw * xw - yw * yw - xn * xn + yn * yn) / 2, cross = xw * xn - yw * yn;
    const double cos_p = cos(2 * polarization_rad), sin_p = sin(2 * polarization_rad);
    return (chirp_response){.plus = plus * cos_p + cross * sin_p,
                            .cross = cross * cos_p - plus * sin_p,
                            .delay_s = -dot(detector->vertex_m, source) / CHIRP_LIGHT_M_PER_S};
}

double chirp_light_travel_s(const char *first, const char *second)
{
    const chirp_detector *a = chirp_detector_find(first), *b = chirp_detector_find(second);
    if (!a || !b)
        return EARTH_DIAMETER_M / CHIRP_LIGHT_M_PER_S;
    double baseline[3];
    for (int i = 0; i < 3; i++)
        baseline[i] = a->vertex_m[i] - b->vertex_m[i];
    return sqrt(dot(baseline, baseline)) / CHIRP_LIGHT_M_PER_S;
}
