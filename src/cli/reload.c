#include "cli/reload.h"

#include "chirp/log.h"
#include "config/keys.h"
#include "core/file.h"

#include <stdlib.h>
#include <string.h>

struct cli_revision {
    cli_args args;
    chirp_quality qualities[CHIRP_MAX_DETECTORS];
};

chirp_status cli_service_options(const chirp_config *config, chirp_service_options *out,
                                 chirp_error *err)
{
    const char *command = config->alert_command;
    *out = (chirp_service_options){
        .listen = config->listen,
        .listen_is_required = config->listen && strcmp(config->listen, CHIRP_DEFAULT_LISTEN) != 0,
        .stall_timeout_s = config->stall_timeout_s,
        .alert = {.command = command ? json_loads(command, 0, NULL) : NULL,
                  .far_hz = config->alert_far_hz,
                  .snr = config->alert_snr,
                  .timeout_s = config->alert_timeout_s,
                  .retries = config->alert_retries}};
    return command && !out->alert.command ? chirp_fail_memory(err, "alert.command") : CHIRP_OK;
}

void cli_revision_free(cli_revision *revision)
{
    if (!revision)
        return;
    for (int d = 0; d < CHIRP_MAX_DETECTORS; d++)
        chirp_quality_free(&revision->qualities[d]);
    chirp_config_free(&revision->args.config);
    free(revision);
}

/* A pipe, read a second time, would pass for a file that sets nothing. */
static chirp_status refuse_pipe(const char *path, chirp_error *err)
{
    return chirp_path_refuse_pipe(path, "cannot be read again", err);
}

static chirp_status refuse_piped_lists(const chirp_config *config, chirp_error *err)
{
    const chirp_detector_texts *const lists[] = {&config->gate_files, &config->veto_files,
                                                 &config->segments_files, NULL};
    for (const chirp_detector_texts *const *list = lists; *list; list++)
        for (int i = 0; i < (*list)->count; i++)
            CHIRP_TRY(refuse_pipe((*list)->items[i].text, err));
    return CHIRP_OK;
}

static chirp_status read_revision(const cli_args *args, const chirp_source *source,
                                  cli_revision *out, chirp_error *err)
{
    bool wants_help;
    CHIRP_TRY(refuse_pipe(args->settings_pipe, err));
    CHIRP_TRY(cli_parse(args->command, args->argc, args->argv, &out->args, &wants_help, err));
    CHIRP_TRY(refuse_piped_lists(&out->args.config, err));
    for (int d = 0; d < chirp_source_detector_count(source); d++)
        CHIRP_TRY(chirp_config_quality(&out->args.config, chirp_source_detector_name(source, d),
                                       &out->qualities[d], err));
    return CHIRP_OK;
}

static chirp_status change_service(const chirp_config *config, chirp_service *service,
                                   chirp_error *err)
{
    chirp_service_options options;
    CHIRP_TRY(cli_service_options(config, &options, err));
    const chirp_status status = chirp_service_change(service, &options, err);
    json_decref(options.alert.command);
    return status;
}

/* Logs and lists the daemon's settings that differ from those of its run, and cannot be changed. */
static json_t *list_waiting(const cli_args *args, const chirp_config *wanted)
{
    json_t *names = json_array();
    for (const chirp_key *key = chirp_keys; key->name; key++) {
        if (key->live || !chirp_key_differs(key, args->command->groups, &args->config, wanted))
            continue;
        const char *group_end = strchr(key->name, '.');
        json_t *name = key->per_detector
                           ? json_sprintf("%.*s.IFO", (int)(group_end - key->name), key->name)
                           : json_string(key->name);
        if (json_array_append_new(names, name) == 0)
            chirp_log_warn("%s keeps its old value: it needs a new run", json_string_value(name));
    }
    return names;
}

cli_revision *cli_reload(const cli_args *args, const chirp_source *source, chirp_service *service)
{
    chirp_service_begin_reload(service);
    chirp_error err;
    cli_revision *revision = calloc(1, sizeof *revision);
    chirp_status status = revision ? read_revision(args, source, revision, &err)
                                   : chirp_fail_memory(&err, "the settings");
    if (status == CHIRP_OK)
        status = change_service(&revision->args.config, service, &err);
    if (status != CHIRP_OK) {
        chirp_service_end_reload(service, &err, NULL);
        chirp_log_warn("keeping the old settings: %s", err.message);
        cli_revision_free(revision);
        return NULL;
    }
    json_t *waiting = list_waiting(args, &revision->args.config);
    chirp_service_end_reload(service, NULL, waiting);
    json_decref(waiting);
    return revision;
}

void cli_revision_apply(cli_revision *revision, chirp_search_options *options,
                        chirp_quality *qualities)
{
    const chirp_config *config = &revision->args.config;
    options->trigger_threshold = config->trigger_threshold;
    options->followup_far_hz = config->followup_far_hz;
    options->retention_s = config->retention_days * CHIRP_DAY_S;
    options->coinc_far_hz = config->coinc_far_hz;
    chirp_source_set_timeout(options->source, config->serve_timeout_s);
    for (int d = 0; d < chirp_source_detector_count(options->source); d++) {
        chirp_quality_free(&qualities[d]);
        qualities[d] = revision->qualities[d];
        revision->qualities[d] = (chirp_quality){0};
    }
    chirp_log_info("settings reloaded");
}
