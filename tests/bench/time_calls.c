/* Times the library's calls through its public headers, on a small input and a large one.
 *   time_calls [DEVICE [PATTERN]] */
#include "time_calls.h"

#include <errno.h>
#include <fnmatch.h>
#include <ftw.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static const struct {
    const char *name;
    void (*run)(size_t size);
    size_t sizes[2];
} cases[] = {
    {"config", time_config, {1, 10000}},
    {"segments", time_segments, {100, 100000}},
    {"psd", time_psd, {100, 1000000}},
    {"bank", time_bank, {1, 300000}},
    {"strain", time_strain, {32, 4096}},
    {"frames", time_frames, {4, 1000}},
    {"templates", time_templates, {1, 100000}},
    {"noise", time_noise, {1, 1024}},
    {"injections", time_injections, {1, 50000}},
    {"injector", time_injector, {1, 50}},
    {"conditioning", time_conditioning, {32, 2048}},
    {"placement", time_placement, {1, 20}},
    {"engine-fast", time_fast_engine, {1, 5000}},
    {"engine-direct", time_direct_engine, {1, 500}},
    {"search", time_search, {64, 2048}},
};

chirp_error err;
chirp_devices devices;
chirp_psd design;
static char scratch[4096];

void must(chirp_status status)
{
    if (status == CHIRP_OK)
        return;
    fprintf(stderr, "time_calls: %s\n", err.message);
    exit(1);
}

void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count, size);
    must(memory ? CHIRP_OK : chirp_fail_memory(&err, "an input"));
    return memory;
}

static void require(bool done, const char *path)
{
    must(done ? CHIRP_OK : chirp_fail(&err, CHIRP_ERR_IO, "%s: %s", path, strerror(errno)));
}

FILE *create(const char *path)
{
    FILE *file = fopen(path, "w");
    require(file != NULL, path);
    return file;
}

static double now_s(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void print_time(double seconds)
{
    static const char *const units[] = {"s", "ms", "us", "ns"};
    int unit = 0;
    for (; unit < 3 && seconds < 0.9995; unit++)
        seconds *= 1000;
    printf(" %7.3g %-2s", seconds, units[unit]);
}

static void print_row(const stopwatch *watch, double wall_s, double cpu_s)
{
    printf("%-38s %8.0f %-10s", watch->name, watch->units, watch->unit);
    print_time(watch->first_s);
    print_time(wall_s);
    print_time(cpu_s);
    print_time(wall_s / watch->units);
    print_time(cpu_s / watch->units);
    putchar('\n');
    fflush(stdout);
}

clocks clocks_now(void)
{
    return (clocks){now_s(CLOCK_MONOTONIC), now_s(CLOCK_PROCESS_CPUTIME_ID)};
}

void stopwatch_lap(stopwatch *watch)
{
    const double enough_s = 0.02, slow_s = 0.25;
    const double wall_s = now_s(CLOCK_MONOTONIC) - watch->start.wall_s;
    const bool first = watch->calls++ == 0;
    if (first)
        watch->first_s = wall_s;
    if (first && wall_s < slow_s) {
        watch->start = clocks_now();
    } else if (wall_s >= enough_s) {
        const double counted = first ? 1 : (double)watch->calls - 1;
        print_row(watch, wall_s / counted, (clocks_now().cpu_s - watch->start.cpu_s) / counted);
        watch->done = true;
    }
}

static int remove_entry(const char *path, const struct stat *info, int type, struct FTW *walk)
{
    (void)info, (void)type, (void)walk;
    return remove(path);
}

static void remove_scratch(void)
{
    nftw(scratch, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

/* Each run has an empty working folder. */
static void run_case(void (*run)(size_t size), size_t size)
{
    require(mkdir("case", 0700) == 0 && chdir("case") == 0, scratch);
    run(size);
    require(chdir("..") == 0 && nftw("case", remove_entry, 16, FTW_DEPTH | FTW_PHYS) == 0, scratch);
}

int main(int argc, char **argv)
{
    const char *pattern = argc > 2 ? argv[2] : "*", *temporary = getenv("TMPDIR");
    must(chirp_devices_parse(argc > 1 ? argv[1] : "cpu", &devices, &err));
    must(chirp_psd_design(RAW_RATE_HZ / 2.0, &design, &err));
    require(chdir(temporary ? temporary : "/tmp") == 0, "the temporary folder");
    char name[] = "time_calls.XXXXXX";
    require(mkdtemp(name) && realpath(name, scratch) && chdir(name) == 0, name);
    atexit(remove_scratch);
    printf("%-38s %19s %10s %10s %10s %10s %10s\n", "call", "work      ", "first", "wall", "CPU",
           "wall/unit", "CPU/unit");
    bool any = false;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        if (fnmatch(pattern, cases[i].name, FNM_EXTMATCH) != 0)
            continue;
        any = true;
        for (int large = 0; large < 2; large++) {
            printf("\n# %s, %s\n", cases[i].name, large ? "large" : "small");
            run_case(cases[i].run, cases[i].sizes[large]);
        }
    }
    chirp_psd_free(&design);
    must(any ? CHIRP_OK : chirp_fail(&err, CHIRP_ERR_CONFIG, "no case matches '%s'", pattern));
    return 0;
}
