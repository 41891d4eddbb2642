#!/usr/bin/env bash
# time_limit.sh BIN: within scripts/slurm, submits one script until a job that is longer than its time limit has finished.
set -euo pipefail
cd "$PLENUM_NODES"
cat >job.sh <<END
#!/bin/bash
#SBATCH --nodes=3 --ntasks-per-node=2 --time=1 --output=job.out --open-mode=append
export PLENUM_OPTIONS=checkpoint=\$TMPDIR/state
srun --mpi=pmix "$(realpath "$1")/resume-scenario" 100 300 30000
END
for ((submissions = 1; submissions <= 5; ++submissions)); do
  if sbatch --wait job.sh; then break; fi
done
cat job.out
((submissions > 1)) && grep -q 'DUE TO TIME LIMIT' job.out && grep -q 'resuming from .*: the snapshot of step' job.out &&
  grep -q '^right' job.out
