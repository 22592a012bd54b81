#!/usr/bin/env bash
# CPUs only: a rank on each node, with a thread on each of its cores.
#
#   sbatch scripts/slurm/cpu.sbatch preranked --ranks F --sets F --permutations 1e9 --out DIR
#
# A copy of this script needs job.sh beside it, or PERMSEA_HOME. See docs/slurm.md.
#SBATCH --job-name=permsea
#SBATCH --nodes=2 --ntasks-per-node=1 --cpus-per-task=32
#SBATCH --time=04:00:00 --signal=B:USR1@120 --requeue --open-mode=append
beside=$(dirname "$(squeue --noheader --jobs "$SLURM_JOB_ID" --format %o | sed 's/\.sbatch .*//')")
[[ -z ${PERMSEA_HOME:-} && -x $beside/job.sh ]] || beside=${PERMSEA_HOME:-.}/scripts/slurm
exec "$beside/job.sh" "$@" --device cpu
