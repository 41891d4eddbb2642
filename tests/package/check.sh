#!/usr/bin/env bash
# check.sh WAY BUILD: gets Plenum as a user would, outside the checkout, then builds and runs the first program.
set -euo pipefail
source_directory=$(realpath "$(dirname "$0")/../..")
way=$1 build=$2
scratch=$(mktemp -d -t plenum-package-XXXXXX)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
cp -r "$source_directory/tests/package/consumer" .
cp "$source_directory"/apps/examples/{first.cpp,conjugate_gradients.cpp,collatz/after.c,collatz/after.f90} consumer
cp "$source_directory"/tests/{armci/scenario.c,algebra/algebra_test.f90} consumer
export OPENBLAS_NUM_THREADS=1

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# With a server rank, which must have the broker although it never makes a pool.
runs() {
  local output
  output=$("$source_directory/scripts/launch" -n 3 --options servers=1 "${@:2}")
  grep -qx "$1" <<<"$output" || fail "$2 printed: $output"
}
first_program_runs() { runs '999 squared is 998001' "$1"; }

# hosts_run PROGRAM...: the C and Fortran examples, in two domains.
hosts_run() {
  local program output
  for program in "$@"; do
    output=$("$source_directory/scripts/launch" -n 2 --options servers=2,embed=true "$program")
    [[ $output == '77031 takes 350 steps' ]] || fail "$program printed: $output"
  done
}

# It calls plain MPI_Init, and so runs in two domains only if linking has raised the thread level.
armci_program_runs() {
  local output
  output=$("$source_directory/scripts/launch" -n 2 --options servers=2,embed=true "$1")
  [[ $output == 'done' ]] || fail "$1 printed: $output"
}

# algebra_runs FOLDER: where the C++ example and the C and Fortran programs are, beside one that needs no BLAS.
algebra_runs() {
  runs 'solved in .*' "$1/solve"
  runs '24' "$1/algebra-c"
  [[ -z ${FORTRAN_WRAPPER:-} ]] || "$source_directory/scripts/launch" -n 2 "$1/algebra-fortran"
  if ldd "$1/first" "$1/after-c" | grep -i blas; then fail "a program without the algebra needs BLAS"; fi
}

