# shellcheck shell=bash
# A personal HTCondor pool, with its state in the folder that start_pool is given.

# shellcheck disable=SC2034 # the check uses it
job_options=(--account test.search --extra 'priority = 5' --extra '+Purpose = "a test"')

start_pool() {
    export CONDOR_CONFIG=$1/condor_config
    mkdir -p "$1"/{log,spool,execute}
    cat >"$CONDOR_CONFIG" <<END
RELEASE_DIR = /usr
LIBEXEC = /usr/libexec/condor
LOCAL_DIR = $1
RUN = $1
LOCK = $1
DAEMON_LIST = MASTER COLLECTOR NEGOTIATOR SCHEDD STARTD
NETWORK_INTERFACE = 127.0.0.1
BIND_ALL_INTERFACES = false
ENABLE_IPV6 = false
USE_SHARED_PORT = false
COLLECTOR_HOST = 127.0.0.1:29618
CONDOR_DEVELOPERS = NONE
CONDOR_DEVELOPERS_COLLECTOR = NONE
SEC_DEFAULT_AUTHENTICATION = REQUIRED
SEC_DEFAULT_AUTHENTICATION_METHODS = FS
ALLOW_READ = *
ALLOW_WRITE = $USER@*
ALLOW_DAEMON = $USER@*
ALLOW_NEGOTIATOR = $USER@*
ALLOW_ADMINISTRATOR = $USER@*
NUM_CPUS = 2
MEMORY = 4096
RUNBENCHMARKS = false
NEGOTIATOR_INTERVAL = 2
NEGOTIATOR_CYCLE_DELAY = 1
NEGOTIATOR_MIN_INTERVAL = 1
SCHEDD_INTERVAL = 2
SCHEDD_MIN_INTERVAL = 1
UPDATE_INTERVAL = 2
DAGMAN_USER_LOG_SCAN_INTERVAL = 1
END
    /usr/sbin/condor_master -f &
    daemons+=($!)
    wait_for "the pool" has_slots
}

has_slots() {
    [[ -n $(condor_status -af Name 2>/dev/null) ]] && condor_q >/dev/null 2>&1
}

queue_is_empty() {
    local jobs
    jobs=$(condor_q -af ClusterId) && [[ -z $jobs ]]
}

evict_shard() {
    condor_vacate_job -constraint "DAGNodeName == \"shard$1\""
}
