/* Settings, lists, spectra, banks and strain files. */
#include "time_calls.h"

#include <hdf5.h>
#include <stdlib.h>

void time_config(size_t assignments)
{
    chirp_config config = {0};
    TIMED ("config_init", 1, "call") {
        chirp_config_free(&config);
        must(chirp_config_init(&config, &err));
    }
    TIMED ("config_assign", assignments, "key")
        for (size_t i = 0; i < assignments; i++)
            must(chirp_config_assign(&config, "bank.file=bank.h5", &err));
    TIMED ("config_check", 1, "call")
        must(chirp_config_check(&config, &err));
    TIMED ("config_print", 1, "call") {
        FILE *file = create("all.cfg");
        chirp_config_print(&config, file);
        fclose(file);
    }
    TIMED ("config_read", 1, "call")
        must(chirp_config_read(&config, "all.cfg", &err));
    chirp_config_free(&config);
}

static chirp_segment nth_segment(size_t n)
{
    const chirp_gps start = (START_S + 10 * (int64_t)n) * CHIRP_SECOND;
    return (chirp_segment){start, start + CHIRP_SECOND};
}

static void time_lists(size_t count)
{
    const char *const paths[] = {"first.txt", "between.txt"};
    for (size_t list = 0; list < 2; list++) {
        FILE *file = create(paths[list]);
        for (size_t i = count; i-- > 0;)
            fprintf(file, "%zu %zu\n", START_S + 10 * i + 5 * list,
                    START_S + 10 * i + 5 * list + 1);
        fclose(file);
    }
    TIMED ("quality_read, segments, last first", count, "row") {
        chirp_quality quality = {0};
        must(chirp_quality_read(paths[0], CHIRP_LIST_SEGMENTS, "H1", &quality, &err));
        chirp_quality_free(&quality);
    }
    TIMED ("quality_read, two lists of vetoes", 2 * count, "row") {
        chirp_quality quality = {0};
        for (size_t list = 0; list < 2; list++)
            must(chirp_quality_read(paths[list], CHIRP_LIST_VETOES, "H1", &quality, &err));
        chirp_quality_free(&quality);
    }
}

void time_segments(size_t count)
{
    chirp_segments set = {0}, clipped = {0};
    for (int reverse = 0; reverse < 2; reverse++)
        TIMED (reverse ? "segments_add, last first" : "segments_add, in order", count, "segment") {
            set.count = 0;
            for (size_t i = 0; i < count; i++)
                must(chirp_segments_add(&set, nth_segment(reverse ? count - 1 - i : i), &err));
        }
    TIMED ("segments_add_all, to as many", count, "segment") {
        clipped.count = 0;
        for (int i = 0; i < 2; i++)
            must(chirp_segments_add_all(&clipped, set.items, count, &err));
    }
    TIMED ("segments_hold", count, "time")
        for (size_t i = 0; i < count; i++)
            chirp_segments_hold(&set, nth_segment(i).start);
    TIMED ("segments_clip", count, "segment")
        must(chirp_segments_clip(&set, (chirp_segment){0, INT64_MAX}, &clipped, &err));
    TIMED ("segments_clip and _remove, in order", count, "segment") {
        must(chirp_segments_clip(&set, (chirp_segment){0, INT64_MAX}, &clipped, &err));
        for (size_t i = 0; i < count; i++)
            must(chirp_segments_remove(&clipped, nth_segment(i), &err));
    }
    chirp_segments_free(&set);
    chirp_segments_free(&clipped);
    time_lists(count);
}

void time_psd(size_t rows)
{
    const double f_high_hz = RAW_RATE_HZ / 2.0, step_hz = (f_high_hz - 20) / (double)rows;
    chirp_psd psd = {0};
    TIMED ("psd_design", f_high_hz, "Hz") {
        chirp_psd_free(&psd);
        must(chirp_psd_design(f_high_hz, &psd, &err));
    }
    TIMED ("psd_copy", design.count, "bin")
        must(chirp_psd_copy(&design, &psd, &err));
    TIMED ("psd_at", rows, "frequency")
        for (size_t i = 0; i < rows; i++)
            chirp_psd_at(&design, 10 + step_hz * (double)i);
    FILE *file = create("psd.txt");
    for (size_t i = 0; i < rows; i++) {
        const double f_hz = 10 + step_hz * (double)i;
        fprintf(file, "%.9g %.9g\n", f_hz, chirp_psd_at(&design, f_hz));
    }
    fclose(file);
    TIMED ("psd_read", rows, "row") {
        chirp_psd_free(&psd);
        must(chirp_psd_read("psd.txt", CHIRP_PSD_POWER, F_LOW_HZ, RATE_HZ / 2.0, &psd, &err));
    }
    chirp_psd_free(&psd);
}

static void write_bank(const char *path, const char *head, const char *tail, const chirp_bank *bank)
{
    FILE *file = create(path);
    fputs(head, file);
    const chirp_template *rows = chirp_bank_templates(bank);
    for (size_t i = 0, count = chirp_bank_count(bank); i < count; i++)
        fprintf(file, "%.9g,%.9g,%.9g,%.9g%s\n", rows[i].mass1, rows[i].mass2, rows[i].spin1z,
                rows[i].spin2z, *tail && i + 1 < count ? "," : "");
    fputs(tail, file);
    fclose(file);
}

static void time_bank_load(const char *label, const char *path, size_t count)
{
    TIMED (label, count, "template") {
        chirp_bank *bank;
        must(chirp_bank_load(path, NULL, &bank, &err));
        chirp_bank_free(bank);
    }
}

