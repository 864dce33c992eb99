/* The man page and the completion, against --help and the table of settings. */
#include "config/keys.h"
#include "support/program.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The page's source, with the characters that it gives by number put back. */
static const char *manual(void)
{
    static char plain[1 << 18];
    const char *page = test_run_ok("--manual").out;
    assert_true(strlen(page) < sizeof plain);
    char *to = plain;
    while (*page) {
        const bool is_escape = strncmp(page, "\\[u", 3) == 0;
        *to++ = (char)(is_escape ? strtol(page + 3, NULL, 16) : *page);
        page += is_escape ? strlen("\\[u0000]") : 1;
    }
    *to = '\0';
    return plain;
}

static void the_page_holds_every_command_option_and_setting(void **state)
{
    (void)state;
    const char *page = manual();
    int commands = 0;
    char name[64];
    for (const char *row = test_run_ok("--help").out; (row = strstr(row + 1, "\n  ")); commands++) {
        assert_int_equal(sscanf(row, "%63s", name), 1);
        const char *help = test_run_ok(name, "--help").out;
        for (const char *option = help; (option = strstr(option + 1, "\n  --"));) {
            assert_int_equal(sscanf(option, "%63s", name), 1);
            assert_contains(page, name);
        }
    }
    int sections = 0;
    for (const char *at = page; (at = strstr(at + 1, "\n.SS "));)
        sections++;
    assert_int_equal(sections, commands);
    for (const chirp_key *key = chirp_keys; key->name; key++)
        assert_contains(page, key->help);
}

/* What Bash offers at the end of this line, with a space after each word. */
static const char *offers(const char *line)
{
    const test_path script = test_write_text("chirpd.bash", test_run_ok("--completion").out);
    const test_path answer = test_scratch("offers");
    setenv("SCRIPT", script.text, 1);
    setenv("ANSWER", answer.text, 1);
    setenv("COMP_LINE", line, 1);
    assert_int_equal(
        system("bash -c 'source \"$SCRIPT\"; COMP_POINT=${#COMP_LINE};"
               "read -ra COMP_WORDS <<<\"$COMP_LINE.\";"
               "COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _chirpd;"
               "for w in \"${COMPREPLY[@]}\"; do printf \"%s \" $w; done' >\"$ANSWER\""),
        0);
    return test_read_text(answer.text);
}

static void bash_completes_commands_options_keys_and_choices(void **state)
{
    (void)state;
    assert_string_equal(offers("chirpd sim"), "simulate ");
    assert_string_equal(offers("chirpd bank --fo"), "--force ");
    assert_string_equal(offers("chirpd config --o"), "");
    assert_string_equal(offers("chirpd search -s filter.f_l"), "filter.f_low= ");
    assert_string_equal(offers("chirpd search --set=filter.f_l"), "filter.f_low= ");
    assert_string_equal(offers("chirpd search -s filter.engine="), "fast direct ");
    assert_string_equal(offers("chirpd search --set filter.engine=d"), "direct ");
    assert_string_equal(offers("chirpd jobs --scheduler "), "htcondor slurm ");
    assert_string_equal(offers("chirpd jobs --scheduler=s"), "slurm ");
    const char *keys = offers("chirpd search -s ");
    for (const chirp_key *key = chirp_keys; key->name; key++)
        assert_contains(keys, key->name);
}

static void bash_is_left_to_offer_files(void **state)
{
    (void)state;
    assert_string_equal(offers("chirpd search --bank "), "");
    assert_string_equal(offers("chirpd search -s psd.file="), "");
    assert_string_equal(offers("chirpd search -s filter.engine=fast f"), "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_page_holds_every_command_option_and_setting),
        cmocka_unit_test(bash_completes_commands_options_keys_and_choices),
        cmocka_unit_test(bash_is_left_to_offer_files),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
