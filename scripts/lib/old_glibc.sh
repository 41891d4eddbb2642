# shellcheck shell=bash
# A toolchain with the glibc of RHEL 8, and every library built for it, from conda-forge. It is sourced after setup.sh.

# Installs it if need be, makes it this shell's, and sets glibc_prefix and glibc_arguments, which are for CMake.
# shellcheck disable=SC2034,SC2154
choose_old_glibc() {
  local target
  target=$(uname -m)-conda-linux-gnu
  glibc_prefix=$PWD/build/toolchain/glibc2.28
  if [[ ! -x $glibc_prefix/bin/$target-g++ ]]; then
    command -v micromamba >/dev/null || fail 1 "glibc 2.28 comes from conda-forge: install micromamba first"
    micromamba create -q -y -p "$glibc_prefix" -c conda-forge "${old_glibc_packages[@]}"
  fi
  export CC=$glibc_prefix/bin/$target-gcc CXX=$glibc_prefix/bin/$target-g++ FC=$glibc_prefix/bin/$target-gfortran
  export CMAKE_PREFIX_PATH=$glibc_prefix PKG_CONFIG_LIBDIR=$glibc_prefix/lib/pkgconfig:$glibc_prefix/share/pkgconfig
  export LDFLAGS="-L$glibc_prefix/lib -Wl,-rpath,$glibc_prefix/lib -Wl,-rpath-link,$glibc_prefix/lib"
  # The system's libraries need its own glibc.
  glibc_arguments=("-DCMAKE_FIND_ROOT_PATH=$glibc_prefix;$glibc_prefix/$target/sysroot"
    -DCMAKE_FIND_ROOT_PATH_MODE_{LIBRARY,INCLUDE,PACKAGE}"=ONLY" -DPLENUM_PYTHON=OFF)
}
