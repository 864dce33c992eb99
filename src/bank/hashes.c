#include "bank/rows.h"

#include "core/hash.h"
#include "core/hd.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { ROW_BITS = 26 };
_Static_assert(CHIRP_BANK_MAX_TEMPLATES <= 1 << ROW_BITS, "a hash holds its row's number");

void chirp_bank_make_hashes(chirp_bank *bank)
{
    for (size_t row = 0; row < bank->count; row++) {
        const chirp_template *tmpl = &bank->templates[row];
        const double parameters[] = {tmpl->mass1, tmpl->mass2, tmpl->spin1z, tmpl->spin2z};
        uint64_t words[CHIRP_COUNT(parameters)], hash = 0;
        memcpy(words, parameters, sizeof words);
        for (size_t i = 0; i < CHIRP_COUNT(words); i++)
            hash = chirp_hash_scramble(hash ^ words[i]);
        bank->hashes[row] = (int64_t)(hash << ROW_BITS | row);
    }
}

chirp_status chirp_bank_set_hashes(chirp_bank *bank, const int64_t *hashes, chirp_error *err)
{
    memcpy(bank->hashes, hashes, bank->count * sizeof *hashes);
    const size_t size = 2 * bank->count;
    uint32_t *seen = calloc(size, sizeof *seen); /* open addressing; a row's number plus one */
    if (!seen)
        return chirp_fail_memory(err, "the bank's hashes");
    chirp_status status = CHIRP_OK;
    for (size_t row = 0; row < bank->count && status == CHIRP_OK; row++) {
        size_t slot = chirp_hash_scramble(hashes[row]) % size;
        while (seen[slot] && hashes[seen[slot] - 1] != hashes[row])
            slot = (slot + 1) % size;
        if (seen[slot])
            status = chirp_fail(err, CHIRP_ERR_INPUT,
                                "rows %" PRIu32 " and %zu have the same template_hash, %" PRId64,
                                seen[slot] - 1, row, hashes[row]);
        seen[slot] = row + 1;
    }
    free(seen);
    return status;
}
