/* Damages valid input at random. A parser must give sane values or one line that says why not.
 * CHIRP_FUZZ_ROUNDS makes the run longer; the sanitizers' build finds the most. */
#include "support/program.h"

#include "chirp/config.h"
#include "config/keys.h"
#include "core/hd.h"
#include "core/utc.h"
#include "source/listfile.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { USUAL_ROUNDS = 1500, MAX_TEXT = 8192 };

#ifdef __SANITIZE_ADDRESS__
/* libconfig 1.5 loses a quoted string that a syntax error interrupts. */
const char *__lsan_default_suppressions(void);
const char *__lsan_default_suppressions(void)
{
    return "leak:strbuf_append\nleak:libconfig_yylex";
}
#endif

/* Unlike test_write_text, it does not wait for the disk. */
static test_path write_case(const char *name, const char *text)
{
    const test_path path = test_scratch(name);
    unlink(path.text);
    FILE *file = fopen(path.text, "w");
    assert_non_null(file);
    fputs(text, file);
    assert_int_equal(fclose(file), 0);
    return path;
}

static void check_refusal(const chirp_error *err, const char *name)
{
    assert_contains(err->message, name);
    for (const char *c = err->message; *c; c++)
        assert_false(iscntrl((unsigned char)*c));
}

static void check_binary(const chirp_template *t)
{
    assert_true(t->mass1 > 0 && t->mass2 > 0 && fabs(t->spin1z) <= 1 && fabs(t->spin2z) <= 1);
    const double duration_s = chirp_template_duration_s(t, 24);
    assert_true(isfinite(duration_s) && duration_s >= 0);
}

static bool parse_bank(const char *text)
{
    const test_path path = write_case("bank", text);
    chirp_bank *bank;
    chirp_error err;
    if (chirp_bank_load(path.text, NULL, &bank, &err) != CHIRP_OK) {
        check_refusal(&err, path.text);
        return false;
    }
    for (size_t i = 0; i < chirp_bank_count(bank); i++)
        check_binary(chirp_bank_templates(bank) + i);
    chirp_bank_free(bank);
    return true;
}

static bool parse_injections(const char *text)
{
    const test_path path = write_case("injections", text);
    chirp_injections list;
    chirp_error err;
    if (chirp_injections_load(path.text, &(chirp_template){.f_lower_hz = 20}, &list, &err) !=
        CHIRP_OK) {
        check_refusal(&err, path.text);
        return false;
    }
    for (const chirp_injection *i = list.items; i < list.items + list.count; i++) {
        check_binary(&i->binary);
        assert_true(i->gps_s >= 0 && i->gps_s <= CHIRP_GPS_MAX_S && i->distance_mpc > 0);
        assert_true(isfinite(i->inclination_rad) && isfinite(i->coa_phase_rad) &&
                    isfinite(i->ra_rad) && isfinite(i->dec_rad) && isfinite(i->polarization_rad) &&
                    isfinite(i->volume_mpc3));
    }
    chirp_injections_free(&list);
    return true;
}

static bool parse_psd(const char *text)
{
    const test_path path = write_case("psd", text);
    chirp_psd psd;
    chirp_error err;
    if (chirp_psd_read(path.text, CHIRP_PSD_POWER, 24, 64, &psd, &err) != CHIRP_OK) {
        check_refusal(&err, path.text);
        return false;
    }
    for (size_t k = 0; k < psd.count; k++)
        assert_true(psd.values[k] > 0);
    chirp_psd_free(&psd);
    return true;
}

static void check_order(const chirp_segments *set)
{
    for (size_t i = 0; i < set->count; i++)
        assert_true(set->items[i].start < set->items[i].end &&
                    (i == 0 || set->items[i - 1].end < set->items[i].start));
}

static bool parse_lists(const char *text)
{
    const test_path path = write_case("list", text);
    const chirp_list_kind kinds[] = {CHIRP_LIST_SEGMENTS, CHIRP_LIST_GATES};
    chirp_quality quality = {0};
    chirp_error err;
    bool accepted = false;
    for (size_t i = 0; i < CHIRP_COUNT(kinds); i++) {
        if (chirp_quality_read(path.text, kinds[i], "H1", &quality, &err) == CHIRP_OK)
            accepted = true;
        else
            check_refusal(&err, path.text);
    }
    check_order(&quality.unlisted);
    check_order(&quality.gated);
    check_order(&quality.vetoed);
    chirp_quality_free(&quality);
    return accepted;
}

/* The caller frees the text. */
static char *printed(const chirp_config *config)
{
    char *text;
    size_t size;
    FILE *to = open_memstream(&text, &size);
    assert_non_null(to);
    chirp_config_print(config, to);
    fclose(to);
    return text;
}

