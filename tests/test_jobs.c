/* What `chirpd jobs` writes. scripts/check-cluster runs it on real schedulers. */
#include "core/file.h"
#include "support/program.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define SMALL "--simulate", "64", "--shards", "3"

static const char *read_in(const test_path *folder, const char *name)
{
    chirp_path path;
    chirp_error err;
    assert_ok(chirp_path_join(folder->text, name, &path, &err), err);
    return test_read_text(path.text);
}

/* Runs a shell command in which $RUN is the folder, and gives its exit code. */
static int shell(const test_path *folder, const char *command)
{
    setenv("RUN", folder->text, 1);
    const int status = system(command);
    assert_true(WIFEXITED(status));
    return WEXITSTATUS(status);
}

static void the_dag_retries_every_node_and_ends_in_the_merge(void **state)
{
    (void)state;
    const test_path run = test_scratch("dag");
    test_run_ok("jobs", "--scheduler", "htcondor", SMALL, "--device", "cpu", "--cores", "5",
                "--memory", "7", "--retries", "4", "--account", "ligo.dev.o4", "--extra", "a = 1",
                "--extra", "+B = \"c d\"", "-s", "filter.f_low=31", "-o", run.text);
    const char *dag = read_in(&run, "search.dag");
    assert_contains(dag,
                    "JOB shard2 shard.sub\nVARS shard2 shard=\"2\"\nPARENT shard2 CHILD merge\n");
    assert_contains(dag, "RETRY ALL_NODES 4\n");
    assert_null(strstr(dag, "shard3"));
    const char *shard = read_in(&run, "shard.sub");
    assert_contains(shard, "request_cpus = 5\nrequest_memory = 7GB\n");
    assert_contains(shard, "accounting_group = ligo.dev.o4\na = 1\n+B = \"c d\"\nqueue\n");
    assert_null(strstr(shard, "request_gpus"));
    assert_contains(read_in(&run, "merge.sub"), "arguments = merge\n");
    assert_contains(read_in(&run, "job"), "OMP_NUM_THREADS=5\n");
    assert_contains(read_in(&run, "search.cfg"), "f_low = 31;");
}

static void only_shards_get_gpus_and_must_find_them(void **state)
{
    (void)state;
    const test_path dag = test_scratch("gpu-dag"), array = test_scratch("gpu-array");
    const test_process asked =
        test_run("jobs", "--scheduler", "htcondor", SMALL, "--gpus", "2", "-o", dag.text);
    test_run_ok("jobs", "--scheduler", "slurm", SMALL, "-o", array.text);
#ifdef CHIRP_HAVE_CUDA
    test_succeeded(asked);
    assert_contains(read_in(&dag, "shard.sub"), "request_gpus = 2\n");
    assert_contains(read_in(&dag, "search.cfg"), "device = \"0,1\";");
    assert_contains(read_in(&array, "shards.sbatch"), "#SBATCH --gres=gpu:1\n");
    assert_null(strstr(read_in(&dag, "merge.sub"), "gpu"));
#else
    assert_refused(asked, 2, "built without CUDA");
    assert_contains(read_in(&array, "search.cfg"), "device = \"cpu\";");
    assert_null(strstr(read_in(&array, "shards.sbatch"), "gpu"));
#endif
    assert_null(strstr(read_in(&array, "merge.sbatch"), "gpu"));
}

/* Stand-ins for Slurm's commands, which note their arguments in $RUN/calls. */
#define WITH_SLURM                                                                                 \
    "cd \"$RUN\" && mkdir -p bin && : >calls && for c in sbatch scontrol; do "                     \
    "printf '#!/bin/sh\\necho %s \"$@\" >>calls; echo \"41;site\"\\n' $c >bin/$c; done && "        \
    "chmod +x bin/* && PATH=\"$RUN/bin:$PATH\" && exec >/dev/null && "

static void the_merge_waits_for_the_whole_array(void **state)
{
    (void)state;
    const test_path run = test_scratch("array");
    test_run_ok("jobs", "--scheduler", "slurm", SMALL, "--account", "gw", "--partition", "a,b",
                "--extra", "--time=1:00:00", "-o", run.text);
    const char *shards = read_in(&run, "shards.sbatch");
    assert_contains(shards, "#SBATCH --array=0-2\n");
    assert_contains(shards, "--account=gw\n#SBATCH --partition=a,b\n#SBATCH --time=1:00:00\n");
    assert_int_equal(shell(&run, WITH_SLURM "cd / && \"$RUN/submit\" --hold"), 0);
    assert_string_equal(read_in(&run, "calls"),
                        "sbatch --parsable --hold shards.sbatch\n"
                        "sbatch --parsable --dependency=afterok:41 --hold merge.sbatch\n");
}

#define TASK "SLURM_JOB_ID=7 SLURM_ARRAY_JOB_ID=7 SLURM_ARRAY_TASK_ID=0 ./shards.sbatch"

static void a_failed_task_is_requeued_but_not_a_cancelled_one(void **state)
{
    (void)state;
    const test_path run = test_scratch("retries");
    test_run_ok("jobs", "--scheduler", "slurm", SMALL, "--retries", "2", "-o", run.text);
    assert_int_equal(shell(&run, WITH_SLURM "echo 'exit 0' >job && " TASK), 0);
    assert_string_equal(read_in(&run, "calls"), "");
    assert_int_equal(shell(&run, WITH_SLURM "echo 'exit 2' >job && SLURM_RESTART_COUNT=1 " TASK),
                     1);
    assert_string_equal(read_in(&run, "calls"), "scontrol requeue 7_0\n");
    assert_int_equal(shell(&run, WITH_SLURM "SLURM_RESTART_COUNT=2 " TASK), 1);
    assert_string_equal(read_in(&run, "calls"), "");
    assert_int_equal(shell(&run, WITH_SLURM "echo 'kill $PPID; exit 1' >job && " TASK), 1);
    assert_string_equal(read_in(&run, "calls"), "");
}

