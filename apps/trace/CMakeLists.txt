plenum_app(plenum-trace
  SOURCES
    analysis.cpp
    analysis_options.cpp
    gather.cpp
    main.cpp
    readers.cpp
    summary.cpp
    summary_output.cpp
    watch.cpp
  LIBRARIES plenum_analysis MPI::MPI_C
)
target_compile_definitions(plenum-trace PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
