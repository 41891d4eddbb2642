# shellcheck shell=bash
# kills a whole node and wipes its disk in mid-run, and the job finishes on the others

# Runs beside the nodes.
lose_a_node() {
  export PLENUM_OPTIONS="checkpoint='$PLENUM_DISKS/local/state'"
  local job line launcher is_lost=
  exec {job}< <(plenum-run --restarts 1 -n 6 -host node0:2,node1:2,node2:2 plenum-matmul --size 4096 --verbose 2>&1 </dev/null)
  launcher=$!
  while IFS= read -r -u "$job" line; do
    [[ $line == rank* ]] || echo "$line"
    if [[ ! $is_lost && $line =~ ^([0-9]+)%\ done$ ]] && ((BASH_REMATCH[1] >= 60)); then
      echo ">>> node0, which has the broker, crashes, and its disk is wiped"
      scripts/lib/nodes --crash node0
      is_lost=yes
    fi
  done
  wait "$launcher"
}
export -f lose_a_node

heading "A matrix product on three nodes, each of which keeps the job's state on its own disk"
scripts/launch --transport nodes scripts/lib/nodes --from-head bash -c lose_a_node
echo "plenum-run ended with status 0."
