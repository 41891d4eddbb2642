#!/usr/bin/env bash
# lose_nodes.sh BIN MPIEXEC [RUNS] [SEED]: jobs on three nodes, each of which loses one of them, with its disk, at a random
# time, and must finish on the others. Every other node crashes, and the rest lose power, and so fall silent.
set -euo pipefail
self=$(readlink -f "$0")
scripts=$(dirname "$self")/../../scripts

if [[ $1 != --inside ]]; then
  for ((seed = ${4:-0}; seed < ${4:-0} + ${3:-3}; ++seed)); do
    timeout 100 "$scripts/launch" --transport nodes "$scripts/lib/nodes" --from-head "$self" --inside "$(realpath "$1")" "$2" "$seed"
  done
  exit
fi

bin=$2 seed=$4 log=$PLENUM_NODES/log
RANDOM=$seed
node=node$((seed % 3)) ways=(--crash --cut-power)
export PLENUM_OPTIONS="checkpoint='$PLENUM_DISKS/local/state' checkpoint_every=300ms lease=2s"
# The first launch cannot end by itself.
export MISHAP=hang MISHAP_STEP=8 MISHAP_RANKS=6
exec {job}< <("$bin/plenum-run" --mpirun "$3" --restarts 1 -n 6 -host node0:2,node1:2,node2:2 "$bin/resume-scenario" 8 200 5000 2>"$log" </dev/null)
launcher=$!
read -r -u "$job" _
sleep "$((RANDOM % 2)).$((RANDOM % 10))$((RANDOM % 10))"
"$scripts/lib/nodes" "${ways[seed % 2]}" "$node"
output=$(cat <&"$job")
if wait "$launcher" && [[ $output == *right* ]] && grep -q "has lost $node; starting it again on 4" "$log"; then
  echo "seed $seed: $node ${ways[seed % 2]}: ${output##*$'\n'}"
else
  echo "FAILED with seed $seed: $output" >&2
  cat "$log" >&2
  exit 1
fi
