plenum_app(plenum-run SOURCES arguments.cpp command.cpp job.cpp main.cpp process.cpp reports.cpp restarts.cpp supervisor.cpp
            LIBRARIES fmt::fmt)
target_compile_definitions(plenum-run PRIVATE PLENUM_MPIEXEC="${MPIEXEC_EXECUTABLE}")
# Linking libplenum_base would load HDF5 into each rank's supervisor.
set(base ${PROJECT_SOURCE_DIR}/libbase)
target_sources(plenum-run PRIVATE ${base}/src/base/file.cpp ${base}/src/base/process.cpp)
target_include_directories(plenum-run PRIVATE ${base}/extension ${PROJECT_SOURCE_DIR}/libdsm/extension)
