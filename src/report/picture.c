#include "report/picture.h"

#include "core/hd.h"

#include <math.h>
#include <png.h>
#include <resolv.h>
#include <stdlib.h>

enum {
    SHADES = 96,
    PNG_MOST = 2 * CHIRP_SCAN_ROWS * CHIRP_SCAN_COLUMNS /* bytes, even if it does not compress */
};

/* Evenly spaced along viridis, the public-domain colour map of Smith and van der Walt. */
static const png_byte anchors[][3] = {{68, 1, 84},    {71, 45, 123},  {59, 82, 139},
                                      {44, 114, 142}, {33, 145, 140}, {40, 174, 128},
                                      {94, 201, 98},  {173, 220, 48}, {253, 231, 37}};

typedef struct {
    png_byte palette[SHADES][3];
    png_byte pixels[CHIRP_SCAN_ROWS][CHIRP_SCAN_COLUMNS];
    png_byte png[PNG_MOST];
    char base64[2 * PNG_MOST];
} canvas;

static void paint(canvas *c, const chirp_scan *scan, double brightest)
{
    const size_t last = CHIRP_COUNT(anchors) - 1;
    for (int shade = 0; shade < SHADES; shade++) {
        const double at = (double)last * shade / (SHADES - 1);
        const size_t low = CHIRP_MIN((size_t)at, last - 1);
        for (int i = 0; i < 3; i++)
            c->palette[shade][i] = (png_byte)lround(
                anchors[low][i] + (at - (double)low) * (anchors[low + 1][i] - anchors[low][i]));
    }
    const float scale = (float)(SHADES / brightest);
    for (int row = 0; row < CHIRP_SCAN_ROWS; row++)
        for (int column = 0; column < CHIRP_SCAN_COLUMNS; column++) {
            const float shade = scan->energy[row][column] * scale;
            c->pixels[CHIRP_SCAN_ROWS - 1 - row][column] =
                (png_byte)(shade < SHADES - 1 ? shade : SHADES - 1);
        }
}

chirp_status chirp_picture_draw(chirp_plot *plot, const chirp_scan *scan, double brightest,
                                chirp_error *err)
{
    canvas *c = malloc(sizeof *c);
    if (!c)
        return chirp_fail_memory(err, "a picture");
    paint(c, scan, brightest);
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = CHIRP_SCAN_COLUMNS,
                       .height = CHIRP_SCAN_ROWS,
                       .format = PNG_FORMAT_RGB_COLORMAP,
                       .flags = PNG_IMAGE_FLAG_FAST,
                       .colormap_entries = SHADES};
    png_alloc_size_t size = sizeof c->png;
    const bool made =
        png_image_write_to_memory(&image, c->png, &size, 0, c->pixels, 0, c->palette) &&
        b64_ntop(c->png, size, c->base64, sizeof c->base64) > 0;
    if (made)
        chirp_plot_picture(plot, c->base64);
    free(c);
    return made ? CHIRP_OK
                : chirp_fail(err, CHIRP_ERR_MEMORY, "cannot make a picture: %s", image.message);
}

void chirp_picture_key(FILE *to, double brightest)
{
    fputs(
        "<span class=key>Normalised energy 0<i class=scale style='background:linear-gradient(90deg",
        to);
    for (size_t i = 0; i < CHIRP_COUNT(anchors); i++)
        fprintf(to, ",#%02x%02x%02x", anchors[i][0], anchors[i][1], anchors[i][2]);
    fprintf(to, ")'></i>%.0f</span>", brightest);
}
