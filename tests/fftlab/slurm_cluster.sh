#!/usr/bin/env bash
# Runs a Slurm of five nodes, one of them down, with its files in the folder $1. Start it as root, in network and
# process namespaces of its own: its daemons then stay off the real network, and end with it.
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
DefMemPerCPU=100
KillWait=1
MaxArraySize=2
StateSaveLocation=$folder/state
SlurmdSpoolDir=$folder/spool/%n
SlurmctldPidFile=$folder/slurmctld.pid
SlurmdPidFile=$folder/slurmd-%n.pid
GresTypes=gpu
NodeName=DEFAULT RealMemory=1000
NodeName=n1 NodeAddr=127.0.0.1 Port=7001 CPUs=4 Features=fast,big Gres=gpu:toy:1
NodeName=n[2-4] NodeAddr=127.0.0.1,127.0.0.1,127.0.0.1 Port=[7002-7004] CPUs=2 Gres=gpu:toy:2
NodeName=n5 NodeAddr=127.0.0.1 Port=7005 CPUs=2 Gres=gpu:toy:2 State=DOWN Reason="broken fan"
PartitionName=first Nodes=n1 Default=YES
PartitionName=second Nodes=n1
PartitionName=closed Nodes=n1 State=DOWN
PartitionName=farm Nodes=n[2-5]
CONF
# Slurm only needs a GPU's device file to exist.
cat >"$folder/gres.conf" <<CONF
NodeName=n[1-5] Name=gpu Type=toy File=/dev/zero
NodeName=n[2-5] Name=gpu Type=toy File=/dev/full
CONF

mungekey --create --keyfile="$folder/munge.key"
munged --force --key-file="$folder/munge.key" --socket="$folder/munge.socket" --pid-file="$folder/munge.pid" \
  --log-file="$folder/munge.log" --seed-file="$folder/munge.seed"
slurmctld -D &
for node in n1 n2 n3 n4; do
  unshare --uts sh -c "hostname $node && exec slurmd -D -N $node" &
done
until [[ $(sinfo --noheader --nodes="n[1-4]" --format=%t | sort -u) == idle ]]; do sleep 0.2; done
touch "$folder/ready"
wait
