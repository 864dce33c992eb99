#include "source/layout.h"

#include "core/hd.h"

#include <string.h>
#include <strings.h>

/* The state vectors that are used without being asked for, by a part of their names. */
static const struct state_kind {
    const char *name;
    uint32_t mask, data_bit;
    int injection_shift; /* or -1 */
} state_kinds[] = {
    {"CALIB_STATE_VECTOR", 3, 0, 6},          /* LIGO: valid strain, observing intent */
    {"DQ_ANALYSIS_STATE_VECTOR", 1027, 0, 6}, /* Virgo: those, and good quality */
    {"DQMASK", 3, 1, -1},                     /* GWOSC: DATA, CBC_CAT1 */
};
static const struct state_kind other_state = {"", 3, 0, -1};

typedef struct {
    chirp_container *file;
    const char *path;
    const chirp_source_options *options;
    chirp_ifo wanted;
    chirp_ifo unwanted;               /* another detector whose strain is there */
    bool others[CHIRP_MAX_DETECTORS]; /* for each choice: its detector has series not chosen */
    chirp_channels *found;
} probe;

static const struct state_kind *state_kind_of(const char *name)
{
    for (size_t i = 0; i < CHIRP_COUNT(state_kinds); i++)
        if (strcasestr(name, state_kinds[i].name))
            return &state_kinds[i];
    return &other_state;
}

static bool named_as_injections(const char *name)
{
    return strcasestr(name, "INJMASK");
}

static bool named_as_bits(const char *name)
{
    return strcasestr(name, "STATE") || named_as_injections(name) ||
           state_kind_of(name) != &other_state;
}

static bool named_as_strain(const char *name)
{
    return (strcasestr(name, "strain") || strcasestr(name, ":h_") || strcasestr(name, ":hrec")) &&
           !named_as_bits(name);
}

static bool is_named(const char *name, const char *chosen)
{
    return strcmp(name, chosen) == 0 || strcmp(chirp_input_parse(name).path, chosen) == 0;
}

static const chirp_channel_choice *choice_for(const probe *p, chirp_ifo ifo)
{
    static const chirp_channel_choice none;
    for (int i = 0; i < p->options->choice_count; i++)
        if (strcmp(p->options->choices[i].detector, ifo.text) == 0)
            return &p->options->choices[i];
    return &none;
}

static chirp_channel *channel_of(const probe *p, chirp_ifo ifo)
{
    for (int i = 0; i < p->found->count; i++)
        if (chirp_ifo_equal(p->found->items[i].ifo, ifo))
            return &p->found->items[i];
    return NULL;
}

static chirp_status ambiguous(const probe *p, int first, int second, const char *what,
                              const char *setting, chirp_ifo ifo, chirp_error *err)
{
    return chirp_fail(err, CHIRP_ERR_INPUT,
                      "%s: either %s or %s could be the %s; choose with %s.%s", p->path,
                      chirp_container_name(p->file, first), chirp_container_name(p->file, second),
                      what, setting, ifo.text);
}

static chirp_status add_strain(probe *p, int member, chirp_ifo ifo, chirp_error *err)
{
    if (!ifo.text[0])
        return chirp_fail(err, CHIRP_ERR_INPUT,
                          "%s: does not name its detector; put the name before it, as in H1:%s",
                          p->path, p->path);
    if (p->wanted.text[0] && !chirp_ifo_equal(ifo, p->wanted)) {
        p->unwanted = ifo;
        return CHIRP_OK;
    }
    const chirp_channel *rival = channel_of(p, ifo);
    if (rival)
        return ambiguous(p, rival->strain, member, "strain", "channel", ifo, err);
    if (p->found->count == CHIRP_MAX_DETECTORS)
        return chirp_fail(err, CHIRP_ERR_INPUT, "%s: %s is past the limit of %d detectors", p->path,
                          ifo.text, CHIRP_MAX_DETECTORS);
    p->found->items[p->found->count++] =
        (chirp_channel){.ifo = ifo, .strain = member, .state = -1, .injections = -1};
    return CHIRP_OK;
}

/* A series that names no detector is the wanted one's. */
static chirp_status detector_of(const probe *p, int member, chirp_ifo *out, chirp_error *err)
{
    CHIRP_TRY(chirp_container_detector(p->file, member, out, err));
    if (!out->text[0])
        *out = p->wanted;
    return CHIRP_OK;
}

/* With `by_name`, only a series named as strain is taken for it, unless the user chose another. */
static chirp_status consider_strain(probe *p, int member, bool by_name, chirp_error *err)
{
    const char *name = chirp_container_name(p->file, member);
    const bool is_likely = by_name ? named_as_strain(name) : !named_as_bits(name);
    if ((!is_likely && p->options->choice_count == 0) ||
        !chirp_container_is_series(p->file, member))
        return CHIRP_OK;
    chirp_ifo ifo;
    CHIRP_TRY(detector_of(p, member, &ifo, err));
    const chirp_channel_choice *choice = choice_for(p, ifo);
    if (choice->strain ? is_named(name, choice->strain) : is_likely)
        return add_strain(p, member, ifo, err);
    if (choice->strain && (!p->wanted.text[0] || chirp_ifo_equal(ifo, p->wanted)))
        p->others[choice - p->options->choices] = true;
    return CHIRP_OK;
}

