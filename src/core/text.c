#include "core/text.h"

#include "core/file.h"

#include <ctype.h>
#include <stdlib.h>

chirp_status chirp_text_begin(chirp_text *out, chirp_error *err)
{
    *out = (chirp_text){0};
    out->to = open_memstream(&out->bytes, &out->size);
    return out->to ? CHIRP_OK : chirp_fail_memory(err, "text");
}

chirp_status chirp_text_end(chirp_text *text, chirp_error *err)
{
    const bool printed = !ferror(text->to), closed = fclose(text->to) == 0;
    text->to = NULL;
    return printed && closed && text->bytes ? CHIRP_OK : chirp_fail_memory(err, "text");
}

void chirp_text_free(chirp_text *text)
{
    if (text->to)
        fclose(text->to);
    free(text->bytes);
    *text = (chirp_text){0};
}

chirp_status chirp_text_save(chirp_text *text, const char *path, chirp_error *err)
{
    chirp_status status = chirp_text_end(text, err);
    if (status == CHIRP_OK)
        status = chirp_file_write(path, text->bytes, text->size, err);
    chirp_text_free(text);
    return status;
}

void chirp_line_format(char *out, size_t size, const char *fmt, va_list args)
{
    vsnprintf(out, size, fmt, args);
    for (char *c = out; *c; c++)
        if (iscntrl((unsigned char)*c))
            *c = '?';
}
