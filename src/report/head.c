/* The page's style, title and main figures. */
#include "report/page.h"
#include "sink/record.h"

#include <stdlib.h>
#include <string.h>

static const char style[] =
    "body{margin:0;background:#fff;color:#1c2430;font:15px/1.5 system-ui,sans-serif}"
    "main{max-width:1080px;margin:auto;padding:8px 16px}"
    "h1{font-size:26px;margin:16px 0 0;overflow-wrap:anywhere}"
    "h2{font-size:20px;margin:36px 0 8px;padding-bottom:4px;border-bottom:1px solid #d5dae1}"
    "p{margin:8px 0;overflow-wrap:anywhere}a{color:#1560b3}"
    ".aside,footer,th,dt{color:#566070}.aside,footer{font-size:13px}footer{margin:32px 0}"
    ".note{background:#fff7e3;border-left:3px solid #e0a100;padding:6px 12px}"
    "dl{display:grid;grid-template-columns:repeat(auto-fit,minmax(140px,1fr));gap:8px}"
    "dl div{background:#f3f5f8;border-radius:6px;padding:8px 12px}"
    "dt{font-size:13px}dd{margin:0;font-size:20px;font-weight:600}"
    ".scroll{overflow-x:auto;margin:8px 0}"
    "table{border-collapse:collapse;font-size:14px;font-variant-numeric:tabular-nums;width:100%}"
    "td,th{padding:4px 8px;text-align:right;white-space:nowrap;border-bottom:1px solid #e6e9ee}"
    "th{font-weight:600;font-size:13px;vertical-align:bottom}"
    "td:first-child,th:first-child,td:last-child,th:last-child{text-align:left}"
    "td:last-child,th:last-child{padding-left:20px}"
    "mark{background:#e8eefb;color:#24447c;border-radius:4px;padding:0 5px;font-size:12px}"
    "details{border:1px solid #d5dae1;border-radius:6px;margin:10px 0;padding:8px 12px}"
    "summary{cursor:pointer}"
    ".grid{display:grid;grid-template-columns:repeat(auto-fit,minmax(min(400px,100%),1fr));"
    "gap:0 20px}"
    "@media(min-width:900px){.closeup>:last-child:nth-child(odd){grid-column:1/-1}}"
    "figure{margin:10px 0 0;display:flex;flex-wrap:wrap;align-content:space-between;"
    "align-items:baseline;gap:0 12px;font-size:14px}"
    ".key{font-size:13px;white-space:nowrap}"
    ".key i{display:inline-block;vertical-align:middle;margin-right:5px;background:currentColor;"
    "width:14px;height:10px}"
    ".key .line{height:2px}.key .band{opacity:.25}.key "
    ".dots{width:8px;height:8px;border-radius:4px}"
    ".key .dashes{height:0;background:none;border-top:2px dashed}"
    ".key .scale{width:110px;margin:0 6px}"
    ".plot{box-sizing:border-box;width:100%;padding:8px 12px 44px 58px}"
    ".plot>svg{display:block;width:100%}svg{overflow:visible}svg.data{overflow:hidden}"
    "line{stroke:#e6e9ee}rect{fill:none;stroke:#7b8594}line,rect{shape-rendering:crispEdges}"
    "text{font-size:12px;fill:#3a4454;text-anchor:middle}text.y{text-anchor:end}"
    "tspan{font-size:9px}text.label{font-size:12.5px;fill:#1c2430}"
    "path{fill:none;stroke:currentColor;vector-effect:non-scaling-stroke;stroke-linejoin:round}"
    "path.line{stroke-width:1.5}path.dashes{stroke-width:1.2;stroke-dasharray:5 4}"
    "path.dots{stroke-width:6;stroke-linecap:round}"
    "path.area,path.band{fill:currentColor;stroke:none}path.band{opacity:.18}"
    "details:has(input:not(:checked)) image~path{display:none}"
    "@media(max-width:500px){main{padding:8px}details{padding:8px 4px}h1{font-size:21px}}";

static void write_name(const chirp_page *page)
{
    char *path = realpath(page->options->folder, NULL);
    fputs("chirpd report: ", page->to);
    chirp_html_text(page->to, chirp_path_name(path ? path : page->options->folder));
    free(path);
}

static void write_run(const chirp_page *page)
{
    FILE *to = page->to;
    fputs("<p>", to);
    for (int d = 0; d < page->detector_count; d++) {
        fputs(d == 0 ? "" : d + 1 < page->detector_count ? ", " : " and ", to);
        chirp_html_text(to, page->detectors[d]);
    }
    if (page->end_s > page->start_s)
        fprintf(to, ", from %s to %s UTC (GPS %.0f to %.0f)", chirp_words_utc(page->start_s).text,
                chirp_words_utc(page->end_s).text, page->start_s, page->end_s);
    fputs(".<br><span class=aside>Searched by chirpd ", to);
    chirp_html_text(to, chirp_page_string(page->summary, "version"));
    fputs(" with the ", to);
    chirp_html_text(to, chirp_page_string(page->summary, "engine"));
    fputs(" engine, on ", to);
    const json_t *devices = json_object_get(page->summary, "devices");
    for (size_t i = 0; i < json_array_size(devices); i++) {
        fputs(i > 0 ? ", " : "", to);
        chirp_html_text(to, json_string_value(json_array_get(devices, i)));
    }
    fputs(".</span></p>\n", to);
}

static void write_state(const chirp_page *page)
{
    const char *state = chirp_page_string(page->summary, "state");
    if (strcmp(state, "running") == 0)
        chirp_html_note(page->to, "The run had not ended when this page was made.");
    else if (strcmp(state, "failed") == 0)
        chirp_html_note(page->to, "The run failed. These are its results until then.");
    else if (strcmp(state, "stopped") == 0)
        chirp_html_note(page->to, "The run was stopped. These are its results until then.");
}

static void write_shard(const chirp_page *page)
{
    chirp_record record = {0};
    chirp_error absent;
    if (chirp_record_read(page->options->folder, &record, &absent) == CHIRP_OK &&
        record.shard_count > 0)
        chirp_html_note(page->to,
                        "This is shard %d/%d. Its rates come from its own background alone, and "
                        "candidates are followed up when the shards are merged.",
                        record.shard_index, record.shard_count);
    chirp_record_free(&record);
}

static void write_duration(const chirp_page *page, const char *name, const char *key)
{
    fprintf(page->to, "<div><dt>%s<dd>%s</div>", name,
            chirp_words_duration(chirp_page_number(page->summary, key)).text);
}

void chirp_section_head(const chirp_page *page)
{
    FILE *to = page->to;
    fputs("<!doctype html>\n<html lang=en><head><meta charset=utf-8>\n"
          "<meta name=viewport content='width=device-width,initial-scale=1'>\n"
          "<meta http-equiv=Content-Security-Policy "
          "content=\"default-src 'none';style-src 'unsafe-inline';img-src data:\">\n<title>",
          to);
    write_name(page);
    fprintf(to, "</title>\n<style>%s</style></head>\n<body><main><h1>", style);
    write_name(page);
    fputs("</h1>\n", to);
    write_run(page);
    write_state(page);
    write_shard(page);
    fprintf(to, "<dl><div><dt>Candidates<dd>%zu</div><div><dt>Templates<dd>%.0f</div>",
            page->events.count, chirp_page_number(page->summary, "templates"));
    write_duration(page, "Coincident time", "foreground_s");
    write_duration(page, "Background", "background_s");
    write_duration(page, "Run time", "wall_s");
    fputs("</dl>\n", to);
}
