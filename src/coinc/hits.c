#include "coinc/hits.h"

#include "core/array.h"

#include <stdlib.h>

void chirp_hit_list_free(chirp_hit_list *list)
{
    free(list->items);
    free(list->ids);
}

static chirp_status make_room(chirp_hit_list *list, size_t count, chirp_error *err)
{
    list->count = 0;
    CHIRP_TRY(chirp_reserve(&list->items, &list->capacity, count, sizeof *list->items, err));
    return chirp_reserve(&list->ids, &list->id_capacity, count, sizeof *list->ids, err);
}

chirp_status chirp_hit_list_fill(chirp_hit_list *list, const chirp_singles *singles,
                                 chirp_segment within, chirp_error *err)
{
    CHIRP_TRY(make_room(list, singles->triggers.count, err));
    size_t count = 0;
    for (size_t i = 0; i < singles->triggers.count; i++) {
        const chirp_trigger *trigger = &singles->triggers.items[i];
        const chirp_gps time = chirp_singles_time(singles, trigger);
        list->items[count] = chirp_hit_of(trigger, time);
        list->ids[count] = trigger->template_id;
        count += time >= within.start && time < within.end;
    }
    list->count = count;
    return CHIRP_OK;
}

static bool precedes(const chirp_hit_list *a, size_t i, const chirp_hit_list *b, size_t j)
{
    return a->ids[i] != b->ids[j] ? a->ids[i] < b->ids[j] : a->items[i].time <= b->items[j].time;
}

chirp_status chirp_hit_list_merge(const chirp_hit_list *a, const chirp_hit_list *b, chirp_gps from,
                                  chirp_hit_list *out, chirp_error *err)
{
    CHIRP_TRY(make_room(out, a->count + b->count, err));
    size_t count = 0;
    for (size_t i = 0, j = 0; i < a->count || j < b->count;) {
        const bool first = j == b->count || (i < a->count && precedes(a, i, b, j));
        const chirp_hit_list *list = first ? a : b;
        const size_t at = first ? i++ : j++;
        out->items[count] = list->items[at];
        out->ids[count] = list->ids[at];
        count += list->items[at].time >= from;
    }
    out->count = count;
    return CHIRP_OK;
}
