#include "cli/manual.h"
#include "config/keys.h"

#include <string.h>

/* Bash cuts words at = and :, so this reads the line. With no answer, Bash offers files. */
static const char function[] =
    "_chirpd() {\n"
    "    local line=${COMP_LINE:0:COMP_POINT} words=\n"
    "    local word=${line##*[ =]}\n"
    "    if ((COMP_CWORD == 1)); then\n"
    "        words=$(_chirpd_words commands)\n"
    "    elif [[ $line =~ \\ (-s\\ *|--set[\\ =]+)[^\\ =]*$ && $word != -s* ]]; then\n"
    "        words=$(_chirpd_words keys)\n"
    "        compopt -o nospace 2>/dev/null\n"
    "    elif [[ $word == -* ]]; then\n"
    "        words=$(_chirpd_words \"${COMP_WORDS[1]} options\")\n"
    "    elif [[ $line =~ \\ (--[a-z-]+)[\\ =]+[^\\ =]*$ ]]; then\n"
    "        words=$(_chirpd_words \"${COMP_WORDS[1]} ${BASH_REMATCH[1]}\")\n"
    "    elif [[ $line =~ [\\ =]([^\\ =]+=)[^\\ =]*$ ]]; then\n"
    "        words=$(_chirpd_words \"${BASH_REMATCH[1]}\")\n"
    "    fi\n"
    "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\")\n"
    "}\n\n"
    "complete -o default -F _chirpd chirpd\n";

/* The options, and the choices of those whose value is written as "one|other". */
static void print_options(const cli_command *command, FILE *to)
{
    const cli_flags flags = cli_list_flags(command);
    fprintf(to, "    '%s options') echo", command->name);
    for (int i = 0; i < flags.count; i++)
        fprintf(to, " --%s", flags.items[i].option.name);
    fputs(" ;;\n", to);
    for (int i = 0; i < flags.count; i++) {
        const cli_option *option = &flags.items[i].option;
        if (option->value && strchr(option->value, '|'))
            fprintf(to, "    '%s --%s') tr '|' ' ' <<<'%s' ;;\n", command->name, option->name,
                    option->value);
    }
}

static void print_settings(FILE *to)
{
    fputs("    keys) echo", to);
    for (const chirp_key *key = chirp_keys; key->name; key++)
        fprintf(to, " %s=", key->name);
    fputs(" ;;\n", to);
    for (const chirp_key *key = chirp_keys; key->name; key++) {
        if (!key->choices)
            continue;
        fprintf(to, "    %s=) echo", key->name);
        for (const chirp_choice *choice = key->choices; choice->name; choice++)
            fprintf(to, " %s", choice->name);
        fputs(" ;;\n", to);
    }
}

void cli_print_completion(const cli_command *const *commands, FILE *to)
{
    fputs("# Bash completion for chirpd " CHIRP_VERSION "\n\n"
          "_chirpd_words() {\n    case $1 in\n    commands) echo --help --version",
          to);
    for (size_t i = 0; commands[i]; i++)
        fprintf(to, " %s", commands[i]->name);
    fputs(" ;;\n", to);
    for (size_t i = 0; commands[i]; i++)
        print_options(commands[i], to);
    print_settings(to);
    fprintf(to, "    esac\n}\n\n%s", function);
}
