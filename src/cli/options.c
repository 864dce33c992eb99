#include "cli/cli.h"
#include "config/value.h"
#include "core/file.h"
#include "core/hd.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

enum { OPTION_BANK = 256, OPTION_DEVICE, OPTION_OWN };

static const struct {
    int code; /* its letter, if it has one */
    cli_option option;
} shared_options[] = {
    {'o', {"output", "PATH", NULL}}, /* each command says what it names */
    {'c', {"config", "FILE", "read settings from a libconfig file (repeatable)"}},
    {'s', {"set", "KEY=VALUE", "change a setting, whatever the files say (repeatable)"}},
    {OPTION_BANK, {"bank", "FILE", "short for -s bank.file=FILE"}},
    {OPTION_DEVICE,
     {"device", "LIST", "short for -s filter.device=LIST: auto, cpu, or GPUs as 0,1"}},
    {'h', {"help", NULL, "print this help"}},
};

typedef struct {
    struct option items[CHIRP_COUNT(shared_options) + CLI_MAX_OPTIONS + 1];
} option_list;

static int count_options(const cli_command *command)
{
    int count = 0;
    while (command->options && count < CLI_MAX_OPTIONS && command->options[count].name)
        count++;
    return count;
}

static struct option long_option(const cli_option *option, int code)
{
    return (struct option){option->name, option->value ? required_argument : no_argument, NULL,
                           code};
}

static option_list list_options(const cli_command *command)
{
    option_list list = {0};
    struct option *next = list.items;
    for (size_t i = 0; i < CHIRP_COUNT(shared_options); i++)
        *next++ = long_option(&shared_options[i].option, shared_options[i].code);
    for (int i = 0; i < count_options(command); i++)
        *next++ = long_option(&command->options[i], OPTION_OWN + i);
    return list;
}

cli_flags cli_list_flags(const cli_command *command)
{
    cli_flags flags = {0};
    if (command->output) {
        flags.items[0] = (cli_flag){.option = shared_options[0].option, .letter = 'o'};
        flags.items[flags.count++].option.help = command->output;
    }
    for (int i = 0; i < count_options(command); i++)
        flags.items[flags.count++] = (cli_flag){.option = command->options[i]};
    for (size_t i = 1; i < CHIRP_COUNT(shared_options); i++) {
        const int code = shared_options[i].code;
        flags.items[flags.count++] =
            (cli_flag){shared_options[i].option, code < OPTION_BANK ? code : 0, .is_shared = true};
    }
    return flags;
}

cli_flag_text cli_flag_usage(const cli_flag *flag)
{
    const char *value = flag->option.value;
    const char letter[] = {'-', (char)flag->letter, ',', ' ', '\0'};
    cli_flag_text usage;
    snprintf(usage.text, sizeof usage.text, "%s--%s%s%s", flag->letter ? letter : "",
             flag->option.name, value ? " " : "", value ? value : "");
    return usage;
}

static chirp_status refuse_option(const cli_command *command, const option_list *list,
                                  const char *given, chirp_error *err)
{
    if (optopt >= OPTION_OWN || optopt == 'h')
        return chirp_fail(err, CHIRP_ERR_CONFIG, "%s: this option takes no value", given);
    if (optopt != 0)
        return chirp_fail(err, CHIRP_ERR_CONFIG, "unknown option -%c (see 'chirpd %s --help')",
                          optopt, command->name);
    chirp_nearest nearest = {.word = given + 2};
    for (const struct option *option = list->items; option->name; option++)
        chirp_nearest_offer(&nearest, option->name);
    return chirp_fail(err, CHIRP_ERR_CONFIG,
                      "unknown option %s; did you mean --%s? (see 'chirpd %s --help')", given,
                      nearest.best, command->name);
}

/* The command line is read three times, so that -s overrides -c wherever they stand. */
typedef enum { READ_OPTIONS, READ_FILES, READ_SETTINGS } pass;

static chirp_status take_alias(const char *name, chirp_config *config, chirp_error *err)
{
    static const struct {
        const char *option, *key;
    } aliases[] = {{"simulate", "simulate.duration"},
                   {"duration", "simulate.duration"},
                   {"detectors", "simulate.detectors"},
                   {"start", "simulate.start"},
                   {"seed", "simulate.seed"},
                   {"glitch-rate", "simulate.glitch_rate"},
                   {"from", "search.from"},
                   {"to", "search.to"}};
    for (size_t i = 0; i < CHIRP_COUNT(aliases); i++)
        if (strcmp(aliases[i].option, name) == 0 &&
            chirp_config_set(config, aliases[i].key, optarg, err) != CHIRP_OK)
            return chirp_fail(err, CHIRP_ERR_CONFIG, "--%s%s", name,
                              err->message + strlen(aliases[i].key));
    return CHIRP_OK;
}

static chirp_status take_setting(pass now, int option, cli_args *args, chirp_error *err)
{
    chirp_config *config = &args->config;
    if (option == 'c' && chirp_path_is_pipe(optarg))
        args->settings_pipe = optarg;
    if (now == READ_FILES)
        return option == 'c' ? chirp_config_read(config, optarg, err) : CHIRP_OK;
    switch (option) {
    case 's':
        return chirp_config_assign(config, optarg, err);
    case OPTION_BANK:
        return chirp_config_set(config, "bank.file", optarg, err);
    case OPTION_DEVICE:
        return chirp_config_set(config, "filter.device", optarg, err);
    default:
        return option >= OPTION_OWN && args->command->simulates
                   ? take_alias(args->command->options[option - OPTION_OWN].name, config, err)
                   : CHIRP_OK;
    }
}

