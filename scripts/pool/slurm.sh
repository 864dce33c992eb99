# shellcheck shell=bash
# A personal Slurm cluster, with its state in the folder that start_pool is given.

# shellcheck disable=SC2034 # the check uses it
job_options=(--account test --partition search --extra --time=20 --extra '--comment="a test"')

start_pool() {
    export SLURM_CONF=$1/slurm.conf
    mkdir -p "$1"/{state,spool}
    echo CgroupPlugin=disabled >"$1/cgroup.conf"
    cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=26817
SlurmdPort=26818
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
SlurmUser=$USER
SlurmdUser=$USER
AuthInfo=socket=$1/munge.socket,cred_expire=5
StateSaveLocation=$1/state
SlurmdSpoolDir=$1/spool
SlurmctldPidFile=$1/slurmctld.pid
SlurmdPidFile=$1/slurmd.pid
MailProg=/bin/true
MpiDefault=none
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SchedulerParameters=sched_interval=2,batch_sched_delay=1
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2 RealMemory=4096
PartitionName=search Nodes=localhost State=UP
END
    /usr/sbin/mungekey --keyfile "$1/munge.key"
    /usr/sbin/munged --foreground --force --key-file "$1/munge.key" --socket "$1/munge.socket" \
        --pid-file "$1/munged.pid" --seed-file "$1/munged.seed" 2>"$1/munged.log" &
    daemons+=($!)
    wait_for munged test -S "$1/munge.socket"
    /usr/sbin/slurmctld -D >"$1/slurmctld.log" 2>&1 &
    daemons+=($!)
    /usr/sbin/slurmd -D >"$1/slurmd.log" 2>&1 &
    daemons+=($!)
    wait_for "the node" node_is_idle
}

node_is_idle() {
    [[ $(sinfo --noheader --format %T 2>/dev/null) == idle ]]
}

queue_is_empty() {
    local jobs
    jobs=$(squeue --noheader) && [[ -z $jobs ]]
}

evict_shard() {
    scontrol requeue "$(squeue --noheader --array --name chirpd-shard --format %i | grep "_$1$")"
}
