#include "sink/gracedb.h"

#include "core/hd.h"
#include "core/text.h"
#include "sink/folder.h"
#include "sink/ligolw_text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* clang-format off */
#define ID(name, value) {name, "int_8s", value, NULL}
#define INT(name, value) {name, "int_4s", value, NULL}
#define REAL4(name, value) {name, "real_4", value, NULL}
#define REAL8(name, value) {name, "real_8", value, NULL}
#define TEXT(name, value) {name, "lstring", NAN, value}
#define UNUSED(name) REAL4(name, NAN)
/* clang-format on */
#define ROW(to, table, row, ...)                                                                   \
    chirp_xml_row(to, table, row, (const chirp_xml_field[]){__VA_ARGS__},                          \
                  CHIRP_COUNT(((const chirp_xml_field[]){__VA_ARGS__})))

typedef struct {
    char text[3 * CHIRP_MAX_DETECTORS];
} detector_list;

/* A detector with data, whether or not it gave a trigger. */
typedef struct {
    const chirp_candidate_trigger *peak;
    const chirp_detector_series *series;
    size_t sample; /* the peak's, in the series */
} part;

typedef struct {
    const chirp_candidate *candidate;
    const char *file_name;
    int count;
    part parts[CHIRP_MAX_DETECTORS];
    size_t reach; /* samples that every series has on both sides of its peak */
    detector_list observing, triggered;
} event;

static void append(detector_list *list, const char *detector)
{
    const size_t used = strlen(list->text);
    snprintf(list->text + used, sizeof list->text - used, "%s%s", used ? "," : "", detector);
}

static void gather(const chirp_candidate *candidate, const chirp_series *series, event *e)
{
    *e = (event){.candidate = candidate, .reach = SIZE_MAX};
    for (int i = 0; i < candidate->trigger_count; i++)
        append(&e->triggered, candidate->triggers[i].detector);
    for (int d = 0; d < CHIRP_MAX_DETECTORS; d++) {
        const chirp_candidate_trigger *peak = &candidate->exact[d];
        const chirp_detector_series *s = chirp_series_find(series, peak->detector);
        if (!s || s->psd.count == 0)
            continue;
        const double at = round((chirp_gps_seconds(peak->time) - s->snr.start) / s->snr.step);
        const size_t sample = (size_t)at, reach = CHIRP_MIN(sample, s->snr.count - 1 - sample);
        e->parts[e->count++] = (part){peak, s, sample};
        e->reach = CHIRP_MIN(e->reach, reach);
        append(&e->observing, peak->detector);
    }
}

static double whole_seconds(chirp_gps time)
{
    return (double)chirp_floor_div(time, CHIRP_SECOND);
}

static double nanoseconds(chirp_gps time)
{
    return (double)(time % CHIRP_SECOND);
}

/* BAYESTAR takes the phase convention from the name of the event's program, and refuses a name
 * that it does not know. chirpd's convention is PyCBC's. */
static void write_processes(FILE *to, const event *e)
{
    static const char *const rows[][3] = {
        {"pycbc", "made by chirpd; this name gives its phase convention", NULL},
        {"chirpd", "format_version 1", CHIRP_VERSION}};
    for (int i = 0; i < (int)CHIRP_COUNT(rows); i++)
        ROW(to, "process", i, TEXT("program", rows[i][0]), TEXT("comment", rows[i][1]),
            TEXT("version", rows[i][2]), TEXT("ifos", e->observing.text),
            INT("cvs_entry_time", NAN), TEXT("cvs_repository", NULL), TEXT("domain", NULL),
            INT("start_time", NAN), INT("end_time", NAN),
            INT("is_online", e->candidate->event_id[0] != '\0'), INT("jobid", NAN),
            TEXT("node", NULL), INT("unix_procid", NAN), TEXT("username", NULL),
            ID("process_id", i));
    chirp_xml_end_table(to);
}

/* This is where BAYESTAR looks for the PSDs, unless it is given a second file. */
static void write_psd_source(FILE *to, const event *e)
{
    ROW(to, "process_params", 0, TEXT("program", "pycbc"), TEXT("param", "--reference-psd"),
        TEXT("type", "lstring"), TEXT("value", e->file_name), ID("process:process_id", 0));
    chirp_xml_end_table(to);
}

