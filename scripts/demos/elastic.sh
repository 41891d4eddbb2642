# shellcheck shell=bash
# two daemons join a running job, one is killed, and the answer is still verified

PLENUM_REGISTRY=$(mktemp -d)
export PLENUM_REGISTRY
daemons=()
trap 'kill "${daemons[@]}" 2>/dev/null || true; wait; rm -rf "$PLENUM_REGISTRY"' EXIT

heading "plenum-worker --allow-shipped-code, twice"
for machine in alpha beta; do
  scripts/launch plenum-worker --name "$machine" --workers 1 --max-load 1000 --allow-shipped-code &
  daemons+=($!)
  until [[ -f $PLENUM_REGISTRY/$machine.machine ]]; do
    kill -0 $!
    sleep 0.1
  done
done
plenum-worker list

heading "mpirun -n 1 plenum-primes --digits 10 --daemons 2"
scripts/launch -n 1 --options listen=127.0.0.1 plenum-primes --digits 10 --daemons 2 &
job=$!
sleep 3
echo ">>> kill -KILL ${daemons[0]}   (alpha)"
kill -KILL "${daemons[0]}"
wait "${daemons[0]}" 2>/dev/null || true
wait "$job"
