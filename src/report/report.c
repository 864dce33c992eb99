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
    chirp_path path;
    char *text = NULL;
    size_t size;
    CHIRP_TRY(chirp_path_join(page->options->folder, CHIRP_REPORT_NAME, &path, err));
    page->to = open_memstream(&text, &size);
    if (!page->to)
        return chirp_fail_memory(err, path.text);
    chirp_status status = write_sections(page, err);
    if (fclose(page->to) != 0)
        status = chirp_fail_memory(err, path.text);
    if (status == CHIRP_OK)
        status = chirp_file_write(path.text, text, size, err);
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