void time_bank(size_t count)
{
    chirp_template *templates = make_templates(count, 1, 50);
    chirp_bank *bank = NULL;
    TIMED ("bank_create", count, "template") {
        chirp_bank_free(bank);
        must(chirp_bank_create(templates, count, &bank, &err));
    }
    TIMED ("bank_check_band", count, "template")
        must(chirp_bank_check_band(bank, F_LOW_HZ, &err));
    TIMED ("bank_save", count, "template")
        must(chirp_bank_save(bank, "bank.h5", &err));
    time_bank_load("bank_load, HDF5", "bank.h5", count);
    write_bank("bank.txt", "mass1,mass2,spin1z,spin2z\n", "", bank);
    time_bank_load("bank_load, text", "bank.txt", count);
#ifdef CHIRP_HAVE_EXPAT
    write_bank("bank.xml",
               "<?xml version='1.0'?>\n<LIGO_LW><Table Name='sngl_inspiral:table'>\n"
               "<Column Name='mass1' Type='real_4'/><Column Name='mass2' Type='real_4'/>\n"
               "<Column Name='spin1z' Type='real_4'/><Column Name='spin2z' Type='real_4'/>\n"
               "<Stream Name='sngl_inspiral:table' Delimiter=',' Type='Local'>\n",
               "</Stream></Table></LIGO_LW>\n", bank);
    time_bank_load("bank_load, XML", "bank.xml", count);
#endif
    chirp_bank_free(bank);
    free(templates);
}

static void write_attribute(hid_t dataset, const char *name, double value)
{
    const hid_t space = H5Screate(H5S_SCALAR);
    const hid_t attribute =
        H5Acreate2(dataset, name, H5T_NATIVE_DOUBLE, space, H5P_DEFAULT, H5P_DEFAULT);
    H5Awrite(attribute, H5T_NATIVE_DOUBLE, &value);
    H5Aclose(attribute);
    H5Sclose(space);
}

/* In gwpy's layout. Reading it back shows any failure. */
static void write_strain(chirp_noise *noise, size_t start_s, size_t duration_s)
{
    char path[64];
    snprintf(path, sizeof path, "H-H1_SIM-%zu-%zu.h5", start_s, duration_s);
    const hsize_t count = duration_s * RAW_RATE_HZ;
    double *samples = allocate(count, sizeof *samples);
    chirp_noise_fill(noise, (int64_t)start_s * RAW_RATE_HZ, count, samples);
    const hid_t file = H5Fcreate(path, H5F_ACC_EXCL, H5P_DEFAULT, H5P_DEFAULT);
    const hid_t space = H5Screate_simple(1, &count, NULL);
    const hid_t dataset = H5Dcreate2(file, "H1:STRAIN", H5T_NATIVE_DOUBLE, space, H5P_DEFAULT,
                                     H5P_DEFAULT, H5P_DEFAULT);
    H5Dwrite(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, samples);
    write_attribute(dataset, "x0", (double)start_s);
    write_attribute(dataset, "dx", 1.0 / RAW_RATE_HZ);
    H5Dclose(dataset);
    H5Sclose(space);
    H5Fclose(file);
    free(samples);
}

static void read_span(chirp_reader *reader, chirp_segment span)
{
    for (chirp_strain strain; span.start < span.end; span.start = strain.span.end) {
        must(chirp_reader_read(reader, span, &strain, &err));
        if (strain.reason != CHIRP_SKIP_NONE)
            must(chirp_fail(&err, CHIRP_ERR_INPUT, "%s", chirp_skip_reason_text(strain.reason)));
    }
}

/* A negative step goes back in time. */
static void time_reads(const char *label, chirp_source *source, size_t duration_s, chirp_gps step)
{
    const int64_t length = llabs(step), count = (int64_t)duration_s * CHIRP_SECOND / length;
    TIMED (label, duration_s, "second") {
        chirp_reader *reader;
        must(chirp_reader_create(source, 0, true, &reader, &err));
        for (int64_t i = 0; i < count; i++) {
            const chirp_gps start =
                START_S * CHIRP_SECOND + (step > 0 ? i : count - 1 - i) * length;
            read_span(reader, (chirp_segment){start, start + length});
        }
        chirp_reader_free(reader);
    }
}

static void time_source(size_t files, size_t file_s)
{
    chirp_noise *noise;
    must(chirp_noise_create(&design, RAW_RATE_HZ, 1, "H1", &noise, &err));
    for (size_t i = 0; i < files; i++)
        write_strain(noise, START_S + i * file_s, file_s);
    chirp_noise_free(noise);
    const char *const folder = "H1:.";
    const size_t duration_s = files * file_s;
    chirp_source *source = NULL;
    TIMED ("source_open", files, "file") {
        chirp_source_free(source);
        must(chirp_source_open(&(chirp_source_options){0}, &folder, 1, &source, &err));
    }
    time_reads("reader_read, whole", source, duration_s, (int64_t)duration_s * CHIRP_SECOND);
    time_reads("reader_read, 1/16 s at a time", source, duration_s, CHIRP_SECOND / 16);
    time_reads("reader_read, last second first", source, duration_s, -CHIRP_SECOND);
    TIMED ("source_open and _poll, following", files, "file") {
        chirp_source_free(source);
        must(chirp_source_open(&(chirp_source_options){.follow = true, .timeout_s = 10}, &folder, 1,
                               &source, &err));
        must(chirp_source_poll(source, 0, &err));
    }
    TIMED ("source_poll, nothing new", 1, "call")
        must(chirp_source_poll(source, 0, &err));
    chirp_source_free(source);
}

void time_strain(size_t duration_s)
{
    time_source(1, duration_s);
}

void time_frames(size_t count)
{
    time_source(count, 1);
}
