#include "coinc/match.h"

#include "core/array.h"

#include <stdlib.h>
#include <string.h>

void chirp_matcher_free(chirp_matcher *matcher)
{
    for (int d = 0; d < CHIRP_MAX_DETECTORS; d++)
        free(matcher->rows[d].items);
}

static chirp_gps time_of(const chirp_ring *ring, const chirp_hit *hit)
{
    return ring ? chirp_ring_place(ring, hit->time) : hit->time;
}

static chirp_status load_row(chirp_row *row, const chirp_hits *list, const chirp_ring *ring,
                             chirp_error *err)
{
    CHIRP_TRY(chirp_reserve(&row->items, &row->capacity, list->count, sizeof(chirp_entry), err));
    size_t next[CHIRP_SHELF_TEMPLATES] = {0};
    for (size_t i = 0; i < list->count; i++)
        next[list->items[i].slot] += time_of(ring, &list->items[i]) >= 0;
    for (int slot = 0; slot < CHIRP_SHELF_TEMPLATES; slot++) {
        row->starts[slot + 1] = row->starts[slot] + next[slot];
        next[slot] = row->starts[slot];
    }
    for (size_t i = 0; i < list->count; i++) {
        const chirp_hit *hit = &list->items[i];
        const chirp_gps time = time_of(ring, hit);
        if (time >= 0)
            row->items[next[hit->slot]++] = (chirp_entry){time, hit};
    }
    return CHIRP_OK;
}

static bool takes_part(const chirp_matcher *matcher, int detector)
{
    return !matcher->ring || matcher->ring->detectors >> detector & 1;
}

chirp_status chirp_matcher_load(chirp_matcher *matcher, size_t shelf, chirp_error *err)
{
    matcher->shelf = shelf;
    for (int d = 0; d < matcher->store->detector_count; d++)
        if (takes_part(matcher, d))
            CHIRP_TRY(load_row(&matcher->rows[d], chirp_shelves_list(matcher->store, shelf, d),
                               matcher->ring, err));
    return CHIRP_OK;
}

chirp_status chirp_matcher_show(chirp_matcher *matcher, int detector, uint32_t template_id,
                                const chirp_hit *hits, size_t count, chirp_error *err)
{
    chirp_row *row = &matcher->rows[detector];
    CHIRP_TRY(chirp_reserve(&row->items, &row->capacity, count, sizeof(chirp_entry), err));
    for (size_t i = 0; i < count; i++)
        row->items[i] = (chirp_entry){hits[i].time, &hits[i]};
    matcher->shelf = template_id / CHIRP_SHELF_TEMPLATES;
    row->starts[template_id % CHIRP_SHELF_TEMPLATES] = 0;
    row->starts[template_id % CHIRP_SHELF_TEMPLATES + 1] = count;
    return CHIRP_OK;
}

static void append(chirp_group *group, int detector, const chirp_hit *hit, chirp_gps delay)
{
    group->members[group->count].hit = hit;
    group->members[group->count].delay = delay;
    group->members[group->count++].detector = detector;
}

static void begin(chirp_match *match, size_t shelf, int detector, const chirp_hit *hit)
{
    match->group.template_id = shelf * CHIRP_SHELF_TEMPLATES + hit->slot;
    match->group.count = 0;
    match->detectors = 1u << detector;
    append(&match->group, detector, hit, 0);
}

/* The template's first entry at or after a time. */
static size_t first_from(const chirp_row *row, int slot, chirp_gps time)
{
    size_t low = row->starts[slot], count = row->starts[slot + 1] - low;
    for (; count > 1; count -= count / 2)
        low += row->items[low + count / 2 - 1].time < time ? count / 2 : 0;
    return low + (count > 0 && row->items[low].time < time);
}

static bool may_join(const chirp_ranker *ranker, const chirp_group *group, int detector,
                     chirp_gps delay)
{
    for (int i = 0; i < group->count; i++)
        if (llabs(delay - group->members[i].delay) >
            chirp_ranker_pair(ranker, group->members[i].detector, detector)->window)
            return false;
    return true;
}

/* `time` is where the group's first member falls among the detector's entries. */
static void recruit(const chirp_matcher *matcher, int detector, chirp_gps time, chirp_match *match)
{
    const chirp_ranker *ranker = matcher->ranker;
    const chirp_row *row = &matcher->rows[detector];
    chirp_group *group = &match->group;
    const int slot = group->members[0].hit->slot;
    for (size_t i = first_from(row, slot, time - ranker->widest);
         i < row->starts[slot + 1] && row->items[i].time <= time + ranker->widest; i++) {
        const chirp_gps delay = row->items[i].time - time;
        if (!may_join(ranker, group, detector, delay))
            continue;
        append(group, detector, row->items[i].hit, delay);
        const float stat = chirp_rank(ranker, group);
        if (stat > match->stat) {
            match->stat = stat;
            match->detectors |= 1u << detector;
            return;
        }
        group->count--;
    }
}

void chirp_match_grow(const chirp_matcher *matcher, const chirp_seed *seed, chirp_match *out)
{
    const chirp_ring *ring = matcher->ring;
    begin(out, matcher->shelf, seed->detectors[0], seed->entries[0]->hit);
    append(&out->group, seed->detectors[1], seed->entries[1]->hit, seed->delay);
    out->detectors |= 1u << seed->detectors[1];
    out->stat = chirp_rank(matcher->ranker, &out->group);
    chirp_gps time = seed->entries[0]->time;
    for (int d = seed->detectors[1] + 1; d < matcher->ranker->options->detector_count; d++)
        if (takes_part(matcher, d))
            recruit(matcher, d,
                    ring ? chirp_ring_across(ring, time, seed->detectors[0], d, seed->slide) : time,
                    out);
    chirp_gps delays = 0;
    for (int i = 1; i < out->group.count; i++)
        delays += out->group.members[i].delay;
    time += delays / out->group.count;
    out->time =
        ring ? chirp_ring_wrap(ring, time + chirp_ring_turn(ring, seed->detectors[0], seed->slide))
             : time;
}

void chirp_match_alone(const chirp_ranker *ranker, size_t shelf, int detector, const chirp_hit *hit,
                       chirp_match *out)
{
    begin(out, shelf, detector, hit);
    out->time = hit->time;
    out->stat = chirp_rank(ranker, &out->group);
}