static chirp_status take_own_option(int index, cli_args *args, chirp_error *err)
{
    const cli_command *command = args->command;
    args->values[index] = optarg ? optarg : "";
    if (!command->repeatable || strcmp(command->repeatable, command->options[index].name) != 0)
        return CHIRP_OK;
    if (args->repeat_count == CLI_MAX_REPEATS)
        return chirp_fail(err, CHIRP_ERR_CONFIG, "--%s may be given %d times at most",
                          command->repeatable, CLI_MAX_REPEATS);
    args->repeats[args->repeat_count++] = optarg;
    return CHIRP_OK;
}

static chirp_status scan(pass now, int argc, char **argv, cli_args *args, bool *wants_help,
                         chirp_error *err)
{
    const option_list list = list_options(args->command);
    optind = 0;
    for (int option; (option = getopt_long(argc, argv, ":c:s:o:h", list.items, NULL)) != -1;) {
        if (now != READ_OPTIONS)
            CHIRP_TRY(take_setting(now, option, args, err));
        else if (option == '?')
            return refuse_option(args->command, &list, argv[optind - 1], err);
        else if (option == ':' || (optarg && !*optarg))
            return chirp_fail(err, CHIRP_ERR_CONFIG, "%s needs a value",
                              argv[optind - (*argv[optind - 1] ? 1 : 2)]);
        else if (option == 'h')
            *wants_help = true;
        else if (option == 'o')
            args->output = optarg;
        else if (option >= OPTION_OWN)
            CHIRP_TRY(take_own_option(option - OPTION_OWN, args, err));
    }
    args->operands = argv + optind;
    args->operand_count = argc - optind;
    return CHIRP_OK;
}

static chirp_status check_usage(const cli_args *args, chirp_error *err)
{
    const cli_command *command = args->command;
    if (args->output && !command->output)
        chirp_error_set(err, "%s takes no -o", command->name);
    else if (!args->output && command->output && !command->output_optional)
        chirp_error_set(err, "-o is missing: name the %s", command->output);
    else if (args->operand_count > 0 && !command->operands)
        chirp_error_set(err, "unexpected argument '%s'", args->operands[0]);
    else if (args->operand_count == 0 && command->operands && !command->operands_optional &&
             !(command->simulates && args->config.simulate_duration_s > 0))
        chirp_error_set(err, "no %s given", command->operands);
    else
        return CHIRP_OK;
    return chirp_fail(err, CHIRP_ERR_CONFIG, "%s (see 'chirpd %s --help')", err->message,
                      command->name);
}

static chirp_status apply_presets(const char *const *presets, chirp_config *config,
                                  chirp_error *err)
{
    for (const char *const *preset = presets; preset && *preset; preset++)
        CHIRP_TRY(chirp_config_assign(config, *preset, err));
    return CHIRP_OK;
}

chirp_status cli_parse(const cli_command *command, int argc, char **argv, cli_args *args,
                       bool *wants_help, chirp_error *err)
{
    *args = (cli_args){.command = command, .argc = argc, .argv = argv};
    *wants_help = false;
    CHIRP_TRY(chirp_config_init(&args->config, err));
    CHIRP_TRY(apply_presets(command->presets, &args->config, err));
    CHIRP_TRY(scan(READ_OPTIONS, argc, argv, args, wants_help, err));
    if (command->more_presets)
        CHIRP_TRY(apply_presets(command->more_presets(args), &args->config, err));
    if (*wants_help)
        return CHIRP_OK;
    const int own_duration_s = args->config.simulate_duration_s;
    CHIRP_TRY(scan(READ_FILES, argc, argv, args, wants_help, err));
    /* A file of every setting has 0 for no duration, which leaves the command its own. */
    if (args->config.simulate_duration_s == 0)
        args->config.simulate_duration_s = own_duration_s;
    CHIRP_TRY(scan(READ_SETTINGS, argc, argv, args, wants_help, err));
    CHIRP_TRY(chirp_config_check(&args->config, err));
    return check_usage(args, err);
}

void cli_print_help(const cli_args *args, FILE *to)
{
    const cli_command *command = args->command;
    fprintf(to, "Usage: chirpd %s %s\n\n%s.\n", command->name, command->usage, command->summary);
    if (command->details)
        fprintf(to, "\n%s\n", command->details);
    fputs("\nOptions:\n", to);
    const cli_flags flags = cli_list_flags(command);
    for (int i = 0; i < flags.count; i++)
        fprintf(to, "  %-21s %s\n", cli_flag_usage(&flags.items[i]).text,
                flags.items[i].option.help);
    chirp_config_print_help(&args->config, command->groups, to);
}

const char *cli_value(const cli_args *args, const char *name)
{
    for (int i = 0; i < count_options(args->command); i++)
        if (strcmp(args->command->options[i].name, name) == 0)
            return args->values[i];
    return NULL;
}

static chirp_status name_option(chirp_status status, const char *name, chirp_error *err)
{
    return status == CHIRP_OK ? status : chirp_fail(err, status, "--%s %s", name, err->message);
}

chirp_status cli_number(const cli_args *args, const char *name, double min, double max,
                        double *value, chirp_error *err)
{
    const char *text = cli_value(args, name);
    return text ? name_option(chirp_value_number(text, min, max, value, err), name, err) : CHIRP_OK;
}

chirp_status cli_integer(const cli_args *args, const char *name, int64_t min, int64_t max,
                         int64_t *value, chirp_error *err)
{
    const char *text = cli_value(args, name);
    return text ? name_option(chirp_value_integer(text, min, max, value, err), name, err)
                : CHIRP_OK;
}
