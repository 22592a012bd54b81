#!/usr/bin/env bash
# usage: job.sh SUBCOMMAND [FLAG...]
#
# The body of the batch scripts beside it: runs permsea on the job's allocation, hands it SLURM's
# warning signal, and requeues the job if it stopped with a checkpoint.
#
#   PERMSEA           the program (default: that of this installation or repository)
#   PERMSEA_LAUNCHER  srun (default) or mpirun
set -euo pipefail
here=$(dirname "$0")
permsea=$here/../../build/permsea
[[ $here != */share/permsea/slurm ]] || permsea=$here/../../../bin/permsea
permsea=${PERMSEA:-$permsea}
stopped_with_checkpoint=75

case ${PERMSEA_LAUNCHER:-srun} in
  # Some versions of srun do not inherit --cpus-per-task from the job.
  srun) launcher=(srun --mpi=pmix "--cpus-per-task=${SLURM_CPUS_PER_TASK:-1}" --kill-on-bad-exit) ;;
  # Unbound, the ranks of a node divide the job's cores among themselves.
  mpirun)
    # SLURM 23.02.0 to 23.02.4 may not give the number; mpirun then fills the allocation's slots.
    launcher=(mpirun --bind-to none ${SLURM_NTASKS:+-n "$SLURM_NTASKS"})
    # mpirun starts one task on each other node, whose ranks must see all of that node's GPUs.
    if [[ -n ${SLURM_GPUS_PER_TASK:-} && -n ${SLURM_NTASKS_PER_NODE:-} ]]; then
      export SLURM_GPUS_PER_NODE=$SLURM_GPUS_ON_NODE
      unset SLURM_GPUS_PER_TASK SLURM_TRES_PER_TASK
    elif [[ -n ${SLURM_GPUS_PER_TASK:-} ]] && ((SLURM_JOB_NUM_NODES > 1)); then
      echo "warning: without --ntasks-per-node, mpirun gets one task's GPUs on each other node" >&2
    fi
    ;;
  *)
    echo "error: PERMSEA_LAUNCHER is $PERMSEA_LAUNCHER; use srun or mpirun" >&2
    exit 2
    ;;
esac

# srun passes the signal on. mpirun may not, so it goes to its ranks on this node; one is enough.
# shellcheck disable=SC2317  # the trap calls it
pass_on_warning() {
  interrupted=true
  if [[ ${launcher[0]} == srun ]]; then
    kill -USR1 "$launched" || true
  else
    pkill -USR1 --parent "$launched" --exact "$(basename "$permsea")" || true
  fi
}

# The shell runs a trap only between commands or in `wait`, which the trap then cuts short.
"${launcher[@]}" "$permsea" "$@" &
launched=$!
trap pass_on_warning USR1
interrupted=true
while $interrupted; do
  interrupted=false
  status=0
  wait "$launched" || status=$?
done

# One task of an array has the array's own number, which would stand for all of its tasks.
job=${SLURM_ARRAY_JOB_ID:+${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID}
job=${job:-${SLURM_JOB_ID:-}}
# scancel also leads to a checkpoint, but that job must stay cancelled.
if ((status == stopped_with_checkpoint)) &&
  [[ $(squeue --noheader --jobs "$job" --format %T) == RUNNING ]]; then
  echo "requeueing job $job, which will resume from its checkpoint" >&2
  scontrol requeue "$job"
fi
exit "$status"
