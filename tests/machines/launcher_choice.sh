#!/usr/bin/env bash
# launcher_choice.sh MPICC: given only an MPI's C wrapper, CMake takes that MPI's launcher, and not the first on the path.
set -euo pipefail
source_directory=$(realpath "$(dirname "$0")/../..")
scratch=$(mktemp -d -t plenum-launcher-XXXXXX)
trap 'rm -rf "$scratch"' EXIT
bin=$scratch/mpi/bin
mkdir -p "$bin"
printf '#!/bin/bash\nexec %q "$@"\n' "$1" >"$bin/mpicc.other"
touch "$bin/mpiexec"
chmod +x "$bin"/*

configure() {
  cmake -S "$source_directory" -B "$scratch/build" -G Ninja --log-level=WARNING -DBUILD_TESTING=OFF -DPLENUM_FORTRAN=OFF \
    "-DMPI_C_COMPILER=$bin/mpicc.other" "$@"
}

if configure 2>"$scratch/errors"; then
  echo "FAILED: it took $(grep ^MPIEXEC_EXECUTABLE: "$scratch/build/CMakeCache.txt")" >&2
  exit 1
fi
grep -F -- -DMPIEXEC_EXECUTABLE "$scratch/errors"

mv "$bin/mpiexec" "$bin/mpiexec.other"
configure -DPLENUM_BUILD_APPS=OFF
grep -Fx "MPIEXEC_EXECUTABLE:FILEPATH=$bin/mpiexec.other" "$scratch/build/CMakeCache.txt"
