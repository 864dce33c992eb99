#include "report/report.h"

#include "report/page.h"

#include <stdlib.h>

static chirp_status write_sections(const chirp_page *page, chirp_error *err)
{
    chirp_section_head(page);
    chirp_section_candidates(page);
    CHIRP_TRY(chirp_section_significance(page, err));
    chirp_section_injections(page);
    CHIRP_TRY(chirp_section_noise(page, err));
    chirp_section_coverage(page);
    fputs("<footer>Page made by chirpd " CHIRP_VERSION ".</footer></main></body></html>\n",
          page->to);
    return CHIRP_OK;
}

static chirp_status save(chirp_page *page, chirp_error *err)
{
    const char *path = page->paths[CHIRP_OUTPUT_REPORT].text;
    char *text = NULL;
    size_t size;
    page->to = open_memstream(&text, &size);
    if (!page->to)
        return chirp_fail_memory(err, path);
    chirp_status status = write_sections(page, err);
    if (fclose(page->to) != 0)
        status = chirp_fail_memory(err, path);
    if (status == CHIRP_OK)
        status = chirp_file_write(path, text, size, err);
    free(text);
    return status;
}

chirp_status chirp_report_write(const chirp_report_options *options, chirp_error *err)
{
    chirp_page page;
    chirp_status status = chirp_page_load(options, &page, err);
    if (status == CHIRP_OK)
        status = save(&page, err);
    chirp_page_free(&page);
    return status;
}
