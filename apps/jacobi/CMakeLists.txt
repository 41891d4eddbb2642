# The benchmarks' peers link the same compiled stencil, equally aligned, so that only their communication differs.
add_library(plenum_jacobi_stencil STATIC stencil.cpp)
plenum_compile_options(plenum_jacobi_stencil)
target_compile_options(plenum_jacobi_stencil PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O3 -falign-loops=64>)
target_include_directories(plenum_jacobi_stencil PUBLIC ${PROJECT_SOURCE_DIR}/apps)

plenum_app(plenum-jacobi SOURCES main.cpp LIBRARIES plenum_jacobi_stencil Plenum::dsm)
