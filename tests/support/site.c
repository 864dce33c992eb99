#include "support/site.h"

#include <stdio.h>
#include <string.h>

static const char *const detectors[] = {"H1", "L1"};
static chirp_error err;

test_site site_make(const char *name, test_path store)
{
    test_site s = {.root = test_scratch(name), .store = store};
    assert_ok(chirp_path_join(s.root.text, "out", &s.out, &err), err);
    assert_ok(chirp_path_format(&s.h1, &err, "H1:%s/H1", s.root.text), err);
    assert_ok(chirp_path_format(&s.l1, &err, "L1:%s/L1", s.root.text), err);
    assert_ok(chirp_make_folders(s.h1.text + 3, &err), err);
    assert_ok(chirp_make_folders(s.l1.text + 3, &err), err);
    return s;
}

static chirp_path frame_in(const char *folder, const char *subfolder, const char *detector,
                           int second)
{
    chirp_path path;
    assert_ok(chirp_path_format(&path, &err, "%s/%s/%c-%s_SIM-%d-1.hdf5", folder, subfolder,
                                detector[0], detector, SITE_START_S + second),
              err);
    return path;
}

chirp_path site_stored(const test_site *s, const char *detector, int second)
{
    return frame_in(s->store.text, ".", detector, second);
}

chirp_path site_landed(const test_site *s, const char *detector, int second)
{
    return frame_in(s->root.text, detector, detector, second);
}

chirp_path site_output(const test_site *s, const char *name)
{
    chirp_path path;
    assert_ok(chirp_path_join(s->out.text, name, &path, &err), err);
    return path;
}

static bool is_chosen(const char *detector, int d)
{
    return !detector || strcmp(detector, detectors[d]) == 0;
}

void site_land(const test_site *s, const char *detector, int from_s, int to_s)
{
    const test_path staged = test_scratch("staged");
    for (int second = from_s; second < to_s; second++)
        for (int d = 0; d < 2; d++)
            if (is_chosen(detector, d)) {
                assert_int_equal(link(site_stored(s, detectors[d], second).text, staged.text), 0);
                assert_int_equal(rename(staged.text, site_landed(s, detectors[d], second).text), 0);
            }
}

void site_delete(const test_site *s, const char *detector, int from_s, int to_s)
{
    for (int second = from_s; second < to_s; second++)
        for (int d = 0; d < 2; d++)
            if (is_chosen(detector, d))
                unlink(site_landed(s, detectors[d], second).text);
}

double site_analysed_gps(const test_site *s)
{
    json_t *summary = json_load_file(site_output(s, "summary.json").text, 0, NULL);
    json_t *list = test_member(summary, "analysed.H1");
    json_t *last = json_array_get(list, json_array_size(list) - 1);
    const double gps_s = summary ? json_number_value(json_array_get(last, 1)) : -1;
    json_decref(summary);
    return gps_s;
}

static bool are_alike(json_t *a, json_t *b)
{
    return test_number(a, "template_id") == test_number(b, "template_id") &&
           fabs(test_number(a, "gps") - test_number(b, "gps")) < 0.002 &&
           json_object_size(test_member(a, "detectors")) ==
               json_object_size(test_member(b, "detectors")) &&
           json_is_null(test_member(a, "followup")) == json_is_null(test_member(b, "followup"));
}

json_t *site_final_word(const test_site *s, double second)
{
    json_t *near = test_near(test_candidates(s->out.text), SITE_START_S + second, 2);
    json_t *best = test_best(near), *last = json_array_get(near, json_array_size(near) - 1);
    assert_near(test_number(last, "stat"), test_number(best, "stat"), 0);
    assert_true(json_is_string(test_member(last, "event_id")));
    for (size_t i = 0; i < json_array_size(near); i++) {
        json_t *line = json_array_get(near, i);
        assert_true(json_equal(test_member(line, "event_id"), test_member(last, "event_id")));
        for (size_t j = 0; j < i; j++)
            assert_false(are_alike(json_array_get(near, j), line));
    }
    assert_near(test_number(last, "gps"), SITE_START_S + second, 0.03);
    return last;
}

double site_accounted_s(const test_site *s, const char *detector, int end_s, const char *reason)
{
    return test_accounted_s(test_summary(s->out.text), detector, SITE_START_S, SITE_START_S + end_s,
                            reason);
}
