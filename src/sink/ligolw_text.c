#include "sink/ligolw_text.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

void chirp_xml_begin_document(FILE *to)
{
    fputs("<?xml version='1.0' encoding='utf-8'?>\n<!DOCTYPE LIGO_LW SYSTEM "
          "\"http://ldas-sw.ligo.caltech.edu/doc/ligolwAPI/html/ligolw_dtd.txt\">\n<LIGO_LW>\n",
          to);
}

void chirp_xml_begin(FILE *to, const char *name)
{
    fprintf(to, "<LIGO_LW Name=\"%s\">\n", name);
}

void chirp_xml_end(FILE *to)
{
    fputs("</LIGO_LW>\n", to);
}

static void write_value(FILE *to, const chirp_xml_field *field, const char *quote)
{
    if (field->text)
        fprintf(to, "%s%s%s", quote, field->text, quote);
    else if (!isnan(field->number))
        fprintf(to, "%.*g", strcmp(field->type, "real_4") == 0 ? 9 : 16, field->number);
}

static void begin_table(FILE *to, const char *table, const chirp_xml_field *fields, size_t count)
{
    fprintf(to, "<Table Name=\"%s:table\">\n", table);
    for (size_t i = 0; i < count; i++)
        fprintf(to, "<Column Name=\"%s\" Type=\"%s\"/>\n", fields[i].name, fields[i].type);
    fprintf(to, "<Stream Name=\"%s:table\" Delimiter=\",\" Type=\"Local\">\n", table);
}

void chirp_xml_row(FILE *to, const char *table, int row, const chirp_xml_field *fields,
                   size_t count)
{
    if (row == 0)
        begin_table(to, table, fields, count);
    for (size_t i = 0; i < count; i++) {
        if (i > 0 || row > 0)
            fputs(i > 0 ? "," : ",\n", to);
        write_value(to, &fields[i], "\"");
    }
}

void chirp_xml_end_table(FILE *to)
{
    fputs("\n</Stream>\n</Table>\n", to);
}

void chirp_xml_parameter(FILE *to, chirp_xml_field parameter)
{
    fprintf(to, "<Param Name=\"%s:param\" Type=\"%s\">", parameter.name, parameter.type);
    write_value(to, &parameter, "");
    fputs("</Param>\n", to);
}

void chirp_xml_begin_series(FILE *to, const chirp_xml_series *s)
{
    chirp_xml_begin(to, s->kind);
    fprintf(to, "<Time Type=\"GPS\" Name=\"epoch\">%" PRId64 ".%09" PRId64 "</Time>\n",
            s->epoch / CHIRP_SECOND, s->epoch % CHIRP_SECOND);
    fprintf(to, "<Param Name=\"f0:param\" Type=\"real_8\" Unit=\"s^-1\">%.16g</Param>\n", s->f0_hz);
    fprintf(to, "<Array Type=\"real_8\" Name=\"%s:array\" Unit=\"%s\">\n", s->name, s->unit);
    fprintf(to, "<Dim Name=\"%s\" Unit=\"%s\" Start=\"%.16g\" Scale=\"%.16g\">%zu</Dim>\n", s->axis,
            s->axis_unit, s->f0_hz, s->step, s->count);
    fprintf(to, "<Dim Name=\"%s\">%d</Dim>\n<Stream Type=\"Local\" Delimiter=\" \">\n", s->columns,
            1 + s->parts);
    const double *value = s->values;
    for (size_t i = 0; i < s->count; i++) {
        fprintf(to, "%.16g ", (double)i * s->step);
        for (int part = 0; part < s->parts; part++)
            fprintf(to, "%.7g ", *value++);
        fputc('\n', to);
    }
    fputs("</Stream>\n</Array>\n", to);
}