static void write_links(FILE *to, const event *e)
{
    ROW(to, "coinc_definer", 0, ID("coinc_def_id", 0),
        TEXT("description", "sngl_inspiral&lt;--&gt;sngl_inspiral coincs"),
        TEXT("search", "inspiral"), {"search_coinc_type", "int_4u", 0, NULL});
    chirp_xml_end_table(to);
    for (int i = 0; i < e->count; i++)
        ROW(to, "time_slide", i, TEXT("instrument", e->parts[i].peak->detector), REAL8("offset", 0),
            ID("process:process_id", 0), ID("time_slide_id", 0));
    chirp_xml_end_table(to);
    for (int i = 0; i < e->count; i++)
        ROW(to, "coinc_event_map", i, ID("coinc_event:coinc_event_id", 0), ID("event_id", i),
            {"table_name", "char_v", NAN, "sngl_inspiral"});
    chirp_xml_end_table(to);
}

static void write_coincidence(FILE *to, const event *e)
{
    const chirp_candidate *c = e->candidate;
    ROW(to, "coinc_event", 0, ID("coinc_definer:coinc_def_id", 0), ID("coinc_event_id", 0),
        TEXT("instruments", e->observing.text), REAL8("likelihood", c->stat),
        {"nevents", "int_4u", e->count, NULL}, ID("process:process_id", 0),
        ID("time_slide:time_slide_id", 0));
    chirp_xml_end_table(to);
    const double far_hz = c->far.hz > 0 ? c->far.hz : NAN;
    ROW(to, "coinc_inspiral", 0, ID("coinc_event:coinc_event_id", 0), REAL8("combined_far", far_hz),
        REAL8("false_alarm_rate", far_hz), INT("end_time", whole_seconds(c->time)),
        INT("end_time_ns", nanoseconds(c->time)), TEXT("ifos", e->triggered.text),
        REAL8("mass", c->tmpl.mass1 + c->tmpl.mass2),
        REAL8("mchirp", chirp_template_chirp_mass(&c->tmpl)), REAL8("minimum_duration", NAN),
        REAL8("snr", c->network_snr));
    chirp_xml_end_table(to);
}

/* GraceDB wants every column declared. A null must not end the last row, so event_id does. */
static void write_single(FILE *to, const event *e, int index)
{
    const chirp_template *t = &e->candidate->tmpl;
    const chirp_candidate_trigger *peak = e->parts[index].peak;
    const chirp_detector_series *series = e->parts[index].series;
    const double total = t->mass1 + t->mass2, bins = series->chisq_bins;
    const double f_final_hz = fmin(chirp_template_f_end_hz(t), 0.5 / series->snr.step);
    ROW(to, "sngl_inspiral", index, TEXT("ifo", peak->detector), TEXT("search", "chirpd"),
        INT("end_time", whole_seconds(peak->time)), INT("end_time_ns", nanoseconds(peak->time)),
        REAL4("snr", peak->snr), REAL4("coa_phase", peak->phase_rad),
        REAL4("chisq", bins > 0 ? peak->chisq_reduced : NAN),
        INT("chisq_dof", bins > 0 ? 2 * bins - 2 : NAN), REAL8("sigmasq", peak->sigmasq),
        REAL4("eff_distance", sqrt(peak->sigmasq) / peak->snr), REAL4("mass1", t->mass1),
        REAL4("mass2", t->mass2), REAL4("mchirp", chirp_template_chirp_mass(t)),
        REAL4("mtotal", total), REAL4("eta", t->mass1 * t->mass2 / (total * total)),
        REAL4("spin1x", 0), REAL4("spin1y", 0), REAL4("spin1z", t->spin1z), REAL4("spin2x", 0),
        REAL4("spin2y", 0), REAL4("spin2z", t->spin2z), REAL4("f_final", f_final_hz),
        REAL8("template_duration", chirp_template_duration_s(t, series->f_start_hz)),
        TEXT("channel", NULL), REAL8("end_time_gmst", NAN), REAL8("event_duration", NAN),
        INT("impulse_time", NAN), INT("impulse_time_ns", NAN), INT("bank_chisq_dof", NAN),
        INT("cont_chisq_dof", NAN), UNUSED("bank_chisq"), UNUSED("cont_chisq"), UNUSED("Gamma0"),
        UNUSED("Gamma1"), UNUSED("Gamma2"), UNUSED("Gamma3"), UNUSED("Gamma4"), UNUSED("Gamma5"),
        UNUSED("Gamma6"), UNUSED("Gamma7"), UNUSED("Gamma8"), UNUSED("Gamma9"), UNUSED("alpha"),
        UNUSED("alpha1"), UNUSED("alpha2"), UNUSED("alpha3"), UNUSED("alpha4"), UNUSED("alpha5"),
        UNUSED("alpha6"), UNUSED("amplitude"), UNUSED("beta"), UNUSED("chi"), UNUSED("kappa"),
        UNUSED("psi0"), UNUSED("psi3"), UNUSED("rsqveto_duration"), UNUSED("tau0"), UNUSED("tau2"),
        UNUSED("tau3"), UNUSED("tau4"), UNUSED("tau5"), UNUSED("ttotal"),
        ID("process:process_id", 0), ID("event_id", index));
}

