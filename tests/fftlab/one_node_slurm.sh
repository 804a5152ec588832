#!/usr/bin/env bash
# Runs a one-node Slurm with its files in the folder $1. Start it as root, in network and process namespaces of its
# own: its daemons then stay off the real network, and end with it.
set -euo pipefail
folder=$1
host=$(hostname -s)
export SLURM_CONF=$folder/slurm.conf

ip link set lo up
# Without an address besides loopback, getaddrinfo finds none for Slurm.
ip link add veth0 type veth peer name veth1
ip address add 192.0.2.1/24 dev veth0
ip link set veth0 up

mkdir "$folder/state" "$folder/spool"
cat >"$SLURM_CONF" <<CONF
ClusterName=test
SlurmctldHost=$host(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$folder/munge.socket
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
KillWait=1
StateSaveLocation=$folder/state
SlurmdSpoolDir=$folder/spool
SlurmctldPidFile=$folder/slurmctld.pid
SlurmdPidFile=$folder/slurmd.pid
GresTypes=gpu
NodeName=$host NodeAddr=127.0.0.1 CPUs=4 Features=fast,big Gres=gpu:toy:1
PartitionName=first Nodes=$host Default=YES
PartitionName=second Nodes=$host
PartitionName=closed Nodes=$host State=DOWN
CONF
# Slurm only needs a GPU's device file to exist.
echo "Name=gpu Type=toy File=/dev/zero" >"$folder/gres.conf"

mungekey --create --keyfile="$folder/munge.key"
munged --force --key-file="$folder/munge.key" --socket="$folder/munge.socket" --pid-file="$folder/munge.pid" \
  --log-file="$folder/munge.log" --seed-file="$folder/munge.seed"
slurmctld -D &
slurmd -D &
until [[ $(sinfo --noheader --partition=first --format=%t) == idle ]]; do sleep 0.2; done
touch "$folder/ready"
wait
