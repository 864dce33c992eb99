#include "search/identity.h"

#include "core/hash.h"
#include "core/hd.h"

#include <stdio.h>
#include <string.h>

/* A value that starts with this is a digest, which would mean nothing in a message. */
#define DIGEST_MARK '#'

/* Less their last bits, in which two machines' maths libraries may differ. */
static uint64_t mix_numbers(uint64_t digest, const double *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint64_t bits;
        memcpy(&bits, &values[i], sizeof bits);
        digest = chirp_hash_mix(digest, (bits + (1 << 23)) >> 24);
    }
    return digest;
}

static uint64_t mix_template(uint64_t digest, const chirp_template *t)
{
    const double values[] = {t->mass1,      t->mass2, t->spin1z, t->spin2z,
                             t->f_lower_hz, t->model, t->order};
    return mix_numbers(digest, values, CHIRP_COUNT(values));
}

static uint64_t bank_digest(const chirp_bank *bank)
{
    uint64_t digest = 0;
    for (size_t i = 0; i < chirp_bank_count(bank); i++)
        digest = chirp_hash_mix(mix_template(digest, &chirp_bank_templates(bank)[i]),
                                (uint64_t)chirp_bank_hashes(bank)[i]);
    return digest;
}

static uint64_t injections_digest(const chirp_injections *injections)
{
    uint64_t digest = 0;
    for (size_t i = 0; injections && i < injections->count; i++) {
        const chirp_injection *s = &injections->items[i];
        const double values[] = {s->distance_mpc, s->inclination_rad, s->coa_phase_rad,
                                 s->ra_rad,       s->dec_rad,         s->polarization_rad};
        digest = chirp_hash_mix(digest, (uint64_t)chirp_gps_from_seconds(s->gps_s));
        digest = mix_numbers(mix_template(digest, &s->binary), values, CHIRP_COUNT(values));
    }
    return digest;
}

static uint64_t segments_digest(const chirp_segments *set, chirp_segment within)
{
    uint64_t digest = 0;
    for (size_t i = 0; i < set->count; i++) {
        const chirp_segment part = chirp_segment_overlap(set->items[i], within);
        if (part.end > part.start)
            digest =
                chirp_hash_mix(chirp_hash_mix(digest, (uint64_t)part.start), (uint64_t)part.end);
    }
    return digest;
}

static chirp_status add_text(json_t *identity, const char *name, size_t length, json_t *text,
                             chirp_error *err)
{
    return json_object_setn_new(identity, name, length, text) == 0
               ? CHIRP_OK
               : chirp_fail_memory(err, "the settings");
}

static chirp_status add_digest(json_t *identity, const char *what, const char *detector,
                               uint64_t digest, chirp_error *err)
{
    char name[64];
    snprintf(name, sizeof name, "%s%s", what, detector);
    return add_text(identity, name, strlen(name),
                    json_sprintf("%c%016llx", DIGEST_MARK, (unsigned long long)digest), err);
}

static chirp_status add_settings(json_t *identity, const char *lines, chirp_error *err)
{
    for (const char *line = lines; line && *line; line += strspn(line, "\n")) {
        const size_t length = strcspn(line, "\n"), name = strcspn(line, "=\n");
        const size_t value = CHIRP_MIN(name + 1, length);
        CHIRP_TRY(add_text(identity, line, name, json_stringn(line + value, length - value), err));
        line += length;
    }
    return CHIRP_OK;
}

static chirp_status add_detector(json_t *identity, const chirp_run *run, int d, chirp_error *err)
{
    static const chirp_quality no_lists;
    const chirp_segment always = {INT64_MIN, INT64_MAX};
    const chirp_psd *psd = run->options->psds[d];
    const chirp_quality *lists = run->options->qualities ? &run->options->qualities[d] : &no_lists;
    const char *name = run->detectors[d];
    CHIRP_TRY(add_digest(identity, "psd or asd file for ", name,
                         psd ? mix_numbers(0, psd->values, psd->count) : 0, err));
    if (run->online)
        return CHIRP_OK;
    CHIRP_TRY(add_digest(identity, "segments file for ", name,
                         segments_digest(&lists->unlisted, always), err));
    CHIRP_TRY(
        add_digest(identity, "veto file for ", name, segments_digest(&lists->vetoed, always), err));
    return add_digest(identity, "gate file for ", name, segments_digest(&lists->gated, always),
                      err);
}

chirp_status chirp_identity_make(const chirp_run *run, json_t **out, chirp_error *err)
{
    json_t *identity = *out = json_object();
    char names[3 * CHIRP_MAX_DETECTORS + 1] = "";
    for (int d = 0; d < run->detector_count; d++)
        snprintf(names + strlen(names), 4, "%s%.2s", d > 0 ? "," : "", run->detectors[d]);
    CHIRP_TRY(add_settings(identity, run->options->fixed_settings, err));
    CHIRP_TRY(add_text(identity, "detectors", strlen("detectors"), json_string(names), err));
    for (int d = 0; d < run->detector_count; d++)
        CHIRP_TRY(add_detector(identity, run, d, err));
    CHIRP_TRY(add_digest(identity, "injections.file", "",
                         injections_digest(run->options->injections), err));
    return add_digest(identity, "bank", "", bank_digest(run->bank), err);
}

chirp_status chirp_identity_add_files(json_t *identity, const chirp_run *run, chirp_segment within,
                                      chirp_error *err)
{
    chirp_segments files = {0};
    chirp_status status = CHIRP_OK;
    for (int d = 0; d < run->detector_count && status == CHIRP_OK; d++) {
        status = chirp_source_segments(run->options->source, d, &files, err);
        if (status == CHIRP_OK)
            status = add_digest(identity, "set of strain files for ", run->detectors[d],
                                segments_digest(&files, within), err);
    }
    chirp_segments_free(&files);
    return status;
}

chirp_status chirp_identity_check(json_t *stored, json_t *now, const char *where, chirp_error *err)
{
    const char *name, *digested = NULL;
    json_t *value;
    json_object_foreach(stored, name, value)
    {
        const char *was = json_string_value(value);
        const char *is = json_string_value(json_object_get(now, name));
        if (!was || !is || strcmp(was, is) == 0)
            continue;
        if (*was != DIGEST_MARK)
            return chirp_fail(err, CHIRP_ERR_CONFIG, "%s was made with %s = %s, not %s", where,
                              name, was, is);
        /* Other strain or lists place another bank, and are then the cause. */
        if (!digested || strcmp(digested, "bank") == 0)
            digested = name;
    }
    return digested
               ? chirp_fail(err, CHIRP_ERR_CONFIG, "%s was made with another %s", where, digested)
               : CHIRP_OK;
}
