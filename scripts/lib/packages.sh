# shellcheck shell=bash disable=SC2034
# Every Debian or Ubuntu package that the scripts use, by purpose.

build_packages=(
  g++ cmake ninja-build pkg-config
  libopenmpi-dev openmpi-bin libhwloc-dev libhdf5-dev libdeflate-dev libboost-serialization-dev
  libfmt-dev nlohmann-json3-dev libcli11-dev libopenblas-dev libssl-dev libcsv-dev libdw-dev python3-dev pybind11-dev
)
test_packages=(
  libgtest-dev libgmock-dev librapidcheck-dev gfortran libotf2-trace-dev otf2-tools libsimgrid-dev
  python3 python3-h5py python3-netcdf4 python3-tables hdf5-tools iproute2 mount git make file dpkg-dev
  munge slurmctld slurmd slurm-client libpmix-dev libglobalarrays-dev libarmci-mpi-dev libscalapack-openmpi-dev
  parallel python3-numpy python3-pandas python3-mpi4py python3-venv python3-pip
)
# Ubuntu has Chromium only as a snap, so the tests that need a browser are skipped there.
if grep -qsx ID=debian /etc/os-release; then test_packages+=(chromium); fi

lint_packages=(clang-format clang-tidy shellcheck flake8 mypy)
bench_packages=(
  libglobalarrays-dev libarmci-mpi-dev libscalapack-openmpi-dev gfortran libotf2-trace-dev python3 python3-matplotlib
  parallel time python3-numpy python3-pandas python3-mpi4py python3-distributed
)
nwchem_packages=(libglobalarrays-dev libarmci-mpi-dev libscalapack-openmpi-dev gfortran libpython3.11)
mpich_packages=(mpich libmpich-dev)
parallel_hdf5_packages=(libhdf5-openmpi-dev)
clang_packages=(clang libomp-dev)

# From conda-forge.
nwchem_libraries=nwchem=7.0.2=py311h4cae005_6
old_glibc_packages=(
  sysroot_linux-64=2.28 gxx_linux-64=12 gfortran_linux-64=12 openmpi=5 'hdf5=1.14=nompi*' libhwloc libdeflate
  libxml2-devel liblzma-devel zlib elfutils libboost-devel=1.91 fmt=12 nlohmann_json cli11=2 openblas openssl gtest gmock rapidcheck
)
