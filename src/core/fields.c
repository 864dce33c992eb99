#include "core/fields.h"

#include "core/units.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static bool is_padding(char c, char separator)
{
    return c == ' ' || (c == '\t' && separator != '\t');
}

static char *skip_padding(char *text, char separator)
{
    while (is_padding(*text, separator))
        text++;
    return text;
}

/* The separator, comment or terminator that ends the field in which `text` lies. */
static char *field_end(char *text, char separator)
{
    if (separator != ' ')
        return text + strcspn(text, (char[]){separator, '#', '\0'});
    char *end = text + strcspn(text, " \t#");
    const char *next = skip_padding(end, separator);
    char *closing = *next == '(' || *next == '[' ? strpbrk(next, ")]") : NULL;
    return closing ? closing + strcspn(closing, " \t#") : end;
}

void chirp_fields_split(char *line, char separator, chirp_fields *out)
{
    out->count = out->filled = 0;
    for (bool more = true; more;) {
        char *start = skip_padding(line, separator);
        if (separator == ' ' && (*start == '\0' || *start == '#'))
            return;
        char *quote = *start == '"' || *start == '\'' ? strchr(start + 1, *start) : NULL;
        char *end = field_end(quote ? quote : start, separator);
        more = *end != '\0' && *end != '#';
        line = end + 1;

        while (end > start && is_padding(end[-1], separator))
            end--;
        if (quote && quote + 1 == end)
            start++, end--;
        *end = '\0';
        if (out->count < CHIRP_FIELDS_MAX)
            out->items[out->count] = start;
        out->count++;
        if (end > start)
            out->filled = out->count;
    }
}

bool chirp_field_number(const char *field, char separator, double *out)
{
    static const char minus[] = "\u2212"; /* as pasted from a paper */
    const size_t sign = strncmp(field, minus, strlen(minus)) == 0 ? strlen(minus) : 0;
    field += sign;
    char pointed[64];
    const char *comma = separator == ';' ? strchr(field, ',') : NULL;
    if (comma && memccpy(pointed, field, '\0', sizeof pointed)) {
        pointed[comma - field] = '.';
        field = pointed;
    }
    char *end;
    *out = sign ? -strtod(field, &end) : strtod(field, &end);
    return end > field && *end == '\0' && !(sign && *field == '-');
}

bool chirp_field_is_large(const char *field)
{
    enum { LEAST_DIGITS = 9 };
    int digits = 0;
    for (; *field; field++) {
        if (isdigit((unsigned char)*field))
            digits++;
        else if (!strchr(".,' \u00a0\u202f", *field))
            return false;
    }
    return digits >= LEAST_DIGITS;
}

/* `wanted` ends at a bar, and `name` at `end`. */
static bool name_matches(const char *name, const char *end, const char *wanted)
{
    for (;; name++, wanted++) {
        while (name < end && !isalnum((unsigned char)*name))
            name++;
        while (*wanted && !isalnum((unsigned char)*wanted) && *wanted != '|')
            wanted++;
        if (name == end || !isalnum((unsigned char)*wanted))
            return name == end && !isalnum((unsigned char)*wanted);
        if (tolower((unsigned char)*name) != tolower((unsigned char)*wanted))
            return false;
    }
}

int chirp_fields_find(char *const *fields, int count, const char *names)
{
    for (const char *wanted = names; wanted; wanted = strchr(wanted, '|')) {
        wanted += *wanted == '|';
        for (int i = 0; i < count; i++)
            if (name_matches(fields[i], chirp_unit_start(fields[i]), wanted) ||
                name_matches(fields[i], strchr(fields[i], '\0'), wanted))
                return i;
    }
    return -1;
}