#define ODD "Zoë's \"O4\" `false` $(false) %j \\ #;*\n"

/* The inputs are relative, and the jobs run from another folder. */
static void the_jobs_repeat_a_single_search_whatever_the_paths(void **state)
{
    (void)state;
    const test_path here = test_scratch(""), run = test_scratch("Zoë's \"run\" $(false)");
    const test_path bank = test_write_text(ODD ".txt", "mass1 mass2\n12 9\n");
    const test_path strain = test_scratch("-" ODD), single = test_scratch("single");
    test_run_ok("simulate", "--start", "1400002432", "--duration", "256", "--sample-rate", "2048",
                "--signal", "12,9", "-o", strain.text);
    test_run_ok("search", "--device", "cpu", "--bank", bank.text, "-o", single.text, strain.text);
    setenv("HERE", here.text, 1);
    setenv("ODD", ODD, 1);
    assert_int_equal(shell(&run,
                           "chirpd=$(realpath \"${CHIRPD:-build/chirpd}\") && cd \"$HERE\" && "
                           "\"$chirpd\" jobs --scheduler slurm --shards 2 --cores 1 --device cpu "
                           "--bank \"$ODD.txt\" -o \"$RUN\" -- \"-$ODD\" >/dev/null"),
                     0);
    assert_int_equal(shell(&run, "for job in 0 1 1 merge; do \"$RUN/job\" $job || exit; done"), 0);
    const char *candidates = read_in(&single, "candidates.jsonl");
    assert_contains(candidates, "network_snr");
    assert_string_equal(read_in(&run, "results/candidates.jsonl"), candidates);
    assert_contains(read_in(&run, "logs/merge.log"), "14000026");
}

static void mistakes_are_refused_before_anything_is_written(void **state)
{
    (void)state;
    const test_path run = test_scratch("refused");
#define REFUSED(why, ...) assert_refused(test_run("jobs", "-o", run.text, __VA_ARGS__), 2, why)
#define SLURM "--scheduler", "slurm"
    REFUSED("--scheduler htcondor or", SMALL, "--scheduler", "pbs");
    REFUSED("--shards is missing", SLURM, "--simulate", "64");
    REFUSED("--shards must", SLURM, SMALL, "--shards", "10001");
    REFUSED("absent.h5", SLURM, "--shards", "2", "absent.h5");
    REFUSED("absent.h5", SLURM, SMALL, "--bank", "absent.h5");
    const test_path pipe = test_scratch("pipe");
    assert_int_equal(mkfifo(pipe.text, 0600), 0);
    REFUSED("is a pipe", SLURM, "--shards", "2", pipe.text);
    REFUSED("is a pipe", SLURM, SMALL, "--bank", pipe.text);
    REFUSED("not both", SLURM, SMALL, "strain.h5");
    REFUSED("--seed needs --simulate", SLURM, "--shards", "2", "--seed", "2", "strain.h5");
    REFUSED("the scheduler picks the GPUs", SLURM, SMALL, "--device", "3");
    REFUSED("filter.device is cpu", SLURM, SMALL, "--device", "CPU", "--gpus", "1");
    REFUSED("account may hold only", SLURM, SMALL, "--account", "a\nb");
    REFUSED("partition may hold only", SLURM, SMALL, "--partition", "a --exclusive");
    REFUSED("line break", SLURM, SMALL, "--extra", "--time=1\nls");
    REFUSED("--time=", SLURM, SMALL, "--extra", "priority = 5");
    REFUSED("priority =", "--scheduler", "htcondor", SMALL, "--extra", "--time=5");
    REFUSED("no partitions", "--scheduler", "htcondor", SMALL, "--partition", "gpu");
    assert_int_equal(access(run.text, F_OK), -1);
    test_run_ok("jobs", SLURM, SMALL, "-o", run.text);
    REFUSED("is not empty", SLURM, SMALL);
    REFUSED("Slurm would misread", SLURM, SMALL, "-o", test_scratch("90%a").text);
    REFUSED("HTCondor would misread", "--scheduler", "htcondor", SMALL, "-o",
            test_scratch("$(a)").text);
}

static void the_merge_finds_what_a_list_names_from_the_working_folder(void **state)
{
    (void)state;
    const test_path run = test_scratch("listed");
    test_write_text("one.txt", "mass1 mass2\n30 30\n");
    test_run_ok("simulate", "--duration=64", "-o", test_scratch("frames").text);
    setenv("HERE", test_scratch("").text, 1);
    assert_int_equal(shell(&run,
                           "chirpd=$(realpath \"${CHIRPD:-build/chirpd}\") && cd \"$HERE\" && "
                           "mkdir lists && ls frames/* >lists/all.txt && "
                           "\"$chirpd\" jobs --scheduler slurm --shards 1 --cores 1 --device cpu "
                           "--bank one.txt -o \"$RUN\" lists/all.txt >/dev/null && "
                           "cd / && \"$RUN/job\" 0 && \"$RUN/job\" merge"),
                     0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_dag_retries_every_node_and_ends_in_the_merge),
        cmocka_unit_test(only_shards_get_gpus_and_must_find_them),
        cmocka_unit_test(the_merge_waits_for_the_whole_array),
        cmocka_unit_test(a_failed_task_is_requeued_but_not_a_cancelled_one),
        cmocka_unit_test(the_jobs_repeat_a_single_search_whatever_the_paths),
        cmocka_unit_test(mistakes_are_refused_before_anything_is_written),
        cmocka_unit_test(the_merge_finds_what_a_list_names_from_the_working_folder),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