/* BAYESTAR needs series of one odd length, each centred on its trigger. */
static chirp_status write_snr(FILE *to, const event *e, int index, chirp_error *err)
{
    const part *p = &e->parts[index];
    const chirp_curve *snr = &p->series->snr, *phase = &p->series->phase;
    const size_t count = 2 * e->reach + 1, first = p->sample - e->reach;
    double *z = calloc(2 * count, sizeof *z);
    if (!z)
        return chirp_fail_memory(err, "an SNR series");
    for (size_t i = 0; i < count; i++) {
        z[2 * i] = snr->values[first + i] * cos(phase->values[first + i]);
        z[2 * i + 1] = snr->values[first + i] * sin(phase->values[first + i]);
    }
    const chirp_xml_series series = {.kind = "COMPLEX8TimeSeries",
                                     .name = "snr",
                                     .unit = "",
                                     .axis = "Time",
                                     .axis_unit = "s",
                                     .columns = "Time,Real,Imaginary",
                                     .epoch = p->peak->time -
                                              llround((double)e->reach * snr->step * CHIRP_SECOND),
                                     .step = snr->step,
                                     .count = count,
                                     .parts = 2,
                                     .values = z};
    chirp_xml_begin_series(to, &series);
    chirp_xml_parameter(to, (chirp_xml_field)ID("event_id", index));
    chirp_xml_end(to);
    free(z);
    return CHIRP_OK;
}

/* BAYESTAR takes a detector's reach from its PSD, so that starts where the filtered signal does. */
static void write_psd(FILE *to, const part *p)
{
    const chirp_curve *psd = &p->series->psd;
    const double unseen = ceil((p->series->f_start_hz - psd->start) / psd->step);
    const size_t first = (size_t)fmin(fmax(unseen, 0), (double)psd->count - 1);
    const chirp_xml_series series = {.kind = "REAL8FrequencySeries",
                                     .name = "psd",
                                     .unit = "s strain^2",
                                     .axis = "Frequency",
                                     .axis_unit = "s^-1",
                                     .columns = "Frequency,Real",
                                     .epoch = p->peak->time,
                                     .f0_hz = psd->start + (double)first * psd->step,
                                     .step = psd->step,
                                     .count = psd->count - first,
                                     .parts = 1,
                                     .values = psd->values + first};
    chirp_xml_begin_series(to, &series);
    chirp_xml_parameter(to, (chirp_xml_field)TEXT("instrument", p->peak->detector));
    chirp_xml_end(to);
}

static chirp_status write_document(FILE *to, const event *e, chirp_error *err)
{
    chirp_xml_begin_document(to);
    write_processes(to, e);
    write_psd_source(to, e);
    write_links(to, e);
    write_coincidence(to, e);
    for (int i = 0; i < e->count; i++)
        write_single(to, e, i);
    chirp_xml_end_table(to);
    for (int i = 0; i < e->count; i++)
        CHIRP_TRY(write_snr(to, e, i, err));
    chirp_xml_begin(to, "psd");
    for (int i = 0; i < e->count; i++)
        write_psd(to, &e->parts[i]);
    chirp_xml_end(to);
    chirp_xml_end(to);
    return CHIRP_OK;
}

static chirp_status write_file(const char *path, const event *e, chirp_error *err)
{
    chirp_text text;
    CHIRP_TRY(chirp_text_begin(&text, err));
    chirp_status status = write_document(text.to, e, err);
    if (status == CHIRP_OK)
        status = chirp_text_save(&text, path, err);
    chirp_text_free(&text);
    return status;
}

chirp_status chirp_gracedb_write(const char *output_folder, chirp_candidate *candidate,
                                 const chirp_series *series, double far_hz, chirp_error *err)
{
    if (far_hz == 0 || !chirp_far_may_be_under(candidate->far, far_hz))
        return CHIRP_OK;
    event e;
    gather(candidate, series, &e);
    if (e.count == 0)
        return CHIRP_OK;
    char name[sizeof candidate->coinc_file];
    snprintf(name, sizeof name, "%.*s.xml", (int)strcspn(candidate->series_file, "."),
             candidate->series_file);
    e.file_name = name;
    chirp_path path;
    CHIRP_TRY(chirp_output_path(output_folder, CHIRP_OUTPUT_COINC, &path, err));
    CHIRP_TRY(chirp_make_folders(path.text, err));
    CHIRP_TRY(chirp_path_join(path.text, name, &path, err));
    CHIRP_TRY(write_file(path.text, &e, err));
    memcpy(candidate->coinc_file, name, sizeof name);
    return CHIRP_OK;
}
