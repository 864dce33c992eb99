#include "source/names.h"

#include "core/file.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

chirp_ifo chirp_ifo_parse(const char *text)
{
    if (!isalpha((unsigned char)text[0]) || !isdigit((unsigned char)text[1]) ||
        (text[2] != ':' && text[2] != '\0'))
        return (chirp_ifo){""};
    return (chirp_ifo){{(char)toupper((unsigned char)text[0]), text[1], '\0'}};
}

bool chirp_ifo_equal(chirp_ifo a, chirp_ifo b)
{
    return strcmp(a.text, b.text) == 0;
}

chirp_input chirp_input_parse(const char *text)
{
    const chirp_ifo ifo = chirp_ifo_parse(text);
    if (ifo.text[0] && text[2] == ':')
        return (chirp_input){ifo, text + 3};
    return (chirp_input){{""}, text};
}

chirp_file_format chirp_name_format(const char *name)
{
    const char *dot = strrchr(name, '.');
    if (dot && (!strcasecmp(dot, ".hdf5") || !strcasecmp(dot, ".h5") || !strcasecmp(dot, ".hdf")))
        return CHIRP_FILE_HDF5;
    return dot && !strcasecmp(dot, ".gwf") ? CHIRP_FILE_GWF : CHIRP_FILE_OTHER;
}

bool chirp_name_is_candidate(const char *name)
{
    return name[0] != '.' && chirp_name_format(name) != CHIRP_FILE_OTHER;
}

chirp_segment chirp_name_span(double start_s, double duration_s)
{
    if (!(start_s > 0 && start_s <= CHIRP_GPS_MAX_S && duration_s > 0 &&
          duration_s <= CHIRP_MAX_FILE_S))
        return (chirp_segment){0};
    const chirp_gps start = chirp_gps_from_seconds(start_s),
                    end = chirp_gps_from_seconds(start_s + duration_s);
    return (chirp_segment){chirp_floor_div(start, CHIRP_SECOND) * CHIRP_SECOND,
                           chirp_ceil_div(end, CHIRP_SECOND) * CHIRP_SECOND};
}

chirp_name chirp_name_parse(const char *name)
{
    const char *last = chirp_path_name(name), *second = strrchr(last, '-');
    const char *first = second ? memrchr(last, '-', (size_t)(second - last)) : NULL;
    if (!first)
        return (chirp_name){0};
    char *start_end, *duration_end;
    const int64_t start = strtoll(first + 1, &start_end, 10);
    const int64_t duration = strtoll(second + 1, &duration_end, 10);
    if (start_end != second || *duration_end != '.')
        return (chirp_name){0};
    return (chirp_name){chirp_name_span((double)start, (double)duration), (int)(first + 1 - name),
                        second};
}
