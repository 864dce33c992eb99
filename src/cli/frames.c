#include "cli/frames.h"

#include "gwf/gwf.h"

#include <strings.h>

chirp_status cli_frame_format(const cli_args *args, chirp_frame *frame, chirp_error *err)
{
    const char *format = cli_value(args, "format");
    frame->compressed = cli_value(args, "compress") != NULL;
    frame->as_gwf = format && strcasecmp(format, "gwf") == 0;
    if (format && !frame->as_gwf && strcasecmp(format, "hdf5") != 0)
        return chirp_fail(err, CHIRP_ERR_CONFIG, "--format must be hdf5 or gwf, not '%s'", format);
    return frame->as_gwf ? chirp_gwf_require("--format gwf", err) : CHIRP_OK;
}
