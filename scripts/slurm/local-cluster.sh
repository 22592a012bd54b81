#!/usr/bin/env bash
# usage: local-cluster.sh start DIR | run DIR COMMAND... | stop DIR
#
# A private SLURM on this machine, for trying the batch scripts: munged, slurmctld, and two nodes
# that each claim 4 cores and 2 GPUs. Needs root. It has namespaces of its own, with no network but
# loopback, so it cannot meet a real cluster, and stopping it ends all that it started. DIR gets its
# state and logs.
set -euo pipefail
if (($# < 2)); then
  sed -n '2,7s/^# \?//p' "$0" >&2
  exit 2
fi
action=$1
dir=$(realpath -m "$2")
shift 2
PATH=$PATH:/usr/sbin
nodes=(node1 node2)

configure() {
  cat >/etc/slurm/slurm.conf <<CONF
ClusterName=local
SlurmctldHost=head
SlurmUser=root
StateSaveLocation=$dir/state
SlurmctldLogFile=$dir/slurmctld.log
SlurmdLogFile=$dir/%n.log
SlurmdSpoolDir=/run/%n
SlurmdPidFile=/run/%n.pid
SlurmdParameters=config_overrides
TmpFS=/run/%n
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
MailProg=/bin/true
GresTypes=gpu
NodeName=node[1-2] Port=[7001-7002] CPUs=4 Gres=gpu:2
PartitionName=main Nodes=ALL Default=YES
CONF
  # SLURM schedules these stand-ins as GPUs; no program can compute on them.
  ln -s /dev/null /run/gpu0
  ln -s /dev/zero /run/gpu1
  echo "Name=gpu File=/run/gpu[0-1]" >/etc/slurm/gres.conf
  echo "CgroupPlugin=cgroup/v1" >/etc/slurm/cgroup.conf
  echo "127.0.0.1 localhost head ${nodes[*]}" >/run/hosts
  mount --bind /run/hosts /etc/hosts
}

# The first process in the namespaces.
serve() {
  mount -t tmpfs -o mode=755 private /run
  mount -t tmpfs private /etc/slurm
  mount -t tmpfs private /dev/shm
  hostname head
  ip link set lo up
  ip address add 127.0.0.2/8 dev lo # with 127.0.0.1 alone, getaddrinfo finds no IPv4
  configure
  mkdir /run/munge
  mungekey --keyfile /run/munge/key
  munged --key-file /run/munge/key --seed-file /run/munge/seed --log-file /run/munge/log
  slurmctld -D -c &
  for node in "${nodes[@]}"; do
    mkdir "/run/$node"
    # shellcheck disable=SC2016
    unshare --uts sh -c 'hostname "$0" && exec slurmd -D -N "$0"' "$node" &
  done
  touch "$dir/started"
  wait
}

# Prints the process that holds the namespaces, unless its number now belongs to another.
holder() {
  local pid
  pid=$(cat "$dir/pid")
  if ! tr '\0' ' ' <"/proc/$pid/cmdline" | grep -qF " serve $dir "; then
    echo "error: no cluster is running in $dir" >&2
    return 1
  fi
  echo "$pid"
}

inside() {
  local pid
  pid=$(holder) || return
  nsenter --target "$pid" --net --uts --mount "--pid=/proc/$pid/ns/pid_for_children" \
    env --unset=SLURM_CONF "--chdir=$PWD" OMPI_MCA_{btl,oob}_tcp_if_include=127.0.0.0/8 \
    OMPI_ALLOW_RUN_AS_ROOT{,_CONFIRM}=1 "$@"
}

start() {
  if holder &>/dev/null; then
    echo "error: a cluster is running in $dir already" >&2
    exit 1
  fi
  mkdir -p "$dir/state"
  rm -f "$dir/started"
  env --unset=SLURM_CONF setsid unshare --net --uts --mount-proc --pid --kill-child \
    "$0" serve "$dir" </dev/null &>"$dir/daemons.log" &
  echo $! >"$dir/pid"
  while ((SECONDS < 60)) && kill -0 $! 2>/dev/null; do
    if [[ -e $dir/started && $(inside sinfo -h -t idle -o %D) == "${#nodes[@]}" ]]; then
      return
    fi
    sleep 0.2
  done
  kill -KILL $! 2>/dev/null || true
  echo "error: the cluster did not start. $dir/daemons.log ends:" >&2
  tail "$dir/daemons.log" >&2
  exit 1
}

case $action in
  start) start ;;
  serve) serve ;;
  run) inside "$@" ;;
  stop) pid=$(holder) && kill -KILL "$pid" ;;
  *) exec "$0" ;;
esac
