# shellcheck shell=bash disable=SC2154
# relinks NWChem, and runs a molecule on ARMCI-MPI and on Plenum; needs micromamba

# shellcheck source=scripts/lib/nwchem.sh
source scripts/lib/nwchem.sh
unset PLENUM_OPTIONS
relink_nwchem "$PWD/build/demo/lib"

# show TITLE PROGRAM LAUNCH_OPTION...
show() {
  run_nwchem "$2" water_tce "${@:3}"
  printf '%-24s %22s %6d.%d s\n' "$1" "$energy" $((nanoseconds / 1000000000)) $((nanoseconds / 100000000 % 10))
  check_energies water_tce "${first_energy:=$energy}" "$energy"
}

heading "Water's CCSD(T) energy in hartree, on two ranks"
show "ARMCI-MPI, one node" on-armci-mpi -n 2
show "Plenum, one node" on-plenum -n 2
show "ARMCI-MPI, over TCP" on-armci-mpi "${armci_mpi_over_tcp[@]}"
show "Plenum, over TCP" on-plenum "${plenum_over_tcp[@]}"
traces=build/demo/traces/nwchem
show "Plenum, over TCP, traced" on-plenum -n 2 --transport tcp --options "servers=2,embed=true,trace='$PWD/$traces'"

heading "plenum-trace summary $traces"
plenum-trace summary "$traces"
heading "plenum-trace diagnose $traces"
plenum-trace diagnose "$traces"
heading "plenum-trace report $traces -o build/demo/nwchem.html"
plenum-trace report "$traces" -o build/demo/nwchem.html
echo "Open $PWD/build/demo/nwchem.html in a browser."
