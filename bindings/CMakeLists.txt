add_subdirectory(c)
if(PLENUM_FORTRAN AND CMAKE_Fortran_COMPILER_LOADED)
  add_subdirectory(fortran)
endif()
