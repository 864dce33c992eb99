/* A build without FrameL, in which no GWF file opens. */
#include "gwf/gwf.h"

#ifndef CHIRP_HAVE_FRAMEL

chirp_status chirp_gwf_require(const char *what, chirp_error *err)
{
    return chirp_fail(err, CHIRP_ERR_INPUT,
                      "%s: GWF frames need FrameL, and this chirpd was built without it "
                      "(see docs/install.md)",
                      what);
}

chirp_status chirp_gwf_open(const char *path, chirp_gwf **out, chirp_error *err)
{
    *out = NULL;
    return chirp_gwf_require(path, err);
}

void chirp_gwf_close(chirp_gwf *file)
{
    (void)file;
}

const chirp_gwf_contents *chirp_gwf_list(const chirp_gwf *file)
{
    static const chirp_gwf_contents nothing;
    (void)file;
    return &nothing;
}

chirp_status chirp_gwf_describe(chirp_gwf *file, size_t channel, size_t frame,
                                chirp_gwf_timing *out, chirp_error *err)
{
    (void)file, (void)channel, (void)frame, (void)out;
    return chirp_gwf_require("reading", err);
}

chirp_status chirp_gwf_read(chirp_gwf *file, size_t channel, size_t frame, size_t first,
                            size_t count, double *out, chirp_error *err)
{
    (void)file, (void)channel, (void)frame, (void)first, (void)count, (void)out;
    return chirp_gwf_require("reading", err);
}

chirp_status chirp_gwf_encode(const chirp_gwf_draft *draft, void **bytes, size_t *size,
                              chirp_error *err)
{
    (void)draft, (void)size;
    *bytes = NULL;
    return chirp_gwf_require("writing", err);
}

#endif
