#!/bin/bash
#SBATCH --nodes=4 --ntasks-per-node=32 --time=1:00:00
set -e
traces=${TMPDIR:-/tmp}/traces-$SLURM_JOB_ID
export PLENUM_OPTIONS="servers=node, tracers=node, trace='$traces', show_roles=true, checkpoint=state"

status=0
# Its own limit, in minutes, leaves time for the last step.
srun --time=55 --mpi=pmix plenum-jacobi "$@" || status=$?

# The nodes' disks are wiped when the job ends.
srun --mpi=pmix --ntasks="$SLURM_JOB_NUM_NODES" --ntasks-per-node=1 \
  plenum-trace gather "$traces" -o "traces-$SLURM_JOB_ID"
exit "$status"
