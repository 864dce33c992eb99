#include "core/units.h"

#include "core/hd.h"

#include <string.h>
#include <strings.h>

typedef struct {
    const char *name, *instead;
} known_unit;

static const known_unit units[] = {
    {"rad", NULL},    {"radians", NULL},     {"deg", "radians"},     {"degree", "radians"},
    {"°", "radians"}, {"Mpc", NULL},         {"degrees", "radians"}, {"Gpc", "Mpc"},
    {"kpc", "Mpc"},   {"pc", "Mpc"},         {"Hz", NULL},           {"kHz", "Hz"},
    {"mHz", "Hz"},    {"s", NULL},           {"sec", NULL},          {"ms", "seconds"},
    {"Msun", NULL},   {"kg", "solar masses"}};

static const known_unit *look_up(const char *text)
{
    text += strspn(text, "([_ ");
    const size_t length = strcspn(text, ")] ");
    for (size_t i = 0; i < CHIRP_COUNT(units); i++)
        if (strlen(units[i].name) == length && strncasecmp(text, units[i].name, length) == 0)
            return &units[i];
    return NULL;
}

const char *chirp_unit_start(const char *name)
{
    const char *bracket = name + strcspn(name, "(["), *suffix = strrchr(name, '_');
    return !*bracket && suffix && look_up(suffix) ? suffix : bracket;
}

const char *chirp_unit_instead(const char *unit)
{
    const known_unit *found = look_up(unit);
    return found ? found->instead : NULL;
}