static chirp_status find_strain(probe *p, chirp_error *err)
{
    if (chirp_container_is_gwosc(p->file)) {
        chirp_ifo ifo;
        CHIRP_TRY(detector_of(p, 0, &ifo, err));
        return add_strain(p, 0, ifo, err);
    }
    for (int by_name = 1; by_name >= 0 && !p->found->count && !p->unwanted.text[0]; by_name--)
        for (int member = 0; member < chirp_container_count(p->file); member++)
            CHIRP_TRY(consider_strain(p, member, by_name, err));
    for (int i = 0; i < p->options->choice_count; i++) {
        const chirp_channel_choice *choice = &p->options->choices[i];
        if (p->others[i] && !channel_of(p, chirp_ifo_parse(choice->detector)))
            return chirp_fail(err, CHIRP_ERR_INPUT, "%s: has no channel %s (channel.%s)", p->path,
                              choice->strain, choice->detector);
    }
    return CHIRP_OK;
}

static chirp_status consider_bits(const probe *p, int member, const char *chosen,
                                  chirp_channel *channel, chirp_error *err)
{
    const char *name = chirp_container_name(p->file, member);
    const bool is_state = chosen ? is_named(name, chosen) : state_kind_of(name) != &other_state;
    if ((!is_state && !named_as_injections(name)) || !chirp_container_is_series(p->file, member))
        return CHIRP_OK;
    chirp_ifo ifo = {""};
    if (!chirp_container_is_gwosc(p->file))
        CHIRP_TRY(chirp_container_detector(p->file, member, &ifo, err));
    if (ifo.text[0] && !chirp_ifo_equal(ifo, channel->ifo))
        return CHIRP_OK;
    if (is_state && channel->state >= 0)
        return ambiguous(p, channel->state, member, "state vector", "state_channel", channel->ifo,
                         err);
    *(is_state ? &channel->state : &channel->injections) = member;
    return CHIRP_OK;
}

static chirp_status find_bits(const probe *p, chirp_channel *channel, chirp_error *err)
{
    const chirp_channel_choice *choice = choice_for(p, channel->ifo);
    const bool is_off = choice->state && strcasecmp(choice->state, "none") == 0;
    const char *chosen = is_off || !chirp_container_is_gwosc(p->file) ? choice->state : NULL;
    for (int member = 0; member < chirp_container_count(p->file); member++)
        CHIRP_TRY(consider_bits(p, member, chosen, channel, err));
    if (channel->state < 0 && !is_off && (chosen || choice->mask))
        return chirp_fail(err, CHIRP_ERR_INPUT, "%s: has no state vector %s (state_%s.%s)", p->path,
                          chosen ? chosen : "to mask", chosen ? "channel" : "mask",
                          channel->ifo.text);
    if (channel->state < 0)
        return CHIRP_OK;
    const struct state_kind *kind = state_kind_of(chirp_container_name(p->file, channel->state));
    channel->mask = choice->mask ? choice->mask : kind->mask;
    channel->data_bit = kind->data_bit;
    if (kind->injection_shift >= 0) {
        channel->injections = channel->state;
        channel->injection_shift = kind->injection_shift;
    }
    return CHIRP_OK;
}

static chirp_status find_span(const probe *p, chirp_channel *channel, chirp_error *err)
{
    chirp_piece first, last;
    CHIRP_TRY(chirp_container_first_piece(p->file, channel->strain, &first, err));
    CHIRP_TRY(chirp_container_last_piece(p->file, channel->strain, &last, err));
    channel->rate_hz = first.rate_hz;
    if (first.rate_hz && last.rate_hz)
        channel->span = (chirp_segment){
            chirp_gps_of_sample(chirp_piece_samples(&first, first.rate_hz).start, first.rate_hz),
            chirp_gps_of_sample(chirp_piece_samples(&last, last.rate_hz).end, last.rate_hz)};
    const chirp_gps length = channel->span.end - channel->span.start;
    if (length <= 0 || length > CHIRP_MAX_FILE_S * CHIRP_SECOND)
        return chirp_fail(err, CHIRP_ERR_INPUT,
                          "%s: %s spans %g s; it must be above 0 and up to %d", p->path,
                          chirp_container_name(p->file, channel->strain), chirp_gps_seconds(length),
                          CHIRP_MAX_FILE_S);
    return CHIRP_OK;
}

chirp_status chirp_layout_probe(chirp_container *file, const chirp_source_options *options,
                                chirp_ifo wanted, chirp_channels *out, chirp_error *err)
{
    probe p = {file, chirp_container_path(file), options, wanted, .found = out};
    out->count = 0;
    CHIRP_TRY(find_strain(&p, err));
    for (int i = 0; i < out->count; i++) {
        CHIRP_TRY(find_bits(&p, &out->items[i], err));
        CHIRP_TRY(find_span(&p, &out->items[i], err));
    }
    if (out->count == 0 && p.unwanted.text[0])
        chirp_error_set(err, "%s: holds the strain of %s, not %s", p.path, p.unwanted.text,
                        wanted.text);
    else if (out->count == 0)
        chirp_error_set(err, "%s: has no strain (no strain/Strain, nor any other time series)",
                        p.path);
    return CHIRP_OK;
}

chirp_status chirp_layout_probe_path(chirp_input input, const chirp_source_options *options,
                                     chirp_channels *out, chirp_error *err)
{
    chirp_container *file;
    CHIRP_TRY(chirp_container_open(input.path, &file, err));
    const chirp_status status = chirp_layout_probe(file, options, input.ifo, out, err);
    chirp_container_close(file);
    return status;
}
