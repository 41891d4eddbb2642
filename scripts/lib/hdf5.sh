# shellcheck shell=bash
# Choosing an HDF5. It is sourced after setup.sh.

# choose_hdf5 NAME MPI: installs the named HDF5 if need be, and sets hdf5_arguments to the CMake arguments that select it.
# shellcheck disable=SC2034,SC2154
choose_hdf5() {
  case $1 in
    system) hdf5_arguments=() ;;
    parallel)
      [[ $2 == system ]] || fail 2 "the parallel HDF5 is built on the system's Open MPI: leave out --mpi"
      install_packages "${parallel_hdf5_packages[@]}"
      hdf5_arguments=(-DHDF5_PREFER_PARALLEL=ON)
      ;;
    1.14 | 2)
      local prefix=$PWD/build/hdf5/$1
      if [[ ! -f $prefix/lib/libhdf5.so ]]; then
        command -v micromamba >/dev/null || fail 1 "HDF5 $1 comes from conda-forge: install micromamba first"
        micromamba create -q -y -p "$prefix" -c conda-forge "hdf5=$1.*=nompi*"
      fi
      # CMake gives installed files no path to a library within the checkout, unless it is told to.
      hdf5_arguments=("-DHDF5_ROOT=$prefix" "-DCMAKE_INSTALL_RPATH=$prefix/lib")
      ;;
    *)
      [[ -f $1/include/hdf5.h ]] || fail 2 "--hdf5 takes system, parallel, 1.14, 2 or a directory with include/hdf5.h, not '$1'"
      hdf5_arguments=("-DHDF5_ROOT=$(realpath "$1")")
      ;;
  esac
}
