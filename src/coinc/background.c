#include "coinc/background.h"

#include "core/hd.h"
#include "h5/stored.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK = CHIRP_BACKGROUND_BLOCK, BLOCKS = CHIRP_BACKGROUND_BLOCKS, LEAST_STAT = -64 };

/* A block is a unit of rank up to here, and beyond it a factor e takes so many blocks. */
enum { LINEAR_TO = 192, E_FOLD = 24 };

/* Bin 0 is left for what lies below every rank. */
static int bin_of(double stat)
{
    const double squeezed = stat > LINEAR_TO ? LINEAR_TO + E_FOLD * log(stat / LINEAR_TO) : stat;
    const double position = CHIRP_MIN((squeezed - LEAST_STAT) * BLOCK, BLOCKS * BLOCK - 1);
    return position > 1 ? (int)position : 1;
}

static void add_to_bin(chirp_background *background, int bin, int64_t count)
{
    background->counts[bin] += count;
    background->sums[bin / BLOCK] += count;
    background->used[bin / BLOCK] = true;
}

void chirp_background_add(chirp_background *background, float stat)
{
    add_to_bin(background, bin_of(stat), 1);
}

void chirp_background_add_above(chirp_background *background, float stat, float least)
{
    if (bin_of(stat) < bin_of(least))
        return;
    add_to_bin(background, bin_of(stat), 1);
    add_to_bin(background, bin_of(least) - 1, -1);
}

void chirp_background_pool(chirp_background *into, const chirp_background *more)
{
    into->live_s += more->live_s;
    for (int block = 0; block < BLOCKS; block++)
        for (int i = 0; more->used[block] && i < BLOCK; i++)
            add_to_bin(into, block * BLOCK + i, more->counts[block * BLOCK + i]);
}

void chirp_background_clear(chirp_background *background)
{
    background->live_s = 0;
    for (int block = 0; block < BLOCKS; block++) {
        if (background->used[block])
            memset(&background->counts[block * BLOCK], 0, BLOCK * sizeof *background->counts);
        background->sums[block] = 0;
        background->used[block] = false;
    }
}

int64_t chirp_background_louder(const chirp_background *background, float stat)
{
    const int bin = bin_of(stat), block = bin / BLOCK;
    int64_t count = 0;
    for (int i = bin; i < (block + 1) * BLOCK; i++)
        count += background->counts[i];
    for (int i = block + 1; i < BLOCKS; i++)
        count += background->sums[i];
    return count;
}

/* As stored: only the bins that hold something. */
typedef struct {
    int64_t bin, count;
} row;

chirp_status chirp_background_save(const chirp_background *background, chirp_h5 *file,
                                   const char *group, chirp_error *err)
{
    row *rows = malloc(sizeof *rows * BLOCKS * BLOCK);
    if (!rows)
        return chirp_fail_memory(err, "saving a background");
    size_t count = 0;
    for (int block = 0; block < BLOCKS; block++)
        for (int bin = block * BLOCK; background->used[block] && bin < (block + 1) * BLOCK; bin++)
            if (background->counts[bin] != 0)
                rows[count++] = (row){bin, background->counts[bin]};
    chirp_h5_write(file, chirp_h5_member(group, "counts").text, CHIRP_H5_I64, rows, 2 * count);
    chirp_h5_write_attribute(file, group, "live_s", CHIRP_H5_F64, &background->live_s);
    free(rows);
    return CHIRP_OK;
}

chirp_status chirp_background_load(chirp_background *into, chirp_h5 *file, const char *group,
                                   chirp_error *err)
{
    double live_s;
    CHIRP_TRY(chirp_h5_read_attribute(file, group, "live_s", CHIRP_H5_F64, &live_s, err));
    if (!(live_s >= 0 && isfinite(live_s)))
        return chirp_h5_fail_damaged(file, group, err);
    into->live_s += live_s;
    row *rows;
    size_t count;
    chirp_status status = chirp_h5_read_rows(file, chirp_h5_member(group, "counts").text,
                                             CHIRP_H5_I64, 2, (void *)&rows, &count, err);
    for (size_t i = 0; i < count && status == CHIRP_OK; i++) {
        if (rows[i].bin < 0 || rows[i].bin >= (int64_t)BLOCKS * BLOCK)
            status = chirp_h5_fail_damaged(file, group, err);
        else
            add_to_bin(into, (int)rows[i].bin, rows[i].count);
    }
    free(rows);
    return status;
}
