plenum_app(plenum-run SOURCES arguments.cpp command.cpp job.cpp main.cpp process.cpp reports.cpp restarts.cpp supervisor.cpp
            tracing.cpp
            LIBRARIES fmt::fmt)
set(libraries ../lib)
if(PLENUM_INSTALL)
  set(libraries ${libraries_from_programs})
endif()
target_compile_definitions(plenum-run PRIVATE PLENUM_MPIEXEC="${MPIEXEC_EXECUTABLE}" PLENUM_LIBRARIES="${libraries}"
                           PLENUM_SOVERSION="${PROJECT_VERSION_MAJOR}")
add_dependencies(plenum-run plenum_mpi plenum_threads)
# Linking libplenum_base would load HDF5 into each rank's supervisor.
set(base ${PROJECT_SOURCE_DIR}/libbase)
target_sources(plenum-run PRIVATE ${base}/src/base/file.cpp ${base}/src/base/options.cpp
               ${base}/src/base/process.cpp ${base}/src/base/spelling.cpp ${base}/src/base/units.cpp)
target_include_directories(plenum-run PRIVATE ${base}/extension ${PROJECT_SOURCE_DIR}/libdsm/extension)
