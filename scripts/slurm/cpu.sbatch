#!/usr/bin/env bash
# CPUs only: a rank on each node, with a thread on each of its cores.
#
#   sbatch scripts/slurm/cpu.sbatch preranked --ranks F --sets F --permutations 1e9 --out DIR
#
# Outside the top of the repository, set PERMSEA_HOME to it. See docs/cluster.md.
#SBATCH --job-name=permsea
#SBATCH --nodes=2 --ntasks-per-node=1 --cpus-per-task=32
#SBATCH --time=04:00:00 --signal=B:USR1@120 --requeue --open-mode=append
exec "${PERMSEA_HOME:-.}/scripts/slurm/job.sh" "$@" --device cpu
