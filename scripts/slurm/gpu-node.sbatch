#!/usr/bin/env bash
# One node with several GPUs, a rank on each.
#
#   sbatch scripts/slurm/gpu-node.sbatch preranked --ranks F --sets F --permutations 1e10 --out DIR
#   sbatch scripts/slurm/gpu-node.sbatch perturb --expression F --perturbation gene \
#     --control non-targeting --batch lane --guide guide --sets F --out DIR
#
# A copy of this script needs job.sh beside it, or PERMSEA_HOME. See docs/slurm.md.
#SBATCH --job-name=permsea
#SBATCH --nodes=1 --ntasks-per-node=4 --gpus-per-task=1 --cpus-per-task=4
#SBATCH --time=04:00:00 --signal=B:USR1@120 --requeue --open-mode=append
beside=$(dirname "$(squeue --noheader --jobs "$SLURM_JOB_ID" --format %o | sed 's/\.sbatch .*//')")
[[ -z ${PERMSEA_HOME:-} && -x $beside/job.sh ]] || beside=${PERMSEA_HOME:-.}/scripts/slurm
exec "$beside/job.sh" "$@" --device "${PERMSEA_DEVICE:-gpu}"
