# shellcheck shell=bash
# NWChem, linked twice from the same objects: with ARMCI-MPI and with Plenum. Source setup.sh first.
# conda-forge's package has all of NWChem's libraries. Only its main program comes from Debian's source package.

nwchem=$PWD/build/nwchem

# apt gets lists of its own, so that the system needs no deb-src lines.
fetch_nwchem_main() {
  local work=$nwchem/apt
  local apt=(apt-get -qq -o "Dir::Etc::SourceList=$work/sources.list" -o Dir::Etc::SourceParts=/dev/null
    -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work/cache" -o "APT::Sandbox::User=$(id -un)")
  mkdir -p "$work"/{lists/partial,cache/archives/partial} "$nwchem/src"
  # shellcheck disable=SC2016
  apt-get indextargets --no-release-info --format 'deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)' 'Release: bookworm' \
    'Component: main' | sort -u >"$work/sources.list"
  [[ -s $work/sources.list ]] || fail 1 "NWChem's libraries are those of release 7.0.2, and need Debian 12"
  "${apt[@]}" update
  env -C "$work" "${apt[@]}" source --download-only nwchem
  tar -xzf "$work/nwchem_7.0.2.orig.tar.gz" -C "$nwchem/src" --transform 's|.*/||' --wildcards \
    '*/src/nwchem.F' '*/src/'{util,inp,pstat,rtdb}'/*.fh'
  rm -r "$work"
}

# link_nwchem NAME ARGUMENT...
link_nwchem() {
  mpifort.openmpi -o "$nwchem/$1" "$nwchem/nwchem.o" -Wl,--start-group "$nwchem"/conda/lib/*.a -lga-openmpi \
    -Wl,--end-group "${@:2}" -lscalapack-openmpi -lopenblas -l:libpython3.11.so.1.0 -Wl,--allow-multiple-definition
}

# The package leaves out some optional modules. Each of their routines becomes one that says so, and stops.
compile_absent_modules() {
  { LC_ALL=C link_nwchem on-armci-mpi -larmci-openmpi 2>&1 || true; } |
    sed -n "s/.*undefined reference to \`\([a-z0-9_]*\)_'$/\1/p" | sort -u |
    sed "s/.*/subroutine &; error stop 'this NWChem lacks &'; end/" >"$nwchem/absent.f90"
  gfortran -c "$nwchem/absent.f90" -o "$nwchem/absent.o"
}

# relink_nwchem DIRECTORY, which has libplenum_armci: makes on-armci-mpi and on-plenum.
# shellcheck disable=SC2154
relink_nwchem() {
  [[ $(uname -m) == x86_64 ]] || fail 1 "NWChem's libraries are packaged only for x86-64"
  install_packages "${nwchem_packages[@]}"
  if [[ ! -x $nwchem/on-armci-mpi ]]; then
    command -v micromamba >/dev/null || fail 1 "NWChem's libraries come from conda-forge: install micromamba first"
    heading "Fetching NWChem 7.0.2 into $nwchem"
    micromamba create -q -y -p "$nwchem/conda" -c conda-forge --no-deps "$nwchem_libraries"
    fetch_nwchem_main
    mpifort.openmpi -c "$nwchem/src/nwchem.F" -o "$nwchem/nwchem.o" -w -I/usr/include -fdefault-integer-8 \
      -fallow-argument-mismatch -DEXT_INT -DLINUX -DLINUX64 -DGFORTRAN -DCOMPILATION_DATE="'$(date -I)'" \
      -DNWCHEM_BRANCH="'7.0.2'"
    compile_absent_modules
    link_nwchem on-armci-mpi "$nwchem/absent.o" -larmci-openmpi
  fi
  if [[ ! $nwchem/on-plenum -nt $1/libplenum_armci.so ]] || ! ldd "$nwchem/on-plenum" | grep -F "$1/" >/dev/null; then
    link_nwchem on-plenum "$nwchem/absent.o" "-L$1" "-Wl,-rpath,$1" -lplenum_armci
  fi
}

# run_nwchem PROGRAM INPUT LAUNCH_OPTION...: sets `energy`, in hartree, and `nanoseconds`, with the job's start and end.
# shellcheck disable=SC2034
run_nwchem() {
  local work=$nwchem/work start
  rm -rf "$work" && mkdir "$work"
  # NWChem cuts long paths short.
  cp "benchmarks/nwchem/$2.nw" "$work" && ln -s ../conda/share/nwchem/libraries "$work/basis"
  start=$(date +%s%N)
  env -C "$work" OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 NWCHEM_BASIS_LIBRARY=basis/ \
    "$PWD/scripts/launch" "${@:3}" "$nwchem/$1" "$2.nw" >"$work/output" 2>&1 </dev/null ||
    fail 1 "$1 failed on $2; see $work/output"
  nanoseconds=$(($(date +%s%N) - start))
  energy=$(awk '/Total (SCF|DFT|MP2) energy|CCSD\(T\) total energy/ { last = $NF } END { print last }' "$work/output")
  [[ $energy ]] || fail 1 "$1 gave no energy for $2; see $work/output"
}

# check_energies INPUT FIRST SECOND. DFT sums over its grid in an order that varies.
check_energies() {
  local tolerance=1e-9
  [[ $1 != *dft ]] || tolerance=1e-7
  awk -v a="$2" -v b="$3" -v tolerance="$tolerance" 'BEGIN { exit !(a - b <= tolerance && b - a <= tolerance) }' ||
    fail 1 "the energies of $1 differ: $2 and $3"
}

# Two ranks that talk only over TCP. Left alone, Open MPI's one-sided calls would find that they share memory.
# shellcheck disable=SC2034,SC2054
plenum_over_tcp=(-n 2 --transport tcp --options servers=2,embed=true)
# shellcheck disable=SC2034
armci_mpi_over_tcp=(-n 2 --transport tcp --flag --mca --flag osc --flag pt2pt)
