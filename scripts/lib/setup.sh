# shellcheck shell=bash
# What the scripts share: installing packages, choosing an MPI, and building. Sourcing it enters the checkout.

cd "$(dirname "${BASH_SOURCE[0]}")/../.." || exit
# shellcheck source=scripts/lib/packages.sh
source scripts/lib/packages.sh

heading() { printf '\n== %s\n' "$*"; }

# fail STATUS MESSAGE
fail() {
  echo "$(basename "$0"): ${*:2}" >&2
  exit "$1"
}

# Installs those of the packages that are missing. Without apt it lists them, and the build shows what is absent.
install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "This is not Debian or Ubuntu. Install your system's equivalents of: $*" >&2
    return
  fi
  local package missing=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  heading "Installing ${missing[*]}"
  if ((EUID != 0)); then
    command -v sudo >/dev/null || fail 1 "there is no sudo; as root, run: apt-get install ${missing[*]}"
    apt=(sudo "${apt[@]}")
  fi
  "${apt[@]}" update
  # Older releases lack some of the optional libraries. If a required one is lacking, CMake says so.
  local offered=()
  for package in "${missing[@]}"; do
    if [[ $(apt-cache madison "$package") ]]; then
      offered+=("$package")
    else
      echo "This release has no package $package; going on without it." >&2
    fi
  done
  "${apt[@]}" install -y --no-install-recommends "${offered[@]}" >/dev/null
}

# Installs the named MPI if need be, and sets mpi_arguments to the CMake arguments that select it.
# shellcheck disable=SC2034
choose_mpi() {
  local prefix suffix=
  case $1 in
    system)
      mpi_arguments=()
      return
      ;;
    mpich)
      install_packages "${mpich_packages[@]}"
      prefix=/usr suffix=.mpich
      ;;
    openmpi5)
      prefix=$PWD/build/mpi/openmpi5
      if [[ ! -x $prefix/bin/mpicc ]]; then
        command -v micromamba >/dev/null || fail 1 "Open MPI 5 comes from conda-forge: install micromamba first"
        micromamba create -q -y -p "$prefix" -c conda-forge 'openmpi=5'
      fi
      ;;
    *)
      [[ -x $1/bin/mpicc ]] || fail 2 "--mpi takes system, openmpi5, mpich or a directory with bin/mpicc, not '$1'"
      prefix=$(realpath "$1")
      ;;
  esac
  # conda-forge's wrappers name compilers that it does not install.
  export OMPI_CC=${CC:-gcc} OMPI_FC=${FC:-gfortran}
  mpi_arguments=("-DMPI_C_COMPILER=$prefix/bin/mpicc$suffix" "-DMPI_Fortran_COMPILER=$prefix/bin/mpifort$suffix"
    "-DMPIEXEC_EXECUTABLE=$prefix/bin/mpiexec$suffix")
}

# configure PRESET DIRECTORY [CMAKE ARGUMENT]...
configure() {
  cmake --preset "$1" -B "$2" --log-level=WARNING --no-warn-unused-cli -DCMAKE_UNITY_BUILD=ON "${@:3}" >/dev/null
}

# build PRESET DIRECTORY [CMAKE ARGUMENT]...
build() {
  heading "Building in $2"
  configure "$@"
  cmake --build "$2" --parallel "$(nproc)"
}