/* Whatever is accepted must survive config.cfg. */
static void check_round_trip(const chirp_config *config)
{
    chirp_config again;
    chirp_error err;
    char *first = printed(config);
    assert_ok(chirp_config_init(&again, &err), err);
    assert_ok(chirp_config_read(&again, write_case("again.cfg", first).text, &err), err);
    char *second = printed(&again);
    assert_string_equal(first, second);
    free(first);
    free(second);
    chirp_config_free(&again);
}

static bool parse_settings(const char *text, bool is_file)
{
    chirp_config config;
    chirp_error err;
    assert_ok(chirp_config_init(&config, &err), err);
    const chirp_status status =
        is_file ? chirp_config_read(&config, write_case("fuzz.cfg", text).text, &err)
                : chirp_config_assign(&config, text, &err);
    if (status == CHIRP_OK)
        check_round_trip(&config);
    if (status != CHIRP_OK || chirp_config_check(&config, &err) != CHIRP_OK)
        check_refusal(&err, "");
    chirp_config_free(&config);
    return status == CHIRP_OK;
}

static bool parse_settings_file(const char *text)
{
    return parse_settings(text, true);
}

static bool parse_assignment(const char *text)
{
    return parse_settings(text, false);
}

static bool parse_time(const char *text)
{
    double gps_s, again_s;
    chirp_error err;
    if (chirp_value_time(text, &gps_s, &err) != CHIRP_OK) {
        check_refusal(&err, "GPS");
        return false;
    }
    assert_true(gps_s >= 0 && gps_s <= CHIRP_GPS_MAX_S);
    assert_true(chirp_utc_read(chirp_utc_text((chirp_gps)gps_s * CHIRP_SECOND).text, &again_s));
    assert_near(again_s, floor(gps_s), 0);
    return true;
}

static bool parse_input(const char *text)
{
    const chirp_input input = chirp_input_parse(text);
    assert_ptr_equal(input.path, text + (input.ifo.text[0] ? 3 : 0));
    if (input.ifo.text[0])
        assert_true(isupper((unsigned char)input.ifo.text[0]) &&
                    isdigit((unsigned char)input.ifo.text[1]));
    return input.ifo.text[0];
}

static void check_span(chirp_segment span)
{
    assert_true(span.start >= 0 && span.start <= span.end &&
                span.end - span.start <= CHIRP_MAX_FILE_S * CHIRP_SECOND);
}

static bool parse_file_name(const char *text)
{
    const chirp_name name = chirp_name_parse(text);
    check_span(name.span);
    assert_in_range(name.stem_length, 0, strlen(text));
    return name.span.end > 0;
}

static chirp_status check_line(void *context, const chirp_list_line *line, chirp_error *err)
{
    (void)context, (void)err;
    check_span(line->span);
    return CHIRP_OK;
}

static bool parse_file_list(const char *text)
{
    const test_path path = write_case("files", text);
    chirp_error err;
    if (chirp_list_file_read((chirp_input){{""}, path.text}, check_line, NULL, &err) == CHIRP_OK)
        return true;
    check_refusal(&err, path.text);
    return false;
}

typedef struct {
    const char *name;
    bool (*parse)(const char *text); /* whether it accepts the text */
    const char *seeds[8];
} target;

static const target targets[] = {
    {"text banks",
     parse_bank,
     {"mass1,mass2,spin1z,f_lower,approximant,template_hash\r\n1.4,1.3,0.02,25,TaylorF2,7\r\n"
      "36,29,-0.3,0,\"IMRPhenomD\",-8\r\n",
      "My bank\nM1 (Msun);m2;phase_order\n[Msun];Msun;-\n1,4;1,3;4\n\n10;5;7 # a note\n",
      "# mass2 mass1\n1.0e+00 2.5e+00\n3\t4\n"}},
#ifdef CHIRP_HAVE_EXPAT
    {"XML banks",
     parse_bank,
     {"<LIGO_LW><Table Name='g:sngl_inspiral:table'><Column Name='ifo'/><Column Name='s:mass2'/>"
      "<Column Name='mass1'/><Column Name='alpha6'/><Stream Delimiter=','>\n\"H1,\\\"&amp;\",1,2,"
      "27,\n,3,4,\n</Stream></Table></LIGO_LW>\n"}},
#endif
    {"injections",
     parse_injections,
     {"tc mass1 mass2 distance_mpc iota ra dec psi phase f_ref volume\n"
      "1400000100.25 1.4 1.3 40 0.5 3.45 -0.41 0 1 20 5\n1400000200 36 29 900 2.5 1 -1 0.8 0 0 "
      "1\n"}},
    {"spectra",
     parse_psd,
     {"0 0\n10 1e-42\n30.5 3e-46\n50 2e-47\n100 1e-47\n", "psd|n|f\n1e-46|1|20\n2e-46|2|70\n"}},
    {"lists",
     parse_lists,
     {"ifo,flag,start,end\nH1,OK,1400000100,1400000200\nL1,OK,1400000150,1400000300.5\n",
      "0\t1400000100\t1400000110\t10\n1\t1400000105\t1400000125\t20\n",
      "1400000100.25 0.125 0.25\n1400000050 3 0.5\n"}},
    {"settings files",
     parse_settings_file,
     {"filter = { f_low = 30; engine = \"direct\"; }; /* a */ # b\n"
      "simulate = { seed = 5000000000L; }; psd = { H1 = \"a \\\"b\\\".txt\"; };\n",
      "alert = { command = [\"echo\", \"x\"]; }; search : { from = \"2017-08-17\" }\n"}},
    {"assignments",
     parse_assignment,
     {"filter.f_low=24.5", "filter.chisq_bins=16", "waveform.order=3.5", "asd.L1=a b/é.txt",
      "simulate.seed=123456789012", "alert.command=[\"echo\", \"x\"]", "search.to=1187008882.4"}},
    {"times",
     parse_time,
     {"2017-08-17 12:41:04.4", "2016-12-31T23:59:60Z", "17 Aug 2017 14:41 +02:00",
      "August 17, 2017", "1187008882"}},
    {"file names", parse_file_name, {"a/H-H1_llhoft-1400000000-1.gwf", "L-X-1126259640-4096.h5"}},
    {"lists of files",
     parse_file_list,
     {"H H1_X 1400000000 4096 file://localhost/x/a%20b.gwf\r\nL L1_X - - \"y/c.h5\" # a note\n",
      "# files\nH1:'a #1.hdf5'\n"}},
    {"inputs", parse_input, {"H1:frames", "l1:a:b", "V1:"}},
};

