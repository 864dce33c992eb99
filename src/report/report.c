#include "report/report.h"

#include "core/text.h"
#include "report/page.h"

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
    chirp_text text;
    CHIRP_TRY(chirp_text_begin(&text, err));
    page->to = text.to;
    chirp_status status = write_sections(page, err);
    if (status == CHIRP_OK)
        status = chirp_text_save(&text, page->paths[CHIRP_OUTPUT_REPORT].text, err);
    chirp_text_free(&text);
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
