add_library(plenum_ep_kernel STATIC kernel.cpp)
plenum_compile_options(plenum_ep_kernel)
target_include_directories(plenum_ep_kernel PUBLIC ${PROJECT_SOURCE_DIR}/apps)

plenum_app(plenum-ep SOURCES main.cpp LIBRARIES plenum_ep_kernel Plenum::sched)
