#!/usr/bin/env bash
# slurm_job.sh PROGRAMS: submits the manual's batch script. It runs inside scripts/slurm.
set -euo pipefail
docs=$(realpath "$(dirname "$0")/../../docs")
PATH=$1:$PATH
cd "$PLENUM_NODES"
touch job.out

fail() {
  echo "FAILED: $*" >&2
  cat job.out >&2
  exit 1
}
printed() { (($(grep -cE "$2" job.out) == $1)) || fail "it did not print $1 of: $2"; }

[[ $(<"$docs/cluster.md") == *"$(<"$docs/jacobi.sbatch")"* ]] || fail "cluster.md shows another script"
sbatch --nodes=3 --ntasks-per-node=3 --output=job.out "$docs/jacobi.sbatch" --size 64 --iterations 10
while [[ $(squeue --noheader) ]]; do sleep 0.2; done # sbatch --wait looks only every half minute
[[ $(scontrol show job 1) == *JobState=COMPLETED* ]] || fail "$(scontrol show job 1)"
printed 1 '^verified$'
printed 3 ' node[012] .* server '
printed 1 '^Copied '
printed 0 '^Problem'
[[ -d state && ! $(ls state) ]] || fail "the job has left state behind, or kept none"
for node in 0 1 2; do
  managers=("$PLENUM_DISKS/node$node"/traces-1/*/manager-*)
  [[ ${managers[*]##*/} == "manager-$node" ]] || fail "the disk of node$node has ${managers[*]}"
done

plenum-trace summary --json traces-1 >gathered.json
grep -qE '"complete": ?true' gathered.json || fail "the gathered trace is not whole"
srun --mpi=pmix --nodes=3 plenum-trace summary --json "$TMPDIR/traces-1" >in_place.json
diff gathered.json in_place.json || fail "the nodes' disks give another summary"