static size_t draw(size_t below)
{
    static unsigned short seed[3] = {1, 2, 3};
    return (size_t)nrand48(seed) % below;
}

static void splice(char *text, size_t at, size_t removed, const char *added, size_t length)
{
    static char rest[MAX_TEXT], insert[MAX_TEXT];
    snprintf(insert, sizeof insert, "%.*s", (int)length, added);
    snprintf(rest, sizeof rest, "%s", text + at + removed);
    if (at + strlen(insert) + strlen(rest) < MAX_TEXT)
        stpcpy(stpcpy(text + at, insert), rest);
}

static void mutate(char *text)
{
    static const char *const words[] = {",",
                                        ";",
                                        "|",
                                        "\t",
                                        " ",
                                        "\n",
                                        "\r",
                                        "\"",
                                        "'",
                                        "#",
                                        "(",
                                        "[",
                                        "\\",
                                        "<",
                                        "-",
                                        ".",
                                        "0",
                                        "nan",
                                        "inf",
                                        "1e308",
                                        "1e-320",
                                        "0x1",
                                        "\xEF\xBB\xBF",
                                        "99999999999999999999"};
    const size_t length = strlen(text), at = draw(length + 1);
    const size_t wanted = draw(8), span = CHIRP_MIN(wanted, length - at);
    const char *word = words[draw(CHIRP_COUNT(words))];
    switch (draw(5)) {
    case 0:
        splice(text, at, span, "", 0);
        break;
    case 1:
        splice(text, at, span > 0, (char[]){(char)(1 + draw(255)), '\0'}, 1);
        break;
    case 2:
        splice(text, at, strspn(text + at, "0123456789."), word, strlen(word));
        break;
    case 3:
        splice(text, at, 0, text + draw(length + 1), 64);
        break;
    default:
        for (size_t repeats = draw(8) ? 1 : 600; repeats > 0; repeats--)
            splice(text, at, 0, text + at, span);
    }
}

static void fuzz(void **state)
{
    const target *t = *state;
    const char *asked = getenv("CHIRP_FUZZ_ROUNDS");
    const long rounds = asked ? strtol(asked, NULL, 10) : USUAL_ROUNDS;
    size_t seeds = 0;
    for (; t->seeds[seeds]; seeds++)
        if (!t->parse(t->seeds[seeds]))
            fail_msg("a valid text was refused:\n%s", t->seeds[seeds]);
    long accepted = 0;
    for (long round = 0; round < rounds; round++) {
        static char text[MAX_TEXT];
        snprintf(text, sizeof text, "%s", t->seeds[(size_t)round % CHIRP_MAX(seeds, 1)]);
        for (size_t changes = 1 + draw(4); changes > 0; changes--)
            mutate(text);
        accepted += t->parse(text);
    }
    assert_in_range(accepted, 1, rounds - 1);
}

int main(void)
{
    struct CMUnitTest tests[CHIRP_COUNT(targets)];
    for (size_t i = 0; i < CHIRP_COUNT(targets); i++)
        tests[i] = (struct CMUnitTest){
            .name = targets[i].name, .test_func = fuzz, .initial_state = (void *)&targets[i]};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
