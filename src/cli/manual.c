#include "cli/manual.h"

#include "config/keys.h"

#include <string.h>

/* Text in which nothing means anything to roff. Its indented lines are examples, and not filled. */
static void print_text(const char *text, FILE *to)
{
    for (const char *line = text; *line; line += *line == '\n') {
        const bool is_example = *line == ' ';
        fputs(is_example ? ".EX\n\\&" : *line == '\n' ? ".PP" : "\\&", to);
        for (; *line && *line != '\n'; line++) {
            if (strchr("\\-'`^~", *line))
                fprintf(to, "\\[u%04X]", (unsigned)*line);
            else
                fputc(*line, to);
        }
        fputs(is_example ? "\n.EE\n" : "\n", to);
    }
}

static void print_entry(const char *term, const char *meaning, FILE *to)
{
    fputs(".TP\n.B\n", to);
    print_text(term, to);
    print_text(meaning, to);
}

static void print_options(const cli_command *command, bool shared, FILE *to)
{
    const cli_flags flags = cli_list_flags(command);
    for (int i = 0; i < flags.count; i++)
        if (flags.items[i].is_shared == shared)
            print_entry(cli_flag_usage(&flags.items[i]).text, flags.items[i].option.help, to);
}

static void print_command(const cli_command *command, FILE *to)
{
    char text[1024];
    fprintf(to, ".SS %s\n", command->name);
    snprintf(text, sizeof text, "       chirpd %s %s\n\n%s.\n\n", command->name, command->usage,
             command->summary);
    print_text(text, to);
    if (command->details)
        print_text(command->details, to);
    print_options(command, false, to);
}

static void print_setting(const chirp_key *key, FILE *to)
{
    const chirp_key_values values = chirp_key_describe(key);
    char term[256], meaning[1024];
    snprintf(term, sizeof term, "%s = %s", key->name, *key->fallback ? key->fallback : "\"\"");
    snprintf(meaning, sizeof meaning, *values.text ? "%s (%s)" : "%s", key->help, values.text);
    print_entry(term, meaning, to);
}

void cli_print_manual(const cli_command *const *commands, FILE *to)
{
    fputs(".TH CHIRPD 1 \"\" \"chirpd " CHIRP_VERSION "\" \"User Commands\"\n.nh\n.ad l\n"
          ".SH NAME\nchirpd \\- " CLI_PURPOSE "\n"
          ".SH SYNOPSIS\n.B chirpd\n.I COMMAND\n[options]\n"
          ".SH DESCRIPTION\nResults go to stdout, and logs to stderr.\n"
          "Every command takes these options:\n",
          to);
    print_options(commands[0], true, to);
    fputs(".SH COMMANDS\n", to);
    for (size_t i = 0; commands[i]; i++)
        print_command(commands[i], to);
    fputs(".SH SETTINGS\nEach is shown with its default.\n", to);
    for (const chirp_key *key = chirp_keys; key->name; key++)
        print_setting(key, to);
    fputs(".SH EXIT STATUS\n" CLI_EXIT_STATUS ".\n"
          ".SH FILES\nUnder the folder in which chirpd is installed, such as /usr:\n",
          to);
    print_entry("share/chirpd/", "files of settings", to);
    print_entry("share/doc/chirpd/", "the full manual, and an example of the library's use", to);
}
