# shellcheck shell=bash
# kills one worker and freezes another in mid-run, and the answer is still verified

heading "A matrix product on four workers in two domains, two of which will not finish"
exec {job}< <(scripts/launch --options servers=2,lease=3s \
  plenum-run --survive -n 6 plenum-matmul --size 4096 --verbose 2>&1)
launcher=$!

processes=() faults=("KILL 0 10" "STOP 2 40") # signal, rank, percent
while IFS= read -r -u "$job" line; do
  echo "$line"
  if [[ $line =~ ^rank\ ([0-9]+)\ is\ process\ ([0-9]+)$ ]]; then processes[BASH_REMATCH[1]]=${BASH_REMATCH[2]}; fi
  if [[ $line =~ ^([0-9]+)%\ done$ ]] && ((${#faults[@]} > 0)); then
    read -r signal rank percent <<<"${faults[0]}"
    if ((BASH_REMATCH[1] >= percent && BASH_REMATCH[1] < 100)); then
      echo ">>> kill -$signal ${processes[rank]}   (rank $rank)"
      kill "-$signal" "${processes[rank]}"
      faults=("${faults[@]:1}")
    fi
  fi
done
wait "$launcher"
echo "plenum-run ended with status 0."
