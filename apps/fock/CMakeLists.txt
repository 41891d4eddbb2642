# The benchmarks' peers link the same compiled kernel, so that only their communication differs.
add_library(plenum_fock_kernel STATIC kernel.cpp)
plenum_compile_options(plenum_fock_kernel)
target_compile_options(plenum_fock_kernel PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O3 -falign-loops=64>)
target_include_directories(plenum_fock_kernel PUBLIC ${PROJECT_SOURCE_DIR}/apps)

plenum_app(plenum-fock SOURCES main.cpp LIBRARIES plenum_fock_kernel Plenum::sched)