apps_run() {
  local app
  for app in "$1"/bin/*; do "$app" --version; done
  runs verified "$1/bin/plenum-jacobi" --size 32 --iterations 4
  if ldd "$1"/bin/* | grep libplenum | grep -vF "$1"; then fail "the apps use libraries from outside $1"; fi
}

builds_with_cmake() {
  cmake -S consumer -B "$1" -G Ninja --log-level=WARNING "-DMPI_Fortran_COMPILER=${FORTRAN_WRAPPER:-}" "${@:2}"
  cmake --build "$1"
  first_program_runs "$1/first"
  hosts_run "$1"/after-*
  armci_program_runs "$1/on-armci"
  algebra_runs "$1"
}

builds_with_pkg_config() {
  local flags
  read -ra flags <<<"$(PKG_CONFIG_PATH=$1/lib/pkgconfig pkg-config --cflags --libs plenum)"
  "$CXX" -std=c++20 -Wall -Wextra -Werror consumer/first.cpp -o first "${flags[@]}"
  first_program_runs ./first
  "$MPICC" -std=c99 -pedantic-errors consumer/after.c -o after-c "${flags[@]}"
  if [[ -n ${FORTRAN_WRAPPER:-} ]]; then
    read -ra flags <<<"$(PKG_CONFIG_PATH=$1/lib/pkgconfig pkg-config --cflags --libs plenum-fortran)"
    "$FORTRAN_WRAPPER" consumer/after.f90 -o after-fortran "${flags[@]}"
  fi
  hosts_run ./after-*
  read -ra flags <<<"$(PKG_CONFIG_PATH=$1/lib/pkgconfig pkg-config --cflags --libs plenum-armci)"
  "$MPICC" consumer/scenario.c -o on-armci "${flags[@]}"
  armci_program_runs ./on-armci
  read -ra flags <<<"$(PKG_CONFIG_PATH=$1/lib/pkgconfig pkg-config --cflags --libs plenum-algebra)"
  "$CXX" -std=c++20 consumer/conjugate_gradients.cpp -o solve "${flags[@]}"
  "$MPICC" -std=c99 -pedantic-errors consumer/algebra.c -o algebra-c "${flags[@]}"
  if [[ -n ${FORTRAN_WRAPPER:-} ]]; then
    read -ra flags <<<"$(PKG_CONFIG_PATH=$1/lib/pkgconfig pkg-config --cflags --libs plenum-fortran-algebra)"
    "$FORTRAN_WRAPPER" consumer/algebra_test.f90 -o algebra-fortran "${flags[@]}"
  fi
  algebra_runs .
}

moved_install() {
  cmake --install "$build" --prefix "$scratch/before" >/dev/null
  mv before "after the move"
  local prefix="$scratch/after the move" header library own
  builds_with_cmake out "-DCMAKE_PREFIX_PATH=$prefix" -DPLENUM_VERSION=0.1
  apps_run "$prefix"
  if cmake out -DPLENUM_VERSION=9 &>/dev/null; then fail "version 9 was found"; fi

  # As Global Arrays' --with-armci=PREFIX does it.
  if [[ -f $prefix/lib/libplenum_armci.so ]]; then
    "$MPICC" consumer/scenario.c -o on-armci -I "$prefix/include" -L "$prefix/lib" -larmci
    LD_LIBRARY_PATH=$prefix/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} armci_program_runs ./on-armci
  fi

  if grep -rE '#include [<"](fmt|nlohmann|CLI|hdf5|hwloc)' "$prefix/include"; then fail "a private dependency leaks"; fi
  for header in "$prefix"/include/plenum/*.hpp; do
    OMPI_CC=$CXX MPICH_CC=$CXX "$MPICC" -std=c++20 -fsyntax-only -DOMPI_SKIP_MPICXX -I "$prefix/include" \
      -include "$header" -x c++ /dev/null
  done
  shopt -s nullglob
  for library in "$prefix"/lib/libplenum_*.so; do
    [[ $(objdump -p "$library") =~ SONAME\ +libplenum_[a-z_]+\.so\.[0-9] ]] || fail "$library has no version"
    own='_Z[A-Z]+6plenum|_*plenum|PLENUM_'
    [[ $library != *_armci.so ]] || own='P?ARMCIX?_|p?armci_|MPI_Init_thread|mpi_init_thread_'
    [[ $library != *_mpi.so ]] || own+='|P?MPI_'
    [[ $library != *_threads.so ]] || own+='|GOMP_|omp_|pthread_|sem_|__cxa_guard_'
    if nm -D --defined-only "$library" | grep -vE " ($own)"; then
      fail "$library exports foreign symbols"
    fi
  done
}

tarball_with_pkg_config() {
  cpack --config "$build/CPackConfig.cmake" -G TGZ -B packages
  mkdir unpacked
  tar -xf packages/plenum-*.tar.gz -C unpacked --strip-components=1
  builds_with_pkg_config "$scratch/unpacked"
  apps_run "$scratch/unpacked"
}

# Unpacked, not installed: a test leaves the machine as it was.
deb() {
  if ! command -v dpkg-deb >/dev/null || ! dpkg-query -S "$(realpath "$MPICC")" &>/dev/null; then
    echo "skipped: a .deb needs dpkg, and an MPI that came from a package"
    exit 77
  fi
  cpack --config "$build/CPackConfig.cmake" -G DEB -B packages
  [[ $(dpkg-deb --field packages/plenum_*.deb Depends) == *libhwloc* ]] || fail "the package lacks its dependencies"
  dpkg-deb --extract packages/plenum_*.deb root
  [[ ! -L root/usr/include/armci.h ]] || fail "the package takes a name that belongs to Debian's ARMCI"
  builds_with_cmake out "-DCMAKE_PREFIX_PATH=$scratch/root/usr"
  apps_run "$scratch/root/usr"
}

fetch_content_static() {
  git init -q -b main repository
  tar -C "$source_directory" -c --exclude=./build --exclude=./.git . | tar -x -C repository
  git -C repository add .
  git -C repository -c user.name=test -c user.email=test@localhost -c commit.gpgsign=false commit -qm snapshot
  builds_with_cmake out "-DPLENUM_URL=file://$scratch/repository" "-DMPI_C_COMPILER=$MPICC" -DCMAKE_UNITY_BUILD=ON \
    -DCMAKE_UNITY_BUILD_BATCH_SIZE=0 -DCMAKE_EXPORT_COMPILE_COMMANDS=ON -DPLENUM_INSTALL=ON
  if grep -E '"file".*/(apps|tests|benchmarks)/' out/compile_commands.json; then
    fail "more than the libraries was built"
  fi
  if grep -E '"command".*-W.*/first\.dir/' out/compile_commands.json; then fail "Plenum's flags reach the user"; fi
  if grep -E '^(BUILD_TESTING|BUILD_SHARED_LIBS|CMAKE_BUILD_TYPE):.*=.' out/CMakeCache.txt; then
    fail "Plenum changed the user's settings"
  fi

  cmake --install out --prefix "$scratch/static" >/dev/null
  [[ -f static/lib/libplenum_dsm.a ]] || fail "no static library was installed"
  builds_with_cmake installed "-DCMAKE_PREFIX_PATH=$scratch/static"
  builds_with_pkg_config "$scratch/static"
}

"$way"
