add_library(plenum_test_support STATIC job.cpp scratch.cpp)
plenum_compile_options(plenum_test_support)
target_include_directories(plenum_test_support PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(plenum_test_support PUBLIC plenum_app_common GTest::gtest GTest::gmock PRIVATE plenum_base_internal)
string(FIND "${MPI_C_LIBRARIES}" mpich mpich_at)
target_compile_definitions(plenum_test_support PRIVATE
  PLENUM_MPI_SURVIVES=$<EQUAL:${mpich_at},-1>
  PLENUM_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  PLENUM_PROGRAM_DIR="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}"
  PLENUM_MPIEXEC="${MPIEXEC_EXECUTABLE}"
  PLENUM_TEST_TIME_SCALE=${PLENUM_TEST_TIME_SCALE})

add_library(plenum_test_mpi_main STATIC mpi_main.cpp)
plenum_compile_options(plenum_test_mpi_main)
target_link_libraries(plenum_test_mpi_main PUBLIC plenum_test_support MPI::MPI_C)
target_compile_definitions(plenum_test_mpi_main PUBLIC OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
