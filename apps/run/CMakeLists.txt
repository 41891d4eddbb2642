plenum_app(plenum-run SOURCES arguments.cpp command.cpp job.cpp main.cpp process.cpp supervisor.cpp LIBRARIES fmt::fmt)
target_compile_definitions(plenum-run PRIVATE PLENUM_MPIEXEC="${MPIEXEC_EXECUTABLE}")
