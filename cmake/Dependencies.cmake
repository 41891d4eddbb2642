set(MPI_CXX_SKIP_MPICXX ON)

find_package(Threads REQUIRED)
find_package(MPI REQUIRED COMPONENTS C)
find_package(HDF5 1.10 REQUIRED COMPONENTS C)
if(HDF5_IS_PARALLEL)
  target_link_libraries(HDF5::HDF5 INTERFACE MPI::MPI_C)  # its headers include mpi.h
endif()
find_package(Boost 1.71 REQUIRED COMPONENTS serialization)
find_package(fmt REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(hwloc REQUIRED IMPORTED_TARGET hwloc>=2.5)
pkg_check_modules(libdeflate REQUIRED IMPORTED_TARGET libdeflate)
if(DEFINED HDF5_ROOT AND NOT DEFINED OPENSSL_ROOT_DIR)
  set(OPENSSL_ROOT_DIR "${HDF5_ROOT}")  # an HDF5 that brings its own, as conda-forge's does, links with no other
endif()
find_package(OpenSSL 1.1.1)  # for libsched

if(PLENUM_BUILD_APPS)
  find_package(nlohmann_json 3 REQUIRED)
  find_package(CLI11 REQUIRED)
  find_package(OpenSSL 1.1.1 REQUIRED)
  if(PLENUM_FORTRAN AND CMAKE_Fortran_COMPILER_LOADED)
    find_package(MPI COMPONENTS Fortran)  # for the examples and tests; the module itself needs none
  endif()
endif()
