#include "service/policy.h"

#include "service/lines.h"
#include "sink/folder.h"
#include "sink/json.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void chirp_policy_copy(chirp_alert_policy *to, const chirp_alert_policy *from)
{
    json_t *replaced = to->command;
    *to = *from;
    json_incref(to->command);
    json_decref(replaced);
}

bool chirp_policy_selects(const chirp_alert_policy *policy, const json_t *line)
{
    const json_t *far = json_object_get(line, "far_hz");
    if (json_is_number(far) && json_number_value(far) < policy->far_hz)
        return true;
    return policy->snr > 0 &&
           json_number_value(json_object_get(line, "network_snr")) >= policy->snr;
}

/* Paths need not be UTF-8. */
__attribute__((format(printf, 2, 3))) static json_t *with(json_t *variables, const char *fmt, ...)
{
    char text[2 * sizeof(chirp_path)];
    va_list args;
    va_start(args, fmt);
    vsnprintf(text, sizeof text, fmt, args);
    va_end(args);
    return chirp_json_appended(variables, json_string_nocheck(text));
}

static json_t *with_file(json_t *variables, const char *variable, const char *folder,
                         const char *subfolder, const json_t *name)
{
    if (!json_is_string(name))
        return with(variables, "%s=", variable);
    return with(variables, "%s=%s/%s/%s", variable, folder, subfolder, json_string_value(name));
}

static json_t *list_variables(const char *folder, const json_t *line, const chirp_alert *alert)
{
    json_t *list = with(json_array(), "CHIRP_ALERT_EVENT=%s", alert->event_id);
    list = with(list, "CHIRP_ALERT_ID=%s-%" PRId64, alert->event_id, alert->offset);
    list = with(list, "CHIRP_ALERT_UPDATE=%d", alert->is_update);
    list = with(list, "CHIRP_ALERT_EARLY_WARNING=%d", chirp_line_is_early_warning(line));
    list = with(list, "CHIRP_ALERT_TRY=%d", alert->tries);
    list = with(list, "CHIRP_ALERT_FOLDER=%s", folder);
    const json_t *followup = json_object_get(line, "followup");
    list = with_file(list, "CHIRP_ALERT_SERIES", folder, chirp_output_name(CHIRP_OUTPUT_FOLLOWUP),
                     json_object_get(followup, "file"));
    return with_file(list, "CHIRP_ALERT_COINC_XML", folder, chirp_output_name(CHIRP_OUTPUT_COINC),
                     json_object_get(followup, "coinc_xml"));
}

chirp_status chirp_policy_run(const chirp_alert_policy *policy, const char *folder, json_t *line,
                              chirp_alert *alert, chirp_error *err)
{
    if (json_object_set_new(line, "update", json_boolean(alert->is_update)) != 0)
        return chirp_fail(err, CHIRP_ERR_IO, "could not be given its line of candidates.jsonl");
    char *input;
    CHIRP_TRY(chirp_json_text(json_incref(line), 0, "the alert", &input, err));
    json_t *variables = list_variables(folder, line, alert);
    const chirp_status status = variables
                                    ? chirp_child_start(&alert->child, policy->command, variables,
                                                        input, policy->timeout_s, err)
                                    : chirp_fail_memory(err, "the alert");
    json_decref(variables);
    free(input);
    return status;
}
