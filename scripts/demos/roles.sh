# shellcheck shell=bash
# two jobs on compute, server and tracer ranks, then their traces' summaries and a report

for job in "plenum-ep --class W" "plenum-jacobi --size 1024 --iterations 200"; do
  read -ra command <<<"$job"
  traces=build/demo/traces/${command[0]}
  options=servers=2,tracers=1,trace=$traces
  heading "PLENUM_OPTIONS=$options mpirun -n 7 $job"
  scripts/launch -n 7 --options "$options" "${command[@]}"
  heading "plenum-trace summary $traces"
  plenum-trace summary "$traces"
done

heading "plenum-trace report $traces -o build/demo/report.html"
plenum-trace report "$traces" -o build/demo/report.html
echo "Open $PWD/build/demo/report.html in a browser."
